"""Plays composed pieces with FluidSynth and its General MIDI sounds."""

import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

import mido
import numpy as np

from jamline.models.ear.spectra import Floats
from jamline.models.errors import UserError
from jamline.models.hearing import EAR_RATE
from jamline.models.options import EnvSettings
from jamline.training.render.composer import DRUMS, Piece, Style, compose, programs

_TICKS_A_SECOND = 960  # at MIDI's default tempo and resolution


class SoundSources(EnvSettings):
    """Where Debian puts them."""

    soundfont: Path = Path("/usr/share/sounds/sf2/FluidR3_GM.sf2")
    rock_songs: Path = Path("/usr/share/games/fretsonfire/data/songs")
    talk_folders: tuple[Path, ...] = (
        Path("/usr/share/asterisk/sounds"),
        Path("/usr/share/games/fillets-ng/sound"),
    )


def run_tool(*command: str | Path) -> None:
    if shutil.which(command[0]) is None:
        raise UserError(f"This needs {command[0]}: install it first.")
    subprocess.run(command, check=True, capture_output=True)


def _midi(piece: Piece, seconds: float, delays: Sequence[float]) -> mido.MidiFile:
    channels = [9 if program == DRUMS else player for player, program in enumerate(programs(piece))]
    events = [
        (0.0, mido.Message("program_change", channel=channel, program=program % DRUMS))
        for channel, program in zip(channels, programs(piece), strict=True)
    ]
    for note in compose(piece, seconds):
        start = note.start * 60 / piece.bpm + delays[note.player]
        if start < seconds:
            on = mido.Message("note_on", channel=channels[note.player], note=note.pitch)
            end = min(seconds, start + note.length * 60 / piece.bpm - 0.002)
            events += [(start, on.copy(velocity=note.velocity)), (end, on.copy(velocity=0))]
    track, last = mido.MidiTrack(), 0
    for time, message in sorted(events, key=lambda event: event[0]):
        tick = max(last, round(time * _TICKS_A_SECOND))
        message.time, last = tick - last, tick
        track.append(message)
    return mido.MidiFile(tracks=[track])


def render(piece: Piece, seconds: float, delays: Sequence[float] = (0, 0, 0, 0)) -> Floats:
    """Mono at EAR_RATE, with each player late by their delay in seconds."""
    soundfont = SoundSources().soundfont
    if not soundfont.is_file():
        raise UserError(f"{soundfont} is missing: set JAMLINE_SOUNDFONT to a General MIDI font.")
    with tempfile.TemporaryDirectory() as folder:
        score, sound = Path(folder, "piece.mid"), Path(folder, "piece.raw")
        _midi(piece, seconds, delays).save(score)
        run_tool(
            "fluidsynth", "-ni", "-C0", "-r", str(EAR_RATE), "-T", "raw", "-O", "float",
            "-o", "synth.dynamic-sample-loading=1", "-o", "synth.default-soundfont=",
            "-F", sound, soundfont, score,
        )  # fmt: skip
        samples = np.fromfile(sound, np.float32).reshape(-1, 2).mean(1)
    length = round(seconds * EAR_RATE)
    samples = np.pad(samples, (0, length))[:length]
    if piece.style is Style.METAL:  # the font's guitars are politer than an amplifier
        samples = np.tanh(samples / samples.std() * (0.4, 1, 2)[piece.seed % 3]) / 4
    return np.asarray(samples, np.float32)
