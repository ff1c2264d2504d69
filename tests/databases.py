"""Real databases. Import the fixtures into a test module or a conftest."""

import contextlib
import os
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

import asyncpg
import pytest

from jamline.pipeline.store import open_store


class Postgres:
    """A server of our own, on loopback, that a test may stop and start."""

    def __init__(self, folder):
        installed = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
        initdb = shutil.which(
            "initdb", path=os.pathsep.join([*map(str, installed), os.environ["PATH"]])
        )
        assert initdb, "these tests need PostgreSQL's server: install the postgresql package"
        self._programs = Path(initdb).parent
        self._data = Path(folder)
        # PostgreSQL refuses to run as root.
        self._user = "nobody" if os.name == "posix" and os.geteuid() == 0 else None
        if self._user:
            shutil.chown(folder, self._user)
        with socket.create_server(("127.0.0.1", 0)) as free:
            self._port = free.getsockname()[1]
        self._run(
            "initdb",
            "--no-sync",
            "--auth=trust",
            "--username=jam",
            "--encoding=UTF8",
            "--no-locale",
        )
        with (self._data / "postgresql.conf").open("a") as settings:
            settings.write(
                f"port={self._port}\nlisten_addresses='127.0.0.1'\nunix_socket_directories=''\nfsync=off\n"
            )

    def _run(self, program, *arguments):
        command = [self._programs / program, "-D", self._data, *arguments]
        subprocess.run(
            command, check=True, user=self._user, cwd=self._data, stdout=subprocess.DEVNULL
        )

    def start(self):
        self._run("pg_ctl", "start", "--wait", "--log", self._data / "log")

    def stop(self):
        self._run("pg_ctl", "stop", "--wait", "--mode=immediate")

    def url(self, database):
        return f"postgresql://jam@127.0.0.1:{self._port}/{database}"

    async def empty_database(self):
        """Always the same one, wiped: creating a database takes far longer."""
        connection = await asyncpg.connect(self.url("postgres"))
        await connection.execute("DROP SCHEMA public CASCADE; CREATE SCHEMA public")
        await connection.close()
        return self.url("postgres")


@contextlib.contextmanager
def running_postgres():
    with tempfile.TemporaryDirectory() as folder:  # pytest's own folders are closed to other users
        server = Postgres(folder)
        server.start()
        try:
            yield server
        finally:
            server.stop()


@pytest.fixture(scope="session")
def postgres():
    with running_postgres() as server:
        yield server


@pytest.fixture
async def postgres_url(postgres):
    return await postgres.empty_database()


@pytest.fixture
def sqlite_url(tmp_path):
    return f"sqlite:///{tmp_path / 'jamline.db'}"


@pytest.fixture(params=["sqlite_url", "postgres_url"], ids=["sqlite", "postgresql"])
def database_url(request):
    """An empty database of each kind in turn."""
    return request.getfixturevalue(request.param)


@pytest.fixture
async def store(sqlite_url):
    async with open_store(sqlite_url) as opened:
        yield opened
