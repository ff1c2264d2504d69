import asyncio

import numpy as np

from tests.loopback.voice import tone
from tests.loopback.waiting import until


async def test_a_soundcheck_names_each_players_fault(host, guild, ann, bob, manager):
    bob.join()
    manager.join()
    await ann.run("/jam soundcheck")
    await asyncio.gather(ann.play(tone(220, 1)), bob.play(np.sign(tone(330, 1))))
    results = (await guild.room.message("✅")).text
    assert f"✅ <@{ann.id}> level" in results
    assert f"⚠️ <@{bob.id}>" in results and "**Too loud:** You're so loud" in results
    assert f"<@{manager.id}> no sound" in results
    await until(lambda: guild.me.voice_channel is None)


async def test_only_a_servers_first_jam_gets_a_soundcheck_unasked(host, guild, ann):
    await host.store.servers.update(guild.id, soundchecked=False)
    await ann.run("/jam start")
    await guild.room.message("no sound")
    await ann.run("/jam stop")
    await ann.run("/jam start")
    await host.line(guild)
    assert len(guild.room.saying("Soundcheck")) == 1
