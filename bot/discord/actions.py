"""Buttons and menus that outlive a restart: all that they need is in their custom id.

    @action("play")
    async def play(call: Call, line_id: str) -> None: ...

    view = view_of(play.button("Play", line.id, emoji="▶️"))

Arguments come back as text, and the last may hold colons. A menu's choice follows them.
"""

import re
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Any, Self

import discord

from jamline.bot.discord.calls import explain, keep_alive
from jamline.models.errors import UserError

Handler = Callable[..., Awaitable[None]]
_handlers: dict[str, Handler] = {}


class Control(
    discord.ui.DynamicItem[discord.ui.Item[Any]],
    template=r"(?s)jam:(?P<name>[a-z-]+):(?P<count>\d):(?P<arguments>.*)",
):
    @classmethod
    async def from_custom_id(
        cls, interaction: discord.Interaction[Any], item: discord.ui.Item[Any], match: re.Match[str]
    ) -> Self:
        return cls(item)

    async def callback(self, call: discord.Interaction[Any]) -> None:
        match = self.template.fullmatch(self.custom_id)
        assert match is not None and call.data is not None
        count = int(match["count"])
        arguments = match["arguments"].split(":", count - 1)[:count]
        chosen: Any = call.data.get("values", [])
        keep_alive(call)
        try:
            if match["name"] not in _handlers:
                raise UserError("That button is out of date: run the command again.")
            await _handlers[match["name"]](call, *arguments, *chosen)
        except Exception as error:
            await explain(call, error)


@dataclass(frozen=True, slots=True)
class Action:
    name: str

    def button(self, label: str | None, *arguments: object, **look: Any) -> Control:
        return Control(discord.ui.Button(label=label, custom_id=self._id(arguments), **look))

    def menu(
        self, prompt: str, options: Sequence[discord.SelectOption], *arguments: object, **look: Any
    ) -> Control:
        custom_id = self._id(arguments)
        return Control(
            discord.ui.Select(placeholder=prompt, options=[*options], custom_id=custom_id, **look)
        )

    def _id(self, arguments: Sequence[object]) -> str:
        return f"jam:{self.name}:{len(arguments)}:{':'.join(map(str, arguments))}"


def action(name: str) -> Callable[[Handler], Action]:
    """The name is written into messages, so it must never change."""

    def register(handler: Handler) -> Action:
        assert name not in _handlers, f"two actions are named {name}"
        _handlers[name] = handler
        return Action(name)

    return register


def view_of(*items: discord.ui.Item[Any] | None) -> discord.ui.View:
    view = discord.ui.View(timeout=None)
    for item in filter(None, items):
        view.add_item(item)
    return view


class Form(discord.ui.Modal):
    """A form whose errors are explained as a command's are."""

    async def interaction_check(self, call: discord.Interaction[Any], /) -> bool:
        keep_alive(call)
        return True

    async def on_error(self, call: discord.Interaction[Any], error: Exception, /) -> None:  # type: ignore[override]
        await explain(call, error)
