import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from jamline.models import prosody


@pytest.mark.parametrize(
    ("line", "count"),
    [
        ("The last thing I said was shut the gate", 9),
        ("Runnin' through the orchard", 6),
        ("Don’t wake the church’s bell", 6),
        ("Café on the corner", 6),
        ("", 0),
    ],
)
def test_counts_syllables(line, count):
    assert prosody.syllables(line) == count


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("Leave on the light", "all NIGHT!", True),
        ("shut the door", "nothing more", True),
        ("a tough one, enough", "though", False),
        ("night", "good night", False),
        ("night", "knight", False),
        ("zzyxq", "zzyxq", False),
    ],
)
def test_rhymes_by_sound(first, second, expected):
    assert prosody.rhymes(first, second) is expected


def test_a_long_word_keeps_its_own_stress():
    assert prosody.scans("The river knows my name", "010101")
    assert not prosody.scans("The river knows my name", "101010")
    assert not prosody.scans("The river knows my name", "0101")


def test_fast_music_gets_shorter_lines():
    assert max(prosody.singable_lengths(190)) < max(prosody.singable_lengths(80))


@settings(derandomize=True, deadline=None)
@given(st.text(), st.text())
def test_syllables_add_up(first, second):
    both = prosody.syllables(f"{first} {second}")
    assert both == prosody.syllables(first) + prosody.syllables(second)
