"""Writes one song's sections, line by line, each line in the light of all before it."""

import math
import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

import torch

from jamline.models import prosody
from jamline.models.errors import UserError
from jamline.models.genres import Genre
from jamline.models.lyricist.prompts import LINE_END
from jamline.models.songs import script
from jamline.models.songs.doubling import doublings
from jamline.models.songs.page import Page, Trial
from jamline.models.songs.rhymes import Ending, Rhymebook
from jamline.models.songs.schemes import answers, last_word, links, metre_partner
from jamline.models.songs.search import Found, Search, search
from jamline.models.songs.song import Section, SongLine
from jamline.models.songs.taste import Setting, Taste

Option = TypeVar("Option")

WIDTH = 12  # lines under way at once
# Fewer for a line with no part in a rhyme, which seldom goes wrong, and for a long and slow one.
_NARROW, _LONG_LINE = 8, 9
SYLLABLES = range(5, 17)
LONGEST_METRE = 20
_FORM_TEMPERATURE, _METRE_TEMPERATURE = 0.9, 0.45  # a dozen lengths share the odds thinly
_USED_TOKEN = 1.2  # nats
_SLACKS = (1, 1, 1, 2)  # syllables that a line's length may stray, attempt by attempt
_FORCED = 0.33  # a rhyming line that the judge puts below this is sought again
_SECOND_THOUGHTS = 20  # syllables of that a song, to hold it to its time


@dataclass(frozen=True, slots=True)
class Wish:
    """For one line."""

    setting: Setting
    ending: Ending


