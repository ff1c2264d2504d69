"""Puts every player on one timeline, on our own clock.

The mixer does no I/O and reads no clock: callers say what time it is. Packets wait, still
encoded, until their place on the timeline is `DELAY` old, and are then decoded in order.
Positions and lengths are in samples.
"""

import heapq
from collections.abc import Callable, Iterator
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from jamline.pipeline.audio import RATE

Samples = NDArray[np.int16]
Tap = Callable[[int, Samples, int], None]  # a player, their block, and samples lost just then

MS = RATE // 1000
BLOCK = 100 * MS  # mixed at a time, which spreads numpy's cost a call over several packets
DELAY = 200 * MS  # how late a packet may be
LONGEST_CONCEALMENT = 100 * MS
MOST_WAITING = 512  # packets a player: ten seconds' worth, should the event loop stall
DRIFT_WINDOW = 2000 * MS
DRIFT_TOLERANCE = 60 * MS
STALE_RUN = 10  # this many long-past packets in a row mean that the sender restarted its clock
FORGET_AFTER = 30 * RATE
FULL_SCALE = 32_767
RELEASE = 1.01  # the limiter's recovery a block: about 1 dB a second


class Decoder(Protocol):
    def decode(self, payload: bytes) -> Samples:
        """A packet's audio; empty if it is corrupt."""

    def conceal(self, length: int) -> Samples:
        """A plausible continuation of the last packet."""


class Packet(NamedTuple):
    timestamp: int  # RTP's: the sender's sample count, modulo 2**32
    sequence: int  # modulo 2**16
    payload: bytes


def distance(later: int, earlier: int, bits: int) -> int:
    """The signed difference between two readings of a counter that wraps around."""
    half = 1 << (bits - 1)
    return (later - earlier + half) % (2 * half) - half


class Alignment:
    """The offset from a sender's clock to ours.

    A packet's transit is its arrival less its timestamp. Queues only ever add to it, so the
    least transit of late is the truest.
    """

    def __init__(self) -> None:
        self.offset = 0
        self.slip = 0  # still to be added to the offset, a sample a packet
        self._anchored = False
        self._fresh: int | None = None  # the least transit since the last block
        self._window: list[int] = []

    def observe(self, transit: int) -> None:
        if self._fresh is None or transit < self._fresh:
            self._fresh = transit

    def update(self) -> None:
        fresh, self._fresh = self._fresh, None
        if fresh is None:
            return
        if not self._anchored or abs(fresh - self.offset) > DELAY:
            self._jump(fresh)
        self._window.append(fresh)
        if len(self._window) * BLOCK >= DRIFT_WINDOW:
            error = min(self._window) - self.offset
            self._window.clear()
            if abs(error) > 2 * DRIFT_TOLERANCE:
                self._jump(self.offset + error)
            elif abs(error) > DRIFT_TOLERANCE:
                self.slip = error

    def _jump(self, offset: int) -> None:
        self.offset, self.slip, self._anchored = offset, 0, True
        self._window.clear()

    def stretch(self, audio: Samples) -> Samples:
        """Absorb drift by making a packet one sample longer or shorter, which nobody hears."""
        if not self.slip:
            return audio
        step = 1 if self.slip > 0 else -1
        self.slip -= step
        self.offset += step
        places = np.linspace(0, len(audio) - 1, len(audio) + step)
        return np.interp(places, np.arange(len(audio)), audio).astype(np.int16)


