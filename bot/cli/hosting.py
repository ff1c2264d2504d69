"""Commands for whoever hosts jamline."""

from typing import TYPE_CHECKING, Annotated

import typer

from jamline.bot.cli.groups import app
from jamline.bot.cli.running import run_until_stopped, start_logging
from jamline.models.errors import UserError

if TYPE_CHECKING:
    import asyncio


@app.command()
def worker(
    lane: Annotated[
        str | None,
        typer.Option(help="Only live (a jam's lines) or only studio (songs and covers)."),
    ] = None,
) -> None:
    """Take tasks from the NATS server that JAMLINE_NATS_URL names."""
    import asyncio

    from jamline.bot.health import serve_health
    from jamline.pipeline.settings import Settings
    from jamline.pipeline.tasks import Lane
    from jamline.pipeline.workers.local import LocalWorker
    from jamline.pipeline.workers.opening import nats_url
    from jamline.pipeline.workers.warming import WarmUp

    lanes = [each for each in Lane if lane is None or each == lane.strip().casefold()]
    if not lanes:
        raise UserError(f"Choose one of these lanes: {', '.join(Lane)}.")
    settings = Settings()
    url = nats_url(settings)

    from jamline.pipeline.workers import broker, consumer

    async def work(stopping: "asyncio.Event") -> None:
        async with (
            broker.connect(url) as client,
            LocalWorker(settings, WarmUp() if Lane.LIVE in lanes else None) as local,
            serve_health(settings, ready=lambda: client.is_connected and local.is_up),
        ):
            typer.echo(f"Ready for {' and '.join(lanes)} tasks.", err=True)
            await asyncio.gather(stopping.wait(), consumer.consume(client, local, lanes, stopping))

    start_logging()
    run_until_stopped(work)


@app.command()
def doctor() -> None:
    """Check this machine, the settings, the database and the models."""
    from jamline.pipeline.checkup import Verdict, check_up
    from jamline.pipeline.settings import Settings
    from jamline.pipeline.store.text import one_line

    colours = {Verdict.OK: "green", Verdict.NOTE: "yellow", Verdict.FAULT: "red"}

    async def report() -> bool:
        healthy = True
        async for finding in check_up(Settings()):
            verdict = typer.style(f"{finding.verdict:<6}", fg=colours[finding.verdict])
            typer.echo(f"{verdict} {finding.subject:<9} {one_line(finding.text)}")
            healthy &= finding.verdict is not Verdict.FAULT
        return healthy

    if not run_until_stopped(lambda _: report()):
        raise typer.Exit(1)
