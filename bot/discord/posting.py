"""Messages to a channel: always silent, never with a preview, and never twice."""

import secrets
from collections.abc import Sequence
from typing import Any

import discord

from jamline.bot.discord.background import DISCORD_ERRORS, Background
from jamline.bot.discord.budget import Extra, RequestBudget
from jamline.bot.discord.calls import Attachment, attached
from jamline.bot.discord.permissions import ChatChannel, can
from jamline.bot.discord.wording import THUMBS_UP
from jamline.pipeline.jam_keeper import patiently
from jamline.pipeline.store import Line, Store

REFUSED = (discord.Forbidden, discord.NotFound)


async def post(
    channel: ChatChannel,
    content: str,
    *,
    view: discord.ui.View | None = None,
    files: Sequence[Attachment] = (),
) -> discord.Message:
    # Discord may post a message and still answer 500. It knows a retry by its nonce.
    message: dict[str, Any] = {"nonce": secrets.token_hex(12), "view": view}
    files = files if can(channel, "attach_files") else ()

    async def send() -> discord.Message:
        return await channel.send(
            content, files=attached(files), silent=True, suppress_embeds=True, **message
        )

    try:
        return await send()
    except REFUSED:
        raise
    except DISCORD_ERRORS:  # discord.py has retried server errors, but not a broken connection
        return await send()


class Ballots:
    """Makes a posted line ready for votes, without holding up the next one."""

    def __init__(self, store: Store, budget: RequestBudget, background: Background) -> None:
        self._store = store
        self._budget = budget
        self._background = background

    def open(self, line: Line, message: discord.Message) -> None:
        self._background.start(self._open(line, message))

    async def _open(self, line: Line, message: discord.Message) -> None:
        await patiently(lambda: self._store.lines.set_message(line, message.id))
        assert isinstance(message.channel, ChatChannel)
        may_react = can(message.channel, "add_reactions", "read_message_history")
        if may_react and self._budget.allows(Extra.REACTION):
            await message.add_reaction(THUMBS_UP)
