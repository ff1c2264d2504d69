"""From datagrams to each player's Opus packets: two layers of encryption, and who sent what."""

import math
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Protocol

import davey

from jamline.bot.discord.voice.rtp import History, open_packet
from jamline.pipeline.mixer import Mixer, Packet
from jamline.pipeline.opus import SILENT_PACKET

AUDIO = davey.MediaType.audio
STRANGER_WAIT = 2.0  # seconds that audio waits for word of whose it is
MOST_STRANGERS = 32
MOST_HELD = 128  # packets a stranger
# A sender's allowance: 400 packets a second is the shortest Opus packet, back to back.
PACKETS_A_SECOND = 400
LONGEST_BURST = 600
# A few frames fail whenever the group's keys change; this many, for this long, is a fault.
DEAF_AFTER_FAILURES = 10
DEAF_AFTER_SECONDS = 1.0


class Keys(Protocol):
    """Read afresh for each packet: a reconnection or a new epoch replaces them."""

    transport_key: bytes | None
    dave_session: davey.DaveSession | None
    dave_protocol_version: int


@dataclass(slots=True)
class Sender:
    user_id: int
    history: History = field(default_factory=History)
    allowance: float = LONGEST_BURST
    last_seen: float = 0

    def is_flooding(self, now: float) -> bool:
        earned = max(now - self.last_seen, 0) * PACKETS_A_SECOND
        self.allowance, self.last_seen = min(self.allowance + earned, LONGEST_BURST), now
        if self.allowance < 1:
            return True
        self.allowance -= 1
        return False


@dataclass(slots=True)
class Stranger:
    """A stream that began before Discord said whose it is."""

    since: float
    held: deque[tuple[Packet, float]] = field(default_factory=lambda: deque(maxlen=MOST_HELD))


class Receiver:
    def __init__(self, keys: Keys, mixer: Mixer, ignores: Callable[[int], bool]) -> None:
        self.heard: set[int] = set()  # everyone whose audio has reached the mix
        self._keys = keys
        self._mixer = mixer
        self._ignores = ignores
        self._senders: dict[int, Sender] = {}  # by SSRC
        self._strangers: dict[int, Stranger] = {}
        self._failures = 0  # since anyone's audio last decrypted
        self._first_failure = self.last_failure = 0.0

    @property
    def is_deaf(self) -> bool:
        """Whether new audio has kept arriving, and none of it has decrypted."""
        lasted = self.last_failure - self._first_failure
        return self._failures >= DEAF_AFTER_FAILURES and lasted >= DEAF_AFTER_SECONDS

    def introduce(self, ssrc: int, user_id: int) -> None:
        if ssrc in self._senders and self._senders[ssrc].user_id == user_id:
            return
        self.forget(user_id)
        sender = self._senders[ssrc] = Sender(user_id)
        if stranger := self._strangers.pop(ssrc, None):
            for packet, arrival in stranger.held:
                self._accept(sender, ssrc, packet, arrival)

    def forget(self, user_id: int) -> None:
        for ssrc in [ssrc for ssrc, sender in self._senders.items() if sender.user_id == user_id]:
            del self._senders[ssrc]
            self._stranger(ssrc, -math.inf)  # the mix need not wait for their last packets

    def reset(self) -> None:
        """A new voice session numbers its streams afresh."""
        self._senders.clear()
        self._strangers.clear()
        self._failures = 0

    def complete_until(self, now: float) -> float:
        """How far the mix may go: it waits a little for a stranger's first notes."""
        waits = (s.since for s in self._strangers.values() if now - s.since < STRANGER_WAIT)
        return min(waits, default=now)

    def receive(self, datagram: bytes, now: float) -> None:
        key = self._keys.transport_key
        opened = open_packet(datagram, key) if key else None
        if opened is None:
            return
        ssrc, packet = opened
        if sender := self._senders.get(ssrc):
            self._accept(sender, ssrc, packet, now)
        else:
            self._stranger(ssrc, now).held.append((packet, now))

    def _stranger(self, ssrc: int, since: float) -> Stranger:
        if ssrc not in self._strangers:
            if len(self._strangers) == MOST_STRANGERS:
                del self._strangers[next(iter(self._strangers))]
            self._strangers[ssrc] = Stranger(since)
        return self._strangers[ssrc]

    def _accept(self, sender: Sender, ssrc: int, packet: Packet, now: float) -> None:
        user_id = sender.user_id
        if self._ignores(user_id) or sender.history.is_repeat(packet) or sender.is_flooding(now):
            return
        is_news = sender.history.advances(packet)
        session = self._keys.dave_session
        # Silence frames are sent without end-to-end encryption.
        if session and self._keys.dave_protocol_version and packet.payload != SILENT_PACKET:
            try:  # on arrival, since an old epoch's keys soon expire
                frame = session.decrypt(user_id, AUDIO, packet.payload)
            except ValueError:
                if is_news:
                    self._note_failure(now)
                return
            self._failures = 0
            packet = Packet(packet.timestamp, packet.sequence, frame)
        self.heard.add(user_id)
        self._mixer.push(user_id, ssrc, packet, now)

    def _note_failure(self, now: float) -> None:
        if not self.is_deaf and now - self.last_failure > DEAF_AFTER_SECONDS:
            self._failures = 0
        if not self._failures:
            self._first_failure = now
        self._failures += 1
        self.last_failure = now
