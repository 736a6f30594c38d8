"""From a Discord message to what people see in it."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime

import discord

CONVERSATION = (discord.MessageType.default, discord.MessageType.reply)
MENTION = re.compile(r"<(@!?|@&|#)(\d{1,20})>")
EMOJI = re.compile(r"<a?(:\w+:)\d+>")
COMMAND = re.compile(r"<(/[\w -]+):\d+>")
NAVIGATION = re.compile(r"<id:([a-z-]+)(?::\d+)?>")
TIME = re.compile(r"<t:(-?\d{1,13})(?::([tTdDfFsSR]))?>")

People = Sequence[discord.User | discord.Member]


def our_mentions(me: int, guild: discord.Guild | None) -> str:
    """Discord gives a bot a role of the same name, and people pick it from the list by mistake."""
    role = guild.self_role if guild else None
    return rf"<@!?{me}>" + (rf"|<@&{role.id}>" if role else "")


def without_address(content: str, us: str) -> str:
    """At either end a mention of the bot is only a way of calling. Inside a sentence it stands for the listener."""
    return re.sub(us, "you", re.sub(rf"\A(?:(?:{us})[\s,:]*)+|(?:{us})\Z", "", content.strip()))


def as_seen(message: discord.Message, content: str) -> str:
    parts = [plain_text(content, message.guild, message.mentions), *_extras(message)]
    for forward in message.message_snapshots:
        inside = " ".join([plain_text(forward.content, message.guild, message.mentions), *_extras(forward)])
        parts.append(f"[forwarded: {inside.strip()}]")
    return " ".join(parts).strip()


def plain_text(content: str, guild: discord.Guild | None, people: People = ()) -> str:
    text = MENTION.sub(lambda found: _name(found[1], int(found[2]), guild, people), content)
    return NAVIGATION.sub(r"#\1", COMMAND.sub(r"\1", EMOJI.sub(r"\1", TIME.sub(_time, text)))).strip()


def _extras(message: discord.Message | discord.MessageSnapshot) -> list[str]:
    notes = [f"[sticker: {sticker.name}]" for sticker in message.stickers]
    for attachment in message.attachments:
        kind = (attachment.content_type or "").partition("/")[0]
        about = (attachment.description or attachment.filename)[:80]
        notes.append(f"[{kind if kind in ('image', 'video', 'audio') else 'file'}: {about}]")
    return notes


def _name(kind: str, id: int, guild: discord.Guild | None, people: People) -> str:
    if kind == "#":
        channel = guild.get_channel_or_thread(id) if guild else None
        return f"#{channel.name if channel else 'unknown'}"
    if kind == "@&":
        role = guild.get_role(id) if guild else None
        return f"@{role.name if role else 'unknown'}"
    user = discord.utils.get(people, id=id) or (guild.get_member(id) if guild else None)
    return f"@{user.display_name if user else 'someone'}"


def _time(found: re.Match[str]) -> str:
    """Each reader sees their own time zone, which the bot cannot know."""
    with suppress(ValueError, OverflowError, OSError):
        moment = datetime.fromtimestamp(int(found[1]), UTC)
        style = found[2] or "f"
        day = f"{moment.day} {moment:%B %Y}"
        hour = f"{moment:%H:%M} UTC"
        if style in "tT":
            return hour
        return day if style in "dD" else f"{day} {hour}"
    return "some time"
