"""Packs short examples into rows that share one heading, so that little is padding or repeated."""

import random
from collections import defaultdict, deque
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import torch
from tokenizers import Tokenizer
from torch import Tensor

from jamline.models.lyricist.judge import TOP_SCORE, VERDICTS
from jamline.models.lyricist.prompts import LINE_END

_PADDING, _HEADING = -1, 0


@dataclass(frozen=True, slots=True)
class Example:
    heading: str
    hints: str
    text: str
    imitate: float = 1.0  # the weight of its tokens in the language loss; below 0, it is unlearned
    scores: range | None = None  # where its score lies, if it was graded
    from_corpus: bool | None = None  # None: the judge is not asked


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
        return visibility(self.owners)

    @property
    def pooling(self) -> Tensor:
        """Multiplied by states, gives their mean over each line so far."""
        earlier = (self.visible & self.in_text[:, None, :]).float()
        return earlier / earlier.sum(-1, keepdim=True).clamp_min(1)


def visibility(owners: Tensor) -> Tensor:
    """Each token sees the earlier ones of its own example, and of the heading, whose owner is 0."""
    theirs = owners[:, None, :]
    return ((theirs == owners[:, :, None]) | (theirs == _HEADING)).tril()


_Cell = tuple[int, int, int, bool, bool, int, float, list[float]]
_UNKNOWN = [float("nan")] * VERDICTS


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
    return [
        (
            token,
            start + index,
            owner,
            index >= len(hints),
            index == len(tokens) - 1,
            target,
            example.imitate if index >= len(hints) - 1 else 0.0,
            reached if index >= len(hints) else _UNKNOWN,
        )
        for index, (token, target) in enumerate(zip(tokens, targets, strict=True))
    ]


def pack(
    examples: Sequence[Example], tokenizer: Tokenizer, rng: random.Random, rows: int, length: int
) -> list[Batch]:
    """Shuffled batches, all of one shape. An example longer than a row is cut to fit."""
    by_heading: defaultdict[str, list[Example]] = defaultdict(list)
    for example in rng.sample(examples, len(examples)):
        by_heading[example.heading].append(example)
    filled: list[list[_Cell]] = []
    for heading, group in by_heading.items():
        head: list[_Cell] = [
            (token, position, _HEADING, False, False, 0, 0.0, _UNKNOWN)
            for position, token in enumerate(tokenizer.encode(heading).ids)
        ]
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
    blank: _Cell = (0, 0, _PADDING, False, False, 0, 0.0, _UNKNOWN)
    batches = []
    for first in range(0, len(filled), rows):
        padded = [row + [blank] * (length - len(row)) for row in filled[first : first + rows]]
        fields = zip(*(zip(*row, strict=True) for row in padded), strict=True)
        batches.append(Batch(*(torch.tensor(field) for field in fields)))
    return batches


def pack_after(
    passages: Sequence[Sequence[str]],
    fillers: deque[Example],
    tokenizer: Tokenizer,
    rows: int,
    length: int,
) -> list[Batch]:
    """A passage a row, imitated after its first piece, with as many fillers as fit after it.

    A filler sees the passage up to its last piece, as if it were the next line.
    """
    filled = []
    for pieces in passages:
        first, *rest, last = (tokenizer.encode(piece).ids for piece in pieces)
        shared = len(first) + sum(map(len, rest))
        tokens = [token for piece in (first, *rest, last) for token in piece]
        row: list[_Cell] = [
            (
                token,
                at,
                int(at >= shared),
                False,
                False,
                target,
                float(at >= len(first) - 1),
                _UNKNOWN,
            )
            for at, (token, target) in enumerate(pairwise(tokens))
        ][:length]
        while fillers:
            cells = _cells(fillers[0], tokenizer, shared, owner=len(row))
            if len(row) + len(cells) > length:
                break
            row += cells
            fillers.rotate(-1)
        filled.append(row)
    return _batches(filled, rows, length)
