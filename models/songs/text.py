"""A song as plain text and as ChordPro, and lyrics read back from plain text."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from jamline.models import prosody
from jamline.models.songs.schemes import scheme_of
from jamline.models.songs.song import Section, Song, SongLine

_NAMES = r"(?:verse|(?:pre\W?|post\W?)?chorus|bridge|hook|refrain|intro|outro)(?: ?\d+)?"
_HEADING = re.compile(rf"\[([^\[\]]+)\]:?|[#*(\s]*({_NAMES})[*):\s]*", re.IGNORECASE)
_FACT = re.compile(r"(title|key|tempo): *(.+)", re.IGNORECASE)
_CHORDPRO_SYNTAX = str.maketrans("[]{}", "()()")


def as_text(song: Song, *, repeats: bool = True) -> str:
    """Without `repeats`, a section that comes again is only named: the form to edit."""
    head = [song.title, song.key and f"Key: {song.key}", song.bpm and f"Tempo: {song.bpm:.0f} bpm"]
    stanzas = [
        "\n".join([f"[{section.name}]", *(section.texts if repeats or numbers is not None else ())])
        for section, numbers in song.numbered()
    ]
    return "\n\n".join(["\n".join(str(row) for row in head if row), *stanzas]) + "\n"


def as_chordpro(song: Song) -> str:
    rows = [f"{{title: {song.title.translate(_CHORDPRO_SYNTAX)}}}"]
    if song.key:
        tonic, _, mode = song.key.partition(" ")
        rows.append(f"{{key: {tonic}{'m' * (mode == 'minor')}}}")
    if song.bpm:
        rows.append(f"{{tempo: {song.bpm:.0f}}}")
    for section in song.sung:
        rows += ["", f"{{start_of_{section.kind}: {section.name.translate(_CHORDPRO_SYNTAX)}}}"]
        # A line that starts with # would be a comment, and one that ends with \ would run on.
        rows += [
            re.sub(r"^(?=#)|(?<=\\)$", " ", t.translate(_CHORDPRO_SYNTAX)) for t in section.texts
        ]
        rows.append(f"{{end_of_{section.kind}}}")
    return "\n".join(rows) + "\n"


@dataclass(frozen=True, slots=True)
class Lyrics:
    facts: dict[str, str]  # any of title, key and tempo, as they were written
    sections: tuple[Section, ...]
    order: tuple[int, ...]


@dataclass(slots=True)
class _Stanza:
    name: str = ""
    texts: list[str] = field(default_factory=list)


def read_lyrics(text: str) -> Lyrics:
    """Blank lines or headings divide the sections. One with no heading is a chorus if it recurs."""
    stanzas = list(_stanzas(text))
    facts = _take_facts(stanzas)
    times = Counter(tuple(stanza.texts) for stanza in stanzas)
    sections: list[Section] = []
    places: dict[object, int] = {}  # by its name, and by its lines
    taken = {stanza.name.casefold() for stanza in stanzas}
    order = []
    for stanza in stanzas:
        texts = tuple(stanza.texts)
        place = places.get(texts or stanza.name.casefold())
        if place is None:
            name = stanza.name or ("Chorus" if times[texts] > 1 else "Verse 1")
            if name.casefold() in (places if stanza.name else taken):
                name = _next_name(name, taken)
            taken.add(name.casefold())
            place = places[name.casefold()] = places[texts] = len(sections)
            lines = tuple(SongLine(text=each) for each in texts)
            sections.append(Section(name=name, lines=lines, scheme=scheme_of(texts)))
        order.append(place)
    return Lyrics(facts, tuple(sections), tuple(order))


def _stanzas(text: str) -> Iterator[_Stanza]:
    stanza = _Stanza()
    for row in map(str.strip, text.splitlines()):
        heading = _HEADING.fullmatch(row)
        if heading or (not row and stanza.texts):
            if stanza.name or stanza.texts:
                yield stanza
            name = (heading[1] or heading[2].title()).strip() if heading else ""
            stanza = _Stanza(name)
        elif row:
            stanza.texts.append(row)
    if stanza.name or stanza.texts:
        yield stanza


def _take_facts(stanzas: list[_Stanza]) -> dict[str, str]:
    """Removes what heads the lyrics: named facts, and a line that stands alone as their title."""
    facts: dict[str, str] = {}
    while stanzas and not stanzas[0].name:
        texts = stanzas[0].texts
        facts |= {fact[1].casefold(): fact[2] for fact in map(_FACT.fullmatch, texts) if fact}
        texts[:] = [text for text in texts if not _FACT.fullmatch(text)]
        if len(texts) == 1 and len(stanzas) > 1 and "title" not in facts:
            facts["title"] = texts.pop().removeprefix("# ")
        if texts:
            break
        del stanzas[0]
    return facts


def _next_name(name: str, taken: set[str]) -> str:
    word = name.rstrip("0123456789 ")
    names = (f"{word} {number}" for number in range(2, len(taken) + 3))
    return next(each for each in names if each.casefold() not in taken)


def sum_up(texts: Sequence[str], title: str = "") -> str:
    """The line that best stands for the rest: its subjects run through them and the title."""
    uses = Counter(subject for text in (*texts, title, title) for subject in prosody.subjects(text))

    def weight(text: str) -> float:
        subjects = prosody.subjects(text)
        return float(sum(uses[each] ** 0.7 for each in subjects) / (len(subjects) + 2) ** 0.6)

    return max(texts, key=weight, default=title)
