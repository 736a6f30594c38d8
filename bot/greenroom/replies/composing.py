"""Producing one reply's text, from its record to its stored turn."""

import asyncio
import secrets
from collections import deque
from dataclasses import asdict

from greenroom.domain import ReplyState, Turn
from greenroom.personas.resolved import ResolvedPersona
from greenroom.replies.context import ContextBuilder, ReplyContext
from greenroom.replies.frontend import Reply
from greenroom.replies.history import save_window_start
from greenroom.replies.inspection import Details
from greenroom.replies.job import ReplyJob
from greenroom.store.replies import SourceErased
from greenroom.store.store import Store
from greenroom.worker.completion import Completion, Stopwatch
from greenroom.worker.interface import Worker
from greenroom.writing.hooks import Hooks
from greenroom.writing.scene import Draft
from greenroom.writing.writer import Writer

MOST_REWRITES = 3


class NothingFitToShow(Exception):
    """Every attempt was empty, a repeat, or vetoed."""


class Composer:
    """Builds the prompt, runs the writer, passes its drafts to the display, and stores the result."""

    def __init__(self, store: Store, worker: Worker, hooks: Hooks, contexts: ContextBuilder) -> None:
        self._store = store
        self._worker = worker
        self._hooks = hooks
        self._contexts = contexts
        self.recent_ms: deque[float] = deque(maxlen=100)

    async def compose(self, job: ReplyJob, role: ResolvedPersona, earlier: Turn | None) -> Reply | None:
        """`earlier` is the text to replace or continue. None if the job was cancelled, or its question is gone."""
        for _ in range(MOST_REWRITES):
            context = await self._contexts.build(job.record, role)
            if not context:
                return None
            try:
                return await self._write_and_store(job, context, earlier.text if earlier else "")
            except SourceErased:  # The text may repeat what was erased, so it is written again without that.
                job.writing = None
        raise NothingFitToShow("the messages that it drew on kept being erased.")

    async def _write_and_store(self, job: ReplyJob, context: ReplyContext, earlier_text: str) -> Reply | None:
        role = context.window.role
        begun = earlier_text if job.is_continuation else ""
        prompt = context.window.prompt(context.scene, begun)
        if not job.record.details:
            await save_window_start(self._store, context.window, prompt)
        if job.state is not ReplyState.WRITING:
            return None

        text = ""
        completion: Completion | None = None

        def show(draft: Draft) -> None:
            nonlocal text
            text = draft.text
            job.display.draft(draft)

        seed = secrets.randbits(31) if job.seed is None else job.seed
        writer = Writer(self._worker, self._hooks, context.scene, show)
        stopwatch = Stopwatch(waiting_since=job.started_at + job.request.delay)
        # The writer has a task of its own, so that Stop can cancel it and leave this one to keep the last draft.
        writing = asyncio.create_task(
            writer.write(context.scene.request(prompt.tokens, seed), stopwatch, before=earlier_text, begun=begun)
        )
        job.writing = writing
        try:
            await asyncio.wait([writing])
        finally:
            writing.cancel()

        if not writing.cancelled():
            written = writing.result()
            if not written:
                raise NothingFitToShow(f"all were rejected, as {dict(writer.rejected)}.")
            text, completion = written
            self.recent_ms.append(completion.total_ms)
        if not (text and job.is_unwritten):
            return None

        details = Details.of(
            context.window, prompt, begun=begun, seed=seed, completion=completion, rejected=writer.rejected
        )
        turn = await self._store.replies.save_text(
            job.record,
            persona=role.id,
            speaker=role.persona.name,
            text=text,
            details=asdict(details),
            sources=context.sources,
        )
        return Reply(role, turn, completion) if turn else None