class Track:
    """One player's jitter buffer."""

    def __init__(self, decoder: Decoder) -> None:
        self.last_arrival = 0
        self._decoder = decoder
        self._spill: Samples = np.zeros(0, np.int16)  # decoded, but part of the next block
        self._concealable = 0
        self._restart()

    def _restart(self) -> None:
        self._alignment = Alignment()
        self._waiting: list[tuple[int, int, bytes]] = []  # a heap; timestamps unwrapped
        self._newest: int | None = None
        self._played: tuple[int, int] | None = None  # the last packet's end and its sequence
        self._stale = 0

    def push(self, packet: Packet, arrival: int) -> None:
        timestamp, sequence, payload = packet
        self.last_arrival = arrival
        if self._newest is not None:
            timestamp = self._newest + distance(timestamp, self._newest, 32)
        if self._played and timestamp < self._played[0]:
            self._stale += timestamp < self._played[0] - RATE
            if self._stale >= STALE_RUN:
                self._restart()
            return
        self._newest, self._stale = timestamp, 0
        self._alignment.observe(arrival - timestamp)
        keep = heapq.heappush if len(self._waiting) < MOST_WAITING else heapq.heappushpop
        keep(self._waiting, (timestamp, sequence, payload))

    def render(self, start: int) -> tuple[Samples, int]:
        """The block that begins at `start`, and how many samples the network lost before it."""
        alignment, waiting = self._alignment, self._waiting
        alignment.update()
        parts, end = [self._spill], start + BLOCK
        cursor, lost = start + len(self._spill), 0
        while waiting and cursor < end and waiting[0][0] + alignment.offset < end:
            timestamp, sequence, payload = heapq.heappop(waiting)
            position = timestamp + alignment.offset
            if position < cursor:  # a duplicate, or its moment has passed
                continue
            if position > cursor:
                parts += self._bridge(position - cursor)
                cursor = position
            audio = self._decoder.decode(payload)
            if not len(audio):
                continue
            if self._played:  # a pause skips timestamps; only a loss skips sequence numbers too
                missing = distance(sequence, self._played[1], 16) - 1
                lost += max(0, min(missing * len(audio), timestamp - self._played[0]))
            self._played = timestamp + len(audio), sequence
            self._concealable = LONGEST_CONCEALMENT
            parts.append(alignment.stretch(audio))
            cursor += len(parts[-1])
        if cursor < end:
            parts += self._bridge(end - cursor)
        joined = np.concatenate(parts)
        self._spill = joined[BLOCK:]
        return joined[:BLOCK], lost

    def _bridge(self, length: int) -> list[Samples]:
        concealed = min(length, self._concealable)
        self._concealable -= concealed
        silence = np.zeros(length - concealed, np.int16)
        return [self._decoder.conceal(concealed), silence] if concealed else [silence]


class Limiter:
    """Turns the sum down smoothly instead of clipping it, and otherwise leaves it untouched."""

    def __init__(self) -> None:
        self._gain = 1.0

    def apply(self, total: NDArray[np.int32]) -> Samples:
        size = np.abs(total)
        before, safe = self._gain, FULL_SCALE / max(int(size.max()), 1)
        self._gain = min(1.0, before * RELEASE, safe)
        if before == self._gain == 1:
            return total.astype(np.int16)
        # Be down by the first sample that would have clipped.
        ramp = int(np.argmax(size * before > FULL_SCALE)) if safe < before else len(total)
        gains = np.full(len(total), self._gain)
        gains[:ramp] = np.linspace(before, self._gain, ramp)
        return np.asarray(total * gains, np.int16)


class Mixer:
    def __init__(self, new_decoder: Callable[[], Decoder], now: float) -> None:
        self.taps: list[Tap] = []
        self._new_decoder = new_decoder
        self._origin = now
        self._position = 0
        self._tracks: dict[tuple[int, int], Track] = {}
        self._limiter = Limiter()

    def push(self, player: int, stream: int, packet: Packet, now: float) -> None:
        """Take a packet. A player who reconnects does so with a new `stream` (RTP's SSRC)."""
        track = self._tracks.get((player, stream))
        if track is None:
            track = self._tracks[player, stream] = Track(self._new_decoder())
        track.push(packet, self._place(now))

    def pull(self, now: float) -> Iterator[bytes]:
        """Every block that is due, silent or not."""
        while self._position + BLOCK + DELAY <= self._place(now):
            yield self._mix()

    def flush(self, now: float) -> Iterator[bytes]:
        """The blocks up to now, without waiting for stragglers: the end of a jam."""
        return self.pull(now + (DELAY + BLOCK) / RATE)

    def _place(self, now: float) -> int:
        return round((now - self._origin) * RATE)

    def _mix(self) -> bytes:
        total = np.zeros(BLOCK, np.int32)
        for (player, stream), track in list(self._tracks.items()):
            block, lost = track.render(self._position)
            total += block
            for tap in self.taps:
                tap(player, block, lost)
            if self._position - track.last_arrival > FORGET_AFTER:
                del self._tracks[player, stream]
        self._position += BLOCK
        return self._limiter.apply(total).tobytes()
