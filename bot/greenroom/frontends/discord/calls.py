"""What calls to Discord have in common."""

import asyncio
from collections.abc import Coroutine
from typing import Any, TypeVar

import discord

# This is passed with every message, since a developer's own client may allow pings.
NO_PINGS: dict[str, Any] = {"allowed_mentions": discord.AllowedMentions.none()}

Result = TypeVar("Result")


async def to_its_end(call: Coroutine[Any, Any, Result]) -> Result:
    """Lets a call finish even if its caller is cancelled.

    A request that meets the global rate limit holds back all others until it has slept. discord.py never lets them
    go if that request is cancelled, and the bot would fall silent for good.
    """
    task = asyncio.create_task(call)
    task.add_done_callback(lambda _: task.cancelled() or task.exception())  # Nobody may be left to hear of an error.
    return await asyncio.shield(task)
