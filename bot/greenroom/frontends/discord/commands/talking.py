"""`/say`, `/retry`, `/stop`, `/reset`, `/channel mode`, and the buttons under a reply."""

from functools import partial

from discord import Interaction, app_commands
from discord.utils import escape_markdown

from greenroom.domain import Message, Mode
from greenroom.errors import UserError
from greenroom.frontends.discord.channels import DiscordChannel
from greenroom.frontends.discord.commands.base import (
    PUBLIC,
    ButtonHandler,
    Cog,
    acknowledge,
    is_moderator,
    require,
    respond,
)
from greenroom.frontends.discord.message_text import plain_text
from greenroom.prompt.text import one_line

MODES = {
    "off": "I neither answer nor keep messages here.",
    "mention": "I answer here when mentioned or replied to.",
    "name": "I answer here when mentioned or replied to, and when the persona's name is said.",
    "always": "I answer every message here.",
}


class Talking(Cog):
    """The commands that ask for a reply, change one, or say when there should be one."""

    channel = app_commands.Group(name="channel", description="How the bot behaves in this channel")

    def button_handlers(self) -> dict[str, ButtonHandler]:
        return {
            "retry": partial(self._press_redo, is_continuation=False),
            "continue": partial(self._press_redo, is_continuation=True),
            "stop": self._press_stop,
        }

    @app_commands.command(description="Say something to a persona", extras=PUBLIC)
    @app_commands.describe(text="What to say", persona="Whom to ask; this channel's persona if left out")
    @app_commands.autocomplete(persona=Cog.persona_choices)
    async def say(
        self, interaction: Interaction, text: app_commands.Range[str, 1, 1500], persona: str | None = None
    ) -> None:
        channel = DiscordChannel(interaction.channel)
        user = interaction.user
        role = self.chat.catalog.role(persona) if persona else await self.chat.current_persona(channel.place)
        identity = await self.identify(interaction)
        await self.chat.intake.check_command(channel.place, identity)
        if not channel.may_send:
            raise UserError("I lack the permission to send messages here.")
        line = one_line(text)
        await self.chat.check_echo(channel.place, line)

        # The echo is the turn's post, so deleting it erases the turn.
        heading = f"**{escape_markdown(user.display_name)}** to {escape_markdown(role.persona.name)}"
        echo = await respond(interaction, f"{heading}: {escape_markdown(line, ignore_links=False)}", public=True)
        message = Message(
            place=channel.place,
            author=str(user.id),
            speaker=user.display_name,
            text=plain_text(line, channel.guild),
            post=str(echo),
            at=interaction.created_at.timestamp(),
            persona=role.id,
            identity=identity,
        )
        await self.context.events.said(message, channel)

    @app_commands.command(description="Replace the last reply with another")
    async def retry(self, interaction: Interaction) -> None:
        await self._redo(interaction, reply=None, is_continuation=False)
        await respond(interaction, "Trying again.")

    @app_commands.command(description="Stop the reply that is being written")
    async def stop(self, interaction: Interaction) -> None:
        self._stop(interaction, reply=None)
        await respond(interaction, "Stopped.")

    @app_commands.command(description="Start this channel's conversation afresh. Nothing is deleted", extras=PUBLIC)
    async def reset(self, interaction: Interaction) -> None:
        require(interaction, self.settings.may_reset, "Resetting")
        await self.chat.reset(DiscordChannel(interaction.channel).place, interaction.created_at.timestamp())
        await respond(interaction, "Starting afresh: I no longer see the earlier messages here.", public=True)

    @channel.command(description="Choose when the bot answers here (needs Manage Channels)", extras=PUBLIC)
    @app_commands.describe(mode="When to answer", chance="Also join in on this percentage of other messages")
    async def mode(self, interaction: Interaction, mode: Mode, chance: app_commands.Range[int, 0, 100] = 0) -> None:
        if not interaction.permissions.manage_channels:
            raise UserError("Changing the mode needs the Manage Channels permission, in a server.")
        reads_every_message = mode in ("name", "always") or chance > 0
        if reads_every_message and not interaction.client.intents.message_content:
            raise UserError("That needs the Message Content Intent, which the bot's owner has switched off.")
        place = DiscordChannel(interaction.channel).place
        await self.chat.set_mode(place, mode, chance=chance / 100, at=interaction.created_at.timestamp())
        text = MODES[mode]
        if chance and mode in ("mention", "name"):
            text += f" I also join in on {chance}% of other messages."
        await respond(interaction, text, public=True)

    async def _press_redo(self, interaction: Interaction, reply: int, *, is_continuation: bool) -> None:
        await self._redo(interaction, reply=reply, is_continuation=is_continuation)
        await acknowledge(interaction)

    async def _press_stop(self, interaction: Interaction, reply: int) -> None:
        self._stop(interaction, reply=reply)
        await acknowledge(interaction)

    async def _redo(self, interaction: Interaction, *, reply: int | None, is_continuation: bool) -> None:
        place = DiscordChannel(interaction.channel).place
        await self.chat.intake.check_command(place, await self.identify(interaction))
        await self.chat.redo(
            place,
            self.context.frontend,
            reply=reply,
            is_continuation=is_continuation,
            may_change=partial(_may_change, interaction),
        )

    def _stop(self, interaction: Interaction, *, reply: int | None) -> None:
        place = DiscordChannel(interaction.channel).place
        self.chat.stop(place, reply=reply, may_change=partial(_may_change, interaction))


def _may_change(interaction: Interaction, asker: str) -> bool:
    return asker == str(interaction.user.id) or is_moderator(interaction)
