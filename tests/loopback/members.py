"""What a person can do in a server."""

import asyncio

from tests.loopback.interactions import Interaction
from tests.loopback.messages import snowflake
from tests.loopback.voice import Network, encode


class Member:
    def __init__(self, guild, name, *, manager=False, bot=False, user_id=None):
        self.id = user_id or snowflake()
        self.guild, self.name, self.manager, self.bot = guild, name, manager, bot
        self.voice_channel = None
        self.deaf = False
        self.network = Network()
        self.player = None  # while in voice
        guild.members[self.id] = self

    def join(self, channel=None):
        """Enters voice. On `guild.me`, this is a moderator moving the bot."""
        self._move(channel or self.guild.room)

    def leave(self):
        """Leaves voice. On `guild.me`, this is a moderator disconnecting the bot."""
        if self.voice_channel:
            self._move(None)

    async def play(self, samples):
        """Sends mono 48 kHz samples in real time, once the bot is there to hear them."""
        packets = await asyncio.to_thread(encode, samples)
        await self.guild.discord.voice.settled(self.voice_channel.id)
        await self.player.play(packets)

    def deafen(self, deaf=True):
        self.deaf = deaf
        self.guild.dispatch("VOICE_STATE_UPDATE", self.voice_state())

    async def run(self, command, /, *, where=None, **options):
        """As in `run("/jam start", genre="rock")`. Returns the answer: a Message or a Form."""
        return await Interaction.command(self, self._here(where), command, options).answer()

    async def complete(self, command, option, typed="", /, *, where=None, **options):
        """What autocomplete offers, as a dict from label to value."""
        options[option] = typed
        return await Interaction.command(self, self._here(where), command, options, option).answer()

    async def use_menu(self, name, message):
        """Picks an entry of a message's Apps menu."""
        return await Interaction.context_menu(self, name, message).answer()

    async def press(self, message, label):
        return await Interaction.component(self, message, message.buttons[label]).answer()

    async def choose(self, message, *labels, menu=0):
        item = message.menus[menu]
        values = {option["label"]: option["value"] for option in item["options"]}
        chosen = [values[label] for label in labels]
        return await Interaction.component(self, message, item, values=chosen).answer()

    def react(self, message, emoji="👍", burst=False):
        users = message.reactions.setdefault((emoji, burst), [])
        if self.id not in users:
            users.append(self.id)
            self._reacted("ADD", message, emoji, burst, member=self.payload())

    def unreact(self, message, emoji="👍", burst=False):
        message.reactions[emoji, burst].remove(self.id)
        self._reacted("REMOVE", message, emoji, burst)

    def clear_reactions(self, message):
        message.reactions.clear()
        self.guild.dispatch("MESSAGE_REACTION_REMOVE_ALL", self._place(message))

    def delete(self, message):
        message.channel.messages.remove(message)

    def user(self):
        return {
            "id": str(self.id),
            "username": self.name,
            "discriminator": "0",
            "avatar": None,
            "bot": self.bot,
        }

    def payload(self):
        return {"user": self.user(), "roles": [], "flags": 0}

    def voice_state(self):
        return {
            "guild_id": str(self.guild.id),
            "channel_id": self.voice_channel and str(self.voice_channel.id),
            "user_id": str(self.id),
            "session_id": f"voice-{self.id}",
            "deaf": self.deaf,
            "member": self.payload(),
        }

    def _here(self, where):
        return where or self.voice_channel or self.guild.general

    def _move(self, channel):
        self.voice_channel = channel
        self.guild.dispatch("VOICE_STATE_UPDATE", self.voice_state())
        self.guild.discord.moved(self)

    def _place(self, message):
        return {
            "guild_id": str(self.guild.id),
            "channel_id": str(message.channel.id),
            "message_id": str(message.id),
        }

    def _reacted(self, change, message, emoji, burst, **extra):
        if change == "ADD":
            extra["message_author_id"] = str(self.guild.me.id)
        reaction = {"emoji": {"id": None, "name": emoji}, "burst": burst, "type": int(burst)}
        self.guild.dispatch(
            f"MESSAGE_REACTION_{change}",
            self._place(message) | reaction | {"user_id": str(self.id)} | extra,
        )
