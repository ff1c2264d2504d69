"""New lines for a session: more from the lyricist, and the players' own."""

import contextlib
from collections.abc import Sequence

import discord
from discord import app_commands

from jamline.bot.discord import choosing, groups, permissions
from jamline.bot.discord.actions import action
from jamline.bot.discord.audience import find_line, find_session
from jamline.bot.discord.background import DISCORD_ERRORS
from jamline.bot.discord.calls import Call, reply, think
from jamline.bot.discord.posting import post
from jamline.bot.discord.text import plain, small
from jamline.bot.discord.wording import line_message
from jamline.pipeline.store import Line, Session

_KINDS = [
    app_commands.Choice(name="More like this one", value="like"),
    app_commands.Choice(name="A next line that rhymes", value="next"),
]


def _chat_of(call: Call, session: Session) -> permissions.ChatChannel | None:
    """Where the session's lines go, once it is sure that the caller may add to them."""
    chat = call.client.get_channel(session.channel_id or 0)
    if not isinstance(chat, permissions.ChatChannel):
        return None
    permissions.require_may_post(call, chat)
    return chat


async def _deliver(
    call: Call, chat: permissions.ChatChannel | None, lines: Sequence[Line], heading: str
) -> None:
    """New lines join their session's channel, to take votes. A jam in progress posts its own."""
    is_posted = call.client.jams.of_session(lines[0].session_id) is not None
    if not is_posted and chat and permissions.can(chat, "send_messages"):
        with contextlib.suppress(*DISCORD_ERRORS):
            for line in lines:
                if line.message_id is None:
                    call.client.ballots.open(line, await post(chat, line_message(line)))
            is_posted = True
    rows = [heading]
    if not (is_posted and chat and chat.id == call.channel_id):
        rows += [f"**{plain(line.text, 400)}**" for line in lines]
        rows.append(small(f"Vote in <#{chat.id}>" if is_posted and chat else "Saved with its jam"))
    await reply(call, "\n".join(rows), private=True)


async def _more(call: Call, line_id: str | int, *, follow: bool) -> None:
    line, session, _ = await find_line(call, int(line_id))
    chat = _chat_of(call, session)
    await think(call, private=True)
    lines = await call.client.jams.more(line, follow=follow)
    heading = f"{'To follow' if follow else 'More like'} *{plain(line.text, 400)}*"
    await _deliver(call, chat, lines, heading)


more_button = action("more")(lambda call, line_id: _more(call, line_id, follow=False))
next_button = action("next")(lambda call, line_id: _more(call, line_id, follow=True))


@groups.lyrics.command(description="Get more lines like one, or a next line that rhymes")
@app_commands.describe(line=choosing.LINE_HELP, kind="More like it, if you leave this out")
@app_commands.autocomplete(line=choosing.lines)
@app_commands.choices(kind=_KINDS)
async def more(call: Call, line: str | None = None, kind: str = "like") -> None:
    await _more(call, await choosing.chosen_line(call, line), follow=kind == "next")


@app_commands.context_menu(name="More like this")
async def more_menu(call: Call, message: discord.Message) -> None:
    await _more(call, await choosing.line_in(call, message), follow=False)


@app_commands.context_menu(name="Next line")
async def next_menu(call: Call, message: discord.Message) -> None:
    await _more(call, await choosing.line_in(call, message), follow=True)


@groups.lyrics.command(description="Add a line of your own, to take votes and steer the next ones")
@app_commands.describe(line="Your line", session=choosing.SESSION_HELP)
@app_commands.autocomplete(session=choosing.sessions)
async def add(call: Call, line: str, session: str | None = None) -> None:
    found, _ = await find_session(call, session)
    chat = _chat_of(call, found)
    added = await call.client.jams.add(found, line, author_id=call.user.id)
    await _deliver(call, chat, [added], f"Added to {plain(found.title, 200)}.")
