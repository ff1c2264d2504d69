"""Turns one clip's evidence into what was heard, steadied by the clips before it."""

import math
from dataclasses import dataclass

import numpy as np
import torch

from jamline.models.ear.harmony import KEYS
from jamline.models.ear.heads import SOUNDS, Heads, cues, description
from jamline.models.ear.rhythm import TEMPOS
from jamline.models.ear.spectra import Floats
from jamline.models.ear.traits import Traits
from jamline.models.hearing import EarMemory, Heard, Sound
from jamline.models.moods import Mood

_WOBBLE, _CHANGE = 0.4, 0.9  # distances between moods: clip-to-clip noise, and a real change
_TEMPO_FADE, _KEY_FADE = 0.75, 0.85  # what is kept of the evidence from one clip to the next
_WORST = 9.0  # the most that one clip can count against a tempo or a key, in nats
_KEY_CHANGE = 6.0
_SAME_PULSE = np.log([1 / 3, 1 / 2, 2 / 3, 1, 3 / 2, 2, 3])


@dataclass(frozen=True, slots=True)
class Evidence:
    """What one clip says by itself."""

    sound: Sound
    place: tuple[float, float]  # valence and arousal
    has_pulse: bool
    has_key: bool
    tempos: Floats  # log-probabilities
    keys: Floats  # scores
    opening: Floats  # scores for the keys, had the piece begun with this clip


@torch.inference_mode()
def weigh(heads: Heads, traits: Traits) -> list[Evidence]:
    """The evidence of each clip in a batch."""
    columns = zip(
        heads.sound(description(traits)).argmax(1).tolist(),
        heads.mood(heads.mood_cues(traits)).tolist(),
        (heads.presence(torch.from_numpy(traits.texture)) > 0).tolist(),
        heads.tempo(cues(traits)).numpy(),
        heads.key(torch.from_numpy(traits.pitches)).numpy(),
        heads.opening(torch.from_numpy(traits.opening)).numpy(),
        strict=True,
    )
    return [
        Evidence(SOUNDS[sound], (valence, arousal), has_pulse, has_key, tempos, keys, opening)
        for sound, (valence, arousal), (has_pulse, has_key), tempos, keys, opening in columns
    ]


def follow(evidence: Evidence, memory: EarMemory) -> tuple[Heard, EarMemory]:
    if evidence.sound is not Sound.MUSIC:
        return Heard(sound=evidence.sound), EarMemory()  # the take is over
    valence, arousal = _steadied(evidence.place, memory.place)
    tempos = _tempo_scores(evidence, memory) if evidence.has_pulse else _kept(memory.tempos)
    keys = _key_scores(evidence, memory) if evidence.has_key else _kept(memory.keys)
    # One clip without a pulse or a key is a break in the song; two in a row end it.
    if not (evidence.has_pulse or memory.had_pulse):
        tempos = _kept(())
    if not (evidence.has_key or memory.had_key):
        keys = _kept(())
    heard = Heard(
        sound=Sound.MUSIC,
        valence=round(valence, 3),
        arousal=round(arousal, 3),
        mood=Mood.nearest(round(valence, 3), round(arousal, 3)),
        bpm=_likeliest_tempo(tempos) if len(tempos) else None,
        key=KEYS[int(keys.argmax())] if len(keys) else None,
    )
    return heard, EarMemory(
        place=(valence, arousal),
        tempos=tempos.astype(float).round(2).tolist(),
        keys=keys.astype(float).round(2).tolist(),
        had_pulse=evidence.has_pulse,
        had_key=evidence.has_key,
    )


def _kept(scores: tuple[float, ...]) -> Floats:
    return np.array(scores, np.float32)


def _steadied(new: tuple[float, float], old: tuple[float, float] | None) -> tuple[float, float]:
    """Halfway to a nearby mood, and all the way to a distant one."""
    if old is None:
        return new
    share = float(np.interp(math.dist(new, old), (_WOBBLE, _CHANGE), (0.5, 1)))
    return old[0] + share * (new[0] - old[0]), old[1] + share * (new[1] - old[1])


def _against_best(scores: Floats) -> Floats:
    return np.asarray((scores - scores.max()).clip(-_WORST))


def _tempo_scores(evidence: Evidence, memory: EarMemory) -> Floats:
    new, old = _against_best(evidence.tempos), _kept(memory.tempos)
    if not len(old):
        return new
    ratio = np.log(TEMPOS[new.argmax()] / TEMPOS[old.argmax()])
    same_pulse = np.abs(ratio - _SAME_PULSE).min() < 0.03
    changed = new[old.argmax()] < -(7 if same_pulse else 3)
    return new if changed else _TEMPO_FADE * old + new


def _key_scores(evidence: Evidence, memory: EarMemory) -> Floats:
    new, old = _against_best(evidence.keys), _kept(memory.keys)
    if not len(old):
        return new + _against_best(evidence.opening)
    return new if new[old.argmax()] < -_KEY_CHANGE else _KEY_FADE * old + new


def _likeliest_tempo(scores: Floats) -> float:
    best = int(scores.argmax())
    near = slice(max(0, best - 2), best + 3)
    return round(float(np.average(TEMPOS[near], weights=np.exp(scores[near] - scores[best]))), 1)
