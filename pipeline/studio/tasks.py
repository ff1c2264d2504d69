"""The studio's work. It has a lane of its own, so a live jam's lines never wait for it."""

from typing import ClassVar

from jamline.models.covers.order import Cover, CoverOrder
from jamline.models.shelf import Shelf
from jamline.models.songs.song import Song, SongOrder
from jamline.models.values import Value
from jamline.pipeline.tasks import Lane, Task

ALTERNATIVES = 5


class SongTask(Task[Song]):
    lane: ClassVar[Lane] = Lane.STUDIO
    order: SongOrder
    swearing: bool = False
    seed: int

    def perform(self, shelf: Shelf) -> Song:
        from jamline.models.songs.writer import SongWriter

        return SongWriter(shelf, self.seed, swearing=self.swearing).write(self.order)


class RewriteTask(Task[Song]):
    lane: ClassVar[Lane] = Lane.STUDIO
    song: Song
    section: int
    swearing: bool = False
    seed: int

    def perform(self, shelf: Shelf) -> Song:
        from jamline.models.songs.writer import SongWriter

        return SongWriter(shelf, self.seed, swearing=self.swearing).rewrite(self.song, self.section)


class Alternatives(Value):
    texts: tuple[str, ...]


class AlternativesTask(Task[Alternatives]):
    lane: ClassVar[Lane] = Lane.STUDIO
    song: Song
    line: int
    swearing: bool = False
    seed: int

    def perform(self, shelf: Shelf) -> Alternatives:
        from jamline.models.songs.writer import SongWriter

        writer = SongWriter(shelf, self.seed, swearing=self.swearing)
        return Alternatives(texts=writer.alternatives(self.song, self.line, ALTERNATIVES))


class CoverTask(Task[Cover]):
    lane: ClassVar[Lane] = Lane.STUDIO
    order: CoverOrder

    def perform(self, shelf: Shelf) -> Cover:
        from jamline.models.covers.maker import make_cover

        return make_cover(self.order, shelf)
