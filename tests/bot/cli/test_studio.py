from contextlib import nullcontext
from pathlib import Path

import pytest
from PIL import Image
from typer.testing import CliRunner

from jamline.bot.cli import archive, studio, studio_cover  # noqa: F401 (they add the commands)
from jamline.bot.cli.groups import app
from jamline.models.errors import UserError
from jamline.pipeline.workers import opening
from tests.fakes import FakeWorker
from tests.pipeline.studio.fakes import ANSWERS
from tests.sessions import play, start


def jamline(*arguments):
    return CliRunner().invoke(app, arguments, catch_exceptions=False).stdout


@pytest.fixture
def worker(monkeypatch):
    fake = FakeWorker(answers=ANSWERS)
    monkeypatch.setattr(opening, "open_worker", lambda _: nullcontext(fake))
    return fake


def test_writing_and_working_on_a_song(worker):
    written = jamline("song", "--genre", "R&B", "--genre", "rap", "--start", "I waited")
    assert written.startswith("Last Ferry\n\n[Verse 1]\nI waited")
    assert (worker.tasks[0].order.genres, worker.tasks[0].order.start) == (
        ("rnb", "rap"),
        "I waited",
    )
    assert "  2  The gulls had gone to bed  (locked)" in jamline("song", "lock", "2", "4")
    assert "  3  New line 3" in jamline("song", "rewrite", "verse", "1")
    assert len(jamline("song", "alternatives", "3").splitlines()) == 5
    assert "  3  My own" in jamline("song", "replace", "3", "My own")
    Path("new.txt").write_text(written.replace("Last Ferry", "Pier"), "utf-8-sig")
    assert "Pier  (song 1, version 5 of 5)" in jamline("song", "edit", "new.txt")
    assert "Rewrote Verse 1" in jamline("song", "versions", "--song", "pier")
    jamline("song", "restore", "1")
    assert jamline("song", "export") == written
    jamline("song", "export", "-o", "ferry.chordpro")
    assert Path("ferry.chordpro").read_text().startswith("{title: Last Ferry}")
    jamline("song", "delete", "--yes")
    assert "No songs yet" in jamline("song", "list")


def test_lines_are_chosen_by_number_or_typed(worker):
    async def fill(store):
        await play(store, await start(store, 0), "Rain on the amp")

    archive.with_store(fill)
    assert "Key: A minor" in jamline(
        "song", "--session", "latest", "--line", "#1", "--line", "Mine"
    )
    assert worker.tasks[0].order.kept == ("Rain on the amp", "Mine")


def test_a_cover_from_the_real_worker_replaces_no_earlier_one():
    with pytest.raises(UserError, match="a song, a session or a title"):
        jamline("cover")
    Path("cover.png").write_text("earlier")
    assert "Style: poster" in jamline("cover", "--title", "Déjà vu", "--style", "poster")
    assert Image.open("cover-2.png").size == (1400, 1400)
    assert Path("cover.png").read_text() == "earlier"
