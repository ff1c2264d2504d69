"""A song as the network has read it so far, and trial continuations that all share that reading.

Every trial lives in one row of the cache and sees only the page and its own ancestors. So a song's
earlier lines are read once, and the line that is chosen is kept without being read again.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import torch
from torch import Tensor

from jamline.models.lyricist.judge import join_states
from jamline.models.lyricist.network import Network

_FIRST_CAPACITY = 768  # tokens


@dataclass(frozen=True, slots=True)
class Trial:
    slots: tuple[int, ...]  # where its tokens lie in the cache
    odds: Tensor  # log-probabilities of the next token, by place in the vocabulary
    state: Tensor  # at its last token, for the judge
    likelihood: float  # log-probability of the tokens that were last added


class Page:
    def __init__(self, network: Network, words: Sequence[str]) -> None:
        """`words` may be written even if the adapter never learned their tokens."""
        self.network = network
        spellings = [form for word in words for form in (word, f" {word}", f" {word.lower()}")]
        wanted = [token for spelling in spellings for token in network.encode(spelling)]
        self._vocabulary = network.vocabulary_with(wanted)
        self.tokens: list[int] = self._vocabulary.tolist()
        self.places = {token: place for place, token in enumerate(self.tokens)}
        self._cache = self._empty_cache(_FIRST_CAPACITY)
        self._kept = self._used = 0
        self._unread: list[int] = []
        self._end: Trial | None = None

    def write(self, *pieces: str) -> None:
        """Adds to the page, and forgets every trial. The text is read with whatever follows it."""
        self._unread += [token for piece in pieces for token in self.network.encode(piece)]

    def end(self) -> Trial:
        """The page's end, from which trials start."""
        if self._unread:
            self.keep(self.after([]))
        assert self._end is not None
        return self._end

    def after(self, tokens: Sequence[int]) -> Trial:
        """A trial of these tokens at the page's end, in the same pass as whatever is unread."""
        unread, self._unread = self._unread, []
        if unread:
            self._used, self._end = self._kept, None
        [trial] = self._read([((), [*unread, *tokens])], None)
        self._kept += len(unread)
        return replace(trial, slots=trial.slots[len(unread) :])

    def extend(self, steps: Sequence[tuple[Trial, Sequence[int]]]) -> list[Trial]:
        """Continues each trial with its tokens, all in one pass."""
        return self._read(
            [(trial.slots, tokens) for trial, tokens in steps], [trial.odds for trial, _ in steps]
        )

    def likelihoods(self, options: Sequence[str]) -> list[float]:
        """How likely each text is to come next."""
        end = self.end()
        encoded = [self.network.encode(option) for option in options]
        if all(len(tokens) == 1 for tokens in encoded):
            return [self.chance(end.odds, token) for [token] in encoded]
        return [trial.likelihood for trial in self.extend([(end, each) for each in encoded])]

    def chance(self, odds: Tensor, token: int) -> float:
        return float(odds[self.places[token]]) if token in self.places else float(odds.min())

    def keep(self, trial: Trial) -> None:
        """Makes a trial part of the page, and forgets the others."""
        kept = self._kept + len(trial.slots)
        self._cache[..., self._kept : kept, :] = self._cache[..., list(trial.slots), :]
        self._kept = self._used = kept
        self._end = Trial((), trial.odds, trial.state, 0.0)

    def forget_trials(self) -> None:
        self._used = self._kept

    def _read(
        self, steps: Sequence[tuple[tuple[int, ...], Sequence[int]]], before: list[Tensor] | None
    ) -> list[Trial]:
        network, first = self.network, self._used
        tokens = [token for _, added in steps for token in added]
        self._used += len(tokens)
        if self._used > self._cache.shape[-2]:
            larger = self._empty_cache(2 * self._used)
            larger[..., :first, :] = self._cache[..., :first, :]
            self._cache = larger
        visible = torch.zeros(len(tokens), self._used, dtype=torch.bool)
        visible[:, : self._kept] = True
        positions: list[int] = []
        spans = []
        for slots, added in steps:
            rows = range(len(positions), len(positions) + len(added))
            own = visible[rows.start : rows.stop]
            own[:, list(slots)] = True
            own[:, first + rows.start : first + rows.stop] = torch.ones(len(rows), len(rows)).tril()
            positions += range(self._kept + len(slots), self._kept + len(slots) + len(rows))
            spans.append(rows)
        last, middle = network.llama(
            torch.tensor([tokens], device=network.device),
            torch.tensor([positions], device=network.device),
            visible[None].to(network.device),
            self._cache[..., : self._used, :],
        )
        if before is None:  # only what comes after it matters
            odds = self._odds(last[0, -1:])
            slots = tuple(range(first, self._used))
            return [Trial(slots, odds[0], join_states(last, middle)[0, -1], 0.0)]
        odds, states = self._odds(last[0]), join_states(last, middle)[0]
        return [
            Trial(
                (*slots, *(first + row for row in rows)),
                odds[rows[-1]],
                states[rows[-1]],
                sum(map(self.chance, (earlier, *odds[rows.start : rows.stop - 1]), added)),
            )
            for (slots, added), rows, earlier in zip(steps, spans, before, strict=True)
        ]

    def _odds(self, last: Tensor) -> Tensor:
        return self.network.logits(last, self._vocabulary).log_softmax(-1).cpu()

    def _empty_cache(self, capacity: int) -> Tensor:
        shape = self.network.llama.shape
        size = (shape.layers, 2, 1, shape.kv_heads, capacity, shape.head_width)
        return torch.empty(size, device=self.network.device)
