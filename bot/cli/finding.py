"""Listing sessions, and finding lines in them."""

from typing import TYPE_CHECKING, Annotated

import typer

from jamline.bot.cli.archive import (
    ROWS,
    Everything,
    Minute,
    MoodName,
    PageNumber,
    SessionName,
    TakeNumber,
    Voted,
    line_and_session,
    line_filter,
    line_row,
    scope_of,
    session_row,
    show_page,
    with_session,
    with_store,
)
from jamline.bot.cli.groups import app

if TYPE_CHECKING:
    from jamline.pipeline.store import Line, Page, Session, Store

Server = Annotated[
    int | None,
    typer.Option(min=0, max=2**63 - 1, help="Only this Discord server's; 0 is this machine's."),
]


@app.command()
def sessions(
    words: Annotated[list[str] | None, typer.Argument(help="Only names with these words.")] = None,
    server: Server = None,
    page: PageNumber = 1,
) -> None:
    """List sessions, newest first."""
    matching = " ".join(words or [])
    found = with_store(
        lambda store: store.sessions.page(
            scope_of(server), matching=matching, number=page, size=ROWS
        )
    )
    show_page(found, session_row, "No sessions found. `jamline listen` makes one.")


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

    only = line_filter(voted, everything, mood, minute, take)

    async def show(store: "Store", session: "Session") -> None:
        typer.echo(session_row(session).strip())
        for each in await store.clips.takes(session):
            typer.echo(f"{clock(each.start):>16}  {take_label(each)}")
        for mark in await store.marks.of(session):
            typer.echo(f"{clock(mark.at):>16}  {mark_label(mark)}")
        typer.echo()
        show_page(
            await store.lines.page(session, only, number=page, size=ROWS),
            line_row,
            "No such lines.",
        )

    with_session(name, show)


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
        session = await store.sessions.find(scope_of(server), name) if name else None
        return await store.lines.top(scope_of(server), session=session, number=page, size=ROWS)

    show_page(with_store(find), line_and_session, "No votes yet. `jamline vote LINE` casts one.")


@app.command()
def search(
    words: list[str], everything: Everything = False, server: Server = None, page: PageNumber = 1
) -> None:
    """Find lines by their words, in all sessions."""
    which = line_filter(False, everything, None, None, None).which
    found = with_store(
        lambda store: store.lines.search(
            scope_of(server), " ".join(words), which=which, number=page, size=ROWS
        )
    )
    hint = "" if everything else " --all also searches those that were not shown."
    show_page(found, line_and_session, f"No line has those words.{hint}")
