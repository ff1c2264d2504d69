"""The bot: it holds the parts, and hands each of Discord's events to the one that it concerns."""

import asyncio
import hashlib
import json
import logging
import sys
from typing import Any

import discord
from discord import app_commands
from discord.abc import GuildChannel

from jamline.bot.discord.actions import Control
from jamline.bot.discord.audience import Heirs, is_public
from jamline.bot.discord.background import Background, log_failure
from jamline.bot.discord.budget import RequestBudget
from jamline.bot.discord.calls import Call, explain, keep_alive
from jamline.bot.discord.commands import COMMANDS
from jamline.bot.discord.gigs import Gigs
from jamline.bot.discord.groups import IN_SERVERS, SERVER_INSTALL
from jamline.bot.discord.opt_outs import OptOuts
from jamline.bot.discord.posting import Ballots
from jamline.bot.discord.shards import Shards
from jamline.bot.discord.votes import Clearing, Reaction, Votes
from jamline.bot.web import Pages
from jamline.models.errors import UserError
from jamline.pipeline.jam_keeper import patiently
from jamline.pipeline.services import Services
from jamline.pipeline.store import Session

log = logging.getLogger(__name__)

SWEEP_SECONDS = 3600


class _Tree(app_commands.CommandTree["JamBot"]):
    async def interaction_check(self, call: Call, /) -> bool:
        if call.type is discord.InteractionType.autocomplete:
            return True
        if call.guild is None or call.guild.unavailable:
            await explain(call, UserError("I am not ready in this server yet: try again shortly."))
            return False
        keep_alive(call)
        return True

    async def on_error(self, call: Call, error: app_commands.AppCommandError, /) -> None:
        if isinstance(error, app_commands.TransformerError):
            await explain(call, UserError("I cannot see that channel: add me, or choose another."))
        elif isinstance(
            error, app_commands.CommandNotFound | app_commands.CommandSignatureMismatch
        ):
            await explain(
                call, UserError("My commands have changed: reload Discord and try again.")
            )
        else:
            await explain(call, error)


class JamBot(discord.AutoShardedClient):
    def __init__(self, services: Services, pages: Pages, shards: Shards, **options: Any) -> None:
        self.budget = RequestBudget(shards.share)
        self._shards = shards
        options |= {"shard_count": shards.count, "shard_ids": shards.ids}
        super().__init__(
            intents=discord.Intents(guilds=True, voice_states=True, guild_reactions=True),
            allowed_mentions=discord.AllowedMentions.none(),
            activity=discord.Activity(type=discord.ActivityType.listening, name="/jam start"),
            http_trace=self.budget.meter(),
            max_messages=None,
            guild_ready_timeout=0.1,  # a server that arrives later is taken up when it does
            **options,
        )
        self.store, self.jams, self.worker = services.store, services.jams, services.worker
        self.pages = pages
        self.opted_out = OptOuts(self.store)
        self.background = Background()
        self.ballots = Ballots(self.store, self.budget, self.background)
        self.gigs = Gigs(self)
        self.tree = _Tree(self, allowed_contexts=IN_SERVERS, allowed_installs=SERVER_INSTALL)
        self._votes = Votes(self, self.store, self.jams, self.budget)
        self._cut_off: list[Session] = []
        self._catching_up = asyncio.Semaphore(4)
        self._chores: list[asyncio.Task[object]] = []
        for command in COMMANDS:
            self.tree.add_command(command)
        self.add_dynamic_items(Control)

    async def setup_hook(self) -> None:
        await self.opted_out.load()
        self._cut_off = await self.store.sessions.unfinished()
        await self._sync_commands()

    async def close(self) -> None:
        for chore in self._chores:
            chore.cancel()
        await self.gigs.close()
        await self.background.close(patience_s=2)
        await super().close()

    def is_connected(self) -> bool:
        return self.is_ready() and not any(shard.is_closed() for shard in self.shards.values())

    async def on_ready(self) -> None:
        if not self._chores:
            chores = (self._sweep_hourly(), self.opted_out.follow())
            self._chores = [self.background.start(chore) for chore in chores]

    async def on_guild_available(self, guild: discord.Guild) -> None:
        self._pick_up(guild.id)
        self.background.start(self._catch_up(guild.id))

    async def on_guild_join(self, guild: discord.Guild) -> None:
        await self.on_guild_available(guild)

    async def on_guild_remove(self, guild: discord.Guild) -> None:
        self.background.start(patiently(lambda: self._left(guild.id)))
        if gig := self.gigs.of(guild.id):
            await gig.jam.stop()

    async def on_guild_channel_delete(self, channel: GuildChannel) -> None:
        if gig := self.gigs.of(channel.guild.id):
            self.background.start(gig.channel_deleted(channel.id))
        heirs = Heirs(self.store, channel.guild.id)
        used = await self.store.sessions.channels(channel.guild.id)
        if channel.id in {*used, *(await heirs.read()).values()} and is_public(channel):
            await heirs.name(channel.id, channel.guild.id)

    async def on_raw_thread_delete(self, event: discord.RawThreadDeleteEvent) -> None:
        if gig := self.gigs.of(event.guild_id):
            await gig.channel_deleted(event.thread_id)

    async def on_voice_state_update(self, member: discord.Member, *_: discord.VoiceState) -> None:
        if member != member.guild.me and (gig := self.gigs.of(member.guild.id)):
            await gig.warn_newcomers()

    async def on_raw_reaction_add(self, event: Reaction) -> None:
        self.background.start(self._votes.added(event))

    async def on_raw_reaction_remove(self, event: Reaction) -> None:
        self.background.start(self._votes.removed(event))

    async def on_raw_reaction_clear(self, event: Clearing) -> None:
        self.background.start(self._votes.cleared(event))

    async def on_raw_reaction_clear_emoji(self, event: Clearing) -> None:
        self.background.start(self._votes.cleared(event))

    async def on_error(self, event_method: str, /, *_: Any, **__: Any) -> None:
        log_failure(event_method, sys.exception())

    async def _sync_commands(self) -> None:
        """Only when they have changed: Discord limits how often a bot may."""
        described = json.dumps([command.to_dict(self.tree) for command in COMMANDS], sort_keys=True)
        digest = hashlib.sha256(described.encode()).hexdigest()
        key = f"commands:{self.application_id}"
        if await self.store.notes.get(key) != digest:
            await self.tree.sync()
            await self.store.notes.set(key, digest)
            log.info("Sent the new commands to Discord")

    def _pick_up(self, guild_id: int) -> None:
        theirs = [session for session in self._cut_off if session.server_id == guild_id]
        self._cut_off = [session for session in self._cut_off if session.server_id != guild_id]
        for session in theirs:
            self.background.start(self.gigs.pick_up(session))

    async def _catch_up(self, guild_id: int) -> None:
        async with self._catching_up:
            await patiently(lambda: self.store.servers.mark_present(guild_id))
            await self._votes.catch_up(guild_id)

    async def _left(self, guild_id: int) -> None:
        self._pick_up(guild_id)
        await self.store.servers.mark_removed(guild_id)
        await Heirs(self.store, guild_id).forget()

    async def _sweep_hourly(self) -> None:
        while True:
            try:
                # A shard that is reconnecting keeps its servers listed, so these are truly gone.
                for guild_id in await self.store.servers.known():
                    if self._shards.serve(guild_id) and self.get_guild(guild_id) is None:
                        await self._left(guild_id)
                await self.store.privacy.sweep()
            except (UserError, OSError) as error:
                log_failure("Deleting old data", error)
            await asyncio.sleep(SWEEP_SECONDS)
