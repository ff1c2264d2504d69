import asyncio
import sqlite3
from contextlib import closing

import pytest

from jamline.models.errors import UserError
from jamline.models.hearing import EAR_RATE, Sound
from jamline.models.steering import Steering
from jamline.pipeline import jam as loop
from jamline.pipeline import jam_events, jam_keeper
from jamline.pipeline.decoding import decode
from jamline.pipeline.jam_events import (
    ClipHeard,
    Ended,
    LineShown,
    Marked,
    Notice,
    Paused,
    Steered,
    Topic,
    VoteChanged,
)
from jamline.pipeline.jams import Jams, Listening, Venue
from jamline.pipeline.services import open_services
from jamline.pipeline.settings import Settings
from jamline.pipeline.store import LineFilter, Origin, Scope, StoreUnavailable, Which, database
from tests.fakes import Band, FakeWorker, of_kind, play, silence, tone, until

FILE = Listening(live=False)
DISCORD = Venue(server_id=7, voice_channel_id=70, channel_id=70)


@pytest.fixture
async def services(monkeypatch):
    monkeypatch.setattr(database, "WAIT_SECONDS", 0.05)
    async with open_services(Settings(), worker=FakeWorker()) as services:
        yield services


async def listen(services, *parts, how=FILE, **steering):
    jam = await services.jams.start(play(*parts), Steering(**steering), how=how)
    return [event async for event in jam.subscribe()]


async def next_of(subscription, kind):
    async with asyncio.timeout(30):
        return await anext(event async for event in subscription if isinstance(event, kind))


async def test_every_candidate_is_stored_and_the_best_is_shown(services):
    events = await listen(services, tone(20), silence(10), tone(4))
    clips = of_kind(events, ClipHeard)
    assert [(clip.start, clip.seconds, len(clip.lines)) for clip in clips] == [
        (0, 10, 1),
        (10, 10, 1),
        (20, 10, 0),
        (30, 4, 1),
    ]
    session = events[-1].session
    assert (events[-1].error, session.seconds, session.shown) == (None, 34, 3)
    assert session.ended_at
    shown = [event.line for event in of_kind(events, LineShown)]
    assert shown == await services.store.lines.of(session)
    assert len(await services.store.lines.of(session, LineFilter(Which.ALL))) == 3 * 8
    assert len(services.worker.tasks[0].pcm) == 2 * 10 * EAR_RATE
    assert services.worker.tasks[-1].line_memory.shown == ("Line 1", "Line 9")
    assert not services.store.recordings.folder.exists()


async def test_a_last_clip_under_four_seconds_is_left_out(services):
    assert len(of_kind(await listen(services, tone(13.9)), ClipHeard)) == 1


@pytest.mark.parametrize(
    ("parts", "starts"),
    [
        ([tone(75)], [20, 50, 70]),
        ([tone(50)], [20, 40]),  # nothing says that its last clip is the last
        ([silence(10), tone(10), silence(30), tone(30)], [10, 70]),
    ],
)
async def test_a_slow_pace_shows_the_best_of_each_stretch_and_of_the_last(services, parts, starts):
    events = await listen(services, *parts, every=30)
    shown = [event.line for event in of_kind(events, LineShown)]
    assert [line.start for line in shown] == starts
    assert shown == await services.store.lines.of(events[-1].session)


async def test_with_no_lines_it_only_listens(services):
    [clip] = of_kind(await listen(services, tone(10), lines=0), ClipHeard)
    assert (clip.heard.sound, clip.candidates) == (Sound.MUSIC, 0)


async def test_a_seed_repeats_the_tasks(services):
    for seed in (1, 1, 2):
        await listen(services, tone(10), how=Listening(live=False, seed=seed))
    first, again, other = services.worker.tasks
    assert first == again != other


