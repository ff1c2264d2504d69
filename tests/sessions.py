"""Fills a store with small, known sessions."""

import codecs

import numpy as np

from jamline.models.hearing import Heard
from jamline.models.lines import Candidate, Written
from jamline.models.steering import Steering
from jamline.pipeline.audio import RATE
from jamline.pipeline.store.tables import metadata

SERVER, VOICE, CHAT, ANA, BEN = (2**62 + number for number in range(5))  # as large as Discord's
SLUR = codecs.decode("snttbg", "rot13")
SILENCE, SPEECH = Heard(sound="silence"), Heard(sound="speech")


def music(mood="wistful", bpm=84.0):
    return Heard(sound="music", valence=-0.1, arousal=-0.4, mood=mood, bpm=bpm, key="A minor")


def written(*texts, shown=1, mood="wistful", score=0.9):
    """Best first."""
    candidates = tuple(
        Candidate(text=text, mood=mood, score=score / rank) for rank, text in enumerate(texts, 1)
    )
    return Written(candidates=candidates, shown=candidates[:shown])


async def start(store, server=SERVER, **options):
    channels = {"voice_channel_id": VOICE, "channel_id": CHAT} if server else {}
    return await store.sessions.start(server, Steering(), **channels | options)


async def play(store, session, *texts, first=0):
    """A clip for each text, which is shown beside an unshown rival. Returns the shown lines."""
    lines = []
    for number, text in enumerate(texts, first):
        clip = written(text, f"rival {number}")
        lines += await store.lines.add_clip(session, 10.0 * number, 10, music(), clip)
    return lines


def texts(lines):
    return [line.text for line in getattr(lines, "items", lines)]


def tone(hertz, seconds):
    return (
        (9000 * np.sin(2 * np.pi * hertz * np.arange(int(RATE * seconds)) / RATE))
        .astype("<i2")
        .tobytes()
    )


async def full_session(store, server=SERVER):
    session = await start(store, server, starter_id=ANA, recording=True)
    [line] = await play(store, session, "the bot's line")
    own = await store.lines.add_own(session, "xylophone of mine", author_id=ANA)
    for each, voter in [(line, ANA), (line, BEN), (own, BEN)]:
        await store.votes.add(each, voter)
    await store.marks.add(session, 3, "here", author_id=ANA)
    await store.drafts.create(server, "Song", {}, session=session, author_id=ANA)
    await store.links.create(session)
    await store.sessions.add_recorded_players(session, [ANA, BEN])
    recorder = await store.recordings.recorder(session)
    await recorder.write(0, tone(440, 0.2))
    await recorder.close()
    return await store.sessions.end(session)


async def dump(store):
    rows = {
        table.name: await store.database.rows(table.select().order_by(*table.primary_key))
        for table in metadata.sorted_tables
    }
    return {name: found for name, found in rows.items() if found}
