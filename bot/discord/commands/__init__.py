"""Every command. Importing a module adds its commands to their group."""

from typing import Any

from discord import app_commands

from jamline.bot.discord import groups, studio
from jamline.bot.discord.commands import (
    cards,
    controls,
    finding,
    keeping,
    page,
    privacy,
    sessions,
    settings,
    starting,
    writing,
)

__all__ = [
    "COMMANDS",
    "controls",
    "finding",
    "keeping",
    "page",
    "privacy",
    "sessions",
    "starting",
    "studio",
]

COMMANDS: list[
    app_commands.Group | app_commands.Command[Any, ..., Any] | app_commands.ContextMenu
] = [
    groups.jam,
    groups.lyrics,
    groups.privacy,
    settings.settings,
    writing.more_menu,
    writing.next_menu,
    cards.play_menu,
]
