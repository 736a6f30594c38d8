"""Loading the modules that config.yaml names. One that fails is logged, and the bot goes on without it."""

import asyncio
import inspect
import logging
import sys
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from importlib import import_module
from types import ModuleType
from typing import Any

from greenroom.config.settings import Config

log = logging.getLogger(__name__)

SETUP_SECONDS = 30


class Extensions:
    def __init__(self) -> None:
        self._modules: list[ModuleType] = []

    async def load(self, config: Config, room: object) -> None:
        folder = str(config.path.parent.absolute())
        if config.settings.extensions and folder not in sys.path:
            sys.path.append(folder)  # last, so that a file there cannot shadow a library
        for name in dict.fromkeys(config.settings.extensions):
            async with _contained(name):
                module = import_module(name.removesuffix(".py").replace("/", "."))
                if not (hasattr(module, "setup_greenroom") or hasattr(module, "setup")):
                    raise AttributeError(f"{module.__file__} has neither setup_greenroom(room) nor setup(bot)")
                await _call(module, "setup_greenroom", room)
                self._modules.append(module)

    async def add_commands(self, bot: Any, closing: AsyncExitStack) -> None:
        """As discord.py's load_extension does, but without running the module a second time."""

        async def tear_down(module: ModuleType) -> None:
            async with _contained(module.__name__):
                await _call(module, "teardown", bot)

        for module in self._modules:
            async with _contained(module.__name__):
                await _call(module, "setup", bot)
                closing.push_async_callback(tear_down, module)


async def _call(module: ModuleType, name: str, argument: object) -> None:
    if (function := getattr(module, name, None)) and inspect.isawaitable(result := function(argument)):
        await result


@asynccontextmanager
async def _contained(name: str) -> AsyncIterator[None]:
    try:
        async with asyncio.timeout(SETUP_SECONDS):
            yield
    except (Exception, SystemExit):
        log.exception("The extension %s failed, and the bot goes on.", name)
