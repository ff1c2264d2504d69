"""The host's settings, from the environment or a .env file."""

from pathlib import Path

import sqlalchemy as sa
from platformdirs import user_data_path
from pydantic import Field, SecretStr

from jamline.models.options import EnvSettings


def sqlite_url(file: Path) -> str:
    return sa.URL.create("sqlite", database=str(file)).render_as_string()


def misnamed_env() -> str | None:
    """What to do, if Notepad has added an ending that Windows then hides."""
    if Path(".env.txt").is_file() and not Path(".env").is_file():
        return "Your settings were saved as .env.txt, which is not read: rename it to .env."
    return None


class Settings(EnvSettings):
    """Addresses are secrets too, since they may hold a password."""

    discord_token: SecretStr | None = Field(default=None, validation_alias="DISCORD_TOKEN")
    data_dir: Path = Field(default_factory=lambda: user_data_path("jamline", appauthor=False))
    database_url: SecretStr | None = None  # None: an SQLite file in the data folder
    nats_url: SecretStr | None = None  # None: a worker in a child process
    threads: int | None = Field(default=None, ge=1)  # None: chosen from the number of cores
    low_priority: bool = True  # the models yield to other programs, such as a DAW
    low_memory: bool = False  # one worker process at a time
    hang_seconds: float = Field(default=60, gt=0)  # before a worker is replaced
    metrics_port: int | None = Field(default=None, ge=1, le=65535)  # None: no such pages
    metrics_host: str = "127.0.0.1"

    @property
    def database(self) -> str:
        if self.database_url is None:
            return sqlite_url(self.data_dir / "jamline.db")
        return self.database_url.get_secret_value()
