"""/jam start, steer and soundcheck."""

from collections.abc import Awaitable
from typing import Any, Literal

import discord
from discord import app_commands

from jamline.bot.discord import choosing, groups, permissions
from jamline.bot.discord import soundcheck as checking
from jamline.bot.discord.audience import Heirs, is_open_to, viewer_of
from jamline.bot.discord.calls import Call, guild_of, reply, think
from jamline.bot.discord.commands.controls import gig_of, is_elsewhere
from jamline.bot.discord.text import plain
from jamline.bot.discord.voice import Listener
from jamline.models.errors import UserError
from jamline.models.steering import MOST_LINES, SYLLABLES, Engine, Steering
from jamline.pipeline.jams import Jam, Venue

Syllables = app_commands.Range[int, 0, SYLLABLES[-1]]
Lines = app_commands.Range[int, 0, MOST_LINES]
Pace = Literal[10, 30, 60]

_WISHES = {
    "genre": "One, or a blend such as folk + R&B; any clears it",
    "theme": "A few words for the lines to circle around; none clears it",
    "avoid": "Words never to use; none clears them",
    "syllables": "Syllables a line; 0 follows the tempo",
    "stress": "A pattern such as da DUM da DUM; none clears it",
    "rhyme": "A word for lines to rhyme with; none clears it",
    "lines": "Lines at a time; 0 only listens",
    "every": "Seconds between lines; at 30 or 60 you get only the best",
    "engine": "Which lyricist writes",
}
_ENGINES = [app_commands.Choice(name=engine.value, value=engine.value) for engine in Engine]


def _wishes(call: Call) -> dict[str, Any]:
    return {name: typed for name, typed in call.namespace if name in _WISHES}


def describe(steering: Steering) -> str:
    return plain(steering.describe(), 1500) or "none, so the lines follow the music"


@groups.jam.command(description="Listen to your voice channel and post lines that fit")
@app_commands.describe(
    **_WISHES,
    channel="Where to post (the voice channel's own chat if you leave it out)",
    record="Keep the mix, so that lines can be played back. Everyone is told",
    name="A name to find this jam by",
)
@app_commands.autocomplete(genre=choosing.genres)
@app_commands.choices(engine=_ENGINES)
async def start(
    call: Call,
    genre: str | None = None,
    theme: str | None = None,
    record: bool | None = None,
    channel: discord.TextChannel | discord.VoiceChannel | discord.Thread | None = None,
    name: str | None = None,
    avoid: str | None = None,
    syllables: Syllables | None = None,
    stress: str | None = None,
    rhyme: str | None = None,
    lines: Lines | None = None,
    every: Pace | None = None,
    engine: str | None = None,
) -> None:
    bot, guild = call.client, guild_of(call)
    bot.gigs.require_free(guild.id)
    room = permissions.joinable_room(call)
    chat = channel or room
    server = await bot.store.servers.get(guild.id)
    steering = server.default_steering.changed(**_wishes(call))
    recording = server.record if record is None else record
    if channel:
        permissions.require_may_post(call, channel)
    permissions.require(
        chat, "send_messages", "read_message_history", "add_reactions", "attach_files"
    )
    if recording:  # it is announced in the voice channel's own chat
        permissions.require(room, "send_messages")
    await think(call, private=True)
    if isinstance(chat, discord.Thread) and not chat.is_private():
        await Heirs(bot.store, guild.id).name(chat.id, chat.parent_id)

    def begin(audio: Listener) -> Awaitable[Jam]:
        venue = Venue(guild.id, room.id, chat.id, call.user.id)
        return bot.jams.start(audio, steering, venue, record=recording, name=name)

    gig = await bot.gigs.start(room, chat, begin)
    gig.chat.last_call = call
    if not server.soundchecked:
        bot.background.start(gig.first_soundcheck())
    doing = "listening and **recording**" if recording else "listening, and I keep no audio"
    await reply(call, f"I am {doing}. Play, and lines will come in <#{chat.id}>.", private=True)


@groups.jam.command(description="Change what the lines are like, from the next one on")
@app_commands.describe(
    **_WISHES,
    reset="Drop all earlier wishes first",
    save="Start this server's later jams this way too (managers)",
)
@app_commands.autocomplete(genre=choosing.genres)
@app_commands.choices(engine=_ENGINES)
async def steer(
    call: Call,
    genre: str | None = None,
    theme: str | None = None,
    avoid: str | None = None,
    syllables: Syllables | None = None,
    stress: str | None = None,
    rhyme: str | None = None,
    lines: Lines | None = None,
    every: Pace | None = None,
    engine: str | None = None,
    reset: bool = False,
    save: bool = False,
) -> None:
    bot, guild = call.client, guild_of(call)
    if save:
        permissions.require_manager(call, "save the server's steering")
    gig = None if save and not bot.gigs.of(guild.id) else gig_of(call)
    before = gig.jam.steering if gig else await _last_steering(call)
    steering = (Steering(swearing=before.swearing) if reset else before).changed(**_wishes(call))
    if gig and steering != before:
        await gig.jam.steer(steering)
    if save:
        await bot.store.servers.update(guild.id, steering=steering)
    saved = "\n-# Saved: this server's jams now start this way." * save
    private = gig is None or steering == before or is_elsewhere(call, gig)
    await reply(call, f"🎛️ **Steering:** {describe(steering)}{saved}", private=private)


async def _last_steering(call: Call) -> Steering:
    """With no jam going, new wishes change the default; none at all saves the last jam's."""
    store = call.client.store
    if not _wishes(call):
        for session in (await store.sessions.page((await viewer_of(call)).scope, size=1)).items:
            return session.steering
    return (await store.servers.get(guild_of(call).id)).default_steering


@groups.jam.command(description="Check each player's level, clipping and dropouts")
async def soundcheck(call: Call) -> None:
    gigs = call.client.gigs
    if gigs.of(call.guild_id):
        gig = gig_of(call)
        if gig.jam.paused:
            raise UserError("The jam is paused, so I hear nothing: use /jam resume first.")
        await _check(call, gig.listener, private=is_elsewhere(call, gig))
        return
    room = permissions.joinable_room(call)
    gigs.require_free(room.guild.id)
    private = not is_open_to(room, call.channel)
    await think(call, private=private)
    async with gigs.visit(room) as listener:
        await _check(call, listener, private=private)


async def _check(call: Call, listener: Listener, *, private: bool) -> None:
    await reply(call, checking.PROMPT, private=private)
    await reply(call, await checking.soundcheck(listener), private=private)
