import shutil
import subprocess
import sys
from contextlib import ExitStack

import pytest

from jamline.models.errors import UserError
from jamline.models.steering import Steering
from jamline.pipeline.jam_events import ClipHeard, Notice
from jamline.pipeline.services import open_services
from jamline.pipeline.settings import Settings
from jamline.pipeline.store import LineFilter, Which
from jamline.pipeline.workers import broker
from jamline.pipeline.workers.opening import open_worker
from tests.fakes import Band, free_port, of_kind, tone, until
from tests.pipeline.workers.errands import MODULE, Errand, StudioErrand


class Cluster:
    """A real broker and real workers, each a process that a test may kill."""

    def __init__(self, folder, stack):
        self.folder, self._stack, self._port = folder, stack, free_port()
        self.url = f"nats://jam:hush@127.0.0.1:{self._port}"

    def _spawn(self, *command):
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        process = self._stack.enter_context(subprocess.Popen(command, **quiet))
        self._stack.callback(process.kill)
        return process

    def broker(self, *, jetstream=True):
        program = shutil.which("nats-server") or "/usr/sbin/nats-server"
        options = ["-js", "-sd", self.folder] if jetstream else []
        address = ["-a", "127.0.0.1", "-p", str(self._port), "--user", "jam", "--pass", "hush"]
        return self._spawn(program, *address, *options)

    def worker(self):
        return self._spawn(sys.executable, "-m", MODULE, "consume", self.url)


@pytest.fixture
def cluster(tmp_path):
    with ExitStack() as stack:
        yield Cluster(tmp_path / "broker", stack)


async def test_a_jam_outlives_a_worker_and_the_broker(cluster, tmp_path, monkeypatch):
    monkeypatch.setenv("ERRAND_CLIP_STARTED", str(started := tmp_path / "started"))
    server, first = cluster.broker(), cluster.worker()
    async with open_services(Settings(nats_url=cluster.url)) as services:
        cover = await services.worker.run(StudioErrand(size=2_560_000))  # three messages
        assert cover.data == bytes(range(256)) * 10_000
        with pytest.raises(UserError, match=r"^No\.$"):
            await services.worker.run(Errand(refusal="No."))

        jam = await services.jams.start(band := Band(), Steering())
        everything, progress = jam.subscribe(), jam.subscribe()

        async def kill_during_a_clip(victim, replace):
            started.unlink(missing_ok=True)
            await band.play(tone(10))
            await until(started.exists)
            victim.kill()
            victim.wait()
            replace()
            await anext(event async for event in progress if isinstance(event, ClipHeard | Notice))

        await kill_during_a_clip(first, cluster.worker)
        await kill_during_a_clip(server, cluster.broker)
        await band.play(tone(10))
        session = (await jam.stop()).session
        events = [event async for event in everything]
        assert of_kind(events, Notice) == []
        assert [line.start for line in await services.store.lines.of(session)] == [0, 10, 20]
        assert len(await services.store.lines.of(session, LineFilter(Which.ALL))) == 3 * 8

    async with broker.connect(cluster.url) as client:
        for stream in await client.jetstream().streams_info():
            assert (stream.config.storage, stream.config.max_age <= 600) == ("memory", True)
    assert sum(path.stat().st_size for path in cluster.folder.rglob("*") if path.is_file()) < 10_000


async def test_a_broker_that_cannot_be_used_is_one_sentence(cluster, monkeypatch):
    cluster.broker(jetstream=False)
    with pytest.raises(UserError, match="JetStream"):
        async with open_worker(Settings(nats_url=cluster.url)):
            pass
    monkeypatch.setattr(broker, "_CONNECT_SECONDS", 0.3)
    for url in (cluster.url.replace("hush", "wrong"), "nats://127.0.0.1:port"):
        with pytest.raises(UserError, match="check JAMLINE_NATS_URL") as refusal:
            async with open_worker(Settings(nats_url=url)):
                pass
        assert "wrong" not in str(refusal.value)
