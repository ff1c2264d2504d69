"""What is wrong with each player's sound, and how to fix it."""

from collections import defaultdict
from dataclasses import dataclass
from enum import Enum

import numpy as np
from numpy.typing import NDArray

from jamline.pipeline.audio import RATE
from jamline.pipeline.mixer import BLOCK, FULL_SCALE, MS, Samples

Floats = NDArray[np.float64]

LONGEST_CHECK = 30 * RATE
FRAME = 20 * MS  # levels are in dB below full scale, one a frame
DEAD = -72.0  # quieter than any room: the signal has been switched off
AUDIBLE = -60.0
QUIET = -42.0
CLIPPED_SHARE = 0.002  # of the samples played
LOST_SHARE = 0.03

HELD_FRAMES = 12  # a shorter note is staccato
WAVER = 8.0  # a held note changes less from frame to frame
CUT_DEPTH = 25.0
CUT_FRAMES = 2  # no instrument in a room falls that far this fast
HOLE_FRAMES = 2
CODEC_TAIL = 5  # Opus takes a few frames to reach silence
LONGEST_HOLE = 50
RING = 0.15  # the least fall in 80 ms of a note that is ringing out
ATTACK = 2.0
SAME_NOTE = 0.8  # cosine of two spectra
CUTS = 2  # one may be chance


class Problem(Enum):
    SILENT = (
        "I heard nothing. Unmute, check the Input Device under User Settings > Voice & Video, "
        "and play while I listen."
    )
    GATED = (
        "Discord is cutting off your held notes. Under User Settings > Voice & Video, set Input "
        "Profile to Studio; or set Noise Suppression to None, turn off Echo Cancellation and "
        "Automatic Gain Control, and slide Input Sensitivity fully left."
    )
    CLIPPING = (
        "You're so loud that it distorts. Turn down the gain on your interface, or Input Volume "
        "under User Settings > Voice & Video."
    )
    QUIET = (
        "You're very quiet. Move closer to the microphone, or turn up your interface's gain or "
        "Input Volume under User Settings > Voice & Video."
    )
    DROPOUTS = (
        "Your connection drops bits of sound. Use a cable instead of Wi-Fi, and pause uploads "
        "and video."
    )


@dataclass(frozen=True, slots=True)
class Report:
    level: float | None  # dB below full scale while playing; None if nothing was heard
    clipped: float = 0  # shares of the time played
    lost: float = 0
    cut_notes: int = 0

    @property
    def problems(self) -> tuple[Problem, ...]:
        if self.level is None:
            return (Problem.SILENT,)
        found = {
            Problem.GATED: self.cut_notes >= CUTS,
            Problem.CLIPPING: self.clipped > CLIPPED_SHARE,
            Problem.QUIET: self.level < QUIET,
            Problem.DROPOUTS: self.lost > LOST_SHARE,
        }
        return tuple(problem for problem, present in found.items() if present)

    @property
    def ok(self) -> bool:
        return not self.problems

    @property
    def advice(self) -> tuple[str, ...]:
        return tuple(problem.value for problem in self.problems)

    @property
    def summary(self) -> str:
        if self.level is None:
            return "no sound"
        clipping = "clipping" if Problem.CLIPPING in self.problems else "no clipping"
        dropouts = f"{self.lost:.0%} dropouts" if self.lost >= 0.01 else "no dropouts"
        return f"level {round(self.level)} dB, {clipping}, {dropouts}"


class Soundcheck:
    """A tap for the mixer. It holds a few seconds of audio, in memory, until it is dropped."""

    def __init__(self) -> None:
        self._heard: dict[int, list[tuple[Samples, int]]] = defaultdict(list)

    @property
    def players(self) -> list[int]:
        return [p for p, heard in self._heard.items() if any(block.any() for block, _ in heard)]

    def hear(self, player: int, block: Samples, lost: int) -> None:
        if len(self._heard[player]) * BLOCK < LONGEST_CHECK:
            self._heard[player].append((block, lost))

    def report(self, player: int) -> Report:
        if player not in self.players:
            return Report(None)
        blocks, losses = zip(*self._heard[player], strict=True)
        frames = np.concatenate(blocks).reshape(-1, FRAME) / FULL_SCALE
        levels = 10 * np.log10(frames.var(axis=1) + 1e-12)
        playing = levels > AUDIBLE
        if not playing.any():
            return Report(None)
        played, lost = int(playing.sum()) * FRAME, sum(losses)
        after_loss = np.repeat(np.array(losses) > 0, BLOCK // FRAME)
        return Report(
            level=float(np.percentile(levels[playing], 90)),
            clipped=int((np.abs(frames) > 0.97).sum()) / played,
            lost=min(lost / played, 1),
            cut_notes=_count_cut_notes(frames, levels, after_loss),
        )


def _count_cut_notes(frames: Floats, levels: Floats, after_loss: NDArray[np.bool_]) -> int:
    """Held notes that were switched off, not ended.

    A sudden stop alone proves nothing, since an organ's rests begin that way. It counts when the
    note was ringing out and went dead, or when the same note comes back with no new attack.
    """
    cuts, last = 0, HELD_FRAMES
    while (end := last + CUT_FRAMES) + HOLE_FRAMES <= len(levels):
        held = levels[last - HELD_FRAMES : last + 1]
        hole = levels[end : end + HOLE_FRAMES].max()
        if hole > held[-1] - CUT_DEPTH or held[-1] < AUDIBLE or np.abs(np.diff(held)).max() > WAVER:
            last += 1
            continue
        louder = np.flatnonzero(levels[end : end + LONGEST_HOLE] > held[-1] - CUT_DEPTH / 2)
        back = end + int(louder[0]) if len(louder) else end + LONGEST_HOLE
        if not after_loss[end : back + 1].any():  # or it was the network's doing
            rang_out = levels[end : end + CODEC_TAIL].min() < DEAD and _is_ringing(held)
            cuts += rang_out or (len(louder) > 0 and _carries_on(frames, levels, last, back))
        last = end + HELD_FRAMES
    return cuts


def _is_ringing(held: Floats) -> bool:
    """Whether a note is fading evenly, as a plucked or struck one does before its release."""
    first, middle, final = (float(third.mean()) for third in np.array_split(held, 3))
    return min(first - middle, middle - final) > RING and middle - final < 3 * (first - middle)


def _carries_on(frames: Floats, levels: Floats, last: int, back: int) -> bool:
    before, after = slice(last - 4, last), slice(back + 1, back + 5)
    if after.stop > len(levels) or levels[after].max() > levels[before].max() + ATTACK:
        return False
    window = np.hanning(4 * FRAME)
    old, new = (np.abs(np.fft.rfft(frames[part].ravel() * window)) for part in (before, after))
    return bool(old @ new > SAME_NOTE * np.linalg.norm(old) * np.linalg.norm(new))
