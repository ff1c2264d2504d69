import io
import json
import zipfile

import av

from jamline.pipeline.exports import Format
from jamline.pipeline.store import Scope
from jamline.pipeline.tasks import MoreTask
from tests.loopback.waiting import until

TEXTS = [f"verse number {number}" for number in range(25)]


async def test_an_empty_server_is_told_what_to_do(bob):
    for command in ("session", "list", "more", "export", "play"):
        assert "no sessions here yet" in (await bob.run(f"/lyrics {command}")).text
    assert "No line has a vote" in (await bob.run("/lyrics top")).text
    assert await bob.complete("/lyrics more", "line") == {}
    assert await bob.complete("/lyrics session", "take") == {}


async def test_a_session_is_paged_and_its_buttons_outlive_a_restart(host, discord, ann, bob):
    await host.past_jam(ann, TEXTS, name="Tuesday")
    await host.past_jam(ann, ["another night"])
    assert "another night" in (await bob.run("/lyrics session")).text
    [chosen] = (await bob.complete("/lyrics session", "session", "tue")).values()
    page = await bob.run("/lyrics session", session=chosen)
    [file] = page.files.values()
    assert all(text in file.decode() for text in TEXTS)
    assert "`1:30` verse number 9" in page.text and "page 1 of 3" in page.text
    assert not page.ephemeral and page.buttons["Back"]["disabled"]

    await host.restart()
    assert await bob.press(page, "Next") is page
    assert "verse number 10" in page.text and page.files
    await bob.press(page, "Last")
    assert "verse number 24" in page.text and page.buttons["Next"]["disabled"]
    await bob.press(page, "First")
    assert "page 1 of 3" in page.text
    assert discord.traffic.count("PUT /applications") == 1  # the commands had not changed


async def test_filters_narrow_a_session_and_hold_across_pages(host, ann):
    await host.past_jam(ann, TEXTS)
    page = await ann.run("/lyrics session", show="all", minute=1)
    assert "12 written lines" in page.text
    await ann.press(page, "Next")
    assert "`1:50` verse number 11\n`1:50` *unshown*" in page.text
    assert "No lines match" in (await ann.run("/lyrics session", mood="furious")).text
    assert "last take is number 1" in (await ann.run("/lyrics session", take=4)).text
    assert await ann.complete("/lyrics session", "take") == {
        "Take 1 · wistful · 84 bpm · A minor": 1
    }


async def test_sessions_are_named_listed_searched_and_deleted(host, ann, bob):
    await host.past_jam(ann, TEXTS)
    assert "Only whoever started" in (await bob.run("/lyrics name", name="Mine")).text
    await ann.run("/lyrics name", name="Basement")
    listing = await bob.run("/lyrics list")
    assert "**Basement**" in listing.text and "25 lines" in listing.text
    opened = await bob.choose(listing, listing.menus[0]["options"][0]["label"])
    assert "verse number 0" in opened.text

    found = await bob.run("/lyrics search", words="VERSES: number")
    await bob.press(found, "Last")
    assert "**verse number 0**\n-# Basement · 0:00 · wistful" in found.text
    assert "at most 60" in (await bob.run("/lyrics search", words="🎸 verse " * 9)).text

    assert "Only whoever started" in (await bob.run("/lyrics delete", session="Basement")).text
    await ann.press(await ann.run("/lyrics delete", session="Basement"), "Keep it")
    question = await ann.run("/lyrics delete", session="Basement")
    assert "Deleted" in (await ann.press(question, "Delete")).text
    assert "No line has those words" in (await bob.press(found, "Back")).text


async def test_an_unshown_line_can_be_picked_and_voted_for(host, guild, ann, bob):
    await host.past_jam(ann, ["shown"])
    card = await bob.choose(await bob.run("/lyrics session", show="all"), "unshown")
    await bob.press(card, "Vote")
    await host.votes(guild, {"unshown": 1})
    await bob.press(card, "Take my vote back")
    await host.votes(guild, {})


