"""What `/preset compare` does, once it is allowed."""

import asyncio
import io
import secrets
from functools import partial

import discord
from discord import Interaction
from discord.utils import escape_markdown as plain

from greenroom.app import App
from greenroom.errors import UserError
from greenroom.extras import require_extra
from greenroom.frontends.discord.channels import DiscordChannel
from greenroom.frontends.discord.commands.base import acknowledge, respond
from greenroom.personas.resolved import ResolvedPersona
from greenroom.prompt.text import one_line
from greenroom.tuning.comparing import Comparer, Trial, opening_scene, settings_for
from greenroom.tuning.probing import Insight, look_inside
from greenroom.worker.interface import Busy

# With these, eight settings fit in four messages.
SAMPLES = 3
LONGEST_SAMPLE = 250


async def compare(
    app: App, interaction: Interaction, role: ResolvedPersona, message: str, presets: str, vary: str | None
) -> None:
    hooks = app.chat.hooks
    ids = [id for id in presets.split(",") if id.strip()]
    settings = settings_for(app.chat.catalog, role.decoding, ids, vary)
    scene = opening_scene(role, DiscordChannel(interaction.channel).place, interaction.user.display_name, message)
    await acknowledge(interaction)
    try:
        trials = await Comparer(app.worker, SAMPLES, secrets.randbits(31)).as_persona(hooks, scene, settings)
        text = "\n".join(map(_described, trials))
        try:
            if app.chat.catalog.model.url:
                raise UserError("There is no picture, since the model's server does not give its probabilities.")
            require_extra("plots", "The picture")
        except UserError as error:
            await respond(interaction, f"{text}\n{plain(str(error))}")
            return
        look = partial(look_inside, app.worker, role.layout.vocabulary, veto=partial(hooks.objection, scene))
        insights = await asyncio.gather(*map(look, trials))
    except Busy:
        raise UserError("The model is too busy for that just now. Please try again in a moment.") from None
    picture = await asyncio.to_thread(_draw, insights)
    await respond(interaction, text, file=discord.File(io.BytesIO(picture), "presets.png"))


def _draw(insights: list[Insight]) -> bytes:
    from greenroom.tuning.plotting import draw  # The import is slow, so it is done off the event loop.

    return draw(insights)


def _described(trial: Trial) -> str:
    figures = ", ".join(f"{name.lower()} {value}" for name, value in trial.figures().items())
    lines = [f"**{plain(one_line(trial.label))}**: {figures}"]
    for sample in trial.samples:
        text = one_line(sample.text)
        if len(text) > LONGEST_SAMPLE:
            text = f"{text[:LONGEST_SAMPLE]}…"
        lines.append(f"> {plain(text)}")
    return "\n".join(lines)
