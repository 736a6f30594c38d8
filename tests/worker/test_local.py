import asyncio
from contextlib import aclosing

import psutil
import pytest

from greenroom.config.settings import ModelSettings
from greenroom.engine.request import Request, SamplingParams
from greenroom.errors import UserError
from greenroom.worker.interface import Busy, WorkerError
from greenroom.worker.local import LocalWorker
from greenroom.worker.messages import ReadAhead
from tests.faulty_worker import FaultyWorker
from tests.processes import is_gone
from tests.waiting import until


@pytest.fixture
async def worker(tmp_path):
    async with FaultyWorker(ModelSettings(max_queue=5, hang_seconds=2), tmp_path) as worker:
        yield worker
        pid = worker.pid
    assert pid is None or is_gone(pid)


@pytest.fixture
def request_for(vocabulary):
    return lambda prompt, **keys: Request(vocabulary.encode(prompt), SamplingParams(**keys))


@pytest.fixture
def ask(worker, request_for):
    async def ask(prompt, **keys):
        return [update async for update in worker.generate(request_for(prompt, **keys))][-1].candidates[0].text

    return ask


async def test_tokens_stream_and_a_closed_stream_is_cancelled(worker, request_for, vocabulary, ask):
    *drafts, _ = [update async for update in worker.generate(request_for("hello"))]
    assert [*map(vocabulary.decode, drafts)] == [" All", " All is", " All is well", " All is well."]

    # These fill the engine's batch, so that the last request can only start if they are really gone.
    songs = [asyncio.create_task(ask("sing", max_new_tokens=1000, best_of=16, do_sample=True)) for _ in range(4)]
    await asyncio.sleep(0.1)
    for song in songs:
        song.cancel()
    assert await asyncio.wait_for(ask("hello"), 10) == " All is well."


async def test_the_queue_is_bounded_and_bad_requests_fail_alone(worker, ask):
    bad, *good, extra = await asyncio.gather(ask("a", num_beams=99), *map(ask, "bcdef"), return_exceptions=True)
    assert "the limit is 16" in str(bad)
    assert good == [" All is well."] * 4
    assert isinstance(extra, Busy)
    assert worker.starts == 1


async def test_a_reply_survives_the_worker_being_killed_under_it(worker, request_for):
    async with aclosing(worker.generate(request_for("sing", max_new_tokens=900))) as updates:
        await anext(updates)
        psutil.Process(worker.pid).kill()
        *_, done = [update async for update in updates]
    assert done.candidates[0].text == " la" * 900
    assert worker.starts == 2


async def test_a_hung_worker_is_replaced(worker, ask):
    assert await asyncio.gather(ask("stall"), ask("hello")) == [" All is well."] * 2
    assert worker.starts == 2


@pytest.mark.parametrize("poison", ["crash", "out of memory"])
async def test_a_request_that_kills_the_worker_fails_alone_and_causes_no_loop(worker, ask, poison):
    before, bad, after = await asyncio.gather(ask("hello"), ask(poison), ask("hello"), return_exceptions=True)
    assert before == after == " All is well."
    assert isinstance(bad, WorkerError)
    assert await ask("hello") == " All is well."
    assert worker.starts == 3


async def test_a_slow_download_is_not_a_hang(tmp_path, request_for):
    (tmp_path / "downloading").touch()
    async with FaultyWorker(ModelSettings(hang_seconds=1), tmp_path) as worker:
        async with aclosing(worker.generate(request_for("hello"))) as updates:
            first = asyncio.ensure_future(anext(updates))
            await until((tmp_path / "starts").exists)
            await asyncio.sleep(1.5)
            (tmp_path / "downloading").unlink()
            assert len(await first) == 1
        assert worker.starts == 1


async def test_a_model_that_never_loads_is_an_error(tmp_path):
    (tmp_path / "unloadable").touch()
    async with FaultyWorker(ModelSettings(), tmp_path) as worker:
        with pytest.raises(UserError, match="no room for the weights"):
            await worker.ready()


async def test_a_failed_restart_tells_those_waiting_and_is_tried_again(worker, ask, tmp_path):
    await worker.ready()
    (tmp_path / "unloadable").touch()
    with pytest.raises(WorkerError, match="could not be loaded"):
        await ask("crash")
    (tmp_path / "unloadable").unlink()
    assert await ask("hello") == " All is well."


async def test_the_real_worker_reads_ahead_and_then_sleeps(vocabulary):
    prompt = vocabulary.encode("Once upon a time there was a parrot. " * 30)
    async with LocalWorker(ModelSettings(name="openai-community/gpt2", device="cpu")) as worker:
        await worker.ready()
        process = psutil.Process(worker.pid)
        worker.read_ahead(ReadAhead("a", [prompt]))
        async with asyncio.timeout(60):
            used = None
            while used != (used := process.cpu_times()[:2]):  # ends only once it uses no processor time at all
                await asyncio.sleep(0.5)
        *_, done = [update async for update in worker.generate(Request((*prompt, 13), SamplingParams(1)))]
    assert done.cached_tokens == len(prompt) - 1


async def test_a_full_queue_sheds_from_the_server_that_has_the_most(worker, vocabulary):
    async def ask(server):
        return [update async for update in worker.generate(Request((13,), SamplingParams(), server=server))][-1]

    answers = await asyncio.gather(*map(ask, "aaaaabbbc"), return_exceptions=True)
    assert (
        "".join(server for server, answer in zip("aaaaabbbc", answers, strict=True) if not isinstance(answer, Busy))
        == "aabbc"
    )


async def test_a_worker_that_cannot_be_spawned_fails_its_requests_and_is_tried_again(worker, ask, caplog):
    await worker.ready()
    command = worker._command
    worker._command = ("/no/such/program",)
    psutil.Process(worker.pid).kill()
    with pytest.raises(WorkerError, match="could not be loaded"):
        await asyncio.wait_for(ask("hello"), 60)
    assert "could not be started" in caplog.text
    worker._command = command
    assert await ask("hello") == " All is well."


async def test_a_worker_that_can_never_be_spawned_says_so_and_leaves_nobody_waiting(request_for):
    class Missing(LocalWorker):
        command = ("/no/such/program",)

    async with Missing(ModelSettings()) as worker:
        for _ in range(2):  # before the failure is known, and after
            with pytest.raises(WorkerError):
                await asyncio.wait_for(anext(worker.generate(request_for("hello"))), 60)
        with pytest.raises(UserError, match="could not be started"):
            await worker.ready()
