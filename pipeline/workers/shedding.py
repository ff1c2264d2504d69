"""Under overload a live clip is given less work, so that its line still comes on time."""

from typing import cast

from jamline.models.steering import Engine
from jamline.pipeline import metrics
from jamline.pipeline.tasks import ClipTask, Result, Task

_SECONDS_A_TASK = 0.5
# Each step is taken from this many seconds of backlog.
_THRIFTY_S, _LIGHT_S, _FEWER_S, _ANY_SPARE_S = 0.1, 0.7, 1.5, 3.0
_GOOD_SPARE = 0.56  # about what a hurried search finds
_FEWER = 0.7  # of its candidates: with less, a clip often has no line to show


class LiveClipTask(ClipTask):
    """A clip that a band is waiting on. A recording's clips are never lightened."""


def lightened(task: Task[Result], waited_s: float, behind: int = 0) -> Task[Result]:
    """The task as it should be done, having waited so long with so many others behind it."""
    backlog_s = waited_s + behind * _SECONDS_A_TASK
    if backlog_s < _THRIFTY_S or not isinstance(task, LiveClipTask) or not task.candidates:
        return task
    metrics.CLIPS_LIGHTENED.inc()
    steering = task.steering
    if backlog_s >= _LIGHT_S and steering.engine is Engine.DEFAULT:
        steering = steering.model_copy(update={"engine": Engine.LIGHT})
    share = _FEWER if backlog_s >= _FEWER_S else 1
    candidates = max(1, round(task.candidates * share))
    # A crowd can outrun even the light engine, and the backlog would then only grow.
    good_enough = 0 if backlog_s >= _ANY_SPARE_S else _GOOD_SPARE
    changes = {"good_enough": good_enough, "steering": steering, "candidates": candidates}
    return cast(Task[Result], task.model_copy(update=changes))
