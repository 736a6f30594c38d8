"""The owner of a reply's life. It takes each job from its stored state to its end, and stores every step.

    queued ──▶ writing ──▶ written ──▶ shown
       └──────────┴───────────┴──▶ cancelled | failed

A record stays pending until the front end is known to show what the store says: the reply's text, or nothing. A fault
or a kill at any point therefore leaves a pending record, and `resume` goes on from there.
"""

import asyncio
import logging
import time
from collections.abc import Callable, Sequence
from dataclasses import replace

from greenroom.domain import ChannelRef, ChannelSettings, Post, ReplyRecord, ReplyState, Turn
from greenroom.errors import StoreError
from greenroom.personas.catalog import Catalog
from greenroom.personas.resolved import ResolvedPersona
from greenroom.personas.resolver import persona_in
from greenroom.rate_limits import RateLimit
from greenroom.replies.composing import Composer, NothingFitToShow
from greenroom.replies.context import ContextBuilder
from greenroom.replies.frontend import Frontend, FrontendError, PermanentError, Reply, ReplyRequest
from greenroom.replies.job import ReplyJob
from greenroom.replies.notices import BROKEN, CANNOT_SAVE, LOST_FOR_WORDS, TOO_BUSY, TOO_FAST, Notice
from greenroom.replies.prefetch import Prefetcher
from greenroom.replies.privacy import Privacy
from greenroom.replies.queue import ReplyQueue
from greenroom.replies.triggers import RECENT_SECONDS
from greenroom.store.store import Store
from greenroom.tasks import cancel_and_wait, start_task
from greenroom.worker.interface import Busy, Worker, WorkerError

log = logging.getLogger(__name__)

MOST_ATTEMPTS = 3  # This many tries are made at writing one reply, across restarts. It may be what kills the bot.
WAITING_PER_CHANNEL = 16
STALE_SECONDS = 60  # After this long in its channel's queue, the conversation has moved on.
STALE_WHEN_CROWDED = 10  # A crowded worker will add a wait of its own.


