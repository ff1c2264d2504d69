"""Trains and evaluates the lyricist."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from jamline.bot.cli.ear import EAR_CACHE
from jamline.bot.cli.groups import evaluate, train

if TYPE_CHECKING:
    from jamline.models.shelf import Shelf

Sheets = Annotated[Path, typer.Argument(help="The folder for the sheets.", file_okay=False)]
Seed = Annotated[int, typer.Option(help="The same seed gives the same sheets.")]


def _shelf() -> "Shelf":
    import logging

    from jamline.models.options import ModelOptions
    from jamline.models.shelf import Shelf

    logging.basicConfig(format="%(message)s")
    logging.getLogger("jamline").setLevel(logging.INFO)
    return Shelf(ModelOptions())


@train.command()
def lyricist(
    out: Annotated[
        Path, typer.Option(help="For checkpoints and the weights.", file_okay=False)
    ] = Path("runs/lyricist"),
) -> None:
    """Train the lyricist and its critic on the corpus and its grades. Rerun it to resume."""
    from jamline.training.lyrics.recipe import train_all

    weights = train_all(_shelf(), out)
    typer.echo(f"To use them, copy the files in {weights} into jamline's models/weights.")


@train.command("round")
def grading_round(
    folder: Sheets,
    add_as: Annotated[
        str | None, typer.Option(help="Add the filled-in sheet to the corpus, under this name.")
    ] = None,
    each: Annotated[int, typer.Option(min=1, max=200, help="Lines a mood and genre.")] = 40,
    seed: Seed = 0,
) -> None:
    """Draw new lines for graders to score, or take their scores in."""
    from jamline.training.lyrics.rounds import add_round, draw_round

    if add_as is None:
        typer.echo(f"Fill in the last column of {draw_round(_shelf(), folder, each, seed)}.")
    else:
        typer.echo(f"Added {add_round(folder, add_as)} graded lines.")


@evaluate.command()
def lines(
    folder: Sheets,
    data: Annotated[
        Path | None,
        typer.Option(help="The rated recordings: writes new sheets. Without it, reads them back."),
    ] = None,
    cache: Annotated[Path, typer.Option(help="The ear's, from `train ear`.")] = EAR_CACHE,
    tracks: Annotated[int, typer.Option(min=2, help="Each gives three lines.")] = 102,
    seed: Seed = 0,
) -> None:
    """Write blind sheets of shown lines, or report on the filled-in ones."""
    from jamline.training.lyrics import evaluation

    if data is None:
        for measure, figure in evaluation.read_sheets(folder).items():
            typer.echo(f"{measure}: {figure}")
    else:
        evaluation.write_sheets(_shelf(), data, cache, folder, tracks, seed)
        typer.echo("Fill in each sheet's last column, then run this again without --data.")
