"""Options that several commands share: which session, line, take or genre."""

import re
from collections.abc import Sequence

import discord
from discord import app_commands

from jamline.bot.discord.audience import find_session, viewer_of
from jamline.bot.discord.calls import Call
from jamline.bot.discord.text import LABEL_LENGTH, count, dotted, shorten, width
from jamline.models.errors import UserError
from jamline.models.genres import Genre
from jamline.pipeline.exports.sheet import take_label
from jamline.pipeline.store import Line, Session, Which
from jamline.pipeline.store.text import searchable

MOST_CHOICES = 25
SESSION_HELP = "Which jam, by name or number (the latest if you leave it out)"
LINE_HELP = "Which line: type a few of its words (the last one if you leave it out)"
FILTER_HELP = {
    "show": "The lines that were posted (if you leave it out), those voted for, or all written",
    "take": "Only one song of the rehearsal; takes are split at the pauses",
}
WHICH = [app_commands.Choice(name=which.value, value=which.value) for which in Which]


def session_label(session: Session) -> str:
    details = dotted(f"{session.started_at:%d %b %Y}".lstrip("0"), count(session.shown, "line"))
    return dotted(shorten(session.title, 60), details)


async def sessions(call: Call, typed: str) -> list[app_commands.Choice[str]]:
    scope = (await viewer_of(call)).scope
    found = await call.client.store.sessions.page(scope, matching=typed, size=MOST_CHOICES)
    return [app_commands.Choice(name=session_label(one), value=str(one.id)) for one in found.items]


async def _matching_lines(call: Call, typed: str) -> Sequence[Line]:
    """Newest first: from any session if words were typed, and otherwise from the latest."""
    store = call.client.store
    if searchable(typed):
        scope = (await viewer_of(call)).scope
        return (await store.lines.search(scope, typed, size=MOST_CHOICES)).items
    session, _ = await find_session(call, None)
    return (await store.lines.of(session))[::-1][:MOST_CHOICES]


async def lines(call: Call, typed: str) -> list[app_commands.Choice[str]]:
    try:
        found = await _matching_lines(call, typed)
    except UserError:
        return []
    return [app_commands.Choice(name=shorten(line.text), value=f"#{line.id}") for line in found]


async def chosen_line(call: Call, typed: str | None) -> int:
    """The id of a line that was picked from `lines`, or typed without picking."""
    if picked := re.fullmatch(r"#([0-9]{1,18})", typed or ""):
        return int(picked[1])
    found = await _matching_lines(call, typed or "")
    for line in sorted(found, key=lambda line: searchable(line.text) != searchable(typed or "")):
        return line.id
    raise UserError("I found no such line: pick one from the list, or add yours with /lyrics add.")


async def line_in(call: Call, message: discord.Message) -> int:
    line = await call.client.store.lines.by_message((await viewer_of(call)).scope, message.id)
    if line is None:
        raise UserError("That message is not a line from a jam: pick one that I posted.")
    return line.id


async def takes(call: Call, typed: str) -> list[app_commands.Choice[int]]:
    """Those of the session in the command's `session` option."""
    store = call.client.store
    try:
        session, _ = await find_session(call, call.namespace.session)
    except UserError:
        return []
    return [
        app_commands.Choice(name=take_label(take), value=take.number)
        for take in await store.clips.takes(session)
        if str(take.number).startswith(str(typed).strip())
    ][:MOST_CHOICES]


async def genres(call: Call, typed: str) -> list[app_commands.Choice[str]]:
    """Completes the last genre of a blend."""
    last = re.split(r"[+,/]", typed)[-1].lstrip()
    before = typed.removesuffix(last)
    labels = [genre.label for genre in Genre] + ["any"] * (not before)
    blends = [before + label for label in labels if label.casefold().startswith(last.casefold())]
    return [
        app_commands.Choice(name=blend, value=blend)
        for blend in blends
        if width(blend) <= LABEL_LENGTH
    ]
