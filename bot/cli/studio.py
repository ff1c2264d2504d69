"""Writes songs and works on their drafts."""

import sys
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from jamline.bot.cli.archive import (
    ROWS,
    Output,
    PageNumber,
    TakeNumber,
    save_file,
    show_page,
    with_store,
)
from jamline.bot.cli.groups import app
from jamline.models.errors import UserError

if TYPE_CHECKING:
    from jamline.pipeline.store import Scope, Store
    from jamline.pipeline.studio import Draft, Studio

Result = TypeVar("Result")

songs = typer.Typer(invoke_without_command=True, subcommand_metavar="[COMMAND [ARGS]...]")
app.add_typer(songs, name="song")

SongName = Annotated[
    str | None, typer.Option("--song", help="A number or title; by default the latest.")
]
Version = Annotated[int | None, typer.Option(min=1, help="By default, the newest.")]
LineNumber = Annotated[
    int, typer.Argument(metavar="LINE", help="As `jamline song show` numbers it.")
]
Lines = Annotated[list[str], typer.Argument(help='Such as "1 5-8", or a section.')]
SessionName = Annotated[str | None, typer.Option("--session", help='A number, a name or "latest".')]
MoodName = Annotated[
    str | None, typer.Option("--mood", help="Such as wistful; by default the jam's.")
]
Seed = Annotated[int | None, typer.Option(help="The same seed gives the same result.")]


def with_studio(work: Callable[["Studio", "Scope"], Awaitable[Result]]) -> Result:
    from jamline.pipeline.settings import Settings
    from jamline.pipeline.store import Scope
    from jamline.pipeline.studio import Studio
    from jamline.pipeline.workers.opening import open_worker

    async def run(store: "Store") -> Result:
        async with open_worker(Settings()) as worker:
            return await work(Studio(store, worker), Scope.host())

    return with_store(run)


def _find(name: str | None, version: int | None = None) -> "Draft":
    return with_studio(lambda studio, scope: studio.find(scope, name, version))


def _change(draft: "Draft", change: Callable[["Studio", "Draft"], Awaitable["Draft"]]) -> None:
    _print_numbered(with_studio(lambda studio, _: change(studio, draft)))


def _print_numbered(draft: "Draft") -> None:
    record = draft.record
    typer.echo(f"{record.title}  (song {record.id}, version {record.version} of {record.versions})")
    for section, numbers in draft.song.numbered():
        typer.echo(f"\n[{section.name}]")
        for number, line in zip(numbers or (), section.lines, strict=False):
            typer.echo(f"{number:>3}  {line.text}" + "  (locked)" * line.locked)


@songs.callback()
def song(
    context: typer.Context,
    genre: Annotated[list[str] | None, typer.Option(help='One or more: "folk + rap".')] = None,
    start: Annotated[str | None, typer.Option(help="The opening words.")] = None,
    theme: Annotated[str | None, typer.Option(help="What it is about.")] = None,
    mood: MoodName = None,
    session: SessionName = None,
    take: TakeNumber = None,
    hook: Annotated[str | None, typer.Option(help="The chorus's first line.")] = None,
    line: Annotated[
        list[str] | None,
        typer.Option(help="A line to keep, or its number in a session. Repeat it for more."),
    ] = None,
    seed: Seed = None,
) -> None:
    """Write a song, around a session's voted lines if you name one; or work on a draft."""
    wished = any((genre, start, theme, mood, hook, line))
    if context.invoked_subcommand:
        if wished or session or take or seed is not None:
            raise UserError(f"Put options after `{context.invoked_subcommand}`, not before it.")
        return

    from jamline.pipeline.studio import Asker, SongFormat

    async def write(studio: "Studio", scope: "Scope") -> "Draft":
        return await studio.write(
            Asker(),
            genre=" + ".join(genre) if genre else None,
            start=start,
            theme=theme,
            mood=mood,
            source=await studio.source(scope, session, take, or_latest=not wished),
            lines=[await studio.line_text(scope, each) for each in line or ()],
            hook=hook and await studio.line_text(scope, hook),
            seed=seed,
        )

    draft = with_studio(write)
    typer.echo(draft.export(SongFormat.TEXT), nl=False)
    hint = "`jamline song --help` lists ways to work on it"
    typer.echo(f"\nSaved as song {draft.record.id}. {hint}.", err=True)


