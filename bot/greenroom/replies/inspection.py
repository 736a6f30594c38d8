"""How a reply came about. Its prompt is never stored, since a copy would outlive a deletion, so it is rebuilt."""

from dataclasses import asdict, dataclass, field, replace
from hashlib import blake2b
from typing import Any

from greenroom.personas.catalog import Catalog
from greenroom.prompt.text import one_line
from greenroom.prompt.window import Prompt
from greenroom.replies.history import HistoryReader, HistoryWindow
from greenroom.store.store import Store
from greenroom.worker.completion import Completion
from greenroom.writing.hooks import Hooks

MOST_COUNTED = 1000


@dataclass(frozen=True)
class Details:
    """What is stored with a reply: ids and numbers only."""

    start: int
    first_turn: int
    digest: str
    begun: int  # characters of the reply that were in the prompt, when it was continued
    preset: str
    seed: int
    budget: dict[str, int]
    run: dict[str, Any]  # token counts and timings; empty if it was stopped
    rejected: dict[str, int] = field(default_factory=dict)  # candidates, by reason

    @classmethod
    def of(
        cls,
        view: HistoryWindow,
        prompt: Prompt,
        begun: str,
        seed: int,
        completion: Completion | None,
        rejected: dict[str, int],
    ) -> dict[str, Any]:
        first = max(prompt.start, min(turn.id for turn in view.history.turns))
        run = completion.figures() if completion else {}
        return asdict(
            cls(
                prompt.start,
                first,
                _digest(prompt),
                len(begun),
                view.role.preset,
                run.pop("seed", seed),
                prompt.budget._asdict(),
                run,
                dict(rejected),
            )
        )


@dataclass(frozen=True)
class Inspection:
    persona: str
    details: Details
    prompt: str | None  # None if its question or its persona is gone
    changed: bool
    dropped: list[str]


async def inspect(
    channel: str, catalog: Catalog, store: Store, views: HistoryReader, hooks: Hooks
) -> Inspection | None:
    owed = await store.replies.find(channel)
    if not (owed and owed.details and owed.turn and (turn := await store.turns.get(owed.turn))):
        return None
    details, view = Details(**owed.details), None
    if role := catalog.roles.get(owed.persona):
        role = replace(role, decoding=role.decoding.model_copy(update={"max_new_tokens": details.budget["reply"]}))
        view = await views.open(owed.trigger, role, details.start, owed.turn)
    if not view:
        return Inspection(turn.speaker, details, None, True, [])

    prompt = view.prompt(await hooks.with_notes(view.scene(owed.place)), turn.text[: details.begun])
    text = view.role.layout.vocabulary.decode(prompt.tokens)
    frame = view.role.frame()
    older = await store.turns.count_before(channel, details.first_turn, MOST_COUNTED)
    cut = sum(one_line(line.text) not in text for line in view.history.turns if line.id >= prompt.start)
    losses = {
        f"{older:,}{'+' * (older == MOST_COUNTED)} older messages": older,
        "the examples": frame.examples and not details.budget["examples"],
        "the end of the description": frame.was_cut,
        f"the end of {cut} long messages": cut,
    }
    dropped = [loss for loss, happened in losses.items() if happened]
    return Inspection(turn.speaker, details, text, _digest(prompt) != details.digest, dropped)


def _digest(prompt: Prompt) -> str:
    """Short, so that it shows a change without being able to confirm a guess at erased text."""
    return blake2b(repr(prompt.tokens).encode(), digest_size=2).hexdigest()
