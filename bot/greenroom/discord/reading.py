"""From a Discord message to what people see in it."""

import re

import discord

from greenroom.chat.types import Message

CONVERSATION = (discord.MessageType.default, discord.MessageType.reply)
MENTION = re.compile(r"<(@!?|@&|#)(\d{1,20})>")
EMOJI = re.compile(r"<a?(:\w+:)\d+>")
COMMAND = re.compile(r"<(/[\w -]+):\d+>")


def read(message: discord.Message, me: discord.ClientUser, *, replies_to_us: bool) -> Message:
    # Discord gives a bot a role of the same name, and people pick it from the list by mistake.
    role = message.guild.self_role if message.guild else None
    us = re.compile(rf"<@!?{me.id}>" + (rf"|<@&{role.id}>" if role else ""))
    mentioned = bool(us.search(message.content))
    # At either end the mention is only a way of calling. Inside a sentence it stands for the listener.
    text = re.sub(rf"\A(?:(?:{us.pattern})[\s,:]*)+|(?:{us.pattern})\Z", "", message.content.strip())
    text = MENTION.sub(lambda found: _name(message, found[1], int(found[2])), us.sub("you", text))
    text = COMMAND.sub(r"\1", EMOJI.sub(r"\1", text)).strip()
    addressed = mentioned or replies_to_us or message.guild is None
    return Message(
        channel=str(message.channel.id),
        author=str(message.author.id),
        speaker=message.author.display_name,
        text=text or ("Hello!" if addressed else ""),
        addressed=addressed,
        post=str(message.id),
    )


def _name(message: discord.Message, kind: str, id: int) -> str:
    guild = message.guild
    if kind == "#":
        channel = guild.get_channel_or_thread(id) if guild else None
        return f"#{channel.name if channel else 'unknown'}"
    if kind == "@&":
        role = guild.get_role(id) if guild else None
        return f"@{role.name if role else 'unknown'}"
    user = discord.utils.get(message.mentions, id=id) or (guild.get_member(id) if guild else None)
    return f"@{user.display_name if user else 'someone'}"
