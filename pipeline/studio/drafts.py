"""A stored song, and the forms that it is handed out in."""

from dataclasses import dataclass
from enum import StrEnum

from jamline.models import prosody
from jamline.models.errors import UserError
from jamline.models.songs.song import Song
from jamline.models.songs.text import as_chordpro, as_text
from jamline.pipeline.store import SongDraft


class SongFormat(StrEnum):
    TEXT = "txt"
    CHORDPRO = "cho"

    @classmethod
    def parse(cls, typed: str) -> "SongFormat":
        """By name, or by a file's ending."""
        name = "".join(prosody.words(typed))
        if name in ("cho", "chordpro", "chopro", "crd", "pro"):
            return cls.CHORDPRO
        if name in ("txt", "text"):
            return cls.TEXT
        raise UserError("A song is exported as txt or chordpro: choose one of those.")


@dataclass(frozen=True, slots=True)
class Draft:
    """One version of a song. Found only through a scope, like the record that it wraps."""

    record: SongDraft
    song: Song

    @classmethod
    def of(cls, record: SongDraft) -> "Draft":
        return cls(record, Song.model_validate(record.song))

    def export(self, kind: SongFormat) -> str:
        return as_text(self.song) if kind is SongFormat.TEXT else as_chordpro(self.song)

    @property
    def editable(self) -> str:
        """What to offer for `Studio.edit`: each section's words stand once."""
        return as_text(self.song, repeats=False)
