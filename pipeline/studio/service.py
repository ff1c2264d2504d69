"""Writes songs, keeps every version of them, and orders their covers."""

import random
import re
import secrets
from collections.abc import Sequence
from dataclasses import dataclass

from jamline.models import prosody
from jamline.models.covers.order import Cover, CoverOrder, choose
from jamline.models.errors import UserError
from jamline.models.moods import Mood
from jamline.models.songs.song import MOST_KEPT, Song, SongOrder
from jamline.models.songs.text import sum_up
from jamline.models.writing.orders import DEFAULT_GENRES
from jamline.pipeline.store import LOCAL_SERVER, NotFound, Scope, Store
from jamline.pipeline.store.text import typed
from jamline.pipeline.studio import editing
from jamline.pipeline.studio.drafts import Draft
from jamline.pipeline.studio.sources import Source, favourite_lines, moments
from jamline.pipeline.studio.tasks import AlternativesTask, CoverTask, RewriteTask, SongTask
from jamline.pipeline.tasks import Worker


@dataclass(frozen=True, slots=True)
class Asker:
    """By default, whoever is at the command line or the web page."""

    server_id: int = LOCAL_SERVER
    channel_id: int | None = None
    author_id: int | None = None


class Studio:
    """Text arguments are taken as people type them. Each change adds a version."""

    def __init__(self, store: Store, worker: Worker) -> None:
        self._store = store
        self._worker = worker

    async def write(
        self,
        asker: Asker,
        *,
        genre: str | None = None,
        start: str | None = None,
        theme: str | None = None,
        mood: str | None = None,
        source: Source | None = None,
        lines: Sequence[str] = (),
        hook: str | None = None,
        seed: int | None = None,
    ) -> Draft:
        """Chosen `lines` take the place of a source's voted ones; `hook` goes before either."""
        seed = _seed(seed)
        settings = await self._store.servers.get(asker.server_id)
        steering = source.session.steering if source else settings.steering
        steering = steering.changed(genre=genre, theme=theme)
        swearing = settings.swearing or asker.server_id == LOCAL_SERVER
        heard = source and await self._store.clips.summary(source.session, source.take)
        chosen = [editing.typed_line(text, swearing=swearing) for text in lines]
        if len(chosen) + bool(hook) > MOST_KEPT:
            raise UserError(f"Choose at most {MOST_KEPT} lines to build a song around.")
        if source and not chosen:
            chosen = await favourite_lines(self._store, source)
        if hook:
            chosen.insert(0, editing.typed_line(hook, swearing=swearing))
        start = typed(start or "", "opening", swearing=swearing)
        if start and not prosody.words(start):
            raise UserError("Give the opening in words.")
        order = SongOrder(
            genres=steering.genres or (random.Random(seed).choice(DEFAULT_GENRES),),
            mood=choose(Mood, mood) if mood else heard.mood if heard else None,
            theme=steering.theme,
            start=start,
            kept=tuple(dict.fromkeys(chosen))[:MOST_KEPT],
            avoid=steering.avoid,
            bpm=heard.bpm if heard else None,
        )
        task = SongTask(order=order, swearing=settings.swearing, seed=seed)
        song = await self._worker.run(task, asker.server_id)
        if source and heard:
            song = song.model_copy(update={"key": heard.key, "bpm": heard.bpm, "take": source.take})
        record = await self._store.drafts.create(
            asker.server_id,
            song.title,
            song.model_dump(mode="json"),
            session=source.session if source else None,
            channel_id=asker.channel_id,
            author_id=asker.author_id,
            note="Written",
        )
        return Draft.of(record)

    async def get(self, scope: Scope, song_id: int, version: int | None = None) -> Draft:
        return Draft.of(await self._store.drafts.get(scope, song_id, version))

    async def find(self, scope: Scope, name: str | None, version: int | None = None) -> Draft:
        """By number or title; the last one changed for "latest" or nothing."""
        name = (name or "").strip()
        if number := re.fullmatch(r"(?:song)?\s*#?(\d{1,18})", name, re.IGNORECASE):
            return await self.get(scope, int(number[1]), version)
        matching = "" if name.casefold() in ("latest", "last") else name
        found = (await self._store.drafts.page(scope, matching=matching)).items
        exact = [each for each in found if each.title.casefold() == name.casefold()]
        if not found or (matching and not exact and not prosody.words(matching)):
            raise NotFound(f"There is no {'such ' * bool(matching)}song here: write one first.")
        if matching and len(exact or found) > 1:
            numbers = ", ".join(str(each.id) for each in exact or found)
            raise UserError(f"Several songs match that title ({numbers}): give one by its number.")
        return await self.get(scope, (exact or found)[0].id, version)

    async def source(
        self, scope: Scope, session: str | None, take: int | None, *, or_latest: bool = False
    ) -> Source | None:
        """A session by name or number. A take alone is one of the latest session's."""
        if session or take or (or_latest and (await self._store.sessions.page(scope)).items):
            return Source(await self._store.sessions.find(scope, session), take)
        return None

    async def subject(
        self,
        scope: Scope,
        song: str | None,
        session: str | None,
        take: int | None,
        *,
        or_latest: bool,
    ) -> tuple[Draft | None, Source | None]:
        """What a cover is for. With neither named, the newer of the last song and session."""
        if song or session or take or not or_latest:
            draft = await self.find(scope, song) if song else None
            return draft, await self.source(scope, session, take)
        songs = (await self._store.drafts.page(scope, size=1)).items
        source = await self.source(scope, None, None, or_latest=True)
        if songs and (not source or songs[0].created_at > source.session.started_at):
            return Draft.of(songs[0]), None
        return None, source

    async def line_text(self, scope: Scope, given: str) -> str:
        """A line as it was typed, or the stored line that has this number."""
        number = re.fullmatch(r"\s*#?(\d{1,18})\s*", given)
        return (await self._store.lines.get(scope, int(number[1]))).text if number else given

    async def versions(self, draft: Draft) -> list[Draft]:
        """Oldest first."""
        return list(map(Draft.of, await self._store.drafts.versions(draft.record)))

    async def lock(self, draft: Draft, lines: str, *, locked: bool = True) -> Draft:
        """`lines` is like "1, 5-8" or "chorus". A rewrite leaves locked lines alone."""
        before = draft.song.locked
        numbers = editing.line_numbers(draft.song, lines)
        return await self.set_locks(draft, before | numbers if locked else before - numbers)

    async def set_locks(self, draft: Draft, numbers: set[int]) -> Draft:
        return await self._revise(draft, editing.with_locks(draft.song, numbers), "Changed locks")

    async def rewrite(self, draft: Draft, section: str, *, seed: int | None = None) -> Draft:
        index = draft.song.find_section(section)
        if all(line.locked for line in draft.song.sections[index].lines):
            raise UserError("That section has no unlocked line to rewrite: unlock one first.")
        swearing = await self._swearing(draft.record.server_id)
        task = RewriteTask(song=draft.song, section=index, swearing=swearing, seed=_seed(seed))
        song = await self._worker.run(task, draft.record.server_id)
        return await self._revise(draft, song, f"Rewrote {song.sections[index].name}")

    async def alternatives(self, draft: Draft, line: int, *, seed: int | None = None) -> list[str]:
        """Five lines in the metre and rhyme of one. `replace` puts the chosen one in."""
        draft.song.locate(line)
        swearing = await self._swearing(draft.record.server_id)
        task = AlternativesTask(song=draft.song, line=line, swearing=swearing, seed=_seed(seed))
        return list((await self._worker.run(task, draft.record.server_id)).texts)

    async def replace(self, draft: Draft, line: int, text: str) -> Draft:
        draft.song.locate(line)
        if draft.song.lines[line - 1].locked:
            raise UserError(f"Line {line} is locked: unlock it first.")
        text = editing.typed_line(text, swearing=await self._may_swear(draft.record.server_id))
        song = editing.with_text(draft.song, line, text)
        return await self._revise(draft, song, f"Replaced line {line}")

    async def edit(self, draft: Draft, text: str) -> Draft:
        """Takes the whole song, in the form of `Draft.editable` or of a text export."""
        swearing = await self._may_swear(draft.record.server_id)
        song = editing.edited(draft.song, text, swearing=swearing)
        return await self._revise(draft, song, "Edited")

    async def restore(self, draft: Draft, version: int) -> Draft:
        """Makes an earlier version the newest. Those between are kept."""
        earlier = await self.get(Scope.host(), draft.record.id, version)
        return await self._revise(draft, earlier.song, f"Went back to version {version}")

    async def cover(
        self,
        asker: Asker,
        *,
        draft: Draft | None = None,
        source: Source | None = None,
        title: str | None = None,
        artist: str | None = None,
        mood: str | None = None,
        style: str | None = None,
        effect: str | None = None,
        seed: int | None = None,
    ) -> Cover:
        """For a song, a session or take, or only a title."""
        swearing = await self._may_swear(asker.server_id)
        title = editing.typed_title(title or "", swearing=swearing)
        song = draft.song if draft else None
        if draft and draft.record.session_id and not source:
            session = await self._store.sessions.get(Scope.host(), draft.record.session_id)
            source = Source(session, draft.song.take)
        heard = source and await self._store.clips.summary(source.session, source.take)
        if song:
            title = title or song.title
            summary = sum_up(song.sung_texts, song.title)
        elif source:
            summary = next(iter(await favourite_lines(self._store, source)), source.session.title)
            title = title or source.session.name or summary
        elif not (summary := title):
            raise UserError("Give a song, a session or a title to make a cover for.")
        music = song or heard
        order = CoverOrder(
            title=title,
            artist=typed(artist or "", "name", longest=60, swearing=swearing),
            summary=summary,
            mood=choose(Mood, mood) if mood else (music and music.mood) or Mood.WISTFUL,
            moments=await moments(self._store, source) if source else (),
            bpm=music.bpm if music else None,
            key=music.key if music else None,
            style=typed(style or "", "style", swearing=swearing),
            effect=typed(effect or "", "effect", swearing=swearing),
            seed=_seed(seed),
        )
        return await self._worker.run(CoverTask(order=order), asker.server_id)

    async def _revise(self, draft: Draft, song: Song, note: str) -> Draft:
        if song == draft.song and draft.record.version == draft.record.versions:
            return draft
        saved = song.model_dump(mode="json")
        return Draft.of(await self._store.drafts.revise(draft.record, song.title, saved, note=note))

    async def _swearing(self, server_id: int) -> bool:
        return (await self._store.servers.get(server_id)).swearing

    async def _may_swear(self, server_id: int) -> bool:
        """In what people type. At their own machine, they answer to nobody."""
        return server_id == LOCAL_SERVER or await self._swearing(server_id)


def _seed(given: int | None) -> int:
    return secrets.randbelow(10**6) if given is None else given % 2**63
