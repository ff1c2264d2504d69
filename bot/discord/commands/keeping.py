"""/lyrics export, name and delete."""

from collections.abc import Sequence

import discord
from discord import app_commands

from jamline.bot.discord import choosing, groups
from jamline.bot.discord.actions import action, view_of
from jamline.bot.discord.audience import find_session
from jamline.bot.discord.calls import Call, reply, think, update
from jamline.bot.discord.permissions import require_owner
from jamline.bot.discord.text import count, plain, small
from jamline.models.errors import UserError
from jamline.pipeline import exports
from jamline.pipeline.exports import ExportFile, Format
from jamline.pipeline.store import LineFilter, Session, Which

_ENVELOPE_BYTES = 16_384  # of a message's size limit, for all that is not the file
_USES = {
    Format.TXT: "plain text",
    Format.MD: "Markdown",
    Format.CSV: "for a spreadsheet",
    Format.JSON: "for a program",
    Format.LRC: "timed lyrics",
    Format.SRT: "subtitles",
    Format.VTT: "web subtitles",
    Format.AUDACITY: "a label track",
    Format.MIDI: "markers for a DAW",
    Format.AUDIO: "the recorded mix",
}
_FORMATS = [
    app_commands.Choice(name=f"{one.value}: {_USES[one]}", value=one.value) for one in Format
]


async def export_files(
    call: Call, session: Session, format: Format, only: LineFilter
) -> list[ExportFile]:
    most_bytes = call.filesize_limit - _ENVELOPE_BYTES
    return await exports.export(
        call.client.store, session, format, only=only, most_bytes=most_bytes
    )


async def send_files(
    call: Call,
    content: str,
    files: Sequence[ExportFile],
    *,
    private: bool,
    view: discord.ui.View | None = None,
) -> None:
    """A message for each part, since together they are past Discord's limit."""
    for number, file in enumerate(files, 1):
        await reply(call, content, private=private, view=view, files=[(file.name, file.data)])
        content, view = small(f"Part {number + 1} of {len(files)}"), None


@groups.lyrics.command(description="Get a jam as a file, timed to line up with its recording")
@app_commands.describe(
    format="Plain text if you leave it out", session=choosing.SESSION_HELP, **choosing.FILTER_HELP
)
@app_commands.autocomplete(session=choosing.sessions)
@app_commands.autocomplete(take=choosing.takes)
@app_commands.choices(format=_FORMATS, show=choosing.WHICH)
async def export(
    call: Call,
    format: str = Format.TXT.value,
    session: str | None = None,
    show: str = Which.SHOWN.value,
    take: app_commands.Range[int, 1, 9999] | None = None,
) -> None:
    found, viewer = await find_session(call, session)
    private = viewer.in_private(found, sound=format == Format.AUDIO)
    await think(call, private=private)
    files = await export_files(call, found, Format(format), LineFilter(Which(show), take=take))
    await send_files(call, f"**{plain(found.title, 400)}**", files, private=private)


@groups.lyrics.command(description="Name a jam, to find it again")
@app_commands.describe(name="The new name", session=choosing.SESSION_HELP)
@app_commands.autocomplete(session=choosing.sessions)
async def name(call: Call, name: str, session: str | None = None) -> None:
    found, viewer = await find_session(call, session)
    require_owner(call, found, "name")
    found = await call.client.store.sessions.rename(found, name)
    news = f"Session {found.id} is now called **{plain(found.title, 400)}**."
    await reply(call, news, private=viewer.in_private(found))


async def _deletable(call: Call, typed: str) -> Session:
    found, _ = await find_session(call, typed)
    require_owner(call, found, "delete")
    if call.client.jams.of_session(found.id):
        raise UserError("That jam is still going: end it with /jam stop first.")
    return found


@groups.lyrics.command(description="Delete a jam for good: its lines, votes, songs and audio")
@app_commands.describe(session="Which jam, by name or number")
@app_commands.autocomplete(session=choosing.sessions)
async def delete(call: Call, session: str) -> None:
    found = await _deletable(call, session)
    question = (
        f"Delete **{plain(found.title, 400)}** for good, with its {count(found.shown, 'line')},"
        " its songs and any audio? Messages already in the chat stay there."
    )
    confirm = _delete.button("Delete", found.id, style=discord.ButtonStyle.danger)
    await reply(call, question, private=True, view=view_of(confirm, cancel.button("Keep it")))


@action("delete")
async def _delete(call: Call, session_id: str) -> None:
    found = await _deletable(call, session_id)
    await call.client.store.sessions.delete(found)
    await update(call, f"Deleted **{plain(found.title, 400)}**.", private=True, view=None)


@action("cancel")
async def cancel(call: Call) -> None:
    await update(call, "Nothing was deleted.", private=True, view=None)
