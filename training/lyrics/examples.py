"""Turns corpus lines and graded lines into what the lyricist learns from."""

import random
from collections.abc import Iterable

from jamline.models import prosody
from jamline.models.lyricist.prompts import Hints, heading
from jamline.training.corpus import CorpusLine, GradedLine
from jamline.training.lyrics.packing import Example

# How much a graded line is imitated, by its score.
_IMITATION = {4: 1.0, 5: 1.5}
# How much a poor line is unlearned. Imitating keepers alone only deepens the frames that they
# share with flat lines; the difference between the two is what should be learned.
_AVOIDANCE = {0: 1.0, 1: 1.0, 2: 0.7}
# Keepers are rare, so passing over some of the rest teaches nearly as much in half the time.
_TAKEN = (0.5, 0.45, 0.33, 0.6, 1.0, 1.0)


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


def thinned(lines: Iterable[GradedLine], rng: random.Random) -> list[GradedLine]:
    return [line for line in lines if rng.random() < _TAKEN[line.scores[0]]]


def judgement(line: GradedLine, rng: random.Random, towards: float = 1, away: float = 0) -> Example:
    """`towards` and `away` say how strongly keepers are imitated, and poor lines avoided."""
    score = line.scores[0]
    return Example(
        heading(line.mood, line.genre),
        str(hints_for(line.text, rng)),
        line.text,
        towards * _IMITATION.get(score, 0.0) - away * _AVOIDANCE.get(score, 0.0),
        line.scores,
        from_corpus=None if line.grade == 2 else False,
    )
