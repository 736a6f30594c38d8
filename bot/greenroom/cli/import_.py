"""`greenroom import`"""

from pathlib import Path
from typing import Annotated

import typer


def import_(
    context: typer.Context,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A card (PNG, CHARX, JSON or YAML) or a preset.")],
    id: Annotated[str | None, typer.Option("--id", metavar="ID", help="Default: from its name.")] = None,
) -> None:
    """Turn a character card into a persona, or a text-generation-webui preset into ours. Overwrites nothing."""
    from greenroom.config.settings import Config
    from greenroom.importing.importer import import_file

    config = Config.load(context.obj)
    print("\n".join(import_file(file, config, config.model.layout(), id)))
