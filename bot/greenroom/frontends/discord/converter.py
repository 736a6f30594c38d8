"""Turning Discord's messages into the service's."""

import re
from dataclasses import replace

import discord

from greenroom.domain import Identity, Message
from greenroom.frontends.discord.channels import DiscordChannel, is_ours
from greenroom.frontends.discord.members import MemberDirectory, identity_in
from greenroom.frontends.discord.message_text import CONVERSATION, as_seen, our_mentions, without_address
from greenroom.frontends.discord.proxies import without_reply_header
from greenroom.replies.service import ChatService


class MessageConverter:
    """Says who wrote a message, what people see in it, and whether it addresses the bot. The gate does the judging."""

    def __init__(self, client: discord.Client, chat: ChatService, members: MemberDirectory) -> None:
        self._client = client
        self._chat = chat
        self._members = members

    def is_conversation(self, message: discord.Message) -> bool:
        """System messages and the bot's own are not."""
        return message.type in CONVERSATION and not is_ours(message, self._client)

    def is_addressed(self, message: discord.Message) -> bool:
        if message.guild is None or re.search(self._our_mentions(message), message.content):
            return True
        if message.guild.self_role in message.role_mentions:
            return True
        quoted = message.reference.resolved if message.reference else None
        return isinstance(quoted, discord.Message) and is_ours(quoted, self._client)

    async def convert(self, message: discord.Message, channel: DiscordChannel) -> Message:
        """Raises FrontendError if its author cannot be identified just now."""
        if message.author.bot:
            identity = _bot_identity(message, channel)
        else:
            identity = await self._members.identify(message.author, channel)
        converted = self.as_from(identity, message, channel)
        return replace(converted, quote=self._quote(message, channel, identity))

    async def convert_edit(self, message: discord.Message, channel: DiscordChannel) -> Message:
        """An edit of a proxy bot's repost is its sender's, and not the webhook's."""
        author = await self._chat.intake.author_of(str(message.id)) if message.webhook_id else None
        if author is None or author == str(message.author.id):
            return await self.convert(message, channel)
        sender = await self._members.identify_by_id(int(author), channel)
        return self.as_from(sender, message, channel)

    def as_from(self, identity: Identity, message: discord.Message, channel: DiscordChannel) -> Message:
        """The message as said by that person, without what it quotes."""
        withheld = self._is_withheld(message)
        return Message(
            place=channel.place,
            author=str(identity.user),
            speaker=message.author.display_name,
            text="" if withheld else self._text(message),
            addressed=self.is_addressed(message),
            post=str(message.id),
            at=message.created_at.timestamp(),
            edited_at=message.edited_at.timestamp() if message.edited_at else None,
            identity=identity,
            withheld=withheld,
        )

    def _text(self, message: discord.Message) -> str:
        """It is empty for a message that is out of character, and a greeting for a bare mention."""
        content = without_reply_header(message.content) if message.webhook_id else message.content
        content = without_address(content, self._our_mentions(message))
        prefixes = self._chat.catalog.config.settings.discord.out_of_character
        if content.startswith(tuple(filter(None, prefixes))):
            return ""
        text = as_seen(message, content)
        return "Hello!" if not text and self.is_addressed(message) else text

    def _is_withheld(self, message: discord.Message) -> bool:
        """Without the intent, Discord blanks whatever is not plainly for the bot."""
        if self._client.intents.message_content or message.guild is None:
            return False
        return self._client.user not in message.mentions

    def _our_mentions(self, message: discord.Message) -> str:
        assert self._client.user
        return our_mentions(self._client.user.id, message.guild)

    def _quote(self, message: discord.Message, channel: DiscordChannel, replier: Identity) -> Message | None:
        reference = message.reference
        if not (reference and reference.message_id and message.type is discord.MessageType.reply):
            return None
        quoted = reference.resolved
        if not (isinstance(quoted, discord.Message) and self.is_conversation(quoted)):
            return Message(channel.place, author="", speaker="", text="", post=str(reference.message_id))
        if quoted.author.bot:
            identity = _bot_identity(quoted, channel)
        elif quoted.author.id == replier.user:
            identity = replier
        else:
            identity = identity_in(channel, quoted.author)
        # It comes in with the message that quotes it, so the gate is to treat it as addressed if that one is let in.
        return replace(self.as_from(identity, quoted, channel), addressed=True)


def _bot_identity(message: discord.Message, channel: DiscordChannel) -> Identity:
    ids = (message.author.id, message.application_id)
    return identity_in(channel, message.author, bot_ids=tuple(id for id in ids if id))
