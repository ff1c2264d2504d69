"""Finds lines of a given length and rhyme: many are sampled, and the likeliest go on.

Wherever a line has room for just one more word, every rhyme is weighed there by the model's own
odds, so the rhymes that win are those a sentence was heading for.
"""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

import torch
from torch import Tensor

from jamline.models import prosody
from jamline.models.lyricist.judge import mean_score
from jamline.models.songs.doubling import doublings
from jamline.models.songs.page import Page, Trial

_LONGEST = 32  # tokens
_DRAWS = 4  # next tokens tried for each line
_TOP_K = 60
_STRAY = re.compile(r"[^\w ,'?!-]|_| '")
# These are in nats.
_PROMISE_WEIGHT = 30.0  # for the whole of the judge's range
_SIBLING_COST = 0.7  # for each better line from the same parent, so that they stay varied
_LEAST_FOR_A_REPEAT = 2.0  # copying is so easy to predict that it would always win
_DOUBLING = 8.0  # for a line that was meant to say something twice, once it has
_RHYME_WEIGHT = 2.0  # how many times over a rhyme's own odds count


@dataclass(frozen=True, slots=True)
class Search:
    syllables: range
    width: int
    start: str = ""  # the first words, which the page has read
    endings: Sequence[str] = ()  # the words that it may end on; if none, any
    temperature: float = 1.0
    costs: Mapping[int, float] = field(default_factory=dict)  # nats, by token
    doubled: bool = False  # whether it is meant to say something twice


@dataclass(frozen=True, slots=True)
class Found:
    text: str
    trial: Trial
    fluency: float  # mean log-probability of its tokens
    closure: float  # log-probability of its rhyme, if it has one, and of ending there
    quality: float  # the judge's, from 0 to 1
    ease: float = 0.0  # of rhyming with it, if a later line must


@dataclass(frozen=True, slots=True)
class _Line:
    trial: Trial
    text: str
    tokens: tuple[int, ...] = ()
    likelihood: float = 0.0
    merit: float = 0.0
    states: Tensor | float = 0.0  # summed over its tokens


_Step = tuple[_Line, Sequence[int]]


