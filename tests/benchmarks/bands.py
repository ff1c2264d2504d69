"""Many four-player bands at once, through the loopback Discord, on the real bot and worker.

python -m tests.benchmarks.bands --bands 10 --seconds 120

The bot takes its JAMLINE_ settings from the environment, except that it gets a fresh SQLite
database. On a busy machine, set JAMLINE_LOW_PRIORITY=false or the worker starves. The stand-in
runs on the same machine, so its share of a core is reported too.
"""

import argparse
import asyncio
import json
import random
import re
import sqlite3
import tempfile
import time
from contextlib import closing, suppress
from itertools import cycle, islice
from pathlib import Path

import numpy as np
import psutil
from scipy.signal import butter, sosfilt

from jamline.pipeline.audio import CLIP_SECONDS, RATE
from jamline.pipeline.times import parse_clock
from tests.guard import guard
from tests.loopback.launcher import BotProcess
from tests.loopback.server import Discord
from tests.loopback.voice import Network, encode, rock_song

SONGS = 4
EXCERPT_SECONDS = 90
PACKETS_A_SECOND = 50
GRACE_SECONDS = 30  # for the line of a band's last clip
LINE = re.compile(r"## .*\n-# ([\d:]+)")


def four_parts(song, seconds):
    """Each of a song's two stems, split into a low player and a high one."""
    filters = [butter(2, 500, kind, fs=RATE, output="sos") for kind in ("low", "high")]
    stems = rock_song(song, min(seconds, EXCERPT_SECONDS))
    return [encode(sosfilt(each, stem)) for stem in stems for each in filters]


class Band:
    def __init__(self, guild, parts, seconds, chance):
        self.guild, self._seconds = guild, seconds
        self._wait = chance.uniform(0, CLIP_SECONDS)
        skip = chance.randrange(len(parts[0]))
        length = (seconds + GRACE_SECONDS) * PACKETS_A_SECOND
        self._parts = {}
        for number, part in enumerate(parts):
            member = guild.member(f"Player {number}")
            member.network = Network(loss=0.01)
            member.join()
            self._parts[member] = list(islice(cycle(part), skip, skip + length))

    async def jam(self):
        leader = next(iter(self._parts))
        await asyncio.sleep(self._wait)
        await leader.run("/jam start", genre="rock")
        await self.guild.discord.voice.settled(self.guild.room.id, timeout=60)
        playing = [asyncio.create_task(m.player.play(part)) for m, part in self._parts.items()]
        last = self._seconds - CLIP_SECONDS
        while last not in self.delays() and not playing[0].done():  # noqa: ASYNC110
            await asyncio.sleep(0.25)
        await leader.run("/jam stop")
        for task in playing:
            task.cancel()

    def delays(self):
        """By clip, the seconds from its last note until Discord had its first line."""
        began = self.guild.discord.voice.room(self.guild.room.id).admitted_at  # the jam's 0:00
        delays = {}
        for message in self.guild.room.messages:
            if (line := LINE.match(message.content)) and parse_clock(line[1]) < self._seconds:
                start = parse_clock(line[1])
                delays.setdefault(start, message.sent_at - (began + start + CLIP_SECONDS))
        return delays


class Usage:
    """Of a process and its children."""

    def __init__(self, pid):
        self._process = psutil.Process(pid)
        self.peak_bytes = 0

    async def watch(self):
        while True:
            with suppress(psutil.NoSuchProcess):
                family = [self._process, *self._process.children(recursive=True)]
                self.peak_bytes = max(self.peak_bytes, sum(p.memory_info().rss for p in family))
            await asyncio.sleep(0.5)

    def processor_seconds(self):
        children = self._process.children(recursive=True)
        return np.array(
            [
                sum(self._process.cpu_times()[:2]),
                sum(sum(child.cpu_times()[:2]) for child in children),
                time.process_time(),
            ]
        )


async def run(options, folder):
    chance = random.Random(options.seed)
    songs = [four_parts(song, options.seconds) for song in range(min(options.bands, SONGS))]
    async with Discord(folder, answer_within_s=60) as discord:
        bands = [
            Band(discord.guild(f"Band {number}"), parts, options.seconds, chance)
            for number, parts in zip(range(options.bands), cycle(songs))
        ]
        settings = {
            "JAMLINE_DATA_DIR": str(folder),
            "JAMLINE_DATABASE_URL": f"sqlite:///{folder / 'bands.db'}",
        }
        async with BotProcess(discord, fake_worker=options.fake_worker, **settings) as bot:
            usage = Usage(bot.process.pid)
            watching = asyncio.create_task(usage.watch())
            await bot.ready()
            start, before = time.monotonic(), usage.processor_seconds()
            await asyncio.gather(*(band.jam() for band in bands))
            cores = (usage.processor_seconds() - before) / (time.monotonic() - start)
            watching.cancel()
            bot.process.terminate()
            await bot.exited()
    return [delay for band in bands for delay in band.delays().values()], usage.peak_bytes, cores


def report(options, database, delays, peak_bytes, cores):
    clips = database.execute(
        "SELECT sound, (SELECT count(*) FROM lines WHERE clip_id = clips.id) FROM clips"
        " WHERE start < ?",
        [options.seconds],
    ).fetchall()
    shown = database.execute(
        "SELECT session_id, start, mood, text FROM lines WHERE shown AND start < ? ORDER BY 1, 2",
        [options.seconds],
    ).fetchall()
    rows = (dict(zip(("band", "start", "mood", "text"), row, strict=True)) for row in shown)
    options.lines.write_text("".join(json.dumps(row) + "\n" for row in rows), "utf-8")

    played = options.bands * options.seconds // CLIP_SECONDS
    candidates = [count for sound, count in clips if sound == "music"]
    print(f"{options.bands} bands of 4 for {options.seconds} s")
    print(
        f"Clips: {played} played, {played - len(clips)} dropped, "
        f"{len(candidates)} heard as music, {len(delays)} with a line posted"
    )
    if delays:
        p50, p95, most = np.percentile(delays, [50, 95, 100])
        print(f"Clip end to first line: p50 {p50:.2f} s, p95 {p95:.2f} s, most {most:.2f} s")
        print(
            f"Candidates finished a clip: mean {np.mean(candidates):.0f}, least {min(candidates)}"
        )
    print(f"Peak resident memory, bot and worker: {peak_bytes / 1e6:.0f} MB")
    print("Cores used: bot {:.2f}, worker {:.2f}, stand-in {:.2f}".format(*cores))
    print(f"{len(shown)} shown lines are in {options.lines}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bands", type=int, default=10)
    parser.add_argument("--seconds", type=int, default=120, help="that each band plays")
    parser.add_argument("--seed", type=int, default=0, help="for the bands' starting times")
    parser.add_argument("--lines", type=Path, default=Path("shown-lines.jsonl"))
    parser.add_argument("--fake-worker", action="store_true", help="measure all but the models")
    options = parser.parse_args()
    if options.bands < 1 or options.seconds < 1 or options.seconds % CLIP_SECONDS:
        parser.error(f"give at least one band, and a multiple of {CLIP_SECONDS} seconds")
    with tempfile.TemporaryDirectory() as folder, guard.set(closed=True):
        results = asyncio.run(run(options, Path(folder)))
        with closing(sqlite3.connect(Path(folder, "bands.db"))) as database:
            report(options, database, *results)


if __name__ == "__main__":
    main()
