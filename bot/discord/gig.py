"""One jam in one server: its events become messages, and its room's comings and goings count."""

import asyncio
import contextlib
from typing import TYPE_CHECKING

from jamline.bot.discord import soundcheck
from jamline.bot.discord.audience import is_open_to
from jamline.bot.discord.budget import Extra
from jamline.bot.discord.chat import Chat
from jamline.bot.discord.permissions import Room, can
from jamline.bot.discord.recap import recap_of
from jamline.bot.discord.status import OPT_OUT, Status, announcement
from jamline.bot.discord.text import plain, small
from jamline.bot.discord.voice import Listener, Notice
from jamline.bot.discord.wording import line_message
from jamline.models.errors import UserError
from jamline.models.hearing import Sound
from jamline.pipeline import jam_events as events
from jamline.pipeline.jam_keeper import patiently
from jamline.pipeline.jams import Jam
from jamline.pipeline.store import Line, Origin

if TYPE_CHECKING:
    from jamline.bot.discord.client import JamBot

EMPTY_SECONDS = 300
STALE_SECONDS = 60  # at Discord's limit, a line for music this old gives way to newer ones

OVER = "⏹️ This jam is over, and I am no longer listening."
RESTARTING = "⏳ I am restarting. Your lines are saved, and I will be back if you are still here."
EMPTY = "Everyone left five minutes ago, so I have stopped."
MOVED_AWAY = "I was moved to a channel where this jam cannot go on: `/jam start` begins a new one."
CHANNEL_GONE = "The channel that this jam posted in is gone, so I have stopped."
CROWDED = "Discord is limiting how fast I post, so I skip some lines. `/lyrics session` has all."