def search(page: Page, root: Trial, wish: Search, generator: torch.Generator) -> list[Found]:
    """Every line that was whole at some step, whether or not it was also taken further."""
    costs = torch.zeros(len(page.tokens))
    for token, cost in wish.costs.items():
        if token in page.places:
            costs[page.places[token]] = cost
    costs[page.places[page.network.line_end]] = torch.inf
    endings = _Endings(page, wish)
    lines, found = [_Line(root, wish.start)], []
    if prosody.syllables(wish.start) in wish.syllables and not wish.endings:
        found.append(_found(page, lines[0], 0.5, wish))
    for _ in range(_LONGEST):
        closing = endings.likeliest(lines, costs)
        steps = closing + _onward(page, lines, costs, wish, generator)
        if not steps:
            break
        lines = []
        for number, (line, quality) in enumerate(_taken(page, steps, wish)):
            syllables = prosody.syllables(line.text)
            if number < len(closing) or (not wish.endings and syllables in wish.syllables):
                found.append(_found(page, line, quality, wish))
            if number >= len(closing) and syllables < wish.syllables[-1]:
                lines.append(line)
        # A pass costs nearly as much for a few stragglers as for all.
        if not lines or (len(lines) <= wish.width // 2 and 4 * len(found) >= 3 * wish.width):
            break
    return found


def _taken(page: Page, steps: Sequence[_Step], wish: Search) -> list[tuple[_Line, float]]:
    """Each line after its step, with its quality if it ended there."""
    trials = page.extend([(line.trial, tokens) for line, tokens in steps])
    pairs = list(zip(steps, trials, strict=True))
    totals = torch.stack([line.states + len(added) * new.state for (line, added), new in pairs])
    lengths = totals.new_tensor([[len(line.tokens) + len(added)] for line, added in steps])
    verdicts = page.network.judge(torch.stack([new.state for new in trials]), totals / lengths)
    finished, promised = (mean_score(each).tolist() for each in verdicts)
    taken = []
    for row, ((line, added), trial) in enumerate(pairs):
        tokens = (*line.tokens, *added)
        least = _LEAST_FOR_A_REPEAT * (added[0] in line.tokens and not wish.doubled)
        likelihood = line.likelihood + min(trial.likelihood, -least)
        cost = sum(wish.costs.get(token, 0.0) for token in tokens)
        text = wish.start + page.network.decode(tokens)
        merit = likelihood - cost + _PROMISE_WEIGHT * promised[row]
        merit += _DOUBLING * (wish.doubled and doublings(text) > 0)
        taken.append((_Line(trial, text, tokens, likelihood, merit, totals[row]), finished[row]))
    return taken


def _found(page: Page, line: _Line, quality: float, wish: Search) -> Found:
    stop = page.chance(line.trial.odds, page.network.line_end)
    fluency = (line.likelihood + stop) / (len(line.tokens) + 1)
    closure = stop + (line.trial.likelihood / 2 if wish.endings else 0)
    return Found(line.text, line.trial, fluency, closure, quality)


class _Endings:
    def __init__(self, page: Page, wish: Search) -> None:
        spelled = {word: page.network.encode(f" {word}") for word in wish.endings}
        known = {word: tokens for word, tokens in spelled.items() if tokens[0] in page.places}
        self._wish = wish
        self._tokens = list(known.values())
        self._places = [page.places[tokens[0]] for tokens in self._tokens]
        self._syllables = torch.tensor([prosody.syllables(word) for word in known])
        # A longer word's first token often begins a commoner one, and flatters it.
        self._doubt = torch.tensor([3.0 * (len(tokens) - 1) for tokens in self._tokens])

    def likeliest(self, lines: Sequence[_Line], costs: Tensor) -> list[_Step]:
        if not self._tokens:
            return []
        allowed = self._wish.syllables
        odds = torch.stack([line.trial.odds[self._places] for line in lines])
        merits = _RHYME_WEIGHT * (odds - self._doubt) - costs[self._places]
        merits += torch.tensor([[line.merit] for line in lines])
        lengths = torch.tensor([[prosody.syllables(line.text)] for line in lines]) + self._syllables
        merits[(lengths < allowed[0]) | (lengths > allowed[-1])] = -torch.inf
        best, places = merits.flatten().topk(min(self._wish.width // 3, merits.numel()))
        chosen = (divmod(place, len(self._tokens)) for place in places[best.isfinite()].tolist())
        return [(lines[row], self._tokens[word]) for row, word in chosen if lines[row].text]


def _onward(
    page: Page, lines: Sequence[_Line], costs: Tensor, wish: Search, generator: torch.Generator
) -> list[_Step]:
    """The most promising of a few tokens drawn for each line."""
    best, places = (torch.stack([line.trial.odds for line in lines]) - costs).topk(_TOP_K)
    gumbel = -torch.empty_like(best).exponential_(generator=generator).log()
    draws = min(max(_DRAWS, 2 * wish.width // len(lines)), _TOP_K)
    noisy, picks = (best + wish.temperature * gumbel).topk(draws)
    options = [
        (lines[row].merit + merit - _SIBLING_COST * rank, row, page.tokens[place])
        for row, drawn in enumerate(
            zip(noisy.tolist(), places.gather(1, picks).tolist(), strict=True)
        )
        for rank, (merit, place) in enumerate(zip(*drawn, strict=True))
    ]
    taken: Counter[tuple[int, ...]] = Counter()
    steps: list[_Step] = []
    for _, row, token in sorted(options, reverse=True):
        line = lines[row]
        opening = (*line.tokens, token)[:3]  # no one opening takes all the room
        has_room = len(steps) < wish.width and taken[opening] < max(2, wish.width // 4)
        if has_room and _may_go_on(line, page.network.decode([token]), wish):
            taken[opening] += 1
            steps.append((line, [token]))
    return steps


def _may_go_on(line: _Line, added: str, wish: Search) -> bool:
    if not added.strip() or _STRAY.search(added):
        return False
    if wish.start and not line.tokens and added[0] not in " ,":
        return False  # it would change the last word given
    pairs = list(pairwise(prosody.words(line.text + added)))
    if pairs and pairs.count(pairs[-1]) > 2:
        return False  # a singer may say a thing twice; a model that says it thrice never stops
    return prosody.syllables(line.text + added) + bool(wish.endings) <= wish.syllables[-1]
