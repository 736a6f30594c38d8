"""`greenroom db`"""

from pathlib import Path
from typing import Annotated

import typer

db = typer.Typer(help="Back up, restore or encrypt the database.", no_args_is_help=True, rich_markup_mode=None)
File = Annotated[Path, typer.Argument(metavar="FILE")]


@db.command()
def backup(context: typer.Context, file: File) -> None:
    """Write a consistent copy, even while the bot runs. Overwrites nothing."""
    from greenroom.store.backups import back_up

    path, key = _database(context)
    back_up(path, file, key)
    print(f"Wrote {file}. It holds people's messages: keep it private, and for no longer than you need it.")


@db.command()
def restore(
    context: typer.Context,
    file: File,
    replace: Annotated[bool, typer.Option("--replace", help="Even if there is a database already.")] = False,
) -> None:
    """Put a backup in the database's place. The bot must be stopped."""
    from greenroom.store import backups

    path, key = _database(context)
    backups.restore(path, file, key, replace=replace)
    print(f"Restored {path}. Whatever people erased after the backup was made is back.")


@db.command()
def encrypt(context: typer.Context) -> None:
    """Encrypt an existing database with the key in GREENROOM_DB_KEY. The bot must be stopped."""
    from greenroom.store import backups

    path, key = _database(context)
    backups.encrypt(path, key)
    print(f"Encrypted {path}. Without the key it cannot be read again, and older backups are still not encrypted.")


def _database(context: typer.Context) -> tuple[Path, str | None]:
    from greenroom.config.settings import Config

    config = Config.load(context.obj)
    return config.database, config.database_key
