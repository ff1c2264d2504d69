import io

import pytest
from PIL import Image

from jamline.bot.discord import gig
from jamline.models.errors import UserError
from jamline.models.genres import Genre
from jamline.pipeline.store import LineFilter, Which
from tests.fakes import silence
from tests.loopback.waiting import until


async def test_a_jam_from_start_to_recap(host, guild, ann, bob):
    answer = await ann.run("/jam start", genre="Hip-Hop", name="Tuesday")
    assert "keep no audio" in answer.text
    status = await guild.room.message("No audio is kept")
    assert guild.me.voice_channel is guild.room

    first, second = await host.line(guild), await host.line(guild)
    assert second.content == "## Line 9\n-# 0:10 · wistful"
    assert first.silent and first.reactions == {("👍", False): [guild.me.id]}
    assert host.worker.tasks[0].steering.genres == (Genre.RAP,)
    await until(lambda: "Wistful · 84 bpm · A minor" in status.text)
    bob.react(second)
    await host.votes(guild, {"Line 9": 1})

    session = host.jam(guild).session
    assert "Stopped" in (await ann.run("/jam stop")).text
    [recap] = guild.room.saying("That's a wrap: Tuesday")
    assert "1. **Line 9** · `0:10` · 👍 1\n2. **Line 1** · `0:00`" in recap.text
    assert Image.open(io.BytesIO(recap.files["mood.png"])).width > 500
    assert guild.me.voice_channel is None
    assert "over" in status.text and not status.buttons
    assert len(await host.store.lines.of(session, LineFilter(Which.ALL))) >= 16
    assert "Line 1" in (await bob.press(recap, "All the lines")).text
    assert guild.general.messages == []


async def test_silence_gets_no_lines_and_one_notice(host, guild, ann):
    await ann.run("/jam start")
    for clips in range(1, 9):
        host.hear(guild, silence(10))
        await until(lambda clips=clips: len(host.worker.tasks) >= clips)
    await ann.run("/jam stop")
    assert len(guild.room.saying("heard nothing for a minute")) == 1
    assert guild.room.saying("I heard no music") and not guild.room.saying("## Line")


async def test_lines_go_to_a_named_thread_and_the_room_is_still_told(host, guild, ann):
    thread = guild.general.thread("words")
    await ann.run("/jam start", channel=thread)
    assert "Line 1" in (await host.line(guild, thread)).text
    [notice] = guild.room.messages
    assert "Listening" in notice.text


async def test_each_refusal_to_start_is_one_private_sentence(host, discord, guild, ann, bob):
    async def refused(member, words, **options):
        answer = await member.run("/jam start", where=guild.general, **options)
        assert words in answer.text
        assert answer.ephemeral and answer.text.endswith(".") and ". " not in answer.text

    await refused(bob, "Join a voice channel first")
    await refused(ann, "not a genre", genre="polka")
    await refused(ann, "Keep the name", name="x" * 500)
    for permission, name in {
        "view_channel": "View Channel",
        "connect": "Connect",
        "send_messages": "Send Messages",
        "add_reactions": "Add Reactions",
    }.items():
        guild.room.permit(guild.me, **{permission: False})
        await refused(ann, f"I need {name} in Rehearsal room")
        guild.room.permit(guild.me, **{permission: True})
    news = guild.text_channel("news")
    news.permit(ann, send_messages=False)
    await refused(ann, "You cannot post in news", channel=news)
    bob.join(guild.voice_channel("Booth", user_limit=1))
    await refused(bob, "Booth is full")
    discord.voice.refuse_with = 4017
    await refused(ann, "turned me away")
    assert guild.me.voice_channel is None and guild.room.messages == []

    discord.voice.refuse_with = None
    await ann.run("/jam start")
    await refused(ann, "already going")


async def test_only_the_band_controls_its_jam(host, guild, ann, bob, manager):
    assert "No jam is going" in (await ann.run("/jam stop")).text
    await ann.run("/jam start")
    for command in ("stop", "pause", "steer", "mark", "soundcheck"):
        assert "people in the jam" in (await bob.run(f"/jam {command}")).text
    assert "Stopped" in (await manager.run("/jam stop")).text


