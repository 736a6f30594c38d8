"""The personas on a discord.py client, ours or a developer's. Each event goes to the part that deals with it."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from typing import Any

import discord
from discord.ext import commands

from greenroom.app import App
from greenroom.domain import ChannelRef
from greenroom.frontends.discord.buttons import ActionButton
from greenroom.frontends.discord.catching_up import CatchUp
from greenroom.frontends.discord.channels import DiscordChannel, is_ours
from greenroom.frontends.discord.commands.base import CommandContext
from greenroom.frontends.discord.commands.operating import Operating
from greenroom.frontends.discord.commands.personas import Personas
from greenroom.frontends.discord.commands.privacy import Privacy
from greenroom.frontends.discord.commands.talking import Talking
from greenroom.frontends.discord.converter import MessageConverter
from greenroom.frontends.discord.display import TYPING_PER_SECOND, DiscordDisplay
from greenroom.frontends.discord.editing import PostEditor
from greenroom.frontends.discord.errors import API_ERRORS
from greenroom.frontends.discord.events import MessageEvents
from greenroom.frontends.discord.history import check_posts
from greenroom.frontends.discord.members import MemberDirectory
from greenroom.frontends.discord.notices import Notifier
from greenroom.frontends.discord.posting import PostingTools
from greenroom.frontends.discord.proxies import ProxyTracker
from greenroom.frontends.discord.recovery import Recovery
from greenroom.frontends.discord.strays import StrayFinder
from greenroom.frontends.discord.webhooks import Webhooks
from greenroom.rate_limits import RateLimit
from greenroom.replies.frontend import PostCheck, ReplyRequest

log = logging.getLogger(__name__)


class DiscordFrontend:
    """Puts the Discord front end's parts together, and is what the service sees of them."""

    def __init__(self, client: discord.Client, app: App) -> None:
        chat = app.chat
        self._client = client
        self._chat = chat
        self._is_running = False
        self._cogs: list[str] = []
        self._servers_away: set[int] = set()

        members = MemberDirectory(client, chat.catalog)
        proxies = ProxyTracker()
        self._converter = MessageConverter(client, chat, members)
        self._notifier = Notifier()
        self._typing_limit = RateLimit(TYPING_PER_SECOND, seconds=1)
        self._webhooks = Webhooks(client)
        self._tools = PostingTools(
            webhooks=self._webhooks,
            editor=PostEditor(self._webhooks),
            strays=StrayFinder(client, chat, self._webhooks),
            proxies=proxies,
        )
        self._catch_up = CatchUp(
            chat=chat, frontend=self, converter=self._converter, members=members, on_failure=self._retry_soon
        )
        self._events = MessageEvents(
            chat=chat,
            frontend=self,
            converter=self._converter,
            proxies=proxies,
            catch_up=self._catch_up,
            notifier=self._notifier,
        )
        self.recovery = Recovery(client, chat, self._catch_up)
        self._command_context = CommandContext(
            app=app, frontend=self, members=members, events=self._events, catch_up=self._catch_up
        )

    async def start(self, *, with_commands: bool) -> None:
        self._is_running = True
        self._chat.attach(self)
        for event in (name for name in vars(DiscordFrontend) if name.startswith("on_")):
            self._listen(event, getattr(self, event))
        if with_commands and isinstance(self._client, commands.bot.BotBase):
            for cog_class in (Personas, Talking, Privacy, Operating):
                cog = cog_class(self._command_context)
                await self._client.add_cog(cog)
                self._cogs.append(cog.qualified_name)
            self._client.add_dynamic_items(ActionButton)
            self._tools.has_buttons = True
        if self._client.is_ready():
            self._session_began()

    async def stop(self) -> None:
        self._is_running = False
        await self.recovery.stop()
        await self._catch_up.close()
        await self._chat.detach()
        self._client.remove_dynamic_items(ActionButton)
        while self._cogs and isinstance(self._client, commands.bot.BotBase):
            await self._client.remove_cog(self._cogs.pop())

    # What the service calls

    def display(self, request: ReplyRequest) -> DiscordDisplay:
        return DiscordDisplay(
            request, client=self._client, tools=self._tools, notifier=self._notifier, typing_limit=self._typing_limit
        )

    def owns(self, place: ChannelRef) -> bool:
        return place.id.isdecimal()

    async def check_posts(self, place: ChannelRef, posts: Sequence[str]) -> PostCheck:
        channel = await DiscordChannel.find(self._client, place)
        return await check_posts(channel, [int(post) for post in posts], self._converter)

    # The connection

    async def on_connect(self) -> None:
        """This is a new session, so events may have been lost. A resumed one replays them, and does not come here."""
        self._chat.reconciler.note_gap()
        self._catch_up.note_gap()
        self._webhooks.forget_all()
        self._webhooks.connected = True

    async def on_disconnect(self) -> None:
        self._webhooks.connected = False

    async def on_resumed(self) -> None:
        self._webhooks.connected = True

    async def on_ready(self) -> None:
        log.info("Connected as %s, in %d servers.", self._client.user, len(self._client.guilds))
        self._session_began()

    async def on_shard_ready(self, _shard: int) -> None:
        if self._client.is_ready():  # One shard has a new session, and the others go on.
            self._session_began()

    async def on_guild_remove(self, _guild: discord.Guild) -> None:
        self.recovery.rounds.run_now()

    async def on_guild_join(self, guild: discord.Guild) -> None:
        self._servers_away.add(guild.id)
        await self.on_guild_available(guild)

    async def on_guild_unavailable(self, guild: discord.Guild) -> None:
        self._servers_away.add(guild.id)

    async def on_guild_available(self, guild: discord.Guild) -> None:
        """The server is back from an outage or an absence, during which no events came."""
        self.recovery.server_returned(guild)
        if not self._client.is_ready():
            return
        self._catch_up.note_gap({channel.id for channel in (*guild.channels, *guild.threads)})
        self._webhooks.forget_all()
        if guild.id in self._servers_away:
            self._servers_away.discard(guild.id)
            await self._chat.reconciler.note_gap_in_server(str(guild.id))
        self._session_began()

    # Messages and channels

    async def on_message(self, message: discord.Message, /) -> None:
        channel = await self._channel_of(message)
        if not channel:
            return
        if message.webhook_id and not message.interaction_metadata and not is_ours(message, self._client):
            self._webhooks.count_foreign_post(channel)
        await self._events.created(message, channel)

    async def on_raw_message_edit(self, event: discord.RawMessageUpdateEvent) -> None:
        channel = await self._channel_of(event.message)
        if channel:
            await self._events.edited(event.message, channel)

    async def on_raw_message_delete(self, event: discord.RawMessageDeleteEvent) -> None:
        await self._events.deleted(event.channel_id, [event.message_id])

    async def on_raw_bulk_message_delete(self, event: discord.RawBulkMessageDeleteEvent) -> None:
        await self._events.deleted(event.channel_id, event.message_ids)

    async def on_raw_thread_delete(self, event: discord.RawThreadDeleteEvent) -> None:
        await self._chat.privacy.delete_channel(str(event.thread_id))

    async def on_guild_channel_delete(self, channel: discord.abc.GuildChannel) -> None:
        await self._chat.privacy.delete_channel(str(channel.id))

    async def on_webhooks_update(self, channel: discord.abc.GuildChannel) -> None:
        self._webhooks.changed(channel)

    def _session_began(self) -> None:
        self._chat.connected()
        self.recovery.session_began()

    def _retry_soon(self) -> None:
        self.recovery.rounds.retry_soon()

    async def _channel_of(self, message: discord.Message) -> DiscordChannel | None:
        if not isinstance(message.channel, discord.PartialMessageable):
            return DiscordChannel(message.channel)
        with suppress(*API_ERRORS):  # It is a thread that discord.py has not been told of.
            return DiscordChannel(await self._client.fetch_channel(message.channel.id))
        return None

    def _listen(self, event: str, handler: Callable[..., Awaitable[None]]) -> None:
        async def ours(*arguments: Any) -> None:
            if self._is_running:
                await handler(*arguments)

        if isinstance(self._client, commands.bot.BotBase):
            self._client.add_listener(ours, event)
            return
        theirs = getattr(self._client, event, None)  # A plain client has room for only one handler.

        async def both(*arguments: Any) -> None:
            await asyncio.gather(ours(*arguments), *([theirs(*arguments)] if theirs else []))

        setattr(self._client, event, both)
