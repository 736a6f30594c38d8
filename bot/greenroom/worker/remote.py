"""A model behind an OpenAI-compatible server, such as Ollama, llama-server or vLLM."""

import asyncio
import time
from collections.abc import AsyncGenerator
from typing import Any, Self
from urllib.parse import urlsplit

import openai

from greenroom.config.settings import ModelSettings
from greenroom.engine.request import Candidate, Done, FinishReason, Request, SamplingParams
from greenroom.prompt.layout import Layout
from greenroom.prompt.remote import Messages
from greenroom.worker.interface import Busy, Status, WorkerError
from greenroom.worker.messages import ReadAhead

RETRIES, CONNECT_SECONDS = 2, 5
MOST_STOPS = 4  # in the API; the rest are applied here
LONGEST_TOKEN = 32  # characters; ends a reply whose server ignores max_tokens


class RemoteWorker:
    def __init__(self, settings: ModelSettings, layout: Layout, key: str | None) -> None:
        self._settings, self._layout, self._running = settings, layout, 0
        self._where = urlsplit(str(settings.url)).hostname
        # Each is given, or the library would send this server the credentials in the OPENAI_ variables.
        self._client = openai.AsyncOpenAI(
            base_url=settings.url,
            api_key=key or "none",
            organization="",
            project="",
            max_retries=RETRIES,
            timeout=openai.Timeout(settings.hang_seconds, connect=CONNECT_SECONDS),
        )

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._client.close()

    async def ready(self) -> None:
        """The server may come and go. Each reply finds out for itself."""

    def status(self) -> Status:
        return Status(self._settings.name, "another server", self._running, self._settings.max_queue)

    def read_ahead(self, ahead: ReadAhead) -> None:
        """The API has no way to."""

    async def generate(self, request: Request) -> AsyncGenerator[tuple[int, ...] | Done, None]:
        vocabulary, params = self._layout.vocabulary, request.params
        if len(request.prompt) + params.max_new_tokens > vocabulary.window:
            raise WorkerError(f"the prompt and max_new_tokens do not fit the window of {vocabulary.window}")
        if self._running >= self._settings.max_queue:
            raise Busy
        self._running += 1
        # A reply that goes on comes as a new message, and so without the space before it.
        text = " " if params.is_continuation and isinstance(self._layout, Messages) else ""
        reason: FinishReason | None = None
        deadline = time.monotonic() + self._settings.hang_seconds
        try:
            async with await asyncio.wait_for(self._open(request), self._settings.hang_seconds) as chunks:
                async for chunk in chunks:
                    piece, ended = _read(chunk)
                    if piece:
                        text, deadline = text + piece, time.monotonic() + self._settings.hang_seconds
                    if stops := [at for stop in params.stop_strings if (at := text.find(stop)) >= 0]:
                        text, reason = text[: min(stops)], "stop"
                    elif ended or len(text) > params.max_new_tokens * LONGEST_TOKEN:
                        reason = "length" if ended in (None, "length") else "stop"
                    if reason or time.monotonic() > deadline:
                        break
                    if piece:
                        yield vocabulary.encode(text)
        except openai.RateLimitError:
            raise Busy from None
        except Exception as error:  # never its message, which may quote the prompt
            status = getattr(error, "status_code", None)
            advice = {401: " Check GREENROOM_API_KEY.", 404: " Check model.url and model.name."}.get(status or 0, "")
            raise WorkerError(f"{self._where} failed: {status or type(error).__name__}.{advice}") from None
        finally:
            self._running -= 1
        if not reason:
            raise WorkerError(f"{self._where} broke off its reply")
        yield Done(0, (Candidate(vocabulary.encode(text), text, reason, ()),), 0)

    async def _open(self, request: Request) -> Any:
        params, settings = request.params, self._settings
        extra: dict[str, float] = {
            key: value for key in settings.extra_keys if (value := getattr(params, key)) != getattr(SamplingParams, key)
        }
        if "repetition_penalty" in extra:  # llama-server's name for it
            extra["repeat_penalty"] = extra["repetition_penalty"]
        options: dict[str, Any] = {
            "model": settings.name,
            "stream": True,
            "max_tokens": params.max_new_tokens,
            "temperature": params.temperature if params.do_sample else 0,
            "top_p": params.top_p,
            "seed": request.seed,
            "stop": list(params.stop_strings[:MOST_STOPS]) or openai.omit,
            "extra_body": extra,
        }
        if isinstance(self._layout, Messages) and params.reply_only:
            messages: Any = self._layout.messages(request.prompt)
            return await self._client.chat.completions.create(messages=messages, **options)
        return await self._client.completions.create(prompt=self._layout.vocabulary.decode(request.prompt), **options)


def _read(chunk: Any) -> tuple[str, str | None]:
    """The new text, and why the reply ended if it did. Reasoning comes in a field of its own, and is left there."""
    if not chunk.choices:
        return "", None
    choice = chunk.choices[0]
    delta = getattr(choice, "delta", None)
    return (delta.content if delta else getattr(choice, "text", None)) or "", choice.finish_reason
