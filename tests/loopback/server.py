"""Discord on loopback: REST and the main gateway over TLS, joined to the voice server.

async with Discord(folder) as discord:
    guild = discord.guild("The Band")
    ann = guild.member("Ann")
    ann.join()
    answer = await ann.run("/jam start", genre="rock")
    await ann.play(samples)
    ann.react(await guild.room.message("Line 1"))
"""

import secrets

from aiohttp import web

from tests.loopback.gateway import Gateway
from tests.loopback.guilds import Guild
from tests.loopback.messages import snowflake
from tests.loopback.rest import Rest
from tests.loopback.traffic import Traffic
from tests.loopback.voice import Certificate, VoiceServer
from tests.loopback.voice.certificate import HOST


class Discord:
    def __init__(self, folder, *, shards=1, answer_within_s=3):
        self.shards, self.answer_within_s = shards, answer_within_s
        self.token = secrets.token_urlsafe(32)
        self.bot_id = snowflake()
        self.certificate = Certificate.create(folder)
        self.guilds, self.interactions, self.commands = {}, {}, []
        self.traffic = Traffic(self.token)
        self.gateway = Gateway(self)
        self.voice = VoiceServer(self.certificate)

    async def __aenter__(self):
        app = web.Application(middlewares=[self.traffic.middleware], client_max_size=2**27)
        app.router.add_get("/gateway", self.gateway.serve)
        Rest(self).add_to(app.router)
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1)
        await self._runner.setup()
        tls = self.certificate.server_context()
        await web.TCPSite(self._runner, HOST, 0, ssl_context=tls).start()
        address = f"{HOST}:{self._runner.addresses[0][1]}"
        self.api_url, self.gateway_url = f"https://{address}/api/v10", f"wss://{address}/gateway"
        await self.voice.start()
        return self

    async def __aexit__(self, *_):
        await self.voice.close()
        await self._runner.cleanup()

    def guild(self, name="The Band"):
        guild = Guild(self, name)
        self.guilds[guild.id] = guild
        return guild

    def every_message(self):
        """Private answers too."""
        channels = [one for guild in self.guilds.values() for one in guild.channels.values()]
        return {m for place in (*channels, *self.interactions.values()) for m in place.messages}

    def bot_user(self):
        user = {"id": str(self.bot_id), "username": "jamline", "discriminator": "0"}
        return user | {"avatar": None, "bot": True}

    def moved(self, member):
        """Keeps the voice server in step with someone's new voice channel."""
        guild, channel = member.guild, member.voice_channel
        if member is not guild.me:
            if member.player:
                member.player.leave()
            member.player = channel and self.voice.join(channel.id, member.id, member.network)
        elif channel:
            token = self.voice.admit(guild.id, channel.id, member.id)
            server = {"guild_id": str(guild.id), "token": token, "endpoint": self.voice.endpoint}
            guild.dispatch("VOICE_SERVER_UPDATE", server)
        else:
            self.voice.dismiss(guild.id)