async def test_a_note_is_said_once_until_the_steering_changes(services):
    services.worker.note = "Nothing fitted."
    band = Band()
    jam = await services.jams.start(band, Steering())
    everything, progress = jam.subscribe(), jam.subscribe()
    for clip in range(4):
        if clip == 2:
            await jam.steer(jam.steering.changed(theme="rain"))
        await band.play(tone(10))
        await next_of(progress, ClipHeard)
    ended = await jam.stop()
    events = [event async for event in everything]
    assert [type(each) for each in of_kind(events, Notice | Steered)] == [Notice, Steered, Notice]
    assert [task.steering.theme for task in services.worker.tasks] == ["", "", "rain", "rain"]
    assert ended.session.steering.theme == "rain"


async def test_a_silent_minute_is_mentioned_once(services):
    band = Band()
    jam = await services.jams.start(band, Steering())
    everything, progress = jam.subscribe(), jam.subscribe()
    for part in [silence(10)] * 5 + [tone(10)] + [silence(10)] * 14:
        await band.play(part)
        await next_of(progress, ClipHeard)
    await jam.stop()
    events = of_kind([event async for event in everything], ClipHeard | Notice)
    assert of_kind(events, Notice) == [events[11]]
    assert events[11].topic is Topic.NOTHING_HEARD


async def test_paused_audio_is_neither_heard_nor_recorded_and_time_runs_on(services, tmp_path):
    band = Band()
    jam = await services.jams.start(band, Steering(), record=True)
    everything, progress = jam.subscribe(), jam.subscribe()
    await jam.pause()
    await band.play(tone(10))
    await next_of(progress, ClipHeard)
    await jam.resume()
    await band.play(tone(12))
    mark = await jam.mark("that riff", author_id=5)
    session = (await jam.stop()).session
    events = [event async for event in everything]
    assert of_kind(events, Paused | Marked) == [Paused(True), Paused(False), Marked(mark)]
    assert (mark.at, len(services.worker.tasks)) == (22, 1)
    assert [event.line.start for event in of_kind(events, LineShown)] == [10]
    [kept] = await services.store.recordings.cut(session)
    (tmp_path / "mix.opus").write_bytes(kept)
    mix = memoryview(b"".join(decode(tmp_path / "mix.opus"))).cast("h")
    assert len(mix) / 48_000 == pytest.approx(22, abs=0.1)
    assert max(mix[:470_000]) < 10 and max(mix[490_000:500_000]) > 5000
    with pytest.raises(UserError, match="has ended"):
        await jam.mark()


async def test_votes_and_own_lines_teach_only_their_own_jam(services):
    jams, band, other_band = services.jams, Band(), Band()
    jam = await jams.start(band, Steering(), DISCORD)
    other = await jams.start(other_band, Steering(), Venue(server_id=8))
    events = jam.subscribe()
    await band.play(tone(10))
    line = (await next_of(events, LineShown)).line
    for voter in (1, 1, 2):
        await jams.vote(line, voter)
    assert [(await next_of(events, VoteChanged)).line.votes for _ in range(3)] == [1, 1, 2]
    own = await jams.add(jam.session, "My own  line", author_id=1)
    assert (await next_of(events, LineShown)).line == own
    await band.play(tone(10))
    await next_of(events, ClipHeard)
    assert services.worker.tasks[-1].line_memory.liked == (line.text, "My own line")
    await jams.replace_votes(line, [])
    assert jam.mind.lines.liked == ("My own line",)
    await other_band.play(tone(10))
    await other.stop()
    assert services.worker.tasks[-1].line_memory.liked == ()


@pytest.mark.parametrize("text", ["la " * 100, "this shit again", " ", "go kill yourself"])
async def test_a_players_line_is_checked(services, text):
    session = (await listen(services, tone(10)))[-1].session
    with pytest.raises(UserError):
        await services.jams.add(session, text)
    assert len(await services.store.lines.of(session)) == 1


async def test_more_works_after_the_jam_and_knows_what_was_shown(services):
    events = await listen(services, tone(20), theme="rain")
    line = of_kind(events, LineShown)[1].line
    more = await services.jams.more(line, follow=True)
    assert [(each.origin, each.start) for each in more] == [(Origin.MORE, 10)] * 3
    task = services.worker.tasks[-1]
    assert (task.text, task.follow, task.steering.theme) == (line.text, True, "rain")
    assert task.line_memory.shown == ("Line 1", "Line 9")
    services.worker.finished, services.worker.note = 0, "No rhyme."
    with pytest.raises(UserError, match="No rhyme"):
        await services.jams.more(line)


