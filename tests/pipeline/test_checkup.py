from contextlib import nullcontext
from pathlib import Path

from jamline.pipeline import checkup
from jamline.pipeline.checkup import HardwareTask, Verdict, check_up
from jamline.pipeline.settings import Settings
from tests.fakes import FakeWorker, tone


async def test_doctor_names_each_fault_carries_on_and_prints_no_secret(monkeypatch, shelf):
    worker = FakeWorker(answers={HardwareTask: lambda task: task.perform(shelf)})
    monkeypatch.setattr(checkup, "open_worker", lambda *_: nullcontext(worker))
    monkeypatch.setattr(checkup.demo, "render", lambda: tone(10))
    settings = Settings(DISCORD_TOKEN="hush", database_url="mysql://jam:hush@localhost/jam")
    findings = [finding async for finding in check_up(settings)]
    faults = [finding.subject for finding in findings if finding.verdict is Verdict.FAULT]
    assert faults == ["token", "database"]
    assert findings[-1].text.endswith('"Line 1"')
    assert "hush" not in str(findings) + repr(settings)


def test_settings_are_read_as_people_write_them():
    Path(".env").write_text(
        'DISCORD_TOKEN = "a.b.c"\r\nJAMLINE_NATS_URL=\r\nexport JAMLINE_LOW_MEMORY=yes\r\n',
        encoding="utf-8-sig",
    )
    settings = Settings(data_dir="~/jams")
    assert settings.discord_token.get_secret_value() == "a.b.c"
    assert (settings.nats_url, settings.low_memory) == (None, True)
    assert settings.data_dir == Path.home() / "jams"


async def test_doctor_spots_the_ending_that_notepad_adds():
    Path(".env.txt").write_text("DISCORD_TOKEN=a.b.c")
    findings = check_up(Settings())
    await anext(findings)
    assert "rename it to .env" in (await anext(findings)).text
    await findings.aclose()
