"""Stopping, pausing and marking a jam, by command or by the status message's buttons."""

import asyncio
from typing import TYPE_CHECKING

import discord
from discord import app_commands

from jamline.bot.discord import groups
from jamline.bot.discord.actions import action, view_of
from jamline.bot.discord.audience import is_open_to
from jamline.bot.discord.calls import Call, reply, think
from jamline.bot.discord.permissions import require_player
from jamline.bot.discord.wording import mark_row
from jamline.models.errors import UserError
from jamline.pipeline.jams import Jam
from jamline.pipeline.store.text import LONGEST_TEXT

if TYPE_CHECKING:
    from jamline.bot.discord.gig import Gig


def gig_of(call: Call, session_id: str | None = None) -> "Gig":
    """The jam in progress, if the caller has a say in it."""
    gig = call.client.gigs.of(call.guild_id)
    if session_id and (gig is None or gig.jam.session.id != int(session_id)):
        raise UserError("That jam is over: /jam start begins a new one.")
    if gig is None:
        raise UserError("No jam is going: join a voice channel and use /jam start.")
    require_player(call, gig.jam.session)
    gig.chat.last_call = call
    return gig


def is_elsewhere(call: Call, gig: "Gig") -> bool:
    """Whether a reply about the jam is for the caller alone."""
    places = (gig.chat.channel, gig.chat.room)
    is_open = all(is_open_to(place, call.channel) for place in places)
    return call.channel_id != gig.chat.channel.id and not is_open


def control_buttons(jam: Jam) -> discord.ui.View:
    session_id = jam.session.id
    return view_of(
        _mark.button("Mark", session_id, emoji="🔖", style=discord.ButtonStyle.primary),
        _resume.button("Resume", session_id, emoji="▶️", style=discord.ButtonStyle.success)
        if jam.paused
        else _pause.button("Pause", session_id, emoji="⏸️"),
        _stop.button("Stop", session_id, emoji="⏹️"),
    )


async def _stop_jam(call: Call, session_id: str | None = None) -> None:
    gig = gig_of(call, session_id)
    await think(call, private=True)
    try:
        await gig.jam.stop()
    finally:
        await gig.listener.close()  # even if its last lines are waiting for the database
    await asyncio.wait([gig.task], timeout=30)
    where = f"The recap is in <#{gig.chat.channel.id}>." if gig.recapped else ""
    saved = "`/lyrics session` has every line."
    await reply(call, f"Stopped. {where or saved}", private=True)


async def _set_paused(call: Call, paused: bool, session_id: str | None = None) -> None:
    gig = gig_of(call, session_id)
    if gig.jam.paused == paused:
        raise UserError(
            "The jam is paused already: /jam resume carries on."
            if paused
            else "The jam is not paused: I am listening."
        )
    await gig.pause(paused)
    news = "⏸️ Paused: I hear nothing until `/jam resume`."
    if not paused:
        news = "🔴 Recording again." if gig.jam.session.recording else "🎧 Listening again."
    is_in_room = call.channel_id == gig.chat.room.id
    await reply(call, news, private=not is_in_room and is_elsewhere(call, gig))
    if not is_in_room:  # those being listened to should know
        await gig.chat.tell_room(news)


async def _mark_moment(call: Call, session_id: str | None = None, note: str = "") -> None:
    gig = gig_of(call, session_id)
    made = await gig.jam.mark(note, author_id=call.user.id)
    await reply(
        call, mark_row(made, 500) + " Marked." * (not note), private=is_elsewhere(call, gig)
    )


_stop = action("stop")(_stop_jam)
_mark = action("mark")(_mark_moment)
_pause = action("pause")(lambda call, session_id: _set_paused(call, True, session_id))
_resume = action("resume")(lambda call, session_id: _set_paused(call, False, session_id))


@groups.jam.command(description="End the jam and get its recap")
async def stop(call: Call) -> None:
    await _stop_jam(call)


@groups.jam.command(description="Stop listening for a while, without ending the jam")
async def pause(call: Call) -> None:
    await _set_paused(call, True)


@groups.jam.command(description="Listen again after a pause")
async def resume(call: Call) -> None:
    await _set_paused(call, False)


@groups.jam.command(description="Bookmark this moment")
@app_commands.describe(note="What to remember, such as: keep that riff")
async def mark(call: Call, note: app_commands.Range[str, 1, LONGEST_TEXT] = "") -> None:
    await _mark_moment(call, note=note)
