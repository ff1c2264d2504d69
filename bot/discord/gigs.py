"""Every server's jam: starting one, picking it up after a restart, and letting go of them all."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from datetime import timedelta
from typing import TYPE_CHECKING

import discord

from jamline.bot.discord.chat import Chat
from jamline.bot.discord.gig import OVER, Gig, has_band
from jamline.bot.discord.permissions import ChatChannel, Room, can
from jamline.bot.discord.posting import post
from jamline.bot.discord.recap import recap_of
from jamline.bot.discord.status import close_status
from jamline.bot.discord.voice import Listener
from jamline.models.errors import UserError
from jamline.pipeline.jam_keeper import patiently
from jamline.pipeline.jams import Jam
from jamline.pipeline.store import Session

if TYPE_CHECKING:
    from jamline.bot.discord.client import JamBot

REJOIN_WITHIN = timedelta(minutes=30)  # later, whoever is in the channel never asked for the bot
_GOODBYE_SECONDS = 8


class Gigs:
    def __init__(self, bot: "JamBot") -> None:
        self._bot = bot
        self._gigs: dict[int, Gig] = {}  # by server
        self._busy: set[int] = set()  # servers where the bot is joining, or checking sound
        self._closing = False

    def __iter__(self) -> Iterator[Gig]:
        return iter(list(self._gigs.values()))

    def of(self, guild_id: int | None) -> Gig | None:
        gig = self._gigs.get(guild_id or 0)
        return None if gig is None or gig.jam.task.done() else gig

    def require_free(self, guild_id: int) -> None:
        if self._closing:
            raise UserError("I am restarting: try again in a minute.")
        if self.of(guild_id):
            raise UserError("A jam is already going in this server: end it with /jam stop first.")
        if guild_id in self._busy:
            raise UserError("I am joining a channel or checking sound: try again in a few seconds.")

    async def start(
        self, room: Room, channel: ChatChannel, begin: Callable[[Listener], Awaitable[Jam]]
    ) -> Gig:
        with self._claim(room.guild.id):
            listener = await self._join(room)
            try:
                jam = await begin(listener)
            except BaseException:
                await listener.close()
                raise
            gig = Gig(self._bot, jam, listener, Chat(self._bot, channel, room))
        self._gigs[room.guild.id] = gig
        gig.task.add_done_callback(lambda _: self._forget(gig))
        return gig

    @contextlib.asynccontextmanager
    async def visit(self, room: Room) -> AsyncIterator[Listener]:
        """Listens for a moment, with no jam."""
        with self._claim(room.guild.id):
            listener = await self._join(room)
            try:
                yield listener
            finally:
                await listener.close()

    async def pick_up(self, session: Session) -> None:
        """Rejoins a jam that a restart cut off, or else ends it with its recap."""
        bot = self._bot
        room = bot.get_channel(session.voice_channel_id or 0)
        channel = bot.get_channel(session.channel_id or 0)
        if not isinstance(channel, ChatChannel):
            channel = None
        old_status = None
        if channel and session.status_message_id:
            old_status = channel.get_partial_message(session.status_message_id)
        if channel and isinstance(room, Room) and _is_waiting(session, room, channel):
            with contextlib.suppress(UserError):
                await self.start(room, channel, lambda audio: bot.jams.resume(session, audio))
                await close_status(old_status, "I restarted here, and the jam goes on below.")
                return
        if self._closing:
            return
        await patiently(lambda: bot.store.sessions.end(session))
        await close_status(old_status, OVER)
        if channel and can(channel, "send_messages"):
            recap = await recap_of(bot.store, session)
            await post(channel, recap.content, view=recap.view, files=recap.files)

    async def close(self) -> None:
        """Suspends every jam, and waits a little for its last lines to be posted."""
        self._closing = True
        await self._bot.jams.close()
        if tasks := [gig.task for gig in self]:
            await asyncio.wait(tasks, timeout=_GOODBYE_SECONDS)

    async def _join(self, room: Room) -> Listener:
        if last := self._gigs.get(room.guild.id):  # over, but perhaps still on its way out
            await last.listener.close()
        return await Listener.join(room, ignores=self._bot.opted_out.__contains__)

    @contextlib.contextmanager
    def _claim(self, guild_id: int) -> Iterator[None]:
        self.require_free(guild_id)
        self._busy.add(guild_id)
        try:
            yield
        finally:
            self._busy.discard(guild_id)

    def _forget(self, gig: Gig) -> None:
        if self._gigs.get(gig.jam.session.server_id) is gig:
            del self._gigs[gig.jam.session.server_id]


def _is_waiting(session: Session, room: Room, channel: ChatChannel) -> bool:
    """Whether the band is still there, and can be told that the bot is listening again."""
    last_heard = session.started_at + timedelta(seconds=session.seconds)
    is_recent = discord.utils.utcnow() - last_heard < REJOIN_WITHIN
    can_tell = can(room, "send_messages") or (
        not session.recording and can(room) and can(channel, "send_messages")
    )
    return is_recent and can_tell and has_band(room, relays=True)
