"""The REST routes that the bot uses. A handler returns the JSON to send, or None."""

import json

from tests.loopback.guilds import LONG_AGO
from tests.loopback.messages import Message, snowflake
from tests.loopback.refusals import Refusal, check_command, require


async def _read(request):
    if request.content_type != "multipart/form-data":
        return await request.json(), {}
    body, files = {}, {}
    async for part in await request.multipart():
        if part.name == "payload_json":
            body = json.loads(await part.text())
        else:
            files[part.filename] = bytes(await part.read())
    return body, files


class Rest:
    def __init__(self, discord):
        self._discord = discord
        self._by_nonce = {}

    def add_to(self, router):
        message = "/channels/{channel}/messages/{message}"
        hook = "/webhooks/{application}/{token}"
        for route, handler in {
            "GET /users/@me": self.me,
            "GET /oauth2/applications/@me": self.application,
            "GET /gateway/bot": self.gateway,
            "GET /applications/{application}/commands": self.commands,
            "PUT /applications/{application}/commands": self.sync,
            "GET /channels/{channel}": self.channel,
            "GET /channels/{channel}/thread-members/{user}": self.thread_member,
            "GET /channels/{channel}/messages": self.history,
            "POST /channels/{channel}/messages": self.post,
            f"GET {message}": self.fetch,
            f"PATCH {message}": self.edit,
            f"DELETE {message}": self.delete,
            f"PUT {message}/reactions/{{emoji}}/@me": self.react,
            f"GET {message}/reactions/{{emoji}}": self.reactors,
            "POST /interactions/{id}/{token}/callback": self.acknowledge,
            f"POST {hook}": self.follow_up,
            f"GET {hook}/messages/{{message}}": self.fetch_answer,
            f"PATCH {hook}/messages/{{message}}": self.edit_answer,
            f"DELETE {hook}/messages/{{message}}": self.delete_answer,
        }.items():
            method, path = route.split()
            router.add_route(method, f"/api/v10{path}", handler)

    async def me(self, request):
        return self._discord.bot_user()

    async def application(self, request):
        return {
            "id": str(self._discord.bot_id),
            "name": "jamline",
            "description": "",
            "icon": None,
            "bot_public": False,
            "bot_require_code_grant": False,
            "owner": self._discord.bot_user(),
            "verify_key": "",
        }

    async def gateway(self, request):
        discord = self._discord
        limit = {"total": 1000, "remaining": 999, "reset_after": 0, "max_concurrency": 1}
        return {"url": discord.gateway_url, "shards": discord.shards, "session_start_limit": limit}

    async def commands(self, request):
        return self._discord.commands

    async def sync(self, request):
        commands = await request.json()
        for command in commands:
            check_command(command)
        owned = {"application_id": str(self._discord.bot_id), "description": ""}
        self._discord.commands = [owned | one | {"id": str(snowflake())} for one in commands]
        return self._discord.commands

    async def channel(self, request):
        return self._channel(request).payload()

    async def thread_member(self, request):
        thread, user = self._channel(request), request.match_info["user"]
        if int(user) not in thread.invited:
            raise Refusal(404, 10007, "Unknown Member")
        return {"id": str(thread.id), "user_id": user, "join_timestamp": LONG_AGO, "flags": 0}

    async def history(self, request):
        channel, query = self._channel(request), request.query
        if not channel.permissions(channel.guild.me).read_message_history:
            return []
        limit = int(query.get("limit", 50))
        require(limit <= 100, "limit is over 100")
        after, before = int(query.get("after", 0)), int(query.get("before", 2**64))
        found = [message for message in channel.messages if after < message.id < before]
        page = found[:limit] if "after" in query else found[-limit:]
        return [message.payload() for message in reversed(page)]

    async def post(self, request):
        channel = self._channel(request)
        body, files = await _read(request)
        channel.demand("send_messages_in_threads" if channel.parent else "send_messages")
        channel.demand(*["embed_links"] * bool(body.get("embeds")), *["attach_files"] * bool(files))
        nonce = body.get("nonce")
        require(len(nonce or "") <= 25, "nonce is too long")
        if body.get("enforce_nonce") and nonce in self._by_nonce:
            return self._by_nonce[nonce].payload()
        message = Message(channel)
        message.write(body, files)
        channel.messages.append(message)
        self._by_nonce[nonce] = message
        return message.payload()

    async def fetch(self, request):
        return self._message(request, "read_message_history").payload()

    async def edit(self, request):
        message = self._message(request)
        message.write(*await _read(request))
        message.edits += 1
        return message.payload()

    async def delete(self, request):
        message = self._message(request)
        message.channel.messages.remove(message)

    async def react(self, request):
        message = self._message(request, "add_reactions", "read_message_history")
        message.channel.guild.me.react(message, request.match_info["emoji"])

    async def reactors(self, request):
        message, query = self._message(request, "read_message_history"), request.query
        users = message.reactions.get((request.match_info["emoji"], query.get("type") == "1"), [])
        later = sorted(user for user in users if user > int(query.get("after", 0)))
        members = message.channel.guild.members
        return [members[user].user() for user in later[: int(query.get("limit", 25))]]

    async def acknowledge(self, request):
        return self._interaction(request).acknowledge(*await _read(request))

    async def follow_up(self, request):
        return self._interaction(request).follow_up(*await _read(request)).payload()

    async def fetch_answer(self, request):
        return self._answer(request).payload()

    async def edit_answer(self, request):
        answer = self._answer(request)
        return self._interaction(request).edit(answer, *await _read(request)).payload()

    async def delete_answer(self, request):
        self._interaction(request).delete(self._answer(request))

    def _channel(self, request):
        for guild in self._discord.guilds.values():
            if channel := guild.channels.get(int(request.match_info["channel"])):
                if not guild.has_bot:
                    raise Refusal(403, 50001, "Missing Access")
                channel.demand()
                return channel
        raise Refusal(404, 10003, "Unknown Channel")

    def _message(self, request, *permissions):
        channel = self._channel(request)
        channel.demand(*permissions)
        return _find(channel.messages, request.match_info["message"])

    def _interaction(self, request):
        return self._discord.interactions[request.match_info["token"]]

    def _answer(self, request):
        interaction, wanted = self._interaction(request), request.match_info["message"]
        if wanted == "@original" and interaction.original:
            return interaction.original
        return _find(interaction.messages, wanted)


def _find(messages, wanted):
    for message in reversed(messages):
        if str(message.id) == wanted:
            return message
    raise Refusal(404, 10008, "Unknown Message")
