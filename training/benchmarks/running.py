"""The running product: how soon it is ready, what memory it holds, and how many bands it serves.

This process plays the bot's part, with a real worker and a temporary SQLite database.
"""

import asyncio
import importlib
import itertools
import os
import random
import statistics
import sys
import tempfile
import time
from collections.abc import AsyncIterator, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import numpy as np
import psutil
from numpy.typing import NDArray
from prometheus_client import REGISTRY
from pydantic import SecretStr

from jamline.models.covers.order import CoverOrder
from jamline.models.errors import UserError
from jamline.models.genres import Genre
from jamline.models.moods import Mood
from jamline.models.songs.song import SongOrder
from jamline.models.steering import Steering
from jamline.pipeline.audio import CLIP_SECONDS
from jamline.pipeline.clips import Clip
from jamline.pipeline.jam_events import ClipHeard
from jamline.pipeline.jams import Jams, Listening, Venue
from jamline.pipeline.services import open_services
from jamline.pipeline.settings import Settings, sqlite_url
from jamline.pipeline.studio.tasks import CoverTask, SongTask
from jamline.pipeline.workers import local
from jamline.training.benchmarks.music import whole_clips

_MB = 10**6
_REPEATS = 3
_SETTLING_CLIPS = 30


@contextmanager
def _scratch() -> Iterator[Settings]:
    """The host's settings, but never the host's database or workers."""
    with tempfile.TemporaryDirectory() as folder:
        url = SecretStr(sqlite_url(Path(folder) / "bench.db"))
        yield Settings().model_copy(update={"database_url": url, "nats_url": None})


async def _audio(clips: Iterable[Clip], count: int) -> AsyncIterator[bytes]:
    for clip in itertools.islice(itertools.cycle(clips), count):
        yield clip.pcm


def _resident_mb() -> tuple[float, float]:
    """Of this process, and of its workers together."""
    workers = 0
    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            workers += child.memory_info().rss
    return psutil.Process().memory_info().rss / _MB, workers / _MB


def _cpu_seconds() -> NDArray[np.float64]:
    """Likewise."""
    own = psutil.Process()
    times = np.array([each.cpu_times()[:2] for each in [own, *own.children(recursive=True)]])
    return np.array([times[0].sum(), times[1:].sum()])


async def measure_start(audio: Path | None) -> dict[str, float]:
    """Seconds from launch, as a user would time them; the median of a few runs."""
    ready = (
        "import asyncio, discord; from jamline.pipeline.services import *\n"
        "async def main():\n async with open_services(Settings()): pass\n"
        "asyncio.run(main())"
    )
    jamline = "from jamline.bot.cli import main; main()"
    listen = ["listen", *([str(audio)] if audio else [])]
    commands = ["--help", "sessions", "session", "top", "search night", "export -f csv", "more 1"]
    programs = {"warm start to ready": [ready], "jamline listen": [jamline, *listen]}
    programs |= {f"jamline {command}": [jamline, *command.split()] for command in commands}
    with _scratch() as settings:
        environment = os.environ | {"JAMLINE_DATABASE_URL": settings.database}
        return {
            f"{name}: s": statistics.median(
                [await _launch(program, environment) for _ in range(_REPEATS)]
            )
            for name, program in programs.items()
        }


async def _launch(program: list[str], environment: dict[str, str]) -> float:
    began = time.perf_counter()
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", "-c", *program),
        env=environment,
        stdout=asyncio.subprocess.DEVNULL,
        stderr=asyncio.subprocess.PIPE,
    )
    _, complaint = await process.communicate()
    if process.returncode:
        raise UserError(f"A timed command failed: {complaint.decode(errors='replace').strip()}")
    return time.perf_counter() - began


