"""Reading a channel's messages from Discord."""

import discord

from greenroom.frontends.discord.calls import to_its_end
from greenroom.frontends.discord.channels import DiscordChannel
from greenroom.frontends.discord.converter import MessageConverter
from greenroom.frontends.discord.errors import UNKNOWN_MESSAGE, as_frontend_errors
from greenroom.replies.frontend import PermanentError, PostCheck

PAGE = 100


async def read_page(channel: DiscordChannel, before: int | None) -> list[discord.Message]:
    """One request's worth of messages, newest first."""

    async def read() -> list[discord.Message]:
        start = discord.Object(before) if before else None
        return [message async for message in channel.channel.history(limit=PAGE, before=start)]

    with as_frontend_errors():
        return await to_its_end(read())


async def check_posts(channel: DiscordChannel, posts: list[int], converter: MessageConverter) -> PostCheck:
    """A post counts as deleted only if it is missing from a range that Discord really returned."""
    if not channel.may_read_history:
        raise PermanentError("the bot lacks Read Message History.")
    newest = max(posts)
    page = await read_page(channel, before=newest + 1)
    if not page:
        await _require_deleted(channel, newest)
    covered = [post for post in posts if len(page) < PAGE or post >= page[-1].id]
    by_id = {message.id: message for message in page}
    present = [by_id[post] for post in covered if post in by_id]
    edited = [message for message in present if message.edited_at and converter.is_conversation(message)]
    return PostCheck(
        present=[str(message.id) for message in present],
        edited=[await converter.convert_edit(message, channel) for message in edited],
        deleted=[str(post) for post in covered if post not in by_id],
    )


async def _require_deleted(channel: DiscordChannel, post: int) -> None:
    """An empty page is also Discord's answer to a permission that was just lost. Asking for one message tells which."""
    with as_frontend_errors():
        try:
            await to_its_end(channel.channel.fetch_message(post))
        except discord.NotFound as error:
            if error.code == UNKNOWN_MESSAGE:
                return
            raise
    raise PermanentError("Discord lists none of its messages.")
