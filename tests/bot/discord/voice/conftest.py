import asyncio

import pytest

from tests.bot.discord.voice.hearing import open_stage


@pytest.fixture
async def stage(tmp_path):
    async with open_stage(tmp_path) as stage:
        async with stage:
            yield stage
        assert not stage.client.voice_clients
        assert not [task for task in asyncio.all_tasks() if task.get_name().startswith("voice")]
