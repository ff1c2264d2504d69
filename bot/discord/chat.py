"""Where one jam speaks, and what it does when that place is closed to it."""

import contextlib
import logging
from collections.abc import Sequence

import discord

from jamline.bot.discord.audience import is_open_to
from jamline.bot.discord.background import DISCORD_ERRORS
from jamline.bot.discord.calls import Attachment, Call, reply
from jamline.bot.discord.permissions import ChatChannel, Room, can
from jamline.bot.discord.posting import REFUSED, post

log = logging.getLogger(__name__)

CAME_HERE = "I can no longer post where this jam began, so its lines go on here."
SHUT_OUT = (
    "I can no longer post this jam's lines: give me Send Messages in its channel again."
    " I am still saving them, and `/lyrics session` shows them."
)


class Chat:
    def __init__(self, client: discord.Client, channel: ChatChannel, room: Room) -> None:
        self.channel, self.room = channel, room
        self.last_call: Call | None = None  # a way to reach the band when no channel is left
        self._client = client
        self._said_shut_out = False

    async def say(
        self,
        content: str,
        *,
        view: discord.ui.View | None = None,
        files: Sequence[Attachment] = (),
    ) -> discord.Message | None:
        """None if it could not be posted. It may change `channel` to the voice channel's chat."""
        self.channel, self.room = self._fresh(self.channel), self._fresh_room()
        try:
            if can(self.channel, "send_messages"):
                with contextlib.suppress(*REFUSED):
                    message = await post(self.channel, content, view=view, files=files)
                    self._said_shut_out = False
                    return message
            # Lines that were meant for a private channel must not spill into a wider one.
            may_move = self.channel != self.room and is_open_to(self.channel, self.room)
            if may_move and await self.tell_room(CAME_HERE):
                self.channel = self.room
                return await self.say(content, view=view, files=files)
            await self._say_shut_out()
        except DISCORD_ERRORS as error:
            log.warning("Could not post in channel %d: %s", self.channel.id, error)
        return None

    async def tell_room(self, content: str) -> bool:
        """Says something in the voice channel's own chat, wherever the lines go."""
        if can(room := self._fresh_room(), "send_messages"):
            with contextlib.suppress(*DISCORD_ERRORS):
                await post(room, content)
                return True
        return False

    async def _say_shut_out(self) -> None:
        if self._said_shut_out:
            return
        self._said_shut_out = True
        log.warning("Cannot post in channel %d", self.channel.id)
        if not await self.tell_room(SHUT_OUT) and self.last_call:
            await reply(self.last_call, SHUT_OUT, private=True)

    def _fresh(self, channel: ChatChannel) -> ChatChannel:
        """A new gateway session replaces every channel object. A deleted one keeps its last."""
        current = self._client.get_channel(channel.id)
        return current if isinstance(current, ChatChannel) else channel

    def _fresh_room(self) -> Room:
        room = self._fresh(self.room)
        assert isinstance(room, Room)
        return room
