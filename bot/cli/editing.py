"""Naming, voting on, adding to and deleting what was stored."""

from typing import TYPE_CHECKING, Annotated

import typer

from jamline.bot.cli.archive import (
    LineNumber,
    SessionName,
    line_and_session,
    line_row,
    scope_of,
    session_row,
    with_session,
    with_store,
)
from jamline.bot.cli.groups import app
from jamline.models.errors import UserError

if TYPE_CHECKING:
    from jamline.pipeline.store import Line, Session, Store

VOTER = "command line"


@app.command("name")
def rename(name: SessionName, words: Annotated[list[str], typer.Argument(metavar="NAME")]) -> None:
    """Name a session."""
    named = with_session(name, lambda store, found: store.sessions.rename(found, " ".join(words)))
    typer.echo(session_row(named))


@app.command()
def vote(
    number: LineNumber,
    undo: Annotated[bool, typer.Option("--undo", help="Take the vote back.")] = False,
) -> None:
    """Vote for a line."""

    async def cast(store: "Store") -> "Line":
        line = await store.lines.get(scope_of(), number)
        return await (store.votes.remove if undo else store.votes.add)(line, VOTER)

    typer.echo(line_row(with_store(cast)))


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

    typer.echo(line_and_session(with_session(name, keep)))


@app.command()
def mark(
    at: Annotated[str, typer.Argument(metavar="TIME", help="Such as 3:20.")],
    note: Annotated[list[str] | None, typer.Argument()] = None,
    name: Annotated[str, typer.Option("--session", help="A number or a name.")] = "latest",
) -> None:
    """Bookmark a moment in a session."""
    from jamline.pipeline.times import clock

    made = with_session(
        name, lambda store, found: store.marks.add(found, _moment(found, at), " ".join(note or []))
    )
    typer.echo(f"Marked {clock(made.at)} in session {made.session_id}.")


def _moment(session: "Session", typed: str) -> float:
    from jamline.pipeline.times import clock, parse_clock

    if (moment := parse_clock(typed)) > session.seconds and session.ended_at:
        raise UserError(f"That session is {clock(session.seconds)} long: give an earlier time.")
    return moment


@app.command()
def delete(
    name: SessionName, yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask.")] = False
) -> None:
    """Delete a session with its lines, votes, songs and audio."""
    if not name.strip():  # as from a script's unset variable; elsewhere it means the latest
        raise UserError('Name the session to delete: a number, a name or "latest".')
    found = with_store(lambda store: store.sessions.find(scope_of(), name))
    typer.echo(session_row(found))
    if not yes:
        typer.confirm("Delete this session for good?", abort=True)
    with_store(lambda store: store.sessions.delete(found))
    typer.echo("Deleted.")
