"""Runs a command's asynchronous work, and ends it tidily on Ctrl-C or SIGTERM."""

import signal
import sys
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Literal, TypeVar

if TYPE_CHECKING:
    import asyncio

Result = TypeVar("Result")


def run_until_stopped(work: Callable[["asyncio.Event"], Awaitable[Result]]) -> Result:
    """A signal sets the event, if `work` has begun to wait on it.

    Before that, as during a download, and on a second signal, `work` is cancelled instead.
    """
    import asyncio

    class Stopping(asyncio.Event):
        awaited = False

        async def wait(self) -> Literal[True]:
            self.awaited = True
            return await super().wait()

    received: list[int] = []

    async def run() -> Result:
        stopping, task, loop = Stopping(), asyncio.current_task(), asyncio.get_running_loop()
        assert task is not None

        def stop(number: int, _: object) -> None:
            gently = stopping.awaited and not received
            received.append(number)
            if not loop.is_closed():
                loop.call_soon_threadsafe(stopping.set if gently else task.cancel)

        for number in before:
            signal.signal(number, stop)
        return await work(stopping)

    before = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}
    try:
        return asyncio.run(run())
    except asyncio.CancelledError:
        if not received:
            raise
        sys.exit(128 + received[0])
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


def start_logging() -> None:
    """For commands that run for long. Libraries stay at warnings: their details may hold keys."""
    import logging

    logging.basicConfig(format="%(asctime)s %(levelname)s %(name)s: %(message)s")
    logging.getLogger("jamline").setLevel(logging.INFO)