class ReplyLifecycle:
    """Runs every reply, whichever front end it is for."""

    def __init__(
        self,
        *,
        catalog: Catalog,
        store: Store,
        worker: Worker,
        queue: ReplyQueue,
        privacy: Privacy,
        contexts: ContextBuilder,
        composer: Composer,
        prefetcher: Prefetcher,
        on_postponed: Callable[[], None],
    ) -> None:
        self._catalog = catalog
        self._store = store
        self._worker = worker
        self._queue = queue
        self._privacy = privacy
        self._contexts = contexts
        self._composer = composer
        self._prefetcher = prefetcher
        self._on_postponed = on_postponed
        self._rate_limit = RateLimit(most=0, seconds=60)
        self._jobs: set[ReplyJob] = set()  # Unlike the queue, this keeps a job while its display closes.

    def start(self, job: ReplyJob) -> ReplyJob:
        self._queue.add(job)
        self._jobs.add(job)
        job.task = start_task(self._run(job), "A reply")
        job.task.add_done_callback(lambda _: self._jobs.discard(job))
        job.task.add_done_callback(lambda _: self._queue.discard(job))  # It may be cancelled before it has begun.
        return job

    def resume(self, record: ReplyRecord, frontend: Frontend) -> None:
        """Goes on with a pending record that has no job."""
        if record.turn:  # Whatever was under way, the stored text is what should be showing.
            record = replace(record, state=ReplyState.WRITTEN)
        job = ReplyJob(ReplyRequest(record, is_resumed=True), frontend)
        is_stale = record.attempts >= MOST_ATTEMPTS or time.time() - record.asked_at > RECENT_SECONDS
        if is_stale:
            job.cancel()
        self.start(job)

    async def suspend(self, frontend: Frontend) -> None:
        """Interrupts a front end's jobs. Their records stay pending."""
        await cancel_and_wait(*(job.task for job in self._jobs if job.frontend is frontend))

    async def close(self) -> None:
        await cancel_and_wait(*(job.task for job in self._jobs))

    def charge(self, author: str) -> bool:
        """Counts one post against a person's rate limit. False if they are over it."""
        self._rate_limit.most = self._catalog.config.settings.chat.replies_per_minute
        return not self._rate_limit.most or self._rate_limit.take(author)

    async def _run(self, job: ReplyJob) -> None:
        previous_posts: Sequence[Post] = ()
        try:
            previous_posts = await self._run_to_end(job)
        except StoreError as error:
            log.error("No reply in channel %s yet: %s", job.record.place.id, error)
            self._on_postponed()
            if job.is_unwritten:
                await job.display.notice(CANNOT_SAVE)
        except FrontendError as error:
            log.warning("Cannot answer in channel %s yet: %s", job.record.place.id, error)
            self._on_postponed()
        finally:
            self._queue.discard(job)
            await job.display.close(previous_posts)

    async def _run_to_end(self, job: ReplyJob) -> Sequence[Post]:
        """Returns the posts of the channel's previous reply, if this one was shown."""
        record = job.record
        stored = await self._store.turns.get(record.turn) if record.turn else None
        posts = await self._store.replies.posts(stored.id) if stored else []
        shown = stored if posts else None  # An earlier text of this reply is showing, and stands unless it is replaced.
        try:
            await job.display.open(posts)
            await self._wait_to_start(job)
            if job.state is not ReplyState.QUEUED and not (stored or job.request.is_resumed):
                await self._abandon(job)  # It has nothing to show or to take back, so it need not wait its turn.
                return ()
            async with self._queue.lock(record.place.id):
                return await self._take_turn(job, stored, shown)
        except PermanentError as error:
            log.warning("Cannot answer in channel %s: %s", record.place.id, error)
            if job.state.may_become(ReplyState.FAILED):
                job.advance(ReplyState.FAILED)
            if shown:
                await self._store.replies.restore(record, shown)
            else:
                await self._abandon(job)
            return ()

    async def _wait_to_start(self, job: ReplyJob) -> None:
        if job.state is not ReplyState.QUEUED:
            return
        if len(self._queue.active_in(job.record.place.id)) > WAITING_PER_CHANNEL:
            await self._fail(job, TOO_BUSY)
        elif not (job.rate_limit_charged or self.charge(job.record.asker)):
            await self._fail(job, TOO_FAST)
        else:
            job.rate_limit_charged = True
            await asyncio.sleep(job.request.delay)

    async def _take_turn(self, job: ReplyJob, stored: Turn | None, shown: Turn | None) -> Sequence[Post]:
        record = job.record
        channel = await self._store.channels.get(record.place)
        role = persona_in(self._catalog, channel, record.persona)
        may_be_cancelled = job.request.is_resumed and not shown and job.state.may_become(ReplyState.CANCELLED)
        if may_be_cancelled and not await self._is_still_wanted(record, role, channel):
            self._cancel(job)

        reply = None
        if job.state is ReplyState.QUEUED:
            reply = await self._write(job, role, channel, stored)
        if job.state is ReplyState.WRITTEN and reply:
            return await self._publish(job, reply)

        # Nothing new was written. A text that was stored or showing before is put up again, over any draft.
        keeps_its_text = job.state is ReplyState.WRITTEN or shown
        current = await self._store.turns.get(stored.id) if stored and keeps_its_text else None
        if not current:
            self._cancel(job)
            await self._abandon(job)
        elif job.state is ReplyState.WRITTEN or job.display.visible or current != shown:
            return await self._publish(job, Reply(role, current))
        else:
            await self._store.replies.restore(record, current)
        return ()

    async def _is_still_wanted(self, record: ReplyRecord, role: ResolvedPersona, channel: ChannelSettings) -> bool:
        """While a reply was interrupted, its question may have been deleted, or its channel reset or switched off."""
        if channel.mode == "off":
            return False
        if record.turn and record.details:
            return await self._contexts.build(record, role) is not None
        return True  # A greeting has no question, and an unwritten reply finds out when its prompt is built.

    async def _write(
        self, job: ReplyJob, role: ResolvedPersona, channel: ChannelSettings, earlier: Turn | None
    ) -> Reply | None:
        job.advance(ReplyState.WRITING)
        place = job.record.place
        fallback_notice = await self._drop_lost_choices(place, channel)
        if fallback_notice:
            await job.display.notice(fallback_notice)
        if job.request.is_resumed:
            await self._store.replies.count_attempt(job.record.id)
        try:
            if self._has_waited_too_long(job):
                raise Busy
            reply = await self._composer.compose(job, role, earlier)
        except StoreError:
            raise
        except Busy:
            await self._fail(job, TOO_BUSY)
        except NothingFitToShow as error:
            log.warning("No reply in channel %s: %s", place.id, error)
            await self._fail(job, LOST_FOR_WORDS)
        except Exception as error:
            log.error("No reply in channel %s: %s", place.id, error, exc_info=not isinstance(error, WorkerError))
            await self._fail(job, BROKEN)
        else:
            if reply and job.state is ReplyState.WRITING:
                job.advance(ReplyState.WRITTEN)
                return reply
            job.cancel()
        return None

    async def _publish(self, job: ReplyJob, reply: Reply) -> Sequence[Post]:
        posted_at = time.time()
        publication = await job.display.publish(reply)
        previous_posts = None
        if not any(self._privacy.was_deleted(post.id) for post in publication.posts):
            previous_posts = await self._store.replies.save_posts(
                job.record.id, reply.turn, publication.posts, posted_at=posted_at, pending=publication.has_leftovers
            )
        if previous_posts is None:  # It was deleted or erased while it was on its way.
            self._cancel(job)
            await self._abandon(job)
            return ()

        if job.state is ReplyState.WRITTEN:
            job.advance(ReplyState.SHOWN)
        self._prefetcher.replied(job.record.place, reply.turn)
        if publication.has_leftovers:
            # They go only now that the store no longer lists them, or their deletion would erase the turn.
            await job.display.withdraw(keep=publication.posts)
            await self._store.replies.finish(job.record.id)
        return previous_posts

    async def _abandon(self, job: ReplyJob) -> None:
        """Ends a cancelled or failed reply so that neither the store nor the front end has any of its text."""
        if job.display.visible or job.request.is_resumed:
            # This is stored first, so that a failure to withdraw does not lead to the reply being written after all.
            await self._store.replies.abandon(job.record.id, job.state, pending=True)
        await job.display.withdraw(keep=())
        await self._store.replies.abandon(job.record.id, job.state, pending=False)

    def _cancel(self, job: ReplyJob) -> None:
        """Unlike anyone else, the job's own task may cancel a reply that is already written."""
        if job.state.may_become(ReplyState.CANCELLED):
            job.advance(ReplyState.CANCELLED)

    async def _fail(self, job: ReplyJob, notice: Notice) -> None:
        if job.is_unwritten:
            job.advance(ReplyState.FAILED)
            await job.display.notice(notice)

    def _has_waited_too_long(self, job: ReplyJob) -> bool:
        status = self._worker.status()
        is_crowded = 2 * status.queued > status.capacity
        waited = time.monotonic() - job.started_at - job.request.delay
        return waited > (STALE_WHEN_CROWDED if is_crowded else STALE_SECONDS)

    async def _drop_lost_choices(self, place: ChannelRef, channel: ChannelSettings) -> Notice | None:
        """Stores the fallback of a channel whose persona or preset has been removed, so that it is told only once."""
        role = persona_in(self._catalog, channel)
        pinned = role.id if place.parent else None  # A thread pins its fallback, as the lost choice may be inherited.
        if channel.persona and channel.persona != role.id:
            await self._store.channels.configure(place, persona=pinned, preset=None)
            return Notice(f"The persona '{channel.persona}' is gone, so {role.persona.name} takes over.", failed=False)
        if channel.preset and channel.preset != role.preset:
            await self._store.channels.configure(place, persona=pinned or channel.persona, preset=None)
            return Notice(f"The preset '{channel.preset}' is gone, so the persona's own is back.", failed=False)
        return None
