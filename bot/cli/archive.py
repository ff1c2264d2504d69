"""Finding, marking and exporting what was stored. The host sees every server's sessions."""

import sys
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from jamline.bot.cli.groups import app
from jamline.models.errors import UserError

if TYPE_CHECKING:
    from jamline.pipeline.store import Line, LineFilter, Page, Scope, Session, Store

Result = TypeVar("Result")
Item = TypeVar("Item")

VOTER = "command line"
ROWS = 40

SessionName = Annotated[
    str, typer.Argument(metavar="SESSION", help='A number, a name or "latest".')
]
LineNumber = Annotated[int, typer.Argument(metavar="LINE", help="As `jamline session` lists it.")]
Server = Annotated[
    int | None,
    typer.Option(min=0, max=2**63 - 1, help="Only this Discord server's; 0 is this machine's."),
]
PageNumber = Annotated[int, typer.Option("--page", min=1, help="Which page.")]
Voted = Annotated[bool, typer.Option("--voted", help="Only lines with votes.")]
Everything = Annotated[bool, typer.Option("--all", help="Also the candidates that were not shown.")]
MoodName = Annotated[str | None, typer.Option("--mood", help="Only this mood.")]
Minute = Annotated[
    int | None, typer.Option(min=0, max=10**6, help="Only this minute: 3 is 3:00 to 3:59.")
]
TakeNumber = Annotated[int | None, typer.Option("--take", min=1, help="Only this take.")]
Output = Annotated[
    Path | None, typer.Option("--output", "-o", help="A file or a folder to write to.")
]


def with_store(work: Callable[["Store"], Awaitable[Result]]) -> Result:
    import asyncio

    from jamline.pipeline.store import open_store

    async def run() -> Result:
        async with open_store() as store:
            return await work(store)

    return asyncio.run(run())


def _with_session(name: str, work: Callable[["Store", "Session"], Awaitable[Result]]) -> Result:
    async def find(store: "Store") -> Result:
        return await work(store, await store.sessions.find(_scope(), name))

    return with_store(find)


def _scope(server: int | None = None) -> "Scope":
    from jamline.pipeline.store import Scope

    return Scope.host() if server is None else Scope.whole_server(server)


def _only(
    voted: bool, everything: bool, mood: str | None, minute: int | None, take: int | None
) -> "LineFilter":
    from jamline.models.moods import Mood
    from jamline.pipeline.store import LineFilter, Which

    if voted and everything:
        raise UserError("Give --voted or --all, not both.")
    try:
        wanted = None if mood is None else Mood(mood.strip().casefold())
    except ValueError:
        raise UserError(f"Choose one of these moods: {', '.join(Mood)}.") from None
    which = Which.VOTED if voted else Which.ALL if everything else Which.SHOWN
    return LineFilter(which, wanted, minute, take)


def _line_row(line: "Line") -> str:
    from jamline.pipeline.exports.sheet import line_details
    from jamline.pipeline.times import clock

    return f"{'#' + str(line.id):>8} {clock(line.start):>7}  {line.text}  ({line_details(line)})"


def _line_and_session(line: "Line") -> str:
    return f"{_line_row(line)}  session {line.session_id}"


def _session_row(session: "Session") -> str:
    from jamline.pipeline.times import clock

    server = f"  (server {session.server_id})" if session.server_id else ""
    return (
        f"{session.id:>5}  {session.started_at.astimezone():%Y-%m-%d %H:%M}"
        f" {clock(session.seconds):>8}"
        f" {session.shown:>4} line{'s' if session.shown != 1 else ' '}  {session.title}{server}"
    )


def show_page(page: "Page[Item]", row: Callable[[Item], str], if_empty: str) -> None:
    typer.echo("\n".join(map(row, page.items)) or if_empty)
    if page.pages > 1:
        typer.echo(f"Page {page.number} of {page.pages}; --page shows another.", err=True)


def save_file(name: str, data: bytes, output: Path) -> Path:
    path = output / name if output.is_dir() else output
    try:
        if path.is_file():
            with path.open("rb") as old:
                if old.read(15) == b"SQLite format 3":
                    raise UserError(f"{path} is the database, or one like it: choose another name.")
        path.write_bytes(data)
    except OSError as error:
        raise UserError(f"Cannot write {path}: {error.strerror}.") from None
    typer.echo(f"Wrote {path}", err=True)
    return path


@app.command()
def sessions(
    words: Annotated[list[str] | None, typer.Argument(help="Only names with these words.")] = None,
    server: Server = None,
    page: PageNumber = 1,
) -> None:
    """List sessions, newest first."""
    matching = " ".join(words or [])
    found = with_store(
        lambda store: store.sessions.page(_scope(server), matching=matching, number=page, size=ROWS)
    )
    show_page(found, _session_row, "No sessions found. `jamline listen` makes one.")


