"""The page in real Chromium."""

import io
import re

import numpy as np
import pytest
import soundfile
from axe_playwright_python.async_playwright import Axe
from playwright.async_api import expect
from scipy.signal import correlate
from yarl import URL

from jamline.pipeline import demo
from jamline.pipeline.audio import RATE
from jamline.pipeline.store import Scope
from tests.browser import DESKTOP, PHONE, open_chromium
from tests.fakes import until

MARKUP = "<img src=x onerror=alert(1)><b>rain</b>"
ON_SCREEN = "#lines .line:not(.leaving)"

expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    path = tmp_path_factory.mktemp("audio") / "take.wav"
    samples = np.frombuffer(demo.render(), np.int16)[: 25 * RATE]
    soundfile.write(path, samples, RATE)
    return path


async def new_page(browser, **options):
    """A script's error, or a request that the content policy blocks, lands in `page.faults`."""
    page = await (await browser.new_context(**options)).new_page()
    page.set_default_timeout(60_000)
    page.faults = []
    page.on("pageerror", page.faults.append)
    page.on(
        "console", lambda said: "Content Security" in said.text and page.faults.append(said.text)
    )
    return page


async def check(page):
    results = await Axe().run(page, options={"resultTypes": ["violations"], "preload": False})
    assert results.violations_count == 0, results.generate_report()
    assert await page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    assert page.faults == []


