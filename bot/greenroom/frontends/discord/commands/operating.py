"""`/inspect`, `/status`, `/reload` and `/help`"""

import io
from pathlib import Path
from statistics import median

import discord
from discord import Interaction, app_commands
from discord.utils import escape_markdown as plain

from greenroom.errors import UserError
from greenroom.frontends.discord.commands.base import Cog, is_owner, respond

HELP = """\
Mention me, reply to a persona or send me a direct message, and I answer in character.
`/say`: ask any persona
`/retry`, `/stop`: replace the last reply, or cut one short
`/persona use`, `list`, `show`: choose who I am in this channel
`/preset use`, `list`, `show`, `compare`: choose how I pick my words (`use` and `compare` need Manage Server)
`/reset`: start the conversation afresh; nothing is deleted
`/channel mode`: choose when I answer here (needs Manage Channels)
`/privacy`, `/forget me`, `/forget channel`: what I keep, and erasing it
`/inspect`, `/status`: what the model saw, and how it is doing
`/reload`: read the settings again (for the bot's owner)"""
TIMINGS = (
    "Wrote {new_tokens} tokens, with {cached_tokens} of the prompt's {prompt_tokens} cached: "
    "the first after {first_token_ms:.0f} ms and the last after {total_ms:.0f} ms"
)


class Operating(Cog):
    """The commands that show how the bot is doing."""

    @app_commands.command(description="See what the model read for its last reply here")
    async def inspect(self, interaction: Interaction) -> None:
        permissions = interaction.permissions
        if interaction.guild_id and not (permissions.view_channel and permissions.read_message_history):
            raise UserError("That needs the permission to read this channel's history.")
        found = await self.chat.inspect(str(interaction.channel_id))
        if not found:
            raise UserError("I have no reply stored here.")
        details = found.details
        lines = [
            f"**{plain(found.persona)}**, with the preset {plain(details.preset)} and the seed {details.seed}",
            "Tokens: " + ", ".join(f"{part} {count}" for part, count in details.budget.items()),
            f"Dropped: {', '.join(found.dropped) or 'nothing'}",
            f"Rejected: {', '.join(f'{n} ({plain(why)})' for why, n in details.rejected.items()) or 'nothing'}",
            TIMINGS.format(**details.run) if details.run else "It was stopped before its end.",
        ]
        if found.prompt is None:
            await respond(
                interaction, "\n".join([*lines, "The prompt cannot be rebuilt: its question or persona is gone."])
            )
            return
        if found.changed:
            lines.append("Its messages or persona have changed since, so this is the prompt as it would be now.")
        await respond(interaction, "\n".join(lines), file=discord.File(io.BytesIO(found.prompt.encode()), "prompt.txt"))

    @app_commands.command(description="The model, its queue and its recent speed")
    async def status(self, interaction: Interaction) -> None:
        status = self.context.app.worker.status()
        times = self.chat.recent_ms
        name = Path(status.model).name if Path(status.model).is_absolute() else status.model  # The path is private.
        speed = f"median {median(times):,.0f} ms, slowest {max(times):,.0f} ms" if times else "none yet"
        lines = (f"Model: {plain(name)}", f"Device: {status.where}", f"Queue: {status.queued} of {status.capacity}")
        await respond(interaction, "\n".join((*lines, f"Last {len(times)} replies: {speed}")))

    @app_commands.command(description="Read the presets and personas again (bot owner only)")
    async def reload(self, interaction: Interaction) -> None:
        if not await is_owner(interaction):
            raise UserError("Only the bot's owner can reload it.")
        report = await self.context.app.watcher.reload()
        catalog = self.chat.catalog
        outcome = f"Reloaded {len(catalog.roles)} personas and {len(catalog.presets)} presets."
        if report.errors:
            outcome = "Some files have errors, so their last good versions stay in use."
        await respond(interaction, plain("\n".join([outcome, *report.errors, *report.warnings])))

    @app_commands.command(description="How to talk to this bot")
    async def help(self, interaction: Interaction) -> None:
        await respond(interaction, HELP)
