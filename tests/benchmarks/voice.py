"""What hearing costs, and how soon it is back after each fault.

python -m tests.benchmarks.voice [--profile]
"""

import argparse
import asyncio
import cProfile
import tempfile
import time
import types
from contextlib import nullcontext

import numpy as np

from jamline.bot.discord.voice import Listener
from jamline.bot.discord.voice.listener import REKEY_PAUSE
from jamline.pipeline.audio import BYTES_A_SECOND
from tests.bot.discord.voice.faults import FAULTS
from tests.bot.discord.voice.hearing import LEVEL, loudness, open_stage
from tests.guard import guard
from tests.loopback.voice import encode, rock_song

BANDS, PLAYERS = 10, 4


class Metered:
    """Awaits a coroutine, and adds up the processor time of its steps alone."""

    def __init__(self, profile):
        self.seconds = 0
        self._profile = profile or nullcontext()

    async def run(self, coroutine):
        await self._steps(coroutine)

    @types.coroutine
    def _steps(self, coroutine):
        while True:
            start = time.thread_time()
            try:
                with self._profile:
                    awaited = coroutine.send(None)
            except StopIteration:
                return
            finally:
                self.seconds += time.thread_time() - start
            yield awaited


async def cost(stage, seconds, profile):
    """The listeners' own work, socket reads included; the stand-in's is left out."""
    parts = [encode(stem) for song in (0, 1) for stem in rock_song(song, seconds)]
    meter = Metered(profile)

    class MeteredListener(Listener):
        async def _run(self):
            await meter.run(super()._run())

    listeners, players = [], []
    for _ in range(BANDS):
        band = await stage.neighbour()
        members = [band.guild.member(f"Player {number}") for number in range(PLAYERS)]
        for member in members:
            member.join()
        listeners.append(await MeteredListener.join(band.client.get_channel(band.guild.room.id)))
        await band.voice.settled(band.guild.room.id)
        players += zip(members, parts, strict=True)
    meter.seconds = 0
    await asyncio.gather(*(member.player.play(part) for member, part in players))
    spent, packets = meter.seconds, sum(len(part) for _, part in players)
    for listener in listeners:
        await listener.close()
    print(
        f"{BANDS} bands of {PLAYERS}: {spent / packets * 1e6:.0f} µs a packet, "
        f"{spent / seconds:.1%} of one core"
    )


async def recovery(stage, name):
    async with await stage.neighbour() as band:
        band.player(440)
        await band.listen()
        await asyncio.sleep(REKEY_PAUSE[0] + 1)
        start = len(band.audio)
        FAULTS[name](band)
        await asyncio.sleep(4)
        await band.hears(440)
        fiftieths = np.frombuffer(band.audio[start:], np.int16).reshape(-1, BYTES_A_SECOND // 100)
        missed = sum(loudness(part, 440) < LEVEL / 2 for part in fiftieths)
    print(f"{name}: {missed / 50:.2f} s of audio missed")


async def main(options):
    profile = cProfile.Profile() if options.profile else None
    with tempfile.TemporaryDirectory() as folder, guard.set(closed=True):
        async with open_stage(folder) as stage:
            await cost(stage, options.seconds, profile)
            await asyncio.gather(*(recovery(stage, name) for name in FAULTS))
    if profile:
        profile.print_stats("tottime")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=20)
    parser.add_argument("--profile", action="store_true")
    asyncio.run(main(parser.parse_args()))
