"""Edits, deletions, forgetting and retention: from the store, from the disk, and from replies under way."""

import asyncio
import logging
from collections.abc import Collection, Sequence
from contextlib import suppress

from greenroom.domain import ChannelRef
from greenroom.personas.catalog import Catalog
from greenroom.prompt.layout import forget_turns
from greenroom.prompt.text import INVISIBLE
from greenroom.replies.queue import ReplyQueue
from greenroom.store.queue import StoreError
from greenroom.store.store import Store

log = logging.getLogger(__name__)

SWEEP_SECONDS = 3600


class Privacy:
    def __init__(self, catalog: Catalog, store: Store, asks: ReplyQueue) -> None:
        self._catalog, self._erasing, self._asks = catalog, store.erasing, asks

    async def edit(self, post: str, text: str, at: float) -> None:
        await self._wipe_soon(await self._erasing.edit(post, INVISIBLE.sub("", text).strip(), at))

    async def delete(self, posts: Sequence[str]) -> None:
        erased = await self._erasing.delete_posts(posts)
        if erased:  # else it was a proxied original, whose turn lives on under its repost
            self._asks.cancel(lambda owed: owed.after in posts and not owed.turn)
        await self._wipe_soon(erased)

    async def delete_channel(self, channel: str) -> None:
        self._asks.cancel(lambda owed: channel in (owed.place.id, owed.place.parent))
        await self._wipe_soon(await self._erasing.delete_channel(channel))

    async def note_servers(self, present: Collection[str]) -> None:
        await self._wipe_soon(await self._erasing.note_servers(present))

    async def forget_channel(self, place: ChannelRef, at: float) -> int:
        self._asks.cancel(lambda owed: owed.place.id == place.id)
        return await self._wipe(await self._erasing.forget_channel(place, at))

    async def forget_person(self, author: str, at: float) -> int:
        self._asks.cancel(lambda owed: owed.asker == author)
        return await self._wipe(await self._erasing.forget_person(author, at))

    async def sweep(self) -> None:
        await self._wipe(await self._erasing.sweep(self._catalog.config.settings.chat.keep_days))

    async def keep_sweeping(self) -> None:
        while True:
            try:
                await self.sweep()
            except StoreError as error:
                log.error("%s", error)
            await asyncio.sleep(SWEEP_SECONDS)

    async def _wipe_soon(self, erased: int) -> None:
        """The quick wipe now. Rebuilding the file for every deleted message would cost too much, so the sweep does."""
        if erased:
            with suppress(StoreError):
                await self._erasing.scrub(rebuild=False)

    async def _wipe(self, erased: int) -> int:
        if await self._erasing.rebuild_is_due():
            forget_turns()
            await self._erasing.scrub(rebuild=True)
        return erased
