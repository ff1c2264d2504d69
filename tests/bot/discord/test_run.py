"""`jamline run`, installed, as a process of its own."""

import asyncio
import os
import re
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from jamline.bot.discord.serving import checked_token
from jamline.models.errors import UserError
from jamline.pipeline.settings import Settings
from tests.loopback.launcher import BotProcess
from tests.loopback.voice import Network, encode, rock_song, tone
from tests.loopback.waiting import until

SLOW_MACHINE_S = 300
PLAYERS_HEARD = "SELECT user_id FROM recorded_players"


def lines_in(channel):
    return [one for one in channel.messages if re.match(r"## .*\n-# \d+:\d0 · \w+$", one.content)]


def words_of(message):
    return message.content.splitlines()[0].removeprefix("## ")


def stored(query):
    with closing(sqlite3.connect(Path(os.environ["JAMLINE_DATA_DIR"], "jamline.db"))) as database:
        return database.execute(query).fetchall()


async def lines_come(channel, count):
    def have_come():
        clips = stored("SELECT sound FROM clips")
        assert channel.guild.me.voice_channel, [message.text for message in channel.messages]
        assert len(clips) - clips.count(("music",)) < 4, f"A rock band was heard as {clips}"
        return len(lines_in(channel)) >= count

    await until(have_come, SLOW_MACHINE_S, every=0.25)


async def play_on(member, samples):
    """Round and round, until cancelled."""
    packets = await asyncio.to_thread(encode, samples)
    while True:
        await member.player.play(packets)


async def top_says(member, words):
    async def says():
        return words in (await member.run("/lyrics top")).text

    await until(says, SLOW_MACHINE_S, every=0.25)


async def test_a_band_gets_lines_from_the_real_models_and_finds_them_after_a_restart(
    discord, guild
):
    discord.answer_within_s = SLOW_MACHINE_S  # the other tests hold the bot to three seconds
    backing, guitar = rock_song(0, seconds=30)
    ann, bob, cat = (guild.member(name) for name in ("Ann", "Bob", "Cat"))
    bob.network = Network(jitter=0.04, loss=0.02)
    ann.join()
    bob.join()

    async with BotProcess(discord, patient=True) as bot:
        await bot.ready()
        assert f"authorize?client_id={discord.bot_id}" in bot.output
        await ann.run("/jam start", genre="rock", record=True)
        await discord.voice.settled(guild.room.id, SLOW_MACHINE_S)
        async with asyncio.TaskGroup() as band:
            parts = [band.create_task(play_on(*part)) for part in ((ann, backing), (bob, guitar))]
            await lines_come(guild.room, 1)
            cat.join()
            parts.append(band.create_task(play_on(cat, guitar / 2)))
            await until(lambda: len(stored(PLAYERS_HEARD)) == 3, SLOW_MACHINE_S, every=0.25)
            await lines_come(guild.room, max(3, len(lines_in(guild.room)) + 1))
            first, second, _, *_ = lines = lines_in(guild.room)
            for voter, line in ((ann, second), (cat, second), (bob, first)):
                voter.react(line)
            await top_says(ann, f"**{words_of(second)}** · 👍 2")
            await top_says(ann, f"**{words_of(first)}** · 👍 1")
            await ann.run("/jam stop")
            for part in parts:
                part.cancel()
        await guild.room.message(f"1. **{words_of(second)}**", SLOW_MACHINE_S)
        bot.process.terminate()
        assert await bot.exited() == 0
    assert "Traceback" not in bot.output and discord.token not in bot.output

    assert len({words_of(line) for line in lines}) == len(lines)
    assert all(len(words_of(line).split()) >= 3 and line.silent for line in lines)
    assert {*stored(PLAYERS_HEARD)} == {(ann.id,), (bob.id,), (cat.id,)}
    [(clips, shown, written)] = stored(
        "SELECT (SELECT count(*) FROM clips WHERE sound = 'music'), sum(shown), count(*) FROM lines"
    )
    assert clips == shown == len(lines_in(guild.room)) and written > 5 * shown

    async with BotProcess(discord, fake_worker=True) as bot:  # it has nothing to write
        await bot.ready()
        page = await cat.run("/lyrics session")
        assert all(words_of(line) in page.text for line in lines[:10]) and page.files
        top = (await cat.run("/lyrics top")).text
        assert top.index(f"{words_of(second)}** · 👍 2") < top.index(f"{words_of(first)}** · 👍 1")


async def test_a_killed_bot_rejoins_with_every_line_and_vote_and_sigterm_is_clean(discord, guild):
    discord.answer_within_s = SLOW_MACHINE_S
    ann = guild.member("Ann")
    ann.join()
    async with BotProcess(discord, fake_worker=True) as bot:
        await bot.ready()
        await ann.run("/jam start")
        await ann.run("/lyrics add", line="before the crash")
        line = await guild.room.message("## before the crash")
        bot.process.kill()
    ann.react(line)

    async with BotProcess(discord, fake_worker=True) as bot:
        await bot.ready()
        await until(lambda: stored("SELECT votes FROM lines") == [(1,)], SLOW_MACHINE_S)
        await until(lambda: discord.voice.bot(guild.room.id) and guild.room.saying("Listening"))
        await ann.play(tone(220, 4.5))
        bot.process.terminate()
        assert await bot.exited() == 0
    assert guild.room.saying("## Line 1") and guild.room.saying("I am restarting")
    assert guild.room.saying("## before the crash") == [line]
    assert stored("SELECT ended_at FROM sessions") == [(None,)]
    assert guild.me.voice_channel is None and "Traceback" not in bot.output


async def test_a_wrong_token_is_one_sentence_before_any_model_loads(discord):
    async with BotProcess(discord, DISCORD_TOKEN="not-the-token") as bot:
        assert await bot.exited() == 1
    [sentence] = bot.output.splitlines()
    assert "Reset Token" in sentence and "not-the-token" not in sentence


@pytest.mark.parametrize(
    ("typed", "words"),
    [(None, "Set DISCORD_TOKEN"), (" ", "Set DISCORD_TOKEN"), ("tok\nen", "refused")],
)
async def test_a_missing_or_mangled_token_says_what_to_do(discord, typed, words):
    with pytest.raises(UserError, match=words):
        await checked_token(Settings(DISCORD_TOKEN=typed))


async def test_a_pasted_token_is_tidied_and_an_unreachable_discord_is_named(discord, monkeypatch):
    pasted = Settings(DISCORD_TOKEN=f' "Bot {discord.token}"\r\n')
    with pytest.raises(UserError, match="Could not reach Discord"):  # its certificate is unknown
        await checked_token(pasted)
    context = discord.certificate.client_context()
    monkeypatch.setattr("aiohttp.connector._SSL_CONTEXT_VERIFIED", context)
    assert await checked_token(pasted) == discord.token
