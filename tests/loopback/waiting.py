"""Waiting for the bot to do something."""

import asyncio
import inspect

PATIENCE_S = 30  # only a failing test waits this long


async def until(condition, within=PATIENCE_S, every=0.01):
    """The first true value of `condition()`, which may be async."""
    deadline = asyncio.get_running_loop().time() + within
    while True:
        value = condition()
        if value := await value if inspect.isawaitable(value) else value:
            return value
        if asyncio.get_running_loop().time() > deadline:
            raise AssertionError(f"Still not true: {inspect.getsource(condition).strip()}")
        await asyncio.sleep(every)
