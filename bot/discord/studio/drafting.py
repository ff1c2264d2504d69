"""The controls under a song. Each names the version it was made for, and edits its message."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import discord
from discord import SelectOption

from jamline.bot.discord.actions import Form, action, view_of
from jamline.bot.discord.calls import Call, member_of, reply, update
from jamline.bot.discord.choosing import MOST_CHOICES
from jamline.bot.discord.studio.covers import cover_button
from jamline.bot.discord.studio.opening import open_draft, studio_of
from jamline.bot.discord.studio.sheet import song_message
from jamline.bot.discord.text import LABEL_LENGTH, file_name, plain, shorten, small, width
from jamline.models.errors import UserError
from jamline.pipeline.studio import Draft, SongFormat

_LONGEST_FIELD = 4000


def controls(draft: Draft, first: int = 1) -> discord.ui.View:
    """A menu holds 25 lines: these start at line `first`."""
    song, song_id, version = draft.song, draft.record.id, draft.record.version
    lines = list(enumerate(song.lines, 1))[first - 1 :][:MOST_CHOICES]
    unlocked = [_line_option(number, line.text) for number, line in lines if not line.locked]
    locks = [_line_option(number, line.text, default=line.locked) for number, line in lines]
    open_sections = [each for each in song.sections if not all(line.locked for line in each.lines)]
    sections = [SelectOption(label=each.name) for each in open_sections[:MOST_CHOICES]]
    after = first + MOST_CHOICES if first + MOST_CHOICES <= len(song.lines) else 1
    several: dict[str, Any] = {"min_values": 0, "max_values": len(locks)}
    return view_of(
        rewrite.menu("Rewrite a section", sections, song_id, version) if sections else None,
        offer.menu("Alternatives for a line", unlocked, song_id, version) if unlocked else None,
        lock.menu(
            "Lock lines, so that rewrites keep them", locks, song_id, version, first, **several
        ),
        edit.button("Edit", song_id),
        browse.button("Versions", song_id, version),
        export.button("Export", song_id, version),
        cover_button.button("Cover", song_id),
        ask_to_delete.button("Delete", song_id),
        show.button(f"Menus from line {after}", song_id, after) if after != first else None,
    )


def _line_option(number: int, text: str, *, default: bool = False) -> SelectOption:
    return SelectOption(label=shorten(f"{number}. {text}"), value=str(number), default=default)


async def _show(
    call: Call, draft: Draft, private: bool, *after: str, view: discord.ui.View | None = None
) -> None:
    content, view = song_message(draft, *after), view or controls(draft)
    if call.response.type is discord.InteractionResponseType.message_update:
        await call.edit_original_response(content=content, view=view)
    else:
        await update(call, content, private=private, view=view)


async def _to_change(call: Call, song_id: str, version: str) -> tuple[Draft, bool]:
    """Line numbers mean nothing once someone else has changed the song."""
    draft, private = await open_draft(call, song_id)
    if draft.record.version != int(version):
        await _show(call, draft, private)
        raise UserError("The song had been changed meanwhile. This is it now: choose again.")
    return draft, private


@asynccontextmanager
async def _working(call: Call, draft: Draft, private: bool, what: str) -> AsyncIterator[None]:
    """The controls stay, so that a restart in the meantime leaves the song usable."""
    await _show(call, draft, private, small(what))
    try:
        yield
    except UserError:
        await _show(call, draft, private)
        raise


@action("song")
async def show(call: Call, song_id: str, first: str) -> None:
    draft, private = await open_draft(call, song_id)
    start = int(first) if int(first) <= len(draft.song.lines) else 1
    await _show(call, draft, private, view=controls(draft, start))


@action("song-rewrite")
async def rewrite(call: Call, song_id: str, version: str, section: str) -> None:
    draft, private = await _to_change(call, song_id, version)
    async with _working(call, draft, private, f"Rewriting {plain(section)}…"):
        draft = await studio_of(call).rewrite(draft, section)
    await _show(call, draft, private)


@action("song-offer")
async def offer(call: Call, song_id: str, version: str, line: str) -> None:
    draft, private = await _to_change(call, song_id, version)
    async with _working(call, draft, private, f"Thinking about line {int(line)}…"):
        texts = await studio_of(call).alternatives(draft, int(line))
        if not (texts := [text for text in texts if width(text) <= LABEL_LENGTH]):
            raise UserError("That line is too long for a menu of alternatives: edit it by hand.")
    view = view_of(
        replace.menu("Choose one", [SelectOption(label=t) for t in texts], song_id, version, line),
        show.button("Keep the line", song_id, 1),
    )
    rows = [f"**In place of line {int(line)}**", *(f"- {plain(text)}" for text in texts)]
    await _show(call, draft, private, *rows, view=view)


@action("song-replace")
async def replace(call: Call, song_id: str, version: str, line: str, text: str) -> None:
    draft, private = await _to_change(call, song_id, version)
    await _show(call, await studio_of(call).replace(draft, int(line), text), private)


@action("song-lock")
async def lock(call: Call, song_id: str, version: str, first: str, *chosen: str) -> None:
    draft, private = await _to_change(call, song_id, version)
    in_menu = range(int(first), int(first) + MOST_CHOICES)
    numbers = (draft.song.locked - set(in_menu)) | set(map(int, chosen))
    draft = await studio_of(call).set_locks(draft, numbers)
    await _show(call, draft, private, view=controls(draft, int(first)))


class _EditForm(Form):
    def __init__(self, draft: Draft) -> None:
        super().__init__(title="Edit the song", timeout=3600)
        self._song_id = str(draft.record.id)
        self._text: discord.ui.TextInput[Any] = discord.ui.TextInput(
            style=discord.TextStyle.paragraph, default=draft.editable, max_length=_LONGEST_FIELD
        )
        hint = "A heading with no lines under it repeats that section."
        self.add_item(
            discord.ui.Label(text="Title and lyrics", description=hint, component=self._text)
        )

    async def on_submit(self, call: discord.Interaction[Any], /) -> None:
        # Over whatever is newest: another's change stays among the versions, and so does this.
        try:
            draft, private = await open_draft(call, self._song_id)
            draft = await studio_of(call).edit(draft, self._text.value)
        except UserError as error:
            typed = [("your-edit.txt", self._text.value.encode(errors="replace"))]
            await reply(call, plain(str(error)), private=True, files=typed)
        else:
            await _show(call, draft, private)


@action("song-edit")
async def edit(call: Call, song_id: str) -> None:
    draft, _ = await open_draft(call, song_id)
    if width(draft.editable) > _LONGEST_FIELD:
        raise UserError("That song is too long for Discord's form: export it to edit it.")
    if call.response.is_done():  # a form can only be the first answer
        raise UserError("I was too slow to open the form: press Edit again.")
    await call.response.send_modal(_EditForm(draft))


@action("song-versions")
async def browse(call: Call, song_id: str, version: str, chosen: str | None = None) -> None:
    draft, private = await open_draft(call, song_id, chosen or version)
    record = draft.record
    versions = await call.client.store.drafts.versions(record)
    nearest = sorted(versions, key=lambda one: abs(one.version - record.version))[:MOST_CHOICES]
    options = [
        SelectOption(
            label=shorten(f"{one.version}. {one.note}"),
            value=str(one.version),
            default=one.version == record.version,
        )
        for one in sorted(nearest, key=lambda one: -one.version)
    ]
    is_old = record.version < record.versions
    view = view_of(
        browse.menu("Look at a version", options, song_id, record.version),
        restore.button("Go back to this one", song_id, record.version) if is_old else None,
        export.button("Export", song_id, record.version),
        show.button("Newest", song_id, 1),
    )
    await _show(call, draft, private, view=view)


@action("song-restore")
async def restore(call: Call, song_id: str, version: str) -> None:
    draft, private = await open_draft(call, song_id)
    await _show(call, await studio_of(call).restore(draft, int(version)), private)


@action("song-export")
async def export(call: Call, song_id: str, version: str) -> None:
    draft, _ = await open_draft(call, song_id, version)
    title = draft.song.title
    files = [(file_name(title, kind), draft.export(kind).encode()) for kind in SongFormat]
    await reply(
        call, f"**{plain(title, 200)}**, as text and as ChordPro.", private=True, files=files
    )


async def _deletable(call: Call, song_id: str) -> Draft:
    draft, _ = await open_draft(call, song_id)
    if (
        call.user.id != draft.record.author_id
        and not member_of(call).guild_permissions.manage_guild
    ):
        raise UserError("Only whoever began a song, or a server manager, can delete it.")
    return draft


@action("song-ask-delete")
async def ask_to_delete(call: Call, song_id: str) -> None:
    draft = await _deletable(call, song_id)
    view = view_of(
        delete.button("Delete every version", song_id, style=discord.ButtonStyle.danger),
        show.button("Keep it", song_id, 1),
    )
    await _show(call, draft, (await open_draft(call, song_id))[1], view=view)


@action("song-delete")
async def delete(call: Call, song_id: str) -> None:
    await call.client.store.drafts.delete((await _deletable(call, song_id)).record)
    await update(call, f"Song {int(song_id)} was deleted.", private=False, view=None)