class Gig:
    def __init__(self, bot: "JamBot", jam: Jam, listener: Listener, chat: Chat) -> None:
        self.jam, self.listener, self.chat = jam, listener, chat
        self.recapped = False
        self._bot, self._store, self._start = bot, bot.store, bot.background.start
        self._events = jam.subscribe()
        self._recording_days = bot.store.recordings.options.recording_days
        self._status = Status(jam, bot.budget, self._recording_days)
        self._told_of_recording = set(chat.room.voice_states) | {chat.room.guild.me.id}
        self._noted = set[int]()
        self._said_crowded = False
        self._announced = asyncio.Event()
        listener.paused = jam.paused
        self.task = self._start(self._run())

    async def pause(self, paused: bool) -> None:
        self.listener.paused = paused
        await (self.jam.pause() if paused else self.jam.resume())

    async def warn_newcomers(self) -> None:
        """Nobody's sound is kept without their being told."""
        newcomers = self._room.voice_states.keys() - self._told_of_recording
        if self.jam.session.recording and newcomers:
            self._told_of_recording |= newcomers
            names = " ".join(f"<@{player}>" for player in list(newcomers)[:20])
            await self.chat.tell_room(f"🔴 {names}, this jam is being recorded. {OPT_OUT}")

    async def note_recorded(self) -> None:
        """Notes whose sound is in the kept mix, so that forgetting one of them deletes it."""
        if self.jam.session.recording and (new := self.listener.heard - self._noted):
            await self._store.sessions.add_recorded_players(self.jam.session, new)
            self._noted |= new

    async def channel_deleted(self, channel_id: int) -> None:
        chat = self.chat
        held_it = channel_id in (chat.channel.id, getattr(chat.channel, "parent_id", None))
        if held_it and not is_open_to(chat.channel, chat.room):
            await chat.tell_room(CHANNEL_GONE)
            await self.jam.stop()

    async def first_soundcheck(self) -> None:
        await self._announced.wait()
        if message := await self.chat.say(soundcheck.PROMPT):
            results = await soundcheck.soundcheck(self.listener)
            if self.jam.task.done() or self.jam.paused:  # cut short: the next jam gets one
                await message.delete()
                return
            await message.edit(content=results)
            await self._store.servers.update(self.jam.session.server_id, soundchecked=True)

    @property
    def _room(self) -> Room:
        current = self._bot.get_channel(self.chat.room.id)
        return current if isinstance(current, Room) else self.chat.room

    async def _run(self) -> None:
        watching = self._start(self._watch_room())
        relaying = self._start(self._relay_notices())
        leaving = self._start(self._leave_when_over())
        try:
            await self._announce()
            async for event in self._events:
                match event:
                    case events.LineShown(line):
                        await self._post(line)
                    case events.Notice(_, text):
                        await self.chat.say(f"⚠️ {plain(text)}")
                    case events.ClipHeard() | events.Steered() | events.Paused():
                        self._start(self._status.refresh())
                    case events.Ended():
                        await asyncio.wait([leaving, relaying])
                        await self._wrap_up(event)
                await self._follow_chat()
        finally:
            watching.cancel()
            await self.listener.close()  # which ends the jam too, if a fault of ours came first

    async def _leave_when_over(self) -> None:
        """At once, even if lines are still waiting to be posted."""
        await asyncio.wait([self.jam.task])
        await self.listener.close()
        await patiently(self.note_recorded)

    async def _announce(self) -> None:
        await self._post_status()
        if self.chat.channel != self.chat.room:
            await self._announce_in_room()
        self._announced.set()

    async def _announce_in_room(self) -> None:
        listening = announcement(self.jam.session, self._recording_days)
        await self.chat.tell_room(f"{listening}\n{small(OPT_OUT)}")

    async def _post_status(self) -> None:
        status = self._status
        status.message = message = await self.chat.say(status.content(), view=status.view())
        if message:
            sessions, session = self._store.sessions, self.jam.session
            self._start(patiently(lambda: sessions.set_status_message(session, message.id)))

    async def _post(self, line: Line) -> None:
        is_stale = line.origin is Origin.CLIP and self.jam.position - line.start > STALE_SECONDS
        if is_stale and not self._bot.budget.allows(Extra.REACTION):
            if not self._said_crowded:
                self._said_crowded = True
                await self.chat.say(f"⚠️ {CROWDED}")
        elif message := await self.chat.say(line_message(line)):
            self._bot.ballots.open(line, message)

    async def _follow_chat(self) -> None:
        """If the jam has changed channel, so do its session and its status message."""
        session, channel_id, room_id = self.jam.session, self.chat.channel.id, self.chat.room.id
        if (session.channel_id, session.voice_channel_id) == (channel_id, room_id):
            return
        with contextlib.suppress(UserError):  # tried again after the next event
            self.jam.session = await self._store.sessions.move(
                session, voice_channel_id=room_id, channel_id=channel_id
            )
            if session.channel_id != channel_id and not self.jam.task.done():
                await self._status.close(f"This jam goes on in <#{channel_id}>.")
                self._status = Status(self.jam, self._bot.budget, self._recording_days)
                await self._post_status()

    async def _relay_notices(self) -> None:
        async for notice in self.listener.notices():
            if notice is Notice.MOVED:
                await self._follow_move()
            else:
                await self.chat.say(f"{'✅' if notice in _GOOD_NEWS else '⚠️'} {notice.value}")

    async def _follow_move(self) -> None:
        """Only where the new room can be told, and a private jam would not become a public one."""
        chat, old, new = self.chat, self._room, self.listener.channel
        if not (is_open_to(old, new) and can(new, "send_messages")):
            self.listener.paused = True
            await chat.say(f"⚠️ {MOVED_AWAY}")
            await self.jam.stop()
            return
        chat.channel, chat.room = new if chat.channel == old else chat.channel, new
        self._told_of_recording |= set(new.voice_states)
        await self._follow_chat()
        if chat.channel != new:
            await self._announce_in_room()

    async def _watch_room(self) -> None:
        clock = asyncio.get_running_loop().time
        last_seen = clock()
        while clock() - last_seen < EMPTY_SECONDS:
            await asyncio.sleep(EMPTY_SECONDS / 100)
            with contextlib.suppress(UserError):
                await self.note_recorded()
            heard = self.jam.heard
            if has_band(self._room, relays=heard is not None and heard.sound is Sound.MUSIC):
                last_seen = clock()
        await asyncio.shield(self.chat.say(EMPTY))
        await self.jam.stop()

    async def _wrap_up(self, ended: events.Ended) -> None:
        if ended.suspended:
            await self.chat.say(RESTARTING)
        await self._status.close("⏳ Not listening: restarting." if ended.suspended else OVER)
        if ended.error:
            await self.chat.say(f"⚠️ {plain(ended.error)}")
        if not ended.suspended:
            recap = await recap_of(self._store, ended.session)
            posted = await self.chat.say(recap.content, view=recap.view, files=recap.files)
            self.recapped = posted is not None


_GOOD_NEWS = (Notice.RESTORED, Notice.UNDEAFENED)


def has_band(room: Room, *, relays: bool) -> bool:
    """Whether anyone is there. With `relays`, another bot counts: it may carry the band's feed."""
    others = map(room.guild.get_member, room.voice_states.keys() - {room.guild.me.id})
    return any(relays or member is None or not member.bot for member in others)
