"""A band's folder of recordings, each with its timed lyrics beside it."""

import re
import unicodedata
from collections import defaultdict
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import torch
from torch import Tensor

from jamline.models.errors import UserError
from jamline.models.hearing import EAR_RATE
from jamline.models.lyricjam.spectrogram import spectrogram
from jamline.models.lyricjam.text import LONGEST_LINE
from jamline.models.lyricjam.vocabulary import tokens
from jamline.pipeline.audio import CLIP_SECONDS
from jamline.pipeline.files import is_folder
from jamline.training.lyricjam.pairs import Pairs
from jamline.training.lyricjam.timed_lyrics import SUFFIXES, TimedLine, read_timed_lyrics
from jamline.training.progress import track
from jamline.training.recordings import CLIP, read_samples

# Where a song is there twice, the earlier kind is used.
_RECORDINGS = (
    ".wav", ".flac", ".aiff", ".aif", ".caf", ".m4a", ".opus", ".ogg", ".oga", ".mp3", ".aac",
    ".wma", ".mp4", ".mov", ".mkv", ".webm",
)  # fmt: skip
_TAG = re.compile(r"(?:\.[a-z]{2,3}(?:-[a-z]+)?|\.\w{3,4})$")  # song.en-GB.vtt, song.mp3.lrc
_HOP_SECONDS = CLIP_SECONDS // 2


@dataclass(frozen=True, slots=True)
class Song:
    recording: Path
    lyrics: Path


def _name(path: Path) -> str:
    return unicodedata.normalize("NFC", path.stem).casefold().strip()


def _find_songs(folder: Path, problems: list[str]) -> list[Song]:
    recordings: dict[tuple[Path, str], list[Path]] = defaultdict(list)
    lyrics = []
    for path in sorted(folder.rglob("*")):
        if any(part.startswith(".") for part in path.relative_to(folder).parts) or is_folder(path):
            continue
        if path.suffix.lower() in _RECORDINGS:
            recordings[path.parent, _name(path)].append(path)
        elif path.name.lower().removesuffix(".txt").endswith(SUFFIXES):  # Notepad adds .txt
            lyrics.append(path)
    songs: dict[tuple[Path, str], Song] = {}
    for path in lyrics:
        name = _name(path)
        while (path.parent, name) not in recordings and _TAG.search(name):
            name = _TAG.sub("", name)
        if found := recordings.get((path.parent, name)):
            best = min(found, key=lambda recording: _RECORDINGS.index(recording.suffix.lower()))
            songs.setdefault((path.parent, name), Song(best, path))
        else:
            problems.append(f"{path} has no recording of the same name beside it.")
    problems += [
        f"{paths[0]} has no lyrics beside it: add {paths[0].stem}.lrc, .srt or .vtt, or move it."
        for key, paths in recordings.items()
        if key not in songs
    ]
    return list(songs.values())


def _short_enough(line: TimedLine) -> list[str]:
    """The line, in even parts if it is longer than the decoder writes."""
    words = tokens(line.text)
    parts = -(-len(words) // LONGEST_LINE)
    edges = [len(words) * part // parts for part in range(parts + 1)] if words else []
    return [" ".join(words[start:end]) for start, end in pairwise(edges)]


def _paired(song: Song) -> tuple[list[Tensor], list[tuple[str, list[int]]]]:
    """Overlapping clips, and each line with those in which its middle falls."""
    lines = read_timed_lyrics(song.lyrics)
    samples = read_samples(song.recording)
    seconds = len(samples) / EAR_RATE
    if lines[-1].start > seconds + 1:
        raise UserError(
            f"{song.lyrics} has a line at {lines[-1].start:.0f} s, but {song.recording.name} lasts"
            f" {seconds:.0f} s: check that they belong together."
        )
    if seconds < 1 or not samples.any():
        raise UserError(f"{song.recording} is silent or under a second long: export it again.")
    last = max(0, len(samples) - CLIP)
    starts = [*range(0, last, _HOP_SECONDS * EAR_RATE), last]
    pairs = []
    for line in lines:
        middle = min((line.start + line.end) / 2, seconds) * EAR_RATE
        clips = [index for index, start in enumerate(starts) if start <= middle <= start + CLIP + 1]
        pairs += [(text, clips) for text in _short_enough(line)]
    return [spectrogram(samples[start : start + CLIP]).half() for start in starts], pairs


def read_catalogue(folder: Path) -> Pairs:
    """Checks the whole folder, and names every problem at once."""
    if not is_folder(folder):
        raise UserError(f"{folder} is not a folder: name the one that holds the recordings.")
    problems: list[str] = []
    pictures: list[Tensor] = []
    lines, clips = [], []
    for song in track(_find_songs(folder, problems), "Checking songs"):
        try:
            more, pairs = _paired(song)
        except UserError as error:
            problems.append(str(error))
            continue
        lines += [text for text, _ in pairs]
        clips += [[len(pictures) + index for index in indices] for _, indices in pairs]
        pictures += more
    if problems:
        raise UserError("\n".join(problems))
    if not lines:
        raise UserError(f"{folder} holds no recordings with LRC, SRT or VTT lyrics beside them.")
    return Pairs(torch.stack(pictures), lines, clips)
