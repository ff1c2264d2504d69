"""Samples many lines at once, as a tree: lines that begin alike share that work."""

import math
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import torch
from torch import Tensor

from jamline.models.lyricist.judge import VERDICTS, join_states, merit
from jamline.models.lyricist.network import Network

_OPENING_TOKENS = 3
_CROWDING = 0.12  # many different lines beat a few searched deeply, where the judge errs


@dataclass(frozen=True, slots=True)
class Sampling:
    temperature: float = 0.8
    top_k: int = 50
    longest: int = 18  # tokens; a line that runs past this is left unfinished
    # After so many tokens, only this share of the lines started go on: the most promising.
    survivors: Mapping[int, float] = field(default_factory=dict)
    offshoots: int = 1  # lines that grow from each survivor


@dataclass(frozen=True, slots=True)
class Sample:
    prompt: int  # its place among the prompts
    text: str
    quality: float


@dataclass(frozen=True, slots=True)
class _Branch:
    prompt: int
    lines: int  # how many of the lines started have come this way
    tokens: tuple[int, ...] = ()
    surprise: float = 0.0  # the negative log-probability of its tokens


class Sampler:
    def __init__(self, network: Network) -> None:
        self._network = network
        self._storage = torch.empty(0, device=network.device)

    @torch.inference_mode()
    def sample(
        self,
        prompts: Mapping[str, int],
        sampling: Sampling,
        seed: int,
        wanted: Sequence[str] = (),
        flaw: Callable[[str], float] = lambda beginning: 0,
    ) -> list[Sample]:
        """Starts so many lines after each prompt.

        `wanted` words may be outside the vocabulary. `flaw` is taken off a beginning's promise.
        """
        network, device = self._network, self._network.device
        generator = torch.Generator(device).manual_seed(seed)
        spellings = "".join(f" {word} {word.capitalize()}" for word in wanted)
        vocabulary = network.vocabulary_with(network.encode(spellings))
        started = sum(prompts.values())
        encoded = [network.encode(prompt) for prompt in prompts]
        seen = max(map(len, encoded))
        cache = self._cache(started, seen + sampling.longest)
        last, padding = self._read_prompts(encoded, cache)

        branches = [_Branch(index, count) for index, count in enumerate(prompts.values())]
        totals = torch.zeros(len(branches), 2 * last.shape[-1], device=device)
        finished = promised = torch.zeros(len(branches), VERDICTS, device=device)
        samples: list[Sample] = []
        for length in range(sampling.longest + 1):
            shares = [branch.lines for branch in branches]
            if length in sampling.survivors:
                surprises = promised.new_tensor([branch.surprise / length for branch in branches])
                merits = [
                    promise - flaw(network.decode(branch.tokens))
                    for promise, branch in zip(
                        merit(promised, surprises).tolist(), branches, strict=True
                    )
                ]
                kept = _survivors(branches, merits, math.ceil(sampling.survivors[length] * started))
                shares = [sampling.offshoots * (row in kept) for row in range(len(branches))]
            logits = network.logits(last, vocabulary)
            children: list[tuple[int, _Branch]] = []
            for row, draws in enumerate(_draw(logits, vocabulary, shares, sampling, generator)):
                branch = branches[row]
                for (token, cost), lines in draws.items():
                    surprise = branch.surprise + cost
                    if token == network.line_end and length:
                        quality = float(merit(finished[row], surprise / (length + 1)))
                        samples.append(
                            Sample(branch.prompt, network.decode(branch.tokens), quality)
                        )
                    elif token != network.line_end and shares[row]:
                        child = _Branch(branch.prompt, lines, (*branch.tokens, token), surprise)
                        children.append((row, child))
            del children[started:]
            if not children or length == sampling.longest:
                break
            parents, branches = _seat(children, cache[..., :seen, :])
            seen += 1
            padding = padding[parents]
            tokens = torch.tensor([branch.tokens[-1:] for branch in branches], device=device)
            visible = torch.arange(seen, device=device) >= padding[:, None, None]
            last, middle = network.llama(
                tokens, seen - 1 - padding[:, None], visible, cache[:, :, : len(parents), :, :seen]
            )
            last, states = last[:, 0], join_states(last, middle)[:, 0]
            totals = totals[parents] + states
            finished, promised = network.judge(states, totals / (length + 1))
        return samples

    @torch.inference_mode()
    def judge(self, prompt: str, texts: Sequence[str]) -> list[float]:
        """The quality of lines written elsewhere, from 0 to 1."""
        network = self._network
        opening = network.encode(prompt)
        encoded = [network.encode(text) for text in texts]
        vocabulary = network.vocabulary_with([token for tokens in encoded for token in tokens])
        qualities = [0.0] * len(texts)
        for length in set(map(len, encoded)) - {0}:  # rows of one length need no padding
            rows = [row for row, tokens in enumerate(encoded) if len(tokens) == length]
            cache = self._cache(len(rows), len(opening) + length)
            first, _ = self._read_prompts([opening], cache)
            cache[:, :, 1:] = cache[:, :, :1]
            places = torch.arange(len(opening) + length, device=network.device)
            positions = places[None, len(opening) :]
            tokens = places.new_tensor([[*encoded[row], network.line_end] for row in rows])
            visible = places <= positions[..., None]
            last, middle = network.llama(tokens[:, :-1], positions, visible, cache)
            before = torch.cat([first.expand(len(rows), 1, -1), last], 1)
            chances = network.logits(before, vocabulary).log_softmax(-1)
            surprise = -chances[tokens[..., None] == vocabulary].view(len(rows), -1).mean(1)
            states = join_states(last, middle)
            merits = merit(network.judge(states[:, -1], states.mean(1))[0], surprise)
            for row, quality in zip(rows, merits.tolist(), strict=True):
                qualities[row] = quality
        return qualities

    def _cache(self, rows: int, length: int) -> Tensor:
        """Reuses one block of memory: fresh pages cost more than the attention over them."""
        shape = self._network.llama.shape
        size = torch.Size((shape.layers, 2, rows, shape.kv_heads, length, shape.head_width))
        if len(self._storage) < size.numel():
            self._storage = self._storage.new_empty(size.numel())
        return self._storage[: size.numel()].view(size)

    def _read_prompts(self, encoded: list[list[int]], cache: Tensor) -> tuple[Tensor, Tensor]:
        """Each prompt's last state, and how far it was padded on the left."""
        device = self._network.device
        seen = max(map(len, encoded))
        padding = torch.tensor([seen - len(tokens) for tokens in encoded], device=device)
        tokens = torch.tensor([[0] * (seen - len(row)) + row for row in encoded], device=device)
        places = torch.arange(seen, device=device)
        visible = (places >= padding[:, None, None]) & (places <= places[:, None])
        own = cache[:, :, : len(encoded), :, :seen]
        last, _ = self._network.llama(tokens, places - padding[:, None], visible, own)
        return last[:, -1], padding


