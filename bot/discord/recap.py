"""What a band sees when a jam ends."""

import asyncio
from dataclasses import dataclass

import discord

from jamline.bot.discord.actions import view_of
from jamline.bot.discord.calls import Attachment
from jamline.bot.discord.commands.cards import line_menu
from jamline.bot.discord.commands.sessions import open_session
from jamline.bot.discord.text import count, dotted, fitted, plain, small
from jamline.bot.discord.wording import mark_row, votes
from jamline.pipeline.mood_chart import draw_mood_chart
from jamline.pipeline.store import LineFilter, Scope, Session, Store, Which
from jamline.pipeline.times import clock

_BEST_LINES = 5
_MOST_MARKS = 5


@dataclass(frozen=True, slots=True)
class Recap:
    content: str
    view: discord.ui.View | None = None
    files: tuple[Attachment, ...] = ()


async def recap_of(store: Store, session: Session) -> Recap:
    session = await store.sessions.get(Scope.whole_server(session.server_id), session.id)
    music = await store.clips.summary(session)
    best = await store.lines.best(session, _BEST_LINES)
    if music is None and not best:
        return Recap("The jam is over, and I heard no music. `/jam soundcheck` can tell you why.")
    marks, takes = await store.marks.of(session), await store.clips.takes(session)
    facts = small(
        clock(session.seconds),
        count(session.shown, "line"),
        len(takes) > 1 and count(len(takes), "take"),
        music and dotted(f"mostly {music.mood}", music.bpm and f"{music.bpm:.0f} bpm", music.key),
    )

    def write(room: int) -> str:
        rows = [f"## That's a wrap: {plain(session.title, room)}", facts]
        for place, line in enumerate(best, 1):
            text = f"**{plain(line.text, room)}**"
            rows.append(f"{place}. {dotted(text, f'`{clock(line.start)}`', votes(line))}")
        rows += [mark_row(mark, room) for mark in marks[:_MOST_MARKS]]
        return "\n".join(rows)

    files: tuple[Attachment, ...] = ()
    if music:
        clips = await store.clips.of(session)
        voted = await store.lines.of(session, LineFilter(Which.VOTED))
        middles = {line.id: line.start + line.seconds / 2 for line in (*best, *voted)}
        pins = {str(place): middles[line.id] for place, line in enumerate(best, 1) if line.votes}
        dots = [middles[line.id] for line in voted]
        files = (("mood.png", await asyncio.to_thread(draw_mood_chart, clips, pins, dots)),)
    view = view_of(line_menu(best), open_session.button("All the lines", session.id, emoji="📜"))
    return Recap(fitted(write), view, files)
