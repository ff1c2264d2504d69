"""How long a first page takes when the database is large."""

import asyncio
import itertools
import json
import random
import statistics
import tempfile
import time
from collections.abc import Awaitable, Callable
from dataclasses import asdict
from importlib import resources
from pathlib import Path
from typing import Any

from jamline.models.errors import UserError
from jamline.models.hearing import Heard, Sound
from jamline.models.lines import Candidate, Written
from jamline.models.moods import Mood
from jamline.models.steering import Steering
from jamline.pipeline.exports import Format, export
from jamline.pipeline.settings import sqlite_url
from jamline.pipeline.store import LineFilter, Origin, Scope, Store, Which, open_store, tables
from jamline.pipeline.store.filing import Place, line_row

SERVER, CHANNEL = 1, 2
CANDIDATES = 100
CLIPS_A_SESSION = 720  # two hours
REPEATS = 5
_HEARD = Heard(sound=Sound.MUSIC, mood=Mood.WISTFUL)


async def measure_store(lines: int = 5_000_000, url: str | None = None) -> dict[str, float]:
    """Median milliseconds for each job, with all the lines in the one server that is asked about.

    `url` names an empty database to fill; by default it is a temporary SQLite file.
    """
    corpus = resources.files("jamline.training.corpus") / "lines.jsonl"
    texts = [json.loads(row)["text"] for row in corpus.read_text("utf-8").splitlines()]
    with tempfile.TemporaryDirectory() as folder:
        async with open_store(url or sqlite_url(Path(folder) / "bench.db")) as store:
            if (await store.sessions.page(Scope.host())).total:
                raise UserError("The benchmark fills the database: give it an empty one.")
            await _fill(store, lines // CANDIDATES, texts)
            jobs = await _jobs(store, texts)
            return {name: await _median_ms(job) for name, job in jobs.items()}


async def _fill(store: Store, clips: int, texts: list[str]) -> None:
    """One candidate in a hundred is shown, and a fifth of those have votes."""
    chance = random.Random(0)
    blank = Place(0, 0, 10, 1)
    rows = [line_row(blank, Origin.CLIP, text, mood=_HEARD.mood, score=0.5) for text in texts]
    for first in range(0, clips, CLIPS_A_SESSION):
        session = await store.sessions.start(SERVER, Steering(), channel_id=CHANNEL)
        async with store.database.writing() as connection:
            for number in range(min(CLIPS_A_SESSION, clips - first)):
                place = asdict(Place(session.id, 10.0 * number, 10, 1))
                await connection.execute(
                    tables.clips.insert(), place | _HEARD.model_dump(mode="json")
                )
                batch = [
                    row | place | {"rank": rank, "shown": rank == 1}
                    for rank, row in enumerate(chance.sample(rows, CANDIDATES), 1)
                ]
                batch[0]["votes"] = chance.randint(1, 4) if chance.random() < 0.2 else 0
                await connection.execute(tables.lines.insert(), batch)
    if not store.database.file:  # as autovacuum would have, by the time a real one is this large
        async with store.database.writing() as connection:
            await connection.exec_driver_sql("ANALYZE")


async def _jobs(store: Store, texts: list[str]) -> dict[str, Callable[[], Awaitable[Any]]]:
    scope = Scope.member(SERVER, [CHANNEL])
    session = await store.sessions.get(scope, 1)
    [line, *_] = await store.lines.best(session)
    candidates = tuple(Candidate(text=text, mood=Mood.WISTFUL, score=0.5) for text in texts[:100])
    written = Written(candidates=candidates, shown=candidates[:1])
    counter = itertools.count()
    everything = LineFilter(Which.ALL)

    async def first_page() -> None:
        await store.lines.page(await store.sessions.find(scope, "1"))

    return {
        "session": first_page,
        "session, all candidates": lambda: store.lines.page(session, everything),
        "list sessions": lambda: store.sessions.page(scope),
        "top": lambda: store.lines.top(scope),
        "search, common word": lambda: store.lines.search(scope, "night"),
        "search, no match": lambda: store.lines.search(scope, "xylophones"),
        "search all candidates, common word": lambda: store.lines.search(
            scope, "night", which=Which.ALL
        ),
        "search all candidates, no match": lambda: store.lines.search(
            scope, "xylophones", which=Which.ALL
        ),
        "find a message's line": lambda: store.lines.by_message(scope, 1),
        "vote": lambda: store.votes.add(line, next(counter)),
        "export as txt": lambda: export(store, session, Format.TXT),
        "export all candidates as csv": lambda: export(store, session, Format.CSV, only=everything),
        "store a clip": lambda: store.lines.add_clip(
            session, 1e5 + 10 * next(counter), 10, _HEARD, written
        ),
    }


async def _median_ms(job: Callable[[], Awaitable[Any]]) -> float:
    times = []
    for _ in range(REPEATS):
        start = time.perf_counter()
        await job()
        times.append(time.perf_counter() - start)
    return round(1000 * statistics.median(times), 1)


if __name__ == "__main__":
    print(json.dumps(asyncio.run(measure_store()), indent=1))
