import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from jamline.models.errors import UserError
from jamline.models.genres import Genre
from jamline.models.steering import Engine, Steering


@pytest.mark.parametrize(
    ("typed", "genres"),
    [
        ("R&B", [Genre.RNB]),
        ("r 'n' b", [Genre.RNB]),
        ("Hip-Hop", [Genre.RAP]),
        (" FOLK + Hip Hop ", [Genre.FOLK, Genre.RAP]),
        ("blues/rock, blues", [Genre.BLUES, Genre.ROCK]),
        ("Rock & Roll and rhythm and blues", [Genre.ROCK, Genre.RNB]),
        ("any", []),
    ],
)
def test_genres_as_people_type_them(typed, genres):
    assert Steering(genres=(Genre.POP,)).changed(genre=typed).genres == tuple(genres)


@pytest.mark.parametrize("typed", ["da DUM da DUM", "da-dum, da-dum", "x/x/", "0101", "xXxX"])
def test_stress_as_people_type_it(typed):
    assert Steering().changed(stress=typed).stress == "0101"


def test_wishes_stay_until_they_are_cleared():
    steering = Steering().changed(theme="the  sea", avoid="Love; baby,love", engine="GAN_cvae")
    assert (steering.theme, steering.avoid) == ("the sea", ("love", "baby"))
    assert steering.engine is Engine.GAN_CVAE
    cleared = steering.changed(theme="None")
    assert (cleared.theme, cleared.avoid) == ("", ("love", "baby"))


def test_the_newer_metre_replaces_the_older():
    steering = Steering().changed(stress="0101").changed(syllables=8)
    assert (steering.stress, steering.syllables) == ("", 8)
    steering = steering.changed(stress="101")
    assert (steering.stress, steering.syllables) == ("101", None)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"genre": "polka"}, "polka"),
        ({"syllables": 40}, "syllables"),
        ({"syllables": 5, "stress": "0101"}, "4 syllables, not 5"),
        ({"stress": "loud"}, "da DUM"),
        ({"rhyme": "zzyxq"}, "zzyxq"),
        ({"theme": "x" * 500}, "few words"),
        ({"theme": "kill yourself"}, "theme"),
        ({"every": 7}, "10, 30 or 60"),
        ({"engine": "gpt"}, "default"),
    ],
)
def test_bad_wishes_name_their_cause(options, cause):
    with pytest.raises(UserError, match=cause):
        Steering().changed(**options)


@settings(derandomize=True, deadline=None)
@given(st.sampled_from(["genre", "theme", "avoid", "stress", "rhyme", "engine"]), st.text())
def test_any_text_is_taken_or_refused_plainly(option, text):
    try:
        steering = Steering().changed(**{option: text})
    except UserError as error:
        assert str(error).endswith(".")
    else:
        assert Steering.model_validate_json(steering.model_dump_json()) == steering
