"""Lines for recordings, and more lines like a stored one."""

from pathlib import Path
from typing import Annotated

import typer

from jamline.bot.cli.groups import app
from jamline.bot.cli.running import run_until_stopped

MOST_CANDIDATES = 500


@app.command()
def listen(
    files: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[FILE]...", help="Audio or video. With none, a demo piece."),
    ] = None,
    genre: Annotated[
        list[str] | None,
        typer.Option(help="blues, country, folk, metal, pop, rap, R&B or rock; several blend."),
    ] = None,
    theme: Annotated[str | None, typer.Option(help="A few words to circle around.")] = None,
    avoid: Annotated[list[str] | None, typer.Option(help="Words never to use.")] = None,
    syllables: Annotated[
        int | None, typer.Option(help="In each line; by default, what suits the tempo.")
    ] = None,
    stress: Annotated[str | None, typer.Option(help='A pattern, such as "da DUM da DUM".')] = None,
    rhyme: Annotated[str | None, typer.Option(help="A word for lines to rhyme with.")] = None,
    lines: Annotated[int, typer.Option(help="Shown at a time, up to 5; 0 only listens.")] = 1,
    every: Annotated[int, typer.Option(help="Seconds between lines: 10, 30 or 60.")] = 10,
    swearing: Annotated[bool, typer.Option("--swearing", help="Allow swearing.")] = False,
    engine: Annotated[
        str, typer.Option(help="default, light, chat, cvae, cvae-spec or gan-cvae.")
    ] = "default",
    candidates: Annotated[
        int, typer.Option(min=1, max=MOST_CANDIDATES, help="Lines started for each clip.")
    ] = 100,
    seed: Annotated[int | None, typer.Option(help="The same seed gives the same lines.")] = None,
    name: Annotated[str | None, typer.Option(help="A name for the session.")] = None,
    record: Annotated[
        bool, typer.Option("--record", help="Keep the audio, for `jamline play`.")
    ] = False,
    as_json: Annotated[
        bool, typer.Option("--json", help="One JSON object a clip, and nothing else.")
    ] = False,
) -> None:
    """Write lines for recordings, and store a session for each."""
    from jamline.bot.terminal import Request, listen_to
    from jamline.models.steering import Steering
    from jamline.pipeline.jams import Listening
    from jamline.pipeline.settings import Settings

    steering = Steering(swearing=swearing).changed(
        genre=", ".join(genre) if genre else None,
        theme=theme,
        avoid=", ".join(avoid) if avoid else None,
        syllables=syllables,
        stress=stress,
        rhyme=rhyme,
        lines=lines,
        every=every,
        engine=engine,
    )
    how = Listening(live=False, candidates=candidates, seed=seed)
    request = Request(files or [], steering, how, name=name, record=record, as_json=as_json)
    if not run_until_stopped(lambda _: listen_to(Settings(), request)):
        raise typer.Exit(1)


@app.command()
def more(
    number: Annotated[int, typer.Argument(metavar="LINE", help="As `jamline session` lists it.")],
    follow: Annotated[
        bool, typer.Option("--next", help="Lines that could follow it and rhyme.")
    ] = False,
    lines: Annotated[int, typer.Option(min=1, max=5, help="How many.")] = 3,
) -> None:
    """Write more lines like a stored one."""
    from jamline.pipeline.services import open_services
    from jamline.pipeline.settings import Settings
    from jamline.pipeline.store import Scope

    async def write() -> None:
        async with open_services(Settings(), warm_up=None) as services:
            line = await services.store.lines.get(Scope.host(), number)
            typer.secho(f"{'After' if follow else 'Like'}: {line.text}", dim=True, err=True)
            for new in await services.jams.more(line, follow=follow, count=lines):
                typer.echo(f"{'#' + str(new.id):>8}  {new.text}")

    run_until_stopped(lambda _: write())
