"""`greenroom chat`"""

from typing import Annotated

import typer

from greenroom.cli.running import until_stopped
from greenroom.logs import start_logging


def chat(
    context: typer.Context,
    persona: Annotated[str | None, typer.Option(metavar="ID", help="Switch the channel to this persona.")] = None,
    channel: Annotated[str, typer.Option(metavar="NAME", help="Each channel has its own history.")] = "main",
    name: Annotated[str, typer.Option(metavar="ME", help="What the persona calls you.")] = "Friend",
    seed: Annotated[int | None, typer.Option(metavar="N", help="Use this seed for every reply.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object for each reply.")] = False,
) -> None:
    """Talk to the bot in the terminal. When piped, one line in gives one reply out."""
    from greenroom.app import open_app
    from greenroom.config.settings import Config

    config = Config.load(context.obj)
    start_logging()

    async def talk() -> None:
        async with open_app(config) as app:
            from greenroom.api import extended
            from greenroom.frontends.terminal.frontend import Terminal

            async with extended(app):
                terminal = Terminal(app.chat, channel=f"terminal:{channel}", name=name, seed=seed, as_json=as_json)
                if persona:
                    await terminal.start_as(persona)
                await app.ready()
                await terminal.run()

    until_stopped(talk())
