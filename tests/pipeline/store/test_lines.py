import asyncio
import random

import pytest

from jamline.models.errors import UserError
from jamline.models.lines import Written
from jamline.pipeline.store import LineFilter, NotFound, Origin, Scope, Which
from tests.sessions import (
    ANA,
    BEN,
    SERVER,
    SILENCE,
    SLUR,
    SPEECH,
    music,
    play,
    start,
    texts,
    written,
)

ALL = LineFilter(Which.ALL)
HERE = Scope.whole_server(SERVER)


async def test_every_candidate_is_stored_once_however_often_it_is_tried(store, session):
    clip = written("first", "second", "third", shown=2)
    tries = await asyncio.gather(
        *(store.lines.add_clip(session, 20, 10, music(), clip) for _ in range(3))
    )

    assert tries[0] == tries[1] == tries[2]
    assert texts(tries[0]) == ["first", "second"]
    stored = await store.lines.of(session, ALL)
    assert [(line.rank, line.score, line.shown) for line in stored] == [
        (1, 0.9, True),
        (2, 0.45, True),
        (3, 0.3, False),
    ]
    assert {(line.start, line.mood, line.take, line.clip_id) for line in stored} == {
        (20, "wistful", 1, 1)
    }
    assert [clip.heard for clip in await store.clips.of(session)] == [music()]
    session = await store.sessions.get(HERE, session.id)
    assert (session.seconds, session.shown) == (30, 2)


async def test_a_spare_is_shown_at_the_later_time_and_not_doubled(store, session):
    early = written("kept back", shown=0)
    await store.lines.add_clip(session, 0, 10, music(), early)
    later = Written(candidates=written("weaker").candidates, shown=early.candidates)

    [line] = await store.lines.add_clip(session, 10, 10, music(), later)

    assert (line.text, line.start, line.clip_id, line.shown) == ("kept back", 10, 1, True)
    assert await store.lines.add_clip(session, 10, 10, music(), later) == [line]
    assert texts(await store.lines.of(session, ALL)) == ["kept back", "weaker"]
    unstored = Written(shown=written("from a lost clip").candidates)
    assert texts(await store.lines.add_clip(session, 20, 10, music(), unstored)) == [
        "from a lost clip"
    ]


async def test_takes_split_at_pauses_but_not_at_a_word_or_a_skipped_clip(store, session):
    heard = [
        SILENCE,
        music(),
        SPEECH,
        music(),
        None,
        music("furious"),
        SILENCE,
        music("dreamy", 60),
        SPEECH,
        SPEECH,
        music(),
    ]
    for number, each in enumerate(heard):
        if each:
            await store.lines.add_clip(session, 10.0 * number, 10, each, Written())

    takes = await store.clips.takes(session)

    assert [(take.number, take.start, take.end, take.mood, take.bpm) for take in takes] == [
        (1, 10, 60, "wistful", 84),
        (2, 70, 80, "dreamy", 60),
        (3, 100, 110, "wistful", 84),
    ]
    assert await store.clips.summary(session, 2) == takes[1]
    with pytest.raises(NotFound, match="last take is number 3"):
        await store.clips.summary(session, 4)


async def test_filters_and_pages(store, session):
    lines = await play(store, session, *(f"line {number}" for number in range(12)))
    await store.lines.add_clip(session, 200, 10, music("furious"), written("rage", mood="furious"))
    await store.votes.add(lines[3], ANA)

    async def found(**only):
        return texts(await store.lines.of(session, LineFilter(**only)))

    assert await found(which=Which.VOTED) == ["line 3"]
    assert await found(mood="furious") == await found(take=2) == await found(minute=3) == ["rage"]
    assert await found(minute=1) == texts(lines[6:])
    assert await found(take=10**30) == await found(minute=10**400) == []
    last = await store.lines.page(session, number=99, size=5)
    assert (last.number, last.pages, last.total, texts(last)) == (
        3,
        3,
        13,
        ["line 10", "line 11", "rage"],
    )
    assert (await store.lines.page(session, ALL)).total == 25


