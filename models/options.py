"""Settings, from the environment or a .env file."""

import os
from pathlib import Path
from typing import Literal

from pydantic import SecretStr, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict


def from_home(path: Path) -> Path:
    """No shell expands the ~ in a .env file. Path's own way fails on a name such as ~jams."""
    return Path(os.path.expanduser(path)).absolute()  # noqa: PTH111


class EnvSettings(BaseSettings):
    """Each field is read from JAMLINE_ and its name."""

    model_config = SettingsConfigDict(
        env_prefix="JAMLINE_",
        env_file=".env",
        env_file_encoding="utf-8-sig",  # Notepad may start the file with a byte order mark
        env_ignore_empty=True,
        extra="ignore",
        hide_input_in_errors=True,
    )

    @field_validator("*")
    @classmethod
    def _from_home(cls, value: object) -> object:
        return from_home(value) if isinstance(value, Path) else value


class ModelOptions(EnvSettings):
    models_dir: Path | None = None  # base models, in place of Hugging Face
    lyricjam_dir: Path | None = None  # the result of `jamline train lyricjam`
    bert_ranker_dir: Path | None = None  # ranks the lines of the paper's engines
    songs_adapter: Path | None = None  # the result of `jamline train songs`
    cover_model: str | None = None  # a diffusers text-to-image model, by name or folder
    chat_url: str | None = None
    chat_model: str = ""
    chat_key: SecretStr | None = None
    chat_seconds: float = 5  # then the local lyricist takes over
    device: Literal["auto", "cpu", "cuda"] = "auto"
