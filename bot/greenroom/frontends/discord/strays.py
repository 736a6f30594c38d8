"""Finding the posts of a reply that nobody recorded, because a send was repeated, or its answer never came back."""

import re
from datetime import UTC, datetime

import discord

from greenroom.domain import Post, ReplyRecord
from greenroom.frontends.discord.buttons import subjects_of
from greenroom.frontends.discord.channels import DiscordChannel, is_ours
from greenroom.frontends.discord.message_text import CONVERSATION
from greenroom.frontends.discord.webhooks import Webhooks
from greenroom.replies.service import ChatService

HEADING = re.compile(r"\*\*.+:\*\*\s")
LONG_PART = 600  # A post with fewer characters is not one of the earlier parts of a split reply.
CLOCK_SLACK_SECONDS = 60  # This machine's clock may be ahead of Discord's.
MOST_MESSAGES = 1000


class StrayFinder:
    """Reads a channel for a reply's posts. Those with buttons say which reply they belong to."""

    def __init__(self, client: discord.Client, chat: ChatService, webhooks: Webhooks) -> None:
        self._client = client
        self._chat = chat
        self._webhooks = webhooks

    async def find(self, channel: DiscordChannel, record: ReplyRecord, *, has_buttons: bool) -> list[Post]:
        """A channel's replies are posted one at a time, so an unrecorded post since the question is a stray."""
        if not channel.may_read_history:
            return []
        asked = datetime.fromtimestamp(record.asked_at - CLOCK_SLACK_SECONDS, UTC)
        after = max(int(record.after or 0), discord.utils.time_snowflake(asked))
        found: list[discord.Message] = []
        async for message in channel.channel.history(limit=MOST_MESSAGES, after=discord.Object(after)):
            previous = found[-1] if found else None
            if await self._is_a_personas(message, channel, previous) and _fits(message, record, has_buttons):
                found.append(message)
        recorded = await self._chat.recorded_posts([str(message.id) for message in found])
        return [_as_post(message) for message in found if str(message.id) not in recorded]

    async def _is_a_personas(
        self, message: discord.Message, channel: DiscordChannel, previous: discord.Message | None
    ) -> bool:
        """An extension, or the program that we are attached to, posts as the same bot. Its posts are left alone."""
        if message.type not in CONVERSATION or not is_ours(message, self._client):
            return False
        if message.webhook_id:
            return await self._webhooks.by_id(channel, message.webhook_id) is not None
        continues_a_part = previous is not None and len(previous.content) > LONG_PART
        return continues_a_part or bool(HEADING.match(message.content) or subjects_of(message))


def _fits(message: discord.Message, record: ReplyRecord, has_buttons: bool) -> bool:
    subjects = subjects_of(message)
    if subjects:
        return record.id in subjects
    return not has_buttons or len(message.content) > LONG_PART  # Only a reply's last part has the buttons.


def _as_post(message: discord.Message) -> Post:
    return Post(str(message.id), str(message.webhook_id) if message.webhook_id else None)
