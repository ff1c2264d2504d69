"""`jamline run`: the Discord bot."""

from typing import TYPE_CHECKING

import typer

from jamline.bot.cli.groups import app
from jamline.bot.cli.running import run_until_stopped, start_logging

if TYPE_CHECKING:
    import asyncio


@app.command()
def run() -> None:
    """Run the Discord bot. It needs DISCORD_TOKEN."""
    start_logging()
    run_until_stopped(_serve)


async def _serve(stopping: "asyncio.Event") -> None:
    import asyncio

    from jamline.bot.discord.client import JamBot
    from jamline.bot.discord.serving import checked_token, connected, invite_link
    from jamline.bot.discord.shards import Shards
    from jamline.bot.discord.text import count
    from jamline.bot.health import serve_health
    from jamline.bot.web import serve_pages
    from jamline.pipeline.services import open_services
    from jamline.pipeline.settings import Settings

    settings, shards = Settings(), Shards.from_settings()
    token = await checked_token(settings)
    typer.echo("Loading the models. The first run downloads them.")
    async with (
        open_services(settings) as services,
        serve_pages(services.store, services.jams, services.worker) as pages,
    ):
        bot = JamBot(services, pages, shards)
        async with serve_health(services, bot.is_connected), connected(bot, token) as staying:
            typer.echo(f"Lines are kept in {services.store.location}")
            typer.echo(f"Invite the bot to a server: {invite_link(bot)}")
            servers = count(len(bot.guilds), "server")
            typer.echo(f"Ready, in {servers}. Join a voice channel and type /jam start.")
            stopped = asyncio.create_task(stopping.wait())
            await asyncio.wait([staying, stopped], return_when=asyncio.FIRST_COMPLETED)
            if staying.done():
                staying.result()
            typer.echo("Stopping. A jam in progress goes on when the bot is back.")
