"""What an export holds, whatever its format."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Self, TypeVar

from jamline.models.content import is_allowed
from jamline.pipeline.store import Clip, Line, Mark, Session, Take

Entry = Take | Clip | Mark | Line
Kind = TypeVar("Kind", Take, Clip, Mark, Line)


def start_of(entry: Entry) -> float:
    return entry.at if isinstance(entry, Mark) else entry.start


def _may_leave(text: str) -> bool:
    # Checked again here, since the rules may have grown after the text was stored.
    return is_allowed(text, swearing=True)


def title_of(session: Session) -> str:
    return session.title if _may_leave(session.title) else f"Session {session.id}"


@dataclass(frozen=True, slots=True)
class Sheet:
    session: Session
    title: str
    entries: tuple[Entry, ...]  # in time order

    @classmethod
    def gather(cls, session: Session, entries: Iterable[Entry]) -> Self:
        kept = (
            replace(each, note="") if isinstance(each, Mark) and not _may_leave(each.note) else each
            for each in entries
            if not isinstance(each, Line) or _may_leave(each.text)
        )
        return cls(session, title_of(session), tuple(sorted(kept, key=start_of)))

    def all(self, kind: type[Kind]) -> list[Kind]:
        return [entry for entry in self.entries if isinstance(entry, kind)]

    def halves(self) -> tuple[Self, Self]:
        middle = len(self.entries) // 2
        first, second = self.entries[:middle], self.entries[middle:]
        return replace(self, entries=first), replace(self, entries=second)


def mark_label(mark: Mark) -> str:
    return f"Mark: {mark.note}" if mark.note else "Mark"


def take_label(take: Take) -> str:
    tempo = take.bpm and f"{take.bpm:.0f} bpm"
    return " · ".join(
        str(part) for part in (f"Take {take.number}", take.mood, tempo, take.key) if part
    )


def line_details(line: Line) -> str:
    """The small print beside a line."""
    parts = (
        "by a player" if line.origin == "player" else line.mood,
        line.votes and f"{line.votes} vote{'s' * (line.votes != 1)}",
        not line.shown and "not shown",
    )
    return ", ".join(str(part) for part in parts if part)
