"""People talking, recorded or synthesised."""

import tempfile
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import soxr

from jamline.models.ear.spectra import Floats, levelled
from jamline.models.errors import UserError
from jamline.models.hearing import EAR_RATE
from jamline.training.recordings import CLIP, read_samples
from jamline.training.render.channel import decibels
from jamline.training.render.synth import SoundSources, run_tool

Voice = Callable[[np.random.Generator], Floats]  # says something

_ESPEAK = ("en-us", "en-gb", "en-gb-scotland", "de", "es")
_VARIANTS = ("", "+m1", "+m3", "+m7", "+f1", "+f2", "+f4", "+klatt")
_REMARKS = (
    "Okay, shall we take it again from the top?", "I think the bridge was a bit too fast.",
    "Hang on, I need to tune.", "What was that chord you played in the second verse?",
    "Can everybody hear me, or is my microphone off again?", "Yeah.", "No, the other one.",
    "Let's leave the drums out until the chorus, and then come in all together.",
    "I have to leave at nine because the last bus goes early on Sundays.",
    "That was good, did anyone record it?", "Who ordered the pizza with no cheese?",
    "My neighbour knocked on the wall twice last week, so I turned the amplifier down.",
)  # fmt: skip
_NOT_TALK = ("beep", "tone", "silence", "monkeys")


def synthesised(accent: str, rng: np.random.Generator) -> Floats:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "talk.wav")
        run_tool(
            "espeak-ng", "-v", accent + rng.choice(_VARIANTS), "-s", str(rng.integers(120, 210)),
            "-p", str(rng.integers(20, 80)), "-w", path, " ".join(rng.choice(_REMARKS, 2)),
        )  # fmt: skip
        return read_samples(path)


def _recorded(paths: list[Path], rng: np.random.Generator) -> Floats:
    samples = read_samples(paths[rng.integers(len(paths))])
    # Played a little faster or slower, one speaker stands for many.
    return np.asarray(soxr.resample(samples, EAR_RATE, EAR_RATE * rng.uniform(0.87, 1.2)))


def _is_talk(path: Path) -> bool:
    """The smallest files are single words, or empty."""
    return path.stat().st_size > 12_000 and not any(word in path.stem for word in _NOT_TALK)


def voices() -> dict[str, Voice]:
    """By speaker: espeak-ng's accents, Asterisk's prompts, and Fish Fillets' two Dutch actors."""
    prompts, game = SoundSources().talk_folders
    recordings = defaultdict(list)
    for path in sorted(prompts.glob("*/*.g722")):
        if _is_talk(path):
            recordings[path.parent.name].append(path)
    for actor in "mv":
        recordings[f"fillets-{actor}"] = sorted(
            filter(_is_talk, game.glob(f"*/nl/*-{actor}-*.ogg"))
        )
    if len(recordings) < 3 or not all(recordings.values()):
        raise UserError(
            "Recorded speech is missing: install asterisk-core-sounds-en-g722 (also fr, it and ru)"
            " and fillets-ng-data-nl."
        )
    return {
        **{name: partial(_recorded, paths) for name, paths in recordings.items()},
        **{f"espeak-{accent}": partial(synthesised, accent) for accent in _ESPEAK},
    }


def conversation(voice: Voice, rng: np.random.Generator) -> Floats:
    """One clip: anything from a single remark to people talking over each other."""
    sound = np.zeros(CLIP, np.float32)
    pause = rng.choice([0.1, 0.3, 1, 4])
    for _ in range(rng.choice([1, 1, 1, 2, 3])):
        start = int(rng.uniform(0, min(pause, 2)) * 3 * EAR_RATE)
        while start < CLIP - EAR_RATE:
            remark = levelled(voice(rng))[: CLIP - start] * decibels(rng, -6, 0)
            sound[start : start + len(remark)] += remark
            start += len(remark) + int(rng.exponential(pause) * EAR_RATE)
    return sound
