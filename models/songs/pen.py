"""Writes one song's sections, line by line, each line in the light of all before it."""

import math
import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import TypeVar

import torch

from jamline.models import prosody
from jamline.models.errors import UserError
from jamline.models.genres import Genre
from jamline.models.lyricist.prompts import LINE_END
from jamline.models.moods import Mood
from jamline.models.songs import script
from jamline.models.songs.page import Page
from jamline.models.songs.schemes import answers, last_word, links, metre_partner
from jamline.models.songs.search import Found, Search, Start, search
from jamline.models.songs.song import Section, SongLine
from jamline.models.songs.taste import Setting, Taste
from jamline.models.writing.lexicon import Lexicon

Option = TypeVar("Option")

WIDTH = 12  # lines under way at once
SYLLABLES = range(5, 17)
_LONGEST_METRE = 20
_ENDINGS = 4  # rhyme words tried for a line
_FEWEST_RHYMES = 4  # for a word that a later line must answer
_CHOICE_TEMPERATURE = 0.8  # for forms and metres
_USED_TOKEN = 1.2  # nats
# Each attempt at a line is wider, and lets its length stray further, than the last.
_ATTEMPTS = ((1, 1), (2, 1), (2, 2))


@dataclass(frozen=True, slots=True)
class Wish:
    """For one line."""

    setting: Setting
    endings: Sequence[str] = ()
    needs_answer: bool = False


