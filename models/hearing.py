"""What the ear reports, and what it remembers from clip to clip."""

from enum import StrEnum

from jamline.models.moods import Mood
from jamline.models.values import Value

EAR_RATE = 16_000


class Sound(StrEnum):
    MUSIC = "music"
    SPEECH = "speech"
    SILENCE = "silence"


class Heard(Value):
    """Music always has a mood; whatever is unknown is None."""

    sound: Sound
    valence: float | None = None
    arousal: float | None = None
    mood: Mood | None = None
    bpm: float | None = None
    key: str | None = None  # such as "A minor" or "F# major"


class EarMemory(Value):
    """Small and bounded. Only the ear looks inside."""

    place: tuple[float, float] | None = None  # the running valence and arousal
    tempos: tuple[float, ...] = ()  # running scores, a tempo each
    keys: tuple[float, ...] = ()
    had_pulse: bool = False  # in the last clip
    had_key: bool = False
