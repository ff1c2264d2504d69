"""A listener on the loopback Discord, and measures of what it heard."""

import asyncio
from contextlib import asynccontextmanager
from functools import cache
from unittest.mock import patch

import aiohttp
import discord
import numpy as np
import yarl

from jamline.bot.discord.voice import Listener
from jamline.pipeline.audio import BYTES_A_SECOND, RATE
from tests.loopback.server import Discord
from tests.loopback.voice import encode, tone
from tests.loopback.waiting import until

LEVEL = 0.2


def loudness(samples, hertz):
    """The amplitude of one pitch in 16-bit samples, as a share of full scale."""
    wave = np.exp(2j * np.pi * hertz * np.arange(len(samples)) / RATE)
    return 2 * abs((samples * wave).mean()) / 32_768


@cache
def _loop_of(hertz):
    return encode(tone(hertz, 2, LEVEL))[50:100]


@asynccontextmanager
async def open_stage(folder):
    """A bare discord.py client, logged in to a loopback Discord with one server."""
    async with Discord(folder) as server:
        guild = server.guild()
        client = discord.Client(
            intents=discord.Intents.default(),
            guild_ready_timeout=0.01,
            connector=aiohttp.TCPConnector(ssl=server.certificate.client_context()),
        )
        gateway = yarl.URL(server.gateway_url)
        with (
            patch.object(discord.http.Route, "BASE", server.api_url),
            patch.object(discord.gateway.DiscordWebSocket, "DEFAULT_GATEWAY", gateway),
        ):
            async with client:
                await client.login(server.token)
                running = asyncio.create_task(client.connect())
                await client.wait_until_ready()
                yield Stage(client, guild)
            await running


class Stage:
    """One server. Leaving the context stops its players and its listener."""

    def __init__(self, client, guild):
        self.client, self.guild = client, guild
        self.voice = guild.discord.voice
        self.listener = None
        self.audio, self.notices = bytearray(), []
        self._playing, self._reading = [], []

    async def __aenter__(self):
        return self

    async def __aexit__(self, *_):
        for task in self._playing:
            task.cancel()
        if self.listener:
            await self.listener.close()
        await self.ended()

    @property
    def room(self):
        return self.voice.room(self.guild.room.id)

    async def neighbour(self):
        guild = self.guild.discord.guild()
        await until(lambda: self.client.get_channel(guild.room.id))
        return Stage(self.client, guild)

    def player(self, hertz, channel=None, **details):
        """A member who joins and holds one note for good."""
        member = self.guild.member(f"{hertz} Hz", **details)
        member.join(channel)
        self.hold(member.player, hertz)
        return member

    def hold(self, player, hertz):
        self._playing.append(asyncio.create_task(player.play(_loop_of(hertz) * 120)))

    async def listen(self, **options):
        self.listener = await Listener.join(self.client.get_channel(self.guild.room.id), **options)
        self._reading = [
            asyncio.create_task(_drain(self.listener, self.audio.extend)),
            asyncio.create_task(_drain(self.listener.notices(), self.notices.append)),
        ]

    async def ended(self):
        await asyncio.wait_for(asyncio.gather(*self._reading), 30)

    def level(self, hertz):
        """Of the last tenth of a second."""
        last = self.audio[-BYTES_A_SECOND // 10 :] or bytes(2)
        return loudness(np.frombuffer(last, np.int16), hertz) / LEVEL

    async def hears(self, *pitches, without=()):
        await until(
            lambda: (
                all(self.level(hertz) > 0.8 for hertz in pitches)
                and all(self.level(hertz) < 0.02 for hertz in without)
            )
        )


async def _drain(source, keep):
    async for item in source:
        keep(item)
