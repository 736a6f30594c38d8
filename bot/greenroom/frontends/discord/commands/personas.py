"""`/persona` and `/preset`"""

from discord import Interaction, app_commands
from discord.utils import escape_markdown as plain

from greenroom.config.decoding import Decoding
from greenroom.errors import UserError
from greenroom.frontends.discord.channels import DiscordChannel
from greenroom.frontends.discord.commands.base import PUBLIC, Cog, is_owner, require, respond
from greenroom.frontends.discord.commands.comparing import compare
from greenroom.personas.resolved import ResolvedPersona
from greenroom.prompt.text import one_line

LONGEST_ABOUT = 110


class Personas(Cog):
    """The commands that show and choose a channel's persona and preset."""

    persona = app_commands.Group(name="persona", description="Who the bot is in this channel")
    preset = app_commands.Group(name="preset", description="How the bot picks its words in this channel")

    async def _presets(self, interaction: Interaction, typed: str) -> list[app_commands.Choice[str]]:
        presets = self.chat.catalog.presets.items()
        labelled = ((id, f"{id}: {preset.description}".removesuffix(": ")) for id, preset in presets)
        return await self.choices(interaction, labelled, typed)

    @persona.command(name="use", description="Switch this channel's persona", extras=PUBLIC)
    @app_commands.describe(name="The persona")
    @app_commands.autocomplete(name=Cog.persona_choices)
    async def persona_use(self, interaction: Interaction, name: str) -> None:
        require(interaction, self.settings.may_switch, "Switching the persona")
        channel = DiscordChannel(interaction.channel)
        role = await self.chat.use_persona(channel.place, name)
        await respond(interaction, f"**{plain(role.persona.name)}** is here.", public=True)
        await self.context.catch_up.before_greeting(channel)
        await self.chat.greet(
            channel.place, role, self.context.frontend, asker=str(interaction.user.id), after=str(interaction.id)
        )

    @persona.command(name="list", description="List the personas")
    async def persona_list(self, interaction: Interaction) -> None:
        current = await self._role(interaction)
        roles = self.chat.catalog.roles.values()
        rows = (_row(role.id, f"{role.persona.name}. {role.persona.description}", current.id) for role in roles)
        await respond(interaction, "\n".join(rows))

    @persona.command(name="show", description="Describe a persona")
    @app_commands.describe(name="The persona; this channel's if left out")
    @app_commands.autocomplete(name=Cog.persona_choices)
    async def persona_show(self, interaction: Interaction, name: str | None = None) -> None:
        role = await self._role(interaction, name)
        heading = f"**{plain(role.persona.name)}** ({plain(role.id)}), with the preset {plain(role.preset)}"
        await respond(interaction, f"{heading}\n{plain(role.persona.description)}")

    @preset.command(
        name="use", description="Switch this channel's preset, until the next persona switch", extras=PUBLIC
    )
    @app_commands.describe(name="The preset")
    @app_commands.autocomplete(name=_presets)
    async def preset_use(self, interaction: Interaction, name: str) -> None:
        await self._require_manager(interaction, "Changing the preset")
        preset = await self.chat.use_preset(DiscordChannel(interaction.channel).place, name)
        await respond(interaction, f"This channel now uses the preset **{plain(preset)}**.", public=True)

    @preset.command(name="compare", description="Answer one message under several presets, privately")
    @app_commands.describe(
        message="What to say to the persona",
        presets="Ids, with commas between",
        vary="A sweep, such as temperature=0.3,0.7,1.2",
        persona="This channel's if left out",
    )
    @app_commands.autocomplete(persona=Cog.persona_choices)
    async def preset_compare(
        self,
        interaction: Interaction,
        message: str,
        presets: str = "",
        vary: str | None = None,
        persona: str | None = None,
    ) -> None:
        await self._require_manager(interaction, "Comparing presets")
        role = await self._role(interaction, persona)
        await compare(self.context.app, interaction, role, message, presets, vary)

    @preset.command(name="list", description="List the presets")
    async def preset_list(self, interaction: Interaction) -> None:
        current = await self._role(interaction)
        rows = (_row(id, preset.description, current.preset) for id, preset in self.chat.catalog.presets.items())
        await respond(interaction, "\n".join(rows))

    @preset.command(name="show", description="Show a preset's settings")
    @app_commands.describe(name="The preset; what this channel uses if left out")
    @app_commands.autocomplete(name=_presets)
    async def preset_show(self, interaction: Interaction, name: str | None = None) -> None:
        role = await self._role(interaction)
        preset = self.chat.catalog.preset_id(name) if name else role.preset
        decoding: Decoding = self.chat.catalog.presets[preset] if name else role.decoding
        settings = "\n".join(plain(f"{key}: {value!r}") for key, value in decoding.given().items())
        await respond(interaction, f"**{plain(preset)}**\n{settings or 'No settings, which means greedy search.'}")

    async def _require_manager(self, interaction: Interaction, deed: str) -> None:
        owner_in_dm = interaction.guild_id is None and await is_owner(interaction)
        if not (interaction.permissions.manage_guild or owner_in_dm):
            raise UserError(f"{deed} needs the Manage Server permission.")

    async def _role(self, interaction: Interaction, name: str | None = None) -> ResolvedPersona:
        """The one named, or else the channel's."""
        if name:
            return self.chat.catalog.role(name)
        return await self.chat.current_persona(DiscordChannel(interaction.channel).place)


def _row(id: str, about: str, current: str) -> str:
    about = one_line(about)
    if len(about) > LONGEST_ABOUT:
        about = f"{about[:LONGEST_ABOUT]}…"
    in_use = " (in use)" if id == current else ""
    return f"**{plain(id)}**{in_use}: {plain(about)}"
