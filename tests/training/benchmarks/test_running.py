from contextlib import nullcontext

import pytest

from jamline.pipeline import services
from jamline.pipeline.clips import Clip
from jamline.pipeline.settings import Settings
from jamline.training.benchmarks import running
from tests.fakes import FakeWorker, tone


@pytest.fixture(autouse=True)
def _no_models(monkeypatch):
    monkeypatch.setattr(services, "open_worker", lambda *_: nullcontext(FakeWorker(delay_s=0.01)))
    monkeypatch.setattr(running, "whole_clips", lambda _: [Clip(0, tone(10))])


async def test_endurance_plays_every_clip_and_leaves_the_hosts_data_alone():
    figures = await running.measure_endurance(None, hours=0.02, candidates=8)
    assert (figures["clips"], figures["lines shown"]) == (7, 7)
    assert not Settings().data_dir.exists()


async def test_bands_counts_each_bands_clips(monkeypatch):
    monkeypatch.setattr(running, "CLIP_SECONDS", 0.1)
    figures = await running.measure_bands(None, bands=3, count=1)
    assert (figures["clips heard"], figures["clips dropped"]) == (3, 0)
    assert figures["clip's end to stored line: median s"] >= 0.01