class Pen:
    def __init__(self, page: Page, lexicon: Lexicon, taste: Taste, mood: Mood, seed: int) -> None:
        self.page = page
        self.subject = ""  # what lines should stay near
        self.sung: list[str] = []  # what new lines must not repeat
        self.rejected: list[str] = []
        self._taste = taste
        self._rng = random.Random(seed)
        self._generator = torch.Generator().manual_seed(seed)
        self._rhymes = cache(lambda word: [*filter(taste.allows, lexicon.rhymes(word, mood))])

    def choose(self, options: Mapping[Option, str]) -> Option:
        """Lets the model choose among some texts, as it would write them next."""
        if len(options) == 1:
            return next(iter(options))
        likelihoods = self.page.likelihoods(list(options.values()))
        top = max(likelihoods)
        weights = [math.exp((each - top) / _CHOICE_TEMPERATURE) for each in likelihoods]
        return self._rng.choices(list(options), weights)[0]

    def can_hold(self, scheme: str, given: Mapping[int, SongLine]) -> bool:
        """Whether a scheme can be completed around some lines."""
        for first, answer in links(scheme):
            texts = [given[place].text for place in (first, answer) if place in given]
            if len(texts) == 2 and not answers(texts[0], texts[1], scheme[answer]):
                return False
            if len(texts) == 1 and len(self._rhymes(last_word(texts[0]))) < _FEWEST_RHYMES:
                return False
        return all(place < len(scheme) for place in given)

    def section(
        self,
        name: str,
        genre: Genre,
        schemes: Sequence[str],
        given: Mapping[int, SongLine],
        *,
        tunes: Sequence[str] = (),
        start: str = "",
        lengths: range = SYLLABLES,
    ) -> Section:
        """Writes around the `given` lines, to the metre of `tunes` if it has any."""
        section = Section(name=name, lines=())
        self.page.write(script.opening(genre, section.kind))
        possible = [scheme for scheme in schemes if self.can_hold(scheme, given)] or schemes[:1]
        scheme = self.choose({scheme: script.form(scheme) for scheme in possible})
        self.page.write(script.form(scheme) + LINE_END)
        lines = tuple(given.get(place, SongLine(text="")) for place in range(len(scheme)))
        section = Section(name=name, lines=lines, scheme=scheme)
        for place in range(len(scheme)):
            if place in given:
                self.page.write(*script.line(section, place))
            else:
                tune = _tune(section, place, tunes)
                opening = start if place == 0 else ""
                count = self._count(section, place, tune, opening, lengths)
                line = self._best(self.wish(section, place, count, tune, opening))
                self.page.keep(line.trial)
                self.page.write(LINE_END)
                section = section.with_line(place, SongLine(text=line.text))
                self.sung.append(line.text)
        return section

    def wish(self, section: Section, place: int, count: int, tune: str, start: str = "") -> Wish:
        scheme, texts = section.scheme, section.texts
        partners = {
            (a if b == place else b): scheme[b] for a, b in links(scheme) if place in (a, b)
        }
        known = {at: letter for at, letter in partners.items() if texts[at]}
        echoed = [texts[at] for at, letter in known.items() if letter.islower()]
        endings = [last_word(text) for text in echoed[:1]]
        if known and not echoed:
            taken = {last_word(text) for text in texts}
            rhymes = self._rhymes(last_word(texts[min(known)]))
            endings = [word for word in rhymes if word not in taken]
        others = [text for text in self.sung if text not in echoed]
        setting = Setting(count, tune, self.subject, others, self.rejected, start)
        return Wish(setting, endings, needs_answer=bool(partners) and not known)

    def lines(self, wish: Wish, width: int, slack: int) -> list[Found]:
        """The lines that could come next, best first. The page is left as it was."""
        count = wish.setting.syllables
        self.page.end()
        self.page.forget_trials()
        used = prosody.content_words(" ".join(wish.setting.others))
        costs = {self.page.network.encode(f" {word}")[0]: _USED_TOKEN for word in used}
        how = Search(range(max(1, count - slack), count + slack + 1), width, costs=costs)
        found = search(self.page, self._starts(wish, width), how, self._generator)
        if wish.needs_answer:
            found = [f for f in found if len(self._rhymes(last_word(f.text))) >= _FEWEST_RHYMES]
        return self._taste.ranked(found, wish.setting)

    def titles(self) -> list[str]:
        """What the model might call the song, once the page has asked it."""
        how = Search(range(2, 8), width=8, temperature=1.2)
        found = search(self.page, [Start(self.page.end())], how, self._generator)
        whole = [line for line in found if line.closure > -1 and self._taste.allows(line.text)]
        whole.sort(key=lambda line: -line.fluency - self._rng.random())
        return [line.text.strip() for line in whole if prosody.is_known(line.text)]

    def _best(self, wish: Wish) -> Found:
        # When nothing else can be done, a line is better than a rhyme.
        for attempt in (wish, replace(wish, endings=(), needs_answer=False)):
            for wider, slack in _ATTEMPTS:
                if lines := self.lines(attempt, wider * WIDTH, slack):
                    return lines[0]
        raise UserError("I could not finish that song: try again, or with fewer wishes.")

    def _count(self, section: Section, place: int, tune: str, start: str, lengths: range) -> int:
        """A tune fixes a line's length. The model chooses a new tune's, near the first line's."""
        if tune:
            return min(max(prosody.syllables(tune), 3), _LONGEST_METRE)
        if place and (first := prosody.syllables(section.lines[0].text)):
            first = min(max(first, lengths[0]), lengths[-1])
            lengths = range(max(lengths[0], first - 2), first + 1)
        fewest = prosody.syllables(start) + 2
        counts = [count for count in lengths if count >= fewest] or [fewest]
        return self.choose({count: script.count(count) for count in counts})

    def _starts(self, wish: Wish, width: int) -> list[Start]:
        """Asks for the line with each of the rhyme words that the model finds likeliest."""
        page, encode, start = self.page, self.page.network.encode, wish.setting.start
        count = encode(script.count(wish.setting.syllables))
        if not wish.endings:
            [trial] = page.extend([(page.end(), count + encode(LINE_END) + encode(start))])
            return [Start(trial, text=start)]
        hints = {word: encode(script.ending(word)) for word in wish.endings}
        [asked] = page.extend([(page.end(), count + next(iter(hints.values()))[:1])])
        used = prosody.subjects(" ".join(wish.setting.others))

        def likelihood(word: str) -> float:
            _, first, *others, _ = hints[word]
            return (
                page.chance(asked.odds, first) - 2 * len(others) - 2 * (prosody.stem(word) in used)
            )

        drawn = sorted(
            hints, key=lambda word: math.log(self._rng.expovariate(1)) / 2 - likelihood(word)
        )
        words = drawn[: _ENDINGS * width // WIDTH]
        trials = page.extend([(asked, hints[word][1:] + encode(start)) for word in words])
        return [
            Start(trial, word, start, likelihood(word) / 2)
            for word, trial in zip(words, trials, strict=True)
        ]


def _tune(section: Section, place: int, tunes: Sequence[str]) -> str:
    """A line in the metre that this one should have: from its own section, or else from `tunes`."""
    scheme = section.scheme
    alike = [
        at for at in range(len(scheme)) if metre_partner(scheme, at) == metre_partner(scheme, place)
    ]
    own = [section.lines[at].text for at in alike if section.lines[at].text]
    return next(iter([*own, *tunes[place : place + 1]]), "")
