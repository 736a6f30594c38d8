"""What every command shares: who may use it, answering in time, and errors as messages."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import discord
from discord import Interaction, app_commands
from discord.ext import commands
from discord.utils import escape_markdown

from greenroom.app import App
from greenroom.config.access import DiscordSettings, Who
from greenroom.domain import Identity
from greenroom.errors import StoreError, UserError
from greenroom.frontends.discord.calls import NO_PINGS
from greenroom.frontends.discord.catching_up import CatchUp
from greenroom.frontends.discord.channels import DiscordChannel
from greenroom.frontends.discord.errors import API_ERRORS
from greenroom.frontends.discord.events import MessageEvents
from greenroom.frontends.discord.members import MemberDirectory
from greenroom.frontends.discord.splitting import split
from greenroom.replies.frontend import Frontend, FrontendError
from greenroom.replies.gate import Refusal, Refused
from greenroom.tasks import start_task

log = logging.getLogger(__name__)

MOST_CHOICES = 25
MOST_PAGES = 4
DEFER_SECONDS = 2  # Discord allows 3 for a first response.
# A command with these extras answers in plain view, and so counts against its user's rate limit.
PUBLIC = {"public": True}

ButtonHandler = Callable[[Interaction, int], Awaitable[None]]


@dataclass(frozen=True)
class CommandContext:
    """What the commands use of the rest of the front end."""

    app: App
    frontend: Frontend
    members: MemberDirectory
    events: MessageEvents
    catch_up: CatchUp


class Cog(commands.Cog):
    """The base of our cogs. Its check runs before every command and button."""

    open_to_all = False  # If true, even those whom the allow and block lists keep out may use it.

    def __init__(self, context: CommandContext) -> None:
        self.context = context
        self.chat = context.app.chat

    @property
    def settings(self) -> DiscordSettings:
        return self.chat.catalog.config.settings.discord

    def button_handlers(self) -> dict[str, ButtonHandler]:
        """The handler of each of this cog's buttons, by action."""
        return {}

    async def interaction_check(self, interaction: Interaction[Any], /) -> bool:
        interaction.extras["lock"] = asyncio.Lock()
        interaction.extras["deadline"] = start_task(_defer_if_slow(interaction), "Deferring a command")
        try:
            if not (self.open_to_all or await self._lists_allow(interaction)):
                raise Refused(Refusal.NOT_ALLOWED)
            if _is_public(interaction):
                self.chat.charge(str(interaction.user.id))
        except (UserError, FrontendError) as error:  # discord.py passes only its own errors on to the cog's handler.
            raise app_commands.CheckFailure from error
        return True

    @commands.Cog.listener()
    async def on_greenroom_button(self, interaction: Interaction, action: str, subject: int) -> None:
        handler = self.button_handlers().get(action)
        if not handler:
            return
        try:
            await self.interaction_check(interaction)
            await handler(interaction, subject)
        except Exception as error:
            await _apologise(interaction, error)

    async def cog_app_command_error(self, interaction: Interaction[Any], error: app_commands.AppCommandError) -> None:
        await _apologise(interaction, error)

    async def identify(self, interaction: Interaction) -> Identity:
        return await self.context.members.identify(interaction.user, DiscordChannel(interaction.channel))

    async def persona_choices(self, interaction: Interaction, typed: str) -> list[app_commands.Choice[str]]:
        labelled = [(id, role.persona.name) for id, role in self.chat.catalog.roles.items()]
        return await self.choices(interaction, labelled, typed)

    async def choices(
        self, interaction: Interaction, labelled: Iterable[tuple[str, str]], typed: str
    ) -> list[app_commands.Choice[str]]:
        if not await self._lists_allow(interaction):  # Command checks do not guard autocomplete.
            return []
        typed = typed.casefold()
        matches = [(id, label) for id, label in labelled if typed in f"{id} {label}".casefold()]
        matches.sort(key=lambda match: not match[0].casefold().startswith(typed))
        return [app_commands.Choice(name=label[:100], value=id) for id, label in matches[:MOST_CHOICES]]

    async def _lists_allow(self, interaction: Interaction) -> bool:
        return self.chat.gate.lists_allow(DiscordChannel(interaction.channel).place, await self.identify(interaction))


async def is_owner(interaction: Interaction) -> bool:
    client = interaction.client
    return isinstance(client, commands.bot.BotBase) and await client.is_owner(interaction.user)


def is_moderator(interaction: Interaction) -> bool:
    """In a direct message there is nobody else."""
    return interaction.guild_id is None or interaction.permissions.manage_messages


def require(interaction: Interaction, who: Who, deed: str) -> None:
    """This is checked here, because Discord ignores default permissions on subcommands, and servers can change them."""
    if who == "everyone" or is_moderator(interaction):
        return
    if isinstance(who, str):
        raise UserError(f"{deed} needs the Manage Messages permission.")
    if not any(role.id in who for role in getattr(interaction.user, "roles", ())):
        raise UserError(f"{deed} needs the Manage Messages permission, or a role that the owner chose.")


async def respond(interaction: Interaction, text: str, *, public: bool = False, **extras: Any) -> int | None:
    """Returns the id of the last message. `extras`, such as a file or buttons, go with that one."""
    pages = split(text)
    if len(pages) > MOST_PAGES:
        pages[MOST_PAGES:] = ["There is more than fits here. The `name` option searches as you type."]
    id = None
    async with interaction.extras.get("lock") or asyncio.Lock():
        for number, page in enumerate(pages, 1):
            options: dict[str, Any] = {"ephemeral": not public, "suppress_embeds": True, **NO_PINGS}
            if number == len(pages):
                options |= extras
            if interaction.response.is_done():
                id = (await interaction.followup.send(page, wait=True, **options)).id
            else:
                id = (await interaction.response.send_message(page, **options)).message_id
    return id


async def acknowledge(interaction: Interaction) -> None:
    async with interaction.extras["lock"]:
        if not interaction.response.is_done():
            await interaction.response.defer(ephemeral=not _is_public(interaction))


def _is_public(interaction: Interaction) -> bool:
    return interaction.command is not None and bool(interaction.command.extras.get("public"))


async def _defer_if_slow(interaction: Interaction) -> None:
    await asyncio.sleep(DEFER_SECONDS)
    with suppress(*API_ERRORS):
        await acknowledge(interaction)


async def _apologise(interaction: Interaction, error: BaseException) -> None:
    if isinstance(error, app_commands.AppCommandError):
        error = error.__cause__ or error
    if isinstance(error, UserError) and not isinstance(error, StoreError):
        text = escape_markdown(str(error))
    else:  # Its words are for the owner.
        needs_traceback = not isinstance(error, StoreError | FrontendError | discord.HTTPException)
        log.error("A command failed: %s", error, exc_info=error if needs_traceback else None)
        text = "That did not work. Please try again; the bot's owner can see why in its log."
    with suppress(*API_ERRORS):
        await respond(interaction, text)
