import pytest

from tests.pipeline.workers.errands import ROOT


@pytest.fixture(autouse=True)
def _children_find_the_errands(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", ROOT)
