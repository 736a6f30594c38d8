"""Answering one message, or continuing one text, under several settings in one batch."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from greenroom.config.decoding import Decoding
from greenroom.config.overrides import with_settings
from greenroom.domain import ChannelRef, Turn
from greenroom.engine.request import Done, Request, SamplingParams
from greenroom.engine.vocabulary import Vocabulary
from greenroom.errors import UserError
from greenroom.personas.catalog import Catalog
from greenroom.personas.resolved import ResolvedPersona
from greenroom.prompt.text import one_line
from greenroom.prompt.words import runs
from greenroom.replies.history import HistoryWindow
from greenroom.store.turns import History
from greenroom.worker.completion import Completion, Stopwatch
from greenroom.worker.interface import Worker
from greenroom.writing.candidates import auto_best_of
from greenroom.writing.hooks import Hooks
from greenroom.writing.scene import Scene
from greenroom.writing.writer import Writer

MOST_SETTINGS = MOST_SAMPLES = 8
USUAL_PRESETS = ("greedy", "quick", "wild", "beams")


@dataclass(frozen=True)
class Sample:
    text: str
    completion: Completion | None  # None if the bot would have rejected it; the text then says why


@dataclass(frozen=True)
class Trial:
    label: str
    request: Request
    samples: list[Sample]

    def figures(self) -> dict[str, str]:
        kept = [(sample.text, sample.completion) for sample in self.samples if sample.completion]
        if not kept:
            return {}
        within = [runs(text, 2) for text, _ in kept]
        pairs, distinct = sum(map(len, within)), sum(len({*each}) for each in within)
        return {
            "Length": f"{fmean(len(done.candidate.tokens) for _, done in kept):.0f} tokens",
            "Repetition": f"{(pairs - distinct) / max(1, pairs):.0%}",
            "Variety": f"{len(set().union(*within)) / max(1, distinct):.0%}",
            "Time": f"{fmean(done.total_ms for _, done in kept):,.0f} ms",
        }


def settings_for(
    catalog: Catalog, own: Decoding, presets: Sequence[str], vary: str | None, overrides: Sequence[str] = ()
) -> dict[str, Decoding]:
    """Each preset, at each value of the sweep. A sweep alone starts from `own`."""
    ids = [*map(catalog.preset_id, presets or (() if vary else USUAL_PRESETS))]
    bases: dict[str, Decoding] = {id: catalog.presets[id] for id in ids} or {"": own}
    bases = {id: with_settings(base, overrides, "--set", Decoding) for id, base in bases.items()}
    if not vary:
        found = bases
    else:
        key, _, values = (part.strip() for part in vary.partition("="))
        if not (steps := [f"{key}={value.strip()}" for value in values.split(",") if value.strip()]):
            raise UserError("vary: write it as KEY=VALUE,VALUE, such as temperature=0.3,0.7,1.2.")
        pairs = [(id, step) for id in bases for step in steps][: MOST_SETTINGS + 1]
        found = {f"{id} {step}".strip(): with_settings(bases[id], [step], "vary", Decoding) for id, step in pairs}
    if len(found) > MOST_SETTINGS:
        raise UserError(f"That is more than {MOST_SETTINGS} settings. Compare fewer at a time.")
    return found


async def finish(worker: Worker, request: Request) -> Done:
    *_, done = [update async for update in worker.generate(request)]
    assert isinstance(done, Done)
    return done


class Comparer:
    def __init__(self, worker: Worker, samples: int, seed: int) -> None:
        self._worker, self._samples, self._seed = worker, samples, seed
        self._room = asyncio.Semaphore(max(1, worker.status().capacity // 2))  # members need a place in the queue too

    async def as_persona(self, hooks: Hooks, scene: Scene, settings: dict[str, Decoding]) -> list[Trial]:
        """Each sample is the bot's first attempt, chosen, cleaned and filtered as in chat."""
        scene, scenes = await hooks.with_notes(scene), {}
        for label, decoding in settings.items():
            if decoding.best_of == "auto" and decoding.num_beams == 1:  # or this very batch would count as a crowd
                rows = auto_best_of(scene.role, queued=0) if decoding.samples else 1
                decoding = decoding.model_copy(update={"best_of": rows})
            scenes[label] = replace(scene, role=replace(scene.role, decoding=decoding))
        history = History(0, [*scene.history], None)
        requests = {
            label: s.request(HistoryWindow(s.role, history).prompt(s).tokens, self._seed) for label, s in scenes.items()
        }

        async def answer(label: str, request: Request) -> Sample:
            writer = Writer(self._worker, hooks, scenes[label], lambda _: None, attempts=1)
            written = await writer.write(request, Stopwatch(), "", "")
            return Sample(*written) if written else Sample(f"(rejected: {', '.join(writer.rejected)})", None)

        return await self._run(requests, answer)

    async def raw(self, vocabulary: Vocabulary, text: str, settings: dict[str, Decoding]) -> list[Trial]:
        prompt = vocabulary.start + vocabulary.encode(text) or vocabulary.eos[:1]

        async def continue_text(_label: str, request: Request) -> Sample:
            watch, done = Stopwatch(), await finish(self._worker, request)
            best = done.candidates[0]
            return Sample(best.text, Completion(request, best, done.cached_tokens, *watch.read()))

        return await self._run(
            {label: Request(prompt, each.sampling_params()) for label, each in settings.items()}, continue_text
        )

    async def _run(
        self, requests: dict[str, Request], make: Callable[[str, Request], Awaitable[Sample]]
    ) -> list[Trial]:
        # Read once first, so that the whole batch finds the prompt in the cache.
        await finish(self._worker, replace(next(iter(requests.values())), params=SamplingParams(max_new_tokens=1)))

        async def sample(label: str, number: int) -> Sample:
            async with self._room:
                return await make(label, replace(requests[label], seed=self._seed + number, logprobs=True))

        async def trial(label: str) -> Trial:
            request = replace(requests[label], seed=self._seed)
            return Trial(label, request, await asyncio.gather(*(sample(label, n) for n in range(self._samples))))

        return await asyncio.gather(*map(trial, requests))


def opening_scene(role: ResolvedPersona, place: ChannelRef, speaker: str, message: str) -> Scene:
    """As if the message were the first in the channel. Nothing is stored."""
    if not (text := one_line(message)):
        raise UserError("The message is empty. Give the persona something to answer.")
    return Scene(role, place, [Turn(0, place.id, speaker, text, None)])
