"""Writes a whole song, rewrites a section of one, and offers other lines for it."""

import random
from collections.abc import Sequence

import torch
from safetensors import SafetensorError

from jamline.models import prosody
from jamline.models.device import choose_device
from jamline.models.errors import UserError
from jamline.models.genres import Genre
from jamline.models.hub import LYRICIST_BASE, WEIGHTS, base_model
from jamline.models.lyricist.network import Network
from jamline.models.lyricist.prompts import LINE_END
from jamline.models.moods import Mood
from jamline.models.shelf import Shelf
from jamline.models.songs import script
from jamline.models.songs.arrangement import CHORUS, SCHEMES, arrange
from jamline.models.songs.genreator import Genreator
from jamline.models.songs.page import Page
from jamline.models.songs.pen import LONGEST_METRE, SYLLABLES, WIDTH, Pen
from jamline.models.songs.rhymes import Rhymebook
from jamline.models.songs.schemes import holds, scheme_of, schemes_for
from jamline.models.songs.song import Kind, Section, Song, SongLine, SongOrder
from jamline.models.songs.taste import Taste
from jamline.models.songs.titles import title_case, title_from
from jamline.models.writing.lexicon import Lexicon
from jamline.models.writing.twins import are_twins

ADAPTER = WEIGHTS / "songs.safetensors"

_MOST_READ = 8  # lines of each other section, when one is changed
_LONGEST_REWRITTEN = 16  # lines
_SEARCHES = 5  # for alternatives


def _load_network(shelf: Shelf) -> Network:
    own = shelf.options.songs_adapter
    adapter = own if own and not own.is_dir() else ADAPTER  # a folder holds GPT-2
    base = base_model(LYRICIST_BASE, shelf.options.models_dir)
    try:
        return Network(base, adapter, choose_device(shelf.options))
    except (OSError, KeyError, SafetensorError) as error:
        raise UserError(
            f"{adapter} is not the result of `jamline train songs`: check JAMLINE_SONGS_ADAPTER."
        ) from error


def _load_genreator(shelf: Shelf) -> Genreator:
    assert shelf.options.songs_adapter is not None
    return Genreator(shelf.options.songs_adapter, shelf.options)


