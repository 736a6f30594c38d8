"""Running `greenroom` as a user does."""

import asyncio
import os
import subprocess
import sys
from contextlib import asynccontextmanager, suppress
from pathlib import Path

import psutil

from tests.waiting import until

LAUNCH = Path(__file__).parent / "local_discord" / "launch.py"


def greenroom(folder, *arguments, stdin="", python=sys.executable, env=None):
    command = [python, "-m", "greenroom", *arguments]
    return subprocess.run(
        command,
        cwd=folder,
        input=stdin,
        capture_output=True,
        encoding="utf-8",
        timeout=300,
        env=env and os.environ | env,
    )


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@asynccontextmanager
async def running_bot(server, folder, *arguments, token=None):
    """The bot as a process on the local Discord. Its output goes to bot.log."""
    sessions = server.gateway.sessions
    with (folder / "bot.log").open("ab") as log:
        process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", LAUNCH, str(server.port), *arguments),
            cwd=folder,
            env=os.environ | {"DISCORD_TOKEN": server.token if token is None else token},
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
        )
    try:
        await until(lambda: server.gateway.sessions > sessions or process.returncode is not None)
        yield process
    finally:
        with suppress(ProcessLookupError):
            process.kill()
        await process.wait()
