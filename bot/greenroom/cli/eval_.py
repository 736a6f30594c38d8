"""`greenroom eval`"""

import json
import sys
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from greenroom.cli.running import until_stopped
from greenroom.errors import UserError
from greenroom.logs import start_logging

if TYPE_CHECKING:
    from greenroom.evaluation.running import Outcome


def eval_(
    context: typer.Context,
    persona: Annotated[list[str] | None, typer.Option(metavar="ID", help="Repeatable. Default: all of them.")] = None,
    probes: Annotated[
        str, typer.Option(metavar="FILE", help="Your own, or a shipped half: report or tune.")
    ] = "report",
    plain: Annotated[bool, typer.Option(help="Compare with a plain transformers bot, which is slow.")] = True,
    window: Annotated[int, typer.Option(metavar="N", min=256, help="Caps the model's window, to save time.")] = 1024,
    seed: Annotated[int, typer.Option(metavar="N")] = 0,
    save: Annotated[Path | None, typer.Option(metavar="FILE", help="Write every exchange, as JSON lines.")] = None,
) -> None:
    """Measure the personas' replies in scripted conversations. The bot's own history is not touched."""
    from rich.console import Console
    from rich.progress import Progress

    from greenroom.config.settings import Config
    from greenroom.evaluation.probes import conversations, read_probes, usable
    from greenroom.evaluation.running import evaluate
    from greenroom.personas.catalog import Catalog

    config = Config.load(context.obj)
    start_logging()
    model = config.model.model_copy(update={"window": min(window, config.model.window or window)})
    catalog = Catalog(config, model)
    roles = [*map(catalog.role, dict.fromkeys(persona or catalog.roles))]
    chosen, skipped = usable(read_probes(probes), catalog, roles, shipped=probes in ("report", "tune"))
    if skipped:
        print(f"Left out {skipped} probes, whose answers are not in their persona's file.", file=sys.stderr)
    scripts = conversations(chosen, [role.id for role in roles], max(role.layout.vocabulary.window for role in roles))
    if not scripts:
        raise UserError(f"{probes}: no probe here is for those personas. Name others, or leave out --persona.")
    if save and (save.exists() or not save.parent.is_dir()):
        raise UserError(f"--save {save}: name a new file, in a folder that exists.")

    async def work() -> None:
        with Progress(console=Console(stderr=True), transient=True, refresh_per_second=1) as progress:
            outcomes = await evaluate(config, model, scripts, seed, plain and not model.url, progress)
        _print(outcomes)
        if save:
            rows = (
                {"bot": bot, "persona": each.persona, **asdict(each.step), "reply": each.reply}
                for bot, outcome in outcomes.items()
                for each in outcome.exchanges
            )
            save.write_text("".join(json.dumps(row) + "\n" for row in rows), "utf-8")

    until_stopped(work())


def _print(outcomes: dict[str, "Outcome"]) -> None:
    from rich.console import Console
    from rich.table import Table

    table = Table(f"{len(outcomes['Greenroom'].exchanges)} replies", *outcomes, box=None, pad_edge=False)
    for name in dict.fromkeys(name for outcome in outcomes.values() for name in outcome.figures):
        table.add_row(name, *(str(outcome.figures.get(name, "")) for outcome in outcomes.values()))
    Console(markup=False, highlight=False).print(table, "\nIn brackets: 95% intervals.")
