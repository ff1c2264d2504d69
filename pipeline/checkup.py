"""What `jamline doctor` looks at. It never contacts Discord."""

import os
import platform
import shutil
import time
from collections.abc import AsyncIterator, Iterator
from dataclasses import dataclass
from enum import StrEnum
from importlib.metadata import version
from pathlib import Path

import psutil

from jamline.models.errors import UserError
from jamline.models.hearing import Sound
from jamline.models.options import ModelOptions
from jamline.models.shelf import Shelf
from jamline.models.steering import Steering
from jamline.models.values import Value
from jamline.pipeline import demo
from jamline.pipeline.audio import CLIP_SECONDS
from jamline.pipeline.clips import Slicer
from jamline.pipeline.settings import Settings, misnamed_env
from jamline.pipeline.store import open_store
from jamline.pipeline.tasks import ClipTask, Task
from jamline.pipeline.workers.opening import open_worker
from jamline.pipeline.workers.warming import WarmUp

_GB = 10**9
_ROOMY_GB, _LEAST_GB = 3, 1.8
_LEAST_DISK_GB = 1


class Verdict(StrEnum):
    OK = "ok"
    NOTE = "note"
    FAULT = "FAULT"


@dataclass(frozen=True, slots=True)
class Finding:
    verdict: Verdict
    subject: str
    text: str


class Hardware(Value):
    device: str
    instructions: str
    threads: int


class HardwareTask(Task[Hardware]):
    def perform(self, shelf: Shelf) -> Hardware:
        import torch

        from jamline.models.device import choose_device

        return Hardware(
            device=choose_device(shelf.options).type.upper(),
            instructions=torch.backends.cpu.get_cpu_capability(),
            threads=torch.get_num_threads(),
        )


async def check_up(settings: Settings) -> AsyncIterator[Finding]:
    ModelOptions()  # a wrong one is named before a worker trips over it
    system = f"{version('jamline')} on Python {platform.python_version()}, {platform.system()}"
    yield Finding(Verdict.OK, "jamline", system)
    for finding in (*_token(settings), _memory(settings), _disk(settings)):
        yield finding
    for subject, check in (("database", _database), ("models", _models)):
        try:
            async for verdict, text in check(settings):
                yield Finding(verdict, subject, text)
        except UserError as error:
            yield Finding(Verdict.FAULT, subject, str(error))


def _token(settings: Settings) -> Iterator[Finding]:
    if advice := misnamed_env():
        yield Finding(Verdict.FAULT, "settings", advice)
    if settings.discord_token is None:
        yield Finding(Verdict.NOTE, "token", "DISCORD_TOKEN is not set; only the bot needs it.")
    elif settings.discord_token.get_secret_value().count(".") != 2:
        text = "DISCORD_TOKEN does not look like a bot's: use Reset Token on the portal's Bot page."
        yield Finding(Verdict.FAULT, "token", text)
    else:
        yield Finding(Verdict.OK, "token", "DISCORD_TOKEN is set; `jamline run` tries it.")
    file = Path(".env")
    if os.name == "posix" and file.is_file() and file.stat().st_mode & 0o077:
        yield Finding(Verdict.NOTE, "token", "Other users can read .env: run chmod 600 .env")


def _memory(settings: Settings) -> Finding:
    total = psutil.virtual_memory().total / _GB
    if settings.nats_url is None and total < _LEAST_GB:
        return Finding(Verdict.FAULT, "memory", f"{total:.1f} GB is too little: the models need 2.")
    if settings.nats_url is None and total < _ROOMY_GB and not settings.low_memory:
        return Finding(Verdict.NOTE, "memory", f"{total:.1f} GB: set JAMLINE_LOW_MEMORY=true.")
    return Finding(Verdict.OK, "memory", f"{total:.1f} GB")


def _disk(settings: Settings) -> Finding:
    folder = settings.data_dir
    free = shutil.disk_usage(next(filter(os.path.exists, (folder, *folder.parents)))).free / _GB
    verdict = Verdict.OK if free >= _LEAST_DISK_GB else Verdict.NOTE
    return Finding(verdict, "disk", f"{free:.1f} GB free for {folder}")


async def _database(settings: Settings) -> AsyncIterator[tuple[Verdict, str]]:
    async with open_store(settings.database) as store:
        await store.ping()
        yield Verdict.OK, store.location


async def _models(settings: Settings) -> AsyncIterator[tuple[Verdict, str]]:
    *_, clip = Slicer().push(demo.render())
    task = ClipTask(pcm=clip.for_ear(), steering=Steering(), show=1, seed=0)
    async with open_worker(settings, WarmUp()) as worker:
        found = await worker.run(HardwareTask())
        where = "a NATS worker" if settings.nats_url else "this machine"
        yield Verdict.OK, f"{where}: {found.device}, {found.instructions}, threads: {found.threads}"
        began = time.perf_counter()
        result = await worker.run(task)
        took_s = time.perf_counter() - began
    if result.heard.sound is not Sound.MUSIC or not result.written.shown:
        yield Verdict.FAULT, "The demo piece got no line: install jamline again."
    elif took_s > CLIP_SECONDS / 2:
        yield Verdict.NOTE, f"A clip took {took_s:.1f} s, which is slow: use the light engine."
    else:
        yield Verdict.OK, f'A clip took {took_s:.1f} s: "{result.written.shown[0].text}"'
