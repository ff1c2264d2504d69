"""A listening study on disk, made without any model."""

from jamline.models.steering import Engine
from jamline.training.study.study import PLAN, Plan, Round, Study

ENGINES = (Engine.CVAE, Engine.CVAE_SPEC, Engine.GAN_CVAE)


def saved_study(folder, rounds):
    plan = Plan(
        engines=ENGINES,
        recordings=1,
        rounds=[
            Round(
                recording=0,
                start=10 * number,
                end=10 * number + 10,
                lines={
                    engine: f"<b>Line</b> {number}.{index}" for index, engine in enumerate(ENGINES)
                },
            )
            for number in range(rounds)
        ],
        secret="fixed",
    )
    (folder / PLAN).write_text(plan.model_dump_json())
    return Study(folder)
