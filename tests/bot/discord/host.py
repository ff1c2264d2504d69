"""Runs the bot as `jamline run` does, but in this process, where tests can skip ahead."""

from contextlib import AsyncExitStack

import aiohttp

from jamline.bot.discord.client import JamBot
from jamline.bot.discord.serving import connected
from jamline.bot.discord.shards import Shards
from jamline.bot.web import serve_pages
from jamline.models.lines import Candidate, Written
from jamline.models.steering import Steering
from jamline.pipeline.services import open_services
from jamline.pipeline.settings import Settings
from jamline.pipeline.store import Scope
from tests.fakes import MUSIC, FakeWorker, tone
from tests.loopback.waiting import until


class Host:
    def __init__(self, discord):
        self.worker = FakeWorker()
        self._discord = discord

    async def __aenter__(self):
        await self.start()
        return self

    async def __aexit__(self, *_):
        await self.stop()

    async def start(self):
        self._stack = stack = AsyncExitStack()
        services = await stack.enter_async_context(open_services(Settings(), worker=self.worker))
        connector = aiohttp.TCPConnector(ssl=self._discord.certificate.client_context())
        self.store = services.store
        serving = serve_pages(services.store, services.jams, services.worker)
        pages = await stack.enter_async_context(serving)
        self.bot = JamBot(services, pages, Shards.from_settings(), connector=connector)
        await stack.enter_async_context(connected(self.bot, self._discord.token))

    async def stop(self):
        await self._stack.aclose()

    async def restart(self):
        await self.stop()
        await self.start()

    def jam(self, guild):
        return self.bot.jams.of_server(guild.id)

    def hear(self, guild, pcm=None):
        """Slips a clip's worth of audio into what the bot hears, at once."""
        self.bot.gigs.of(guild.id).listener._audio.extend([pcm or tone(10)])

    async def line(self, guild, channel=None):
        """Plays one clip, and returns the message of its line, once that is ready for votes."""
        messages = (channel or guild.room).messages
        before = set(messages)
        self.hear(guild)
        return await until(
            lambda: next((one for one in messages if one not in before and one.reactions), None)
        )

    async def past_jam(self, member, texts, *, room=None, channel=None, **details):
        """Stores a finished jam, with a line for each clip."""
        room = room or member.guild.room
        session = await self.store.sessions.start(
            member.guild.id,
            Steering(),
            voice_channel_id=room.id,
            channel_id=(channel or room).id,
            starter_id=member.id,
            **details,
        )
        for clip, text in enumerate(texts):
            lines = [Candidate(text=one, mood=MUSIC.mood, score=0.5) for one in (text, "unshown")]
            written = Written(candidates=lines, shown=lines[:1])
            await self.store.lines.add_clip(session, 10.0 * clip, 10, MUSIC, written)
        return await self.store.sessions.end(session)

    async def votes(self, guild, expected):
        """Waits until the voted lines, best first, are these: a dict from text to votes."""

        async def counted():
            top = await self.store.lines.top(Scope.whole_server(guild.id))
            return {line.text: line.votes for line in top.items} == expected

        await until(counted)
