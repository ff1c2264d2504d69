"""The paper's listening study."""

from pathlib import Path
from typing import Annotated

import typer

from jamline.bot.cli.groups import app

study = typer.Typer(
    help="Have listeners pick blind between engines.", no_args_is_help=True, rich_markup_mode=None
)
app.add_typer(study, name="study")

Folder = Annotated[Path, typer.Option("--folder", "-o", help="Holds the study.")]
_FOLDER = Path("study")


@study.command()
def prepare(
    recordings: Annotated[list[Path], typer.Argument(help="The music to play.")],
    engine: Annotated[
        list[str] | None, typer.Option(help="Two or more; by default, the paper's three.")
    ] = None,
    folder: Folder = _FOLDER,
    seed: int = 0,
) -> None:
    """Write each engine's line for every 10 s of the recordings."""
    from jamline.models.lyricjam.networks import ENGINES
    from jamline.models.options import ModelOptions
    from jamline.models.shelf import Shelf
    from jamline.training.study import offers, preparing

    engines = offers.read_engines(engine or ENGINES)
    plan = preparing.prepare(Shelf(ModelOptions()), recordings, engines, folder, seed)
    typer.echo(f"Rounds in {folder}: {len(plan.rounds)}. Next, run `jamline study serve`.")


@study.command()
def serve(
    folder: Folder = _FOLDER,
    port: Annotated[int, typer.Option(min=1, max=65535)] = 8766,
    host: Annotated[str, typer.Option(help="0.0.0.0 lets anyone on the network in.")] = "127.0.0.1",
) -> None:
    """Serve the page on which listeners pick."""
    from aiohttp import web

    from jamline.bot.study import study_page
    from jamline.models.errors import UserError
    from jamline.training.study.study import Study

    page = study_page(Study(folder))
    try:
        web.run_app(page, host=host, port=port, print=typer.echo)
    except OSError as error:
        raise UserError(
            f"Cannot listen on {host}:{port}: choose another --port or --host."
        ) from error


@study.command()
def report(folder: Folder = _FOLDER) -> None:
    """Count the picks, with a significance test."""
    from jamline.training.study.report import report
    from jamline.training.study.study import Study

    typer.echo(report(Study(folder)))
