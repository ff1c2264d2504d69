"""A voice channel as one stream of mixed audio."""

import asyncio
import contextlib
import logging
from collections import deque
from collections.abc import AsyncIterator, Callable, Iterable
from typing import Any, Generic, Self, TypeVar

import discord
from discord.gateway import DiscordVoiceWebSocket as Gateway

from jamline.bot.discord.voice.link import NETWORK_ERRORS, Link, VoiceChannel
from jamline.bot.discord.voice.notices import Notice
from jamline.bot.discord.voice.opus import OpusDecoder, libopus
from jamline.bot.discord.voice.receiver import Receiver
from jamline.models.errors import UserError
from jamline.pipeline.audio import RATE
from jamline.pipeline.mixer import BLOCK, Mixer
from jamline.pipeline.soundcheck import Report, Soundcheck

log = logging.getLogger(__name__)

T = TypeVar("T")

TICK = 0.025  # seconds between reads of the socket
JOIN_SECONDS = 15.0
KEEPALIVE_SECONDS = 5.0
UNREAD_SECONDS = 60  # of audio; past this, the oldest goes
TELL_AFTER_SECONDS = 3.0  # a shorter outage is not worth a message
REKEY_PAUSE = (3.0, 60.0)  # seconds between requests: at first, and at most


class Feed(Generic[T]):
    """A bounded queue for one reader, which ends."""

    def __init__(self, size: int) -> None:
        self._items: deque[T] = deque(maxlen=size)
        self._changed = asyncio.Event()
        self._ended = False

    def extend(self, items: Iterable[T]) -> None:
        self._items.extend(items)
        if self._items:
            self._changed.set()

    def end(self) -> None:
        self._ended = True
        self._changed.set()

    async def __aiter__(self) -> AsyncIterator[T]:
        while self._items or not self._ended:
            if self._items:
                yield self._items.popleft()
            else:
                self._changed.clear()
                await self._changed.wait()


class Listener:
    """Iterate over it for the mix, in real time, until it is closed, kicked or lost."""

    _pump: asyncio.Task[None]

    def __init__(self, ignores: Callable[[int], bool]) -> None:
        self.paused = False  # drops everyone's audio, as `ignores` drops one person's
        self.ending: Notice | None = None  # why it ended, unless by `close`
        self._ignores = ignores
        self._clock = asyncio.get_running_loop().time
        self._audio = Feed[bytes](UNREAD_SECONDS * RATE // BLOCK)
        self._notices = Feed[Notice](16)
        self._mixer = Mixer(OpusDecoder, self._clock())
        self._deaf_since: float | None = None
        self._told = False
        self._next_keepalive = self._next_rekey = 0.0
        self._rekey_pause = REKEY_PAUSE[0]

    @classmethod
    async def join(
        cls, channel: VoiceChannel, *, ignores: Callable[[int], bool] = lambda user_id: False
    ) -> Self:
        """Join a channel. Audio of users for whom `ignores` is true is never decrypted."""
        libopus()
        listener = cls(ignores)
        try:
            await channel.connect(cls=listener._attach, timeout=JOIN_SECONDS)
        except discord.ConnectionClosed as error:
            raise UserError(
                f"Discord's voice server turned me away (code {error.code}); try again, "
                "and if it goes on, ask my host to update jamline."
            ) from None
        except discord.ClientException:
            raise UserError("I'm already in a voice channel here; `/jam stop` frees me.") from None
        except NETWORK_ERRORS:
            raise UserError(
                "I couldn't connect to the voice channel; check that I may join it and that "
                "my host's firewall lets UDP out, then try again."
            ) from None
        listener._pump = asyncio.create_task(listener._run(), name="voice listener")
        return listener

    @property
    def channel(self) -> VoiceChannel:
        return self._link.channel

    @property
    def heard(self) -> frozenset[int]:
        """The users whose audio is in the mix so far."""
        return frozenset(self._receiver.heard)

    def __aiter__(self) -> AsyncIterator[bytes]:
        return aiter(self._audio)

    def notices(self) -> AsyncIterator[Notice]:
        return aiter(self._notices)

    async def soundcheck(self, seconds: float = 8) -> dict[int, Report]:
        """Listen for a while, and report on everyone in the channel by user id."""
        check = Soundcheck()
        self._mixer.taps.append(check.hear)
        try:
            await asyncio.wait([self._pump], timeout=seconds)
        finally:
            self._mixer.taps.remove(check.hear)
        players = {*check.players, *self.channel.voice_states} - {self._link.user.id}
        return {player: check.report(player) for player in players if not self._ignores(player)}

    async def close(self) -> None:
        await self._link.disconnect()
        await asyncio.wait([self._pump])

    def _attach(self, client: discord.Client, channel: discord.abc.Connectable) -> Link:
        self._link = link = Link(client, channel)
        self._receiver = Receiver(link.session, self._mixer, self._drops)
        link.on_notice = self._notify
        link.session.on_message = self._on_message
        return link

    def _drops(self, user_id: int) -> bool:
        return self.paused or self._link.deafened or self._ignores(user_id)

    def _notify(self, notice: Notice) -> None:
        if notice in (Notice.KICKED, Notice.LOST):
            self.ending = notice
        self._notices.extend([notice])

    def _on_message(self, op: int, data: Any) -> None:
        if op == Gateway.SPEAKING:
            self._receiver.introduce(int(data["ssrc"]), int(data["user_id"]))
        elif op == Gateway.CLIENT_DISCONNECT:
            self._receiver.forget(int(data["user_id"]))
        elif op == Gateway.READY:
            self._receiver.reset()
            self._next_rekey = self._clock() + REKEY_PAUSE[0]  # time to be welcomed

    async def _run(self) -> None:
        try:
            while not self._link.ended:
                now = self._clock()
                for datagram in self._link.session.datagrams():
                    self._receiver.receive(datagram, now)
                self._audio.extend(self._mixer.pull(self._receiver.complete_until(now)))
                await self._look_after(now)
                # On a shared grid, so that the event loop wakes once for all bands.
                await asyncio.sleep(TICK - self._clock() % TICK)
            self._audio.extend(self._mixer.flush(self._clock()))
        except Exception:
            log.exception("Listening failed in server %s", self.channel.guild.id)
            self._notify(Notice.LOST)
            await self._link.disconnect()
        finally:
            self._audio.end()
            self._notices.end()

    async def _look_after(self, now: float) -> None:
        self._link.stay_registered()
        if now >= self._next_keepalive:
            self._next_keepalive = now + KEEPALIVE_SECONDS
            self._link.session.keep_alive()
        undecryptable = self._receiver.is_deaf
        self._track_outage(now, deaf=undecryptable or not self._link.up)
        if not undecryptable:
            self._rekey_pause = REKEY_PAUSE[0]
        elif self._link.up and self._receiver.last_failure >= self._next_rekey:
            log.warning("No audio decrypts in server %s; rejoining the group", self._link.guild.id)
            self._next_rekey = now + self._rekey_pause
            self._rekey_pause = min(2 * self._rekey_pause, REKEY_PAUSE[1])
            with contextlib.suppress(*NETWORK_ERRORS):  # the link sees to those
                await self._link.session.rejoin_group()

    def _track_outage(self, now: float, *, deaf: bool) -> None:
        if not deaf:
            if self._told:
                self._notify(Notice.RESTORED)
            self._deaf_since, self._told = None, False
        elif self._deaf_since is None:
            self._deaf_since = now
        elif not self._told and now - self._deaf_since > TELL_AFTER_SECONDS:
            self._told = True
            self._notify(Notice.INTERRUPTED)
