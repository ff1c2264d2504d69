import pytest

from jamline.models.errors import UserError
from tests.loopback.waiting import until
from tests.pipeline.studio.fakes import ANSWERS

REWRITE, ALTERNATIVES, LOCK = range(3)


@pytest.fixture
async def song(host, bob):
    host.worker.answers = ANSWERS
    return await bob.run("/lyrics song", genre="folk")


async def test_working_on_a_song_across_a_restart(host, bob, song):
    assert not song.ephemeral and "` 5` The last ferry has left the pier" in song.text
    await bob.choose(song, "2. The gulls had gone to bed", menu=LOCK)
    await host.restart()
    await bob.choose(song, "Verse 1", menu=REWRITE)
    await until(lambda: "New line 1\n` 2` The gulls had gone to bed 🔒\n` 3` New" in song.text)
    await bob.choose(song, "3. New line 3", menu=ALTERNATIVES)
    await until(lambda: "In place of line 3" in song.text)
    await bob.choose(song, "Other line 4")
    assert "` 3` Other line 4" in song.text and "version 4 of 4" in song.text

    await bob.press(song, "Versions")
    await bob.choose(song, "1. Written")
    await bob.press(song, "Go back to this one")
    assert "I waited on the harbour wall" in song.text and "version 5 of 5" in song.text
    files = (await bob.press(song, "Export")).files
    assert files["jam-last-ferry.cho"].startswith(b"{title: Last Ferry}")
    assert files["jam-last-ferry.txt"].count(b"[Chorus]") == 2


async def test_edits_stay_text_and_a_refused_one_is_handed_back(bob, song):
    form = await bob.press(song, "Edit")
    [text] = form.fields.values()
    await form.submit(text.replace("The gulls", "@everyone **gulls**"))
    assert r"\@everyone \*\*gulls\*\*" in song.text
    refusal = await (await bob.press(song, "Edit")).submit(text + "oh shit")
    assert refusal.ephemeral and refusal.files["your-edit.txt"].endswith(b"oh shit")


async def test_a_long_song_fits_discords_limits(bob, song):
    lines = "\n".join(f"{'*' * 20} line {number}" for number in range(1, 61))
    await (await bob.press(song, "Edit")).submit(f"[Verse]\n{lines}")
    assert "Export has all of it" in song.text
    await bob.press(song, "Menus from line 26")
    assert [one["value"] for one in song.menus[LOCK]["options"]] == [*map(str, range(26, 51))]


async def test_an_outdated_message_changes_nothing(bob, song):
    copy = await bob.run("/lyrics song", reopen="ferry")
    await bob.choose(copy, "2. The gulls had gone to bed", menu=LOCK)
    await bob.choose(song, "Verse 1", menu=REWRITE)
    assert "version 2 of 2" in song.text and "New line" not in song.text


async def test_a_failed_rewrite_leaves_the_song_as_it_was(host, bob, song):
    before, host.worker.failures = song.text, [UserError("No luck.")]
    await bob.choose(song, "Chorus", menu=REWRITE)
    await until(lambda: len(host.worker.tasks) == 2 and song.text == before)


async def test_a_private_jams_song_stays_private(host, guild, ann, bob):
    host.worker.answers = ANSWERS
    room = guild.voice_channel("backroom")
    room.make_private(ann)
    await host.past_jam(ann, ["Our secret line"], room=room)
    assert await ann.complete("/lyrics song", "hook", "secret", where=guild.general)
    song = await ann.run("/lyrics song", where=guild.general)
    assert song.ephemeral and "Our secret line 🔒" in song.text and "A minor · 84 bpm" in song.text
    assert (await ann.run("/lyrics cover", style="poster", where=guild.general)).ephemeral
    assert await bob.complete("/lyrics song", "reopen") == {}
    assert await bob.complete("/lyrics song", "hook") == {}
    assert "no such song" in (await bob.run("/lyrics cover", song="1")).text


async def test_covers_and_deleting(ann, bob, song):
    assert await bob.complete("/lyrics cover", "effect", "bla") == {
        "black and white": "black and white"
    }
    cover = await ann.press(song, "Cover")
    assert not cover.ephemeral and cover.files["jam-last-ferry.png"].startswith(b"\x89PNG")
    assert "Only whoever began" in (await ann.press(song, "Delete")).text
    await bob.press(song, "Delete")
    await bob.press(song, "Delete every version")
    assert "no such song" in (await bob.run("/lyrics song", reopen="1")).text
