"""/lyrics top and search: lines from any of a server's sessions."""

from discord import app_commands

from jamline.bot.discord import choosing, groups
from jamline.bot.discord.actions import Control, action, view_of
from jamline.bot.discord.audience import Viewer, viewer_of
from jamline.bot.discord.calls import Call, update
from jamline.bot.discord.commands.cards import line_menu
from jamline.bot.discord.commands.paging import page_buttons, page_note
from jamline.bot.discord.text import count, dotted, fitted, plain, small, width
from jamline.bot.discord.wording import THUMBS_UP, votes
from jamline.models.errors import UserError
from jamline.pipeline.store import Line, Page, Which
from jamline.pipeline.store.lines import MOST_FOUND
from jamline.pipeline.times import clock

LONGEST_SEARCH = 60  # the words travel in the buttons' ids


async def _show(
    call: Call, viewer: Viewer, heading: str, page: Page[Line], buttons: list[Control]
) -> None:
    get = call.client.store.sessions.get
    ids = {line.session_id for line in page.items}
    sessions = {session_id: await get(viewer.scope, session_id) for session_id in ids}

    def write(room: int) -> str:
        rows = [f"### {heading}", small(count(page.total, "line"), page_note(page))]
        for line in page.items:
            title = plain(sessions[line.session_id].title, room // 2)
            rows.append(dotted(f"**{plain(line.text, room)}**", votes(line)))
            rows.append(small(title, clock(line.start), line.mood))
        return "\n".join(rows)

    private = any(map(viewer.in_private, sessions.values()))
    view = view_of(*buttons, line_menu(page.items))
    await update(call, fitted(write), private=private, view=view)


async def _top(call: Call, number: str | int, typed: str) -> None:
    store, viewer = call.client.store, await viewer_of(call)
    session = await store.sessions.find(viewer.scope, typed) if typed else None
    page = await store.lines.top(viewer.scope, session=session, number=int(number))
    if not page.items:
        raise UserError(f"No line has a vote yet: tap {THUMBS_UP} on those that you like.")
    buttons = page_buttons(_turn_top, page, session.id if session else "")
    await _show(call, viewer, "Top lines", page, buttons)


async def _search(call: Call, number: str | int, which: str, words: str) -> None:
    if width(words) > LONGEST_SEARCH:
        raise UserError(f"Search for a few words, at most {LONGEST_SEARCH} characters in all.")
    store, viewer = call.client.store, await viewer_of(call)
    page = await store.lines.search(viewer.scope, words, which=Which(which), number=int(number))
    if not page.items:
        wider = "" if which == Which.ALL else ", or set show to all"
        raise UserError(f"No line has those words: try fewer{wider}.")
    heading = f"{'The newest lines' if page.total >= MOST_FOUND else 'Lines'} with “{plain(words)}”"
    await _show(call, viewer, heading, page, page_buttons(_turn_search, page, which, words))


_turn_top = action("top-page")(_top)
_turn_search = action("search-page")(_search)


@groups.lyrics.command(description="List lines by their votes")
@app_commands.describe(session="Only this jam (all of them if you leave it out)")
@app_commands.autocomplete(session=choosing.sessions)
async def top(call: Call, session: str = "") -> None:
    await _top(call, 1, session)


@groups.lyrics.command(description="Find a line in any of this server's jams")
@app_commands.describe(words="A word or two that you remember", show=choosing.FILTER_HELP["show"])
@app_commands.choices(show=choosing.WHICH)
async def search(call: Call, words: str, show: str = Which.SHOWN.value) -> None:
    await _search(call, 1, show, " ".join(words.split()))
