"""How long each Discord command takes to answer, at the usual size and at ten times that.

python -m tests.benchmarks.commands

The usual server has 5 jams of half an hour, with 100 candidates a clip. The large one has 50, and
its latest lasted five hours. Times are medians of five, in milliseconds, through the stand-in.
"""

import argparse
import asyncio
import json
import os
import random
import statistics
import tempfile
import time
from importlib import resources
from itertools import cycle
from pathlib import Path

import discord as discord_py

from jamline.bot.discord.recap import recap_of
from jamline.models.lines import Candidate, Written
from tests.bot.discord.host import Host
from tests.fakes import MUSIC
from tests.guard import guard
from tests.loopback.server import Discord


async def fill(host, member, clips_of_each):
    corpus = resources.files("jamline.training.corpus") / "lines.jsonl"
    texts = [json.loads(row)["text"] for row in corpus.read_text("utf-8").splitlines()]
    pool = [Candidate(text=text, mood=MUSIC.mood, score=0.5) for text in texts]
    chance = random.Random(0)
    for clips in clips_of_each:
        session = await host.past_jam(member, [])
        for clip in range(clips):
            lines = chance.sample(pool, 100)
            written = Written(candidates=lines, shown=lines[:1])
            [line] = await host.store.lines.add_clip(session, 10.0 * clip, 10, MUSIC, written)
            if clip % 10 == 0:
                await host.store.votes.add(line, member.id)
    return session


async def median_ms(job):
    times = []
    for _ in range(5):
        start = time.perf_counter()
        await job()
        times.append(time.perf_counter() - start)
    return round(1000 * statistics.median(times))


async def measure(folder, clips_of_each):
    os.environ["JAMLINE_DATA_DIR"] = str(folder)
    os.environ["JAMLINE_DATABASE_URL"] = f"sqlite:///{folder / 'bench.db'}"
    async with Discord(folder) as discord:
        discord_py.http.Route.BASE = discord.api_url
        ann = discord.guild().member("Ann")
        async with Host(discord) as host:
            session = await fill(host, ann, clips_of_each)
            page = await ann.run("/lyrics session")
            ends = cycle(["Last", "First"])
            jobs = {
                "session": lambda: ann.run("/lyrics session"),
                "export all candidates": lambda: ann.run("/lyrics export", show="all"),
                "turn a page": lambda: ann.press(page, next(ends)),
                "top": lambda: ann.run("/lyrics top"),
                "search": lambda: ann.run("/lyrics search", words="night"),
                "list": lambda: ann.run("/lyrics list"),
                "export csv": lambda: ann.run("/lyrics export", format="csv"),
                "complete a session": lambda: ann.complete("/lyrics session", "session"),
                "complete a line": lambda: ann.complete("/lyrics more", "line"),
                "recap": lambda: recap_of(host.store, session),
            }
            return {name: await median_ms(job) for name, job in jobs.items()}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clips", type=int, default=180, help="in a usual jam")
    clips = parser.parse_args().clips
    for size, jams in {"usual": [clips] * 5, "ten times": [clips] * 49 + [10 * clips]}.items():
        with tempfile.TemporaryDirectory() as folder, guard.set(closed=True):
            print(json.dumps({size: asyncio.run(measure(Path(folder), jams))}), flush=True)


if __name__ == "__main__":
    main()
