"""How a line reads, on its own and in a list."""

from jamline.bot.discord.text import dotted, plain, small
from jamline.pipeline.store import Line, Mark, Origin
from jamline.pipeline.times import clock

THUMBS_UP = "👍"


def line_message(line: Line) -> str:
    """Large, with nothing before the words: it is read at a glance, from behind an instrument."""
    author = line.author_id and f"by <@{line.author_id}>"
    asked_for = line.origin is Origin.MORE and "by request"
    return f"## {plain(line.text)}\n{small(clock(line.start), author or line.mood, asked_for)}"


def votes(line: Line) -> str:
    return f"{THUMBS_UP} {line.votes}" if line.votes else ""


def line_row(line: Line, room: int) -> str:
    text = plain(line.text, room)
    weight = "**" if line.votes else "" if line.shown else "*"
    return f"`{clock(line.start)}` {dotted(f'{weight}{text}{weight}', votes(line))}"


def mark_row(mark: Mark, room: int) -> str:
    return f"`{clock(mark.at)}` 🔖 {plain(mark.note, room)}".rstrip()
