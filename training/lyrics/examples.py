"""Turns corpus lines and graded lines into what the lyricist learns from."""

import random

from jamline.models import prosody
from jamline.models.lyricist.prompts import Hints, heading
from jamline.training.corpus import CorpusLine, GradedLine
from jamline.training.lyrics.packing import Example

# How much a graded line is imitated, by its score. The rest only teach the judge.
_IMITATION = {4: 0.7, 5: 1.0}


def hints_for(text: str, rng: random.Random, share: float = 1) -> Hints:
    """Some true facts about a line, so that the model learns to follow them as wishes."""
    subjects = prosody.content_words(text)
    return Hints(
        word=rng.choice(subjects) if subjects and rng.random() < 0.25 * share else None,
        ending=prosody.words(text)[-1] if rng.random() < 0.15 * share else None,
        syllables=prosody.syllables(text) if rng.random() < 0.25 * share else None,
    )


def imitation(line: CorpusLine, rng: random.Random, share: float = 1) -> Example:
    hints = hints_for(line.text, rng, share)
    return Example(heading(line.mood, line.genre), str(hints), line.text, from_corpus=True)


def is_imitated(line: GradedLine) -> bool:
    return line.scores[0] in _IMITATION


def judgement(line: GradedLine, rng: random.Random) -> Example:
    return Example(
        heading(line.mood, line.genre),
        str(hints_for(line.text, rng)),
        line.text,
        _IMITATION.get(line.scores[0], 0.0),
        line.scores,
        from_corpus=None if line.grade == 2 else False,
    )
