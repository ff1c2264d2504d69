import io
import shutil

import numpy as np
import pytest
import soundfile

from jamline.models.errors import UserError
from jamline.pipeline import recordings
from jamline.pipeline.audio import RATE
from tests.sessions import play, start, tone


def listen(data):
    """Read by libsndfile, which did not write it."""
    samples, rate = soundfile.read(io.BytesIO(data))
    assert rate == RATE
    return samples


def pitches(data):
    """The pitch in the middle of each second, or 0 for silence."""
    samples = listen(data)
    middles = [
        samples[at + RATE // 4 :][: RATE // 2]
        for at in range(0, len(samples) - RATE * 3 // 4, RATE)
    ]
    return [
        2 * int(np.abs(np.fft.rfft(part)).argmax()) if part.std() > 0.01 else 0 for part in middles
    ]


@pytest.fixture
async def session(store):
    return await start(store, recording=True)


async def record(store, session, seconds):
    """Second n sounds at 200 + 10 n hertz."""
    recorder = await store.recordings.recorder(session)
    for second in seconds:
        await recorder.write(second, tone(200 + 10 * second, 1))
    return recorder


async def test_a_line_plays_back_with_its_own_music(store, session):
    await (await record(store, session, range(33))).close()
    *_, line = await play(store, session, "a", "b", "c")

    assert pitches(await store.recordings.excerpt(session, line)) == list(range(380, 520, 10))


async def test_a_pause_reads_back_as_silence_and_the_clock_holds(store, session):
    await (await record(store, session, [1, 2, 5])).close()
    await (await record(store, session, [7])).close()

    [mix] = await store.recordings.cut(session)

    assert pitches(mix) == [0, 210, 220, 0, 0, 250, 0, 270]
    onset = np.flatnonzero(np.abs(listen(mix)[RATE * 13 // 2 :]) > 0.05)[0] / RATE
    assert onset == pytest.approx(0.5, abs=0.02)


async def test_a_crash_loses_two_seconds_at_most_and_the_jam_can_resume(store, session):
    crashed = await record(store, session, range(6))
    [part] = store.recordings.folder.rglob("*.opus")
    on_disk = part.read_bytes()
    await crashed.close()
    part.write_bytes(on_disk + b"OggS\x00half a page")
    part.with_name(f"{7 * RATE:012}.opus").touch()
    await (await record(store, session, [8])).close()

    heard = pitches((await store.recordings.cut(session))[0])

    assert heard[:4] + heard[6:] == [200, 210, 220, 230, 0, 0, 280]


async def test_a_long_mix_is_split_into_files_that_each_play(store, session):
    await (await record(store, session, range(10))).close()

    files = await store.recordings.cut(session, most_bytes=20_000)

    assert len(files) > 2
    assert max(map(len, files)) <= 20_000
    assert sum(len(listen(file)) for file in files) / RATE == pytest.approx(10, abs=0.1)


async def test_recording_stops_at_the_limit_and_keeps_what_it_has(store, session):
    store.recordings.options.recording_mb = 0.02
    recorder = await record(store, session, range(12))

    assert "size limit" in recorder.stopped
    assert 2 <= len(pitches((await store.recordings.cut(session))[0])) <= 6
    with pytest.raises(UserError, match="does not reach"):
        await store.recordings.cut(session, 10, 20)


async def test_missing_audio_is_explained(store, session):
    recorder = await record(store, session, [0])
    shutil.rmtree(store.recordings.folder)
    await recorder.write(1, tone(200, 1))

    assert "deleted" in recorder.stopped
    with pytest.raises(UserError, match="kept for 30 days"):
        await store.recordings.cut(session)
    with pytest.raises(UserError, match="No audio was kept"):
        await store.recordings.cut(await start(store))


async def test_a_recording_in_progress_is_deleted_where_open_files_cannot_be(
    store, session, monkeypatch
):
    opened, create, remove = [], recordings.create_private_file, shutil.rmtree

    def create_and_note(path):
        opened.append(create(path))
        return opened[-1]

    def remove_as_windows_does(folder, **options):
        if all(file.closed for file in opened):
            remove(folder, **options)

    monkeypatch.setattr(recordings, "create_private_file", create_and_note)
    monkeypatch.setattr(shutil, "rmtree", remove_as_windows_does)
    recorder = await record(store, session, range(3))
    await store.recordings.delete(session.recording_key)
    await recorder.write(3, tone(200, 1))

    assert opened and not store.recordings.has(session)
    assert "deleted" in recorder.stopped
