"""Under overload a live clip is given less work, so that its line still comes on time."""

from typing import cast

from jamline.models.steering import Engine
from jamline.pipeline import metrics
from jamline.pipeline.tasks import ClipTask, Result, Task

_SECONDS_A_TASK = 0.5
# From this many seconds of backlog, the share of its candidates that a clip starts.
_STEPS = ((2.5, 0.25), (1.25, 0.5), (0.45, 1.0))


class LiveClipTask(ClipTask):
    """A clip that a band is waiting on. A recording's clips are never lightened."""


def lightened(task: Task[Result], waited_s: float, behind: int = 0) -> Task[Result]:
    """The task as it should be done, having waited so long with so many others behind it."""
    backlog_s = waited_s + behind * _SECONDS_A_TASK
    share = next((share for from_s, share in _STEPS if backlog_s >= from_s), None)
    if share is None or not isinstance(task, LiveClipTask) or not task.candidates:
        return task
    metrics.CLIPS_LIGHTENED.inc()
    steering = task.steering
    if steering.engine is Engine.DEFAULT:
        steering = steering.model_copy(update={"engine": Engine.LIGHT})
    candidates = max(1, round(task.candidates * share))
    lighter = task.model_copy(update={"steering": steering, "candidates": candidates})
    return cast(Task[Result], lighter)
