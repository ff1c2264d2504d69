"""A song as a message."""

from collections.abc import Iterator

from jamline.bot.discord.text import MESSAGE_LENGTH, plain, small, width
from jamline.pipeline.studio import Draft

_CUT = small("Too long for one message: Export has all of it.")


def song_message(draft: Draft, *after: str) -> str:
    """The rows `after` it are always shown, even if the song has to be cut."""
    record, song = draft.record, draft.song
    facts = small(
        " + ".join(genre.label for genre in song.genres),
        song.mood,
        song.key and plain(song.key),
        song.bpm and f"{song.bpm:.0f} bpm",
        f"song {record.id}, version {record.version} of {record.versions}",
    )
    rows = [f"## {plain(song.title, 200)}", facts, *_rows(draft)]
    ending = ["", *after] if after else []
    while width(text := "\n".join(rows + ending)) > MESSAGE_LENGTH:
        rows[-2 if rows[-1] == _CUT else -1 :] = [_CUT]
    return text


def _rows(draft: Draft) -> Iterator[str]:
    for section, numbers in draft.song.numbered():
        yield f"\n**{plain(section.name)}**" + " (again)" * (numbers is None)
        for number, line in zip(numbers or (), section.lines, strict=False):
            yield f"`{number:>2}` {plain(line.text)}" + " 🔒" * line.locked
