import asyncio

import pytest

from jamline.bot.discord import opt_outs
from jamline.bot.discord.client import JamBot
from jamline.bot.discord.shards import Shards
from jamline.models.errors import UserError
from tests.bot.discord.host import Host
from tests.loopback.waiting import until


@pytest.fixture
async def by_shard(discord, monkeypatch):
    """A server on each of two shards."""
    monkeypatch.setattr(JamBot, "before_identify_hook", lambda *_, **__: asyncio.sleep(0))
    discord.shards = 2
    guilds = {}
    while len(guilds) < 2:
        guild = discord.guild()
        guilds[(guild.id >> 22) % 2] = guild
        await asyncio.sleep(0.001)
    return guilds


async def test_shards_share_the_servers_and_catch_up_after_a_lost_session(discord, by_shard):
    async with Host(discord) as host:
        assert sorted(shard.place for shard in discord.gateway.shards) == [[0, 2], [1, 2]]
        lines = {}
        for guild in by_shard.values():
            (player := guild.member("Ann")).join()
            await player.run("/jam start")
            lines[player] = await host.line(guild)
        await discord.gateway.drop()
        for player, line in lines.items():
            player.react(line)
        for player, text in zip(lines, ("Line 1", "Line 9"), strict=True):
            await host.votes(player.guild, {text: 1})
            await host.line(player.guild)


async def test_two_processes_keep_to_their_own_servers_and_share_opt_outs(
    discord, by_shard, monkeypatch
):
    monkeypatch.setattr(opt_outs, "REFRESH_SECONDS", 0.05)
    monkeypatch.setenv("JAMLINE_SHARD_COUNT", "2")
    monkeypatch.setenv("JAMLINE_SHARD_IDS", "0")
    ann, bob = by_shard[0].member("Ann"), by_shard[1].member("Bob")
    async with Host(discord) as first:
        ann.join()
        await ann.run("/jam start")
        monkeypatch.setenv("JAMLINE_SHARD_IDS", "1")
        async with Host(discord) as second:
            await bob.run("/privacy optout")
            await until(lambda: bob.id in first.bot.opted_out)
            assert second.jam(ann.guild) is None and await first.line(ann.guild)
            assert (await first.store.servers.get(ann.guild.id)).removed_at is None
            assert len(await first.store.sessions.unfinished()) == 1


@pytest.mark.parametrize("typed", ["0-2, 5", "[5,0,1,2]"])
def test_shard_numbers_are_read_as_typed(monkeypatch, typed):
    monkeypatch.setenv("JAMLINE_SHARD_IDS", typed)
    monkeypatch.setenv("JAMLINE_SHARD_COUNT", "8")
    assert Shards.from_settings() == Shards(8, (0, 1, 2, 5))
    monkeypatch.setenv("JAMLINE_SHARD_COUNT", "5")
    with pytest.raises(UserError, match="below JAMLINE_SHARD_COUNT"):
        Shards.from_settings()
