"""Files and folders that only their owner can read."""

import os
from pathlib import Path
from typing import BinaryIO


def make_private_folder(folder: Path) -> None:
    """Folders that exist already are someone's choice, and keep their permissions."""
    if not folder.is_dir():
        make_private_folder(folder.parent)
        folder.mkdir(mode=0o700, exist_ok=True)


def create_private_file(path: Path) -> BinaryIO:
    """Unbuffered, so that what was written outlives a crash. Never replaces a file."""
    make_private_folder(path.parent)
    return open(path, "xb", buffering=0, opener=lambda name, flags: os.open(name, flags, 0o600))
