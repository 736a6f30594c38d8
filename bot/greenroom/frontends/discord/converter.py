"""Which Discord messages the chat service gets to hear, and as what."""

import re
from dataclasses import replace

import discord
from cachetools import TTLCache

from greenroom.config.access import DiscordSettings
from greenroom.domain import Message
from greenroom.frontends.discord.channels import DiscordChannel, is_ours
from greenroom.frontends.discord.message_text import CONVERSATION, as_seen, our_mentions, without_address
from greenroom.personas.catalog import Catalog

PROXY_SECONDS = 10
PROXY_TAG = 40  # the most characters that a proxy bot strips from a message

Person = discord.User | discord.Member


def allowed(settings: DiscordSettings, room: DiscordChannel, person: Person | None = None) -> bool:
    if not settings.allows_place(room.guild.id if room.guild else None, room.lineage):
        return False
    return person is None or settings.allows_person(person.id, [role.id for role in getattr(person, "roles", ())])


class MessageConverter:
    def __init__(self, client: discord.Client, catalog: Catalog) -> None:
        self._client, self._catalog = client, catalog
        self._recent: TTLCache[int, list[tuple[str, Message]]] = TTLCache(10_000, PROXY_SECONDS)

    @property
    def _settings(self) -> DiscordSettings:
        return self._catalog.config.settings.discord

    def translate(self, message: discord.Message, room: DiscordChannel) -> Message | None:
        if message.type not in CONVERSATION or is_ours(message, self._client) or self._is_aside(message):
            return None
        if message.webhook_id and (repost := self._as_repost(message)):
            return repost
        if not self._may_speak(message, room):
            return None
        quoted = message.reference.resolved if message.reference else None
        addressed = (
            room.guild is None
            or bool(re.search(self._us(message), message.content))
            or (room.guild.self_role is not None and room.guild.self_role in message.role_mentions)
            or (isinstance(quoted, discord.Message) and is_ours(quoted, self._client))
        )
        text = "" if self.withheld(message) else self.text(message) or ("Hello!" if addressed else "")
        heard = replace(self._bare(message, room), text=text, addressed=addressed, quote=self._quote(message, room))
        if not message.author.bot:
            others = (
                entry for entry in self._recent.get(room.channel.id, []) if heard.at - entry[1].at < PROXY_SECONDS
            )
            self._recent[room.channel.id] = [(message.content, heard), *others]
        return heard

    def text(self, message: discord.Message) -> str:
        """Empty if it is out of character."""
        return "" if self._is_aside(message) else as_seen(message, without_address(message.content, self._us(message)))

    def withheld(self, message: discord.Message) -> bool:
        """Without the intent, Discord blanks whatever is not plainly for the bot."""
        return not (
            self._client.intents.message_content or message.guild is None or self._client.user in message.mentions
        )

    def _us(self, message: discord.Message) -> str:
        assert self._client.user
        return our_mentions(self._client.user.id, message.guild)

    def _is_aside(self, message: discord.Message) -> bool:
        prefixes = tuple(filter(None, self._settings.out_of_character))
        return without_address(message.content, self._us(message)).startswith(prefixes)

    def _may_speak(self, message: discord.Message, room: DiscordChannel) -> bool:
        if not message.author.bot:
            return allowed(self._settings, room, message.author)
        ids = {message.author.id, message.application_id}
        return not ids.isdisjoint(self._settings.relay_bots) and allowed(self._settings, room)

    def _bare(self, message: discord.Message, room: DiscordChannel) -> Message:
        edited_at = message.edited_at.timestamp() if message.edited_at else None
        author, at = message.author, message.created_at.timestamp()
        return Message(
            room.place,
            str(author.id),
            author.display_name,
            "",
            False,
            str(message.id),
            at,
            edited_at,
            from_bot=author.bot,
        )

    def _quote(self, message: discord.Message, room: DiscordChannel) -> Message | None:
        reference = message.reference
        if not (reference and reference.message_id and message.type is discord.MessageType.reply):
            return None
        quoted = reference.resolved
        if not isinstance(quoted, discord.Message):
            return Message(room.place, "", "", "", post=str(reference.message_id))
        # A quoted author comes without roles, so a role list cannot be checked and only a stored text is used.
        checkable = isinstance(quoted.author, discord.Member) or not self._settings.block.roles
        keep = checkable and quoted.type in CONVERSATION and self._may_speak(quoted, room) and not self.withheld(quoted)
        return replace(self._bare(quoted, room), text=self.text(quoted) if keep else "")

    def _as_repost(self, message: discord.Message) -> Message | None:
        """PluralKit and Tupperbox delete a message and post it again, less its tag, under a character's name."""
        recent = self._recent.get(message.channel.id, [])
        for content, original in recent:
            same = message.content in content and len(content) - len(message.content) <= PROXY_TAG
            fresh = 0 <= message.created_at.timestamp() - original.at < PROXY_SECONDS
            if same and fresh and (message.content or message.attachments):
                recent.remove((content, original))
                speaker, text = message.author.display_name, self.text(message) or original.text
                return replace(original, speaker=speaker, text=text, post=str(message.id), replaces=original.post)
        return None
