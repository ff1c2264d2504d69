"""Lines as they pass between a jam and the models."""

from typing import Self

from jamline.models.moods import Mood
from jamline.models.values import Value

_MOST_SHOWN = 4000  # eleven hours at the usual pace
_MOST_LIKED = 24


class Candidate(Value):
    text: str
    mood: Mood
    score: float  # from 0 to 1; comparable between clips


class LineMemory(Value):
    shown: tuple[str, ...] = ()  # oldest first
    liked: tuple[str, ...] = ()  # voted for or written by the band, oldest first
    spare: tuple[Candidate, ...] = ()  # good, unshown, and eligible while the mood holds

    def after_showing(self, *texts: str) -> Self:
        return self.model_copy(update={"shown": (*self.shown, *texts)[-_MOST_SHOWN:]})

    def liking(self, *texts: str) -> Self:
        """With these as the lines that the band likes."""
        return self.model_copy(update={"liked": texts[-_MOST_LIKED:]})


class Written(Value):
    candidates: tuple[Candidate, ...] = ()  # every finished, allowed, distinct line; best first
    shown: tuple[Candidate, ...] = ()  # from `candidates`, or spare lines of an earlier clip
    note: str | None = None  # a sentence for the band, such as that nothing fitted
    memory: LineMemory = LineMemory()
