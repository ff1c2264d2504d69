"""The bot in this process, on the loopback Discord, with the fake worker."""

import logging

import discord as discord_py
import pytest
import yarl

from jamline.bot.discord import soundcheck
from tests.bot.discord.host import Host
from tests.loopback.server import Discord


@pytest.fixture
async def discord(tmp_path, monkeypatch, caplog):
    """The stand-in. A test fails if the bot broke one of Discord's rules, or logged an error."""
    async with Discord(tmp_path) as stand_in:
        gateway = yarl.URL(stand_in.gateway_url)
        monkeypatch.setattr(discord_py.http.Route, "BASE", stand_in.api_url)
        monkeypatch.setattr(discord_py.gateway.DiscordWebSocket, "DEFAULT_GATEWAY", gateway)
        monkeypatch.setattr(soundcheck, "SECONDS", 1)
        yield stand_in
    assert stand_in.traffic.mistakes == []
    for message in stand_in.every_message():
        assert (message.pings, message.previews) == ([], []), message
    assert [one for one in caplog.get_records("call") if one.levelno >= logging.ERROR] == []


@pytest.fixture
def guild(discord):
    return discord.guild()


@pytest.fixture
async def host(discord, guild):
    """The running bot, in a server that has had its first soundcheck."""
    async with Host(discord) as running:
        await running.store.servers.update(guild.id, soundchecked=True)
        yield running


@pytest.fixture
async def ann(host, guild):
    """A player in the voice channel."""
    member = guild.member("Ann")
    member.join()
    return member


@pytest.fixture
def bob(host, guild):
    """A member who is not in voice."""
    return guild.member("Bob")


@pytest.fixture
def manager(host, guild):
    return guild.member("Mo", manager=True)
