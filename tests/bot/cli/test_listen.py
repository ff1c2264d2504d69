"""The command line with a fake worker; tests/test_installation.py runs the real models."""

import json
import os
import signal
import subprocess
import sys
import wave
from contextlib import nullcontext
from pathlib import Path

import pytest

from jamline.bot import cli
from jamline.pipeline import services
from jamline.pipeline.audio import RATE
from tests.fakes import FakeWorker, silence, tone


def recording(name, *parts):
    with wave.open(name, "w") as file:
        file.setparams((1, 2, RATE, 0, "NONE", ""))
        file.writeframes(b"".join(parts))
    return name


@pytest.fixture
def worker(monkeypatch):
    fake = FakeWorker()
    monkeypatch.setattr(services, "open_worker", lambda *_: nullcontext(fake))
    return fake


@pytest.fixture
def jamline(worker, monkeypatch, capsys):
    """Returns the exit status, or the sentence it ended with, and both outputs."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["jamline", *arguments])
        with pytest.raises(SystemExit) as ending:
            cli.main()
        return ending.value.code, *capsys.readouterr()

    return run


def test_json_is_one_object_a_clip_and_nothing_else(jamline):
    status, out, _ = jamline("listen", recording("take.wav", tone(10), silence(10)), "--json")
    music, quiet = map(json.loads, out.splitlines())
    assert status == 0
    assert music.pop("seconds") >= 0
    assert music == {
        "file": "take.wav",
        "start": 0.0,
        "heard": "music",
        "valence": -0.1,
        "arousal": -0.45,
        "mood": "wistful",
        "bpm": 84.0,
        "key": "A minor",
        "lines": ["Line 1"],
        "candidates": 8,
    }
    assert (quiet["heard"], quiet["mood"], quiet["lines"]) == ("silence", None, [])


def test_at_a_slow_pace_json_holds_the_same_lines_as_the_session(jamline):
    take = recording("take.wav", tone(10), silence(20), tone(50))
    _, out, _ = jamline("listen", take, "--json", "--every", "30")
    rows = [json.loads(row) for row in out.splitlines()]
    assert [len(row["lines"]) for row in rows] == [1, 0, 0, 0, 0, 1, 0, 1]
    _, session, _ = jamline("session")
    assert all(f"{text} " in session for row in rows for text in row["lines"])


def test_every_flag_reaches_the_worker_or_the_store(jamline, worker):
    status, out, _ = jamline(
        *("listen", recording("take.wav", tone(14)), "--genre", "R&B", "--genre", "Hip-Hop"),
        *("--theme", "rain", "--avoid", "love, baby", "--stress", "x/x/", "--rhyme", "door"),
        *("--lines", "2", "--engine", "light", "--candidates", "7", "--swearing"),
        *("--name", "Tuesday", "--record"),
    )
    task = worker.tasks[0]
    assert (status, task.candidates, task.show, task.steering.swearing) == (0, 7, 2, True)
    assert task.steering.describe() == (
        "R&B + rap · about rain · avoiding love, baby · da DUM da DUM · rhyming with door"
        " · 2 lines every 10 s · light engine"
    )
    assert out.count("wistful · 84 bpm · A minor") == 1
    assert "0:10  Line 9  #9" in out
    assert jamline("export", "Tuesday", "-o", "mix.opus")[0] == 0
    assert "Line 17" in jamline("more", "9", "--next")[1]
    assert (worker.tasks[-1].text, worker.tasks[-1].follow) == ("Line 9", True)


def test_a_bad_file_is_named_and_the_others_are_heard(jamline):
    Path("cover\x1b[2J.jpg").write_text("not audio")
    status, out, err = jamline("listen", "cover\x1b[2J.jpg", recording("take.wav", tone(4)))
    assert status == 1
    assert "Line 1" in out
    assert "cover[2J.jpg holds no audio" in err


def test_wrong_options_and_settings_are_one_sentence(jamline, monkeypatch, worker):
    assert "10, 30 or 60" in jamline("listen", "--every", "20")[0]
    monkeypatch.setenv("JAMLINE_THREADS", "lots")
    assert jamline("listen")[0].startswith("JAMLINE_THREADS is wrong")
    monkeypatch.delenv("JAMLINE_THREADS")
    Path(".env").write_text("DISCORD_TOKEN=secret\n", encoding="utf-16")
    assert "not UTF-8" in jamline("listen")[0]
    assert "JAMLINE_NATS_URL" in (Path(".env").unlink() or jamline("worker")[0])
    assert worker.tasks == []


@pytest.mark.parametrize("ending", ["pipe", "interrupt"])
def test_a_closed_pipe_or_ctrl_c_ends_the_session_without_a_traceback(jamline, ending):
    program = (
        "from contextlib import nullcontext; from jamline.pipeline import services;"
        "from jamline.bot.cli import main; from tests.fakes import FakeWorker;"
        "services.open_worker = lambda *_: nullcontext(FakeWorker(delay_s=0.1)); main()"
    )
    command = [sys.executable, "-c", program, "listen", recording("a.wav", tone(10) * 30), "--json"]
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[3])}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, env=environment, **pipes) as process:
        assert b"Line 1" in process.stdout.readline()
        process.stdout.close() if ending == "pipe" else process.send_signal(signal.SIGINT)
        assert process.stderr.read() == b""
    assert process.returncode == (1 if ending == "pipe" else 130)
    assert "Line 1" in jamline("session")[1]


def test_help_imports_no_library():
    program = (
        "import sys, jamline.bot.cli as cli, atexit; atexit.register(print, sys.modules);cli.main()"
    )
    out = subprocess.check_output([sys.executable, "-c", program, "--help"], text=True)
    assert "listen" in out
    assert [name for name in ("numpy", "pydantic", "asyncio") if f"'{name}'" in out] == []


def test_listening_deletes_expired_audio(jamline):
    jamline("listen", recording("take.wav", tone(5)), "--record")
    [part] = Path().rglob("*.opus")
    jamline("listen", "take.wav")
    assert part.exists()
    os.utime(part, (10**9, 10**9))
    jamline("listen", "take.wav")
    assert not part.exists()


def test_another_users_env_file_is_one_sentence(jamline, monkeypatch):
    def open_all_but_env(file, *arguments, real=open, **options):
        if str(file).endswith(".env"):
            raise PermissionError(13, "Permission denied")
        return real(file, *arguments, **options)

    Path(".env").touch()
    monkeypatch.setattr("builtins.open", open_all_but_env)
    assert jamline("sessions")[0].startswith("Cannot read .env (Permission denied)")


def test_a_path_that_cannot_even_be_looked_at_is_one_sentence(jamline):
    status, _, complaint = jamline("listen", "long" * 80 + ".wav")
    assert (status, complaint[:11]) == (1, "Cannot read")
