"""What a jam tells its front ends."""

import asyncio
from collections import deque
from dataclasses import dataclass
from enum import StrEnum
from typing import Self
from weakref import WeakSet

from jamline.models.hearing import Heard
from jamline.models.steering import Steering
from jamline.pipeline.store import Line, Mark, Session

MOST_UNREAD = 1000


@dataclass(frozen=True, slots=True)
class ClipHeard:
    """One for every clip that is stored. A `LineShown` follows for each of its lines."""

    start: float
    seconds: float
    heard: Heard
    lines: tuple[Line, ...]
    candidates: int  # how many were finished
    took_s: float  # in the worker, and waiting for it


@dataclass(frozen=True, slots=True)
class LineShown:
    """Already stored. `line.origin` tells a clip's line from a player's, or one from `more`."""

    line: Line


@dataclass(frozen=True, slots=True)
class VoteChanged:
    line: Line  # with its new count


@dataclass(frozen=True, slots=True)
class Marked:
    mark: Mark


class Topic(StrEnum):
    NOTHING_HEARD = "nothing-heard"
    WISHES = "wishes"
    BEHIND = "behind"
    MODELS = "models"
    DATABASE = "database"
    RECORDING = "recording"


@dataclass(frozen=True, slots=True)
class Notice:
    """A sentence for the band, as plain text."""

    topic: Topic
    text: str


@dataclass(frozen=True, slots=True)
class Steered:
    steering: Steering


@dataclass(frozen=True, slots=True)
class Paused:
    paused: bool  # False when the jam goes on again


@dataclass(frozen=True, slots=True)
class Ended:
    """Always the last event."""

    session: Session
    error: str | None = None  # a sentence, if the jam could not go on
    suspended: bool = False  # the session is still open, for `Jams.resume` after a restart


Event = ClipHeard | LineShown | VoteChanged | Marked | Notice | Steered | Paused | Ended


class Subscription:
    """Iterate over it, up to and including `Ended`. To leave early, just let go of it.

    A reader that falls far behind loses its oldest events, and never holds the jam up.
    """

    def __init__(self) -> None:
        self._unread: deque[Event] = deque(maxlen=MOST_UNREAD)
        self._arrived = asyncio.Event()
        self._over = False

    def put(self, event: Event) -> None:
        self._unread.append(event)
        self._arrived.set()

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> Event:
        if self._over:
            raise StopAsyncIteration
        while not self._unread:
            self._arrived.clear()
            await self._arrived.wait()
        event = self._unread.popleft()
        self._over = isinstance(event, Ended)
        return event


class Audience:
    """Everyone who follows one jam."""

    _REPEAT_SECONDS = 600

    def __init__(self) -> None:
        self._subscriptions: WeakSet[Subscription] = WeakSet()
        self._said: dict[Topic, tuple[str, float]] = {}
        self._ended: Ended | None = None

    def subscribe(self) -> Subscription:
        subscription = Subscription()
        self._subscriptions.add(subscription)
        if self._ended is not None:
            subscription.put(self._ended)
        return subscription

    def tell(self, event: Event) -> None:
        if self._ended is None:
            self._ended = event if isinstance(event, Ended) else None
            for subscription in self._subscriptions:
                subscription.put(event)

    def notify(self, topic: Topic, text: str) -> None:
        """Unless it is what they last heard on that topic, and not long ago."""
        now = asyncio.get_running_loop().time()
        last, when = self._said.get(topic, ("", now))
        if text != last or now - when >= self._REPEAT_SECONDS:
            self._said[topic] = text, now
            self.tell(Notice(topic, text))

    def forget(self, topic: Topic) -> None:
        self._said.pop(topic, None)
