import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from jamline.models.errors import UserError
from jamline.training.lyricjam.timed_lyrics import read_timed_lyrics

EXPECTED = [(1.5, "Café lights are low"), (62.25, "Don’t wait & see")]
FORMS = {
    "lrc": "[ti:Song]\n[ar:Band]\n\n[00:01.50]Café lights are low\n[01:02.25] Don’t wait & see\n",
    "lrc out of order": "[1:02:25]Don’t wait & see\n[00:01,500]Café lights are low\n[00:30]\n",
    "lrc with offset": "[offset:+500]\n[00:02]Café lights are low\n[00:01:02.75]Don’t wait & see",
    "lrc by word": "[00:01.50]<00:01.50>Café <00:02.00>lights are[00:03.00] low\n"
    "[00:50.00](Chorus)\n[01:02.25]F: Don’t wait & see",
    "srt": "1\n00:00:01,500 --> 00:00:04,000\n<i>Café lights are low</i>\n\n"
    "2\n00:01:02,250 --> 00:01:05,000\n{\\an8}- Don’t wait & see\n",
    "srt without gaps": "1\n0:00:01.5-->0:00:04.0\nCafé lights are low\n"
    "2\n00:01:02,250 --> 00:01:05,000\n\nDon’t wait & see\n",
    "vtt": "WEBVTT\n\nNOTE by us\n\nfirst\n00:01.500 --> 00:04.000 align:start\n"
    "<v Ana>Café lights are low\n\n00:10.000 --> 00:20.000\n[Music]\n\n00:21.000 --> 00:22.000\n\n"
    "last\n01:02.250 --> 01:05.000\nDon’t wait &amp; see\n\nNOTE the end\n",
}


def read(folder, content):
    (folder / "song.lrc").write_bytes(content)
    return read_timed_lyrics(folder / "song.lrc")


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(
    ("encoding", "newline"),
    [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("cp1252", "\r")],
)
def test_every_way_of_saving_reads_alike(tmp_path, form, encoding, newline):
    lines = read(tmp_path, FORMS[form].replace("\n", newline).encode(encoding))
    assert [(line.start, line.text) for line in lines] == EXPECTED


def test_a_chorus_with_several_times_is_sung_at_each(tmp_path):
    lines = read(tmp_path, b"[00:10.00][01:00.00]Come home\n[00:14.00]Verse words")
    assert [(line.start, line.end) for line in lines] == [(10, 14), (14, 24), (60, 70)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "no timed lines"),
        (b"Just the words\nwith no times", "no timed lines"),
        (b"[00:01.00]Fine\n[00:1O.00]Typo", "Line 2"),
        (b"1\n00:00:05,000 --> 00:00:01,000\nBackwards", "ends before it starts"),
        (b"00:00:01,000 --> 00:00:02,000\nFine\n\n00:00:03,000 --> soon\nVague", "Line 4"),
    ],
)
def test_a_fault_is_named(tmp_path, content, message):
    with pytest.raises(UserError, match=message):
        read(tmp_path, content)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    st.lists(st.sampled_from(["[00:01.5]", "0:1 --> 0:2", "\n", "la ", "<", "[", "]", "9", ":"]))
)
def test_any_text_gives_ordered_lines_or_a_message(tmp_path_factory, parts):
    try:
        lines = read(tmp_path_factory.mktemp("lyrics"), "".join(parts).encode())
    except UserError as error:
        assert "song.lrc" in str(error)
    else:
        assert all(0 <= line.start <= line.end and line.text for line in lines)
