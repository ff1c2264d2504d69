import asyncio

import pytest

from jamline.bot.discord.budget import Extra, RequestBudget


@pytest.mark.looptime
async def test_no_second_holds_fifty_requests_and_none_is_dropped():
    budget, clock = RequestBudget(), asyncio.get_running_loop().time

    async def arrival(latency):
        await budget.begin()
        await asyncio.sleep(latency)
        budget.end()
        return clock()

    times = sorted(await asyncio.gather(*(arrival(number % 7 / 30) for number in range(400))))
    assert all(later - first >= 1 for first, later in zip(times, times[49:], strict=False))
    assert times[-1] - times[0] < 400 / 40


@pytest.mark.looptime
async def test_status_edits_go_first_then_reactions_and_both_come_back():
    budget, allowed = RequestBudget(), []
    for _ in range(3):
        allowed.append((budget.allows(Extra.STATUS_EDIT), budget.allows(Extra.REACTION)))
        for _ in range(20):
            await budget.begin()
            budget.end()
    assert allowed == [(True, True), (False, True), (False, False)]
    await asyncio.wait_for(budget.wait_for_room(Extra.STATUS_EDIT), 2)
