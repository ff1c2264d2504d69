"""Under overload a live clip is given less work, so that its line still comes on time."""

import math
from typing import cast

from jamline.models.steering import Engine
from jamline.pipeline import metrics
from jamline.pipeline.tasks import ClipTask, Result, Task

_SECONDS_A_TASK = 0.5
# Each step is taken from this many seconds of backlog.
_THRIFTY_S, _LIGHT_S, _FEWER_S = 0.1, 0.7, 1.5
_FEWER = 0.7  # of its candidates: with less, a clip often has no line to show
# The first is about what a hurried search finds. Ten bands outrun even the light engine, so in the
# end any spare line must do, or the backlog would only grow.
_GOOD_SPARE, _FAIR_SPARE, _ANY_SPARE = 0.56, 0.5, 0.0
_CROWDED = 0.45  # the share of its time past which a worker's clips often arrive together
_MEMORY_S = 10


class LiveClipTask(ClipTask):
    """A clip that a band is waiting on. A recording's clips are never lightened."""


class Load:
    """The share of its recent time that a worker has been busy."""

    def __init__(self) -> None:
        self._share, self._at = 0.0, -math.inf

    def share(self, now: float) -> float:
        return self._share * math.exp((self._at - now) / _MEMORY_S)

    def worked(self, began: float, ended: float) -> None:
        self._share = self.share(ended) - math.expm1((began - ended) / _MEMORY_S)
        self._at = ended


def lightened(
    task: Task[Result], waited_s: float, behind: int = 0, load: float = 0
) -> Task[Result]:
    """The task as it should be done, having waited so long with so many others behind it."""
    backlog_s = waited_s + behind * _SECONDS_A_TASK
    has_time = backlog_s < _THRIFTY_S and load < _CROWDED
    if has_time or not isinstance(task, LiveClipTask) or not task.candidates:
        return task
    metrics.CLIPS_LIGHTENED.inc()
    steering, candidates, good_enough = task.steering, task.candidates, _GOOD_SPARE
    if backlog_s >= _LIGHT_S:
        good_enough = _FAIR_SPARE
        if steering.engine is Engine.DEFAULT:
            steering = steering.model_copy(update={"engine": Engine.LIGHT})
    if backlog_s >= _FEWER_S:
        candidates, good_enough = max(1, round(candidates * _FEWER)), _ANY_SPARE
    changes = {"good_enough": good_enough, "steering": steering, "candidates": candidates}
    return cast(Task[Result], task.model_copy(update=changes))
