"""Checking stored text against a front end, for the edits and deletions that happened while no events came.

Each stored post has the time when it was last seen. One that has not been seen since the last gap in events is
unchecked. Turns are checked when they are about to be used, and all the rest by a slow sweep in the background.
"""

import asyncio
import logging
import math
import time
from collections.abc import Collection
from dataclasses import dataclass
from typing import NamedTuple

from cachetools import TTLCache
from tenacity import retry, retry_if_exception, stop_after_attempt, wait_exponential

from greenroom.domain import ChannelRef
from greenroom.replies.frontend import ChannelGone, FrontendError, PermanentError, RemoteFrontend
from greenroom.replies.privacy import Privacy
from greenroom.store.store import Store
from greenroom.tasks import BackgroundTasks, Periodic

log = logging.getLogger(__name__)

REFUSAL_SECONDS = 300  # A channel that the bot may not read is left alone for this long.
SWEEP_SECONDS = 3600  # The sweep comes back this often to the channels that it could not read.
SWEEP_PAUSE_SECONDS = 1.0  # The sweep makes one request a second, of the 50 that Discord allows.


class Verdict(NamedTuple):
    """The outcome of a check that had to ask the front end. Whatever was read from the store before it may be stale."""

    unchecked: set[int]  # These turns have still not been seen.
    unreadable: bool  # The bot may not read the channel, as opposed to the front end being slow or down.


@dataclass
class _Scan:
    """A running check of one channel's turns. Its task returns the error that ended it, if one did."""

    task: asyncio.Task[FrontendError | None]
    started_at: float


class Reconciler:
    """Brings the store up to date with a remote front end. Without one, everything counts as checked."""

    def __init__(self, store: Store, privacy: Privacy) -> None:
        self._store = store
        self._privacy = privacy
        self._frontend: RemoteFrontend | None = None
        self._since = 0.0
        self._checked_from: dict[str, int] = {}  # In each of these channels, every turn from this id on is checked.
        self._refusals: TTLCache[str, PermanentError] = TTLCache(100_000, REFUSAL_SECONDS)
        self._scans: dict[str, _Scan] = {}
        self._tasks = BackgroundTasks()
        self._sweeper = Periodic(self.sweep, name="Checking old messages", seconds=SWEEP_SECONDS)

    def attach(self, frontend: RemoteFrontend) -> None:
        self._frontend = frontend
        self.note_gap()

    async def detach(self) -> None:
        self._frontend = None
        await self._sweeper.stop()
        await self._tasks.close()

    def note_gap(self) -> None:
        """Events may have been lost up to now, so nothing that is stored counts as checked."""
        self._since = time.time()
        self._forget_results()

    async def note_gap_in_server(self, server: str) -> None:
        await self._store.posts.mark_server_unchecked(server)
        self._forget_results()

    def start_sweeping(self) -> None:
        self._sweeper.run_now()

    async def check_window(self, place: ChannelRef, turns: Collection[int], patience: float) -> Verdict | None:
        """Checks a prompt's history, newest first. None if it was all checked already.

        A channel has one scan at a time, and `patience` counts from its start. So a long scan delays only the first
        reply, and goes on behind the later ones.
        """
        if self._is_checked(place, turns):
            return None
        since = self._since
        if await self._store.posts.all_checked_from(place.id, min(turns), since) and since == self._since:
            self._checked_from[place.id] = min(turns)
            return None
        scan = self._scans.get(place.id)
        if not scan or scan.task.done():
            scan = self._start_scan(place, turns)
            self._scans[place.id] = scan
        return await self._await_verdict(scan, turns, patience)

    async def check_turns(self, place: ChannelRef, turns: Collection[int], patience: float) -> Verdict | None:
        """Checks a few turns, such as recalled ones, without waiting for the channel's scan."""
        if self._is_checked(place, turns) or not await self._store.posts.unchecked(turns, self._since):
            return None
        return await self._await_verdict(self._start_scan(place, turns), turns, patience)

    async def sweep(self) -> None:
        """Checks everything else. The stalest goes first, so that restarts cannot keep it from ever being reached."""
        skipped: set[str] = set()
        while run := await self._store.posts.stalest(self._since, skipped):
            place, turns = run
            if await self._scan(place, turns, pause=SWEEP_PAUSE_SECONDS):
                skipped.add(place.id)

    def _forget_results(self) -> None:
        self._checked_from.clear()
        self._refusals.clear()

    def _is_checked(self, place: ChannelRef, turns: Collection[int]) -> bool:
        if not (turns and self._frontend and self._frontend.owns(place)):
            return True
        return min(turns) >= self._checked_from.get(place.id, math.inf)

    def _start_scan(self, place: ChannelRef, turns: Collection[int]) -> _Scan:
        task = self._tasks.start(self._scan(place, turns), "Checking recent messages")
        return _Scan(task, started_at=time.monotonic())

    async def _await_verdict(self, scan: _Scan, turns: Collection[int], patience: float) -> Verdict:
        await asyncio.wait([scan.task], timeout=max(0, scan.started_at + patience - time.monotonic()))
        error = scan.task.result() if scan.task.done() and not scan.task.cancelled() else None
        unchecked = await self._store.posts.unchecked(turns, self._since)
        return Verdict(unchecked=set(unchecked.values()), unreadable=isinstance(error, PermanentError))

    async def _scan(self, place: ChannelRef, turns: Collection[int], pause: float = 0) -> FrontendError | None:
        frontend = self._frontend
        if not (frontend and frontend.owns(place)):
            return PermanentError("no front end has this channel.")
        if place.id in self._refusals:
            return self._refusals.get(place.id)
        try:
            while posts := await self._store.posts.unchecked(turns, self._since):
                await self._check_one_page(frontend, place, list(posts))
                await asyncio.sleep(pause)
        except ChannelGone:
            await self._privacy.delete_channel(place.id)
            await self._privacy.retry_postponed()
        except PermanentError as error:
            self._refusals[place.id] = error
            return error
        except FrontendError as error:
            log.warning("Channel %s could not be checked for edits and deletions: %s", place.id, error)
            self._sweeper.retry_soon()
            return error
        return None

    @retry(
        retry=retry_if_exception(lambda error: type(error) is FrontendError),
        stop=stop_after_attempt(5),
        wait=wait_exponential(multiplier=0.05),
        reraise=True,
    )
    async def _check_one_page(self, frontend: RemoteFrontend, place: ChannelRef, posts: list[str]) -> None:
        asked_at = max(time.time(), self._since)  # The clock may have been set back.
        found = await frontend.check_posts(place, posts)
        for message in found.edited:
            await self._privacy.edit(message)
        await self._privacy.delete(found.deleted)
        await self._privacy.retry_postponed()  # Nothing counts as checked while one of those is not stored.
        await self._store.posts.mark_checked(found.present, asked_at)
