"""Runs the installed `jamline` command against the loopback Discord, in a process of its own."""

import asyncio
import os
import sys
from importlib.metadata import entry_points
from pathlib import Path

from tests.loopback.waiting import until

_CHECKOUT = Path(__file__).parents[2]
START_SECONDS = 600  # a busy machine loads models slowly


class BotProcess:
    """With `fake_worker`, it loads no models. A `patient` one waits for a starved worker.

    Other keywords are added to its environment.
    """

    def __init__(self, discord, *, fake_worker=False, patient=False, **environment):
        self.output = ""
        flags = ["fake" * fake_worker, "patient" * patient]
        self._arguments = [discord.api_url, discord.gateway_url, *flags]
        self._environment = os.environ | {
            "DISCORD_TOKEN": discord.token,
            "SSL_CERT_FILE": str(discord.certificate.path),
            "PYTHONPATH": str(_CHECKOUT),
            **environment,
        }

    async def __aenter__(self):
        self.process = await asyncio.create_subprocess_exec(
            *(sys.executable, "-m", __spec__.name, *self._arguments),
            env=self._environment,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.STDOUT,
        )
        self._reading = asyncio.create_task(self._read())
        return self

    async def __aexit__(self, *_):
        if self.process.returncode is None:
            self.process.kill()
        await self.exited()
        print(self.output)  # pytest shows it if the test failed

    async def ready(self):
        await until(lambda: "Ready" in self.output or self._reading.done(), START_SECONDS)
        assert "Ready" in self.output, self.output

    async def exited(self):
        await asyncio.wait_for(self._reading, START_SECONDS)
        return await self.process.wait()

    async def _read(self):
        async for line in self.process.stdout:
            self.output += line.decode()


def _launch(api_url, gateway_url, fake_worker, patient):
    import discord
    import yarl

    from tests.guard import guard

    discord.http.Route.BASE = api_url
    discord.gateway.DiscordWebSocket.DEFAULT_GATEWAY = yarl.URL(gateway_url)
    if fake_worker:
        from contextlib import nullcontext

        from jamline.pipeline import services
        from tests.fakes import FakeWorker

        services.open_worker = lambda *_: nullcontext(FakeWorker())
    if patient:
        from jamline.pipeline import jam

        jam.DEADLINE_SECONDS = START_SECONDS
    [command] = entry_points(group="console_scripts", name="jamline")
    sys.argv = ["jamline", "run"]
    with guard.set(closed=True):
        command.load()()


if __name__ == "__main__":
    _launch(*sys.argv[1:])
