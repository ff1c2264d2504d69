"""Teaches the song adapter's judge what a line is worth where it stands in a song."""

import logging
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor
from torch.nn import functional as F

from jamline.models.lyricist.judge import TOP_SCORE, Judge, join_states
from jamline.models.lyricist.network import Network
from jamline.models.lyricist.prompts import LINE_END
from jamline.models.songs import script
from jamline.models.songs.rhymes import Rhymebook
from jamline.models.writing.lexicon import Lexicon
from jamline.training.lyrics.packing import visibility
from jamline.training.songs.collection import GradedSong, as_sections

log = logging.getLogger(__name__)

_EPOCHS, _RATE, _LINES_A_STEP, _DROPOUT = 8, 6e-4, 64, 0.5


class Offer(NamedTuple):
    """A line that was offered at some place in a song."""

    states: Tensor  # token by token
    score: int


def train_judge(
    network: Network, lexicon: Lexicon, songs: Sequence[GradedSong], adapter: Path
) -> None:
    """Changes only the judge in the adapter's file, so the words' odds stay as they were."""
    log.info("Reading the lines that were offered in %d songs", len(songs))
    offers = [offer for song in songs for offer in read_offers(network, lexicon, song)]
    fit(network.judge, offers)
    judge = {f"judge.{name}": value.half() for name, value in network.judge.state_dict().items()}
    saved = {name: value.clone() for name, value in load_file(adapter).items()}
    save_file(saved | judge, adapter)


@torch.no_grad()
def read_offers(network: Network, lexicon: Lexicon, song: GradedSong) -> Iterator[Offer]:
    """In one row: each offer lies just before the line that was sung, and sees only the song."""
    cells: list[tuple[int, int, int]] = []  # token, position and owner, which is 0 for the song
    scores: list[int] = []
    position = 0
    for piece, offered in _pieces(song, Rhymebook(lexicon, song.mood)):
        for text, score in offered.items():
            scores.append(score)
            cells += ((t, at, len(scores)) for at, t in enumerate(network.encode(text), position))
        tokens = network.encode(piece)
        cells += ((token, at, 0) for at, token in enumerate(tokens, position))
        position += len(tokens)
    row, positions, owners = torch.tensor([cells], device=network.device).unbind(-1)
    states = join_states(*network.llama(row, positions, visibility(owners))).half()
    return (Offer(states[owners == owner], score) for owner, score in enumerate(scores, 1))


def _pieces(song: GradedSong, book: Rhymebook) -> Iterator[tuple[str, dict[str, int]]]:
    """The song's script, and what was offered in place of each piece."""
    offered = iter(song.scores)
    yield script.heading(song.mood, [song.genre]), {}
    yield script.subject(song.title), {}
    for section in as_sections(song):
        yield script.opening(song.genre, section.kind), {}
        yield script.form(section.scheme) + LINE_END, {}
        for place in range(len(section.lines)):
            hints, text = script.line(section, place, book)
            yield hints, {}
            yield text, next(offered)


def fit(judge: Judge, offers: Sequence[Offer]) -> None:
    torch.manual_seed(0)
    optimizer = torch.optim.AdamW(judge.train().requires_grad_().parameters(), _RATE, fused=True)
    batches = [
        rows for _ in range(_EPOCHS) for rows in torch.randperm(len(offers)).split(_LINES_A_STEP)
    ]
    decline = torch.optim.lr_scheduler.LinearLR(optimizer, 1.0, 0.0, len(batches))
    for rows in batches:
        _loss(judge, [offers[row] for row in rows.tolist()]).backward()
        optimizer.step()
        optimizer.zero_grad()
        decline.step()
    judge.eval().requires_grad_(False)


def _loss(judge: Judge, offers: Sequence[Offer]) -> Tensor:
    """Each line is judged whole, and from a beginning of any length."""
    lines = [offer.states.float() for offer in offers]
    beginnings = [line[: int(torch.randint(len(line), ())) + 1] for line in lines]
    latest = torch.stack([states[-1] for states in lines + beginnings])
    means = torch.stack([states.mean(0) for states in lines + beginnings])
    finished, promised = judge(F.dropout(latest, _DROPOUT), F.dropout(means, _DROPOUT))
    logits = torch.cat([finished[: len(lines)], promised[len(lines) :]])[:, :TOP_SCORE]
    reached = [[offer.score > step for step in range(TOP_SCORE)] for offer in offers]
    return F.binary_cross_entropy_with_logits(logits, logits.new_tensor(reached * 2))
