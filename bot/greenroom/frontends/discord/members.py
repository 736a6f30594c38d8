"""Who a Discord user is, as far as the owner's allow and block lists care."""

import asyncio
from contextlib import suppress

import discord
from cachetools import TTLCache

from greenroom.config.access import DiscordSettings
from greenroom.domain import Identity
from greenroom.frontends.discord.calls import to_its_end
from greenroom.frontends.discord.channels import DiscordChannel
from greenroom.frontends.discord.errors import as_frontend_errors
from greenroom.personas.catalog import Catalog
from greenroom.replies.frontend import FrontendError

MEMBER_SECONDS = 30  # A change of roles or membership takes this long to reach direct messages.
LOOKUPS_AT_ONCE = 5

User = discord.User | discord.Member


class MemberDirectory:
    """Looks up the members that a direct message or a fetched message names only as users."""

    def __init__(self, client: discord.Client, catalog: Catalog) -> None:
        self._client = client
        self._catalog = catalog
        self._members: TTLCache[tuple[int, int], discord.Member | None] = TTLCache(100_000, MEMBER_SECONDS)
        self._lookups = asyncio.Semaphore(LOOKUPS_AT_ONCE)

    async def identify(self, user: User, channel: DiscordChannel) -> Identity:
        """Raises FrontendError if the lists need facts that Discord does not give just now."""
        if isinstance(user, discord.Member):
            return identity_in(channel, user)
        return await self.identify_by_id(user.id, channel)

    async def identify_by_id(self, user: int, channel: DiscordChannel) -> Identity:
        if not channel.guild:
            return await self._identify_in_direct_message(user)
        roles: tuple[int, ...] = ()
        if self._settings.allow.roles or self._settings.block.roles:
            roles = _role_ids(await self.member(channel.guild, user))
        return Identity(user=user, roles=roles, servers=(channel.guild.id,), channels=channel.lineage)

    async def member(self, guild: discord.Guild, user: int) -> discord.Member | None:
        """None if they are not in that server."""
        with suppress(KeyError):
            return self._members[guild.id, user]
        async with self._lookups:
            with as_frontend_errors():
                try:
                    member = await to_its_end(guild.fetch_member(user))
                except discord.NotFound:
                    member = None
        self._members[guild.id, user] = member
        return member

    @property
    def _settings(self) -> DiscordSettings:
        return self._catalog.config.settings.discord

    async def _identify_in_direct_message(self, user: int) -> Identity:
        """Only the servers that the lists name, or that hold a role or a channel which they name, are asked."""
        allow = self._settings.allow
        listed_roles = allow.roles + self._settings.block.roles
        if not (allow.servers or allow.channels or listed_roles):
            return Identity(user=user)
        if not self._client.is_ready():
            raise FrontendError("the bot's servers are not known yet.")

        roles: list[int] = []
        servers: list[int] = []
        channels: list[int] = []
        is_incomplete = False
        for guild in self._client.guilds:
            is_incomplete |= guild.unavailable
            allowed_channels = [id for id in allow.channels if guild.get_channel_or_thread(id)]
            is_named = guild.id in allow.servers or allowed_channels or any(map(guild.get_role, listed_roles))
            member = await self.member(guild, user) if is_named else None
            if member:
                roles += _role_ids(member)
                servers.append(guild.id)
                channels += allowed_channels
        # A server in an outage shows no roles, so it could be the one that holds a listed role.
        found_every_role = all(any(guild.get_role(id) for guild in self._client.guilds) for id in listed_roles)
        if is_incomplete and not found_every_role:
            raise FrontendError("a server is not available.")
        return Identity(user=user, roles=tuple(roles), servers=tuple(servers), channels=tuple(channels))


def identity_in(channel: DiscordChannel, user: User, bot_ids: tuple[int, ...] = ()) -> Identity:
    """What can be told without a request. A user who comes without their member has unknown roles."""
    return Identity(
        user=user.id,
        roles=_role_ids(user) if isinstance(user, discord.Member) else None,
        servers=(channel.guild.id,) if channel.guild else (),
        channels=channel.lineage,
        bot_ids=bot_ids,
    )


def _role_ids(member: discord.Member | None) -> tuple[int, ...]:
    return tuple(role.id for role in member.roles) if member else ()
