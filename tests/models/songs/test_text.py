import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from jamline.models.songs.schemes import holds, scheme_of
from jamline.models.songs.song import Kind, SongLine
from jamline.models.songs.text import as_chordpro, as_text, read_lyrics, sum_up
from jamline.models.songs.titles import title_from
from tests.pipeline.studio.fakes import ferry_song


@pytest.mark.parametrize("repeats", [True, False])
def test_text_reads_back_as_the_same_song(repeats):
    song = ferry_song(key="A minor", bpm=84.2)
    lyrics = read_lyrics(as_text(song, repeats=repeats))
    assert (lyrics.sections, lyrics.order) == (song.sections, (0, 1, 2, 1))
    assert lyrics.facts == {"title": "Last Ferry", "key": "A minor", "tempo": "84 bpm"}


def test_a_stanza_that_recurs_is_the_chorus():
    lyrics = read_lyrics("a\r\nb\r\n\r\n\r\nla\r\nlo\r\n \r\nc\r\nd\r\n\r\nla\r\nlo")
    assert [section.name for section in lyrics.sections] == ["Verse 1", "Chorus", "Verse 2"]
    assert (lyrics.order, lyrics.facts) == ((0, 1, 2, 1), {})


def test_headings_as_people_type_them():
    lyrics = read_lyrics("VERSE 1:\na\n**Chorus**\n\nb\n[Solo]\n(chorus)\n[Chorus]\nb again")
    assert [each.name for each in lyrics.sections] == ["Verse 1", "Chorus", "Solo", "Chorus 2"]
    assert lyrics.order == (0, 1, 2, 1, 3)
    assert lyrics.sections[3].kind is Kind.CHORUS


@settings(max_examples=200, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(["", "[Chorus]", "[Verse 2]", "Bridge:", "la", "so far", "go on"])))
def test_reading_loses_no_line_and_names_each_section_once(rows):
    lyrics = read_lyrics("\n".join(["Title: T", "", *rows]))
    sung = iter(text for index in lyrics.order for text in lyrics.sections[index].texts)
    assert all(row in sung for row in rows if row in ("la", "so far", "go on"))
    assert len({section.name for section in lyrics.sections}) == len(lyrics.sections)


def test_chordpro_holds_key_and_tempo_and_keeps_words_from_becoming_chords():
    song = ferry_song(key="F# minor", bpm=84.0, title="A {brace}")
    rows = as_chordpro(song.with_line(1, SongLine(text="#1 [Am] {x}"))).splitlines()
    assert rows[:6] == [
        *("{title: A (brace)}", "{key: F#m}", "{tempo: 84}", ""),
        *("{start_of_verse: Verse 1}", " #1 (Am) (x)"),
    ]
    assert rows.count("{start_of_chorus: Chorus}") == rows.count("{end_of_chorus}") == 2


@pytest.mark.parametrize(
    ("endings", "scheme"),
    [
        ("day night way light", "ABAB"),
        ("day way night light", "AABB"),
        ("day night door light", "ABCB"),
        ("day night day light", "ABaB"),
        ("day day way", "AaA"),
        ("day night light way", "ABBA"),
    ],
)
def test_schemes(endings, scheme):
    assert scheme_of(endings.split()) == scheme
    assert holds(endings.split(), scheme)


def test_only_full_rhymes_hold():
    assert scheme_of(["home", "alone"]) == "AA"
    assert not holds(["home", "alone"], "AA")
    assert not holds(["home", "home"], "AA")
    assert not holds(["home", "dog"], "AB")


def test_summing_up_and_titling():
    assert "last ferry" in sum_up(ferry_song().sung_texts, "Last Ferry")
    assert title_from("Oh, and the porch light's on") == "The Porch Light's On"