async def test_a_player_jams_into_a_microphone(site, recording):
    async with site.serve() as pages, open_chromium(recording) as browser:
        page = await new_page(browser, **DESKTOP, reduced_motion="reduce")
        await page.goto(pages.local_url)
        await page.get_by_label("Folk").first.check()
        await check(page)
        await page.get_by_role("button", name="Start").click()
        await expect(page.locator("#start .problem")).to_contain_text("microphone was refused")

        await page.context.grant_permissions(["microphone"])
        await page.get_by_label("Keep the audio").check()
        await page.locator("#start [name=theme]").press("Enter")
        await expect(page.locator("#state")).to_have_text("Recording")
        await expect(page.locator("#stage-meter")).to_have_attribute(
            "style", re.compile(r"level: 0\.[1-9]")
        )
        await expect(page.locator(ON_SCREEN).first).to_have_text("Line 1")
        await expect(page.locator(".corner.right")).to_have_text("wistful84 bpm · A minor")
        await expect(page.locator(".line p").first).to_have_css("animation-name", "none")
        await page.keyboard.press("PageDown")
        [jam] = site.jams
        await until(lambda: "Line 1" in jam.mind.lines.liked)

        await page.reload()
        await expect(page.locator(".line.kept").first).to_have_text("Line 1")
        await expect(page.locator("#stage-meter")).to_be_visible()
        heard = jam.position
        await until(lambda: jam.position > heard + 0.5)
        await page.get_by_role("button", name="Stop").press("Enter")
        await expect(page.locator("#takes .vote").first).to_have_attribute("aria-pressed", "true")
        async with page.expect_response("**/audio?*") as played:
            await page.get_by_role("button", name="Play the music of “Line 1”").click()
        assert (await played.value).ok
        assert page.faults == []

    assert site.worker.tasks[0].steering.genres == ("folk",)
    # What arrived is the recording itself, at its own level: no gain control, no noise suppression.
    original = soundfile.read(recording)[0]
    mix = soundfile.read(io.BytesIO((await site.store.recordings.cut(jam.session))[0]))[0]
    gains = []
    for second in range(1, 9):
        piece = mix[second * RATE :][: RATE // 4]
        energy = np.sqrt(correlate(original**2, np.ones(len(piece)), "valid").clip(1e-6))
        likeness = correlate(original, piece, "valid") / energy / (np.linalg.norm(piece) + 1e-9)
        if likeness.max() > 0.9:  # a busy machine makes the browser drop a little
            gains.append(np.linalg.norm(piece) / energy[likeness.argmax()])
    assert len(gains) >= 3
    assert np.median(gains) == pytest.approx(1, abs=0.1)


async def test_a_band_follows_its_discord_jam_through_a_link(site):
    jam = await site.discord_jam(name=MARKUP)
    token = await site.store.links.create(jam.session)
    async with open_chromium() as browser:
        page = await new_page(browser, **PHONE)
        async with site.serve() as pages:
            await page.goto(f"{pages.local_url}#link={token}")
            await expect(page.locator("#state")).to_have_text("Listening")
            await expect(page.locator("#stop")).to_be_hidden()
            await site.play()
            await expect(page.locator(ON_SCREEN)).to_have_text(["Line 1"])

        await expect(page.locator("#state")).to_have_text("Reconnecting")
        await page.locator("#floor").tap()
        texts = ["Line 1", (await site.play()).text]
        async with site.serve(web_port=URL(pages.local_url).port):
            await expect(page.locator(ON_SCREEN)).to_have_text(texts)
            await until(lambda: jam.mind.lines.liked == ("Line 1",))
            texts += [(await site.play()).text, (await site.jams.add(jam.session, MARKUP)).text]
            await expect(page.locator("#lines .line")).to_have_text(
                texts[1:]
            )  # the first has faded

            await page.get_by_role("button", name="Steer").press("Enter")
            await page.locator("#steer [name=theme]").fill(MARKUP)
            await page.keyboard.press("Enter")
            await expect(page.locator("#toast")).to_contain_text(f"about {MARKUP}")
            assert jam.steering.theme == MARKUP
            await page.get_by_role("button", name="History").press("Enter")
            await expect(page.locator("#history .text")).to_have_text(texts[::-1])
            await expect(page.locator("#history .time")).to_have_text(
                ["0:20", "0:20", "0:10", "0:00"]
            )
            await check(page)

            await page.goto(f"{pages.local_url}#link={token}&overlay")
            await expect(page.locator("html")).to_have_css("background-color", "rgba(0, 0, 0, 0)")
            await expect(page.locator(ON_SCREEN).last).to_have_text(MARKUP)
            await expect(page.locator("#keep")).to_be_hidden()
            await page.go_back()
            await jam.stop()
            await expect(page.locator("#title")).to_have_text(MARKUP)
            assert await page.locator("img").count() == 0
            await site.store.links.revoke(jam.session)
            await page.reload()
            await expect(page.locator("#closed-why")).to_contain_text("This link does not work")


async def test_a_recording_becomes_a_song_with_a_cover(site, recording):
    async with site.serve() as pages, open_chromium() as browser:
        page = await new_page(browser, **DESKTOP, reduced_motion="reduce")
        await page.add_init_script(
            "Object.defineProperty(window, 'isSecureContext', { value: false })"
        )
        await page.goto(pages.local_url)
        await page.get_by_role("button", name="Check level").click()
        await expect(page.locator("#start .problem")).to_contain_text("localhost or HTTPS")

        await page.get_by_label("A recording").check()
        await page.locator("#file").set_input_files(recording)
        await page.get_by_role("button", name="Start").click()
        await page.get_by_role("button", name="Skip ahead").click()
        await expect(page.locator("#takes .text")).to_have_count(3)
        await expect(page.locator("#timeline rect")).to_have_count(3)
        await page.locator("#takes .vote").first.press("Space")
        await expect(page.locator("#timeline i")).to_have_count(1)
        async with page.expect_download() as saving:
            await page.locator("#export-form [name=format]").select_option("lrc")
            await page.get_by_role("button", name="Download").click()
        assert "[00:00.00]Line 1" in (await (await saving.value).path()).read_text()

        await site.jams.add(await site.store.sessions.find(Scope.local()), MARKUP)
        await page.get_by_label("Opening words").fill("I waited")
        await page.locator("#song-form").get_by_label("Blues").check()
        await page.get_by_role("button", name="Write the song").click()
        await expect(page.locator("#song p")).to_contain_text([MARKUP, "Line 1"])
        assert site.worker.tasks[-1].order.start == "I waited"
        await page.get_by_label("Style").select_option("riso")
        await page.get_by_role("button", name="Make the cover").click()
        await expect(page.locator("#cover img")).not_to_have_js_property("naturalWidth", 0)
        assert (site.worker.tasks[-2].order.genres, site.worker.tasks[-1].order.style) == (
            ("blues",),
            "riso",
        )
        await check(page)

        page.on("dialog", lambda dialog: dialog.accept())
        await page.get_by_role("button", name="Delete").click()
        await expect(page.locator("#setup")).to_be_visible()
        assert (await site.store.sessions.page(Scope.host())).total == 0
