"""`/say`, `/retry`, `/stop`, `/reset`, `/channel mode`, and the buttons under a reply."""

from functools import partial
from typing import Literal

from discord import Interaction, app_commands
from discord.utils import escape_markdown as plain

from greenroom.domain import Message, Mode, ReplyRecord
from greenroom.errors import UserError
from greenroom.frontends.discord.channels import DiscordChannel
from greenroom.frontends.discord.commands.base import Cog, Press, acknowledge, is_moderator, require, respond
from greenroom.frontends.discord.message_text import plain_text
from greenroom.store.turns import OptedOut

MODES = {
    "off": "I neither answer nor keep messages here.",
    "mention": "I answer here when mentioned or replied to.",
    "name": "I answer here when mentioned or replied to, and when the persona's name is said.",
    "always": "I answer every message here.",
}
NOT_YOURS = "Only the person who asked, or a moderator, can do that."
IS_OFF = "I am switched off in this channel. /channel mode changes that."


class Talking(Cog):
    channel = app_commands.Group(name="channel", description="How the bot behaves in this channel")

    def presses(self) -> dict[str, Press]:
        return {
            "retry": partial(self._press_redo, "retry"),
            "continue": partial(self._press_redo, "continue"),
            "stop": self._press_stop,
        }

    @app_commands.command(description="Say something to a persona", extras={"public": True})
    @app_commands.describe(text="What to say", persona="Whom to ask; this channel's persona if left out")
    @app_commands.autocomplete(persona=Cog.persona_choices)
    async def say(
        self, interaction: Interaction, text: app_commands.Range[str, 1, 1500], persona: str | None = None
    ) -> None:
        room, user, resolver = DiscordChannel(interaction.channel), interaction.user, self.chat.resolver
        channel = await self.chat.store.channels.get(room.place)
        role = self.chat.catalog.role(persona) if persona else resolver.cast(channel)
        if channel.mode == "off":
            raise UserError(IS_OFF)
        if not room.may_send:
            raise UserError("I lack the permission to send messages here.")
        if await self.chat.store.turns.opted_out(str(user.id)):
            raise OptedOut
        # The echo is the turn's post, so deleting it erases the turn.
        echo = await respond(
            interaction, f"**{plain(user.display_name)}** to {plain(role.persona.name)}: {text}", public=True
        )
        said, at = plain_text(text, room.guild), interaction.created_at.timestamp()
        await self.frontend.intake.say(
            Message(room.place, str(user.id), user.display_name, said, True, str(echo), at, persona=role.id), room
        )

    @app_commands.command(description="Replace the last reply with another")
    async def retry(self, interaction: Interaction) -> None:
        await self._redo("retry", interaction, None)
        await respond(interaction, "Trying again.")

    @app_commands.command(description="Stop the reply that is being written")
    async def stop(self, interaction: Interaction) -> None:
        self._stop(interaction, None)
        await respond(interaction, "Stopped.")

    @app_commands.command(
        description="Start this channel's conversation afresh. Nothing is deleted", extras={"public": True}
    )
    async def reset(self, interaction: Interaction) -> None:
        require(interaction, self.settings.may_reset, "Resetting")
        await self.chat.reset(DiscordChannel(interaction.channel).place, interaction.created_at.timestamp())
        await respond(interaction, "Starting afresh: I no longer see the earlier messages here.", public=True)

    @channel.command(description="Choose when the bot answers here (needs Manage Channels)", extras={"public": True})
    @app_commands.describe(mode="When to answer", chance="Also join in on this percentage of other messages")
    async def mode(self, interaction: Interaction, mode: Mode, chance: app_commands.Range[int, 0, 100] = 0) -> None:
        if not interaction.permissions.manage_channels:
            raise UserError("Changing the mode needs the Manage Channels permission, in a server.")
        if (mode in ("name", "always") or chance) and not self.frontend.client.intents.message_content:
            raise UserError("That needs the Message Content Intent, which the bot's owner has switched off.")
        await self.chat.set_mode(
            DiscordChannel(interaction.channel).place, mode, chance / 100, interaction.created_at.timestamp()
        )
        joining = f" I also join in on {chance}% of other messages." if chance and mode in ("mention", "name") else ""
        await respond(interaction, MODES[mode] + joining, public=True)

    async def _press_redo(self, task: Literal["retry", "continue"], interaction: Interaction, reply: int) -> None:
        await self._redo(task, interaction, reply)
        await acknowledge(interaction)

    async def _press_stop(self, interaction: Interaction, reply: int) -> None:
        self._stop(interaction, reply)
        await acknowledge(interaction)

    async def _redo(self, task: Literal["retry", "continue"], interaction: Interaction, reply: int | None) -> None:
        room = DiscordChannel(interaction.channel)
        if (await self.chat.store.channels.get(room.place)).mode == "off":
            raise UserError(IS_OFF)
        await self.frontend.intake.catch_up(room)
        if not (owed := await self.chat.store.replies.find(room.place.id, reply)):
            raise UserError("I have no such reply stored here.")
        if not _may_change(interaction, owed):
            raise UserError(NOT_YOURS)
        self.frontend.delivery.start(await self.chat.redo(owed, task))

    def _stop(self, interaction: Interaction, reply: int | None) -> None:
        asks = [ask for ask in self.chat.asks.waiting_in(str(interaction.channel_id)) if reply in (None, ask.owed.id)]
        if not (mine := [ask for ask in asks if _may_change(interaction, ask.owed)]):
            raise UserError(NOT_YOURS if asks else "Nothing is being written here.")
        for ask in mine:
            ask.end("stopped")


def _may_change(interaction: Interaction, owed: ReplyRecord) -> bool:
    return owed.asker == str(interaction.user.id) or is_moderator(interaction)
