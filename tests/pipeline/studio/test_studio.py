import pytest

from jamline.models.errors import UserError
from jamline.models.genres import Genre
from jamline.pipeline.store import NotFound, Scope
from jamline.pipeline.studio import Asker, SongFormat, Source, Studio
from jamline.pipeline.tasks import Lane
from tests.fakes import FakeWorker
from tests.pipeline.studio.fakes import ANSWERS
from tests.sessions import ANA, BEN, SERVER, SLUR, play, start


@pytest.fixture
def worker():
    return FakeWorker(answers=ANSWERS)


@pytest.fixture
def studio(store, worker):
    return Studio(store, worker)


@pytest.fixture
async def draft(studio):
    return await studio.write(Asker(), genre="folk")


@pytest.fixture
async def jam(store):
    """Two takes; the band liked a line of each, and the second's better."""
    session = await start(store)
    first, _ = await play(store, session, "Rain on the amp", "Nobody liked this")
    [second] = await play(store, session, "Your coat still holds the door", first=9)
    for line, voter in [(first, ANA), (second, ANA), (second, BEN)]:
        await store.votes.add(line, voter)
    return session


async def test_a_song_is_built_around_the_voted_lines_in_the_jams_mood(studio, worker, jam):
    draft = await studio.write(Asker(SERVER), genre="Hip-Hop + folk", source=Source(jam))
    [task] = worker.tasks
    assert task.lane is Lane.STUDIO
    assert task.order.kept == ("Your coat still holds the door", "Rain on the amp")
    assert (task.order.mood, task.order.genres) == ("wistful", (Genre.RAP, Genre.FOLK))
    assert "{key: Am}\n{tempo: 84}" in draft.export(SongFormat.CHORDPRO)


async def test_a_take_a_hook_or_chosen_lines_narrow_it(studio, worker, jam):
    await studio.write(Asker(SERVER), source=Source(jam, 1), hook="My hook")
    await studio.write(Asker(SERVER), source=Source(jam), lines=["one", "two"])
    kept = [task.order.kept for task in worker.tasks]
    assert kept == [("My hook", "Rain on the amp"), ("one", "two")]


async def test_a_cover_is_drawn_from_its_songs_take(studio, worker, jam):
    draft = await studio.write(Asker(SERVER), source=Source(jam, 1))
    cover = await studio.cover(Asker(SERVER), draft=draft, style="poster")
    order = worker.tasks[-1].order
    assert (order.title, order.key, order.bpm) == ("Last Ferry", "A minor", 84)
    assert order.moments == ((-0.1, -0.4),) * 2
    assert cover.summary in draft.song.sung_texts and cover.png.startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("wishes", "complaint"),
    [
        ({"genre": "polka"}, "not a genre"),
        ({"mood": "meh"}, "one of these moods"),
        ({"start": "..."}, "in words"),
        ({"start": "la " * 100}, "200 characters"),
        ({"start": f"you {SLUR}"}, "reword"),
        ({"hook": "oh shit"}, "Swearing is off"),
        ({"lines": [f"line {n}" for n in range(13)]}, "at most 12"),
    ],
)
async def test_bad_wishes_never_reach_the_worker(studio, worker, wishes, complaint):
    with pytest.raises(UserError, match=complaint):
        await studio.write(Asker(SERVER), **wishes)
    assert worker.tasks == []


async def test_each_change_is_a_version_that_can_come_back(studio, draft):
    changed = await studio.lock(draft, "9, 11–12")
    changed = await studio.rewrite(changed, "v2")
    assert changed.song.sections[2].texts[:2] == [draft.song.lines[8].text, "New line 2"]
    changed = await studio.replace(changed, 5, (await studio.alternatives(changed, 5))[1])
    assert changed.export(SongFormat.TEXT).count("Other line 2") == 2  # in both choruses
    restored = await studio.restore(changed, 1)
    assert restored.song == draft.song
    assert [each.record.note for each in await studio.versions(restored)] == [
        *("Written", "Changed locks", "Rewrote Verse 2", "Replaced line 5"),
        "Went back to version 1",
    ]


async def test_locks_hold_and_stale_changes_are_refused(studio, draft):
    locked = await studio.lock(draft, "chorus")
    assert locked.song.locked == {5, 6, 7, 8}
    for complaint, change in {
        "no unlocked line": studio.rewrite(locked, "chorus"),
        "is locked": studio.replace(locked, 5, "no"),
        "Verse 1, Chorus, Verse 2": studio.rewrite(locked, "verse"),
        "numbered 1 to 12": studio.lock(locked, "1-999999999"),
        "changed meanwhile": studio.replace(draft, 1, "too late"),
    }.items():
        with pytest.raises(UserError, match=complaint):
            await change


async def test_editing_keeps_locks_and_reads_the_heading(studio, draft):
    draft = await studio.lock(draft, "2")
    assert await studio.edit(draft, "\ufeff" + draft.editable.replace("\n", " \r\n")) == draft
    text = draft.editable.replace("Last Ferry", "Pier\nKey: bbm\nTempo: 96")
    song = (await studio.edit(draft, text.replace("I waited", "New\x1b first\nI waited"))).song
    assert (song.title, song.key, song.bpm, song.locked) == ("Pier", "Bb minor", 96, {3})
    assert song.lines[0].text == "New first"


@pytest.mark.parametrize("text", ["", "[Chorus]", "la\n" * 101, f"a\n{SLUR}", "T\nKey: H\n\na\nb"])
async def test_a_bad_edit_changes_nothing(studio, draft, text):
    with pytest.raises(UserError):
        await studio.edit(draft, text)
    assert await studio.find(Scope.local(), "latest") == draft


async def test_songs_are_found_by_title_or_number_within_a_scope(studio, draft):
    assert await studio.find(Scope.local(), "ferry") == await studio.find(Scope.local(), "#1")
    with pytest.raises(NotFound):
        await studio.find(Scope.whole_server(SERVER), "1")
    await studio.write(Asker())
    with pytest.raises(UserError, match="Several songs"):
        await studio.find(Scope.local(), "Last Ferry")
