"""What every command shares: who may use it, answering in time, and errors as messages."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import discord
from discord import Interaction, app_commands
from discord.ext import commands
from discord.utils import escape_markdown

from greenroom.config.access import DiscordSettings, Who
from greenroom.errors import UserError
from greenroom.frontends.discord.buttons import pressed
from greenroom.frontends.discord.channels import API_ERRORS, NO_PINGS, DiscordChannel
from greenroom.frontends.discord.converter import allowed
from greenroom.frontends.discord.splitting import split
from greenroom.store.queue import StoreError

if TYPE_CHECKING:
    from greenroom.frontends.discord.frontend import DiscordFrontend

log = logging.getLogger(__name__)

MOST_CHOICES = 25
MOST_PAGES = 4
DEFER_SECONDS = 2  # Discord allows 3 for a first response

Press = Callable[[Interaction, int], Awaitable[None]]


class Refused(app_commands.CheckFailure):
    pass


class Cog(commands.Cog):
    open_to_all = False  # even to those whom the allow and block lists keep out

    def __init__(self, frontend: "DiscordFrontend") -> None:
        self.frontend, self.chat = frontend, frontend.app.chat

    @property
    def settings(self) -> DiscordSettings:
        return self.chat.catalog.config.settings.discord

    def presses(self) -> dict[str, Press]:
        """The handler of each of this cog's buttons."""
        return {}

    def interaction_check(self, interaction: Interaction[Any], /) -> bool:
        if not (self.open_to_all or self.admits(interaction)):
            raise Refused("The bot's owner has not opened it to you here.")
        interaction.extras["lock"] = asyncio.Lock()
        interaction.extras["deadline"] = asyncio.create_task(_defer_if_slow(interaction))
        return True

    def admits(self, interaction: Interaction) -> bool:
        return allowed(self.settings, DiscordChannel(interaction.channel), interaction.user)

    @commands.Cog.listener()
    async def on_interaction(self, interaction: Interaction) -> None:
        action, subject = pressed(interaction) or ("", 0)
        if handler := self.presses().get(action):
            try:
                self.interaction_check(interaction)
                await handler(interaction, subject)
            except Exception as error:
                await _apologise(interaction, error)

    async def cog_app_command_error(self, interaction: Interaction[Any], error: app_commands.AppCommandError) -> None:
        await _apologise(interaction, error.__cause__ or error)

    async def persona_choices(self, interaction: Interaction, typed: str) -> list[app_commands.Choice[str]]:
        return self.choices(
            interaction, ((id, role.persona.name) for id, role in self.chat.catalog.roles.items()), typed
        )

    def choices(
        self, interaction: Interaction, labelled: Iterable[tuple[str, str]], typed: str
    ) -> list[app_commands.Choice[str]]:
        if not self.admits(interaction):  # command checks do not guard autocomplete
            return []
        typed = typed.casefold()
        matches = [(id, label) for id, label in labelled if typed in f"{id} {label}".casefold()]
        matches.sort(key=lambda match: not match[0].casefold().startswith(typed))
        return [app_commands.Choice(name=label[:100], value=id) for id, label in matches[:MOST_CHOICES]]


def is_moderator(interaction: Interaction) -> bool:
    """In a direct message there is nobody else."""
    return interaction.guild_id is None or interaction.permissions.manage_messages


def require(interaction: Interaction, who: Who, deed: str) -> None:
    """Checked here, because Discord ignores default permissions on subcommands and lets servers override the rest."""
    has_role = not isinstance(who, str) and any(role.id in who for role in getattr(interaction.user, "roles", ()))
    if not (who == "everyone" or has_role or is_moderator(interaction)):
        other_way = "" if isinstance(who, str) else ", or a role that the owner chose"
        raise UserError(f"{deed} needs the Manage Messages permission{other_way}.")


async def respond(interaction: Interaction, text: str, *, public: bool = False, **extras: Any) -> int | None:
    """Returns the id of the last message. `extras`, such as a file or buttons, go with that one."""
    pages = split(text)
    if len(pages) > MOST_PAGES:
        pages[MOST_PAGES:] = ["There is more than fits here. The `name` option searches as you type."]
    id = None
    async with interaction.extras.get("lock") or asyncio.Lock():
        for number, page in enumerate(pages, 1):
            options: dict[str, Any] = {"ephemeral": not public, "suppress_embeds": True, **NO_PINGS}
            options |= extras if number == len(pages) else {}
            if interaction.response.is_done():
                id = (await interaction.followup.send(page, wait=True, **options)).id
            else:
                id = (await interaction.response.send_message(page, **options)).message_id
    return id


async def acknowledge(interaction: Interaction) -> None:
    async with interaction.extras["lock"]:
        if not interaction.response.is_done():
            public = interaction.command is not None and interaction.command.extras.get("public", False)
            await interaction.response.defer(ephemeral=not public)


async def _defer_if_slow(interaction: Interaction) -> None:
    await asyncio.sleep(DEFER_SECONDS)
    with suppress(*API_ERRORS):
        await acknowledge(interaction)


async def _apologise(interaction: Interaction, error: BaseException) -> None:
    text = escape_markdown(str(error))
    if isinstance(error, StoreError) or not isinstance(error, UserError | Refused):  # its words are for the owner
        log.error(
            "A command failed: %s",
            error,
            exc_info=None if isinstance(error, StoreError | discord.HTTPException) else error,
        )
        text = "That did not work. Please try again; the bot's owner can see why in its log."
    with suppress(*API_ERRORS):
        await respond(interaction, text)
