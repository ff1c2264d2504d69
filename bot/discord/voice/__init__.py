"""Hears a Discord voice channel."""

from jamline.bot.discord.voice.listener import Listener
from jamline.bot.discord.voice.notices import Notice

__all__ = ["Listener", "Notice"]