async def test_more_and_own_lines_are_posted_once_during_and_after_a_jam(host, guild, ann, bob):
    await ann.run("/jam start")
    line = await host.line(guild)
    await ann.use_menu("More like this", line)
    await ann.run("/lyrics add", line="my own words")
    own = await guild.room.message("## my own words")
    assert f"by <@{ann.id}>" in own.text and len(guild.room.saying("by request")) == 3
    await ann.run("/jam stop")

    answer = await bob.run("/lyrics more", line="own words", kind="next")
    asked = [task for task in host.worker.tasks if isinstance(task, MoreTask)]
    assert [(task.text, task.follow) for task in asked] == [
        ("Line 1", False),
        ("my own words", True),
    ]
    assert answer.ephemeral and f"Vote in <#{guild.room.id}>" in answer.text
    await ann.run("/lyrics add", line="my own words")
    assert len(guild.room.saying("by request")) == 6
    assert guild.room.saying("## my own words") == [own]
    bob.react(own)
    await host.votes(guild, {"my own words": 1})
    recap = await guild.room.message("That's a wrap")
    assert "not a line" in (await bob.use_menu("Next line", recap)).text
    guild.room.permit(bob, send_messages=False)
    assert "You cannot post" in (await bob.run("/lyrics add", line="let me in")).text


async def test_every_format_exports_and_a_big_file_is_split_whole(host, guild, ann):
    await host.past_jam(ann, TEXTS)
    for format in set(Format) - {Format.AUDIO}:
        [(name, data)] = (await ann.run("/lyrics export", format=format.value)).files.items()
        assert name.endswith(format.suffix) and b"verse number 24" in data
    assert "No audio was kept" in (await ann.run("/lyrics export", format="audio")).text

    guild.file_bytes = 16_384 + 700
    await ann.run("/lyrics export", format="json", where=guild.general)
    sent = guild.general.messages
    await until(lambda: f"-of-{len(sent)}." in "".join(sent[-1].files))
    parts = [zipfile.ZipFile(io.BytesIO(*one.files.values())) for one in sent]
    whole = json.dumps([json.loads(part.read(*part.namelist())) for part in parts])
    assert all(f'"{text}"' in whole for text in TEXTS)


async def test_a_recorded_jam_is_announced_and_plays_back(host, guild, ann, bob, manager):
    await manager.run("/settings", record=True)
    assert "**recording**" in (await ann.run("/jam start", channel=guild.general)).text
    await guild.room.message("Listening and recording")
    line = await host.line(guild, guild.general)
    bob.join()
    await guild.room.message(f"<@{bob.id}>, this jam is being recorded")
    await ann.run("/jam stop")

    for answer in (
        await bob.use_menu("Play the music", line),
        await bob.run("/lyrics play"),
        await bob.run("/lyrics export", format="audio"),
    ):
        with av.open(io.BytesIO(*answer.files.values())) as file:
            assert sum(frame.samples for frame in file.decode()) > 9.9 * 48_000

    await ann.run("/jam start", record=False)
    assert not host.jam(guild).session.recording


async def test_anyones_text_stays_text_and_always_fits(host, guild, ann):
    nasty = "@everyone <@&1> https://x.example/a [b](c) # **||`"
    await ann.run("/jam start", theme=nasty, name=nasty + "🎸" * 29, avoid=" ".join(["a_b"] * 9))
    await host.line(guild)
    for number in range(11):
        await ann.run("/lyrics add", line=f"{nasty} {number} " + "*🎸" * 70)
        await ann.run("/jam mark", note="_" * 200)
    own = await until(lambda: guild.room.saying(f"by <@{ann.id}>")[10:])
    assert own[0].text.startswith(r"## \@everyone \<\@&1\> https\://x\.example/a \[b\](c) \# \*")
    await ann.run("/jam stop")
    await guild.room.message("That's a wrap")
    for line in await host.store.lines.of(await host.store.sessions.find(Scope.host())):
        await host.bot.jams.vote(line, ann.id)

    page = await ann.run("/lyrics session")
    assert [*page.files] == ["jam-everyone-1-https-x-example-a-b-c.txt"]
    for answer in (page, await ann.run("/lyrics top"), await ann.run("/lyrics list")):
        assert r"\@everyone" in answer.text and "https://" not in answer.text
    assert await ann.complete("/lyrics session", "session")
    assert await ann.complete("/lyrics more", "line")
