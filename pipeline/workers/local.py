"""The default worker: one child process for lines, and another on demand for songs and covers."""

import asyncio
import math
import os
from typing import Any, Self

from jamline.models.errors import UserError
from jamline.pipeline.settings import Settings
from jamline.pipeline.tasks import Lane, Result, Task
from jamline.pipeline.workers import child
from jamline.pipeline.workers.process import ChildProcess, Launch
from jamline.pipeline.workers.shedding import lightened
from jamline.pipeline.workers.turns import Turns
from jamline.pipeline.workers.warming import WarmUp

STUDIO_IDLE_SECONDS = 120
STUDIO_HANG_SECONDS = 1800  # a diffusion model on a CPU takes many minutes
_MOST_THREADS = 4  # the matrices are too small to keep more busy
_KERNELS, _FEW_KERNELS = 160, 24
# Idle threads sleep, but not between one product and the next: waking them is slow.
_BRIEF_SPIN = {"OMP_WAIT_POLICY": "PASSIVE", "GOMP_SPINCOUNT": "20000"}
JAM_OVER_SECONDS = 25  # without a live task
_NO_ROOM = "This server has memory for a jam or a song, not both: ask again after the jam."


class _Lane:
    """A process and the queue for it."""

    def __init__(self, launch: Launch) -> None:
        self.process = ChildProcess(launch)
        self.turns = Turns()
        self.last_used = -math.inf
        self._job: asyncio.Task[Any] | None = None

    async def run(self, task: Task[Result], server: int) -> Result:
        clock = asyncio.get_running_loop().time
        asked = clock()
        await self.turns.take(server)
        task = lightened(task, clock() - asked, self.turns.waiting)
        job = asyncio.create_task(self.process.perform(task))
        self._job = job
        job.add_done_callback(self._finished)
        await asyncio.wait([job])  # a caller who gives up leaves the job to finish
        if job.cancelled():
            raise UserError("The models had to stop before that was finished: ask again.")
        return job.result()

    def _finished(self, job: asyncio.Task[Any]) -> None:
        self.turns.pass_on()
        if not job.cancelled():
            job.exception()  # or asyncio logs the refusal of a task that nobody waits for

    async def stop(self) -> None:
        while self._job is not None and not self._job.done():
            self._job.cancel()
            await asyncio.wait([self._job])
        await self.process.stop()


class LocalWorker:
    def __init__(
        self, settings: Settings, warm_up: WarmUp | None = None, *, module: str = child.__name__
    ) -> None:
        environment = worker_environment(settings)
        niceness = (10, 19) if settings.low_priority else (0, 19)
        # A waiting thread of the studio's must not spin long on a core that the lines need.
        studio_environment = environment | _kernel_cache(_FEW_KERNELS) | _BRIEF_SPIN
        self._live = _Lane(Launch(module, environment, niceness[0], settings.hang_seconds, warm_up))
        self._studio = _Lane(Launch(module, studio_environment, niceness[1], STUDIO_HANG_SECONDS))
        self._warm_up = warm_up
        self._low_memory = settings.low_memory
        self._studio_timer: asyncio.Task[None] | None = None

    @property
    def pids(self) -> dict[Lane, int]:
        lanes = {Lane.LIVE: self._live, Lane.STUDIO: self._studio}
        return {name: pid for name, lane in lanes.items() if (pid := lane.process.pid)}

    @property
    def is_up(self) -> bool:
        """False from when a new process fails too, until one answers."""
        return not self._live.process.failing

    async def __aenter__(self) -> Self:
        try:
            if self._warm_up is not None:
                await self._live.run(self._warm_up, 0)
        except BaseException:
            await self.close()
            raise
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self) -> None:
        self._cancel_studio_timer()
        await self._studio.stop()
        await self._live.stop()

    async def run(self, task: Task[Result], server: int = 0) -> Result:
        if task.lane is Lane.STUDIO:
            return await self._run_in_studio(task, server)
        self._live.last_used = asyncio.get_running_loop().time()
        if self._low_memory:
            await self._studio.stop()
        return await self._live.run(task, server)

    async def _run_in_studio(self, task: Task[Result], server: int) -> Result:
        if self._low_memory:
            quiet_s = asyncio.get_running_loop().time() - self._live.last_used
            if self._live.turns.busy or quiet_s < JAM_OVER_SECONDS:
                raise UserError(_NO_ROOM)
            await self._live.stop()
        try:
            return await self._studio.run(task, server)
        finally:
            self._cancel_studio_timer()
            self._studio_timer = asyncio.create_task(self._end_studio_when_idle())

    async def _end_studio_when_idle(self) -> None:
        await asyncio.sleep(STUDIO_IDLE_SECONDS)
        while self._studio.turns.busy:  # noqa: ASYNC110
            await asyncio.sleep(STUDIO_IDLE_SECONDS)
        await self._studio.stop()

    def _cancel_studio_timer(self) -> None:
        if self._studio_timer is not None:
            self._studio_timer.cancel()


def usual_threads() -> int:
    """Both cores of a small server; on a larger machine, at least one is left alone."""
    from joblib import cpu_count  # it knows a container's quota too

    cores = int(cpu_count(only_physical_cores=True))
    return cores if cores <= 2 else min(_MOST_THREADS, cores - 1)


def _kernel_cache(size: int) -> dict[str, str]:
    """oneDNN compiles a kernel of half a megabyte for each batch size, and would keep 1,024."""
    return dict.fromkeys(("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"), str(size))


def worker_environment(settings: Settings) -> dict[str, str]:
    threads = settings.threads or os.environ.get("OMP_NUM_THREADS") or usual_threads()
    defaults = {
        "OPENBLAS_NUM_THREADS": "1",  # numpy's pool would spin against torch's
        "TOKENIZERS_PARALLELISM": "false",
        "KMP_BLOCKTIME": "1",  # on macOS and Windows, idle threads otherwise spin for 200 ms
        "MALLOC_ARENA_MAX": "2",
        # Otherwise glibc hands back, and asks again for, the memory of every matrix product.
        "MALLOC_MMAP_THRESHOLD_": str(8 * 2**20),
        "MALLOC_TRIM_THRESHOLD_": str(64 * 2**20),
        "TRANSFORMERS_VERBOSITY": "error",
        "HF_HUB_VERBOSITY": "error",
        "HF_HUB_DISABLE_TELEMETRY": "1",
    }
    defaults |= _kernel_cache(_FEW_KERNELS if settings.low_memory else _KERNELS)
    inherited = {name: value for name, value in os.environ.items() if name != "DISCORD_TOKEN"}
    return defaults | inherited | {"OMP_NUM_THREADS": str(threads)}