def _survivors(branches: Sequence[_Branch], merits: Sequence[float], count: int) -> set[int]:
    """The most promising rows. Those that open alike count against each other, for variety."""
    crowd: Counter[tuple[int, ...]] = Counter()
    standing = {}
    for row in sorted(range(len(branches)), key=lambda row: -merits[row]):
        opening = branches[row].tokens[:_OPENING_TOKENS]
        standing[row] = merits[row] - _CROWDING * crowd[opening]
        crowd[opening] += 1
    return set(sorted(standing, key=lambda row: -standing[row])[:count])


def _draw(
    logits: Tensor,
    vocabulary: Tensor,
    shares: Sequence[int],
    sampling: Sampling,
    generator: torch.Generator,
) -> list[Counter[tuple[int, float]]]:
    """For each branch, how many of its lines drew each token, with that token's surprise."""
    best, places = logits.topk(sampling.top_k)
    most = max(shares)
    drawn = (best / sampling.temperature).softmax(-1).multinomial(most, True, generator=generator)
    tokens = vocabulary[places.gather(1, drawn)].tolist()
    costs = (logits.logsumexp(-1, keepdim=True) - best.gather(1, drawn)).tolist()
    return [
        Counter(zip(tokens[row][: share or 1], costs[row], strict=False))  # any may end here
        for row, share in enumerate(shares)
    ]


def _seat(children: list[tuple[int, _Branch]], cache: Tensor) -> tuple[list[int], list[_Branch]]:
    """Gives each child a row of the cache: its parent's if it can, since moving one is dear."""
    seats: dict[int, tuple[int, _Branch]] = {}
    standing = []
    for parent, child in children:
        if parent < len(children) and parent not in seats:
            seats[parent] = parent, child
        else:
            standing.append((parent, child))
    # A free row has no child of its own, so nothing that is still needed is overwritten.
    free = [row for row in range(len(children)) if row not in seats]
    for row, (parent, child) in zip(free, standing, strict=True):
        cache[:, :, row] = cache[:, :, parent]
        seats[row] = parent, child
    ordered = [seats[row] for row in range(len(children))]
    return [parent for parent, _ in ordered], [child for _, child in ordered]
