"""What the store hands back. Times within a session are seconds from its start."""

import math
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from pathlib import PurePath
from typing import Any, Generic, TypeVar

from jamline.models.hearing import Heard
from jamline.models.moods import Mood
from jamline.models.steering import Steering

Item = TypeVar("Item")
Voter = int | str  # a Discord user's id, or the name that a page or the command line goes by

LOCAL_SERVER = 0  # the command line's and the web page's
PAGE_SIZE = 10


@dataclass(frozen=True, slots=True)
class Session:
    """Found only through a scope, so holding one is the permission to read what it holds."""

    id: int
    server_id: int
    voice_channel_id: int | None
    channel_id: int | None  # where its lines are posted
    starter_id: int | None
    status_message_id: int | None
    name: str | None
    source: str | None  # the file that was listened to
    steering: Steering
    recording_key: str | None  # names the kept audio's folder
    started_at: datetime
    ended_at: datetime | None
    seconds: float  # to the end of its last stored clip
    shown: int  # how many lines
    former_channel_ids: frozenset[int] = frozenset()

    @property
    def channel_ids(self) -> frozenset[int]:
        """Everywhere that it has listened or posted."""
        return self.former_channel_ids.union(filter(None, (self.voice_channel_id, self.channel_id)))

    @property
    def recording(self) -> bool:
        """Whether the band asked for the mix to be kept."""
        return self.recording_key is not None

    @property
    def title(self) -> str:
        return self.name or (self.source and PurePath(self.source).stem) or f"Session {self.id}"


@dataclass(frozen=True, slots=True)
class Clip:
    start: float
    seconds: float
    heard: Heard
    take: int | None  # from 1; None between takes


@dataclass(frozen=True, slots=True)
class Take:
    """Music between two pauses, with the commonest mood and key and the median tempo."""

    number: int
    start: float
    end: float
    mood: Mood | None
    bpm: float | None
    key: str | None


class Origin(StrEnum):
    CLIP = "clip"
    MORE = "more"
    PLAYER = "player"


@dataclass(frozen=True, slots=True)
class Line:
    id: int
    session_id: int
    clip_id: int | None  # the clip that it was written for
    start: float  # of the music that it was shown for
    seconds: float  # the length of that music
    take: int | None
    text: str
    mood: Mood | None  # None only for a player's line that came before any music
    rank: int | None  # from 1, among the candidates written with it
    score: float | None
    shown: bool
    origin: Origin
    author_id: int | None
    message_id: int | None
    votes: int


class Which(StrEnum):
    SHOWN = "shown"
    VOTED = "voted"
    ALL = "all"


@dataclass(frozen=True, slots=True)
class LineFilter:
    which: Which = Which.SHOWN
    mood: Mood | None = None
    minute: int | None = None  # 3 is from 3:00 to 3:59
    take: int | None = None


@dataclass(frozen=True, slots=True)
class Page(Generic[Item]):
    items: tuple[Item, ...]
    number: int  # from 1; a page past the end gives the last
    total: int
    size: int

    @property
    def pages(self) -> int:
        return max(1, math.ceil(self.total / self.size))


@dataclass(frozen=True, slots=True)
class Mark:
    id: int
    session_id: int
    at: float
    note: str
    author_id: int | None


@dataclass(frozen=True, slots=True)
class ServerSettings:
    steering: Steering = field(default_factory=Steering)
    swearing: bool = False
    record: bool = False
    retention_days: int | None = None  # None keeps sessions until they are deleted
    soundchecked: bool = False
    removed_at: datetime | None = None

    @property
    def default_steering(self) -> Steering:
        """What a new jam starts from."""
        return self.steering.model_copy(update={"swearing": self.swearing})


@dataclass(frozen=True, slots=True)
class SongDraft:
    """One version of a song."""

    id: int
    server_id: int
    session_id: int | None
    channel_id: int | None
    author_id: int | None  # who began it
    version: int  # from 1
    versions: int  # how many there are
    title: str
    song: dict[str, Any]
    note: str  # what this version changed
    created_at: datetime  # of this version


@dataclass(frozen=True, slots=True)
class Forgotten:
    votes: int
    lines: int
    marks: int
    recordings: int


@dataclass(frozen=True, slots=True)
class Swept:
    sessions: int
    drafts: int
    servers: int
    recordings: int
