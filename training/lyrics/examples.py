"""Turns corpus lines and graded lines into what the lyricist learns from."""

import random

from jamline.models import prosody
from jamline.models.lyricist.prompts import Hints, heading
from jamline.training.corpus import CorpusLine
from jamline.training.lyrics.packing import Example


def hints_for(text: str, rng: random.Random) -> Hints:
    """Some true facts about a line, so that the model learns to follow them as wishes."""
    subjects = prosody.content_words(text)
    return Hints(
        word=rng.choice(subjects) if subjects and rng.random() < 0.25 else None,
        ending=prosody.words(text)[-1] if rng.random() < 0.15 else None,
        syllables=prosody.syllables(text) if rng.random() < 0.25 else None,
    )


def imitation(line: CorpusLine, rng: random.Random) -> Example:
    return Example(heading(line.mood, line.genre), str(hints_for(line.text, rng)), line.text)
