import asyncio
import sys

import psutil
import pytest

from jamline.models.errors import UserError
from jamline.pipeline.settings import Settings
from jamline.pipeline.tasks import Lane
from jamline.pipeline.workers import local
from jamline.pipeline.workers.opening import open_worker
from jamline.pipeline.workers.warming import WarmUp
from tests.fakes import until
from tests.pipeline.workers.errands import Errand, StudioErrand, worker


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


async def test_a_child_answers_and_outlives_refusals_bugs_and_callers_who_leave(monkeypatch):
    monkeypatch.setenv("DISCORD_TOKEN", "secret")
    async with worker(threads=3, low_priority=True) as models:
        report = await models.run(Errand(size=3_000_064))
        assert len(report.data) == 3_000_064
        assert report.environment == {"OMP_NUM_THREADS": "3"}
        assert report.niceness == min(19, psutil.Process().nice() + 10)
        with pytest.raises(UserError, match=r"^Try “this” instead\.$"):
            await models.run(Errand(refusal="Try “this” instead."))
        with pytest.raises(UserError, match="log says why"):
            await models.run(Errand(bug=True))
        with pytest.raises(TimeoutError):
            await asyncio.wait_for(models.run(Errand(seconds=0.2, size=512)), 0.02)
        assert await models.run(Errand()) == report.model_copy(update={"data": b""})
    assert is_gone(report.pid)


async def test_a_child_that_is_killed_or_hangs_is_replaced_and_the_task_done(tmp_path):
    async with worker(hang_seconds=1) as models:
        started = tmp_path / "started"
        running = asyncio.create_task(models.run(Errand(seconds=0.3, touch=started)))
        await until(started.exists)
        first = models.pids[Lane.LIVE]
        psutil.Process(first).kill()
        second = (await running).pid
        psutil.Process(second).suspend()
        third = (await models.run(Errand())).pid
        assert len({first, second, third}) == 3
        assert is_gone(second)
        assert (await models.run(Errand(seconds=0.1, bursts=11))).pid == third  # starved, not hung
        with pytest.raises(UserError, match="keeps stopping"):
            await models.run(Errand(crash=True))
        assert not models.is_up


async def test_a_song_delays_no_line_and_its_process_ends_when_idle(monkeypatch, tmp_path):
    monkeypatch.setattr(local, "STUDIO_IDLE_SECONDS", 0.1)
    async with worker() as models:
        line = await models.run(Errand())
        assert models.pids == {Lane.LIVE: line.pid}
        assert (await models.run(StudioErrand())).niceness == 19
        await until(lambda: Lane.STUDIO not in models.pids)
        song = asyncio.create_task(models.run(StudioErrand(seconds=600, touch=tmp_path / "song")))
        await until((tmp_path / "song").exists)
        await models.run(Errand())
        assert not song.done()
    with pytest.raises(UserError, match="had to stop"):
        await song


async def test_with_low_memory_a_jam_takes_the_place_of_a_song(tmp_path):
    async with worker(low_memory=True) as models:
        song = asyncio.create_task(models.run(StudioErrand(seconds=60, touch=tmp_path / "song")))
        await until((tmp_path / "song").exists)
        await models.run(Errand())
        assert list(models.pids) == [Lane.LIVE]
        with pytest.raises(UserError, match="ask again"):
            await song
        with pytest.raises(UserError, match="after the jam"):
            await models.run(StudioErrand())


async def test_a_busy_child_ends_with_its_parent(tmp_path):
    started = tmp_path / "started"
    program = (
        "import asyncio, sys; from tests.pipeline.workers.errands import *;"
        "asyncio.run(worker().run(Errand(seconds=600, touch=sys.argv[1])))"
    )
    parent = await asyncio.create_subprocess_exec(sys.executable, "-c", program, started)
    await until(lambda: started.exists() and started.read_text())
    parent.kill()
    await parent.wait()
    await until(lambda: is_gone(int(started.read_text())), 10)


async def test_a_missing_model_is_one_sentence(monkeypatch, tmp_path, capfd):
    monkeypatch.setenv("JAMLINE_MODELS_DIR", str(tmp_path))
    with pytest.raises(UserError, match=r"whisper-tiny lacks config\.json"):
        async with open_worker(Settings(), WarmUp()):
            pass
    assert capfd.readouterr() == ("", "")
