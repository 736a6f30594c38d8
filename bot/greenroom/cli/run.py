"""`greenroom run`"""

import typer

from greenroom.cli.running import together, until_stopped
from greenroom.errors import UserError
from greenroom.logs import start_logging


def run(context: typer.Context) -> None:
    """Run the Discord bot. The token comes from DISCORD_TOKEN or .env."""
    from greenroom.app import open_app
    from greenroom.config.credentials import HOW_TO_SET, find_token
    from greenroom.config.settings import Config
    from greenroom.store.files import sole_use

    config = Config.load(context.obj)
    token = find_token(config.path.parent)
    if token is None:
        raise UserError(HOW_TO_SET)
    start_logging(secret=token)

    async def serve() -> None:
        async with open_app(config) as app:
            from greenroom.api import extended
            from greenroom.frontends.discord.bot import Bot

            async with extended(app) as room:
                await together(app.ready(), Bot(room, config.settings.discord).serve(token))

    with sole_use(config.database):
        until_stopped(serve())
