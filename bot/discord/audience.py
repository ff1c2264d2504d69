"""Who may see a session: whoever can see the channels that it was played and posted in."""

import json
from dataclasses import dataclass

import discord
from discord.abc import GuildChannel

from jamline.bot.discord.calls import Call, guild_of, member_of
from jamline.pipeline.store import Line, Scope, Session, Store


@dataclass(frozen=True, slots=True)
class Viewer:
    scope: Scope
    here: int | None  # the channel that they are calling from
    hidden_here: frozenset[int]  # channels that they can see, and someone else here might not

    def in_private(self, session: Session | None = None, *, sound: bool = False) -> bool:
        """Whether a reply is for the caller alone: about a session, or else about all of them.

        A band that posts a private room's lines in a wider channel has not shared its `sound`.
        """
        if session is None:
            return bool(self.hidden_here)
        return (sound or session.channel_id != self.here) and bool(
            session.channel_ids & self.hidden_here
        )


async def viewer_of(call: Call) -> Viewer:
    guild, member, store = guild_of(call), member_of(call), call.client.store
    heirs = await Heirs(store, guild.id).read()
    seen, hidden = set[int](), set[int]()
    for channel_id in await store.sessions.channels(guild.id):
        stand_in = _stand_in(guild, channel_id, heirs)
        if channel_id == call.channel_id or stand_in == guild:
            seen.add(channel_id)
        elif await _can_see(member, stand_in):
            seen.add(channel_id)
            if not is_open_to(stand_in, call.channel):
                hidden.add(channel_id)
    return Viewer(Scope.member(guild.id, seen), call.channel_id, frozenset(hidden))


async def find_session(call: Call, typed: str | None) -> tuple[Session, Viewer]:
    """By name or number, among those that the caller may see; the latest for None."""
    viewer = await viewer_of(call)
    return await call.client.store.sessions.find(viewer.scope, typed), viewer


async def find_line(call: Call, line_id: int) -> tuple[Line, Session, Viewer]:
    store, viewer = call.client.store, await viewer_of(call)
    line = await store.lines.get(viewer.scope, line_id)
    return line, await store.sessions.get(viewer.scope, line.session_id), viewer


def is_open_to(channel: object, here: object) -> bool:
    """Whether everyone who can read `here` can surely read the channel too."""
    if channel is not None and channel == here:
        return True
    if isinstance(channel, discord.Thread) and not channel.is_private():
        channel = channel.parent
    if isinstance(here, discord.Thread):
        here = here.parent
    if not isinstance(channel, GuildChannel):
        return False
    return is_public(channel) or (isinstance(here, GuildChannel) and _same_readers(channel, here))


def is_public(channel: GuildChannel) -> bool:
    anyone_barred = any(deny for _, deny in _bars(channel, _needed(channel)).values())
    return _can_read(channel, channel.guild.default_role) and not anyone_barred


class Heirs:
    """Whose audience a channel's sessions take once Discord no longer lists it.

    An archived or deleted public thread's go to its parent. A deleted public channel's go to the
    whole server. With no heir, only administrators see them.
    """

    def __init__(self, store: Store, guild_id: int) -> None:
        self._notes = store.notes
        self._key = f"heirs:{guild_id}"

    async def read(self) -> dict[int, int]:
        return dict(json.loads(await self._notes.get(self._key) or "[]"))

    async def name(self, channel_id: int, heir_id: int) -> None:
        heirs = await self.read() | {channel_id: heir_id}
        await self._notes.set(self._key, json.dumps(list(heirs.items())))

    async def forget(self) -> None:
        if await self.read():
            await self._notes.set(self._key, "[]")


def _stand_in(
    guild: discord.Guild, channel_id: int, heirs: dict[int, int]
) -> discord.Guild | GuildChannel | discord.Thread | None:
    """The place whose permissions decide for this channel."""
    if channel_id == guild.id:
        return guild
    channel = guild.get_channel_or_thread(channel_id)
    if isinstance(channel, discord.Thread) and not channel.is_private():
        return channel.parent
    if channel is None and channel_id in heirs:
        return _stand_in(guild, heirs[channel_id], heirs)
    return channel


async def _can_see(member: discord.Member, place: object) -> bool:
    if member.guild_permissions.administrator:
        return True
    if isinstance(place, discord.Thread) and place.parent and _can_read(place.parent, member):
        try:
            return place.permissions_for(member).manage_threads or bool(
                await place.fetch_member(member.id)
            )
        except (discord.NotFound, discord.Forbidden):
            return False
    return isinstance(place, GuildChannel) and _can_read(place, member)


def _needed(channel: GuildChannel) -> int:
    """A voice channel's chat is closed to those who cannot connect."""
    is_voice = isinstance(channel, discord.VoiceChannel)
    return discord.Permissions(view_channel=True, connect=is_voice).value


def _can_read(channel: GuildChannel, who: discord.Member | discord.Role) -> bool:
    return channel.permissions_for(who).value & _needed(channel) == _needed(channel)


def _bars(channel: GuildChannel, needed: int) -> dict[int, tuple[int, int]]:
    """The overwrites that bear on who can read it, as allowed and denied bits."""
    bars = {
        target.id: (allow.value & needed, deny.value & needed)
        for target, overwrite in channel.overwrites.items()
        for allow, deny in [overwrite.pair()]
    }
    return {target: bits for target, bits in bars.items() if any(bits)}


def _same_readers(channel: GuildChannel, here: GuildChannel) -> bool:
    needed = _needed(channel)
    return _needed(here) & needed == needed and _bars(channel, needed) == _bars(here, needed)
