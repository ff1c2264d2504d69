"""Commands, buttons and forms: what is sent to the bot, and the rules for its answer."""

import asyncio
import secrets
import time
from dataclasses import dataclass

from tests.loopback.messages import EPHEMERAL, LOADING, Message, snowflake
from tests.loopback.refusals import Refusal, check_choices, check_modal, items_of
from tests.loopback.waiting import PATIENCE_S

COMMAND, COMPONENT, AUTOCOMPLETE, SUBMIT = 2, 3, 4, 5
_TYPES = {3: str, 4: int, 5: bool, 10: (int, float)}
_CHANNEL = 7


@dataclass
class Form:
    opened_by: "Interaction"
    modal: dict

    @property
    def fields(self):
        """What each text box starts with, by custom id."""
        return {
            box["custom_id"]: box.get("value", "") for box in items_of(self.modal["components"])
        }

    async def submit(self, *texts):
        """Types into the boxes in order; the rest keep what they had."""
        values = self.fields | dict(zip(self.fields, texts, strict=False))
        boxes = [{"type": 4, "custom_id": box, "value": text} for box, text in values.items()]
        data = {
            "custom_id": self.modal["custom_id"],
            "components": [{"type": 1, "components": boxes}],
        }
        by = self.opened_by
        return await Interaction(by.member, by.channel, SUBMIT, data, by.source).answer()


class Interaction:
    def __init__(self, member, channel, kind, data, source=None):
        self.id, self.token = snowflake(), secrets.token_hex(8)
        self.member, self.channel, self.source = member, channel, source
        self.original = None
        self.messages = []  # the answer and its follow-ups, private ones too
        self._discord = member.guild.discord
        self._sent_at = time.monotonic()
        self._acknowledged = asyncio.Event()
        self._answer = asyncio.get_running_loop().create_future()
        self._discord.interactions[self.token] = self
        payload = {
            "id": str(self.id),
            "type": kind,
            "token": self.token,
            "version": 1,
            "application_id": str(self._discord.bot_id),
            "attachment_size_limit": member.guild.file_bytes,
            "guild_id": str(member.guild.id),
            "channel": channel.payload(),
            "member": member.payload() | {"permissions": str(channel.permissions(member).value)},
            "app_permissions": str(channel.permissions(member.guild.me).value),
            "context": 0,
            "data": data,
        }
        if source:
            payload["message"] = source.payload()
        member.guild.dispatch("INTERACTION_CREATE", payload)

    @classmethod
    def command(cls, member, channel, text, given, focused=None):
        """Allows only what Discord's own form would, going by the commands that the bot synced."""
        name, *path = text.removeprefix("/").split()
        command = spec = _named(member.guild.discord.commands, name)
        needed = int(command.get("default_member_permissions") or 0)
        assert channel.permissions(member).value & needed == needed, f"{text} is hidden from them"
        for step in path:
            spec = _named(spec["options"], step)
        specs = spec.get("options", [])
        assert focused or all(one["name"] in given for one in specs if one.get("required"))
        options, channels = [], {}
        for key, value in given.items():
            option = _named(specs, key)
            if key == focused:
                assert option.get("autocomplete"), f"{key} has no autocomplete"
            elif option["type"] == _CHANNEL:
                assert value.kind in option["channel_types"]
                held = {"permissions": str(value.permissions(member).value)}
                channels[str(value.id)] = value.payload() | held
                value = str(value.id)
            else:
                _check_value(option, value)
            sent = {"name": key, "type": option["type"], "value": value}
            options.append(sent | {"focused": True} if key == focused else sent)
        for depth, step in enumerate(reversed(path)):
            options = [{"name": step, "type": 1 + depth, "options": options}]
        data = {"id": command["id"], "name": name, "type": 1, "options": options}
        kind = AUTOCOMPLETE if focused else COMMAND
        return cls(member, channel, kind, data | {"resolved": {"channels": channels}})

    @classmethod
    def context_menu(cls, member, name, message):
        data = {
            "id": _named(member.guild.discord.commands, name)["id"],
            "name": name,
            "type": 3,
            "target_id": str(message.id),
            "resolved": {"messages": {str(message.id): message.payload()}},
        }
        return cls(member, message.channel, COMMAND, data)

    @classmethod
    def component(cls, member, message, item, **extra):
        assert not item.get("disabled"), "It is greyed out"
        data = {"custom_id": item["custom_id"], "component_type": item["type"], **extra}
        return cls(member, message.channel, COMPONENT, data, message)

    async def answer(self):
        try:
            await asyncio.wait_for(self._acknowledged.wait(), self._discord.answer_within_s)
        except TimeoutError:
            raise AssertionError("The application did not respond in time") from None
        return await asyncio.wait_for(self._answer, max(PATIENCE_S, self._discord.answer_within_s))

    def acknowledge(self, body, files):
        if self._acknowledged.is_set():
            raise Refusal(400, 40060, "Interaction has already been acknowledged")
        if time.monotonic() - self._sent_at > self._discord.answer_within_s:
            raise Refusal(404, 10062, "Unknown interaction")
        data = body.get("data") or {}
        match body["type"]:
            case 4:
                self.original = self._add(data, files)
            case 5:
                self.original = Message(self.channel, flags=data.get("flags", 0) | LOADING)
                self._show(self.original)
            case 6:
                self.original = self.source
            case 7:
                self.original = self.edit(self.source, data, files)
            case 8:
                check_choices(data["choices"])
                self._settle({choice["name"]: choice["value"] for choice in data["choices"]})
            case 9:
                check_modal(data)
                self._settle(Form(self, data))
        self._acknowledged.set()
        resource = {"type": body["type"]}
        if body["type"] in (4, 7):
            resource["message"] = self.original.payload()
        return {"interaction": {"id": str(self.id), "type": 2}, "resource": resource}

    def follow_up(self, body, files):
        if not self._acknowledged.is_set():
            raise Refusal(404, 10015, "Unknown Webhook")
        if self.original and self.original.loading:
            # It replaces "thinking...", and keeps that message's audience whatever it asks for.
            flags = body.get("flags", 0) & ~EPHEMERAL
            return self.edit(self.original, body | {"flags": flags}, files)
        return self._add(body, files)

    def edit(self, message, body, files):
        message.write(body, files)
        message.edits += 1
        self._settle(message)
        return message

    def delete(self, message):
        for holder in (self.messages, self.channel.messages):
            if message in holder:
                holder.remove(message)
        if message is self.original:
            self.original = None

    def _add(self, body, files):
        message = Message(self.channel)
        message.write(body, files)
        self._show(message)
        self._settle(message)
        return message

    def _show(self, message):
        self.messages.append(message)
        if not message.ephemeral:
            self.channel.messages.append(message)

    def _settle(self, answer):
        if not self._answer.done():
            self._answer.set_result(answer)


def _named(things, name):
    found = [thing for thing in things if thing["name"] == name]
    assert found, f"The bot offers no {name!r}, only {[thing['name'] for thing in things]}"
    return found[0]


def _check_value(option, value):
    assert isinstance(value, _TYPES[option["type"]]), f"{option['name']} takes another type"
    if choices := option.get("choices"):
        assert value in [choice["value"] for choice in choices]
    if isinstance(value, str):
        assert option.get("min_length", 0) <= len(value) <= option.get("max_length", 6000)
    else:
        assert option.get("min_value", -(2**53)) <= value <= option.get("max_value", 2**53)
