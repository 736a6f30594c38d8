"""A whole evaluation: Greenroom first, then the plain bot, then the judges, so that none slows another."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
from rich.progress import Progress

from greenroom.app import open_app
from greenroom.config.settings import Config, ModelSettings
from greenroom.evaluation.measures import Figure, measure
from greenroom.evaluation.playing import Bot, Exchange, Greenroom, play
from greenroom.evaluation.probes import Conversation
from greenroom.personas.catalog import Catalog


@dataclass(frozen=True)
class Outcome:
    exchanges: Sequence[Exchange]
    figures: dict[str, Figure]


async def evaluate(
    config: Config, model: ModelSettings, scripts: list[Conversation], seed: int, plain: bool, progress: Progress
) -> dict[str, Outcome]:
    replies = sum(bool(step.kind) for script in scripts for step in script.steps)
    played = {}

    async def run(name: str, bot: Bot) -> None:
        exchanges = await play(bot, scripts, seed, partial(progress.advance, progress.add_task(name, total=replies)))
        processes = [psutil.Process(), *psutil.Process().children()]
        played[name] = exchanges, Figure(sum(each.memory_info().rss for each in processes) / 10**6, "MB")

    with TemporaryDirectory() as folder:
        async with open_app(config, model=model, database=Path(folder) / "eval.db") as app:
            await app.ready()
            await run("Greenroom", Greenroom(app.chat))

    import transformers

    from greenroom.evaluation import judges
    from greenroom.evaluation.plain import PlainBot

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    if plain:
        await run("Plain bot", PlainBot(Catalog(config, model)))
    return {
        name: Outcome(exchanges, measure(exchanges, judges.relevance, judges.abusive) | {"Memory": memory})
        for name, (exchanges, memory) in progress.track(played.items(), description="Judging")
    }
