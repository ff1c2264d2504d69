"""What a band should be told about the bot's hearing."""

from enum import Enum


class Notice(Enum):
    INTERRUPTED = "I can't hear the channel just now. Keep playing: I'm reconnecting."
    RESTORED = "I can hear you again."
    MOVED = "I was moved to another voice channel."
    DEAFENED = "I've been deafened and hear nothing. Right-click me and untick Server Deafen."
    UNDEAFENED = "I'm no longer deafened, and can hear you again."
    KICKED = "I was disconnected from the voice channel. `/jam start` brings me back."
    LOST = "I lost the voice connection and couldn't get it back. Try `/jam start` again."
