"""`jamline web`: the whole product in a browser, with no Discord."""

from typing import TYPE_CHECKING, Annotated

import typer

from jamline.bot.cli.groups import app
from jamline.bot.cli.running import run_until_stopped, start_logging

if TYPE_CHECKING:
    import asyncio


@app.command()
def web(
    port: Annotated[int | None, typer.Option(min=0, max=65535, help="By default, 8765.")] = None,
    host: Annotated[
        str | None, typer.Option(help="By default, this machine only; 0.0.0.0 opens it to others.")
    ] = None,
    browser: Annotated[bool, typer.Option(help="Open the page, when run from a terminal.")] = True,
) -> None:
    """Jam in a browser, from a microphone or a recording."""
    import asyncio
    import sys
    import webbrowser

    from jamline.bot.health import serve_health
    from jamline.bot.web import WebOptions, serve_pages
    from jamline.pipeline.services import open_services
    from jamline.pipeline.settings import Settings

    given = {"web_port": port, "web_host": host}
    options = WebOptions().model_copy(update={k: v for k, v in given.items() if v is not None})

    async def serve(stopping: "asyncio.Event") -> None:
        async with (
            open_services(Settings()) as services,
            serve_health(services),
            services.store.privacy.sweeping(),
            serve_pages(
                services.store, services.jams, services.worker, options, has_owner=True
            ) as pages,
        ):
            typer.echo(f"Open {pages.owner_url}")
            if options.is_open:
                typer.echo(
                    "That address is your own key. For others, share a session from its page."
                )
            if browser and sys.stdout.isatty():
                asyncio.get_running_loop().run_in_executor(None, webbrowser.open, pages.owner_url)
            await stopping.wait()

    start_logging()
    run_until_stopped(serve)
