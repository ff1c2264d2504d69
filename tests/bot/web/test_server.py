import asyncio
import io
import tempfile
from contextlib import asynccontextmanager

import aiohttp
import numpy as np
import pytest
import soundfile
from yarl import URL

from jamline.bot import web
from jamline.bot.web import WebOptions, address, feed, intake, playing
from jamline.models.errors import UserError
from jamline.pipeline.store import Scope
from tests import fakes
from tests.fakes import tone, until
from tests.sessions import SERVER, play, start

PUBLIC = "https://jam.example.org"


@asynccontextmanager
async def visiting(pages, token=None):
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    async with aiohttp.ClientSession(f"{pages.local_url}api/", headers=headers) as client:
        yield client


async def status(client, call, **options):
    async with client.request(*call.split(), **options) as response:
        return response.status


async def answer(client, call, **options):
    async with client.request(*call.split(), **options) as response:
        return await response.json()


async def next_of(socket, kind):
    while (message := await socket.receive_json(timeout=30))["type"] != kind:
        pass
    return message


def wav(seconds):
    file = io.BytesIO()
    soundfile.write(file, np.frombuffer(tone(seconds), np.int16), 48_000, format="WAV")
    return file.getvalue()


def calls(session, line):
    """What a link allows, and what only the owner may do."""
    path = f"sessions/{session.id}"
    linked = [
        f"GET {path}",
        f"GET {path}/export?format=txt",
        f"GET {path}/song",
        f"PUT {path}/lines/{line.id}/vote?voter=a",
        f"POST {path}/song",
        f"POST {path}/cover",
    ]
    owned = [
        "GET sessions",
        "POST sessions",
        f"PATCH {path}",
        f"DELETE {path}",
        f"DELETE {path}/links",
    ]
    return linked, owned + [f"POST {path}/{what}" for what in ("audio", "hurry", "stop", "links")]


async def test_once_opened_to_others_nothing_works_without_a_link(site):
    session, other = await start(site.store, 0), await start(site.store, 0)
    [line], [others_line] = (
        await play(site.store, session, "ours"),
        await play(site.store, other, "no"),
    )
    linked, owned = calls(session, line)
    rest = [
        f"GET sessions/{session.id}/feed?voter=a",
        f"POST sessions/{session.id}/steering",
        f"GET sessions/{session.id}/lines/{line.id}/audio",
        "GET hello",
    ]

    async with site.serve(public_url=PUBLIC) as pages:
        for token in (None, "a-guess"):
            async with visiting(pages, token) as stranger:
                assert {await status(stranger, call) for call in linked + owned + rest} == {401}
        assert site.worker.tasks == []
        async with visiting(pages, await site.store.links.create(session)) as friend:
            assert {await status(friend, call, json={}) for call in linked} == {200}
            assert {await status(friend, call) for call in owned} == {403}
            assert {await status(friend, call) for call in calls(other, others_line)[0]} == {404}
            assert await status(friend, calls(session, others_line)[0][3]) == 404
        async with visiting(pages, pages.owner_url.partition("#key=")[2]) as owner:
            assert len((await answer(owner, "GET sessions"))["items"]) == 2


async def test_the_local_page_sees_no_discord_session_and_serves_no_other_site(site):
    session = await start(site.store, SERVER)
    async with site.serve() as pages, visiting(pages) as owner:
        assert pages.local_url.startswith("http://127.0.0.1:")
        assert await answer(owner, "GET sessions") == {"items": [], "more": False}
        assert await status(owner, f"GET sessions/{session.id}") == 404
        for header, value, refusal in [
            ("Host", "elsewhere.example", 403),
            ("Origin", "https://elsewhere.example", 403),
            ("Origin", "null", 403),
            ("Sec-Fetch-Site", "cross-site", 403),
            ("X-Forwarded-For", "203.0.113.9", 401),  # a tunnel that jamline was not told of
        ]:
            assert await status(owner, "POST sessions", headers={header: value}) == refusal
        assert list(site.jams) == []


async def test_sound_sent_twice_is_heard_once_at_any_rate(site):
    async with site.serve() as pages, visiting(pages) as owner:
        path = f"sessions/{(await answer(owner, 'POST sessions?genre=R%26B'))['id']}"
        [jam] = site.jams
        second = tone(1)[: 2 * 44_100]
        for number in [0, 1, 1, 2, 0, 3, 4]:
            reply = await answer(
                owner, f"POST {path}/audio?rate=44100&at={number * len(second)}", data=second
            )
        assert reply == {"received": 5 * len(second)}
        assert await status(owner, f"POST {path}/audio?at={9 * len(second)}", data=second) == 400
        await answer(owner, f"POST {path}/stop")
        ended = await jam.ended()

        assert (ended.session.seconds, ended.session.shown) == (pytest.approx(5, abs=0.05), 1)
        assert site.worker.tasks[0].steering.genres == ("rnb",)
        assert await status(owner, f"POST {path}/audio") == 410


