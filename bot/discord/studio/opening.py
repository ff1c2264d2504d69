"""Finds the songs that a member may see, and decides who else may see the answer."""

import discord
from discord import app_commands

from jamline.bot.discord.audience import Viewer, viewer_of
from jamline.bot.discord.calls import Call, guild_of
from jamline.bot.discord.choosing import MOST_CHOICES
from jamline.bot.discord.text import dotted, shorten
from jamline.models.moods import Mood
from jamline.pipeline.studio import Asker, Draft, Studio

MOODS = [app_commands.Choice(name=mood.value, value=mood.value) for mood in Mood]


def studio_of(call: Call) -> Studio:
    return Studio(call.client.store, call.client.worker)


def asker_of(call: Call) -> Asker:
    """A public thread's songs belong to its channel, so that they outlast the thread."""
    home = call.channel_id
    if isinstance(call.channel, discord.Thread) and not call.channel.is_private():
        home = call.channel.parent_id
    return Asker(guild_of(call).id, home, call.user.id)


async def is_private(call: Call, viewer: Viewer, draft: Draft) -> bool:
    """Whether someone in this channel might not be allowed to see the song."""
    record = draft.record
    if record.channel_id in viewer.hidden_here:
        return True
    if record.session_id is None:
        return False
    return viewer.in_private(await call.client.store.sessions.get(viewer.scope, record.session_id))


async def open_draft(call: Call, song_id: str, version: str | None = None) -> tuple[Draft, bool]:
    """The song that a control names, and whether answers about it must be private."""
    viewer = await viewer_of(call)
    draft = await studio_of(call).get(viewer.scope, int(song_id), int(version) if version else None)
    return draft, await is_private(call, viewer, draft)


async def songs(call: Call, typed: str) -> list[app_commands.Choice[str]]:
    scope = (await viewer_of(call)).scope
    found = await call.client.store.drafts.page(scope, matching=typed, size=MOST_CHOICES)
    return [
        app_commands.Choice(
            name=dotted(shorten(one.title, 70), f"song {one.id}"), value=str(one.id)
        )
        for one in found.items
    ]
