"""`greenroom init`"""

from pathlib import Path
from typing import Annotated

import typer

from greenroom import packaged
from greenroom.errors import UserError


def init(folder: Annotated[Path, typer.Argument(metavar="[DIR]", help="Where to write.")] = Path()) -> None:
    """Write a commented config.yaml, personas/, schemas/ and .env.example. Overwrites nothing."""
    files = sorted(filter(Path.is_file, (*packaged.PERSONAS.iterdir(), *packaged.SCHEMAS.iterdir())))
    for source in (packaged.CONFIG, packaged.ENV_EXAMPLE, *files):
        target = folder / source.relative_to(packaged.ROOT)
        if target.exists() or (target.suffix == ".yaml" and target.with_suffix(".yml").exists()):
            print(f"kept   {target}")
            continue
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            with target.open("xb") as file:
                file.write(source.read_bytes())
        except OSError as error:
            raise UserError(f"{target}: cannot be written ({error.strerror}). Choose another folder.") from None
        print(f"wrote  {target}")