@app.command()
def session(
    name: SessionName = "latest",
    voted: Voted = False,
    everything: Everything = False,
    mood: MoodName = None,
    minute: Minute = None,
    take: TakeNumber = None,
    page: PageNumber = 1,
) -> None:
    """Show a session's takes, marks and lines."""
    from jamline.pipeline.exports.sheet import mark_label, take_label
    from jamline.pipeline.times import clock

    only = _only(voted, everything, mood, minute, take)

    async def show(store: "Store", session: "Session") -> None:
        typer.echo(_session_row(session).strip())
        for each in await store.clips.takes(session):
            typer.echo(f"{clock(each.start):>16}  {take_label(each)}")
        for mark in await store.marks.of(session):
            typer.echo(f"{clock(mark.at):>16}  {mark_label(mark)}")
        typer.echo()
        show_page(
            await store.lines.page(session, only, number=page, size=ROWS),
            _line_row,
            "No such lines.",
        )

    _with_session(name, show)


@app.command()
def top(
    name: Annotated[
        str | None, typer.Argument(metavar="[SESSION]", help="By default, all.")
    ] = None,
    server: Server = None,
    page: PageNumber = 1,
) -> None:
    """List lines by their votes."""

    async def find(store: "Store") -> "Page[Line]":
        session = await store.sessions.find(_scope(server), name) if name else None
        return await store.lines.top(_scope(server), session=session, number=page, size=ROWS)

    show_page(with_store(find), _line_and_session, "No votes yet. `jamline vote LINE` casts one.")


@app.command()
def search(
    words: list[str], everything: Everything = False, server: Server = None, page: PageNumber = 1
) -> None:
    """Find lines by their words, in all sessions."""
    which = _only(False, everything, None, None, None).which
    found = with_store(
        lambda store: store.lines.search(
            _scope(server), " ".join(words), which=which, number=page, size=ROWS
        )
    )
    hint = "" if everything else " --all also searches those that were not shown."
    show_page(found, _line_and_session, f"No line has those words.{hint}")


@app.command("name")
def rename(name: SessionName, words: Annotated[list[str], typer.Argument(metavar="NAME")]) -> None:
    """Name a session."""
    named = _with_session(name, lambda store, found: store.sessions.rename(found, " ".join(words)))
    typer.echo(_session_row(named))


@app.command()
def vote(
    number: LineNumber,
    undo: Annotated[bool, typer.Option("--undo", help="Take the vote back.")] = False,
) -> None:
    """Vote for a line."""

    async def cast(store: "Store") -> "Line":
        line = await store.lines.get(_scope(), number)
        return await (store.votes.remove if undo else store.votes.add)(line, VOTER)

    typer.echo(_line_row(with_store(cast)))


@app.command()
def add(
    words: Annotated[list[str], typer.Argument(metavar="TEXT")],
    name: Annotated[str, typer.Option("--session", help="A number or a name.")] = "latest",
    at: Annotated[
        str | None, typer.Option(help="A time such as 3:20; by default, the end.")
    ] = None,
) -> None:
    """Add a line of your own to a session."""

    async def keep(store: "Store", session: "Session") -> "Line":
        moment = None if at is None else _moment(session, at)
        return await store.lines.add_own(session, " ".join(words), at=moment)

    typer.echo(_line_and_session(_with_session(name, keep)))


@app.command()
def mark(
    at: Annotated[str, typer.Argument(metavar="TIME", help="Such as 3:20.")],
    note: Annotated[list[str] | None, typer.Argument()] = None,
    name: Annotated[str, typer.Option("--session", help="A number or a name.")] = "latest",
) -> None:
    """Bookmark a moment in a session."""
    from jamline.pipeline.times import clock

    made = _with_session(
        name, lambda store, found: store.marks.add(found, _moment(found, at), " ".join(note or []))
    )
    typer.echo(f"Marked {clock(made.at)} in session {made.session_id}.")


def _moment(session: "Session", typed: str) -> float:
    from jamline.pipeline.times import clock, parse_clock

    if (moment := parse_clock(typed)) > session.seconds and session.ended_at:
        raise UserError(f"That session is {clock(session.seconds)} long: give an earlier time.")
    return moment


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

    ending = output.suffix if output and not output.is_dir() else ""
    chosen = exports.parse_format(format or ending or "txt")
    only = _only(voted, everything, mood, minute, take)
    to_file = output is not None and output != Path("-")
    if chosen.is_binary and not to_file and sys.stdout.isatty():
        raise UserError(f"That format is not text: name a file, as in -o jam{chosen.suffix}")
    [file] = _with_session(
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
        line = await store.lines.get(_scope(), number)
        typer.echo(_line_row(line))
        return await store.recordings.excerpt(
            await store.sessions.get(_scope(), line.session_id), line
        )

    audio = with_store(cut)
    # The player outlives this command, so the file is left for the system to clear away.
    path = save_file(
        f"line-{number}.ogg", audio, output or Path(tempfile.mkdtemp(prefix="jamline-"))
    )
    if output is None:
        typer.launch(str(path))


@app.command()
def delete(
    name: SessionName, yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask.")] = False
) -> None:
    """Delete a session with its lines, votes, songs and audio."""
    found = with_store(lambda store: store.sessions.find(_scope(), name))
    typer.echo(_session_row(found))
    if not yes:
        typer.confirm("Delete this session for good?", abort=True)
    with_store(lambda store: store.sessions.delete(found))
    typer.echo("Deleted.")
