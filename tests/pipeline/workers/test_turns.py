import asyncio

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from jamline.models.errors import UserError
from jamline.pipeline.workers.turns import MOST_WAITING_A_SERVER, Turns


async def use(turns, server, served):
    await turns.take(server)
    try:
        served.append(server)
        await asyncio.sleep(0)
    finally:
        turns.pass_on()


async def test_a_busy_server_does_not_crowd_out_the_rest():
    turns, served = Turns(), []
    await asyncio.gather(*(use(turns, server, served) for server in [1, 1, 1, 1, 2, 2, 3]))
    assert served == [1, 2, 3, 1, 2, 1, 1]


async def test_a_full_queue_refuses_only_its_own_server():
    turns, served = Turns(), []
    servers = [1] * (MOST_WAITING_A_SERVER + 2) + [2]
    uses = (use(turns, server, served) for server in servers)
    *_, last_of_one, two = await asyncio.gather(*uses, return_exceptions=True)
    assert isinstance(last_of_one, UserError)
    assert two is None


@pytest.mark.filterwarnings("error")
@settings(derandomize=True, deadline=None, max_examples=100)
@given(st.lists(st.tuples(st.integers(0, 3), st.none() | st.integers(0, 8)), max_size=12))
def test_no_turn_is_lost_whenever_takers_give_up(takers):
    async def scene():
        turns, served = Turns(), []
        tasks = [asyncio.create_task(use(turns, server, served)) for server, _ in takers]
        for step in range(60):
            await asyncio.sleep(0)
            for task, (_, gives_up_at) in zip(tasks, takers, strict=True):
                if gives_up_at == step:
                    task.cancel()
        for task, (_, gives_up_at) in zip(tasks, takers, strict=True):
            assert (gives_up_at is not None and task.cancelled()) or task.result() is None
        assert not turns.busy and not turns.waiting

    asyncio.run(scene())
