"""The slash commands."""

import logging
from collections.abc import Iterable

from discord import Interaction, app_commands
from discord.ext import commands
from discord.utils import escape_markdown as plain

from greenroom.app import App
from greenroom.config.decoding import Decoding
from greenroom.discord.splitting import split
from greenroom.errors import UserError
from greenroom.prompt.text import one_line

log = logging.getLogger(__name__)

MOST_CHOICES = 25
MOST_PAGES = 4
HELP = """\
Mention me, reply to me or send me a direct message, and I answer in character.
`/persona use`, `list`, `show`: choose who I am in this channel
`/preset use`, `list`, `show`: choose how I pick my words (`use` needs Manage Server)
`/reset`: start the conversation afresh; nothing is deleted
`/reload`: read the settings again (for the bot's owner)
Once I have been addressed in a channel, I keep its messages in order to follow the conversation."""


class Commands(commands.Cog):
    persona = app_commands.Group(name="persona", description="Who the bot is in this channel")
    preset = app_commands.Group(name="preset", description="How the bot picks its words in this channel")

    def __init__(self, bot: commands.Bot, app: App) -> None:
        self._bot, self._app, self._chat = bot, app, app.chat

    async def _personas(self, _interaction: Interaction, typed: str) -> list[app_commands.Choice[str]]:
        return _choices(((id, role.persona.name) for id, role in self._chat.catalog.roles.items()), typed)

    async def _presets(self, _interaction: Interaction, typed: str) -> list[app_commands.Choice[str]]:
        presets = self._chat.catalog.presets.items()
        return _choices(((id, f"{id}: {preset.description}".removesuffix(": ")) for id, preset in presets), typed)

    @persona.command(name="use", description="Switch this channel's persona")
    @app_commands.describe(name="The persona")
    @app_commands.autocomplete(name=_personas)
    async def persona_use(self, interaction: Interaction, name: str) -> None:
        persona = (await self._chat.use_persona(str(interaction.channel_id), name)).persona
        await respond(interaction, f"**{plain(persona.name)}** is here.\n{persona.greeting}", public=True)

    @persona.command(name="list", description="List the personas")
    async def persona_list(self, interaction: Interaction) -> None:
        current, _ = await self._chat.cast(str(interaction.channel_id))
        roles = self._chat.catalog.roles.values()
        rows = (_row(role.id, f"{role.persona.name}. {role.persona.description}", current.id) for role in roles)
        await respond(interaction, "\n".join(rows))

    @persona.command(name="show", description="Describe a persona")
    @app_commands.describe(name="The persona; this channel's if left out")
    @app_commands.autocomplete(name=_personas)
    async def persona_show(self, interaction: Interaction, name: str | None = None) -> None:
        role, preset = await self._chat.cast(str(interaction.channel_id))
        if name:
            role = self._chat.role(name)
            preset = role.persona.preset
        heading = f"**{plain(role.persona.name)}** ({plain(role.id)}), with the preset {plain(preset)}"
        await respond(interaction, f"{heading}\n{plain(role.persona.description)}")

    @preset.command(name="use", description="Switch this channel's preset, until the next persona switch")
    @app_commands.describe(name="The preset")
    @app_commands.autocomplete(name=_presets)
    async def preset_use(self, interaction: Interaction, name: str) -> None:
        # Discord ignores default permissions on subcommands, and lets servers override the rest.
        owner_in_dm = interaction.guild_id is None and await self._bot.is_owner(interaction.user)
        if not (interaction.permissions.manage_guild or owner_in_dm):
            raise UserError("Changing the preset needs the Manage Server permission.")
        preset = await self._chat.use_preset(str(interaction.channel_id), name)
        await respond(interaction, f"This channel now uses the preset **{plain(preset)}**.", public=True)

    @preset.command(name="list", description="List the presets")
    async def preset_list(self, interaction: Interaction) -> None:
        _, current = await self._chat.cast(str(interaction.channel_id))
        rows = (_row(id, preset.description, current) for id, preset in self._chat.catalog.presets.items())
        await respond(interaction, "\n".join(rows))

    @preset.command(name="show", description="Show a preset's settings")
    @app_commands.describe(name="The preset; what this channel uses if left out")
    @app_commands.autocomplete(name=_presets)
    async def preset_show(self, interaction: Interaction, name: str | None = None) -> None:
        role, preset = await self._chat.cast(str(interaction.channel_id))
        decoding: Decoding = role.decoding
        if name:
            preset = self._chat.preset_id(name)
            decoding = self._chat.catalog.presets[preset]
        settings = "\n".join(plain(f"{key}: {value!r}") for key, value in decoding.given().items())
        await respond(interaction, f"**{plain(preset)}**\n{settings or 'No settings, which means greedy search.'}")

    @app_commands.command(description="Start this channel's conversation afresh. Nothing is deleted")
    async def reset(self, interaction: Interaction) -> None:
        await self._chat.reset(str(interaction.channel_id))
        await respond(interaction, "Starting afresh: I no longer see the earlier messages here.", public=True)

    @app_commands.command(description="Read the presets and personas again (bot owner only)")
    async def reload(self, interaction: Interaction) -> None:
        if not await self._bot.is_owner(interaction.user):
            raise UserError("Only the bot's owner can reload it.")
        await interaction.response.defer(ephemeral=True)
        report, catalog = await self._app.watcher.reload(), self._chat.catalog
        outcome = f"Reloaded {len(catalog.roles)} personas and {len(catalog.presets)} presets."
        if report.errors:
            outcome = "Some files have errors, so their last good versions stay in use."
        await respond(interaction, plain("\n".join([outcome, *report.errors, *report.warnings])))

    @app_commands.command(description="How to talk to this bot")
    async def help(self, interaction: Interaction) -> None:
        await respond(interaction, HELP)

    async def cog_app_command_error(self, interaction: Interaction, error: app_commands.AppCommandError) -> None:
        cause = error.__cause__ or error
        if type(cause) is UserError:
            await respond(interaction, plain(str(cause)))
        else:
            log.error("A slash command failed.", exc_info=cause)
            await respond(interaction, "That went wrong. The bot's owner can see why in its log.")


async def respond(interaction: Interaction, text: str, *, public: bool = False) -> None:
    pages = split(text)
    if len(pages) > MOST_PAGES:
        pages[MOST_PAGES:] = ["There is more than fits here. The `name` option searches as you type."]
    for page in pages:
        if interaction.response.is_done():
            await interaction.followup.send(page, ephemeral=not public, suppress_embeds=True)
        else:
            await interaction.response.send_message(page, ephemeral=not public, suppress_embeds=True)


def _choices(labelled: Iterable[tuple[str, str]], typed: str) -> list[app_commands.Choice[str]]:
    typed = typed.casefold()
    matches = [(id, label) for id, label in labelled if typed in f"{id} {label}".casefold()]
    matches.sort(key=lambda match: not match[0].casefold().startswith(typed))
    return [app_commands.Choice(name=label[:100], value=id) for id, label in matches[:MOST_CHOICES]]


def _row(id: str, about: str, current: str) -> str:
    about = one_line(about)
    return f"**{plain(id)}**{' (in use)' if id == current else ''}: {plain(about[:110])}{'…' * (len(about) > 110)}"
