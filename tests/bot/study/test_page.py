import wave

import pytest
from aiohttp.test_utils import TestClient, TestServer
from playwright.async_api import expect

from jamline.bot.study import study_page
from tests.browser import open_chromium
from tests.studies import saved_study


@pytest.fixture
def study(tmp_path):
    with wave.open(str(tmp_path / "0.wav"), "wb") as file:
        file.setparams((1, 2, 8000, 0, "NONE", ""))
        file.writeframes(bytes(2 * 8000 * 20))
    return saved_study(tmp_path, rounds=2)


@pytest.fixture
async def client(study):
    async with TestClient(TestServer(study_page(study))) as client:
        yield client


async def test_a_listener_picks_as_the_music_moves_on(study, client):
    async with open_chromium() as browser:
        page = await browser.new_page()
        await page.goto(str(client.make_url("/")))
        await page.get_by_text("<b>Line</b> 0.2").click()
        await page.get_by_text("Picked 1 of 2").wait_for()
        await page.evaluate("document.querySelector('audio').currentTime = 12")
        await page.get_by_text("<b>Line</b> 1.1").click()
        await page.get_by_text("Picked 2 of 2").wait_for()
        await page.reload()
        await expect(page.get_by_role("button", pressed=True)).to_have_text(
            "<b>Line</b> 0.2", timeout=30_000
        )
    assert list(study.picks().values()) == ["gan-cvae", "cvae-spec"]


async def test_the_page_is_never_told_the_engines(client):
    text = await (await client.get("/rounds?listener=ana")).text()
    assert "Line" in text and "cvae" not in text
    assert (await client.get("/study.json")).status == 404


@pytest.mark.parametrize(
    "change", [{"round": 2}, {"round": -1}, {"place": 3}, {"listener": "a\nb"}]
)
async def test_a_bad_pick_is_refused(study, client, change):
    response = await client.post("/picks", json={"listener": "a", "round": 0, "place": 0} | change)
    assert response.status == 400
    assert study.picks() == {}
