import asyncio

from greenroom import tasks
from tests.waiting import until


async def test_a_background_task_that_fails_is_logged_by_name_at_once(caplog):
    async def fail():
        raise ValueError("a bug")

    task = tasks.start_task(fail(), "Counting sheep")
    await asyncio.wait([task])
    assert "Counting sheep failed: a bug" in caplog.text


async def test_a_periodic_job_goes_on_after_a_failure(caplog, monkeypatch):
    monkeypatch.setattr(tasks, "FIRST_RETRY_SECONDS", 0.01)
    runs = []

    async def fail_twice():
        runs.append(1)
        if len(runs) < 3:
            raise ValueError("a bug")

    periodic = tasks.Periodic(fail_twice, name="Tidying", seconds=3600)
    periodic.run_now()
    await until(lambda: len(runs) == 3)
    await periodic.stop()
    assert caplog.text.count("Tidying failed") == 2
