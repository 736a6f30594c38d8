"""Following proxy bots such as PluralKit and Tupperbox.

They post a member's message again through a webhook, less its tag and under a character's name, and delete the
original. The two events can come in either order. A webhook's post counts as a repost only once both have come.
"""

import asyncio
import re
from dataclasses import dataclass, field

import discord
from cachetools import TTLCache

from greenroom.domain import Message

REPOST_SECONDS = 10  # A repost follows its original within this time.
MEMORY_SECONDS = 30  # The deletion may take a while longer.
LONGEST_TAG = 40  # A proxy bot strips this many characters at most.

# PluralKit looks for the tag after a leading mention, and puts the mention back in front.
LEADING_MENTION = re.compile(r"\A<@!?\d+>\s*")
# A webhook cannot reply, so Tupperbox starts with a quote that links to the message.
REPLY_HEADER = re.compile(r"\A> ?\[Reply to\]\(.*\n(?:> .*\n)?")


def without_reply_header(content: str) -> str:
    return REPLY_HEADER.sub("", content)


@dataclass(eq=False)
class Original:
    """A member's recent message, with the webhook posts that look like reposts of it."""

    source: discord.Message
    message: Message
    reposts: list[discord.Message] = field(default_factory=list)  # Tupperbox makes one for each character in it.
    deleted: asyncio.Event = field(default_factory=asyncio.Event)


class ProxyTracker:
    """Remembers each channel's last few seconds of messages, to match reposts with their originals."""

    def __init__(self) -> None:
        self._recent: TTLCache[int, list[Original]] = TTLCache(10_000, MEMORY_SECONDS)

    def remember(self, source: discord.Message, message: Message) -> None:
        recent = self._recent.get(source.channel.id, [])
        if not any(original.source.id == source.id for original in recent):
            kept = [original for original in recent if message.at - original.message.at < MEMORY_SECONDS]
            self._recent[source.channel.id] = [*kept, Original(source, message)]

    def match(self, post: discord.Message) -> Original | None:
        """Adds a webhook's post to the reposts of the message that it looks like, if there is one."""
        if not (post.webhook_id and post.application_id):  # A proxy bot's webhooks belong to its application.
            return None
        alike = [original for original in self._recent.get(post.channel.id, []) if _is_repost(post, original.source)]
        if not alike:
            return None
        # The closest match is the one that loses least to its tag. Of equals, a proxy bot takes the oldest first.
        original = min(alike, key=lambda each: (bool(each.reposts), len(each.source.content)))
        if post not in original.reposts:
            original.reposts.append(post)
        return original

    def find(self, channel: int, post: int) -> Original | None:
        return next((original for original in self._recent.get(channel, []) if original.source.id == post), None)


def _is_repost(post: discord.Message, original: discord.Message) -> bool:
    if not 0 <= (post.created_at - original.created_at).total_seconds() < REPOST_SECONDS:
        return False
    content = without_reply_header(post.content)
    body = LEADING_MENTION.sub("", content)
    if not content:
        has_its_files = bool(post.attachments) and len(post.attachments) == len(original.attachments)
        return has_its_files and len(original.content) <= LONGEST_TAG
    before, found, after = original.content.partition(body or content.strip())
    if not found:
        return False
    # Other lines may have gone to other characters, so only the rest of its own lines counts as the tag.
    tag = LEADING_MENTION.sub("", before).rpartition("\n")[2] + after.partition("\n")[0]
    return len(tag) <= LONGEST_TAG
