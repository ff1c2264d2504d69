"""Packs short examples into rows that share one heading, so that little is padding or repeated."""

import random
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import torch
from tokenizers import Tokenizer
from torch import Tensor

from jamline.models.lyricist.judge import TOP_SCORE, VERDICTS
from jamline.models.lyricist.prompts import LINE_END

_PADDING, _HEADING = -1, 0
# A piece's first token settles what is drawn rather than searched for, such as a line's length.
_FIRST_TOKEN_WEIGHT = 3.0
_OPEN_ROWS = 50  # that a passage may be added to


@dataclass(frozen=True, slots=True)
class Example:
    heading: str
    hints: str
    text: str
    imitate: float = 1.0  # the weight of its tokens in the language loss; below 0, it is unlearned
    scores: range | None = None  # where its score lies, if it was graded
    from_corpus: bool | None = None  # None: the judge is not asked


@dataclass(frozen=True, slots=True)
class Piece:
    """Part of a passage."""

    text: str
    imitated: bool = False
    offers: Sequence[Example] = ()  # in its place: each sees only the pieces before it


@dataclass(frozen=True, slots=True)
class Batch:
    """Every field is [rows, length], except that `reached` adds a place for each verdict."""

    tokens: Tensor
    positions: Tensor
    owners: Tensor  # which of the row's examples a token belongs to
    in_text: Tensor
    ends: Tensor
    targets: Tensor
    weights: Tensor
    reached: Tensor  # 1 or 0, or NaN where unknown

    @property
    def visible(self) -> Tensor:
        """Each token sees the earlier ones of its own example, and of the heading or passage."""
        theirs, passages = self.owners[:, None, :], (self.positions == 0).cumsum(1)
        shared = (theirs == self.owners[:, :, None]) | (theirs == _HEADING)
        return (shared & (passages[:, None, :] == passages[:, :, None])).tril()

    @property
    def pooling(self) -> Tensor:
        """Multiplied by states, gives their mean over each line so far."""
        earlier = (self.visible & self.in_text[:, None, :]).float()
        return earlier / earlier.sum(-1, keepdim=True).clamp_min(1)


class _Cell(NamedTuple):
    """One token's part of a batch."""

    token: int
    position: int
    owner: int = _HEADING
    in_text: bool = False
    is_end: bool = False
    target: int = 0
    weight: float = 0.0
    reached: Sequence[float] = (float("nan"),) * VERDICTS


def _reached(example: Example) -> list[float]:
    scores = example.scores or range(TOP_SCORE + 1)
    answers = [
        True if score <= scores[0] else False if score > scores[-1] else None
        for score in range(1, TOP_SCORE + 1)
    ]
    return [
        float("nan" if answer is None else answer) for answer in (*answers, example.from_corpus)
    ]


def _cells(example: Example, tokenizer: Tokenizer, start: int, owner: int) -> list[_Cell]:
    hints = tokenizer.encode(example.hints).ids
    tokens = hints + tokenizer.encode(example.text).ids
    targets = tokens[1:] + tokenizer.encode(LINE_END).ids
    reached = _reached(example)
    cells = [
        _Cell(
            token,
            start + index,
            owner,
            is_end=index == len(tokens) - 1,
            target=target,
            weight=example.imitate if index >= len(hints) - 1 else 0.0,
        )
        for index, (token, target) in enumerate(zip(tokens, targets, strict=True))
    ]
    text = (cell._replace(in_text=True, reached=reached) for cell in cells[len(hints) :])
    return [*cells[: len(hints)], *text]


def pack(
    examples: Sequence[Example], tokenizer: Tokenizer, rng: random.Random, rows: int, length: int
) -> list[Batch]:
    """Shuffled batches, all of one shape. An example longer than a row is cut to fit."""
    by_heading: defaultdict[str, list[Example]] = defaultdict(list)
    for example in rng.sample(examples, len(examples)):
        by_heading[example.heading].append(example)
    filled: list[list[_Cell]] = []
    for heading, group in by_heading.items():
        head = [_Cell(token, at) for at, token in enumerate(tokenizer.encode(heading).ids)]
        own: list[list[_Cell]] = []
        for owner, example in enumerate(group, 1):
            cells = _cells(example, tokenizer, len(head), owner)[: length - len(head)]
            row = next((row for row in own if len(row) + len(cells) <= length), None)
            if row is None:
                own.append(head + cells)
            else:
                row += cells
        filled += own
    rng.shuffle(filled)
    return _batches(filled, rows, length)


def _batches(filled: list[list[_Cell]], rows: int, length: int) -> list[Batch]:
    filled += [[]] * (-len(filled) % rows)
    blank = _Cell(0, 0, _PADDING)
    batches = []
    for first in range(0, len(filled), rows):
        padded = [row + [blank] * (length - len(row)) for row in filled[first : first + rows]]
        fields = zip(*(zip(*row, strict=True) for row in padded), strict=True)
        batches.append(Batch(*(torch.tensor(field) for field in fields)))
    return batches


def pack_passages(
    passages: Sequence[Sequence[Piece]],
    tokenizer: Tokenizer,
    rng: random.Random,
    rows: int,
    length: int,
) -> list[Batch]:
    """Shuffled batches, with as many passages in a row as fit. A longer one is cut."""
    filled: list[list[_Cell]] = []
    for passage in rng.sample(passages, len(passages)):
        cells = _passage_cells(passage, tokenizer)[:length]
        roomy = [row for row in filled[-_OPEN_ROWS:] if len(row) + len(cells) <= length]
        if roomy:
            max(roomy, key=len).extend(cells)
        else:
            filled.append(cells)
    rng.shuffle(filled)
    return _batches(filled, rows, length)


def _passage_cells(pieces: Sequence[Piece], tokenizer: Tokenizer) -> list[_Cell]:
    own: list[_Cell] = []
    offers: list[tuple[int, Example]] = []
    for piece in pieces:
        offers += ((len(own), offer) for offer in piece.offers)
        for index, token in enumerate(tokenizer.encode(piece.text).ids):
            if own and piece.imitated:
                weight = 1.0 if index else _FIRST_TOKEN_WEIGHT
                own[-1] = own[-1]._replace(target=token, weight=weight)
            own.append(_Cell(token, len(own)))
    cells: list[_Cell] = []
    done = 0
    for owner, (start, offer) in enumerate(offers, 1):
        cells += own[done:start] + _cells(offer, tokenizer, start, owner)
        done = start
    # What follows the last offer is read only if it is to be imitated.
    return cells + own[done:-1] if pieces[-1].imitated else cells
