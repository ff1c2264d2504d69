"""The buttons under a list that has several pages."""

from typing import Any

from jamline.bot.discord.actions import Action, Control
from jamline.pipeline.store import Page


def page_buttons(turn: Action, page: Page[Any], *arguments: object) -> list[Control]:
    """The action is called with the page's number, and then these arguments."""
    if page.pages == 1:
        return []
    at, last = page.number, page.pages
    # No two ids may be the same, so the ends are asked for by numbers that lie beyond them.
    targets = {"First": -1, "Back": at - 1, "Next": at + 1, "Last": last + 2}
    return [
        turn.button(label, number, *arguments, disabled=at == (1 if number < at else last), row=1)
        for label, number in targets.items()
    ]


def page_note(page: Page[Any]) -> str:
    return f"page {page.number} of {page.pages}" if page.pages > 1 else ""
