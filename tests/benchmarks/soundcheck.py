"""How often the soundcheck blames noise suppression, rightly and wrongly.

python -m tests.benchmarks.soundcheck
"""

import random
import tempfile
from collections import defaultdict
from pathlib import Path

import mido
import numpy as np

from jamline.pipeline.audio import RATE
from jamline.pipeline.soundcheck import Problem
from jamline.training.render.synth import SoundSources, run_tool
from tests.loopback.voice import rock_song
from tests.pipeline.microphone import check, gate, in_a_room

# General MIDI programs, none of which was used to choose the thresholds.
RINGING = [1, 5, 6, 26, 28, 29, 32, 34, 46]
STEADY = [17, 18, 21, 42, 49, 53, 57, 66, 71, 81]
SECONDS = 8
TICKS_A_SECOND = 960
MELODY = [0, 2, 3, 5, 7, 8, 10, 12]
STYLES = {  # seconds held, seconds of rest, and the notes to choose from
    "legato": (1.6, 0, MELODY),
    "held notes with rests": (0.9, 0.6, MELODY),
    "staccato": (0.1, 0.2, MELODY),
    "one note repeated": (0.45, 0.25, [0]),
}


def render(program):
    """Each style on one instrument, with no reverb to hide how its notes end."""
    chance = random.Random(program)
    track = mido.MidiTrack([mido.Message("program_change", program=program)])
    wait = 0
    for held, rest, steps in STYLES.values():
        count = int(SECONDS / (held + rest))
        for _ in range(count):
            note = (40 if 32 <= program < 40 else 57) + chance.choice(steps)
            on = mido.Message("note_on", note=note, velocity=chance.randint(85, 105))
            track.append(on.copy(time=round(wait * TICKS_A_SECOND)))
            track.append(on.copy(velocity=0, time=round(held * TICKS_A_SECOND)))
            wait = rest
        wait += 2 * SECONDS - count * (held + rest)
    track.append(mido.MetaMessage("end_of_track", time=SECONDS * TICKS_A_SECOND))
    with tempfile.TemporaryDirectory() as folder:
        score, sound = Path(folder, "notes.mid"), Path(folder, "notes.raw")
        mido.MidiFile(tracks=[track]).save(score)
        options = f"-ni -R0 -C0 -r {RATE} -T raw -O float -o synth.dynamic-sample-loading=1"
        options += " -o synth.default-soundfont="
        run_tool("fluidsynth", *options.split(), "-F", sound, SoundSources().soundfont, score)
        samples = np.fromfile(sound, np.float32).reshape(-1, 2).mean(axis=1)
    samples *= 0.3 / np.abs(samples).max()
    length = SECONDS * RATE
    return {style: samples[2 * index * length :][:length] for index, style in enumerate(STYLES)}


def takes():
    for program in RINGING + STEADY:
        played = render(program)
        for samples in played.values():
            yield "clean, rendered", samples
            yield "clean, rendered", in_a_room(samples)
        kind = "ringing" if program in RINGING else "steady"
        yield "gated, holes in held notes", gate(played["legato"], 0.65, 0.3, depth=0.01)
        yield f"gated, {kind} notes cut short", gate(played["legato"], 0.6, 1.0)
    for song in range(4):
        for start in (35, 65, 95):
            for stem in rock_song(song, SECONDS, start):
                yield "clean, rock songs' stems", stem


if __name__ == "__main__":
    flagged = defaultdict(list)
    for kind, samples in takes():
        flagged[kind].append(Problem.GATED in check(samples).problems)
    for kind, flags in sorted(flagged.items()):
        print(f"{kind}: {sum(flags)} of {len(flags)} flagged")
