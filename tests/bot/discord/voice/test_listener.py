"""Real discord.py, TLS, UDP, MLS and Opus, against the loopback Discord."""

import asyncio
import logging
import random
from unittest.mock import AsyncMock

import pytest

from jamline.bot.discord.voice import Listener, Notice, link, listener
from jamline.models.errors import UserError
from jamline.pipeline.soundcheck import Problem
from tests.bot.discord.voice.faults import FAULTS
from tests.loopback.voice import Network
from tests.loopback.voice.ops import Op
from tests.loopback.waiting import until


@pytest.mark.parametrize("committer", ["the bot", "a player"])
async def test_players_come_and_go(stage, committer):
    ana, relay = stage.player(440), stage.player(660, bot=True)
    relay.player.network = Network(jitter=0.08, loss=0.02, duplicates=0.1)
    await stage.listen()
    await stage.hears(440, 660)
    stage.room.group.committer = stage.guild.me.id if committer == "the bot" else ana.id
    late = stage.player(880)
    await stage.hears(440, 660, 880)
    relay.leave()
    await stage.hears(440, 880, without=[660])
    assert stage.listener.heard == {ana.id, relay.id, late.id}
    assert stage.room.group.epoch == 4
    assert Op.INVALID_COMMIT not in stage.room.bot.heard_ops
    assert stage.room.bot.keepalives


async def test_alone_it_gives_silence_and_hears_whoever_comes(stage):
    await stage.listen()
    await until(lambda: stage.audio)
    assert not any(stage.audio)
    ana = stage.player(440)
    await stage.hears(440)
    ana.leave()  # the group starts over
    stage.player(660)
    await stage.hears(660, without=[440])
    assert stage.notices == []


async def test_a_channel_with_no_end_to_end_encryption_is_heard(stage):
    stage.room.encrypted = False
    stage.player(440)
    await stage.listen()
    await stage.hears(440)


async def test_it_hears_again_after_every_fault(stage, monkeypatch):
    """All at once, each in a server of its own."""
    monkeypatch.setattr(listener, "REKEY_PAUSE", (0.5, 60))

    async def suffer(fault, hertz):
        async with await stage.neighbour() as band:
            band.player(hertz)
            await band.listen()
            await band.hears(hertz, without=[hertz - 50, hertz + 50])
            await band.voice.settled(band.guild.room.id)
            fault(band)
            await asyncio.sleep(0.6)
            await band.hears(hertz)
            band.player(2000)  # a new epoch, which a connection that only looks alive would miss
            await band.hears(hertz, 2000)
            assert band.guild.me.voice_channel is band.guild.room

    trials = [suffer(fault, 400 + 50 * index) for index, fault in enumerate(FAULTS.values())]
    outcomes = await asyncio.gather(*trials, return_exceptions=True)
    assert dict(zip(FAULTS, outcomes, strict=True)) == dict.fromkeys(FAULTS)


async def test_a_run_of_refused_messages_asks_for_one_welcome(stage):
    stage.player(440)
    await stage.listen()
    await stage.voice.settled(stage.guild.room.id)
    for _ in range(3):
        stage.room.bot.propose_for_wrong_epoch()
    await until(lambda: Op.INVALID_COMMIT in stage.room.bot.heard_ops)
    await stage.hears(440)
    assert stage.room.bot.heard_ops.count(Op.INVALID_COMMIT) == 1


async def test_a_resume_keeps_the_session_and_catches_up(stage):
    stage.player(440)
    await stage.listen()
    await stage.voice.settled(stage.guild.room.id)
    session = stage.room.bot
    session.close(4015)
    stage.player(660)  # while the bot is away
    await stage.hears(440, 660)
    assert stage.room.bot is session
    assert Op.RESUME in session.heard_ops
    assert session.heard_ops.count(Op.KEY_PACKAGE) == 1


async def test_a_long_outage_is_told_once_and_silence_flows(stage, monkeypatch):
    monkeypatch.setattr(listener, "TELL_AFTER_SECONDS", 0.2)
    stage.player(440)
    await stage.listen()
    await stage.hears(440)
    stage.voice.refuse_with = 4006
    stage.room.bot.close(4006)
    await stage.hears(without=[440])
    await until(lambda: stage.notices)
    stage.voice.refuse_with = None
    await stage.hears(440)
    assert stage.notices == [Notice.INTERRUPTED, Notice.RESTORED]


@pytest.mark.parametrize("code", [4006, 4017, 4021])
async def test_it_gives_up_cleanly(stage, code, monkeypatch):
    monkeypatch.setattr(link, "GIVE_UP_SECONDS", 0.2)
    await stage.listen()
    stage.voice.refuse_with = code
    stage.room.bot.close(code)
    await stage.ended()
    assert stage.notices[-1] is stage.listener.ending is Notice.LOST
    await until(lambda: stage.guild.me.voice_channel is None)


async def test_kicked_it_stays_out_until_asked_back(stage):
    stage.player(440)
    await stage.listen()
    stage.guild.me.leave()
    await stage.ended()
    assert stage.notices == [stage.listener.ending] == [Notice.KICKED]
    await stage.listener.close()
    assert stage.guild.me.voice_channel is None
    await stage.listen()
    await stage.hears(440)


