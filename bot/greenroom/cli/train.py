"""`greenroom train`"""

from pathlib import Path
from typing import Annotated

import typer

from greenroom.errors import UserError
from greenroom.extras import require_extra


def train(
    context: typer.Context,
    id: Annotated[str, typer.Argument(metavar="ID", help="A persona, or the id of a new one.")],
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Text, transcripts, JSON Lines or CSV.")],
    speaker: Annotated[
        str | None, typer.Option(metavar="NAME", help="Whose lines to learn. Default: the persona's.")
    ] = None,
    minutes: Annotated[float | None, typer.Option(metavar="N", min=0.01, help="Train for no longer than this.")] = None,
    epochs: Annotated[
        int | None, typer.Option(metavar="N", min=1, help="Default: from 2 to 15, by the files' size.")
    ] = None,
    full: Annotated[bool, typer.Option("--full", help="Train a whole model instead of a LoRA adapter.")] = False,
    learning_rate: Annotated[
        float | None, typer.Option(metavar="RATE", min=0, help="Default: 1e-3, or 5e-5 with --full.")
    ] = None,
    keep_last: Annotated[
        bool, typer.Option("--keep-last", help="Not the best checkpoint: to learn facts by heart.")
    ] = False,
    seed: Annotated[int, typer.Option(metavar="N", min=0, max=2**31)] = 0,
) -> None:
    """Fine-tune a persona on your own text. After an interruption, the same command goes on."""
    require_extra("train", "Training")
    from greenroom.config.settings import Config
    from greenroom.personas.catalog import Catalog
    from greenroom.training.options import TrainOptions
    from greenroom.training.run import train

    catalog = Catalog(Config.load(context.obj))
    options = TrainOptions(
        full=full, minutes=minutes, epochs=epochs, learning_rate=learning_rate, seed=seed, keep_last=keep_last
    )
    try:
        train(catalog, id, files, speaker, options)
    except OSError as error:
        raise UserError(f"Training stopped: {error}. Check the disk, and run the same command to go on.") from None
