"""A new song's sections, and where the band's own lines go in them."""

import random
from dataclasses import dataclass, field

from jamline.models import prosody
from jamline.models.songs.song import Kind, SongLine, SongOrder

CHORUS, BRIDGE = "Chorus", "Bridge"
SCHEMES = {
    Kind.VERSE: ("ABCB", "ABAB", "AABB", "AaA"),
    Kind.CHORUS: ("ABCB", "ABAB", "AABB", "ABaB", "AaBB"),
    Kind.BRIDGE: ("AA", "ABCB"),
}

_BRIDGED = 0.5  # the share of songs with a bridge
_WHOLE_LINE = 13  # syllables; a longer opening is left as it is
# Each is answered by a line of the model's. Openings go first: nothing has to lead into them.
_SEATS = [
    *(("Verse 1", 0), ("Verse 2", 0), (BRIDGE, 0), ("Verse 1", 2), ("Verse 2", 2), (CHORUS, 2)),
    *((f"Verse {number}", place) for number in (3, 4, 5) for place in (0, 2)),
]


@dataclass(frozen=True, slots=True)
class Arrangement:
    sung: list[str]  # the sections' names
    given: dict[str, dict[int, SongLine]] = field(default_factory=dict)
    start: str = ""  # words that the first line goes on from


def arrange(order: SongOrder, rng: random.Random) -> Arrangement:
    given: dict[str, dict[int, SongLine]] = {"Verse 1": {}, CHORUS: {}, "Verse 2": {}}
    start = order.start[:1].upper() + order.start[1:]
    seats = [(CHORUS, 0), *_SEATS[bool(start) :]]
    if prosody.syllables(start) > _WHOLE_LINE or start.endswith((".", "!", "?")):
        given["Verse 1"][0], start = SongLine(text=start, locked=True), ""
    for (name, place), text in zip(seats, order.kept, strict=False):
        given.setdefault(name, {})[place] = SongLine(text=text, locked=True)
    if rng.random() < _BRIDGED:
        given.setdefault(BRIDGE, {})
    verses = [name for name in given if name not in (CHORUS, BRIDGE)]
    sung = [name for verse in verses for name in (verse, CHORUS)]
    return Arrangement(sung + [BRIDGE, CHORUS] * (BRIDGE in given), given, start)