async def test_an_abandoned_jam_ends_and_frees_its_place(site, monkeypatch):
    monkeypatch.setattr(playing, "MOST_JAMS", 1)
    async with site.serve() as pages, visiting(pages) as owner:
        assert [await status(owner, "POST sessions") for _ in range(2)] == [200, 429]
        monkeypatch.setattr(intake, "PATIENCE_SECONDS", 0.01)
        await answer(owner, "POST sessions/1/audio", data=b"00")
        await until(lambda: not list(site.jams))
        assert await status(owner, "POST sessions") == 200


async def test_uploads_are_checked_limited_and_not_kept(site, tmp_path, monkeypatch):
    (held := tmp_path / "held").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(held))

    async def endless():
        for _ in range(40):
            yield bytes(100_000)

    async with site.serve(upload_mb=3) as pages, visiting(pages) as owner:
        refusal = await answer(owner, "POST sessions?file=notes.txt", data=b"not audio")
        assert refusal["error"].startswith("notes.txt holds no audio")
        for body in (io.BytesIO(wav(40)), endless()):
            assert await status(owner, "POST sessions?file=long.wav", data=body) == 413
        session = await answer(owner, "POST sessions?file=take.wav", data=io.BytesIO(wav(25)))
        [jam] = site.jams
        await answer(owner, f"POST sessions/{session['id']}/hurry")

        assert (session["title"], (await jam.ended()).session.shown) == ("take", 3)
        await until(lambda: not list(held.iterdir()))
        assert (await site.store.sessions.page(Scope.host())).total == 1


async def test_a_revoked_link_closes_its_open_pages(site):
    jam = await site.discord_jam()
    token = await site.store.links.create(jam.session)
    async with site.serve(False, public_url=PUBLIC) as pages, visiting(pages) as client:
        path = f"sessions/{jam.session.id}/feed?voter=a"
        socket = await client.ws_connect(path, protocols=["jamline", token])
        assert (await next_of(socket, "snapshot"))["live"]
        line = await site.play()
        assert (await next_of(socket, "line"))["line"]["text"] == line.text

        assert await pages.revoke(jam.session) == 1
        assert (await next_of(socket, "refused"))["status"] == 401
        assert (await socket.receive()).type is aiohttp.WSMsgType.CLOSE


async def test_a_page_follows_a_jam_through_the_bots_restart(site, monkeypatch):
    monkeypatch.setattr(feed, "_LOOK_SECONDS", 0.01)
    jam = await site.discord_jam()
    async with (
        site.serve() as pages,
        visiting(pages, await site.store.links.create(jam.session)) as client,
    ):
        socket = await client.ws_connect(f"sessions/{jam.session.id}/feed?voter=a")
        await next_of(socket, "snapshot")
        await jam.stop(suspend=True)
        assert (await next_of(socket, "snapshot"))["live"]
        await site.jams.resume(jam.session, fakes.play(tone(10)))
        while (state := await next_of(socket, "snapshot"))["live"]:
            pass
        assert len(state["lines"]) == 1


async def test_pages_and_connections_are_limited(site, monkeypatch):
    monkeypatch.setattr(feed, "MOST_PAGES", 2)
    path = f"sessions/{(await start(site.store, 0)).id}/feed?voter=a"
    async with site.serve() as pages, visiting(pages) as owner:
        sockets = [await owner.ws_connect(path) for _ in range(2)]
        with pytest.raises(aiohttp.WSServerHandshakeError, match="429"):
            await owner.ws_connect(path)
        monkeypatch.setattr(web, "MOST_CONNECTIONS", 2)
        async with visiting(pages) as late:
            with pytest.raises(aiohttp.ClientConnectionError):
                await status(late, "GET hello")
        await asyncio.gather(*(socket.close() for socket in sockets))


@pytest.mark.parametrize(
    "url",
    [
        None,
        "http://jam.example.org",
        "https://localhost:8765",
        "https://192.168.1.4",
        "https://mac.local",
    ],
)
async def test_no_link_is_made_that_bandmates_cannot_open(site, url):
    session = await start(site.store)
    async with site.serve(False, public_url=url) as pages:
        with pytest.raises(UserError, match="JAMLINE_PUBLIC_URL"):
            await pages.link(session)
    assert await site.store.links.revoke(session) == 0


async def test_a_link_is_made_only_if_the_public_address_leads_here(site, monkeypatch):
    session, require_answer = await start(site.store), address.require_answer
    async with site.serve(False, public_url="jam.example.org") as pages, site.serve() as another:
        # The tunnel is played by going straight to a local port.
        monkeypatch.setattr(address, "require_answer", lambda _, name: require_answer(end, name))
        end = another.local_url
        with pytest.raises(UserError, match="check the tunnel"):
            await pages.link(session)
        end = pages.local_url
        link = await pages.link(session)

    base, _, token = link.url.partition("#link=")
    assert (base, link.overlay_url) == (f"{PUBLIC}/", f"{link.url}&overlay")
    assert await site.store.links.session(token) == session


async def test_a_taken_port_and_a_bad_address_get_a_sentence(site):
    async with site.serve() as pages:
        with pytest.raises(UserError, match="choose a free port"):
            await site.serve(web_port=URL(pages.local_url).port).__aenter__()
    with pytest.raises(UserError, match="Write JAMLINE_PUBLIC_URL like"):
        WebOptions(public_url="ftp://jam")
