from jamline.pipeline.store import StoreUnavailable
from tests.loopback.waiting import until


async def test_votes_count_people_and_can_be_taken_back(host, guild, ann, bob, manager):
    await ann.run("/jam start")
    first, second = await host.line(guild), await host.line(guild)
    ann.react(first)
    ann.react(first, "👍🏽")
    ann.react(first, burst=True)
    bob.react(first, "👍🏿")
    manager.react(first, "🔥")
    guild.member("Other bot", bot=True).react(first)
    ann.react(await guild.room.message("Listening"))
    bob.react(second)
    await host.votes(guild, {"Line 1": 2, "Line 9": 1})
    await host.line(guild)
    assert set(host.worker.tasks[-1].line_memory.liked) == {"Line 1", "Line 9"}

    ann.unreact(first)
    ann.unreact(first, "👍🏽")
    bob.unreact(first, "👍🏿")
    manager.clear_reactions(second)
    await host.votes(guild, {"Line 1": 1})
    ann.unreact(first, burst=True)
    await host.votes(guild, {})


async def test_votes_cast_while_the_bot_was_down_count_and_so_do_later_ones(host, guild, ann, bob):
    await ann.run("/jam start")
    first, second = await host.line(guild), await host.line(guild)
    ann.react(first)
    await host.votes(guild, {"Line 1": 1})
    await ann.run("/jam stop")

    await host.stop()
    ann.unreact(first)
    bob.react(second, "👍🏻", burst=True)
    await host.start()
    await host.votes(guild, {"Line 9": 1})
    ann.react(second)
    await host.votes(guild, {"Line 9": 2})
    assert "**Line 9** · 👍 2" in (await bob.run("/lyrics top")).text


async def test_a_vote_counts_even_if_its_message_was_never_linked(host, guild, ann, monkeypatch):
    async def lost(*_):
        """As when the process is killed between posting a line and noting its message."""

    await ann.run("/jam start")
    with monkeypatch.context() as patch:
        patch.setattr(host.store.lines, "set_message", lost)
        first, second = await host.line(guild), await host.line(guild)
    ann.react(first)
    await host.votes(guild, {"Line 1": 1})
    await host.stop()
    ann.react(second)
    await host.start()
    await host.votes(guild, {"Line 1": 1, "Line 9": 1})


async def test_a_vote_waits_for_the_database(host, guild, ann, monkeypatch):
    tries = []

    async def away(*_):
        tries.append(1)
        raise StoreUnavailable("The database is away.")

    await ann.run("/jam start")
    line = await host.line(guild)
    with monkeypatch.context() as patch:
        patch.setattr(host.store.lines, "by_message", away)
        ann.react(line)
        await until(lambda: tries)
    await host.votes(guild, {"Line 1": 1})
