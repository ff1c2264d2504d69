"""The main gateway: one websocket a shard."""

import asyncio
import itertools
import secrets

from aiohttp import WSMsgType, web
from discord import Intents

_PRIVILEGED = Intents(members=True, presences=True, message_content=True).value
_NEEDS = {"MESSAGE_REACTION": "guild_reactions", "VOICE_STATE": "voice_states"}


class _Shard:
    def __init__(self, socket, identify):
        self.socket = socket
        self.place = identify.get("shard", [0, 1])
        self.intents = Intents._from_value(identify["intents"])
        self.outbox = asyncio.Queue()
        self._sequence = itertools.count(1)

    def serves(self, guild_id):
        return (guild_id >> 22) % self.place[1] == self.place[0]

    def send(self, event, data):
        if all(getattr(self.intents, need) for kind, need in _NEEDS.items() if kind in event):
            self.outbox.put_nowait({"op": 0, "t": event, "s": next(self._sequence), "d": data})

    async def deliver(self):
        while not self.socket.closed:
            await self.socket.send_json(await self.outbox.get())


class Gateway:
    def __init__(self, discord):
        self._discord = discord
        self.shards = []

    def dispatch(self, guild_id, event, data):
        for shard in self.shards:
            if shard.serves(guild_id):
                shard.send(event, data)

    async def drop(self):
        """Ends every session, so that the bot must identify again and misses events meanwhile."""
        shards, self.shards = self.shards, []
        for shard in shards:
            await shard.socket.send_json({"op": 9, "d": False})

    async def serve(self, request):
        socket = web.WebSocketResponse()
        await socket.prepare(request)
        await socket.send_json({"op": 10, "d": {"heartbeat_interval": 41250}})
        delivering = None
        try:
            async for frame in socket:
                if frame.type is not WSMsgType.TEXT:
                    break
                match frame.json():
                    case {"op": 1}:
                        await asyncio.sleep(0.005)  # discord.py misreads an instant answer as late
                        await socket.send_json({"op": 11})
                    case {"op": 2, "d": identify} if identify["intents"] & _PRIVILEGED:
                        await socket.close(code=4014)
                    case {"op": 2, "d": identify}:
                        delivering = asyncio.create_task(self._welcome(socket, identify).deliver())
                    case {"op": 4, "d": wish}:
                        self._move_bot(wish)
                    case {"op": 6}:
                        await socket.send_json({"op": 9, "d": False})
        finally:
            self.shards = [shard for shard in self.shards if shard.socket is not socket]
            if delivering:
                delivering.cancel()
                await asyncio.gather(delivering, return_exceptions=True)
        return socket

    def _welcome(self, socket, identify):
        discord, shard = self._discord, _Shard(socket, identify)
        guilds = [g for g in discord.guilds.values() if g.has_bot and shard.serves(g.id)]
        ready = {
            "user": discord.bot_user(),
            "guilds": [{"id": str(guild.id), "unavailable": True} for guild in guilds],
            "session_id": secrets.token_hex(8),
            "resume_gateway_url": discord.gateway_url,
            "application": {"id": str(discord.bot_id), "flags": 0},
            "shard": shard.place,
        }
        shard.send("READY", ready)
        for guild in guilds:
            shard.send("GUILD_CREATE", guild.payload())
        self.shards.append(shard)
        return shard

    def _move_bot(self, wish):
        """Discord answers a join that it will not allow with nothing at all."""
        guild = self._discord.guilds[int(wish["guild_id"])]
        if wish["channel_id"] is None:
            guild.me.leave()
        elif channel := guild.channels.get(int(wish["channel_id"])):
            held = channel.permissions(guild.me)
            others = [m for m in guild.members.values() if m.voice_channel is channel]
            full = 0 < channel.user_limit <= len(set(others) - {guild.me})
            if held.connect and (not full or held.move_members):
                guild.me.join(channel)
