from datetime import UTC, datetime, timedelta

import pytest

from jamline.pipeline.store import Forgotten, NotFound, Scope, Swept, open_store
from tests.sessions import ANA, SERVER, dump, full_session, play, start, texts


def in_days(days):
    return datetime.now(UTC) + timedelta(days)


async def test_deleting_a_session_leaves_nothing_and_its_number_is_not_reused(store):
    session = await full_session(store)
    await store.sessions.delete(session)

    assert await dump(store) == {}
    assert not store.recordings.has(session)
    assert (await start(store)).id > session.id
    with pytest.raises(NotFound, match="deleted"):
        await play(store, session, "too late")


async def test_deleted_text_is_wiped_from_the_file(sqlite_url, tmp_path):
    async with open_store(sqlite_url) as store:
        await store.sessions.delete(await full_session(store))
        await store.privacy.sweep()
        assert not any(b"xylophone" in path.read_bytes() for path in tmp_path.glob("*.db*"))


async def test_forgetting_removes_a_person_but_not_the_band(store):
    session = await full_session(store)
    await store.privacy.opt_out(ANA)

    assert await store.privacy.forget(ANA) == Forgotten(votes=1, lines=1, marks=1, recordings=1)
    assert [(line.text, line.votes) for line in await store.lines.of(session)] == [
        ("the bot's line", 1)
    ]
    assert not store.recordings.has(session)
    assert await store.privacy.opted_out() == {ANA}
    await store.privacy.opt_in(ANA)
    assert str(ANA) not in str(await dump(store))


async def test_sweep_applies_each_servers_retention_and_expires_audio(store):
    await full_session(store)
    kept = await full_session(store, 5)
    await store.servers.update(SERVER, retention_days=7)

    assert await store.privacy.sweep(in_days(6)) == Swept(0, 0, 0, 0)
    assert await store.privacy.sweep(in_days(8)) == Swept(1, 1, 0, 0)
    assert store.recordings.has(kept)
    assert await store.privacy.sweep(in_days(31)) == Swept(0, 0, 0, 1)
    assert not store.recordings.has(kept)
    assert texts(await store.lines.search(Scope.host(), "mine")) == ["xylophone of mine"]


async def test_a_removed_server_goes_after_thirty_days_unless_the_bot_returns(store):
    for server in (SERVER, 5):
        await full_session(store, server)
        await store.drafts.create(server, "No session", {})
        await store.servers.mark_removed(server)
    await store.servers.mark_present(5)

    assert (await store.privacy.sweep(in_days(29))).sessions == 0
    assert (await store.privacy.sweep(in_days(31))).servers == 1
    assert await store.servers.known() == {5}