class SongWriter:
    def __init__(self, shelf: Shelf, seed: int, *, swearing: bool = False) -> None:
        self._shelf = shelf
        self._rng = random.Random(seed)
        self._swearing = swearing

    @torch.inference_mode()
    def write(self, order: SongOrder) -> Song:
        own = self._shelf.options.songs_adapter
        if own and own.is_dir() and not order.kept:
            genreator, seed = self._shelf.get(_load_genreator), self._rng.getrandbits(63)
            return genreator.write([order], seed, swearing=self._swearing)[0]
        plan = arrange(order, self._rng)
        given = [text for text in (order.start, *order.kept) if text]
        mood = order.mood or self._mood(order.genres, order.theme, given)
        pen = self._pen(mood, order.genres, [order.theme, *given], order.avoid)
        pen.sung += order.kept
        title = "" if given or order.theme else _first_title(pen)
        pen.page.write(LINE_END if title else script.subject(title_case(order.theme)))
        pen.subject = title or order.theme or " ".join(given[:2])

        names = list(dict.fromkeys(plan.sung))
        lengths = range(SYLLABLES[0], prosody.singable_lengths(order.bpm).stop)
        written: dict[str, Section] = {}
        # The chorus comes first, so that both verses lead to it, unless a verse has been begun.
        for name in names if order.start else sorted(names, key=lambda name: name != CHORUS):
            kind = Section(name=name, lines=()).kind
            like = next((each for each in written.values() if each.kind is kind), None)
            same = like and pen.can_hold(like.scheme, plan.given[name])
            written[name] = section = pen.section(
                name,
                _genre(order.genres, names.index(name), kind),
                [like.scheme] if like and same else _schemes(pen, kind, plan.given[name]),
                plan.given[name],
                tunes=like.texts if like else (),
                start=plan.start if name == names[0] else "",
                lengths=lengths if order.bpm else SYLLABLES,
            )
            if len(written) == 1:
                pen.subject = " ".join([pen.subject, *section.texts[:2]])
        return Song(
            title=title or _last_title(pen, written[CHORUS]),
            sections=tuple(written[name] for name in names),
            order=tuple(map(names.index, plan.sung)),
            genres=order.genres,
            mood=mood,
            theme=order.theme,
            avoid=order.avoid,
        )

    @torch.inference_mode()
    def rewrite(self, song: Song, index: int) -> Song:
        """New lines for a section's unlocked ones, in the same metre."""
        old = song.sections[index]
        if len(old.lines) > _LONGEST_REWRITTEN:
            raise UserError(f"I rewrite {_LONGEST_REWRITTEN} lines at most: split that section.")
        pen = self._pen_before(song, index)
        given = {place: line for place, line in enumerate(old.lines) if line.locked}
        pen.rejected += [line.text for line in old.lines if not line.locked]
        pen.sung += [line.text for line in given.values()]
        keeps_scheme = holds(old.texts, old.scheme, near=True) and pen.can_hold(old.scheme, given)
        schemes = [old.scheme] if keeps_scheme else schemes_for(len(old.lines))
        genre = _genre(song.genres, index, old.kind)
        new = pen.section(old.name, genre, schemes, given, tunes=old.texts)
        if not holds(new.texts, new.scheme):
            new = new.model_copy(update={"scheme": scheme_of(new.texts)})
        return song.with_section(index, new)

    @torch.inference_mode()
    def alternatives(self, song: Song, number: int, count: int) -> tuple[str, ...]:
        """Lines with as many syllables as this one, which keep its section's rhyme."""
        index, place = song.locate(number)
        section, old = song.sections[index], song.lines[number - 1].text
        if prosody.syllables(old) > LONGEST_METRE:
            raise UserError(f"I write lines of {LONGEST_METRE} syllables at most: split that one.")
        pen = self._pen_before(song, index)
        pen.rejected.append(old)
        pen.sung += [text for at, text in enumerate(section.texts) if at != place]
        pen.page.write(script.opening(_genre(song.genres, index, section.kind), section.kind))
        pen.page.write(script.form(section.scheme) + LINE_END)
        for earlier in range(max(0, place - _MOST_READ), place):
            pen.page.write(*script.line(section, earlier, pen.book))
        blank = section.with_line(place, SongLine(text=""))
        wish = pen.wish(blank, place, max(1, prosody.syllables(old)), old)
        chosen: list[str] = []
        for attempt in range(_SEARCHES):
            for line in pen.ranked(wish, 2 * WIDTH, slack=0):
                # At first only lines that differ plainly; in the end, any that differ.
                alike = _begin_or_run_alike if attempt < 2 else are_twins
                if not any(alike(line.text, other) for other in chosen):
                    chosen.append(line.text)
            if len(chosen) >= count:
                break
        if not chosen:
            raise UserError("I found no other line of that length and rhyme: edit it by hand.")
        return tuple(chosen[:count])

    def _pen(
        self, mood: Mood, genres: Sequence[Genre], texts: Sequence[str], avoid: Sequence[str]
    ) -> Pen:
        page = Page(self._shelf.get(_load_network), " ".join(texts).split())
        page.write(script.heading(mood, genres))
        taste = Taste(self._shelf, avoid, swearing=self._swearing)
        book = Rhymebook(self._shelf.get(Lexicon), mood, taste.allows)
        return Pen(page, book, taste, self._rng.getrandbits(63))

    def _pen_before(self, song: Song, index: int) -> Pen:
        """A pen that has read the song's chorus and the sections nearest to one."""
        others = [at for at, each in enumerate(song.sections) if at != index and each.lines]
        others.sort(key=lambda at: (song.sections[at].kind is not Kind.CHORUS, abs(at - index)))
        texts = [song.title, *(line.text for line in song.lines)]
        pen = self._pen(song.mood, song.genres, texts, song.avoid)
        pen.page.write(script.subject(song.title))
        for at in sorted(others[:3]):
            section = song.sections[at]
            section = section.model_copy(update={"lines": section.lines[:_MOST_READ]})
            pen.page.write(*script.whole(section, _genre(song.genres, at, section.kind), pen.book))
            pen.sung += section.texts
        pen.subject = " ".join([song.title, song.theme, *pen.sung[:2]])
        return pen

    def _mood(self, genres: Sequence[Genre], theme: str, given: Sequence[str]) -> Mood:
        """The mood in which the model finds these words likeliest."""
        if not theme and not given:
            return self._rng.choice(list(Mood))
        words = script.subject(title_case(theme)) if theme else LINE_END + given[0]
        page = Page(self._shelf.get(_load_network), words.split())
        page.write(LINE_END)
        encode = page.network.encode
        headed = page.extend([(page.end(), encode(script.heading(mood, genres))) for mood in Mood])
        trials = page.extend([(trial, encode(words)) for trial in headed])
        return max(zip(Mood, trials, strict=True), key=lambda pair: pair[1].likelihood)[0]


def _genre(genres: Sequence[Genre], index: int, kind: Kind) -> Genre:
    """In a blend the verses take the first genre and the chorus the second; others take turns."""
    if len(genres) <= 2:
        return genres[-1 if kind is Kind.CHORUS else 0]
    return genres[index % len(genres)]


def _schemes(pen: Pen, kind: Kind, given: dict[int, SongLine]) -> Sequence[str]:
    short = kind is Kind.BRIDGE and pen.can_hold("AA", given)
    return ["AA"] if short else SCHEMES[kind]


def _first_title(pen: Pen) -> str:
    """A song with nothing to start from is given a subject first."""
    pen.page.write(script.SUBJECT)
    title = next(filter(prosody.subjects, pen.titles()), "")
    pen.page.write(f" {title}".rstrip())
    return title_case(title)


def _last_title(pen: Pen, chorus: Section) -> str:
    """The model's title if its words are the chorus's, or else a piece of the hook."""
    pen.page.write(script.TITLE)
    sung = prosody.subjects(" ".join(chorus.texts))
    apt = (title for title in pen.titles() if frozenset() < prosody.subjects(title) <= sung)
    return title_case(next(apt, "")) or title_from(chorus.lines[0].text)


def _begin_or_run_alike(first: str, second: str) -> bool:
    return prosody.words(first)[:2] == prosody.words(second)[:2] or are_twins(first, second)
