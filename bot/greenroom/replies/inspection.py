"""How a reply came about. Its prompt is never stored, since a copy would outlive a deletion, so it is rebuilt."""

from dataclasses import dataclass, field, replace
from hashlib import blake2b
from typing import Any

from greenroom.personas.catalog import Catalog
from greenroom.prompt.text import one_line
from greenroom.prompt.window import Prompt
from greenroom.replies.context import ContextBuilder
from greenroom.replies.history import HistoryWindow
from greenroom.store.store import Store
from greenroom.worker.completion import Completion

MOST_COUNTED = 1000


@dataclass(frozen=True)
class Details:
    """What is stored with a reply: ids and numbers only."""

    start: int
    first_turn: int
    digest: str
    begun: int  # This many characters of the reply were in the prompt, when it was continued.
    preset: str
    seed: int
    budget: dict[str, int]
    run: dict[str, Any]  # These are token counts and timings. A reply that was stopped has none.
    rejected: dict[str, int] = field(default_factory=dict)  # This counts candidates, by reason.

    @classmethod
    def of(
        cls,
        window: HistoryWindow,
        prompt: Prompt,
        *,
        begun: str,
        seed: int,
        completion: Completion | None,
        rejected: dict[str, int],
    ) -> "Details":
        run = completion.figures() if completion else {}
        return cls(
            start=prompt.start,
            first_turn=max(prompt.start, min(turn.id for turn in window.history.turns)),
            digest=_digest(prompt),
            begun=len(begun),
            preset=window.role.preset,
            seed=run.pop("seed", seed),
            budget=prompt.budget._asdict(),
            run=run,
            rejected=dict(rejected),
        )


@dataclass(frozen=True)
class Inspection:
    """What `/inspect` shows."""

    persona: str
    details: Details
    prompt: str | None  # This is None if its question or its persona is gone.
    changed: bool
    dropped: list[str]


async def inspect(channel: str, catalog: Catalog, store: Store, contexts: ContextBuilder) -> Inspection | None:
    record = await store.replies.newest_written(channel)
    turn = await store.turns.get(record.turn) if record and record.turn else None
    if not (record and record.details and turn):
        return None
    details = Details(**record.details)
    role = catalog.roles.get(record.persona)
    context = None
    if role:
        decoding = role.decoding.model_copy(update={"max_new_tokens": details.budget["reply"]})
        context = await contexts.build(record, replace(role, decoding=decoding), to_show=True)
    if not context:
        return Inspection(persona=turn.speaker, details=details, prompt=None, changed=True, dropped=[])

    # A continued reply's prompt ends with its own start, which is stored text like any other.
    may_show_reply = not details.begun or await contexts.may_show(record.place, turn)
    window = context.window
    prompt = window.prompt(context.scene, turn.text[: details.begun] if may_show_reply else "")
    text = window.role.layout.vocabulary.decode(prompt.tokens)
    older = await store.turns.count_before(channel, details.first_turn, MOST_COUNTED)
    cut = sum(one_line(line.text) not in text for line in window.history.turns if line.id >= prompt.start)
    return Inspection(
        persona=turn.speaker,
        details=details,
        prompt=text,
        changed=_digest(prompt) != details.digest,
        dropped=_losses(window, details, older_messages=older, cut_messages=cut),
    )


def _losses(window: HistoryWindow, details: Details, *, older_messages: int, cut_messages: int) -> list[str]:
    frame = window.role.frame()
    losses = []
    if older_messages:
        or_more = "+" if older_messages == MOST_COUNTED else ""
        losses.append(f"{older_messages:,}{or_more} older messages")
    if frame.examples and not details.budget["examples"]:
        losses.append("the examples")
    if frame.was_cut:
        losses.append("the end of the description")
    if cut_messages:
        losses.append(f"the end of {cut_messages} long messages")
    return losses


def _digest(prompt: Prompt) -> str:
    """The digest is short, so that it shows a change without being able to confirm a guess at erased text."""
    return blake2b(repr(prompt.tokens).encode(), digest_size=2).hexdigest()
