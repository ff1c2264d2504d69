"""`/lyrics cover`."""

from collections.abc import Callable, Coroutine, Iterable
from typing import Any

from discord import app_commands

from jamline.bot.discord import choosing, groups
from jamline.bot.discord.actions import action
from jamline.bot.discord.audience import viewer_of
from jamline.bot.discord.calls import Call, reply, think
from jamline.bot.discord.studio import opening
from jamline.bot.discord.text import file_name, plain, small
from jamline.models.covers.order import Cover, Effect, Style

_Choices = list[app_commands.Choice[str]]


def _suggesting(names: Iterable[str]) -> Callable[[Call, str], Coroutine[Any, Any, _Choices]]:
    """Not a closed list, since a diffusion model takes any words."""

    async def suggest(call: Call, typed: str) -> _Choices:
        matching = (str(name) for name in names if typed.strip().casefold() in name)
        return [app_commands.Choice(name=name, value=name) for name in matching]

    return suggest


async def _send(call: Call, made: Cover, *, private: bool) -> None:
    how = small(
        plain(made.style), made.effect != Effect.NONE and plain(made.effect), f"seed {made.seed}"
    )
    picture = file_name(made.title, "png"), made.png
    await reply(call, f"*{plain(made.summary, 500)}*\n{how}", private=private, files=[picture])


@action("song-cover")
async def cover_button(call: Call, song_id: str) -> None:
    draft, private = await opening.open_draft(call, song_id)
    await think(call, private=private)
    made = await opening.studio_of(call).cover(opening.asker_of(call), draft=draft)
    await _send(call, made, private=private)


@groups.lyrics.command(description="Make a square cover for a song or a jam")
@app_commands.describe(
    song="Which song (the latest song or jam, if you name neither and give no title)",
    session="Draw it from this jam",
    take=choosing.FILTER_HELP["take"],
    title="In place of the song's own",
    artist="Your band's name",
    style="By default, one that suits the mood",
    effect="By default, none",
    mood="Sets the colours; by default the song's or the jam's",
    seed="Under an earlier cover: gives the same picture again",
)
@app_commands.autocomplete(
    song=opening.songs,
    session=choosing.sessions,
    style=_suggesting(Style),
    effect=_suggesting(Effect),
)
@app_commands.autocomplete(take=choosing.takes)
@app_commands.choices(mood=opening.MOODS)
async def cover(
    call: Call,
    song: str | None = None,
    session: str | None = None,
    take: app_commands.Range[int, 1] | None = None,
    title: str | None = None,
    artist: str | None = None,
    style: str | None = None,
    effect: str | None = None,
    mood: str | None = None,
    seed: int | None = None,
) -> None:
    studio, viewer = opening.studio_of(call), await viewer_of(call)
    draft, source = await studio.subject(viewer.scope, song, session, take, or_latest=not title)
    private = bool(source and viewer.in_private(source.session))
    private |= bool(draft and await opening.is_private(call, viewer, draft))
    await think(call, private=private)
    made = await studio.cover(
        opening.asker_of(call),
        draft=draft,
        source=source,
        title=title,
        artist=artist,
        mood=mood,
        style=style,
        effect=effect,
        seed=seed,
    )
    await _send(call, made, private=private)
