"""Writes a study's lines beforehand, so that every listener sees the same."""

import secrets
import wave
from collections.abc import Iterator, Sequence
from pathlib import Path

from jamline.models.ear import Ear
from jamline.models.errors import UserError
from jamline.models.hearing import EAR_RATE, EarMemory, Sound
from jamline.models.lines import LineMemory
from jamline.models.shelf import Shelf
from jamline.models.steering import Engine
from jamline.pipeline.audio import CLIP_SECONDS, RATE
from jamline.pipeline.decoding import check_recording, decode
from jamline.pipeline.files import is_file
from jamline.training.progress import track
from jamline.training.recordings import cut_clips, read_samples
from jamline.training.study import offers
from jamline.training.study.study import PLAN, Plan, Round, audio_path


def prepare(
    shelf: Shelf, recordings: Sequence[Path], engines: Sequence[Engine], folder: Path, seed: int
) -> Plan:
    if len(engines) < 2:
        raise UserError("A study compares engines: name at least two.")
    if is_file(folder / PLAN):
        raise UserError(f"{folder} already holds a study: choose another folder.")
    for path in recordings:
        check_recording(path)
    copies = [audio_path(folder, number) for number in range(len(recordings))]
    if taken := [copy for copy in copies if is_file(copy)]:
        raise UserError(f"{taken[0]} would be overwritten: choose another folder.")
    rounds = [
        found
        for number, path in enumerate(recordings)
        for found in _rounds(shelf, number, path, engines, seed)
    ]
    if not rounds:
        raise UserError(f"Those recordings hold no {CLIP_SECONDS} s of music: choose longer ones.")
    plan = Plan(
        engines=tuple(engines),
        recordings=len(recordings),
        rounds=tuple(rounds),
        secret=secrets.token_hex(),
    )
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for path, copy in zip(recordings, copies, strict=True):
            _copy_as_wav(path, copy)
        (folder / PLAN).write_text(plan.model_dump_json(indent=1), "utf-8")
    except OSError as error:
        raise UserError(f"Cannot write to {folder}: {error.strerror}.") from None
    return plan


def _rounds(
    shelf: Shelf, number: int, path: Path, engines: Sequence[Engine], seed: int
) -> Iterator[Round]:
    ear_memory = EarMemory()
    shown = dict.fromkeys(engines, LineMemory())
    for index, clip in enumerate(track(cut_clips(read_samples(path)), "Writing lines")):
        heard, ear_memory = shelf.get(Ear).hear(clip, ear_memory)
        if heard.sound is not Sound.MUSIC:
            continue
        lines = {}
        for engine in engines:
            written = offers.write(
                shelf, engine, heard, clip, shown[engine], hash((seed, number, index))
            )
            line = next((candidate.text for candidate in written.shown), None)
            if shelf.options.bert_ranker_dir is not None:
                line = offers.berts_choice(shelf, written, heard, shown[engine].shown)
            if line is not None:
                lines[engine], shown[engine] = line, shown[engine].after_showing(line)
        # A round is fair only if every engine has a line, and one of its own.
        if len(set(lines.values())) == len(engines):
            start = index * CLIP_SECONDS
            yield Round(
                recording=number, start=start, end=start + len(clip) / EAR_RATE, lines=lines
            )


def _copy_as_wav(source: Path, target: Path) -> None:
    """Which every browser plays."""
    with wave.open(str(target), "wb") as file:
        file.setparams((1, 2, RATE, 0, "NONE", ""))
        for block in decode(source):
            file.writeframes(block)
