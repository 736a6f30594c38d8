"""Continuing raw text, for `greenroom generate`."""

import asyncio
import json
import secrets
import sys
from collections.abc import Callable
from contextlib import aclosing
from dataclasses import replace

from pydantic import ValidationError

from greenroom.cli.running import together
from greenroom.config.base import Section
from greenroom.config.decoding import Decoding, RawDecoding
from greenroom.config.overrides import problems, warn_of_idle_keys, with_settings
from greenroom.config.settings import Config
from greenroom.engine.request import Done, Request
from greenroom.engine.vocabulary import Vocabulary
from greenroom.errors import UserError, suggest
from greenroom.personas.catalog import all_presets
from greenroom.prompt.text import INVISIBLE
from greenroom.stdin import input_lines
from greenroom.worker.completion import Completion, Stopwatch
from greenroom.worker.interface import Worker, WorkerError

LONGEST_TOKEN = 256  # characters; lets a hopeless prompt be refused before it is tokenised


class Job(Section):
    prompt: str
    decoding: RawDecoding = RawDecoding()
    seed: int | None = None


def base_decoding(config: Config, preset: str | None, settings: list[str]) -> Decoding:
    presets = all_presets(config.settings)
    if preset is not None and preset not in presets:
        raise UserError(f"--preset: there is no preset '{preset}'. {suggest(preset, presets)}")
    return with_settings(presets[preset] if preset else Decoding(), settings, "--set")


class Continuer:
    def __init__(
        self, worker: Worker, vocabulary: Vocabulary, decoding: Decoding, seed: int | None, as_json: bool
    ) -> None:
        self._worker, self._vocabulary, self._decoding, self._seed = worker, vocabulary, decoding, seed
        self._json = as_json

    async def one(self, prompt: str) -> None:
        request = self._request(Job(prompt=prompt.encode(errors="replace").decode()))
        shown = ""

        def stream(text: str) -> None:
            nonlocal shown
            if sys.stdout.isatty() and not self._json:
                print(_printable(text[len(shown) :]), end="", flush=True)
                shown = max(text, shown, key=len)

        completion = await self._complete(request, stream)
        print(self._as_json(completion) if self._json else _printable(completion.candidate.text[len(shown) :]))

    async def many(self, at_once: int) -> None:
        """A bad line gets an error in its place, so that answers still line up with the input."""
        answers: asyncio.Queue[asyncio.Task[Completion] | None] = asyncio.Queue()
        room = asyncio.Semaphore(at_once)
        failures = 0

        async def submit() -> None:
            number = 0
            async for line in input_lines():
                number += 1
                if line.strip():
                    await room.acquire()
                    answers.put_nowait(asyncio.create_task(self._complete_line(number, line)))
            answers.put_nowait(None)

        async def report() -> None:
            nonlocal failures
            while answer := await answers.get():
                try:
                    completion = await answer
                    print(
                        self._as_json(completion) if self._json else _printable(completion.candidate.text), flush=True
                    )
                except UserError as error:
                    failures += 1
                    print(error, file=sys.stderr)
                    print(json.dumps({"error": str(error)}) if self._json else "", flush=True)
                room.release()

        await together(submit(), report())
        if failures:
            raise UserError(f"{failures} of the lines could not be answered.")

    async def _complete_line(self, number: int, line: str) -> Completion:
        try:
            return await self._complete(self._request(Job.model_validate_json(line)))
        except ValidationError as error:
            raise UserError(f"stdin:{number}: {problems(Job, error)}") from None
        except UserError as error:
            raise UserError(f"stdin:{number}: {error}") from None

    def _request(self, job: Job) -> Request:
        vocabulary = self._vocabulary
        warn_of_idle_keys(job.decoding)
        decoding = job.decoding.over(self._decoding)
        if len(job.prompt) > vocabulary.window * LONGEST_TOKEN:
            raise UserError(f"The prompt is far longer than the model's window of {vocabulary.window} tokens.")
        prompt = vocabulary.start + vocabulary.encode(job.prompt) or vocabulary.eos[:1]
        params = decoding.sampling_params()
        if decoding.max_length and "max_new_tokens" not in decoding.model_fields_set:
            if decoding.max_length <= len(prompt):
                raise UserError(f"max_length: the prompt alone has {len(prompt)} tokens. Raise it.")
            params = replace(params, max_new_tokens=decoding.max_length - len(prompt))
        elif "max_new_tokens" not in decoding.model_fields_set:
            room = max(1, vocabulary.window - len(prompt))
            params = replace(params, max_new_tokens=min(params.max_new_tokens, room))
        seed = next(seed for seed in (job.seed, self._seed, secrets.randbits(31)) if seed is not None)
        return Request(prompt, params, seed, logprobs=self._json)

    async def _complete(self, request: Request, stream: Callable[[str], None] | None = None) -> Completion:
        watch = Stopwatch()
        doubtful = max(map(len, request.params.stop_strings), default=0)
        try:
            async with aclosing(self._worker.generate(request)) as updates:
                while not isinstance(update := await anext(updates), Done):
                    watch.tick()
                    if stream:
                        stream(self._vocabulary.decode(update)[: -doubtful or None])
        except WorkerError as error:
            raise UserError(f"Nothing was generated: {error}.") from None
        return Completion(request, update.candidates[0], update.cached_tokens, *watch.read())

    def _as_json(self, completion: Completion) -> str:
        best = completion.candidate
        details = completion.details(self._vocabulary)
        return json.dumps({"text": best.text, **details, "token_ids": best.tokens, "logprobs": best.logprobs})


def _printable(text: str) -> str:
    """The model can write escape codes, which a terminal would obey."""
    return INVISIBLE.sub("", text) if sys.stdout.isatty() else text