@songs.command("list")
def list_songs(page: PageNumber = 1) -> None:
    """List songs, the last changed first."""
    from jamline.pipeline.store import Scope

    show_page(
        with_store(lambda store: store.drafts.page(Scope.host(), number=page, size=ROWS)),
        lambda one: f"{one.id:>5}  {one.created_at.astimezone():%Y-%m-%d %H:%M}  {one.title}",
        "No songs yet. `jamline song --genre folk` writes one.",
    )


@songs.command()
def show(name: SongName = None, version: Version = None) -> None:
    """Show a song with its lines numbered."""
    _print_numbered(_find(name, version))


@songs.command()
def lock(lines: Lines, name: SongName = None) -> None:
    """Lock lines, so that a rewrite keeps them."""
    _change(_find(name), lambda studio, draft: studio.lock(draft, " ".join(lines)))


@songs.command()
def unlock(lines: Lines, name: SongName = None) -> None:
    """Unlock lines."""
    _change(_find(name), lambda studio, draft: studio.lock(draft, " ".join(lines), locked=False))


@songs.command()
def rewrite(section: list[str], name: SongName = None, seed: Seed = None) -> None:
    """Write a section again, such as "verse 2", around its locked lines."""
    _change(_find(name), lambda studio, draft: studio.rewrite(draft, " ".join(section), seed=seed))


@songs.command()
def alternatives(number: LineNumber, name: SongName = None, seed: Seed = None) -> None:
    """Offer five lines in the metre and rhyme of one."""
    draft = _find(name)
    typer.echo(
        "\n".join(with_studio(lambda studio, _: studio.alternatives(draft, number, seed=seed)))
    )
    typer.echo(
        f'\nTo use one: jamline song replace {number} "..." --song {draft.record.id}', err=True
    )


@songs.command()
def replace(number: LineNumber, text: list[str], name: SongName = None) -> None:
    """Put other words in place of a line."""
    _change(_find(name), lambda studio, draft: studio.replace(draft, number, " ".join(text)))


@songs.command()
def edit(
    file: Annotated[
        Path | None, typer.Argument(help="The new text; by default, your editor opens.")
    ] = None,
    name: SongName = None,
) -> None:
    """Edit a song's text."""
    from jamline.pipeline.studio.editing import read_text_file

    draft = _find(name)
    path = file or _from_editor(draft)
    try:
        text = read_text_file(path)
        _change(_find(str(draft.record.id)), lambda studio, newest: studio.edit(newest, text))
    except UserError as error:
        raise error if file else UserError(f"{error} Your text is in {path}.") from None
    if file is None:
        path.unlink()


def _from_editor(draft: "Draft") -> Path:
    import tempfile

    import click

    if not sys.stdin.isatty():
        raise UserError("Name a file that holds the song's new text.")
    with tempfile.NamedTemporaryFile(prefix="song-", suffix=".txt", delete=False) as file:
        file.write(draft.editable.encode())
    try:
        click.edit(filename=file.name)
    except click.ClickException:
        raise UserError(
            f"Your editor failed: set EDITOR, or edit {file.name} and name it."
        ) from None
    return Path(file.name)


@songs.command()
def versions(name: SongName = None) -> None:
    """List a song's versions."""
    draft = _find(name)
    for one in with_store(lambda store: store.drafts.versions(draft.record)):
        typer.echo(f"{one.version:>5}  {one.created_at.astimezone():%Y-%m-%d %H:%M}  {one.note}")


@songs.command()
def restore(version: int, name: SongName = None) -> None:
    """Make an earlier version the newest."""
    _change(_find(name), lambda studio, draft: studio.restore(draft, version))


@songs.command()
def export(
    name: SongName = None,
    version: Version = None,
    format: Annotated[
        str | None,
        typer.Option("--format", "-f", help="txt or chordpro; by default, by the output's ending."),
    ] = None,
    output: Output = None,
) -> None:
    """Write a song out, to standard output unless -o is given."""
    from jamline.pipeline.files import is_folder
    from jamline.pipeline.studio import SongFormat

    kind = SongFormat.parse(format or (output and not is_folder(output) and output.suffix) or "txt")
    draft = _find(name, version)
    if output is None or output == Path("-"):
        typer.echo(draft.export(kind).encode(), nl=False)
    else:
        save_file(f"song-{draft.record.id}.{kind}", draft.export(kind).encode(), output)


@songs.command()
def delete(
    name: SongName = None,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask.")] = False,
) -> None:
    """Delete a song with all of its versions."""
    record = _find(name).record
    if not yes:
        typer.confirm(f"Delete song {record.id}, {record.title}, for good?", abort=True)
    with_store(lambda store: store.drafts.delete(record))
    typer.echo("Deleted.")
