"""The bot's life, from checking its token to its last goodbye."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Iterator

import discord

from jamline.bot.discord.background import DISCORD_ERRORS
from jamline.bot.discord.client import JamBot
from jamline.bot.discord.permissions import INVITED_WITH
from jamline.models.errors import UserError
from jamline.pipeline.settings import Settings

_PORTAL = "the Bot page at https://discord.com/developers/applications"
_NO_TOKEN = f"Set DISCORD_TOKEN, in the environment or a .env file, to the token from {_PORTAL}."
_WRONG_TOKEN = f"Discord refused DISCORD_TOKEN: press Reset Token on {_PORTAL} and use the new one."
_UNREACHABLE = "Could not reach Discord: check this machine's connection, then try again."
_AUTHENTICATION_FAILED = 4004


async def checked_token(settings: Settings) -> str:
    """Asks Discord first, so that a wrong token does not show only after the models' download."""
    typed = settings.discord_token.get_secret_value() if settings.discord_token else ""
    if not (token := typed.strip().strip("\"'").removeprefix("Bot ").strip()):
        raise UserError(_NO_TOKEN)
    if not (token.isascii() and token.isprintable()):
        raise UserError(_WRONG_TOKEN)
    with _explained():
        async with discord.Client(intents=discord.Intents(guilds=True)) as client:
            await client.login(token)
    return token


def invite_link(bot: JamBot) -> str:
    assert bot.application_id is not None
    return discord.utils.oauth_url(bot.application_id, permissions=INVITED_WITH)


@contextlib.asynccontextmanager
async def connected(bot: JamBot, token: str) -> AsyncIterator[asyncio.Task[None]]:
    """Enters once the bot is ready. The task that it gives ends only if Discord sends it away."""

    async def stay() -> None:
        with _explained():
            await bot.start(token)

    async with bot:
        staying = asyncio.create_task(stay())
        ready = asyncio.create_task(bot.wait_until_ready())
        try:
            await asyncio.wait([staying, ready], return_when=asyncio.FIRST_COMPLETED)
            if staying.done():
                staying.result()
            yield staying
        finally:
            await bot.close()
            for task in (staying, ready):
                task.cancel()
            await asyncio.gather(staying, ready, return_exceptions=True)


@contextlib.contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except discord.LoginFailure:
        raise UserError(_WRONG_TOKEN) from None
    except discord.ConnectionClosed as error:
        refused = f"Discord closed the connection (code {error.code}): update jamline and retry."
        raise UserError(_WRONG_TOKEN if error.code == _AUTHENTICATION_FAILED else refused) from None
    except (discord.GatewayNotFound, *DISCORD_ERRORS) as error:
        raise UserError(_UNREACHABLE) from error
