"""What the commands on stored sessions share. The host sees every server's sessions."""

from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from jamline.models.errors import UserError
from jamline.pipeline.files import is_folder

if TYPE_CHECKING:
    from jamline.pipeline.store import Line, LineFilter, Page, Scope, Session, Store

Result = TypeVar("Result")
Item = TypeVar("Item")

ROWS = 40

SessionName = Annotated[
    str, typer.Argument(metavar="SESSION", help='A number, a name or "latest".')
]
LineNumber = Annotated[int, typer.Argument(metavar="LINE", help="As `jamline session` lists it.")]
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


def with_session(name: str, work: Callable[["Store", "Session"], Awaitable[Result]]) -> Result:
    async def find(store: "Store") -> Result:
        return await work(store, await store.sessions.find(scope_of(), name))

    return with_store(find)


def scope_of(server: int | None = None) -> "Scope":
    from jamline.pipeline.store import Scope

    return Scope.host() if server is None else Scope.whole_server(server)


def line_filter(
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


def line_row(line: "Line") -> str:
    from jamline.pipeline.exports.sheet import line_details
    from jamline.pipeline.times import clock

    return f"{'#' + str(line.id):>8} {clock(line.start):>7}  {line.text}  ({line_details(line)})"


def line_and_session(line: "Line") -> str:
    return f"{line_row(line)}  session {line.session_id}"


def session_row(session: "Session") -> str:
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
    path = output / name if is_folder(output) else output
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
