"""Counts 👍 reactions as votes: one for each person, whatever its skin tone, burst or not."""

import asyncio
import contextlib
from collections.abc import Iterable
from weakref import WeakValueDictionary

import discord

from jamline.bot.discord.background import DISCORD_ERRORS
from jamline.bot.discord.budget import Extra, RequestBudget
from jamline.bot.discord.wording import THUMBS_UP, line_message
from jamline.pipeline.jam_keeper import patiently
from jamline.pipeline.jams import Jams
from jamline.pipeline.store import Line, Scope, Session, Store

RECENT_SESSIONS = 3  # of each server, are read again after the bot was away
_MOST_MESSAGES = 5000

Reaction = discord.RawReactionActionEvent
Clearing = discord.RawReactionClearEvent | discord.RawReactionClearEmojiEvent


def _is_thumb(emoji: object) -> bool:
    return str(emoji).startswith(THUMBS_UP)


class Votes:
    def __init__(
        self, client: discord.Client, store: Store, jams: Jams, budget: RequestBudget
    ) -> None:
        self._client, self._store, self._jams, self._budget = client, store, jams, budget
        self._turns: WeakValueDictionary[int, asyncio.Lock] = WeakValueDictionary()  # by message

    async def added(self, event: Reaction) -> None:
        is_ours = event.message_author_id == self._own_id
        if not (is_ours and _is_thumb(event.emoji)) or (event.member and event.member.bot):
            return
        async with self._turn(event.message_id):
            if line := await self._line(event) or await self._unlinked_line(event):
                await self._jams.vote(line, event.user_id)

    async def removed(self, event: Reaction) -> None:
        if not _is_thumb(event.emoji):
            return
        async with self._turn(event.message_id):
            if line := await self._line(event):
                with contextlib.suppress(*DISCORD_ERRORS):
                    if event.user_id in await _voters(await self._fetch(event)):
                        return  # they have another thumb on it
                await self._jams.vote(line, event.user_id, up=False)

    async def cleared(self, event: Clearing) -> None:
        async with self._turn(event.message_id):
            if line := await self._line(event):
                is_all = isinstance(event, discord.RawReactionClearEvent)
                voters = set() if is_all else await _voters(await self._fetch(event))
                await self._jams.replace_votes(line, voters)

    async def catch_up(self, guild_id: int) -> None:
        """Counts the votes that were cast or taken back while the bot was away."""
        scope = Scope.whole_server(guild_id)
        recent = await patiently(lambda: self._store.sessions.page(scope, size=RECENT_SESSIONS))
        for session in recent.items:
            for channel_id in filter(None, {session.channel_id, *session.former_channel_ids}):
                with contextlib.suppress(discord.Forbidden, discord.NotFound):
                    await self._read_again(session, channel_id, by_name=session is recent.items[0])

    async def _read_again(self, session: Session, channel_id: int, *, by_name: bool) -> None:
        """Asking who voted costs requests, so unless `by_name`, a right count is left alone."""
        lines = await self._store.lines.of(session)
        if not lines:
            return
        by_message = {line.message_id: line for line in lines if line.message_id}
        unlinked = _by_content(lines)  # a crash may come between posting a line and linking it
        end = discord.utils.time_snowflake(session.ended_at or discord.utils.utcnow(), high=True)
        last = max([end, *by_message])
        channel = self._client.get_partial_messageable(channel_id)
        await self._budget.wait_for_room(Extra.CATCHING_UP)
        async for message in channel.history(after=session.started_at, limit=_MOST_MESSAGES):
            await self._budget.wait_for_room(Extra.CATCHING_UP)
            line = by_message.get(message.id)
            is_ours = message.author.id == self._own_id
            if line is None and is_ours and (line := unlinked.pop(message.content, None)):
                await self._store.lines.set_message(line, message.id)
            thumbs = sum(one.count - one.me for one in message.reactions if _is_thumb(one.emoji))
            if line and (thumbs != line.votes or (by_name and thumbs)):
                async with self._turn(message.id):  # fetched anew, as votes may be coming in
                    await self._jams.replace_votes(line, await _voters(await message.fetch()))
            if message.id >= last:
                break

    @property
    def _own_id(self) -> int | None:
        return self._client.user.id if self._client.user else None

    def _turn(self, message_id: int) -> asyncio.Lock:
        return self._turns.setdefault(message_id, asyncio.Lock())

    async def _line(self, event: Reaction | Clearing) -> Line | None:
        scope = Scope.whole_server(event.guild_id or 0)
        return await patiently(lambda: self._store.lines.by_message(scope, event.message_id))

    async def _unlinked_line(self, event: Reaction) -> Line | None:
        """A vote can come before the line's message is on record; its words then identify it."""
        scope = Scope.whole_server(event.guild_id or 0)
        for session in (await self._store.sessions.page(scope, size=1)).items:
            unlinked = _by_content(await self._store.lines.of(session))
            if unlinked and (line := unlinked.get((await self._fetch(event)).content)):
                await self._store.lines.set_message(line, event.message_id)
                return line
        return await self._line(event)

    async def _fetch(self, event: Reaction | Clearing) -> discord.Message:
        channel = self._client.get_partial_messageable(event.channel_id)
        return await channel.fetch_message(event.message_id)


def _by_content(lines: Iterable[Line]) -> dict[str, Line]:
    return {line_message(line): line for line in lines if line.message_id is None}


async def _voters(message: discord.Message) -> set[int]:
    voters = set[int]()
    for reaction in message.reactions:
        kinds = [discord.ReactionType.normal] * (reaction.normal_count > reaction.me)
        kinds += [discord.ReactionType.burst] * (reaction.burst_count > 0)
        for kind in kinds if _is_thumb(reaction.emoji) else ():
            voters |= {user.id async for user in reaction.users(type=kind) if not user.bot}
    return voters
