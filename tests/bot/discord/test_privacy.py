from datetime import timedelta

import discord as discord_py

from jamline.pipeline.store import Scope
from tests.loopback.voice import tone
from tests.loopback.waiting import until


async def sees(member, words, **where):
    """Whether any way of looking shows these words. The ways must agree."""
    ways = [
        (await member.run("/lyrics session", **where)).text,
        (await member.run("/lyrics search", words=words, **where)).text,
        str(await member.complete("/lyrics more", "line", words, **where)),
    ]
    listed = await member.complete("/lyrics session", "session", **where)
    [seen] = {words in text for text in ways} | {bool(listed)}
    return seen


async def test_a_private_channels_session_stays_with_its_members(host, guild, ann, bob, manager):
    booth = guild.voice_channel("Booth")
    booth.make_private(ann)
    session = await host.past_jam(ann, ["secret chord"] * 11, room=booth, name="Hush")
    await host.bot.jams.vote((await host.store.lines.of(session))[0], ann.id)

    assert await sees(ann, "secret", where=guild.general)
    for command in ("top", "list", "export"):
        assert (await ann.run(f"/lyrics {command}", where=guild.general)).ephemeral
    assert guild.general.messages == []
    assert not (await ann.run("/lyrics session", where=booth)).ephemeral
    page = await ann.run("/lyrics session", where=guild.general)

    for outsider in (bob, manager):
        assert not await sees(outsider, "secret")
        assert "secret" not in (await outsider.run("/lyrics top")).text
        assert "no such" in (await outsider.run("/lyrics export", session=str(session.id))).text
    assert "no such" in (await bob.run("/lyrics more", line="#1")).text
    booth.permit(ann, view_channel=False)
    assert "no such" in (await ann.press(page, "Next")).text


async def test_turning_a_public_page_never_shows_private_lines_to_all(host, guild, ann, bob):
    booth = guild.voice_channel("Booth")
    booth.permit(connect=False)
    booth.permit(ann, connect=True)
    await host.past_jam(ann, ["secret chord"], room=booth)
    await host.past_jam(ann, ["open chord"] * 11)
    page = await bob.run("/lyrics search", words="chord")
    turned = await ann.press(page, "Next")
    assert turned.ephemeral and "secret" in turned.text and "secret" not in page.text


async def test_a_private_threads_session_is_for_those_in_the_thread(host, guild, ann, bob):
    thread = guild.general.thread("ours", private_to=[ann])
    await host.past_jam(ann, ["secret chord"], channel=thread)
    assert await sees(ann, "secret") and not await sees(bob, "secret")
    assert guild.room.messages == []


async def test_a_deleted_channels_sessions_keep_their_audience(host, guild, ann, bob):
    garage, booth = guild.voice_channel("Garage"), guild.voice_channel("Booth")
    booth.make_private(ann)
    await host.past_jam(ann, ["open chord"], room=garage)
    await host.past_jam(ann, ["secret chord"], room=booth)
    booth.delete()
    garage.delete()

    async def found():
        text = (await bob.run("/lyrics search", words="chord")).text
        return "open chord" in text and text

    assert "secret" not in await until(found)


async def test_one_server_never_sees_anothers_lines(host, discord, ann):
    session = await host.past_jam(ann, ["secret chord"])
    stranger = discord.guild("Another band").member("Ann", manager=True, user_id=ann.id)
    assert not await sees(stranger, "secret")
    assert "no such" in (await stranger.run("/lyrics delete", session=str(session.id))).text


async def test_opting_out_drops_real_audio_and_outlives_a_restart(host, guild, ann):
    await ann.run("/privacy optout")
    await host.restart()
    await ann.run("/jam start")
    listener = host.bot.gigs.of(guild.id).listener
    await ann.play(tone(440, 0.4))
    assert not listener.heard
    await ann.run("/privacy optin")
    await ann.play(tone(440, 0.4))
    await until(lambda: listener.heard == {ann.id})


async def test_forgetting_deletes_a_recording_only_for_those_heard_in_it(host, guild, ann, bob):
    bob.join()
    await ann.run("/jam start", record=True)
    await ann.play(tone(440, 0.4))
    ann.react(await host.line(guild))
    await ann.run("/lyrics add", line="my own words")
    await host.votes(guild, {"Line 1": 1})
    await ann.run("/jam stop")

    done = await bob.press(await bob.run("/privacy forget"), "Forget me")
    assert "0 recordings" in done.text and (await bob.run("/lyrics play")).files
    done = await ann.press(await ann.run("/privacy forget"), "Forget me")
    assert "1 vote, 1 line, 0 marks and 1 recording" in done.text
    assert "audio is gone" in (await bob.run("/lyrics play")).text


async def test_a_servers_data_goes_a_month_after_the_bot_does(host, discord, guild, ann):
    async def is_removed():
        return (await host.store.servers.get(guild.id)).removed_at is not None

    async def is_back():
        return not await is_removed()

    await ann.run("/jam start")
    await host.line(guild)
    guild.remove_bot()
    await until(is_removed)
    await until(lambda: host.jam(guild) is None)
    guild.add_bot()
    await until(is_back)

    await host.stop()
    guild.remove_bot()
    await host.start()
    await until(is_removed)
    await host.store.privacy.sweep(discord_py.utils.utcnow() + timedelta(31))
    assert (await host.store.sessions.page(Scope.host())).total == 0
