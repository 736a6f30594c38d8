"""`greenroom compare`"""

import asyncio
import secrets
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated

import typer

from greenroom.cli.running import until_stopped
from greenroom.errors import UserError
from greenroom.extras import require_extra
from greenroom.logs import start_logging

if TYPE_CHECKING:
    from greenroom.tuning.comparing import Trial

NARROWEST_COLUMN = 24


def compare(
    context: typer.Context,
    text: Annotated[
        str, typer.Argument(metavar="TEXT", help="The message to answer, or with --raw the text to continue.")
    ],
    persona: Annotated[str | None, typer.Option(metavar="ID", help="Default: the default persona.")] = None,
    raw: Annotated[bool, typer.Option("--raw", help="No persona and no filter, as in `generate`.")] = False,
    preset: Annotated[list[str] | None, typer.Option(metavar="ID", help="Repeatable, or with commas between.")] = None,
    vary: Annotated[str | None, typer.Option(metavar="KEY=A,B,C", help="A sweep of one decoding key.")] = None,
    overrides: Annotated[list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="For every column.")] = None,
    samples: Annotated[int, typer.Option(metavar="N", min=1, max=8)] = 3,
    seed: Annotated[int | None, typer.Option(metavar="N", help="Default: a random one.")] = None,
    plot: Annotated[Path | None, typer.Option(metavar="FILE.png", help="Also draw what the knobs do.")] = None,
) -> None:
    """Answer one message under several presets, or along a sweep, and print the replies side by side."""
    from greenroom.app import open_app
    from greenroom.config.decoding import Decoding
    from greenroom.config.settings import Config
    from greenroom.domain import ChannelRef
    from greenroom.tuning.comparing import Comparer, opening_scene, settings_for
    from greenroom.tuning.probing import look_inside
    from greenroom.worker.interface import WorkerError

    if raw and persona:
        raise UserError("--raw has no persona. Leave out one of the two.")
    if plot:
        require_extra("plots", "--plot")
        if plot.suffix.lower() != ".png" or not plot.parent.is_dir():
            raise UserError(f"--plot {plot}: name a .png file, in a folder that exists.")
    config, text = Config.load(context.obj), text.encode(errors="replace").decode()
    if plot and config.model.url:
        raise UserError("--plot needs the model's probabilities, which model.url does not give. Leave it out.")
    start_logging()

    async def work(database: Path) -> None:
        async with open_app(config, database=database) as app:
            catalog, hooks = app.chat.catalog, app.chat.hooks
            role, ids = catalog.role(persona or catalog.default), [id for ids in preset or () for id in ids.split(",")]
            settings = settings_for(catalog, Decoding() if raw else role.decoding, ids, vary, overrides or ())
            await app.ready()
            comparer = Comparer(app.worker, samples, secrets.randbits(31) if seed is None else seed)
            vocabulary, veto = (catalog.layout if raw else role.layout).vocabulary, None
            if raw:
                trials = await comparer.raw(vocabulary, text, settings)
            else:
                scene = opening_scene(role, ChannelRef("compare"), "Friend", text)
                trials, veto = await comparer.as_persona(hooks, scene, settings), partial(hooks.objection, scene)
            _print(trials)
            if plot:
                from greenroom.tuning.plotting import draw

                plot.write_bytes(
                    draw(await asyncio.gather(*(look_inside(app.worker, vocabulary, t, veto) for t in trials)))
                )

    try:
        with TemporaryDirectory() as folder:
            until_stopped(work(Path(folder) / "compare.db"))
    except (WorkerError, OSError) as error:
        raise UserError(f"The comparison stopped: {error or 'the model is too busy'}.") from None


def _print(trials: list["Trial"]) -> None:
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table

    from greenroom.prompt.text import one_line

    console = Console(markup=False, emoji=False, highlight=False)
    across = max(1, (console.width - 12) // NARROWEST_COLUMN)
    for group in (trials[at : at + across] for at in range(0, len(trials), across)):
        columns = (Column(one_line(trial.label), overflow="fold", ratio=1) for trial in group)
        table = Table("", *columns, box=box.SIMPLE_HEAD, expand=True, pad_edge=False, show_edge=False)
        for number, row in enumerate(zip(*(trial.samples for trial in group), strict=True), 1):
            table.add_row(str(number), *(one_line(sample.text) + "\n" for sample in row))
        for name in dict.fromkeys(name for trial in group for name in trial.figures()):
            table.add_row(name, *(trial.figures().get(name, "") for trial in group))
        console.print(table, "")
