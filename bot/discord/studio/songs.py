"""`/lyrics song`."""

import re

from discord import app_commands

from jamline.bot.discord import choosing, groups
from jamline.bot.discord.audience import find_session, viewer_of
from jamline.bot.discord.calls import Call, reply, think
from jamline.bot.discord.studio import opening
from jamline.bot.discord.studio.drafting import controls
from jamline.bot.discord.studio.sheet import song_message
from jamline.bot.discord.text import LABEL_LENGTH, width
from jamline.models.errors import UserError


async def _hooks(call: Call, typed: str) -> list[app_commands.Choice[str]]:
    try:
        session, _ = await find_session(call, call.namespace.session)
    except UserError:
        return []
    best = await call.client.store.lines.best(session, 400, take=call.namespace.take or None)
    texts = dict.fromkeys(line.text for line in best if typed.casefold() in line.text.casefold())
    fitting = [text for text in texts if width(text) <= LABEL_LENGTH][: choosing.MOST_CHOICES]
    return [app_commands.Choice(name=text, value=text) for text in fitting]


@groups.lyrics.command(description="Write a whole song: from a genre, or around a jam's best lines")
@app_commands.describe(
    genre="One genre, or several: folk + rap",
    start="The song's opening words",
    theme="What it is about",
    mood="By default the jam's, or whichever suits your words",
    session="Build it around this jam's voted lines (the latest, if you give no option at all)",
    take=choosing.FILTER_HELP["take"],
    hook="The line that opens the chorus; by default the band's favourite",
    lines="Lines to keep word for word, in place of the voted ones, with / between them",
    reopen="Show a song that is already written",
)
@app_commands.autocomplete(
    genre=choosing.genres,
    session=choosing.sessions,
    hook=_hooks,
    reopen=opening.songs,
)
@app_commands.autocomplete(take=choosing.takes)
@app_commands.choices(mood=opening.MOODS)
async def song(
    call: Call,
    genre: str | None = None,
    start: str | None = None,
    theme: str | None = None,
    mood: str | None = None,
    session: str | None = None,
    take: app_commands.Range[int, 1] | None = None,
    hook: str | None = None,
    lines: str | None = None,
    reopen: str | None = None,
) -> None:
    studio, viewer = opening.studio_of(call), await viewer_of(call)
    wished = any((genre, start, theme, mood, hook, lines))
    if reopen:
        if wished or session or take:
            raise UserError("Give reopen alone, or leave it out to write a new song.")
        draft = await studio.find(viewer.scope, reopen)
        private = await opening.is_private(call, viewer, draft)
    else:
        source = await studio.source(viewer.scope, session, take, or_latest=not wished)
        private = source is not None and viewer.in_private(source.session)
        await think(call, private=private)
        draft = await studio.write(
            opening.asker_of(call),
            genre=genre,
            start=start,
            theme=theme,
            mood=mood,
            source=source,
            lines=[text for text in re.split(r"[/|\n]", lines or "") if text.strip()],
            hook=hook,
        )
    await reply(call, song_message(draft), private=private, view=controls(draft))
