"""Answering a command, a button or a form: in time, and to the right audience."""

import asyncio
import contextlib
import io
import logging
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

import discord

from jamline.bot.discord.text import plain
from jamline.models.errors import UserError

if TYPE_CHECKING:
    from jamline.bot.discord.client import JamBot

log = logging.getLogger(__name__)

Call: TypeAlias = discord.Interaction["JamBot"]
Attachment = tuple[str, bytes]  # a file's name and content

_PATIENCE_S = 1.5  # Discord waits 3 s, and the network takes some of that


def guild_of(call: Call) -> discord.Guild:
    assert call.guild is not None  # the commands exist only in servers
    return call.guild


def member_of(call: Call) -> discord.Member:
    assert isinstance(call.user, discord.Member)
    return call.user


def keep_alive(call: Call) -> None:
    """Tells Discord to wait if the answer is slow, so that no command has to guess that it is."""

    async def later() -> None:
        await asyncio.sleep(_PATIENCE_S)
        with contextlib.suppress(discord.HTTPException):
            await (_hold(call) if call.message else think(call, private=True))

    call.extras["keep_alive"] = asyncio.create_task(later())


async def think(call: Call, *, private: bool) -> None:
    """Shows "thinking..." until the reply."""
    async with _turn(call):
        if not call.response.is_done():
            await call.response.defer(ephemeral=private, thinking=True)
            call.extras["thinking_privately"] = private


async def reply(
    call: Call,
    content: str,
    *,
    private: bool,
    view: discord.ui.View | None = None,
    files: Sequence[Attachment] = (),
) -> None:
    """Answers, or adds to the answer. Anyone's words in `content` must have been made `plain`."""
    message: dict[str, Any] = {
        "content": content,
        "ephemeral": private,
        "silent": True,
        "suppress_embeds": True,
        "view": view or discord.utils.MISSING,
        "files": attached(files) or discord.utils.MISSING,
    }
    async with _turn(call):
        if not call.response.is_done():
            await call.response.send_message(**message)
            return
        # A reply takes the place of "thinking...", and would take its audience too.
        if call.extras.pop("thinking_privately", private) != private:
            await call.delete_original_response()
        await call.followup.send(**message)


async def update(call: Call, content: str, *, private: bool, view: discord.ui.View | None) -> None:
    """Rewrites the message whose button was pressed, unless that would show too many people."""
    async with _turn(call):
        pressed = call.message
        if pressed and (pressed.flags.ephemeral or not private):
            if not call.response.is_done():
                await call.response.edit_message(content=content, view=view, suppress_embeds=True)
                return
            if call.response.type is discord.InteractionResponseType.deferred_message_update:
                await call.edit_original_response(content=content, view=view)
                return
    await reply(call, content, private=private, view=view)


async def explain(call: Call, error: BaseException) -> None:
    if isinstance(error, discord.app_commands.CommandInvokeError):
        error = error.original
    if isinstance(error, UserError):
        sentence = plain(str(error))
    else:
        log.error("A command failed", exc_info=error)
        sentence = "That went wrong on my side: try again, and tell the bot's host if it goes on."
    try:
        await reply(call, sentence, private=True)
    except discord.HTTPException as refusal:
        log.warning("Could not answer a command: %s", refusal)


def attached(files: Sequence[Attachment]) -> list[discord.File]:
    return [discord.File(io.BytesIO(data), name) for name, data in files]


async def _hold(call: Call) -> None:
    """Acknowledges a button unseen, which leaves both `update` and `reply` open."""
    async with _turn(call):
        if not call.response.is_done():
            await call.response.defer()


def _turn(call: Call) -> asyncio.Lock:
    lock: asyncio.Lock = call.extras.setdefault("turn", asyncio.Lock())
    return lock
