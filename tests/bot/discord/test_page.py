import re

from jamline.bot.web import address
from tests.bot.discord.host import Host


async def test_without_a_public_address_no_link_is_posted(guild, ann):
    await ann.run("/jam start")
    answer = await ann.run("/jam page")
    assert answer.ephemeral and r"JAMLINE\_PUBLIC\_URL" in answer.text
    assert not guild.room.saying("http")


async def test_a_link_goes_to_the_band_alone_and_can_be_revoked(discord, guild, monkeypatch):
    require_answer = address.require_answer
    monkeypatch.setenv("JAMLINE_PUBLIC_URL", "https://jam.example.org")
    monkeypatch.setenv("JAMLINE_WEB_PORT", "0")
    async with Host(discord) as host:
        tunnel_end = host.bot.pages.local_url
        monkeypatch.setattr(address, "require_answer", lambda _, us: require_answer(tunnel_end, us))
        ann, bob = guild.member("Ann"), guild.member("Bob")
        ann.join()
        await ann.run("/jam start")
        posted = await ann.run("/jam page")
        assert not posted.ephemeral
        assert re.search(r"<https://jam\.example\.org/#link=[\w-]{20,}&overlay>", posted.text)
        assert (await ann.run("/jam page", where=guild.general)).ephemeral
        assert "people in the jam" in (await bob.run("/jam page")).text
        assert "Revoked 2 links" in (await ann.run("/jam page", revoke=True)).text
