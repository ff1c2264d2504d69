"""Tasks that need no model, and a worker process that knows them. Run as a module, it is that
process; with "consume" and an address, it is a NATS worker with one as its child."""

import asyncio
import os
import sys
import time
from pathlib import Path
from typing import ClassVar

import psutil

from jamline.models.errors import UserError
from jamline.models.values import Value
from jamline.pipeline.settings import Settings
from jamline.pipeline.tasks import ClipTask, Lane, Task
from jamline.pipeline.workers import child
from jamline.pipeline.workers.local import LocalWorker
from tests.fakes import FakeWorker

MODULE = "tests.pipeline.workers.errands"
ROOT = str(Path(__file__).parents[3])


class Report(Value):
    pid: int
    niceness: int
    environment: dict[str, str]
    data: bytes


class Errand(Task[Report]):
    seconds: float = 0
    bursts: int = 0  # of a little work, each after a sleep of `seconds`
    size: int = 0
    refusal: str = ""
    bug: bool = False
    crash: bool = False
    touch: Path | None = None  # when it starts

    def perform(self, shelf):
        print("a library that prints", flush=True)
        if self.touch:
            self.touch.write_text(str(os.getpid()))
        time.sleep(self.seconds)
        for _ in range(self.bursts):
            sum(range(1_000_000))
            time.sleep(self.seconds)
        if self.refusal:
            raise UserError(self.refusal)
        if self.crash:
            os._exit(1)
        assert not self.bug
        names = ["OMP_NUM_THREADS", "DISCORD_TOKEN"]
        return Report(
            pid=os.getpid(),
            niceness=psutil.Process().nice(),
            environment={name: os.environ[name] for name in names if name in os.environ},
            data=bytes(range(256)) * (self.size // 256),
        )


class StudioErrand(Errand):
    lane: ClassVar[Lane] = Lane.STUDIO


def worker(**settings):
    return LocalWorker(Settings(**settings), module=MODULE)


def serve():
    fake = FakeWorker(delay_s=0.4)

    def hear(task, shelf):
        Path(os.environ["ERRAND_CLIP_STARTED"]).touch()
        return asyncio.run(fake.run(task))

    ClipTask.perform = hear
    child.main()


async def consume(url):
    from jamline.pipeline.workers import broker, consumer

    consumer.ACK_SECONDS = 1
    async with broker.connect(url) as client, worker() as local:
        await consumer.consume(client, local, list(Lane), asyncio.Event())


if __name__ == "__main__":
    from tests.pipeline.workers import errands  # under the name that the parent knows

    asyncio.run(errands.consume(sys.argv[2])) if sys.argv[1] == "consume" else errands.serve()