async def test_sent_away_with_no_word_of_a_kick_it_comes_back(stage, monkeypatch):
    monkeypatch.setattr(link, "NEWS_SECONDS", 0.1)
    await stage.listen()
    stage.room.bot.close(4014)
    stage.player(440)
    await stage.hears(440)
    assert stage.listener.ending is None


async def test_kicked_while_joining_it_stays_out(stage):
    joining = asyncio.create_task(stage.listen())
    await stage.client.wait_for("voice_state_update")
    stage.guild.me.leave()
    with pytest.raises(UserError):
        await joining
    assert stage.guild.me.voice_channel is None


async def test_moved_it_follows_and_deafened_it_says_so(stage):
    other = stage.guild.voice_channel("Other room")
    stage.player(440), stage.player(660, other)
    await stage.listen()
    await stage.hears(440, without=[660])
    stage.guild.me.join(other)
    await stage.hears(660, without=[440])
    assert stage.listener.channel.id == other.id
    stage.guild.me.deafen()
    await stage.hears(without=[660])
    stage.guild.me.deafen(False)
    await stage.hears(660)
    assert stage.notices == [Notice.MOVED, Notice.DEAFENED, Notice.UNDEAFENED]


async def test_opting_out_and_pausing_apply_at_once(stage):
    _, shy = stage.player(440), stage.player(660)
    opted_out = {shy.id}
    await stage.listen(ignores=opted_out.__contains__)
    await stage.hears(440, without=[660])
    assert shy.id not in stage.listener.heard
    opted_out.clear()
    await stage.hears(440, 660)
    stage.listener.paused = True
    await stage.hears(without=[440, 660])


async def test_it_hears_through_junk_replays_and_a_flood(stage):
    stage.player(440)
    await stage.listen()
    await stage.hears(440)
    session, chance = stage.room.bot, random.Random(0)
    junk = [b"\x80\x78"[:size] + chance.randbytes(size) for size in range(1500)]
    for datagram in [*junk, bytes(9000), *list(session.datagrams) * 50]:
        session.send_datagram(datagram)
    stage.player(660)
    await stage.hears(440, 660)
    assert Op.INVALID_COMMIT not in session.heard_ops


async def test_soundcheck_covers_everyone_but_those_who_opted_out(stage):
    good, patchy, shy = stage.player(440), stage.player(660), stage.player(880)
    patchy.player.network = Network(loss=0.3)
    mute = stage.guild.member("Mute")
    mute.join()
    await stage.listen(ignores={shy.id}.__contains__)
    await stage.hears(440)
    reports = await stage.listener.soundcheck(seconds=1)
    assert reports.keys() == {good.id, patchy.id, mute.id}
    assert reports[good.id].level == pytest.approx(-17, abs=1)
    assert Problem.DROPOUTS in reports[patchy.id].problems
    assert reports[mute.id].problems == (Problem.SILENT,)


async def test_keys_reach_no_log_even_at_debug(stage, caplog):
    caplog.set_level(logging.DEBUG)
    stage.player(440)
    await stage.listen()
    await stage.hears(440)
    key = stage.room.bot.key
    for secret in (str(list(key))[1:-1], key.hex(), stage.client.voice_clients[0].token):
        assert secret not in caplog.text


async def test_a_failed_join_is_one_sentence_and_leaves_nothing_behind(stage, monkeypatch):
    stage.voice.refuse_with = 4017
    with pytest.raises(UserError, match="4017"):
        await stage.listen()
    assert stage.guild.me.voice_channel is None
    stage.voice.refuse_with = None
    stage.guild.room.permit(stage.guild.me, connect=False)
    with monkeypatch.context() as patch, pytest.raises(UserError, match="couldn't connect"):
        patch.setattr(listener, "JOIN_SECONDS", 0.1)
        patch.setattr(link, "LEAVE_SECONDS", 0.1)
        await stage.listen()
    stage.guild.room.permit(stage.guild.me, connect=True)
    await stage.listen()
    with pytest.raises(UserError, match="already"):
        await Listener.join(stage.listener.channel)


async def test_it_can_be_started_straight_after_closing(stage):
    stage.player(440)
    await stage.listen()
    impatient = asyncio.create_task(stage.listener.close())
    await asyncio.sleep(0)
    impatient.cancel()
    await stage.listener.close()
    assert stage.listener.ending is None
    await stage.listen()
    await stage.hears(440)


async def test_it_still_notices_a_kick_after_a_new_main_gateway_session(stage):
    stage.client.before_identify_hook = AsyncMock()  # it would sleep for five seconds
    stage.player(440)
    await stage.listen()
    await stage.guild.discord.gateway.drop()
    await stage.client.wait_for("ready", timeout=30)
    late = stage.player(660)
    await stage.hears(440, 660)
    assert late.id in stage.listener.channel.voice_states
    stage.guild.me.leave()
    await stage.ended()
    assert stage.listener.ending is Notice.KICKED
