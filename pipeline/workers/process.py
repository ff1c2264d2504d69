"""One child process, started when it is needed and replaced when it crashes or hangs."""

import asyncio
import logging
import sys
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass

import psutil

from jamline.models.errors import UserError
from jamline.pipeline import metrics
from jamline.pipeline.tasks import Result, Task
from jamline.pipeline.workers import wire
from jamline.pipeline.workers.child import LENGTH
from jamline.pipeline.workers.warming import WarmUp

_ATTEMPTS = 2  # a worker keeps nothing between tasks, so a new one can repeat the last
_LOADING_FACTOR = 5  # loading the models again may take this much longer than a task
_STALLED, _RUNAWAY = 0.002, 0.9  # processor time, as shares of the time limit

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Launch:
    module: str
    environment: Mapping[str, str]
    niceness: int
    hang_s: float
    warm_up: WarmUp | None = None


class ChildProcess:
    """Takes one caller at a time."""

    def __init__(self, launch: Launch) -> None:
        self._launch = launch
        self._process: asyncio.subprocess.Process | None = None
        self._ending: asyncio.Task[object] | None = None
        self._downloaded = False
        self.failing = False

    @property
    def pid(self) -> int | None:
        alive = self._process is not None and self._process.returncode is None
        return self._process.pid if self._process and alive else None

    async def perform(self, task: Task[Result]) -> Result:
        for _ in range(_ATTEMPTS):
            try:
                return await self._attempt(task)
            except (asyncio.IncompleteReadError, ConnectionError, TimeoutError) as error:
                log.warning("The worker %s", "hung" if type(error) is TimeoutError else "crashed")
                metrics.WORKER_FAILURES.inc()
                await self.stop()
            except asyncio.CancelledError:
                await self.stop()  # or the next task would get this one's answer
                raise
        self.failing = True
        raise UserError(
            "The models' process keeps stopping: free some memory, or set JAMLINE_LOW_MEMORY=true."
        )

    async def stop(self) -> None:
        process, self._process = self._process, None
        if process is not None:
            with suppress(ProcessLookupError):
                process.kill()
            self._ending = asyncio.create_task(process.communicate(b""))  # closes the pipes too
        if self._ending is not None:
            await asyncio.shield(self._ending)

    async def _attempt(self, task: Task[Result]) -> Result:
        hang_s, warm_up = self._launch.hang_s, self._launch.warm_up
        # A first download takes as long as it takes.
        loading_s = hang_s * _LOADING_FACTOR if self._downloaded else None
        if self.pid is not None:
            return await self._ask(task, hang_s)
        await self._start()
        if warm_up is None or task is warm_up:
            return await self._ask(task, loading_s)
        await self._ask(warm_up, loading_s)
        return await self._ask(task, hang_s)

    async def _start(self) -> None:
        await self.stop()
        self._process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-m", self._launch.module, str(self._launch.niceness)),
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            env=self._launch.environment,
            process_group=0,  # out of the reach of Ctrl-C
        )

    async def _ask(self, task: Task[Result], limit_s: float | None) -> Result:
        process = self._process
        if process is None:
            raise ConnectionResetError
        exchange = asyncio.create_task(_exchange(process, wire.pack_task(task)))
        try:
            first_s = last_s = _cpu_seconds(process.pid)
            while not (await asyncio.wait([exchange], timeout=limit_s))[0]:
                # One that is only starved, as low priority allows, would gain nothing by a restart.
                assert limit_s is not None
                now_s = _cpu_seconds(process.pid)
                if now_s - last_s < limit_s * _STALLED or now_s - first_s > limit_s * _RUNAWAY:
                    raise TimeoutError
                last_s = now_s
        finally:
            exchange.cancel()
            await asyncio.wait([exchange])
        result = wire.unpack_outcome(task, exchange.result())
        self._downloaded, self.failing = True, False
        return result


async def _exchange(process: asyncio.subprocess.Process, message: bytes) -> bytes:
    assert process.stdin is not None and process.stdout is not None
    process.stdin.write(LENGTH.pack(len(message)) + message)
    await process.stdin.drain()
    [length] = LENGTH.unpack(await process.stdout.readexactly(LENGTH.size))
    return await process.stdout.readexactly(length)


def _cpu_seconds(pid: int) -> float:
    with suppress(psutil.Error):
        process = psutil.Process(pid)
        # On Windows, a virtual environment's python.exe only launches the real one.
        family = [process, *(process.children() if sys.platform == "win32" else [])]
        return float(sum(sum(member.cpu_times()[:2]) for member in family))
    return 0
