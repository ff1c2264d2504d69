"""The slash command groups. Modules add their commands to these."""

from discord import app_commands

IN_SERVERS = app_commands.AppCommandContext(guild=True)
SERVER_INSTALL = app_commands.AppInstallationType(guild=True)


def _group(name: str, description: str) -> app_commands.Group:
    return app_commands.Group(
        name=name,
        description=description,
        allowed_contexts=IN_SERVERS,
        allowed_installs=SERVER_INSTALL,
    )


jam = _group("jam", "Play, and get lyric lines that fit")
lyrics = _group("lyrics", "Find, keep and build on the lines from your jams")
privacy = _group("privacy", "Choose what the bot hears and keeps of you")
