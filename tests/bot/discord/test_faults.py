import asyncio
from datetime import timedelta

import pytest

from jamline.bot.discord import gigs
from jamline.bot.discord.budget import Extra
from jamline.pipeline.store import Scope
from tests.loopback.waiting import until


@pytest.mark.parametrize(("status", "after_acting"), [(429, False), (500, True), (503, True)])
async def test_a_line_is_posted_once_whatever_discord_answers(
    host, discord, guild, ann, status, after_acting
):
    await ann.run("/jam start")
    await guild.room.message("Listening")
    discord.traffic.fail("POST /channels", status, after_acting=after_acting)
    line = await host.line(guild)
    assert guild.room.saying("Line 1") == [line]
    ann.react(line)
    await host.votes(guild, {"Line 1": 1})


async def test_a_jam_whose_thread_is_deleted_goes_on_in_the_voice_chat(host, guild, ann, bob):
    thread = guild.general.thread("words")
    await ann.run("/jam start", channel=thread)
    await host.line(guild, thread)
    thread.delete()
    assert "Line 9" in (await host.line(guild)).text
    assert guild.room.saying("go on here")
    await until(lambda: any(one.buttons for one in guild.room.messages))
    assert "Line 1\n`0:10` Line 9" in (await bob.run("/lyrics session")).text


async def test_private_lines_never_spill_into_the_voice_chat(host, guild, ann):
    ours = guild.text_channel("ours")
    ours.make_private(ann)
    await ann.run("/jam start", channel=ours)
    await host.line(guild, ours)
    ours.permit(guild.me, send_messages=False)
    host.hear(guild)
    await guild.room.message("I can no longer post")
    ours.permit(guild.me, send_messages=True)
    assert "Line 17" in (await host.line(guild, ours)).text
    assert "Line 9" in (await ann.run("/lyrics session")).text

    ours.delete()
    await guild.room.message("is gone, so I have stopped")
    await until(lambda: guild.me.voice_channel is None and not list(host.bot.gigs))
    assert not guild.room.saying("Line ")


async def test_with_nowhere_to_post_the_starter_is_told_and_lines_are_kept(
    host, discord, guild, ann
):
    await ann.run("/jam start")
    await host.line(guild)
    guild.room.permit(guild.me, send_messages=False)
    host.hear(guild)
    await until(lambda: any("no longer post" in one.text for one in discord.every_message()))
    assert "has every line" in (await ann.run("/jam stop")).text
    assert "Line 9" in (await ann.run("/lyrics session")).text


async def test_being_deafened_or_kicked_is_said_and_a_kick_ends_the_jam(host, guild, ann):
    await ann.run("/jam start")
    await host.line(guild)
    guild.me.deafen()
    await guild.room.message("deafened")
    guild.me.leave()
    await guild.room.message("I was disconnected")
    assert "Line 1" in (await guild.room.message("That's a wrap")).text
    guild.me.deaf = False
    assert "I am listening" in (await ann.run("/jam start")).text


async def test_a_jam_follows_a_move_unless_that_would_make_it_public(host, guild, ann):
    booth = guild.voice_channel("Booth")
    booth.make_private(ann)
    await ann.run("/jam start", record=True)
    before_the_move = await host.line(guild)
    ann.join(booth)
    guild.me.join(booth)
    await booth.message("Listening and recording")
    await host.line(guild, booth)

    guild.me.join(guild.room)
    await booth.message("That's a wrap")
    session = await host.store.sessions.find(Scope.host())
    assert session.voice_channel_id == booth.id and guild.me.voice_channel is None

    await host.stop()
    ann.react(before_the_move)
    await host.start()
    await host.votes(guild, {"Line 1": 1})


async def test_a_line_links_to_its_own_channel_after_a_move(host, guild, ann):
    booth = guild.voice_channel("Booth")
    await ann.run("/jam start")
    before = await host.line(guild)
    ann.join(booth)
    guild.me.join(booth)
    await booth.message("Listening")
    after = await host.line(guild, booth)
    await ann.run("/jam stop")
    listing = await ann.run("/lyrics session")
    for message in (before, after):
        text = message.content.splitlines()[0].removeprefix("## ")
        card = await ann.choose(listing, text, menu=-1)
        url = card.buttons["Go to it to vote"]["url"]
        assert url.endswith(f"/{message.channel.id}/{message.id}")


async def test_a_restart_rejoins_the_band_and_keeps_its_pause(host, guild, ann):
    await ann.run("/jam start", genre="folk")
    await host.line(guild)
    await ann.run("/jam pause")
    session = host.jam(guild).session
    await host.stop()
    assert guild.room.saying("I am restarting") and guild.me.voice_channel is None

    await host.start()
    await guild.room.message("goes on below")
    assert host.bot.gigs.of(guild.id).listener.paused
    await ann.run("/jam resume")
    assert "0:10" in (await host.line(guild)).text
    assert host.jam(guild).session.id == session.id
    assert host.jam(guild).steering.describe() == "folk"


@pytest.mark.parametrize("why", ["the band left", "it was long ago"])
async def test_a_restart_otherwise_ends_the_jam_with_a_recap(host, guild, ann, monkeypatch, why):
    await ann.run("/jam start")
    await host.line(guild)
    await host.stop()
    if why == "the band left":
        ann.leave()
    else:
        monkeypatch.setattr(gigs, "REJOIN_WITHIN", timedelta(hours=-1))
    await host.start()
    assert "Line 1" in (await guild.room.message("That's a wrap")).text
    assert guild.me.voice_channel is None and await host.store.sessions.unfinished() == []


async def test_near_the_request_limit_only_extras_are_shed(host, discord, guild, ann):
    await ann.run("/jam start")
    status = await guild.room.message("Listening")
    for _ in range(Extra.REACTION):  # other bands' requests, still on their way
        await host.bot.budget.begin()
    host.hear(guild)
    shed = await guild.room.message("Line 1")
    ann.react(shed)
    await host.votes(guild, {"Line 1": 1})
    assert shed.reactions == {("👍", False): [ann.id]} and "Wistful" not in status.text

    for _ in range(Extra.REACTION):
        host.bot.budget.end()
    channels = [guild.text_channel(f"band-{number}") for number in range(60)]
    await asyncio.gather(*(host.bot.http.get_channel(channel.id) for channel in channels))
    await until(lambda: "Wistful" in status.text)
    assert discord.traffic.over_limit == 0
