"""Taking an ask through the chat service and into Discord."""

import asyncio
import logging
from contextlib import aclosing, suppress

import discord
from cachetools import TTLCache

from greenroom.domain import Post
from greenroom.frontends.discord.buttons import buttons
from greenroom.frontends.discord.calls import Allowance
from greenroom.frontends.discord.channels import API_ERRORS, NO_PINGS, DiscordChannel
from greenroom.frontends.discord.posting import NOTICE_MARK, Poster, Uneditable, as_reply
from greenroom.frontends.discord.streaming import Stream
from greenroom.frontends.discord.webhooks import Webhooks
from greenroom.replies.queue import ReplyJob
from greenroom.replies.service import ChatService
from greenroom.replies.updates import BROKEN, LOST_FOR_WORDS, TOO_BUSY, TOO_FAST, Notice, Reply
from greenroom.store.queue import StoreError
from greenroom.writing.scene import Draft

log = logging.getLogger(__name__)

QUIET_SECONDS = 20  # before a channel gets the same notice again
BRIEF_SECONDS = 10  # how long a "busy" sign stays


class Delivery:
    def __init__(self, client: discord.Client, chat: ChatService) -> None:
        self._client, self._chat, self._replies = client, chat, chat.store.replies
        self.webhooks = Webhooks(client)
        self.has_buttons = False  # until there are commands to handle them
        self._tasks: set[asyncio.Task[None]] = set()
        self._told: TTLCache[tuple[int, Notice], bool] = TTLCache(100_000, QUIET_SECONDS)
        self._notices, self._typing = Allowance(10), Allowance(10)

    def start(self, ask: ReplyJob) -> None:
        task = asyncio.create_task(self._deliver(ask))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    async def close(self) -> None:
        """What is unfinished stays pending in the store, for the next start."""
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    async def notify(self, room: DiscordChannel, notice: Notice, about: str | None) -> None:
        if not room.may_send:
            return
        if notice not in (LOST_FOR_WORDS, BROKEN):  # these stand for a reply, so each asker gets one
            if (room.channel.id, notice) in self._told or not self._notices.take():
                return
            self._told[room.channel.id, notice] = True
        brief = {"delete_after": BRIEF_SECONDS} if notice in (TOO_BUSY, TOO_FAST) else {}
        with suppress(*API_ERRORS):
            text = NOTICE_MARK + discord.utils.escape_markdown(notice.text)
            await room.channel.send(text, **as_reply(room, about), **brief, **NO_PINGS)

    async def _deliver(self, ask: ReplyJob) -> None:
        showing = None
        try:
            try:
                showing = await self._chat.store.turns.get(ask.owed.turn) if ask.owed.turn else None
                poster = await self._prepare(ask)
            except BaseException:
                self._chat.asks.remove(ask)
                raise
            earlier = await self._relay(ask, poster)
            if earlier and ask.owed.trigger:  # only the newest reply has buttons
                with suppress(Uneditable, *API_ERRORS):
                    await poster.edit(earlier[-1], view=None)
        except (*API_ERRORS, StoreError) as error:
            log.warning("Cannot answer in channel %s: %s", ask.owed.place.id, error)
            if getattr(error, "status", 500) in (400, 403, 404):  # any other may pass, so the reply stays owed
                with suppress(StoreError):
                    await self._replies.give_up(ask.owed, showing)

    async def _prepare(self, ask: ReplyJob) -> Poster:
        room = await DiscordChannel.find(self._client, ask.owed.place)
        if not room.may_send:
            log.warning("Cannot answer in channel %s: it is locked, or the bot lacks Send Messages.", room.channel.id)
            ask.end("cancelled")
        poster = Poster(self._client, self._chat.store, room, self.webhooks, ask)
        poster.has_buttons = self.has_buttons
        if ask.owed.turn:
            poster.posts = await self._replies.posts(ask.owed.turn)
        return poster

    async def _relay(self, ask: ReplyJob, poster: Poster) -> list[Post]:
        """Returns the posts of the reply before this one."""
        stream, earlier, answered = Stream(poster, ask, self._typing), [], False
        look_for_strays = ask.owed.attempts > 1
        try:
            async with aclosing(self._chat.answer(ask)) as updates:
                async for update in updates:
                    if isinstance(update, Notice):
                        await self.notify(poster.room, update, ask.owed.after if ask.owed.trigger else None)
                        continue
                    if look_for_strays:  # only now, in the channel's turn, are they sure to be this reply's
                        await poster.adopt_strays()
                        look_for_strays = False
                    if isinstance(update, Draft):
                        stream.offer(update)
                    else:
                        await stream.finish()
                        if stream.failure and not isinstance(stream.failure, discord.NotFound):
                            await poster.adopt_strays()
                        earlier, answered = await self._post(ask, poster, update), True
            await stream.finish()
        finally:
            stream.abort()
        if not answered and not ask.owed.turn:
            if look_for_strays and ask.owed.place.id not in self._chat.asks.lines:
                await poster.adopt_strays()
            await poster.withdraw()
        return earlier

    async def _post(self, ask: ReplyJob, poster: Poster, reply: Reply) -> list[Post]:
        if not poster.posts and (ask.ended == "cancelled" or not poster.room.may_send):
            await self._replies.drop(ask.owed.id)
            return []
        view = buttons({"retry": "Retry", "continue": "Continue"}, ask.owed.id) if ask.owed.trigger else None
        await poster.show(reply.role, reply.turn.text, view)
        if poster.spare:  # unlisted first, or their deletion would erase the turn
            await self._replies.shown(ask.owed.id, reply.turn, poster.posts, pending=True)
            await poster.delete_spare()
        return await self._replies.shown(ask.owed.id, reply.turn, poster.posts)
