"""Training and measuring the ear."""

from pathlib import Path
from typing import Annotated

import typer
from platformdirs import user_cache_path

from jamline.bot.cli.groups import evaluate, train

DATA_HELP = "The rated recordings: a folder with ratings.csv and audio/."
EAR_CACHE = user_cache_path("jamline") / "ear"

Data = Annotated[Path, typer.Option(help=DATA_HELP)]
Cache = Annotated[Path, typer.Option(help="Keeps the clips' features between runs.")]


@train.command("ear")
def train_ear(
    data: Data,
    output: Annotated[Path, typer.Option("--output", "-o")] = Path("ear.safetensors"),
    cache: Cache = EAR_CACHE,
) -> None:
    """Train the ear on rated recordings, rendered pieces, talk and room noise."""
    from jamline.models.errors import UserError
    from jamline.pipeline.files import is_folder
    from jamline.training.ear.examples import gather
    from jamline.training.ear.fitting import fit

    if is_folder(output) or not is_folder(output.parent):
        raise UserError(f"Cannot write {output}: name a file in a folder that exists.")
    fit(gather(data, cache)).save(output)
    typer.echo(f"Saved. To use it, set JAMLINE_EAR_WEIGHTS={output.resolve()}")


@evaluate.command("ear")
def evaluate_ear(
    data: Annotated[
        Path | None, typer.Option(help=f"{DATA_HELP} Without it, only new renders are heard.")
    ] = None,
    cache: Cache = EAR_CACHE,
) -> None:
    """Measure the ear: cross-validated with --data, then as installed, with its speed."""
    from jamline.training.ear.evaluation import evaluate

    for row in evaluate(data, cache):
        typer.echo(row)
