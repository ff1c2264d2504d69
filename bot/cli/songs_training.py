"""Trains and evaluates the song writer, and fetches lyrics for it."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from jamline.bot.cli.groups import corpus, evaluate, train
from jamline.bot.cli.running import start_logging


class Base(StrEnum):
    LYRICIST = "lyricist"
    GPT2 = "gpt2"


@train.command("songs")
def train_songs(
    folder: Annotated[
        Path | None,
        typer.Argument(exists=True, file_okay=False, help="Your lyrics; by default, the corpus."),
    ] = None,
    genre: Annotated[
        str | None, typer.Option(help="By default, each file's folder's name.")
    ] = None,
    base: Annotated[Base, typer.Option(case_sensitive=False)] = Base.LYRICIST,
    epochs: Annotated[
        int | None,
        typer.Option(min=1, help="By default 1 on the corpus, 3 on a folder, 10 for gpt2."),
    ] = None,
    rate: Annotated[float | None, typer.Option(min=1e-7, max=0.01, help="Learning rate.")] = None,
    out: Annotated[Path, typer.Option(file_okay=False, help="For the result.")] = Path(
        "runs/songs"
    ),
) -> None:
    """Train the song writer, or GPT-2 as GENREator did."""
    from jamline.training.songs.recipe import train_writer

    start_logging()
    result = train_writer(folder, genre, out, gpt2=base is Base.GPT2, epochs=epochs, rate=rate)
    typer.echo(f"To write with it, set JAMLINE_SONGS_ADAPTER={result.absolute()}")


@evaluate.command("songs")
def evaluate_songs(
    folder: Annotated[
        Path, typer.Argument(file_okay=False, help="Keeps the songs, so that a run can resume.")
    ] = Path("runs/song-evaluation"),
    each: Annotated[int, typer.Option(min=2, help="Songs a genre.")] = 200,
    gpt2: Annotated[
        Path | None,
        typer.Option(exists=True, file_okay=False, help="A trained GPT-2: writes a blind sheet."),
    ] = None,
    pairs: Annotated[int, typer.Option(min=1, help="On the sheet.")] = 50,
    answers: Annotated[
        bool, typer.Option("--answers", help="Only read the filled-in sheet.")
    ] = False,
) -> None:
    """Write songs and compare them with the corpus, and blind with GPT-2's."""
    from jamline.models.options import ModelOptions
    from jamline.models.shelf import Shelf
    from jamline.training.songs import evaluation

    start_logging()
    if answers:
        typer.echo(f"Preferred to GPT-2's: {evaluation.read_preference(folder)}")
        return
    shelf = Shelf(ModelOptions())
    trials = evaluation.write_songs(shelf, folder, each)
    typer.echo("\n".join(evaluation.report(trials)))
    if gpt2:
        sheet = evaluation.write_preference(shelf, trials, gpt2, folder, pairs)
        typer.echo(f"Fill in the last column of {sheet}, then run this with --answers.")


@corpus.command()
def genius(
    genre: Annotated[list[str] | None, typer.Option(help="By default, GENREator's five.")] = None,
    each: Annotated[int, typer.Option("--songs", min=1, help="Songs a genre.")] = 1000,
    out: Annotated[Path, typer.Option(file_okay=False, help="Gets a folder a genre.")] = Path(
        "runs/genius"
    ),
) -> None:
    """Fetch and clean lyrics from Genius, with your GENIUS_ACCESS_TOKEN. Rerun it to resume."""
    from jamline.models.genres import parse_genres
    from jamline.training.songs.genius import connect, fetch
    from jamline.training.songs.measures import REPORT_GENRES

    start_logging()
    genres = parse_genres(" + ".join(genre or ())) or REPORT_GENRES
    client = connect()
    for one in genres:
        typer.echo(f"{one.label}: {fetch(client, one, each, out)} songs")
    typer.echo(f"To train on them: jamline train songs {out}")
