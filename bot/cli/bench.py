"""Speed and memory, measured on this machine."""

from collections.abc import Callable
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from jamline.bot.cli.groups import app


class Part(StrEnum):
    CLIPS = "clips"
    AVX2 = "avx2"
    START = "start"
    MEMORY = "memory"
    BANDS = "bands"
    ENDURANCE = "endurance"
    STORE = "store"


@app.command()
def bench(
    parts: Annotated[
        list[Part] | None,
        typer.Argument(
            metavar="[PART]...",
            help="clips (the default): our engines beside the paper's pipeline; avx2: the same on"
            " a cheap processor's instructions; start; memory; bands; endurance; store.",
        ),
    ] = None,
    audio: Annotated[Path | None, typer.Option(help="A recording; by default, the demo.")] = None,
    clips: Annotated[int, typer.Option(min=1, help="How many to time.")] = 20,
    bands: Annotated[int, typer.Option(min=1, max=1000, help="At once, for bands.")] = 10,
    hours: Annotated[float, typer.Option(min=0, help="Of music, for endurance.")] = 5,
    candidates: Annotated[int, typer.Option(min=1, help="A clip, for endurance.")] = 100,
    lines: Annotated[int, typer.Option(min=100, help="Stored, for store.")] = 5_000_000,
    as_json: Annotated[bool, typer.Option("--json", help="One JSON object a part.")] = False,
) -> None:
    """Time the default engine beside the paper's pipeline, and more."""
    import asyncio
    import json

    from jamline.training.benchmarks import running
    from jamline.training.benchmarks.clips import measure_clips
    from jamline.training.benchmarks.store import measure_store

    def store() -> dict[str, float]:
        return {f"{job}: ms": ms for job, ms in asyncio.run(measure_store(lines)).items()}

    measures: dict[Part, Callable[[], dict[str, float]]] = {
        Part.CLIPS: lambda: measure_clips(clips, audio),
        Part.AVX2: lambda: measure_clips(clips, audio, avx2=True),
        Part.START: lambda: asyncio.run(running.measure_start(audio)),
        Part.MEMORY: lambda: asyncio.run(running.measure_memory(audio, clips)),
        Part.BANDS: lambda: asyncio.run(running.measure_bands(audio, bands, clips)),
        Part.ENDURANCE: lambda: asyncio.run(running.measure_endurance(audio, hours, candidates)),
        Part.STORE: store,
    }
    for part in parts or [Part.CLIPS]:
        if not as_json:
            typer.secho(part, bold=True)
        figures = {name: round(value, 2) for name, value in measures[part]().items()}
        rows = (f"  {name:<44}{value:>9g}" for name, value in figures.items())
        typer.echo(json.dumps({"part": part, **figures}) if as_json else "\n".join(rows))
