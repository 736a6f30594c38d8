"""The entry point, and the one place where errors become messages."""

import io
import sys
from pathlib import Path
from typing import Annotated

import typer

from greenroom.cli import chat, check, compare, db, eval_, generate, import_, init, run, train
from greenroom.engine.model_files import ModelError
from greenroom.errors import UserError

# Typer's own tracebacks can print local variables, and the token is one.
app = typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
for command in (init.init, run.run, chat.chat, generate.generate, check.check, compare.compare, train.train):
    app.command()(command)
app.command("import")(import_.import_)
app.command("eval")(eval_.eval_)
app.add_typer(db.db, name="db")


@app.callback(invoke_without_command=True)
def start(
    context: typer.Context,
    config: Annotated[
        Path | None, typer.Option(metavar="PATH", help="The config file. Default: ./config.yaml, if there is one.")
    ] = None,
) -> None:
    """A Discord bot whose personas talk through a local language model.

    With no command: `run` if a Discord token is set, and otherwise `chat`.
    """
    context.obj = config
    if context.invoked_subcommand is None:
        from greenroom.config.credentials import HOW_TO_SET, find_token
        from greenroom.config.settings import Config

        if find_token(Config.load(config).path.parent):
            run.run(context)
        else:
            print(f"{HOW_TO_SET} Until then, here is the same bot in the terminal.", file=sys.stderr)
            chat.chat(context)


def main() -> None:
    # Windows would give pipes a legacy code page, in which most of the model's characters do not exist.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        app(prog_name="greenroom")
    except (UserError, ModelError) as error:
        sys.exit(str(error))
