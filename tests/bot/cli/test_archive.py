import asyncio
import json
from pathlib import Path

import pytest
import soundfile
from typer.testing import CliRunner

from jamline.bot.cli import archive, database, editing, exporting, finding  # noqa: F401
from jamline.bot.cli.groups import app
from jamline.models.errors import UserError
from tests.sessions import play, start, tone


def jamline(*arguments, input=None):
    return CliRunner().invoke(app, arguments, input=input, catch_exceptions=False).stdout


@pytest.fixture(autouse=True)
def _a_session():
    async def fill(store):
        session = await start(store, 0, source="songs/take.wav", recording=True)
        await play(store, session, "Your coat still holds the door", "Rain on the amp")
        recorder = await store.recordings.recorder(session)
        await recorder.write(9, tone(440, 2))
        await recorder.close()
        await store.sessions.end(session)

    archive.with_store(fill)


def test_finding_voting_and_marking():
    jamline("name", "latest", "Tuesday", "night")
    assert "2 lines  Tuesday night" in jamline("sessions", "tues")
    assert "#3    0:10  Rain on the amp" in jamline("search", "RAIN")
    jamline("vote", "3")
    jamline("vote", "3")
    assert "Rain on the amp  (wistful, 1 vote)" in jamline("top")
    jamline("add", "my own line", "--at", "0:05")
    jamline("mark", "0:12", "that", "riff")

    shown = jamline("session", "tuesday")
    assert "0:00  my own line  (by a player)" in shown
    assert "0:12  Mark: that riff" in shown
    assert "coat" not in jamline("session", "--voted")
    jamline("vote", "3", "--undo")
    assert "No votes yet" in jamline("top")


def test_exporting_and_playing():
    assert len(json.loads(jamline("export", "latest", "--format", "json", "--all"))["lines"]) == 4
    assert jamline("export", "1", "-o", "jam.srt") == ""
    assert Path("jam.srt").read_text().startswith("1\n00:00:00,000 --> 00:00:10,000\nYour coat")
    jamline("export", "-o", "jam.labels.txt")
    assert Path("jam.labels.txt").read_text().startswith("0.000000\t10.000000\tYour coat")
    jamline("export", "-f", "audio", "-o", ".")
    jamline("play", "3", "-o", "line.ogg")
    assert soundfile.info("jam-take.ogg").duration == pytest.approx(11, abs=0.05)
    assert soundfile.info("line.ogg").duration == pytest.approx(3, abs=0.05)


def test_deleting_asks_first():
    with pytest.raises(UserError, match="Name the session"):
        jamline("delete", "", "--yes")
    jamline("delete", "1", input="n\n")
    assert "take" in jamline("sessions")
    jamline("delete", "1", "--yes")
    assert "No sessions" in jamline("sessions")


def test_a_backup_makes_the_folder_that_it_is_sent_to():
    jamline("backup", "backups/")
    assert len([*Path("backups").glob("jamline-*.db")]) == 1


def test_a_backup_moves_into_postgresql(postgres, monkeypatch):
    assert "Sessions: 1." in jamline("backup", "copy.db")
    monkeypatch.setenv("JAMLINE_DATABASE_URL", asyncio.run(postgres.empty_database()))
    assert "No sessions" in jamline("sessions")
    jamline("move", "copy.db")
    assert "Rain on the amp" in jamline("session")
    other = asyncio.run(postgres.empty_database())
    monkeypatch.setenv("JAMLINE_DATABASE_URL", other)
    jamline("move")
    assert "Rain on the amp" in jamline("session")


@pytest.mark.parametrize(
    ("command", "complaint"),
    [
        ("export 7", "no such session"),
        ("export -f docx", "Choose one of these formats"),
        ("export -o absent/jam.txt", "Cannot write"),
        ("export -f txt -o data/jamline.db", "is the database"),
        (f"export -o {'long' * 80}.txt", "Cannot write"),
        (f"backup {'long' * 80}.db", "Cannot write"),
        (f"move {'long' * 80}.db", "no database at"),
        ("export --take 4", "last take is number 1"),
        ("session --mood sad", "Choose one of these moods"),
        ("mark soon", "like 3:20"),
        ("mark 9:00", "0:20 long"),
        (f"vote {10**30}", "no such line"),
        ("move", "Set JAMLINE_DATABASE_URL"),
        ("move absent.db", "no database at"),
    ],
)
def test_mistakes_get_a_sentence(command, complaint):
    with pytest.raises(UserError, match=complaint):
        jamline(*command.split())
