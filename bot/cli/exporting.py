"""A session as a file, and a line's music played back."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from jamline.bot.cli.archive import (
    Everything,
    LineNumber,
    Minute,
    MoodName,
    Output,
    SessionName,
    TakeNumber,
    Voted,
    line_filter,
    line_row,
    save_file,
    scope_of,
    with_session,
    with_store,
)
from jamline.bot.cli.groups import app
from jamline.models.errors import UserError
from jamline.pipeline.files import is_folder

if TYPE_CHECKING:
    from jamline.pipeline.store import Store


@app.command()
def export(
    name: SessionName = "latest",
    format: Annotated[
        str | None,
        typer.Option(
            "--format",
            "-f",
            help="txt, md, csv, json, lrc, srt, vtt, audacity, midi, or audio for the kept mix."
            " By default, the output's ending, or txt.",
        ),
    ] = None,
    output: Output = None,
    voted: Voted = False,
    everything: Everything = False,
    mood: MoodName = None,
    minute: Minute = None,
    take: TakeNumber = None,
) -> None:
    """Write a session out, to standard output unless -o is given."""
    from jamline.pipeline import exports

    ending = output.suffix if output and not is_folder(output) else ""
    if output and output.name.casefold().endswith(exports.Format.AUDACITY.suffix):
        ending = exports.Format.AUDACITY
    chosen = exports.parse_format(format or ending or "txt")
    only = line_filter(voted, everything, mood, minute, take)
    to_file = output is not None and output != Path("-")
    if chosen.is_binary and not to_file and sys.stdout.isatty():
        raise UserError(f"That format is not text: name a file, as in -o jam{chosen.suffix}")
    [file] = with_session(
        name, lambda store, found: exports.export(store, found, chosen, only=only)
    )
    if output and to_file:
        save_file(file.name, file.data, output)
    else:
        typer.echo(file.data, nl=False)


@app.command()
def play(number: LineNumber, output: Output = None) -> None:
    """Play the kept music that prompted a line, or save it with -o."""
    import tempfile

    async def cut(store: "Store") -> bytes:
        line = await store.lines.get(scope_of(), number)
        typer.echo(line_row(line))
        return await store.recordings.excerpt(
            await store.sessions.get(scope_of(), line.session_id), line
        )

    audio = with_store(cut)
    # The player outlives this command, so the file is left for the system to clear away.
    path = save_file(
        f"line-{number}.ogg", audio, output or Path(tempfile.mkdtemp(prefix="jamline-"))
    )
    if output is None:
        typer.launch(str(path))
