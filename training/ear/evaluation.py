"""The ear's measures, as rows of a Markdown table."""

import time
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path
from statistics import median

import numpy as np

from jamline.models.ear import Ear
from jamline.models.ear.following import Evidence
from jamline.models.ear.harmony import KEYS
from jamline.models.hearing import Heard, Sound
from jamline.models.moods import Mood
from jamline.models.options import ModelOptions
from jamline.models.shelf import Shelf
from jamline.training.ear import takes
from jamline.training.ear.examples import Examples, gather
from jamline.training.ear.held_out import cross_validate, in_turn
from jamline.training.ear.takes import Label
from jamline.training.progress import track
from jamline.training.sheets import share

Clips = Sequence[tuple[Label, Evidence]]
Row = tuple[str, str, str]  # the measure, the result and the target

_TEMPO_TOLERANCE = 0.04


def _table(title: str, rows: Iterator[Row]) -> Iterator[str]:
    yield f"| {title} | Result | Target |\n|---|---|---|"
    yield from (f"| {' | '.join(row)} |" for row in rows)


def evaluate(data: Path | None, cache: Path) -> Iterator[str]:
    if data is not None:
        examples = gather(data, cache)
        yield from _table("Five folds", cross_validated(examples, cross_validate(examples, cache)))
        yield ""
    yield from _table("As installed, on instruments never trained on", _as_installed())


def cross_validated(examples: Examples, evidence: Sequence[Evidence]) -> Iterator[Row]:
    def clips(*sets: str) -> Clips:
        return [
            (examples.labels[row], evidence[row])
            for row in np.flatnonzero(examples.within(*sets)).tolist()
        ]

    rated = clips("rated")
    tracks = [examples.tracks[label.piece] for label, _ in rated]
    places = np.array([clip.place for _, clip in rated])
    ratings = np.array([(track.valence, track.arousal) for track in tracks])
    for axis, name, target in [(1, "Arousal", "0.75"), (0, "Valence", "0.45")]:
        r = np.corrcoef(places[:, axis], ratings[:, axis])[0, 1]
        yield f"{name}: r with listeners, {len(rated)} clips", f"{r:.3f}", target
    moods = Counter(Mood.nearest(*place) for place in places)
    shares = sorted(moods[mood] / len(rated) for mood in Mood)
    yield "Share of the rarest and commonest mood", f"{shares[0]:.1%}, {shares[-1]:.1%}", "over 0"
    yield from _orderings(clips("contrasts"))
    for title, sets, wrong, target in [
        ("Talk heard as music", ["talk"], {Sound.MUSIC}, "under 3%"),
        ("Hum or hiss heard as music", ["quiet"], {Sound.MUSIC}, ""),
        (
            "Recorded music heard as talk or silence",
            ["rated", "rock"],
            {Sound.SPEECH, Sound.SILENCE},
            "under 3%",
        ),
        (
            "Rendered music, the same",
            ["contrasts", "pieces", "oddities"],
            {Sound.SPEECH, Sound.SILENCE},
            "under 3%",
        ),
        (
            "Music under a voice, in noise or cut short, the same",
            ["awkward"],
            {Sound.SPEECH, Sound.SILENCE},
            "",
        ),
    ]:
        yield title, share([clip.sound in wrong for _, clip in clips(*sets)]), target
    songs = [(label, clip) for label, clip in clips("rock") if label.style == "mix"]
    yield from _tempos("rock songs", songs)
    yield from _tempos("rendered", clips("pieces"))
    yield _keys(clips("pieces"))
    odd = [(label, in_turn([clip])[0]) for label, clip in clips("oddities")]
    yield (
        "No tempo given for free time",
        share([h.bpm is None for label, h in odd if label.bpm is None]),
        "",
    )
    yield (
        "No key given for drums or random notes",
        share([h.key is None for label, h in odd if label.key is None]),
        "",
    )
    sweet = [Mood.nearest(*clip.place) in (Mood.PLAYFUL, Mood.TENDER) for _, clip in songs]
    yield "Rock and metal heard as playful or tender", share(sweet), ""


def _orderings(clips: Clips) -> Iterator[Row]:
    # Pieces by slow and fast, by major and minor, by valence and arousal.
    places = np.array([clip.place for _, clip in clips]).reshape(-1, 2, 2, 2)
    brighter = places[:, :, 0, 0] > places[:, :, 1, 0]
    livelier = places[:, 1, :, 1] > places[:, 0, :, 1]
    yield "Major above minor in valence", share(brighter.ravel().tolist()), "95%"
    yield "Fast above slow in arousal", share(livelier.ravel().tolist()), "95%"


def _after_30_seconds(clips: Clips) -> list[tuple[Label, Heard]]:
    pieces = defaultdict(list)
    for label, clip in clips:
        pieces[label].append(clip)
    return [(label, in_turn(three)[2]) for label, three in pieces.items() if len(three) == 3]


def _tempos(source: str, clips: Clips) -> Iterator[Row]:
    ratios = [
        (heard.bpm or 0) / label.bpm for label, heard in _after_30_seconds(clips) if label.bpm
    ]
    for title, multiples, target in [
        (f"Tempo within 4% after 30 s, {source}", [1.0], "80%"),
        ("The same, allowing half, double and triple", [1.0, 1 / 2, 2, 1 / 3, 3], "95%"),
    ]:
        hits = [
            any(abs(ratio / by - 1) <= _TEMPO_TOLERANCE for by in multiples) for ratio in ratios
        ]
        yield title, share(hits), target


def _keys(clips: Clips) -> Row:
    hits = [
        heard.key == KEYS[label.key]
        for label, heard in _after_30_seconds(clips)
        if label.key is not None
    ]
    return "Key exactly right after 30 s, rendered", share(hits), "75%"


def _as_installed() -> Iterator[Row]:
    ear = Ear(Shelf(ModelOptions()))
    count = len(takes.UNHEARD)
    made = chain(takes.contrasts(2 * count, takes.UNHEARD), takes.pieces(3 * count, takes.UNHEARD))
    clips, seconds = [], []
    for label, samples in track(made, "Hearing new pieces"):
        began = time.perf_counter()
        clips.append((label, ear.weigh(samples)))
        seconds.append(time.perf_counter() - began)
    contrasts, pieces = clips[: 8 * count], clips[8 * count :]
    yield from _orderings(contrasts)
    yield from _tempos("rendered", pieces)
    yield _keys(pieces)
    yield "Median time for a clip", f"{1000 * median(seconds):.0f} ms", "80 ms"
