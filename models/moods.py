"""The twelve moods and their places on the valence and arousal scales."""

import math
from enum import StrEnum


class Mood(StrEnum):
    EUPHORIC = "euphoric"
    PLAYFUL = "playful"
    DEFIANT = "defiant"
    FURIOUS = "furious"
    ANXIOUS = "anxious"
    BROODING = "brooding"
    GRIEVING = "grieving"
    LONELY = "lonely"
    WISTFUL = "wistful"
    DREAMY = "dreamy"
    TENDER = "tender"
    HOPEFUL = "hopeful"

    @property
    def place(self) -> tuple[float, float]:
        """Valence and arousal, each from -1 to 1."""
        return _PLACES[self]

    @classmethod
    def nearest(cls, valence: float, arousal: float) -> "Mood":
        return min(cls, key=lambda mood: math.dist(mood.place, (valence, arousal)))


_PLACES = {
    Mood.EUPHORIC: (0.85, 0.85),
    Mood.PLAYFUL: (0.70, 0.45),
    Mood.DEFIANT: (0.25, 0.80),
    Mood.FURIOUS: (-0.75, 0.90),
    Mood.ANXIOUS: (-0.55, 0.55),
    Mood.BROODING: (-0.60, 0.10),
    Mood.GRIEVING: (-0.85, -0.45),
    Mood.LONELY: (-0.55, -0.75),
    Mood.WISTFUL: (-0.10, -0.45),
    Mood.DREAMY: (0.40, -0.80),
    Mood.TENDER: (0.75, -0.35),
    Mood.HOPEFUL: (0.55, 0.05),
}
