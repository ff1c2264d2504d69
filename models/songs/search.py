"""Finds lines of a given length and last word: many are sampled, and the likeliest go on."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

import torch
from torch import Tensor

from jamline.models import prosody
from jamline.models.lyricist.judge import expected_score
from jamline.models.songs.page import Page, Trial
from jamline.models.songs.schemes import last_word

_LONGEST = 26  # tokens
_DRAWS = 4  # next tokens tried for each line
_TOP_K = 60
_PROMISE_WEIGHT = 12.0  # nats, for the whole of the judge's range
_SIBLING_COST = 0.7  # nats for each better line from the same parent, so that they stay varied
_STRAY = re.compile(r"[^\w ,'?!-]|_")


@dataclass(frozen=True, slots=True)
class Start:
    trial: Trial
    ending: str = ""  # the last word, if it is settled
    text: str = ""  # the first words, which the trial has read
    likelihood: float = 0.0  # of getting here


@dataclass(frozen=True, slots=True)
class Search:
    syllables: range
    width: int
    temperature: float = 0.9
    costs: Mapping[int, float] = field(default_factory=dict)  # nats, by token


@dataclass(frozen=True, slots=True)
class Found:
    text: str
    trial: Trial
    fluency: float  # mean log-probability of its tokens
    closure: float  # log-probability that the line ends there
    quality: float  # the judge's, from 0 to 1
    start: Start


@dataclass(frozen=True, slots=True)
class _Line:
    start: Start
    trial: Trial
    tokens: tuple[int, ...] = ()
    text: str = ""
    likelihood: float = 0.0
    cost: float = 0.0
    states: Tensor | float = 0.0  # summed over its tokens
    promise: float = 0.0


def search(
    page: Page, starts: Sequence[Start], wish: Search, generator: torch.Generator
) -> list[Found]:
    """Every line that was whole at some step, whether or not it was also taken further."""
    network = page.network
    costs = torch.zeros(len(page.tokens))
    for token, cost in wish.costs.items():
        if token in page.places:
            costs[page.places[token]] = cost
    costs[page.places[network.line_end]] = torch.inf
    lines = [_Line(start, start.trial, text=start.text) for start in starts]
    found = [_found(page, line, 0.5) for line in lines if line.text and _is_whole(line, wish)]
    for length in range(1, _LONGEST + 1):
        steps = _next_steps(page, lines, costs, wish, generator)
        if not steps:
            break
        trials = page.extend([(line.trial, [token]) for line, token, _ in steps])
        states = torch.stack([trial.state for trial in trials])
        totals = torch.stack(
            [line.states + new for (line, _, _), new in zip(steps, states, strict=True)]
        )
        finished, promised = map(expected_score, network.judge(states, totals / length))
        lines = [
            _Line(
                line.start,
                trial,
                (*line.tokens, token),
                text,
                line.likelihood + trial.likelihood,
                line.cost + wish.costs.get(token, 0.0),
                total,
                promise,
            )
            for (line, token, text), trial, total, promise in zip(
                steps, trials, totals, promised.tolist(), strict=True
            )
        ]
        going = []
        for line, quality in zip(lines, finished.tolist(), strict=True):
            if is_whole := _is_whole(line, wish):
                found.append(_found(page, line, quality))
            has_room = prosody.syllables(line.text) < wish.syllables[-1]
            if not is_whole or (has_room and not line.start.ending):
                going.append(line)
        lines = going
        # A pass costs nearly as much for a few stragglers as for all.
        if not lines or (len(lines) <= wish.width // 3 and len(found) >= wish.width):
            break
    return found


def _found(page: Page, line: _Line, quality: float) -> Found:
    closure = page.chance(line.trial.odds, page.network.line_end)
    fluency = (line.likelihood + closure) / (len(line.tokens) + 1)
    return Found(line.text, line.trial, fluency, closure, quality, line.start)


def _is_whole(line: _Line, wish: Search) -> bool:
    return prosody.syllables(line.text) in wish.syllables and line.start.ending in (
        "",
        last_word(line.text),
    )


def _next_steps(
    page: Page, lines: Sequence[_Line], costs: Tensor, wish: Search, generator: torch.Generator
) -> list[tuple[_Line, int, str]]:
    """The most promising continuations, each as its line, its token and its new text."""
    odds = torch.stack([line.trial.odds for line in lines]) - costs
    best, places = odds.topk(_TOP_K)
    gumbel = -torch.empty_like(best).exponential_(generator=generator).log()
    draws = max(_DRAWS, -(-2 * wish.width // len(lines)))
    noisy, picks = (best / wish.temperature + gumbel).topk(min(draws, _TOP_K))
    options = []
    for row, line in enumerate(lines):
        merit = line.start.likelihood + line.likelihood - line.cost + _PROMISE_WEIGHT * line.promise
        drawn = [page.tokens[place] for place in places[row, picks[row]].tolist()]
        merits = dict(zip(drawn, (wish.temperature * noisy[row]).tolist(), strict=True))
        if (token := _towards_ending(page, line, wish)) is not None:
            # Its odds are all that a rhyme is asked to pay: it need not also be drawn.
            merits[token] = max(
                merits.get(token, -torch.inf), page.chance(line.trial.odds, token) + 1
            )
        for rank, token in enumerate(sorted(merits, key=merits.__getitem__, reverse=True)):
            options.append((merit + merits[token] - _SIBLING_COST * rank, row, token))
    taken: Counter[object] = Counter()
    steps: list[tuple[_Line, int, str]] = []
    for _, row, token in sorted(options, reverse=True):
        line = lines[row]
        family = id(line.start), (*line.tokens, token)[:2]  # no one beginning takes all the room
        if len(steps) < wish.width and taken[family] < max(2, wish.width // 4):
            text = line.start.text + page.network.decode([*line.tokens, token])
            if _may_go_on(line, text, wish):
                taken[family] += 1
                steps.append((line, token, text))
    return steps


def _towards_ending(page: Page, line: _Line, wish: Search) -> int | None:
    """The ending's next token, if the line has reached the place for it."""
    ending = page.network.encode(f" {line.start.ending}") if line.start.ending else []
    for done in range(len(ending) - 1, 0, -1):
        if list(line.tokens[-done:]) == ending[:done]:
            return ending[done]
    if ending and prosody.syllables(f"{line.text} {line.start.ending}") in wish.syllables:
        return ending[0]
    return None


def _may_go_on(line: _Line, text: str, wish: Search) -> bool:
    added = text[len(line.text) :]
    if not added.strip() or _STRAY.search(added):
        return False
    if line.start.text and not line.tokens and added[0] not in " ,":
        return False  # it would change the last word given
    if _is_stuck(text):
        return False
    ending = line.start.ending
    room = wish.syllables[-1] - prosody.syllables(text)
    last = last_word(text)
    return room >= (0 if last and ending.startswith(last) else prosody.syllables(ending))


def _is_stuck(text: str) -> bool:
    """A singer may say a thing twice. A model that says it a third time will never stop."""
    pairs = list(pairwise(prosody.words(text)))
    return bool(pairs) and pairs.count(pairs[-1]) > 2
