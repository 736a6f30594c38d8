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

SAMPLES, LONGEST_SAMPLE = 3, 250  # so that eight settings fit in four messages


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
    await respond(
        interaction, text, file=discord.File(io.BytesIO(await asyncio.to_thread(_draw, insights)), "presets.png")
    )


def _draw(insights: list[Insight]) -> bytes:
    from greenroom.tuning.plotting import draw  # here, off the event loop, since the import takes a while

    return draw(insights)


def _described(trial: Trial) -> str:
    figures = ", ".join(f"{name.lower()} {value}" for name, value in trial.figures().items())
    texts = (one_line(sample.text) for sample in trial.samples)
    lines = (f"> {plain(text[:LONGEST_SAMPLE])}{'…' * (len(text) > LONGEST_SAMPLE)}" for text in texts)
    return "\n".join([f"**{plain(one_line(trial.label))}**: {figures}", *lines])
