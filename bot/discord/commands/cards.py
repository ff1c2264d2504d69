"""One line, picked from a list, and all that can be done with it."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import discord
from discord import app_commands

from jamline.bot.discord import choosing, groups
from jamline.bot.discord.actions import Control, action, view_of
from jamline.bot.discord.audience import find_line
from jamline.bot.discord.calls import Call, reply, think, update
from jamline.bot.discord.commands.writing import more_button, next_button
from jamline.bot.discord.text import dotted, file_name, plain, shorten
from jamline.bot.discord.wording import THUMBS_UP, line_message, votes
from jamline.pipeline.store import Line, Session
from jamline.pipeline.times import clock


def line_menu(lines: Sequence[Line]) -> Control | None:
    options = [
        discord.SelectOption(
            label=shorten(line.text),
            description=dotted(clock(line.start), line.mood, votes(line)),
            value=str(line.id),
        )
        for line in lines
    ]
    return _pick.menu("Pick a line to vote, hear it or get more", options) if lines else None


async def _posted_in(call: Call, session: Session, message_id: int) -> int | None:
    """A jam that moved has left its earlier lines in another channel."""
    for channel_id in session.former_channel_ids - {session.channel_id}:
        with suppress(discord.HTTPException):
            await call.client.get_partial_messageable(channel_id).fetch_message(message_id)
            return channel_id
    return session.channel_id


async def _card(call: Call, line: Line, session: Session) -> tuple[str, discord.ui.View]:
    store = call.client.store
    voting: discord.ui.Item[Any]
    if line.message_id:  # its reactions are its votes
        channel_id = await _posted_in(call, session, line.message_id)
        place = f"{session.server_id}/{channel_id}/{line.message_id}"
        url = f"https://discord.com/channels/{place}"
        voting = discord.ui.Button(label="Go to it to vote", url=url)
    elif line.id in await store.votes.cast_by(session, call.user.id):
        voting = _vote.button("Take my vote back", line.id, "down")
    else:
        voting = _vote.button("Vote", line.id, "up", emoji=THUMBS_UP)
    view = view_of(
        voting,
        more_button.button("More like this", line.id),
        next_button.button("Next line", line.id),
        _play.button("Play", line.id, emoji="▶️") if store.recordings.has(session) else None,
    )
    return dotted(line_message(line), plain(session.title, 200), votes(line)), view


@action("pick")
async def _pick(call: Call, line_id: str) -> None:
    line, session, _ = await find_line(call, int(line_id))
    content, view = await _card(call, line, session)
    await reply(call, content, private=True, view=view)


@action("vote")
async def _vote(call: Call, line_id: str, direction: str) -> None:
    line, session, _ = await find_line(call, int(line_id))
    line = await call.client.jams.vote(line, call.user.id, up=direction == "up")
    content, view = await _card(call, line, session)
    await update(call, content, private=True, view=view)


async def _play_back(call: Call, line_id: str | int) -> None:
    line, session, viewer = await find_line(call, int(line_id))
    private = viewer.in_private(session, sound=True)
    await think(call, private=private)
    audio = await call.client.store.recordings.excerpt(session, line)
    name = file_name(f"{clock(line.start)} {line.text}", "ogg")
    quoted = f"▶️ `{clock(line.start)}` **{plain(line.text)}**"
    await reply(call, quoted, private=private, files=[(name, audio)])


_play = action("play")(_play_back)


@groups.lyrics.command(description="Hear the music that prompted a line, if the jam was recorded")
@app_commands.describe(line=choosing.LINE_HELP)
@app_commands.autocomplete(line=choosing.lines)
async def play(call: Call, line: str | None = None) -> None:
    await _play_back(call, await choosing.chosen_line(call, line))


@app_commands.context_menu(name="Play the music")
async def play_menu(call: Call, message: discord.Message) -> None:
    await _play_back(call, await choosing.line_in(call, message))
