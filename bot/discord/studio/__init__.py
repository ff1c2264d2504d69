"""`/lyrics song` and `/lyrics cover`. Importing these modules adds their commands and buttons."""

from jamline.bot.discord.studio import covers, drafting, songs

__all__ = ["covers", "drafting", "songs"]
