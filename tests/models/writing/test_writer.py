"""On the real models."""

import re

import pytest

from jamline.models import prosody
from jamline.models.engines import Brief, Draft, Order
from jamline.models.genres import Genre
from jamline.models.lines import LineMemory
from jamline.models.lyricist.engine import DefaultLyricist
from jamline.models.lyricist.prompts import Hints
from jamline.models.moods import Mood
from jamline.models.steering import Steering
from jamline.models.writing.orders import phrases_of
from jamline.models.writing.twins import are_twins
from jamline.models.writing.writer import NOTHING_FITS, Writer
from jamline.training.corpus import corpus_lines
from jamline.training.lyrics.rehearsal import groove


@pytest.fixture
def write(shelf):
    def write(steering=None, memory=None, mood=Mood.LONELY, show=2, candidates=40, **how):
        return shelf.get(Writer).for_clip(
            groove(mood),
            None,
            steering or Steering(),
            memory or LineMemory(),
            show=show,
            candidates=candidates,
            seed=7,
            **how,
        )

    return write


@pytest.fixture
def offer(monkeypatch):
    """Makes the lyricist write these lines, the first being its best."""

    def offer(*texts):
        drafts = [Draft(text, 0.9 - 0.2 * rank) for rank, text in enumerate(texts)]
        monkeypatch.setattr(DefaultLyricist, "write", lambda self, brief: drafts)

    return offer


def texts(written):
    return [line.text for line in written.shown]


def test_a_seed_repeats_but_a_session_does_not(write):
    first = write()
    scores = [line.score for line in first.candidates]
    assert len(first.shown) == 2 and len(scores) > 10 and scores == sorted(scores, reverse=True)
    assert write() == first
    later = texts(write(memory=first.memory))
    assert later and not any(are_twins(old, new) for old in texts(first) for new in later)


def test_metre_rhyme_and_avoided_words_hold_together(write):
    steering = Steering().changed(syllables=7, rhyme="night", avoid="lights")
    lines = texts(write(steering, candidates=100))
    assert lines
    for line in lines:
        assert prosody.syllables(line) == 7 and prosody.rhymes(line, "night")
        assert "light" not in prosody.words(line)


def test_lines_circle_a_theme(write):
    written = write(Steering().changed(theme="my father"))
    assert all(re.search("father|dad|papa", text, re.IGNORECASE) for text in texts(written))
    assert len(written.shown) == 2


def test_a_next_line_rhymes(shelf):
    line = "I left the engine running in the rain"
    written = shelf.get(Writer).more(
        line, Mood.WISTFUL, Steering(), LineMemory(), follow=True, show=2, candidates=40, seed=1
    )
    assert written.shown and all(prosody.rhymes(text, line) for text in texts(written))


def test_the_critic_prefers_sense_and_reads_only_what_could_be_shown(shelf):
    sound, slipped = "I kept your voice and lost the message", "I kept your voice until the is"
    unfit = "I rinse your glass and leave it wet"
    order = Order(Mood.LONELY, Genre.FOLK, Hints(), 100)
    brief = Brief((order,), Steering(), 0, fits=lambda text: text != unfit)
    lyricist = shelf.get(DefaultLyricist)
    first, second, unread = lyricist.judge([sound, slipped, unfit], brief)
    [read] = lyricist.judge([unfit], Brief((order,), Steering(), 0))
    assert first.quality > second.quality + 0.1
    assert read.quality > unread.quality


def test_says_so_when_nothing_fits(write, offer):
    offer("The stairwell kept your cough")
    written = write(Steering(syllables=12))
    assert (written.shown, written.note, len(written.candidates)) == ((), NOTHING_FITS, 1)


def test_corpus_lines_and_swearing_are_not_shown(write, offer):
    offer(corpus_lines()[1].text, "This fucking stairwell hums", "The stairwell kept your cough")
    assert texts(write()) == ["The stairwell kept your cough"]
    assert texts(write(Steering(swearing=True), show=1)) == ["This fucking stairwell hums"]


def test_figures_are_shown_only_if_the_theme_has_them(write, offer):
    offer("The stairwell still thinks it's 1999")
    assert texts(write()) == []
    assert texts(write(Steering(theme="1999"))) == ["The stairwell still thinks it's 1999"]


def test_a_short_phrase_in_a_theme_is_kept_whole():
    theme = "Outer space, the ocean and a letter from my sister"
    assert phrases_of(theme) == ["outer space", "ocean", "letter", "sister"]


def test_a_theme_keeps_its_owner(write, offer):
    offer("The stairwell has your father's cough", "Your stairwell knew my father")
    assert texts(write(Steering(theme="My father"))) == ["Your stairwell knew my father"]


def test_a_spare_line_waits_only_while_the_mood_holds(write, offer):
    offer("The stairwell kept your cough")
    memory = write(show=0).memory
    offer()
    assert texts(write(memory=memory)) == ["The stairwell kept your cough"]
    assert texts(write(memory=memory, mood=Mood.EUPHORIC)) == []


def test_a_busy_worker_shows_a_good_spare_and_writes_only_when_none_is_left(write, offer):
    offer("The stairwell kept your cough", "Nobody rings the laundromat", "A bus, a bus, a Monday")
    memory = write(show=1).memory
    offer("My radiator taps for someone else")
    saved = write(memory=memory, show=1, good_enough=0.56)
    assert (texts(saved), saved.candidates) == (["Nobody rings the laundromat"], ())
    fresh = write(memory=saved.memory, show=1, good_enough=0.56)
    assert texts(fresh) == ["My radiator taps for someone else"]
