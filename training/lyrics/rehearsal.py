"""Plays moods to the writer as a jam would, and measures what code alone can measure."""

import random
from collections import Counter
from itertools import combinations

from jamline.models import prosody
from jamline.models.hearing import Heard, Sound
from jamline.models.lines import LineMemory, Written
from jamline.models.moods import Mood
from jamline.models.shelf import Shelf
from jamline.models.steering import Steering
from jamline.models.writing.twins import are_twins
from jamline.models.writing.writer import Writer
from jamline.pipeline.tasks import CANDIDATES
from jamline.training.sheets import share

GROOVE_CLIPS = 180  # half an hour
_VOTES = 10
# The simulated band votes for any line that holds one of these.
_SUBJECT = prosody.subjects(
    "water river sea ocean tide wave rain flood shore boat ship sail swim drown lake harbor creek"
    " stream bay beach anchor dock pier"
)
_RHYMES = ("night", "stone", "rain", "door", "gold", "fire", "away", "blue")


def groove(mood: Mood) -> Heard:
    valence, arousal = mood.place
    return Heard(sound=Sound.MUSIC, valence=valence, arousal=arousal, mood=mood, bpm=100)


class Rehearsal:
    """One session: what was shown in it shapes what comes next."""

    def __init__(self, shelf: Shelf, rng: random.Random) -> None:
        self._writer = shelf.get(Writer)
        self._rng = rng
        self.memory = LineMemory()

    def play(self, heard: Heard, steering: Steering) -> Written:
        written = self._writer.for_clip(
            heard,
            None,
            steering,
            self.memory,
            show=steering.lines,
            candidates=CANDIDATES,
            seed=self._rng.getrandbits(63),
        )
        self.memory = written.memory
        return written

    def lines(self, heard: Heard, steering: Steering) -> list[str]:
        return [line.text for line in self.play(heard, steering).shown]


def metre_and_rhyme(shelf: Shelf, rng: random.Random) -> dict[str, str]:
    """A clip that gets no line counts as a miss."""
    counted, rhymed = [], []
    for count, word in enumerate(_RHYMES, 5):
        heard = groove(rng.choice(list(Mood)))
        lines = Rehearsal(shelf, rng).lines(heard, Steering(syllables=count, lines=3))
        counted += [prosody.syllables(line) == count for line in lines] + [False] * (3 - len(lines))
        lines = Rehearsal(shelf, rng).lines(heard, Steering(rhyme=word, lines=3))
        rhymed += [prosody.rhymes(line, word) for line in lines] + [False] * (3 - len(lines))
    return {"Syllables as asked": share(counted), "Rhyme as asked": share(rhymed)}


def long_groove(shelf: Shelf, rng: random.Random) -> tuple[dict[str, str], list[str]]:
    """Half an hour of one mood; then the band likes ten lines on one subject and plays on."""
    heard, rehearsal = groove(Mood.WISTFUL), Rehearsal(shelf, rng)
    clips = [rehearsal.play(heard, Steering()) for _ in range(GROOVE_CLIPS)]
    before = [line.text for clip in clips for line in clip.shown]
    offered = before + [line.text for clip in clips for line in clip.candidates]
    liked = list(dict.fromkeys(filter(_is_on_subject, offered)))[:_VOTES]
    rehearsal.memory = rehearsal.memory.liking(*liked)
    after = [line for _ in range(GROOVE_CLIPS // 4) for line in rehearsal.lines(heard, Steering())]

    openings = Counter(" ".join(prosody.words(line)[:2]) for line in before)
    subjects = Counter(subject for line in before for subject in prosody.subjects(line))
    [(opening, opened)], [(subject, used)] = openings.most_common(1), subjects.most_common(1)
    measures = {
        "Repeats and twins in a groove": str(
            sum(are_twins(*two) for two in combinations(before, 2))
        ),
        "Commonest opening": f'{opened / len(before):.1%} ("{opening}")',
        "Commonest subject word": f'{used / len(before):.1%} ("{subject}")',
        "On the subject before votes": share([_is_on_subject(line) for line in before]),
        "On the subject after ten votes": share([_is_on_subject(line) for line in after]),
    }
    return measures, before


def _is_on_subject(line: str) -> bool:
    return not _SUBJECT.isdisjoint(prosody.subjects(line))
