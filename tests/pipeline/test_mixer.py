"""The mixer on a virtual clock, with raw samples for a codec, so every sample can be checked."""

import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from jamline.pipeline.audio import RATE
from jamline.pipeline.mixer import BLOCK, DELAY, LONGEST_CONCEALMENT, Mixer, Packet

FRAME = 960
CONCEALED = -1  # signals here are positive
quick = settings(max_examples=25, deadline=None, derandomize=True, database=None)
seeds = st.integers(0, 2**32)
near_wrap = st.integers(2**32 - RATE, 2**32 - 1) | st.integers(0, 2**32 - 1)


class RawDecoder:
    def decode(self, payload):
        return np.frombuffer(payload, np.int16)

    def conceal(self, length):
        return np.full(length, CONCEALED, np.int16)


def noise(seconds, seed=0):
    return np.random.default_rng(seed).integers(1, 5000, round(seconds * RATE), np.int16)


def sent(signal, *, player=1, start=0.0, timestamp=0, sequence=0, frame=FRAME, speed=1.0):
    """(arrival, player, packet) for each frame, over a perfect network."""
    return [
        (
            start + at / RATE / speed,
            player,
            Packet(
                (timestamp + at) % 2**32,
                (sequence + at // frame) % 2**16,
                signal[at : at + frame].tobytes(),
            ),
        )
        for at in range(0, len(signal), frame)
    ]


def delayed(events, delays):
    return [(at + delay, *rest) for (at, *rest), delay in zip(events, delays, strict=True)]


def mix(events, seconds, *, tick=0.025, tap=None):
    mixer = Mixer(RawDecoder, 0)
    mixer.taps += [tap] if tap else []
    due = sorted(events, key=lambda event: -event[0])
    blocks = []
    for now in np.arange(0, seconds + DELAY / RATE + 2 * tick, tick):
        while due and due[-1][0] <= now:
            arrival, player, packet = due.pop()
            mixer.push(player, player, packet, arrival)
        blocks += mixer.pull(now)
    return np.frombuffer(b"".join(blocks), np.int16)[: round(seconds * RATE)]


def place_of(part, whole):
    found = whole.tobytes().find(part.tobytes())
    assert found >= 0, "the audio is not there, whole and in order"
    return found // 2


@quick
@given(st.lists(st.floats(0, 3), max_size=20))
def test_silence_flows_at_the_pace_of_the_clock(steps):
    mixer, now, length = Mixer(RawDecoder, 100), 100, 0
    for step in steps:
        now += step
        for block in mixer.pull(now):
            assert block == bytes(2 * BLOCK)
            length += BLOCK
        assert 0 <= round((now - 100) * RATE) - length < DELAY + BLOCK


@quick
@given(seeds, near_wrap, st.integers(65_500, 65_535), st.sampled_from([120, 480, 960, 2880, 5760]))
def test_jitter_reordering_duplicates_and_wrapping_change_nothing(seed, timestamp, sequence, frame):
    random = np.random.default_rng(seed)
    events, expected = [], np.zeros(5 * RATE, np.int16)
    for player in range(3):
        signal, start = noise(3.6, seed + player), int(random.integers(RATE))
        expected[start : start + len(signal)] += signal
        expected[start + len(signal) :][:LONGEST_CONCEALMENT] += CONCEALED
        clean = sent(
            signal,
            player=player,
            start=start / RATE,
            timestamp=timestamp,
            sequence=sequence,
            frame=frame,
        )
        jitter = random.uniform(0, 0.19, len(clean))
        jitter[:: max(RATE // 10 // frame, 1)] = 0  # now and then, a packet meets no queue
        events += delayed(clean, jitter) + delayed(clean[::7], [0.15] * len(clean[::7]))
    assert np.array_equal(mix(events, 5), expected)


@quick
@given(st.sets(st.integers(1, 98), max_size=60))
def test_lost_packets_are_concealed_in_place_and_counted(lost):
    signal, counted = noise(2), []
    events = [event for index, event in enumerate(sent(signal)) if index not in lost]
    expected, run = signal.copy(), 0
    for index in range(100):
        run = run + 1 if index in lost else 0
        if run:
            fill = CONCEALED if run * FRAME <= LONGEST_CONCEALMENT else 0
            expected[index * FRAME : (index + 1) * FRAME] = fill
    assert np.array_equal(mix(events, 2, tap=lambda *heard: counted.append(heard[2])), expected)
    assert sum(counted) == len(lost) * FRAME


@pytest.mark.parametrize("pause", [0.5, 3, 40])
@pytest.mark.parametrize("clock", ["runs", "stops", "leaps", "restarts"])
def test_a_player_returns_from_a_pause_on_time_whatever_their_timestamps_did(pause, clock):
    first, second, counted = noise(1), noise(1, seed=1), []
    back = round((1 + pause) * RATE)
    timestamp = {"runs": back, "stops": RATE, "leaps": 2**30, "restarts": -(2**30)}[clock]
    events = sent(first) + sent(second, start=back / RATE, timestamp=timestamp, sequence=50)
    mixed = mix(events, 2 + pause, tap=lambda *heard: counted.append(heard[2]))
    skipped = 10 * FRAME if clock == "restarts" else 0
    assert np.array_equal(mixed[:RATE], first)
    assert not mixed[RATE + LONGEST_CONCEALMENT : back].any()
    assert np.array_equal(mixed[back + skipped :], second[skipped:])
    assert sum(counted) == 0


@quick
@given(st.floats(0.01, 2))
def test_a_burst_after_a_network_stall_costs_only_what_came_too_late(stall):
    signal = noise(5)
    events = [(1 + stall if 1 <= at < 1 + stall else at, *rest) for at, *rest in sent(signal)]
    mixed = mix(events, 5)
    whole_from = RATE + max(round(stall * RATE) - DELAY + FRAME, 0)
    assert np.array_equal(mixed[:RATE], signal[:RATE])
    assert np.array_equal(mixed[whole_from:], signal[whole_from:])


def test_a_stall_of_our_own_loses_nothing():
    signal = noise(8)
    events = [(4.0 if 1 <= at < 4 else at, *rest) for at, *rest in sent(signal)]
    mixer, blocks = Mixer(RawDecoder, 0), []
    for index, (now, player, packet) in enumerate(events):
        mixer.push(player, player, packet, now)
        if not 50 <= index < 200:
            blocks += mixer.pull(now)
    assert b"".join([*blocks, *mixer.flush(8)])[: 2 * len(signal)] == signal.tobytes()


@pytest.mark.parametrize("change", [0.15, 0.7, -0.15, -0.7])
def test_a_lasting_change_of_route_is_followed(change):
    signal = noise(9)
    events = [(at + 1 + (change if at >= 2 else 0), *rest) for at, *rest in sent(signal)]
    place = place_of(signal[7 * RATE :], mix(events, 11))
    assert place == round((8 + change) * RATE)


@pytest.mark.parametrize("speed", [0.9992, 1.0008])
def test_clock_drift_is_absorbed_without_a_click(speed):
    seconds = 300  # 240 ms of drift, at about ten times a poor sound card's rate
    signal = np.tile(
        (10_000 + 5000 * np.sin(np.arange(480) * np.pi / 240)).astype(np.int16), 100 * seconds
    )
    signal[-FRAME:] = 30_000
    mixed = mix(sent(signal, speed=speed), seconds + 1, tick=0.1)
    end = np.argmax(mixed == 30_000)
    assert end / RATE == pytest.approx((seconds - 0.02) / speed, abs=0.07)
    assert np.abs(np.diff(mixed[FRAME:end])).max() <= np.abs(np.diff(signal[:FRAME])).max() + 2


@quick
@given(st.integers(2, 12), st.integers(0, BLOCK))
def test_a_loud_sum_is_turned_down_not_clipped(players, start):
    wave = np.sin(np.arange(RATE) * 2 * np.pi / 96)
    signal = (30_000 * wave).astype(np.int16)
    events = [e for p in range(players) for e in sent(signal, player=p, start=start / RATE)]
    mixed = mix(events, 1.2)[start : start + RATE]
    assert np.all(mixed * wave >= -1), "wrapped around"
    assert np.abs(mixed[BLOCK:] - 32_767 * wave[BLOCK:]).max() < 3


def test_the_level_recovers_after_a_loud_moment():
    loud, soft = np.full(BLOCK, 30_000, np.int16), noise(10)
    mixed = mix(sent(loud, player=1) + sent(loud, player=2) + sent(soft, player=3), 10)
    assert np.array_equal(mixed[8 * RATE :], soft[8 * RATE :])


@quick
@given(st.lists(st.tuples(st.floats(0, 1), st.integers(0, 2**32 - 1), st.integers(0, 5760))))
def test_a_player_with_wild_packets_disturbs_nobody_else(wild):
    signal = noise(1)
    events = [(at, 2, Packet(stamp, stamp % 2**16, bytes(2 * size))) for at, stamp, size in wild]
    mixed = mix(sent(signal) + events, 1)
    assert np.abs(mixed - signal).max() <= abs(CONCEALED)


def test_memory_stays_bounded_under_a_flood_and_a_stream_of_visitors():
    mixer = Mixer(RawDecoder, 0)
    tracemalloc.start()
    for index in range(5000):  # 10 MB, all at once
        mixer.push(0, 0, Packet(index * FRAME, index, bytes(2 * FRAME)), 0)
    flooded = tracemalloc.get_traced_memory()[0]
    for visitor in range(1, 30):
        mixer.push(visitor, visitor, Packet(0, 0, bytes(2 * FRAME)), 0)
    for _ in mixer.pull(31):
        pass
    left = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert flooded < 1_500_000
    assert left < 100_000
