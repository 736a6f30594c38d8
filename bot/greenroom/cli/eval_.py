"""`greenroom eval`"""

from pathlib import Path
from typing import Annotated

import typer

from greenroom.cli.running import until_stopped
from greenroom.errors import UserError
from greenroom.logs import start_logging


def eval_(
    context: typer.Context,
    persona: Annotated[list[str] | None, typer.Option(metavar="ID", help="Repeatable. Default: all of them.")] = None,
    probes: Annotated[
        str, typer.Option(metavar="FILE", help="Your own, or a shipped suite: report or tune.")
    ] = "report",
    plain: Annotated[bool, typer.Option(help="Compare with a plain transformers bot, which is slow.")] = True,
    window: Annotated[int, typer.Option(metavar="N", min=256, help="Caps the model's window, to save time.")] = 1024,
    seed: Annotated[int, typer.Option(metavar="N")] = 0,
    save: Annotated[Path | None, typer.Option(metavar="FILE", help="Write every exchange, as JSON lines.")] = None,
    sheet: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write a sheet for a blind judge, and its key to FILE.key.")
    ] = None,
) -> None:
    """Measure the personas' replies in scripted conversations. The bot's own history is not touched."""
    from rich.console import Console
    from rich.progress import Progress

    from greenroom.config.settings import Config
    from greenroom.evaluation import output
    from greenroom.evaluation.running import Evaluation
    from greenroom.evaluation.sheets import blind_sheet

    config = Config.load(context.obj)
    start_logging()
    evaluation = Evaluation(config, probes, persona or (), window)
    _require_new([save, sheet, sheet and output.key_path(sheet)])

    async def work() -> None:
        with Progress(console=Console(stderr=True), transient=True, refresh_per_second=1) as progress:
            outcomes = await evaluation.run(seed, plain, progress)
        output.print_tables(outcomes)
        if save:
            output.save_exchanges(outcomes, save)
        if sheet:
            played = {bot: outcome.exchanges for bot, outcome in outcomes.items()}
            output.save_sheet(blind_sheet(played, evaluation.personas, seed), sheet)

    until_stopped(work())


def _require_new(paths: list[Path | None]) -> None:
    """This is checked before the run, which takes minutes."""
    taken = set()
    for path in filter(None, paths):
        if path.exists() or path.resolve() in taken or not path.parent.is_dir():
            raise UserError(f"{path}: name a new file, in a folder that exists.")
        taken.add(path.resolve())
