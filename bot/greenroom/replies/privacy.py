"""Edits, deletions, forgetting and retention: from the store, from the disk, and from replies under way."""

import asyncio
import logging
import time
from collections import deque
from collections.abc import Awaitable, Callable, Collection
from contextlib import suppress
from dataclasses import replace
from functools import partial

from cachetools import TTLCache

from greenroom.domain import ChannelRef, Message
from greenroom.errors import StoreError
from greenroom.prompt.layout import forget_turns
from greenroom.prompt.text import INVISIBLE
from greenroom.replies.gate import Gate
from greenroom.replies.queue import ReplyQueue
from greenroom.store.store import Store
from greenroom.tasks import Periodic

log = logging.getLogger(__name__)

SWEEP_SECONDS = 50 * 60  # With the wait for a lull, a rebuild comes within the hour.
LULL_SECONDS = 5
LULL_PATIENCE_SECONDS = 9 * 60
STEP_PAUSE_SECONDS = 0.02  # Other queries have the store to themselves for this long between the steps of an erasure.
DELETION_MEMORY_SECONDS = 600


class Privacy:
    """Carries out everything that removes text, in steps short enough that no other channel waits."""

    def __init__(self, store: Store, gate: Gate, queue: ReplyQueue) -> None:
        self._store = store
        self._gate = gate
        self._queue = queue
        # A deletion can overtake its message. Only memory has these ids, since most are of messages never stored.
        self._deleted: TTLCache[str, bool] = TTLCache(100_000, DELETION_MEMORY_SECONDS)
        self._postponed: deque[Callable[[], Awaitable[object]]] = deque()
        self._merging = asyncio.Lock()
        self.sweeper = Periodic(self.sweep, name="Wiping erased text", seconds=SWEEP_SECONDS)

    def was_deleted(self, post: str | None) -> bool:
        return post in self._deleted

    async def edit(self, message: Message) -> None:
        cleaned = replace(message, text=INVISIBLE.sub("", message.text).strip())
        await self._now_or_later(partial(self._edit, cleaned))

    async def delete(self, posts: Collection[str]) -> None:
        self._deleted.update(dict.fromkeys(posts, True))
        await self._now_or_later(partial(self._delete, posts))

    async def delete_channel(self, channel: str) -> None:
        self._queue.cancel(lambda record: channel in (record.place.id, record.place.parent))
        batch = partial(self._store.erasing.delete_channel_batch, channel)
        await self._now_or_later(partial(self._erase_all, batch))

    async def note_servers(self, present: Collection[str]) -> None:
        """Erases the servers that the bot has been out of for a week."""
        for server in await self._store.erasing.note_servers(present):
            await self._erase_all(partial(self._store.erasing.delete_server_batch, server))

    async def retry_postponed(self) -> None:
        """Raises StoreError while an edit or a deletion still cannot be stored."""
        while self._postponed:
            erasure = self._postponed[0]
            await erasure()
            with suppress(ValueError):  # Another caller may have done the same one meanwhile.
                self._postponed.remove(erasure)

    async def forget_channel(self, place: ChannelRef, at: float) -> int:
        self._queue.cancel(lambda record: record.place.id == place.id)
        count = await self._erase_all(partial(self._store.erasing.forget_channel_batch, place, at))
        await self._wipe()
        return count

    async def forget_person(self, author: str, at: float) -> int:
        self._queue.cancel(lambda record: record.asker == author)
        count = await self._erase_all(partial(self._store.erasing.forget_person_batch, author, at))
        await self._wipe()
        return count

    async def opt_out(self, author: str, out: bool, at: float) -> None:
        await self._store.channels.opt_out(author, out, at)

    async def has_opted_out(self, place: ChannelRef, author: str) -> bool:
        return (await self._store.channels.standing(place, author)).opted_out

    async def export(self, author: str) -> list[dict[str, object]]:
        return await self._store.turns.written_by(author)

    async def sweep(self) -> None:
        """Applies the retention period, and rebuilds the file if anything was erased since the last sweep."""
        await self._store.erasing.drop_leftovers()
        oldest_kept = self._gate.oldest_kept()
        if oldest_kept:
            await self._erase_all(partial(self._store.erasing.expire_batch, oldest_kept))
        await self._wipe()
        if await self._store.wiping.is_due():
            await self._wait_for_a_lull()
            await self._store.wiping.rebuild()

    async def _now_or_later(self, erasure: Callable[[], Awaitable[object]]) -> None:
        """Nobody is there to ask again for these, so one that the store refuses is kept until it succeeds."""
        try:
            await erasure()
        except StoreError as error:
            log.error("An edit or a deletion will be stored once that is possible. %s", error)
            self._postponed.append(erasure)

    async def _edit(self, message: Message) -> None:
        erased = await self._store.erasing.edit(message, self._gate.admits_edit)
        if erased is not None:
            self._cancel_replies_to(erased)
            await self._truncate_log()

    async def _delete(self, posts: Collection[str]) -> None:
        if await self._store.posts.stored(posts):
            self._cancel_replies_to(await self._store.erasing.delete_posts(posts))
            await self._truncate_log()

    async def _erase_all(self, erase_batch: Callable[[], Awaitable[list[int]]]) -> int:
        count = 0
        while erased := await erase_batch():
            count += len(erased)
            self._cancel_replies_to(erased)
            await asyncio.sleep(STEP_PAUSE_SECONDS)
        if count:
            await self._truncate_log()
        return count

    def _cancel_replies_to(self, turns: Collection[int]) -> None:
        self._queue.cancel(lambda record: record.trigger in turns or record.turn in turns)

    async def _truncate_log(self) -> None:
        with suppress(StoreError):  # The sweep will do it, and reports what stands in the way.
            await self._store.wiping.truncate_log()

    async def _wipe(self) -> None:
        """A large file is not rebuilt here, since that holds up every channel and anyone can ask to be forgotten."""
        wiping = self._store.wiping
        async with self._merging:
            if not await wiping.is_due():
                return
            forget_turns()
            if await wiping.file_is_small():
                await wiping.rebuild()
                return
            has_more = await wiping.merge_index_step(first=True)
            while has_more:
                await asyncio.sleep(STEP_PAUSE_SECONDS)
                has_more = await wiping.merge_index_step(first=False)
            await wiping.truncate_log()

    async def _wait_for_a_lull(self) -> None:
        deadline = time.monotonic() + LULL_PATIENCE_SECONDS
        while self._store.wiping.idle_seconds < LULL_SECONDS and time.monotonic() < deadline:
            await asyncio.sleep(LULL_SECONDS / 5)
