"""`/forget` and `/privacy`"""

import asyncio
import gzip
import io
import json
from datetime import UTC, datetime
from functools import partial
from typing import Any

import discord
from discord import Interaction, app_commands

from greenroom.errors import UserError
from greenroom.frontends.discord.buttons import buttons
from greenroom.frontends.discord.catching_up import LEAD_UP
from greenroom.frontends.discord.channels import DiscordChannel
from greenroom.frontends.discord.commands.base import ButtonHandler, Cog, acknowledge, require, respond

KEPT = """\
In channels where I have been addressed or switched on, and in direct messages, I keep each message's text and time \
with its author's id and display name, so that I can follow the conversation. When I am first addressed in a channel, \
I also keep the {lead_up} messages before that. They are kept on my owner's machine \
{time}, and no model is trained on them.{sent}
Editing or deleting a message changes my copy. `/forget me` erases all of yours. \
If you opt out, I neither keep nor answer your new messages."""

SENT = " To write a reply, I send part of the conversation to a model server that my owner chose."


class Privacy(Cog):
    """The commands that say what is kept, and erase it."""

    open_to_all = True
    forget = app_commands.Group(name="forget", description="Erase stored messages for good")

    def button_handlers(self) -> dict[str, ButtonHandler]:
        return {
            "forget-me": self._forget_me,
            "forget-channel": self._forget_channel,
            "export": self._export,
            "opt-out": partial(self._opt, out=True),
            "opt-in": partial(self._opt, out=False),
        }

    @forget.command(name="me", description="Erase everything that the bot has stored of yours, everywhere")
    async def forget_me(self, interaction: Interaction) -> None:
        question = (
            "Erase all that I have stored of yours, in every server, and my answers to it? This cannot be undone."
        )
        await respond(interaction, question, view=buttons({"forget-me": "Erase my messages"}, interaction.user.id))

    @forget.command(name="channel", description="Erase this channel's stored history (needs Manage Messages)")
    async def forget_channel(self, interaction: Interaction) -> None:
        require(interaction, "moderators", "Erasing a channel's history")
        question = "Erase all that I have stored of this channel? This cannot be undone."
        await respond(
            interaction, question, view=buttons({"forget-channel": "Erase this channel"}, interaction.user.id)
        )

    @app_commands.command(description="What the bot keeps; export your messages, or opt out")
    async def privacy(self, interaction: Interaction) -> None:
        days = self.chat.catalog.config.settings.chat.keep_days
        model = self.chat.catalog.model
        text = KEPT.format(
            lead_up=LEAD_UP,
            time=f"for {days:g} days" if days else "until they are erased",
            sent=SENT if model.url or model.ray else "",
        )
        if self.settings.privacy_policy:
            text += f"\nThe full policy: {self.settings.privacy_policy}"
        labels = {"export": "Export my messages"}
        if await self.chat.privacy.has_opted_out(DiscordChannel(interaction.channel).place, str(interaction.user.id)):
            labels["opt-in"] = "Opt back in"
        else:
            labels["opt-out"] = "Opt out"
        await respond(interaction, text, view=buttons(labels, interaction.user.id))

    async def _forget_me(self, interaction: Interaction, user: int) -> None:
        await _confirm(interaction, user)
        count = await self.chat.privacy.forget_person(str(user), interaction.created_at.timestamp())
        await interaction.edit_original_response(content=f"Erased {count:,} stored messages.", view=None)

    async def _forget_channel(self, interaction: Interaction, user: int) -> None:
        require(interaction, "moderators", "Erasing a channel's history")
        await _confirm(interaction, user)
        count = await self.chat.privacy.forget_channel(
            DiscordChannel(interaction.channel).place, interaction.created_at.timestamp()
        )
        text = f"Erased {count:,} stored messages. I keep nothing more here until someone mentions me or replies to me."
        await interaction.edit_original_response(content=text, view=None)

    async def _opt(self, interaction: Interaction, user: int, *, out: bool) -> None:
        await _confirm(interaction, user)
        await self.chat.privacy.opt_out(str(user), out, interaction.created_at.timestamp())
        text = "You have opted out. `/forget me` erases what is already stored." if out else "You have opted back in."
        await interaction.edit_original_response(content=text, view=None)

    async def _export(self, interaction: Interaction, user: int) -> None:
        await _confirm(interaction, user)
        turns = await self.chat.privacy.export(str(user))
        name, data = await asyncio.to_thread(_as_file, turns, interaction.filesize_limit)
        await respond(interaction, f"Your {len(turns):,} stored messages:", file=discord.File(io.BytesIO(data), name))


async def _confirm(interaction: Interaction, user: int) -> None:
    if interaction.user.id != user:
        raise UserError("That button is for someone else.")
    await acknowledge(interaction)


def _as_file(turns: list[dict[str, Any]], limit: int) -> tuple[str, bytes]:
    rows = [turn | {"created_at": datetime.fromtimestamp(turn["created_at"], UTC).isoformat()} for turn in turns]
    data = json.dumps(rows, ensure_ascii=False, indent=1).encode()
    return ("messages.json", data) if len(data) < limit else ("messages.json.gz", gzip.compress(data))
