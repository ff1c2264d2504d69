"""Writes the lines for a clip: orders them from an engine, checks them, and picks what to show."""

import math
import random
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from jamline.models import prosody
from jamline.models.content import is_allowed
from jamline.models.engines import Brief, Draft, Lyricist
from jamline.models.hearing import Heard
from jamline.models.lines import Candidate, LineMemory, Written
from jamline.models.lyricist.engine import DefaultLyricist, LightLyricist
from jamline.models.moods import Mood
from jamline.models.shelf import Shelf
from jamline.models.steering import Engine, Steering
from jamline.models.writing.chat import ChatLyricist
from jamline.models.writing.embedder import Embedder
from jamline.models.writing.lexicon import Lexicon
from jamline.models.writing.orders import phrases_of, plan
from jamline.models.writing.ranker import Aim, Ranker
from jamline.models.writing.twins import known_lines
from jamline.models.writing.wear import Wear
from jamline.models.writing.wishes import may_yet_meet, meets, tidy

NOTHING_FITS = "No fresh line fitted what you asked for: loosen the metre, rhyme or words to avoid."

_SPARES = 8
_SAME_MOOD = 0.5  # the distance within which a spare line still suits the music
_RELATED_WORDS = 14
_OWN_WEIGHT = 1.5  # of a subject's own words, against as much for all the related ones
_LITERAL = 0.3  # the share of clips that are asked for the theme's very words
_ASTRAY = 0.04  # for each word that a line has gone without touching its subject
_LEAN_A_VOTE, _MOST_LEAN = 0.1, 0.5  # the share of clips that lean towards a liked line
_NEEDS_SOUND = {Engine.CVAE, Engine.CVAE_SPEC, Engine.GAN_CVAE}


