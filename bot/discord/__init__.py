"""The Discord bot: voice, commands and messages."""