class Pen:
    def __init__(self, page: Page, book: Rhymebook, taste: Taste, seed: int) -> None:
        self.page = page
        self.book = book
        self.subject = ""  # what lines should stay near
        self.sung: list[str] = []  # what new lines must not repeat
        self.rejected: list[str] = []
        self._taste = taste
        self._second_thoughts = _SECOND_THOUGHTS
        self._rng = random.Random(seed)
        self._generator = torch.Generator().manual_seed(seed)

    def choose(self, options: Mapping[Option, str], temperature: float) -> Option:
        """Lets the model choose among some texts, as it would write them next."""
        if len(options) == 1:
            return next(iter(options))
        likelihoods = self.page.likelihoods(list(options.values()))
        top = max(likelihoods)
        weights = [math.exp((each - top) / temperature) for each in likelihoods]
        return self._rng.choices(list(options), weights)[0]

    def can_hold(self, scheme: str, given: Mapping[int, SongLine]) -> bool:
        """Whether a scheme can be completed around some lines."""
        for first, answer in links(scheme):
            texts = [given[place].text for place in (first, answer) if place in given]
            if len(texts) == 2 and not answers(texts[0], texts[1], scheme[answer]):
                return False
            if len(texts) == 1 and not self.book.is_answerable(texts[0]):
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
        scheme = self.choose(
            {scheme: script.form(scheme) for scheme in possible}, _FORM_TEMPERATURE
        )
        self.page.write(script.form(scheme) + LINE_END)
        lines = tuple(given.get(place, SongLine(text="")) for place in range(len(scheme)))
        section = Section(name=name, lines=lines, scheme=scheme)
        for place in range(len(scheme)):
            if place in given:
                self.page.write(*script.line(section, place, self.book))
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
        ending = self.book.ending(section.scheme, section.texts, place)
        echoed = [text for text in section.texts if last_word(text) == ending.echo]
        others = [text for text in self.sung if text not in echoed]
        return Wish(Setting(count, tune, self.subject, others, self.rejected, start), ending)

    def ranked(self, wish: Wish, width: int, slack: int) -> list[Found]:
        """Lines that could come next, best first. Any may be kept, until the page is written on."""
        self.page.forget_trials()
        return self._taste.ranked(self._lines(self._ask(wish), wish, width, slack), wish.setting)

    def titles(self) -> list[str]:
        """What the model might call the song, once the page has asked it."""
        how = Search(range(2, 8), width=8, temperature=1.2)
        found = search(self.page, self.page.end(), how, self._generator)
        whole = [line for line in found if line.closure > -1 and self._taste.allows(line.text)]
        whole.sort(key=lambda line: -line.fluency - self._rng.random())
        return [line.text.strip() for line in whole if prosody.is_known(line.text)]

    def _ask(self, wish: Wish) -> Trial:
        encode, setting = self.page.network.encode, wish.setting
        hints = script.hints(setting.syllables, wish.ending)
        return self.page.after(encode(hints) + encode(setting.start))

    def _lines(
        self, root: Trial, wish: Wish, width: int, slack: int, *, doubled: bool = False
    ) -> list[Found]:
        setting = wish.setting
        used = prosody.content_words(" ".join(setting.others))
        how = Search(
            range(max(1, setting.syllables - slack), setting.syllables + slack + 1),
            width,
            setting.start,
            wish.ending.words,
            costs={self.page.network.encode(f" {word}")[0]: _USED_TOKEN for word in used},
            doubled=doubled,
        )
        found = search(self.page, root, how, self._generator)
        if not setting.start:  # words that were doubled unasked are padding
            found = [line for line in found if bool(doublings(line.text)) == doubled]
        if not wish.ending.needs_answer:
            return found
        return [
            replace(line, ease=self.book.ease(line.text))
            for line in found
            if self.book.is_answerable(line.text)
        ]

    def _doubled(self, root: Trial, wish: Wish, width: int) -> Found | None:
        """A line that sings some words twice, as often as the model would announce one."""
        twice = self.page.network.encode(script.TWICE)
        chance = math.exp(self.page.chance(root.odds, twice[0]))
        if wish.setting.start or self._rng.random() >= chance:
            return None
        [announced] = self.page.extend([(root, twice)])
        found = self._lines(announced, wish, width, _SLACKS[0], doubled=True)
        return self._taste.best(found, wish.setting)

    def _best(self, wish: Wish) -> Found:
        is_easy = not (wish.ending.rhymes or wish.ending.needs_answer)
        width = _NARROW if is_easy or wish.setting.syllables > _LONG_LINE else WIDTH
        root = self._ask(wish)
        if doubled := self._doubled(root, wish, width):
            return doubled
        found: list[Found] = []
        for attempt, slack in enumerate(_SLACKS):
            found += self._lines(root, wish, width, slack)
            if best := self._taste.best(found, wish.setting):
                is_forced = wish.ending.rhymes and best.quality < _FORCED
                if attempt or not is_forced or self._second_thoughts <= 0:
                    return best
                self._second_thoughts -= wish.setting.syllables
        # When nothing else can be done, a line is better than a rhyme.
        for line in self.ranked(Wish(wish.setting, Ending()), 2 * WIDTH, slack=2):
            return line
        raise UserError("I could not finish that song: try again, or with fewer wishes.")

    def _count(self, section: Section, place: int, tune: str, start: str, lengths: range) -> int:
        """A tune fixes a line's length. The model chooses a new tune's, near the first line's."""
        if tune:
            return min(max(prosody.syllables(tune), 3), LONGEST_METRE)
        if place and (first := prosody.syllables(section.lines[0].text)):
            first = min(max(first, lengths[0]), lengths[-1])
            lengths = range(max(lengths[0], first - 2), first + 1)
        fewest = prosody.syllables(start) + 2
        counts = [count for count in lengths if count >= fewest] or [fewest]
        return self.choose({count: script.count(count) for count in counts}, _METRE_TEMPERATURE)


def _tune(section: Section, place: int, tunes: Sequence[str]) -> str:
    """A line in the metre that this one should have: from its own section, or else from `tunes`."""
    scheme = section.scheme
    alike = [
        at for at in range(len(scheme)) if metre_partner(scheme, at) == metre_partner(scheme, place)
    ]
    own = [section.lines[at].text for at in alike if section.lines[at].text]
    return next(iter([*own, *tunes[place : place + 1]]), "")
