"""/lyrics session and list."""

import math
from dataclasses import astuple

import discord
from discord import app_commands

from jamline.bot.discord import choosing, groups
from jamline.bot.discord.actions import action, view_of
from jamline.bot.discord.audience import Viewer, find_session, viewer_of
from jamline.bot.discord.calls import Call, reply, think, update
from jamline.bot.discord.commands.cards import line_menu
from jamline.bot.discord.commands.keeping import export_files, send_files
from jamline.bot.discord.commands.paging import page_buttons, page_note
from jamline.bot.discord.text import count, dotted, fitted, plain, small
from jamline.bot.discord.wording import line_row, mark_row
from jamline.models.errors import UserError
from jamline.models.moods import Mood
from jamline.pipeline.exports import Format
from jamline.pipeline.store import Line, LineFilter, Mark, Page, Session, Store, Which
from jamline.pipeline.times import clock

_MOST_MARKS = 8  # on a page
_MOODS = [app_commands.Choice(name=mood.value, value=mood.value) for mood in Mood]


def _when(session: Session) -> str:
    return discord.utils.format_dt(session.started_at, "f")  # in the reader's own time zone


async def _marks_on(
    store: Store, session: Session, only: LineFilter, page: Page[Line]
) -> list[Mark]:
    """Those from this page's first line up to the next page's, unless the lines are filtered."""
    if only != LineFilter():
        return []
    start = page.items[0].start if page.number > 1 else 0
    end = math.inf
    if page.number < page.pages:
        end = (await store.lines.page(session, only, number=page.number + 1)).items[0].start
    return [mark for mark in await store.marks.of(session) if start <= mark.at < end]


async def _page(
    store: Store, session: Session, only: LineFilter, number: int
) -> tuple[str, discord.ui.View]:
    page = await store.lines.page(session, only, number=number)
    marks = (await _marks_on(store, session, only, page))[:_MOST_MARKS]
    entries: list[Line | Mark] = [*page.items, *marks]
    entries.sort(key=lambda entry: entry.at if isinstance(entry, Mark) else entry.start)
    noun = {Which.SHOWN: "line", Which.VOTED: "voted line", Which.ALL: "written line"}[only.which]
    facts = small(
        _when(session),
        clock(session.seconds),
        count(page.total, noun),
        only.mood,
        only.take is not None and f"take {only.take}",
        only.minute is not None and f"minute {only.minute}",
        page_note(page),
    )

    def write(room: int) -> str:
        rows = [
            mark_row(entry, room) if isinstance(entry, Mark) else line_row(entry, room)
            for entry in entries
        ]
        nothing = "No lines yet." if only == LineFilter() else "No lines match: try fewer filters."
        return "\n".join([f"### {plain(session.title, room)}", facts, *(rows or [nothing])])

    filters = ("" if value is None else value for value in astuple(only))
    buttons = page_buttons(_turn, page, session.id, *filters)
    return fitted(write), view_of(*buttons, line_menu(page.items))


async def _show(call: Call, session: Session, viewer: Viewer, only: LineFilter) -> None:
    store = call.client.store
    private = viewer.in_private(session) or call.message is not None
    if only.take is not None:
        await store.clips.summary(session, only.take)  # says so if there is no such take
    await think(call, private=private)
    content, view = await _page(store, session, only, 1)
    is_long = only.which is Which.ALL  # its file can take seconds, so the page goes ahead
    if is_long:
        await reply(call, content, private=private, view=view)
        content = small("All of them, as a file")
    files = await export_files(call, session, Format.TXT, only)
    await send_files(call, content, files, private=private, view=None if is_long else view)


@groups.lyrics.command(description="Read a jam's lines, and get them as a file")
@app_commands.describe(
    session=choosing.SESSION_HELP,
    mood="Only lines of this mood",
    minute="Only this minute: 3 is from 3:00 to 3:59",
    **choosing.FILTER_HELP,
)
@app_commands.autocomplete(session=choosing.sessions)
@app_commands.autocomplete(take=choosing.takes)
@app_commands.choices(show=choosing.WHICH, mood=_MOODS)
async def session(
    call: Call,
    session: str | None = None,
    show: str = Which.SHOWN.value,
    mood: str | None = None,
    minute: app_commands.Range[int, 0, 9999] | None = None,
    take: app_commands.Range[int, 1, 9999] | None = None,
) -> None:
    only = LineFilter(Which(show), Mood(mood) if mood else None, minute, take)
    await _show(call, *await find_session(call, session), only)


@action("session")
async def open_session(call: Call, session_id: str) -> None:
    await _show(call, *await find_session(call, session_id), LineFilter())


@action("session-page")
async def _turn(
    call: Call, number: str, session_id: str, which: str, mood: str, minute: str, take: str
) -> None:
    found, viewer = await find_session(call, session_id)
    only = LineFilter(
        Which(which),
        Mood(mood) if mood else None,
        int(minute) if minute else None,
        int(take) if take else None,
    )
    content, view = await _page(call.client.store, found, only, int(number))
    await update(call, content, private=viewer.in_private(found), view=view)


async def _list(call: Call, number: str | int = 1) -> None:
    viewer = await viewer_of(call)
    page = await call.client.store.sessions.page(viewer.scope, number=int(number))
    if not page.items:
        raise UserError("There are no sessions here yet: start one with /jam start.")

    def write(room: int) -> str:
        rows = ["### Jams", small(count(page.total, "session"), page_note(page))]
        for one in page.items:
            title = f"`{one.id}` **{plain(one.title, room)}**"
            is_live = call.client.jams.of_session(one.id) and "playing now"
            length = is_live or clock(one.seconds)
            rows.append(dotted(title, _when(one), length, count(one.shown, "line")))
        return "\n".join(rows)

    options = [
        discord.SelectOption(label=choosing.session_label(one), value=str(one.id))
        for one in page.items
    ]
    view = view_of(*page_buttons(_turn_list, page), open_session.menu("Open one", options))
    await update(call, fitted(write), private=viewer.in_private(), view=view)


_turn_list = action("list-page")(_list)


@groups.lyrics.command(name="list", description="List this server's jams")
async def list_sessions(call: Call) -> None:
    await _list(call)
