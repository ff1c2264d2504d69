"""Each format is read back by a library that did not write it."""

import csv
import html
import io
import json
import random
import zipfile

import av
import pylrc
import pytest
import srt
import symusic
import webvtt
from markdown_it import MarkdownIt

from jamline.models.errors import UserError
from jamline.pipeline.exports import Format, export, parse_format
from jamline.pipeline.store import LineFilter, Scope, Which
from tests.sessions import ANA, SILENCE, SLUR, music, play, start, written

LINES = [
    (0, "Your coat still holds the door"),
    (10, 'Café, "déjà vu" 夜 🎸'),
    (3725.5, "An hour on"),
]
MARKUP = r"=1+1 <b>x</b> {\an8} *a* [b](c) [00:09.00] --> &amp; `d`"
TEXT_FORMATS = [format for format in Format if format is not Format.AUDIO]


@pytest.fixture
async def session(store):
    session = await start(store, name="Tuesday’s jam")
    for at, text in LINES:
        [line] = await store.lines.add_clip(session, at, 10, music(), written(text, "unshown"))
    await store.votes.add(line, ANA)
    await store.marks.add(session, 12.25, "that riff")
    return await store.sessions.get(Scope.host(), session.id)


async def exported(store, session, format, **options):
    [file] = await export(store, session, Format(format), **options)
    return file.data


def read_with_ffmpeg(data, format):
    with av.open(io.BytesIO(data), format=format) as container:
        cues = [packet for packet in container.demux() if packet.size]
        texts = [(float(cue.pts * cue.time_base), bytes(cue).decode().strip()) for cue in cues]
    return [(start, text) for start, text in texts if text]


def read_midi(data):
    score = symusic.Score.from_midi(data, ttype="second")
    return [
        (round(marker.time, 2), marker.text)
        for marker in score.markers
        if "riff" not in marker.text
    ]


def read_csv(data):
    return list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"))))


READERS = [
    ("csv", lambda data: [(float(row["start"]), row["text"]) for row in read_csv(data)]),
    ("json", lambda data: [(row["start"], row["text"]) for row in json.loads(data)["lines"]]),
    (
        "srt",
        lambda data: [(cue.start.total_seconds(), cue.content) for cue in srt.parse(data.decode())],
    ),
    ("srt", lambda data: read_with_ffmpeg(data, "srt")),
    ("vtt", lambda data: read_with_ffmpeg(data, "webvtt")),
    ("lrc", lambda data: read_with_ffmpeg(data, "lrc")),
    ("midi", read_midi),
]


@pytest.mark.parametrize(("format", "read"), READERS)
async def test_lines_read_back_at_their_times(store, session, format, read):
    assert read(await exported(store, session, format)) == LINES


async def test_audacity_labels_are_spans_and_marks_are_points(store, session):
    data = await exported(store, session, "audacity")
    rows = csv.reader(io.StringIO(data.decode()), delimiter="\t", quoting=csv.QUOTE_NONE)

    assert [(float(start), float(end), text) for start, end, text in rows][1:3] == [
        (10, 20, LINES[1][1]),
        (12.25, 12.25, "Mark: that riff"),
    ]


async def test_text_reads_as_takes_lines_and_marks(store, session):
    [file] = await export(store, session, Format.TXT)
    title, _, *body = file.data.decode().splitlines()

    assert (file.name, title) == ("jam-tuesdays-jam.txt", "Tuesday’s jam")
    assert body == [
        "",
        "Take 1 · wistful · 84 bpm · A minor",
        "   0:00  Your coat still holds the door  (wistful)",
        '   0:10  Café, "déjà vu" 夜 🎸  (wistful)',
        "   0:12  [Mark: that riff]",
        "",
        "Take 2 · wistful · 84 bpm · A minor",
        "1:02:05  An hour on  (wistful, 1 vote)",
    ]


async def test_markup_and_formulas_stay_text(store):
    session = await start(store, name="<i>[x]</i>")
    await play(store, session, MARKUP)

    async def text(format):
        return (await exported(store, session, format)).decode()

    page = MarkdownIt().render(await text("md"))
    assert html.escape(MARKUP, quote=False) in page
    assert "<h1>&lt;i&gt;[x]&lt;/i&gt;</h1>" in page
    assert read_csv(await exported(store, session, "csv"))[0]["text"] == "'" + MARKUP
    assert [html.unescape(cue.text) for cue in webvtt.from_string(await text("vtt"))] == [MARKUP]
    [cue] = srt.parse(await text("srt"))
    assert "<b>" not in cue.content
    assert cue.content.replace("\u2060", "") == MARKUP
    assert [row.time for row in pylrc.parse(await text("lrc")) if row.text] == [0]


async def test_no_slur_and_no_discord_id_leaves(store):
    session = await start(store, source=f"{SLUR}.wav", starter_id=ANA)
    await play(store, session, f"you {SLUR}", "clean")
    await store.lines.add_own(session, "mine", author_id=ANA)

    for format in TEXT_FORMATS:
        [file] = await export(store, session, format, only=LineFilter(Which.ALL))
        assert b"clean" in file.data
        assert SLUR.encode() not in file.data + file.name.encode()
        assert str(ANA).encode() not in file.data


async def test_a_take_keeps_the_recordings_times(store, session):
    document = json.loads(await exported(store, session, "json", only=LineFilter(take=2)))

    assert [len(document[part]) for part in ("takes", "clips", "marks", "lines")] == [1, 1, 0, 1]
    assert document["lines"][0]["start"] == 3725.5


async def test_a_session_without_lines_exports_in_every_format(store):
    session = await start(store)
    await store.lines.add_clip(session, 0, 10, SILENCE, written())

    files = {format: await exported(store, session, format) for format in TEXT_FORMATS}

    assert (
        read_csv(files["csv"])
        == json.loads(files["json"])["lines"]
        == read_midi(files["midi"])
        == []
    )


@pytest.mark.parametrize(("format", "read"), [READERS[0], READERS[1], READERS[-1]])
async def test_a_large_file_is_zipped_then_split_and_loses_no_line(store, format, read):
    session, chance = await start(store), random.Random(0)
    texts = [f"line {chance.getrandbits(128)}" for _ in range(300)]
    await store.lines.add_clip(session, 0, 10, music(), written(*texts, shown=300))
    whole = await exported(store, session, format)

    for limit, several in [(len(whole) - 1, False), (2500, True)]:
        files = await export(store, session, Format(format), most_bytes=limit)
        archives = [zipfile.ZipFile(io.BytesIO(file.data)) for file in files]
        assert (len(files) > 1) == several
        assert max(len(file.data) for file in files) <= limit
        found = [text for each in archives for _, text in read(each.read(each.namelist()[0]))]
        assert sorted(found) == sorted(texts)


def test_formats_as_people_type_them():
    assert [parse_format(text) for text in (" .MID", "Markdown", "audacity-labels")] == [
        "midi",
        "md",
        "audacity",
    ]
    with pytest.raises(UserError, match="txt, md, csv"):
        parse_format("docx")
