"""What the bot needs in a channel, and who may tell it what to do."""

import discord

from jamline.bot.discord.calls import Call, member_of
from jamline.models.errors import UserError
from jamline.pipeline.store import Session

Room = discord.VoiceChannel | discord.StageChannel
ChatChannel = Room | discord.TextChannel | discord.Thread

_NAMES = {
    "view_channel": "View Channel",
    "connect": "Connect",
    "send_messages": "Send Messages",
    "send_messages_in_threads": "Send Messages in Threads",
    "read_message_history": "Read Message History",
    "add_reactions": "Add Reactions",
    "attach_files": "Attach Files",
}
INVITED_WITH = discord.Permissions(**dict.fromkeys(_NAMES, True))


def missing(channel: ChatChannel, member: discord.Member, *needed: str) -> list[str]:
    """As Discord's settings name them. One that hides the rest is named alone."""
    is_orphan = isinstance(channel, discord.Thread) and channel.parent is None
    held = discord.Permissions.none() if is_orphan else channel.permissions_for(member)
    if not held.view_channel:
        return [_NAMES["view_channel"]]
    if isinstance(channel, Room) and not held.connect:
        return [_NAMES["connect"]]
    if "send_messages" in needed:
        sending = "send_messages" + "_in_threads" * isinstance(channel, discord.Thread)
        if not getattr(held, sending):
            return [_NAMES[sending]]
    return [_NAMES[name] for name in needed if name != "send_messages" and not getattr(held, name)]


def can(channel: ChatChannel, *needed: str) -> bool:
    return not missing(channel, channel.guild.me, *needed)


def require(channel: ChatChannel, *needed: str) -> None:
    if names := missing(channel, channel.guild.me, *needed):
        raise UserError(
            f"I need {' and '.join(names)} in {channel.name}: have a server manager allow"
            f" {'it' if len(names) == 1 else 'them'} under Edit Channel, Permissions."
        )


def require_may_post(call: Call, channel: ChatChannel) -> None:
    """Nobody may use the bot to write where they could not write themselves."""
    if missing(channel, member_of(call), "send_messages"):
        raise UserError(f"You cannot post in {channel.name}, so I will not post there for you.")


def joinable_room(call: Call) -> Room:
    """The caller's voice channel, if the bot can get in."""
    voice = member_of(call).voice
    if voice is None or (room := voice.channel) is None:
        raise UserError("Join a voice channel first, then run the command again.")
    require(room)
    me = room.guild.me
    is_full = 0 < room.user_limit <= len(room.voice_states.keys() - {me.id})
    if is_full and not room.permissions_for(me).move_members:
        raise UserError(f"{room.name} is full: raise its user limit by one so that I can join.")
    return room


def is_manager(call: Call) -> bool:
    return call.permissions.manage_guild or call.permissions.administrator


def require_manager(call: Call, deed: str) -> None:
    if not is_manager(call):
        raise UserError(f"Only someone with Manage Server can {deed}: ask one of them.")


def require_owner(call: Call, session: Session, deed: str) -> None:
    if call.user.id != session.starter_id and not is_manager(call):
        raise UserError(f"Only whoever started that jam, or a server manager, can {deed} it.")


def require_player(call: Call, session: Session) -> None:
    voice = member_of(call).voice
    is_there = voice and voice.channel and voice.channel.id == session.voice_channel_id
    if not (is_there or call.user.id == session.starter_id or is_manager(call)):
        raise UserError("That is for the people in the jam: join its voice channel first.")
