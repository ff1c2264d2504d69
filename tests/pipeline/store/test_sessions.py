import pytest

from jamline.models.errors import UserError
from jamline.models.steering import Steering
from jamline.pipeline.store import NotFound, Scope, ServerSettings
from tests.sessions import ANA, CHAT, SERVER, VOICE, play, start

HERE = Scope.member(SERVER, [VOICE, CHAT])


async def test_a_session_from_start_to_end(store, session):
    await start(store, 0, source="take\udcff.wav")
    steering = Steering().changed(genre="folk", theme="the sea")
    await store.sessions.steer(session, steering)
    await store.sessions.set_status_message(session, 2**62)

    [unfinished] = await store.sessions.unfinished()
    assert (unfinished.id, unfinished.steering, unfinished.status_message_id) == (
        session.id,
        steering,
        2**62,
    )
    ended = await store.sessions.end(session)
    assert ended.started_at <= ended.ended_at == (await store.sessions.end(session)).ended_at
    assert await store.sessions.unfinished() == []
    assert (await store.sessions.find(Scope.local())).title == "take"


async def test_sessions_are_found_by_number_name_or_latest(store):
    names = ["Tuesday", "Tuesday night", "Friday 1", "🎸"]
    ids = [(await start(store, name=name)).id for name in names]

    for typed, index in {
        "latest": 3,
        None: 3,
        "1": 0,
        "#2": 1,
        "tuesday": 0,
        "NIGHT": 1,
        "fri": 2,
        "🎸": 3,
    }.items():
        assert (await store.sessions.find(HERE, typed)).id == ids[index]
    with pytest.raises(UserError, match=r"Several sessions match that name \(2, 1\)"):
        await store.sessions.find(HERE, "tue")
    for typed in ["9", "9" * 40, "monday", "%"]:
        with pytest.raises(NotFound):
            await store.sessions.find(HERE, typed)


async def test_nothing_is_seen_from_another_server_or_outside_the_channels(store):
    session = await start(store, name="secret")
    [line] = await play(store, session, "secret line")
    await store.lines.set_message(line, 77)
    await store.votes.add(line, ANA)
    draft = await store.drafts.create(SERVER, "secret", {}, session=session)
    assert await store.sessions.channels(SERVER) == {VOICE, CHAT}

    async def sightings(scope):
        pages = [
            await store.sessions.page(scope),
            await store.sessions.page(scope, matching="sec"),
            await store.sessions.page(scope, matching=str(session.id)),
            await store.lines.top(scope),
            await store.lines.top(scope, session=session),
            await store.lines.search(scope, "secret"),
            await store.drafts.page(scope),
        ]
        seen = [page.total > 0 for page in pages] + [bool(await store.lines.by_message(scope, 77))]
        for look_up, key in [
            (store.sessions.get, session.id),
            (store.sessions.find, "latest"),
            (store.lines.get, line.id),
            (store.drafts.get, draft.id),
        ]:
            try:
                seen.append(bool(await look_up(scope, key)))
            except NotFound:
                seen.append(False)
        return set(seen)

    for scope in [HERE, Scope.whole_server(SERVER), Scope.host(), Scope.one_session(session)]:
        assert await sightings(scope) == {True}
    for channels in [[], [VOICE], [CHAT]]:
        assert await sightings(Scope.member(SERVER, channels)) == {False}
    for scope in [Scope.member(5, [VOICE, CHAT]), Scope.whole_server(5), Scope.local()]:
        assert await sightings(scope) == {False}

    moved = await store.sessions.move(session, voice_channel_id=8, channel_id=8)
    assert moved.channel_ids == {VOICE, CHAT, 8}
    assert await sightings(Scope.member(SERVER, [8])) == {False}
    assert await sightings(Scope.member(SERVER, await store.sessions.channels(SERVER))) == {True}
    other = Scope.one_session(await start(store))
    assert (await store.lines.top(other)).total == (await store.drafts.page(other)).total == 0


async def test_server_settings_and_notes(store):
    assert await store.servers.get(SERVER) == ServerSettings()
    await store.servers.update(SERVER, steering=Steering(theme="rain"), retention_days=7)
    changed = await store.servers.update(SERVER, swearing=True)

    assert changed.default_steering == Steering(theme="rain", swearing=True)
    assert changed.retention_days == 7
    assert (await store.servers.update(SERVER, retention_days=0)).retention_days is None
    assert await store.servers.get(5) == ServerSettings()
    with pytest.raises(UserError, match="1 to 3650 days"):
        await store.servers.update(SERVER, retention_days=-1)
    for value in "ab":
        await store.notes.set("commands", value)
    assert (await store.notes.get("commands"), await store.notes.get("other")) == ("b", None)


async def test_a_draft_keeps_its_versions_and_refuses_a_stale_edit(store):
    first = await store.drafts.create(SERVER, "Rain", {"verse": ["é"]}, channel_id=CHAT)
    second = await store.drafts.revise(first, "Heavy rain", {"verse": []}, note="cut")

    with pytest.raises(UserError, match="changed meanwhile"):
        await store.drafts.revise(first, "Late", {})
    assert await store.drafts.get(HERE, first.id) == second
    assert (await store.drafts.get(HERE, first.id, 1)).song == {"verse": ["é"]}
    assert [draft.note for draft in await store.drafts.versions(first)] == ["", "cut"]
    assert (await store.drafts.page(HERE, matching="heav")).items == (second,)
    assert (await store.drafts.page(Scope.member(SERVER, [VOICE]))).total == 0


async def test_a_link_opens_one_session_until_it_is_revoked(store, session):
    other = await start(store)
    token, others = await store.links.create(session), await store.links.create(other)

    assert await store.links.session(token) == session
    assert await store.links.revoke(session) == 1
    assert await store.links.session(others) == other
    with pytest.raises(NotFound):
        await store.links.session(token)
