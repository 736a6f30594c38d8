"""Reading a channel from Discord: for context when first addressed, and for what happened during downtime."""

import asyncio
from collections.abc import Iterable
from dataclasses import dataclass

import discord

from greenroom.frontends.discord.channels import DiscordChannel

CONTEXT = 30  # messages read on first being addressed
PAGE = 100


@dataclass(frozen=True)
class Findings:
    edited: list[discord.Message]
    deleted: list[str]
    missed: list[discord.Message]  # oldest first


async def compare(room: DiscordChannel, stored: dict[str, bool], before: int | None) -> Findings | None:
    """`stored` maps the window's posts to whether a person said them. Needs the permission to read history.

    A post counts as deleted only if it is missing from a range that Discord really returned. None if it returned
    nothing at all, which is also its answer to a permission that has just been lost.
    """
    unchecked, at_end = sorted(map(int, stored)), False
    seen: dict[int, discord.Message] = {}
    while unchecked:
        after = discord.Object(unchecked[0] - 1)
        page = [message async for message in room.channel.history(limit=PAGE, after=after, oldest_first=True)]
        seen |= {message.id: message for message in page}
        at_end = len(page) < PAGE
        unchecked = [] if at_end else [id for id in unchecked if id > page[-1].id]
    if not at_end:
        seen |= {message.id: message async for message in room.channel.history(limit=PAGE if stored else CONTEXT)}
    if stored and not seen:
        return None

    newest = max((int(post) for post, by_person in stored.items() if by_person), default=0)
    missed = [seen[id] for id in sorted(seen) if newest < id < (before or 1 << 64) and str(id) not in stored]
    await _restore_members(room, missed)
    edited = [seen[int(post)] for post in stored if int(post) in seen and seen[int(post)].edited_at]
    return Findings(edited, [post for post in stored if int(post) not in seen], missed)


async def _restore_members(room: DiscordChannel, messages: Iterable[discord.Message]) -> None:
    """Fetched messages name a user but not the member, whose nickname and roles are needed."""
    if not (guild := room.guild):
        return

    async def member(id: int) -> discord.Member | None:
        try:
            return await guild.fetch_member(id)
        except discord.NotFound:  # they have left
            return None

    lacking = [message for message in messages if isinstance(message.author, discord.User) and not message.author.bot]
    ids = list({message.author.id for message in lacking})
    members = dict(zip(ids, await asyncio.gather(*map(member, ids)), strict=True))
    for message in lacking:
        message.author = members[message.author.id] or message.author