async def test_a_server_has_one_jam_at_a_time(services):
    starts = (services.jams.start(Band(), Steering(), DISCORD) for _ in range(2))
    jam, refusal = await asyncio.gather(*starts, return_exceptions=True)
    assert "already going" in str(refusal)
    assert services.jams.of_server(7) is jam
    await jam.stop()
    assert services.jams.of_server(7) is None
    assert [type(event) async for event in jam.subscribe()] == [Ended]


async def test_after_a_restart_time_lines_votes_and_a_pause_carry_on(services):
    band = Band()
    jam = await services.jams.start(band, Steering(theme="rain"), DISCORD)
    events = jam.subscribe()
    await band.play(tone(15))
    await services.jams.vote((await next_of(events, LineShown)).line, 1)
    await jam.pause()
    await services.jams.close()
    assert (await next_of(events, Ended)).suspended

    [session] = await services.store.sessions.unfinished()
    jam = await Jams(services.store, services.worker).resume(session, band := Band())
    assert jam.paused
    await jam.resume()
    await band.play(tone(10))
    await jam.stop()
    task = services.worker.tasks[-1]
    assert (task.line_memory.shown, task.line_memory.liked) == (("Line 1", "Line 9"), ("Line 1",))
    assert task.steering.theme == "rain"
    assert [line.start for line in await services.store.lines.of(session)] == [0, 10, 15]
    assert await services.store.sessions.unfinished() == []


async def test_a_restart_keeps_what_was_recorded_while_the_models_were_failing(services, tmp_path):
    services.worker.failures = [UserError("The models failed.")] * 2
    await services.jams.start(band := Band(), Steering(), DISCORD, record=True)
    await band.play(tone(20))
    await services.jams.close()

    [session] = await services.store.sessions.unfinished()
    jam = await Jams(services.store, services.worker).resume(session, band := Band())
    events = jam.subscribe()
    await band.play(tone(5))
    await jam.stop()
    assert of_kind([event async for event in events], Notice) == []
    assert [line.start for line in await services.store.lines.of(session)] == [20]
    [kept] = await services.store.recordings.cut(session)
    (tmp_path / "mix.opus").write_bytes(kept)
    assert len(b"".join(decode(tmp_path / "mix.opus"))) / 96_000 == pytest.approx(25, abs=0.1)


async def test_a_slow_worker_never_holds_up_live_audio_and_stale_clips_are_skipped(
    services, monkeypatch
):
    monkeypatch.setattr(loop, "DEADLINE_SECONDS", 0.3)
    monkeypatch.setattr(loop, "STALE_SECONDS", 0.2)
    services.worker.delay_s, band = 600, Band()
    jam = await services.jams.start(band, Steering())
    everything = jam.subscribe()
    await band.play(tone(10))
    await until(lambda: services.worker.tasks)
    await band.play(tone(10) * 20)
    assert jam.position == 210
    await asyncio.sleep(0.4)
    monkeypatch.undo()
    services.worker.delay_s = 0
    await band.play(tone(10))
    await jam.stop()
    events = [event async for event in everything]
    assert [notice.topic for notice in of_kind(events, Notice)] == [Topic.BEHIND]
    assert [clip.start for clip in of_kind(events, ClipHeard)] == [210]


async def test_a_recording_waits_for_a_slow_worker_and_is_read_no_faster(services, monkeypatch):
    monkeypatch.setattr(loop, "STALE_SECONDS", 0)
    services.worker.delay_s = 0.02
    jam = await services.jams.start(play(*[tone(10)] * 12), Steering(), how=FILE)
    ahead = [
        jam.position - 10 * len(services.worker.tasks)
        async for event in jam.subscribe()
        if isinstance(event, ClipHeard)
    ]
    assert len(ahead) == 12
    assert max(ahead) <= 30


