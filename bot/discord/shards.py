"""Which of Discord's shards this process runs. By default, all that Discord recommends."""

import re
from dataclasses import dataclass
from typing import Self

from pydantic import PositiveInt

from jamline.models.errors import UserError
from jamline.models.options import EnvSettings

_MOST = 10_000


class ShardOptions(EnvSettings):
    shard_count: PositiveInt | None = None
    shard_ids: str | None = None  # as in 0-3 or 0,2


@dataclass(frozen=True, slots=True)
class Shards:
    count: int | None = None
    ids: tuple[int, ...] | None = None

    @classmethod
    def from_settings(cls) -> Self:
        options = ShardOptions()
        count = options.shard_count
        if options.shard_ids is None:
            return cls(count)
        ids = set[int]()
        for part in options.shard_ids.strip("[]").split(","):
            span = re.fullmatch(r"\s*([0-9]{1,5})(?:\s*-\s*([0-9]{1,5}))?\s*", part)
            if not span or not int(span[1]) <= int(span[2] or span[1]) < min(count or 0, _MOST):
                raise UserError(
                    "Write JAMLINE_SHARD_IDS like 0-3 or 0,2, with each number below"
                    " JAMLINE_SHARD_COUNT, which must be set too."
                )
            ids.update(range(int(span[1]), int(span[2] or span[1]) + 1))
        return cls(count, tuple(sorted(ids)))

    @property
    def share(self) -> float:
        """Of the whole bot."""
        return len(self.ids) / self.count if self.ids and self.count else 1

    def serve(self, guild_id: int) -> bool:
        return not (self.ids and self.count) or (guild_id >> 22) % self.count in self.ids
