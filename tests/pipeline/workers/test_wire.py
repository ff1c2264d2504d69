import sys

import pytest

from jamline.models.errors import UserError
from jamline.models.steering import Engine, Steering
from jamline.pipeline.tasks import ClipTask
from jamline.pipeline.workers import wire
from jamline.pipeline.workers.shedding import LiveClipTask, lightened
from tests.fakes import FakeWorker, tone

CLIP = {"pcm": tone(1), "steering": Steering(theme="café\nlights"), "show": 1, "seed": 2**62}


async def test_a_task_and_its_result_cross_unchanged():
    task = LiveClipTask(**CLIP)
    result = await FakeWorker().run(task)
    assert wire.unpack_task(wire.pack_task(task)) == task
    assert wire.unpack_outcome(task, wire.pack_outcome(result)) == result


@pytest.mark.parametrize(
    "name", ["this:s", "jamline.pipeline.settings:Settings", "jamline.pipeline.nothing:Task", ""]
)
def test_only_our_own_tasks_are_built(name):
    with pytest.raises(UserError, match="does not know that task"):
        wire.unpack_task(f"{name}\n{{}}".encode())
    assert "this" not in sys.modules


def test_a_backlog_lightens_live_clips_step_by_step_and_never_a_recordings():
    steps = [lightened(LiveClipTask(**CLIP), 0, behind) for behind in (0, 1, 2, 3, 6)]
    assert [(task.good_enough, task.steering.engine, task.candidates) for task in steps] == [
        (None, Engine.DEFAULT, 100),
        (0.56, Engine.DEFAULT, 100),
        (0.56, Engine.LIGHT, 100),
        (0.56, Engine.LIGHT, 70),
        (0, Engine.LIGHT, 70),
    ]
    assert lightened(ClipTask(**CLIP), 60, 9) == ClipTask(**CLIP)
    assert lightened(LiveClipTask(**CLIP, candidates=0), 60).candidates == 0
