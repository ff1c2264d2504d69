import io
import wave

import av
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from jamline.models.errors import UserError
from jamline.pipeline.audio import BYTES_A_SECOND, RATE
from jamline.pipeline.clips import Slicer
from jamline.pipeline.decoding import check_recording, decode


def save(path, codec, rate, layout="stereo", seconds=5, picture=None, format=None):
    """A 440 Hz tone in the last channel only, as from one input of a recorder."""
    with av.open(path, "w", format=format) as container:
        if picture:
            video = container.add_stream(picture, rate=1, width=16, height=16)
            if picture == "png":
                video.pix_fmt = "rgb24"
                video.disposition = av.stream.Disposition.attached_pic
        stream = container.add_stream(codec, rate=rate, layout=layout)
        if picture:
            image = av.VideoFrame.from_ndarray(np.zeros((16, 16, 3), np.uint8))
            container.mux([*video.encode(image), *video.encode(None)])
        samples = np.zeros((seconds * rate, stream.layout.nb_channels), np.float32)
        samples[:, -1] = 0.5 * np.sin(2 * np.pi * 440 * np.arange(len(samples)) / rate)
        frame = av.AudioFrame.from_ndarray(samples.reshape(1, -1), format="flt", layout=layout)
        frame.rate, frame.pts = rate, 0
        container.mux([*stream.encode(frame), *stream.encode(None)])
    return path


def read(path):
    return np.frombuffer(b"".join(decode(path)), np.int16)


def pitch(samples):
    return np.abs(np.fft.rfft(samples[RATE : 2 * RATE])).argmax()


@pytest.mark.parametrize(
    ("name", "codec", "rate", "layout", "picture"),
    [
        ("take 1: café.WAV", "pcm_s24le", 96_000, "stereo", None),
        ("phone.wav", "pcm_u8", 8000, "mono", None),
        ("desk.wav", "pcm_f32le", 44_100, "7.1", None),
        ("a.aiff", "pcm_s16be", 44_100, "stereo", None),
        ("a.flac", "flac", 22_050, "5.1", None),
        ("cover.mp3", "mp3", 44_100, "stereo", "png"),
        ("memo.m4a", "aac", 44_100, "mono", None),
        ("a.ogg", "libopus", 48_000, "stereo", None),
        ("a.webm", "libopus", 48_000, "mono", None),
        ("video.mp4", "aac", 48_000, "stereo", "mpeg4"),
    ],
)
def test_what_musicians_save_keeps_its_pitch_and_length(
    tmp_path, name, codec, rate, layout, picture
):
    saved = save(str(tmp_path / f"x{name[name.index('.') :]}"), codec, rate, layout, 5, picture)
    samples = read((tmp_path / saved).rename(tmp_path / name))
    assert pitch(samples) == 440
    assert len(samples) / RATE == pytest.approx(5, abs=0.07)


def test_joined_files_of_different_rates_under_a_wrong_name_are_read_whole(tmp_path):
    parts = [
        save(io.BytesIO(), "mp3", rate, layout, format="mp3").getvalue()
        for rate, layout in ((44_100, "stereo"), (32_000, "mono"))
    ]
    (tmp_path / "joined.wav").write_bytes(b"".join(parts))
    samples = read(tmp_path / "joined.wav")
    assert len(samples) / RATE == pytest.approx(10, abs=0.3)
    assert pitch(samples[6 * RATE :]) == 440


def test_a_recording_cut_short_by_a_flat_battery_is_read_as_far_as_it_goes(tmp_path):
    for name, codec in (("a.wav", "pcm_s16le"), ("a.flac", "flac")):
        path = tmp_path / name
        save(str(path), codec, 48_000, seconds=10)
        path.write_bytes(path.read_bytes()[: path.stat().st_size * 6 // 10 + 1])
        assert len(read(path)) / RATE == pytest.approx(6, abs=0.5)


def test_what_cannot_be_heard_is_named_with_its_cause(tmp_path):
    (tmp_path / "empty.wav").touch()
    (tmp_path / "notes.mp3").write_text("verse one\n" * 500)
    with wave.open(str(tmp_path / "header.wav"), "w") as header:
        header.setparams((1, 2, 8000, 0, "NONE", ""))
    save(str(tmp_path / "blip.wav"), "pcm_s16le", 8000, seconds=3)
    save(str(tmp_path / "other.mp3"), "mp3", 44_100)
    (tmp_path / "list.txt").write_text("ffconcat version 1.0\nfile other.mp3\n")
    causes = dict.fromkeys(["empty.wav", "notes.mp3", "header.wav", "list.txt"], "holds no audio")
    causes |= {"blip.wav": "too short", "missing.wav": "No such file", ".": "not a file"}
    for name, cause in causes.items():
        with pytest.raises(UserError, match=cause):
            check_recording(tmp_path / name)


@settings(derandomize=True, deadline=None, max_examples=25)
@given(st.lists(st.integers(0, 25 * BYTES_A_SECOND), max_size=6))
def test_clips_are_the_same_however_the_audio_arrives(sizes):
    audio, slicer, clips = np.random.default_rng(0).bytes(sum(sizes)), Slicer(30), []
    for end, size in zip(np.cumsum(sizes), sizes, strict=True):
        clips += slicer.push(audio[end - size : end])
    assert {clip.seconds for clip in clips} <= {10}
    clips.append(slicer.cut())
    assert [clip.start for clip in clips] == [30 + 10 * index for index in range(len(clips))]
    assert b"".join(clip.pcm for clip in clips) == audio[: len(audio) // 2 * 2]
