import asyncio

import pytest

from greenroom.config.settings import ModelSettings
from greenroom.engine.request import Request, SamplingParams
from greenroom.worker import pool
from greenroom.worker.interface import WorkerError
from tests.faulty_worker import FaultyWorker
from tests.processes import is_gone

FIRST, SECOND = "openai-community/gpt2", "HuggingFaceTB/SmolLM2-135M-Instruct"


async def test_other_models_load_on_first_use_within_the_limit_and_stall_nobody(model, tmp_path, monkeypatch):
    started = []
    monkeypatch.setattr(
        pool, "LocalWorker", lambda settings: started.append(FaultyWorker(settings, tmp_path)) or started[-1]
    )

    async def ask(name):
        *_, done = [update async for update in workers.generate(Request((1,), SamplingParams(), model=name))]
        return done.candidates[0].text

    async with pool.Pool(model, ModelSettings(max_loaded=2)) as workers:
        (tmp_path / "downloading").touch()
        (tmp_path / "unloadable").touch()
        failing = asyncio.create_task(ask(FIRST))
        assert await ask("") == " Reply 1."
        assert not failing.done()
        (tmp_path / "downloading").unlink()
        with pytest.raises(WorkerError, match="could not be loaded"):
            await failing

        (tmp_path / "unloadable").unlink()
        first, second = asyncio.create_task(ask(FIRST)), asyncio.create_task(ask(SECOND))
        assert await first == " All is well."
        assert await second == " All is well."
        assert [bool(worker.pid) for worker in started] == [False, False, True]
        pid = started[-1].pid
    assert is_gone(pid)
