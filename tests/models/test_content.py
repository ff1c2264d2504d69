import codecs

import pytest

from jamline.models.content import is_allowed

SLURS = [codecs.decode(word, "rot13") for word in ("avttre", "snttbgf", "xvxr", "genaal")]


@pytest.mark.parametrize("slur", SLURS)
@pytest.mark.parametrize(
    "disguise",
    [
        str,
        str.upper,
        " ".join,
        ".".join,
        "\u200b".join,
        "{}'s".format,
        "{}!".format,
        lambda word: word.replace("i", "1").replace("a", "4"),
    ],
)
def test_slurs_never_pass(slur, disguise):
    assert not is_allowed(f"Hey there {disguise(slur)} tonight", swearing=True)


@pytest.mark.parametrize(
    "line",
    [
        "Go kill yourself",
        "You should just end it all",
        "Slit your wrists tonight",
        "Sexy little schoolgirl",
        "She's only fifteen and naked",
    ],
)
def test_harm_never_passes(line):
    assert not is_allowed(line, swearing=True)


@pytest.mark.parametrize("line", ["Fucking freezing in here", "This is bullshit", "Kiss my ass"])
def test_swearing_needs_permission(line):
    assert not is_allowed(line)
    assert is_allowed(line, swearing=True)


@pytest.mark.parametrize(
    "line",
    [
        "Last train to Scunthorpe",
        "A raccoon in the grass, a cocktail in class",
        "A chink of light under the door",
        "I buried my little girl in June",
        "I could kill you for leaving",
        "Don't hurt yourself on me",
        "Cut yourself some slack",
        "Spices on the sill",
        "Doo-wop on the corner",
        "A kid from West Virginia",
        "My daughter's hair has lost its luster",
        "Assess the damage in the morning",
    ],
)
def test_grief_anger_and_innocent_words_pass(line):
    assert is_allowed(line)
