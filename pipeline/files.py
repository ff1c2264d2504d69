"""Files and folders: private ones of our own, and those that people name."""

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


# Path's own tests raise where a folder is closed to us or a name is too long. These say no, and
# leave it to the read or write that follows to give the reason.
is_file, is_folder = os.path.isfile, os.path.isdir
