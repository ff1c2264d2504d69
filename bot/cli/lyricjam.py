"""Training and measuring the LyricJam engines and their ranker."""

from pathlib import Path
from typing import Annotated

import typer

from jamline.bot.cli.ear import DATA_HELP, EAR_CACHE, Cache, Data
from jamline.bot.cli.groups import evaluate, train

Output = Annotated[Path, typer.Option("--output", "-o", help="A run cut short resumes from here.")]


@train.command("lyricjam")
def train_lyricjam(
    folder: Annotated[Path, typer.Argument(help="Recordings, each with an LRC, SRT or VTT file.")],
    output: Output = Path("lyricjam-model"),
    epochs: Annotated[int, typer.Option(min=1, help="For each text CVAE.")] = 500,
    sound_epochs: Annotated[int, typer.Option(min=1, help="For the spectrogram VAE.")] = 100,
    batch: Annotated[int, typer.Option(min=1, help="Lines a step.")] = 32,
    check: Annotated[bool, typer.Option("--check", help="Only check the folder.")] = False,
    by_mood: Annotated[
        bool,
        typer.Option("--by-mood", help="FOLDER holds rated recordings: pair them with the corpus."),
    ] = False,
) -> None:
    """Train the paper's three engines on a band's own songs."""
    from jamline.models.device import choose_device
    from jamline.models.errors import UserError
    from jamline.models.lyricjam.networks import FILE
    from jamline.models.options import ModelOptions
    from jamline.pipeline.files import is_file
    from jamline.training.lyricjam.catalogue import read_catalogue
    from jamline.training.lyricjam.pairs import pairs_by_mood
    from jamline.training.lyricjam.stages import Recipe, Trainer

    device = choose_device(ModelOptions())
    if not check and is_file(output / FILE):
        raise UserError(f"{output} already holds a trained model: choose another --output.")
    pairs = (pairs_by_mood if by_mood else read_catalogue)(folder)
    typer.echo(f"Clips: {len(pairs.spectrograms)}. Lines: {len(pairs.lines)}.")
    if check:
        return
    typer.echo(f"Training on {device}. If you stop it, the same command resumes.")
    recipe = Recipe(sound_epochs=sound_epochs, text_epochs=epochs, text_batch=batch)
    Trainer(pairs, recipe, device).train(output, typer.echo)
    typer.echo(f"Saved. To use it, set JAMLINE_LYRICJAM_DIR={output.resolve()}")


@train.command("bert")
def train_bert(
    output: Output = Path("bert-ranker"),
    epochs: Annotated[int, typer.Option(min=1)] = 15,
    lines: Annotated[int, typer.Option(min=16, help="Graded lines to learn from.")] = 3600,
) -> None:
    """Train the paper's BERT ranker on the graded lines."""
    from jamline.models.errors import UserError
    from jamline.models.options import ModelOptions
    from jamline.pipeline.files import is_file
    from jamline.training.corpus import graded_lines
    from jamline.training.lyricjam.ranker import RankerRecipe, train_ranker, untrained_ranker

    if is_file(output / "model.safetensors"):
        raise UserError(f"{output} already holds a trained model: choose another --output.")
    ranker = untrained_ranker(ModelOptions())
    auc = train_ranker(ranker, graded_lines(), RankerRecipe(lines, epochs), output, typer.echo)
    typer.echo(f"AUC for keepers, on lines held out: {auc:.2f}")
    typer.echo(f"Saved. To use it, set JAMLINE_BERT_RANKER_DIR={output.resolve()}")


@evaluate.command("lyricjam")
def evaluate_lyricjam(data: Data) -> None:
    """Check the paper's engines for collapse, and that their lines follow the sound."""
    from jamline.models.hub import WEIGHTS
    from jamline.models.lyricjam.networks import Networks
    from jamline.models.options import ModelOptions
    from jamline.training.lyricjam.evaluation import evaluate

    for row in evaluate(Networks.load(ModelOptions().lyricjam_dir or WEIGHTS), data):
        typer.echo(row)


@evaluate.command("engines")
def evaluate_engines(
    folder: Annotated[Path, typer.Argument(help="Holds the lines and the blind sheets.")],
    data: Annotated[
        Path | None, typer.Option(help=f"{DATA_HELP} Without it, the filled-in sheets are read.")
    ] = None,
    engine: Annotated[
        list[str] | None, typer.Option(help="By default, the default and the paper's three.")
    ] = None,
    clips: Annotated[int, typer.Option(min=1)] = 100,
    cache: Cache = EAR_CACHE,
) -> None:
    """Compare engines on held-out clips: write blind sheets, or read them back as a table."""
    from jamline.models.lyricjam.networks import ENGINES
    from jamline.models.options import ModelOptions
    from jamline.training.study import comparison
    from jamline.training.study.offers import read_engines

    if data is None:
        typer.echo(comparison.table(folder))
        return
    engines = read_engines(engine or ["default", *ENGINES])
    comparison.write_lines(ModelOptions(), data, cache, folder, engines, clips)
    for sheet in comparison.write_sheets(folder):
        typer.echo(f"Have a grader fill in {sheet}")