async def test_a_failing_worker_costs_a_jam_one_clip_but_ends_a_recording(services):
    services.worker.failures = [UserError("The models failed.")]
    events = await listen(services, tone(20), how=Listening())
    assert of_kind(events, Notice) == [Notice(Topic.MODELS, "The models failed.")]
    assert (events[-1].error, events[-1].session.shown) == (None, 1)
    services.worker.failures = [UserError("The models failed.")]
    events = await listen(services, tone(60))
    assert events[-1].error == "The models failed."
    assert events[-1].session.ended_at


async def test_when_the_audio_fails_what_came_before_is_kept(services):
    async def audio():
        yield tone(15)
        raise RuntimeError("a secret detail")

    ended = await (await services.jams.start(audio(), Steering())).ended()
    assert (ended.error, ended.session.shown) == (loop.FAILED, 2)


async def test_a_locked_database_delays_lines_and_votes_but_loses_none(services, monkeypatch):
    monkeypatch.setattr(jam_keeper, "_BRIEF_SECONDS", 0.1)
    band = Band()
    jam = await services.jams.start(band, Steering())
    everything, progress = jam.subscribe(), jam.subscribe()
    await band.play(tone(10))
    line = (await next_of(progress, LineShown)).line
    with closing(sqlite3.connect(services.store.database.file)) as intruder:
        intruder.execute("BEGIN IMMEDIATE")
        votes = [(1, True), (2, True), (1, False)]
        voting = asyncio.gather(*(services.jams.vote(line, who, up=up) for who, up in votes))
        await band.play(tone(30))
        await jam.steer(Steering(theme="rain"))
        await until(lambda: len(services.worker.tasks) == 4)
        assert await next_of(progress, Notice | LineShown) == Notice(
            Topic.DATABASE, jam_keeper.AWAY
        )
    await voting
    session = (await jam.stop()).session
    events = [event async for event in everything]
    stored = await services.store.lines.of(session)
    assert [event.line.id for event in of_kind(events, LineShown)] == [each.id for each in stored]
    assert [(each.start, each.votes) for each in stored] == [(0, 1), (10, 0), (20, 0), (30, 0)]
    assert [each.text for each in of_kind(events, Notice)] == [jam_keeper.AWAY, jam_keeper.BACK]
    assert session.steering.theme == "rain"


async def test_a_jam_outlasts_a_restart_of_postgresql(postgres, postgres_url):
    async with open_services(Settings(database_url=postgres_url), worker=FakeWorker()) as services:
        jam = await services.jams.start(band := Band(), Steering())
        events = jam.subscribe()
        await asyncio.to_thread(postgres.stop)
        try:
            await band.play(tone(20))
            await until(lambda: len(services.worker.tasks) == 2)
        finally:
            await asyncio.to_thread(postgres.start)
        session = (await jam.stop()).session
        shown = [event.line async for event in events if isinstance(event, LineShown)]
        assert shown == await services.store.lines.of(session)
        assert len(await services.store.lines.of(session, LineFilter(Which.ALL))) == 2 * 8


async def test_a_commit_whose_answer_is_lost_doubles_nothing(services, monkeypatch):
    add_clip, losses = services.store.lines.add_clip, [StoreUnavailable("Away.")]

    async def unlucky(*arguments):
        lines = await add_clip(*arguments)
        if losses:
            raise losses.pop()
        return lines

    monkeypatch.setattr(services.store.lines, "add_clip", unlucky)
    events = await listen(services, tone(10))
    assert len(of_kind(events, LineShown)) == 1
    assert len(await services.store.lines.of(events[-1].session, LineFilter(Which.ALL))) == 8


async def test_deleting_its_session_ends_a_jam(services):
    jam = await services.jams.start(band := Band(), Steering())
    await services.store.sessions.delete(jam.session)
    await band.play(tone(10))
    assert "deleted" in (await jam.ended()).error
    assert (await services.store.sessions.page(Scope.host())).total == 0


async def test_a_subscriber_that_never_reads_keeps_only_the_newest_events(services, monkeypatch):
    monkeypatch.setattr(jam_events, "MOST_UNREAD", 3)
    jam = await services.jams.start(play(tone(50)), Steering(), how=FILE)
    idle = jam.subscribe()
    await jam.ended()
    assert [type(event) async for event in idle] == [ClipHeard, LineShown, Ended]
