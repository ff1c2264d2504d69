import pytest

from jamline.pipeline.store import open_store
from tests.sessions import start


@pytest.fixture
async def store(database_url):
    """Here, every test runs on both databases."""
    async with open_store(database_url) as opened:
        yield opened


@pytest.fixture
async def session(store):
    return await start(store)