class Writer:
    def __init__(self, shelf: Shelf) -> None:
        self._shelf = shelf
        self._embed = shelf.get(Embedder)
        self._lexicon = shelf.get(Lexicon)
        self._known = shelf.get(known_lines)
        self._ranker = shelf.get(Ranker)

    def for_clip(
        self,
        heard: Heard,
        samples: NDArray[np.float32] | None,
        steering: Steering,
        memory: LineMemory,
        *,
        show: int,
        candidates: int,
        seed: int,
        good_enough: float | None = None,
    ) -> Written:
        """Nothing is written while spare lines last whose score is `good_enough`."""
        mood = heard.mood
        assert mood is not None  # music always has one
        rng = random.Random(seed)
        aim = _aim(steering, memory.liked, rng)

        def chosen(new: list[Candidate], old: list[Candidate]) -> Written:
            distinct = {line.text: line for line in (*old, *new)}.values()
            fitting = [line for line in distinct if meets(line.text, steering, heard.bpm)]
            shown, rest = self._ranker.choose(fitting, mood, steering, aim, memory.shown, show, rng)
            kept = memory.model_copy(update={"spare": tuple(rest[:_SPARES])})
            return _written(new, shown, show, kept)

        spare = [old for old in memory.spare if math.dist(old.mood.place, mood.place) < _SAME_MOOD]
        good = [line for line in spare if good_enough is not None and line.score >= good_enough]
        if good and len((saved := chosen([], good)).shown) == show:
            return saved
        brief = self._brief(mood, heard.bpm, steering, aim, memory, candidates, rng, samples)
        return chosen(self._candidates(brief), spare)

    def more(
        self,
        text: str,
        mood: Mood,
        steering: Steering,
        memory: LineMemory,
        *,
        follow: bool,
        show: int,
        candidates: int,
        seed: int,
    ) -> Written:
        """Lines like `text`, or lines that could follow it: ones that rhyme with it."""
        rng = random.Random(seed)
        if steering.engine in _NEEDS_SOUND:
            steering = steering.model_copy(update={"engine": Engine.DEFAULT})
        if follow:
            steering = steering.model_copy(update={"rhyme": "".join(prosody.words(text)[-1:])})
            if not steering.rhyme or not self._lexicon.rhymes(steering.rhyme, mood):
                note = "I know no rhyme for that line's last word: ask for more like it instead."
                return Written(note=note, memory=memory)
        aim = Aim(text, pull=0.7 if follow else 1.2)
        written = self._candidates(self._brief(mood, None, steering, aim, memory, candidates, rng))
        fitting = [candidate for candidate in written if meets(candidate.text, steering, None)]
        seen = (*memory.shown, text)
        shown, _ = self._ranker.choose(fitting, mood, steering, aim, seen, show, rng)
        return _written(written, shown, show, memory)

    def _brief(
        self,
        mood: Mood,
        bpm: float | None,
        steering: Steering,
        aim: Aim | None,
        memory: LineMemory,
        count: int,
        rng: random.Random,
        samples: NDArray[np.float32] | None = None,
    ) -> Brief:
        meaning = None if aim is None else self._embed([aim.text])[0]
        endings = self._lexicon.rhymes(steering.rhyme, mood, meaning) if steering.rhyme else {}
        words: dict[str, float] = {}
        if aim is not None and meaning is not None and (steering.theme or not endings):
            own = phrases_of(steering.theme) or prosody.content_words(aim.text)
            if not (own and steering.theme and rng.random() < _LITERAL):
                related = self._lexicon.near(meaning, mood, _RELATED_WORDS)
                words = {word: 1 / (4 + rank) for rank, word in enumerate(related)}
            words |= {word: _OWN_WEIGHT / len(own) for word in own}
        wear = Wear(memory.shown, prosody.subjects(steering.theme))
        avoided = set(map(prosody.stem, steering.avoid))
        words, endings = (
            {
                word: weight / (1 + wear.of_word(word)) ** 2
                for word, weight in weights.items()
                if prosody.stem(word) not in avoided
                and is_allowed(word, swearing=steering.swearing)
            }
            for weights in (words, endings)
        )
        orders = plan(mood, steering, count, rng, words, endings)
        on_subject = {prosody.stem(word) for phrase in words for word in phrase.split()[-1:]}

        def flaw(beginning: str) -> float:
            hopeless = (
                wear.reopens(beginning)
                or self._known.is_retracing(beginning)
                or not may_yet_meet(beginning, steering, bpm)
            )
            is_astray = bool(on_subject) and on_subject.isdisjoint(prosody.subjects(beginning))
            return hopeless + wear.cost(beginning) + is_astray * _ASTRAY * beginning.count(" ")

        def fits(line: str) -> bool:
            text = tidy(line)
            return bool(text and meets(text, steering, bpm) and self._ranker.is_fresh(text, wear))

        return Brief(orders, steering, rng.getrandbits(63), samples, flaw, fits)

    def _candidates(self, brief: Brief) -> list[Candidate]:
        """The finished lines that may be stored, best first."""
        qualities = {
            text: draft.quality
            for draft in self._engine(brief.steering.engine).write(brief)
            if (text := tidy(draft.text)) and is_allowed(text, swearing=brief.steering.swearing)
        }
        drafts = self._judged([Draft(*pair) for pair in qualities.items()], brief)
        mood = brief.orders[0].mood
        lines = [Candidate(text=text, mood=mood, score=score) for text, score in drafts.items()]
        return sorted(lines, key=lambda line: -line.score)

    def _judged(self, drafts: Sequence[Draft], brief: Brief) -> dict[str, float]:
        scores = {draft.text: draft.quality for draft in drafts if draft.quality is not None}
        if texts := [draft.text for draft in drafts if draft.quality is None]:
            judged = self._shelf.get(DefaultLyricist).judge(texts, brief)
            scores |= {draft.text: draft.quality or 0 for draft in judged}
        return scores

    def _engine(self, engine: Engine) -> Lyricist:
        match engine:
            case Engine.DEFAULT:
                return self._shelf.get(DefaultLyricist)
            case Engine.LIGHT:
                return self._shelf.get(LightLyricist)
            case Engine.CHAT:
                return self._shelf.get(ChatLyricist)
            case _:
                from jamline.models.lyricjam import LyricJam

                return self._shelf.get(LyricJam)


def _aim(steering: Steering, liked: Sequence[str], rng: random.Random) -> Aim | None:
    """The theme; or, on some clips only, so that the lines never collapse, a liked line."""
    leans = rng.random() < min(_MOST_LEAN, _LEAN_A_VOTE * len(liked))
    if steering.theme:
        subjects = prosody.content_words(rng.choice(liked))[:2] if leans else []
        return Aim(" ".join([steering.theme, *subjects]))
    return Aim(rng.choice(liked), pull=1.0) if leans else None


def _written(
    candidates: list[Candidate], shown: list[Candidate], wanted: int, memory: LineMemory
) -> Written:
    return Written(
        candidates=tuple(candidates),
        shown=tuple(shown),
        note=NOTHING_FITS if wanted and not shown else None,
        memory=memory.after_showing(*(candidate.text for candidate in shown)),
    )
