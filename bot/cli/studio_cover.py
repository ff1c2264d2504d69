"""Makes a cover."""

import os
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from jamline.bot.cli.archive import Output, TakeNumber, save_file
from jamline.bot.cli.groups import app
from jamline.bot.cli.studio import MoodName, Seed, SessionName, SongName, with_studio
from jamline.models.errors import UserError

if TYPE_CHECKING:
    from jamline.pipeline.store import Scope
    from jamline.pipeline.studio import Studio


@app.command()
def cover(
    name: SongName = None,
    session: SessionName = None,
    take: TakeNumber = None,
    title: Annotated[str | None, typer.Option(help="In place of the song's; or alone.")] = None,
    artist: Annotated[str | None, typer.Option(help="Your band's name.")] = None,
    style: Annotated[
        str | None,
        typer.Option(help="landscape, ridges, record, bauhaus, riso, aura, contours or poster."),
    ] = None,
    effect: Annotated[
        str | None, typer.Option(help='"black and white", "highly detailed", blurred or worn.')
    ] = None,
    mood: MoodName = None,
    seed: Seed = None,
    output: Output = None,
) -> None:
    """Make a square cover for a song, a session or a title: by default, the latest."""
    from jamline.models.covers.order import Cover
    from jamline.pipeline.files import is_folder
    from jamline.pipeline.studio import Asker

    if output and not is_folder(output) and output.suffix.casefold() != ".png":
        raise UserError("A cover is a PNG picture: name a folder, or a file that ends in .png.")

    async def make(studio: "Studio", scope: "Scope") -> Cover:
        draft, source = await studio.subject(scope, name, session, take, or_latest=not title)
        return await studio.cover(
            Asker(),
            draft=draft,
            source=source,
            title=title,
            artist=artist,
            mood=mood,
            style=style,
            effect=effect,
            seed=seed,
        )

    made = with_studio(make)
    folder = output or Path()
    names = (f"cover{f'-{number}' * (number > 1)}.png" for number in count(1))
    save_file(next(each for each in names if not os.path.lexists(folder / each)), made.png, folder)
    typer.echo(made.summary)
    typer.echo(
        f"Style: {made.style or 'none'}. Effect: {made.effect or 'none'}. Seed: {made.seed}."
    )