async def test_more_lines_and_own_lines_join_the_session(store, session):
    first, _ = await play(store, session, "one", "two")
    more = written("like one", "also like one")
    assert await store.lines.add_more(first, more) == await store.lines.add_more(first, more)
    own = await store.lines.add_own(session, "  mine\n\x1b\x00 now ", author_id=ANA)

    assert await store.lines.add_own(session, "mine now", author_id=ANA) == own
    assert (own.text, own.start, own.origin, own.author_id) == ("mine now", 10, Origin.PLAYER, ANA)
    assert texts(await store.lines.of(session)) == ["one", "like one", "two", "mine now"]
    assert len(await store.lines.of(session, ALL)) == 7
    for text, complaint in [("", "in words"), ("la " * 100, "200 characters"), (SLUR, "reword")]:
        with pytest.raises(UserError, match=complaint):
            await store.lines.add_own(session, text)
    with pytest.raises(UserError, match="Swearing is off"):
        await store.lines.add_own(session, "oh shit", swearing=False)


async def test_votes_count_distinct_people_in_any_order(store, session):
    lines = await play(store, session, "a", "b", "c")
    chance, expected = random.Random(1), {line.id: set() for line in lines}
    for _ in range(60):
        line, voter = chance.choice(lines), chance.choice([ANA, BEN, str(ANA), "page"])
        adding = chance.random() < 0.6
        (expected[line.id].add if adding else expected[line.id].discard)(voter)
        changed = await (store.votes.add if adding else store.votes.remove)(line, voter)
        assert changed.votes == len(expected[line.id])
    assert await store.votes.cast_by(session, ANA) == {id for id in expected if ANA in expected[id]}


async def test_votes_at_once_and_after_downtime(store, session):
    [line] = await play(store, session, "a")
    await store.lines.set_message(line, 2**62)
    await asyncio.gather(*(store.votes.add(line, voter) for voter in [1, 2, 3, 3, 4, "page"]))

    assert (await store.lines.by_message(HERE, 2**62)).votes == 5
    assert (await store.votes.replace(line, [4, 9])).votes == 3
    assert (await store.votes.replace(line, [])).votes == 1


async def test_liked_best_and_top(store, session):
    one, two, _ = await play(store, session, "one", "two", "three")
    await store.lines.add_clip(session, 30, 10, music(), written("brilliant", score=0.99))
    assert texts(await store.lines.best(session, 1)) == ["brilliant"]
    await store.lines.add_own(session, "ours", author_id=ANA)
    for line, voter in [(two, ANA), (two, BEN), (one, ANA)]:
        await store.votes.add(line, voter)

    assert texts(await store.lines.liked(session)) == ["two", "one", "ours"]
    assert texts(await store.lines.best(session, 4)) == ["two", "one", "ours", "brilliant"]
    assert texts(await store.lines.top(HERE)) == ["two", "one"]
    assert texts(await store.lines.top(HERE, session=await start(store))) == []


async def test_search_reads_words_as_people_type_them(store, session):
    await play(store, session, "Don’t light the fire", "Café on fire", "Campfire smoke")
    await play(store, await start(store), "Fires at dawn")

    async def found(words, **options):
        return texts(await store.lines.search(HERE, words, **options))

    assert await found("FIRES") == ["Fires at dawn", "Café on fire", "Don’t light the fire"]
    assert await found("fire, cafe") == ["Café on fire"]
    assert await found("dont") == await found("don't") == ["Don’t light the fire"]
    assert (
        await found("f%e") == await found("'; DROP TABLE lines\x00") == await found("rival") == []
    )
    assert await found("rival 2", which=Which.ALL) == ["rival 2"]
    with pytest.raises(UserError, match="word or two"):
        await found("%")