async def measure_memory(audio: Path | None, count: int) -> dict[str, float]:
    """Peak resident megabytes. Libraries that processes share are counted in each."""
    importlib.import_module("discord")  # the bot's process holds it too
    clips, samples = whole_clips(audio), []

    async def watch() -> None:
        while True:
            samples.append(_resident_mb())
            await asyncio.sleep(0.25)

    def peaks(stage: str) -> dict[str, float]:
        sizes = np.array([*samples, _resident_mb()])
        samples.clear()
        found = (*sizes.max(0), sizes.sum(1).max())
        names = ("bot", "workers", "together")
        return {f"{stage}: {name} MB": float(mb) for name, mb in zip(names, found, strict=True)}

    watching = asyncio.create_task(watch())
    with _scratch() as settings:
        async with open_services(settings) as services:
            jam = await services.jams.start(
                _audio(clips, count), Steering(), how=Listening(live=False)
            )
            if error := (await jam.ended()).error:
                raise UserError(error)
            figures = peaks("start and jam")
            if settings.low_memory:
                await asyncio.sleep(local.JAM_OVER_SECONDS)
            song = await services.worker.run(
                SongTask(order=SongOrder(genres=(Genre.FOLK,)), seed=0)
            )
            order = CoverOrder(title=song.title, summary=song.title, mood=Mood.WISTFUL, seed=0)
            await services.worker.run(CoverTask(order=order))
            figures |= peaks("song and cover")
    watching.cancel()
    return figures


async def measure_endurance(audio: Path | None, hours: float, candidates: int) -> dict[str, float]:
    """One long jam, fed as fast as the worker takes it. Growth counts from its fifth minute."""
    count = max(2, round(hours * 3600 / CLIP_SECONDS))
    sizes = []
    with _scratch() as settings:
        async with open_services(settings) as services:
            how, music = Listening(live=False, candidates=candidates), whole_clips(audio)
            cpu_before = _cpu_seconds()
            jam = await services.jams.start(_audio(music, count), Steering(), how=how)
            took = []
            async for event in jam.subscribe():
                if isinstance(event, ClipHeard):
                    sizes.append(_resident_mb())
                    took.append(event.took_s)
            ended = await jam.ended()
            if ended.error:
                raise UserError(ended.error)
            bot_cpu, worker_cpu = (_cpu_seconds() - cpu_before) / count
            folder = Path(services.store.location).parent
        disk_mb = sum(file.stat().st_size for file in folder.iterdir()) / _MB
    span = min(_SETTLING_CLIPS, count // 2)
    early, late = slice(span // 2, span), slice(span // 2 - span, None)
    bot, worker = np.median(sizes[late], 0) - np.median(sizes[early], 0)
    return {
        "clips": len(sizes),
        "lines shown": ended.session.shown,
        "bot's growth MB": float(bot),
        "worker's growth MB": float(worker),
        "early clips: median s": statistics.median(took[early]),
        "last clips: median s": statistics.median(took[late]),
        "bot's CPU a clip: ms": 1000 * bot_cpu,
        "worker's CPU a clip: ms": 1000 * worker_cpu,
        "database MB": disk_mb,
    }


async def measure_bands(audio: Path | None, bands: int, count: int) -> dict[str, float]:
    """Live jams that start at random moments. It leaves out Discord: voice and posting."""
    clips, chance = whole_clips(audio), random.Random(0)
    lightened = "jamline_clips_lightened_total"
    before = REGISTRY.get_sample_value(lightened) or 0
    with _scratch() as settings:
        async with open_services(settings) as services:
            jams = (
                _band(services.jams, server, clips, count, chance.uniform(0, CLIP_SECONDS))
                for server in range(1, bands + 1)
            )
            heard = [each for band in await asyncio.gather(*jams) for each in band]
    if not heard:
        raise UserError("No clip was heard in time: try fewer bands.")
    delays, finished = np.array(heard).T
    return {
        "bands": bands,
        "clips heard": len(heard),
        "clips dropped": bands * count - len(heard),
        "clips lightened": (REGISTRY.get_sample_value(lightened) or 0) - before,
        "candidates finished a clip": float(finished.mean()),
        "clip's end to stored line: median s": float(np.median(delays)),
        "clip's end to stored line: p95 s": float(np.percentile(delays, 95)),
    }


async def _band(
    jams: Jams, server: int, clips: list[Clip], count: int, late_s: float
) -> list[tuple[float, int]]:
    clock = asyncio.get_running_loop().time
    first_ends = clock() + late_s

    async def live() -> AsyncIterator[bytes]:
        for number in range(count):
            await asyncio.sleep(first_ends + number * CLIP_SECONDS - clock())
            yield clips[number % len(clips)].pcm

    jam = await jams.start(live(), Steering(), Venue(server))
    return [
        (clock() - first_ends - event.start, event.candidates)
        async for event in jam.subscribe()
        if isinstance(event, ClipHeard)
    ]