async def test_an_empty_channel_ends_the_jam_with_a_recap(host, guild, ann, monkeypatch):
    monkeypatch.setattr(gig, "EMPTY_SECONDS", 0.3)
    relay = guild.member("Jamulus", bot=True)
    relay.join()
    await ann.run("/jam start")
    await host.line(guild)
    ann.leave()
    with pytest.raises(AssertionError):  # a relay that carries music is a band
        await guild.room.message("Everyone left", within=0.5)
    relay.leave()
    assert "Line 1" in (await guild.room.message("That's a wrap")).text
    assert guild.me.voice_channel is None


async def test_steering_changes_the_next_clip_and_can_be_saved(host, guild, ann, manager):
    await ann.run("/jam start", genre="folk", syllables=8)
    answer = await ann.run("/jam steer", theme="*trains*", lines=2, syllables=0)
    assert r"folk · about \*trains\* · 2 lines every 10 s" in answer.text
    await host.line(guild)
    await guild.room.message("## Line 2")
    assert host.worker.tasks[0].steering.theme == "*trains*"
    assert "stress pattern" in (await ann.run("/jam steer", stress="loud")).text
    assert "Manage Server" in (await ann.run("/jam steer", save=True)).text
    await ann.run("/jam stop")

    assert "Saved" in (await manager.run("/jam steer", save=True)).text
    await ann.run("/jam start", genre="R&B")
    assert host.jam(guild).steering.describe() == "R&B · about *trains* · 2 lines every 10 s"
    await ann.run("/jam steer", reset=True)
    assert host.jam(guild).steering.describe() == ""
    assert await ann.complete("/jam steer", "genre", "folk + r&") == {"folk + R&B": "folk + R&B"}


async def test_settings_reach_the_jam_in_progress(host, guild, ann, manager):
    await ann.run("/jam start")
    assert "Swearing is off" in (await ann.run("/lyrics add", line="this shit again")).text
    answer = await manager.run("/settings", swearing=True, keep_days=7)
    assert "**Swearing:** allowed" in answer.text and "7 days" in answer.text
    assert host.jam(guild).steering.swearing
    await ann.run("/lyrics add", line="this shit again")
    await guild.room.message("## this shit again")


async def test_the_status_buttons_mark_pause_and_stop(host, guild, ann):
    await ann.run("/jam start")
    status = await guild.room.message("Listening")
    await host.line(guild)
    assert "🔖" in (await ann.press(status, "Mark")).text
    await ann.run("/jam mark", note="that _riff_")

    await ann.press(status, "Pause")
    await until(lambda: "Resume" in status.buttons)
    assert host.bot.gigs.of(guild.id).listener.paused and "Paused" in status.text
    assert "paused already" in (await ann.run("/jam pause")).text
    await ann.run("/jam resume")
    await until(lambda: "Pause" in status.buttons)

    await ann.press(status, "Stop")
    assert r"🔖 that \_riff\_" in guild.room.saying("That's a wrap")[0].text
    assert (await ann.run("/lyrics session")).text.count("🔖") == 2


async def test_a_slow_answer_is_deferred_and_keeps_its_audience(host, guild, ann, monkeypatch):
    monkeypatch.setattr("jamline.bot.discord.calls._PATIENCE_S", 0)
    await host.past_jam(ann, ["slow train"] * 11)
    page = await ann.run("/lyrics search", words="train")
    assert not page.ephemeral
    assert await ann.press(page, "Next") is page and "page 2" in page.text
    assert (await ann.run("/lyrics search", words="boat")).ephemeral
    assert len(guild.room.messages) == 1


async def test_a_failed_worker_is_reported_and_the_jam_goes_on(host, guild, ann):
    host.worker.failures.append(UserError("The models are restarting."))
    await ann.run("/jam start")
    host.hear(guild)
    await guild.room.message("The models are restarting.")
    assert "Line 1" in (await host.line(guild)).text
