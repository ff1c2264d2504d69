"""The one message that shows what a jam hears, edited in place."""

import asyncio
import contextlib

import discord

from jamline.bot.discord.background import DISCORD_ERRORS
from jamline.bot.discord.budget import Extra, RequestBudget
from jamline.bot.discord.commands.controls import control_buttons
from jamline.bot.discord.text import dotted, plain, small
from jamline.bot.discord.wording import THUMBS_UP
from jamline.models.hearing import Heard, Sound
from jamline.pipeline.jams import Jam
from jamline.pipeline.store import Session

OPT_OUT = "`/privacy optout` leaves your sound out."


def announcement(session: Session, recording_days: float) -> str:
    where = f"<#{session.voice_channel_id}>"
    if session.recording:
        return (
            f"🔴 **Listening and recording** in {where}. The mix is kept {recording_days:g} days."
        )
    return f"🎧 **Listening** in {where}. No audio is kept."


def _hearing(heard: Heard | None) -> str:
    if heard is None or heard.sound is Sound.SILENCE:
        return "Waiting for music"
    if heard.sound is Sound.SPEECH:
        return "Talk gets no lines"
    tempo = heard.bpm and f"{heard.bpm:.0f} bpm"
    return dotted(str(heard.mood).capitalize(), tempo, heard.key and plain(heard.key))


class Status:
    def __init__(self, jam: Jam, budget: RequestBudget, recording_days: float) -> None:
        self.message: discord.PartialMessage | None = None
        self._jam = jam
        self._budget = budget
        self._recording_days = recording_days
        self._shown = ""
        self._editing = asyncio.Lock()
        self._waiting = False

    def content(self) -> str:
        jam = self._jam
        if jam.paused:
            return "⏸️ **Paused.** I hear nothing and keep nothing until you resume."
        rows = [
            announcement(jam.session, self._recording_days),
            f"### {_hearing(jam.heard)}",
            (wishes := jam.steering.describe()) and small(plain(wishes, 1000)),
            small(f"Tap {THUMBS_UP} on the lines that you like. {OPT_OUT}"),
        ]
        return "\n".join(filter(None, rows))

    def view(self) -> discord.ui.View:
        return control_buttons(self._jam)

    async def refresh(self) -> None:
        """Waits until lines leave room for it; changes made meanwhile become one edit."""
        if self._waiting:
            return
        self._waiting = True
        async with self._editing:
            await self._budget.wait_for_room(Extra.STATUS_EDIT)
            self._waiting = False
            if self.message and (content := self.content()) != self._shown:
                try:
                    await self.message.edit(content=content, view=self.view())
                    self._shown = content
                except discord.NotFound:
                    self.message = None
                except discord.Forbidden:  # the band is told when a line cannot be posted
                    self._shown = content

    async def close(self, content: str) -> None:
        message, self.message = self.message, None
        with contextlib.suppress(TimeoutError):  # so that an edit on its way does not land last
            await asyncio.wait_for(self._editing.acquire(), 2)
        await close_status(message, content)


async def close_status(message: discord.PartialMessage | None, content: str) -> None:
    if message:
        with contextlib.suppress(*DISCORD_ERRORS):
            await message.edit(content=content, view=None)
