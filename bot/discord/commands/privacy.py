"""/privacy: a person's own choices, which hold in every server."""

import discord

from jamline.bot.discord import groups
from jamline.bot.discord.actions import action, view_of
from jamline.bot.discord.calls import Call, reply, update
from jamline.bot.discord.commands.keeping import cancel
from jamline.bot.discord.text import count


@groups.privacy.command(description="Have your sound dropped unheard, in every server")
async def optout(call: Call) -> None:
    await call.client.opted_out.add(call.user.id)
    done = "From now on I drop your sound before decoding it. `/privacy optin` undoes this."
    await reply(call, done, private=True)


@groups.privacy.command(description="Be heard in jams again")
async def optin(call: Call) -> None:
    await call.client.opted_out.remove(call.user.id)
    await reply(call, "I will hear you in jams again.", private=True)


@groups.privacy.command(description="Delete your votes, lines, marks and any recording of you")
async def forget(call: Call) -> None:
    question = (
        "In every server, this deletes your votes, your own lines and marks, and **the whole"
        " recording** of any jam that you were heard in. It cannot be undone."
    )
    confirm = _forget.button("Forget me", style=discord.ButtonStyle.danger)
    await reply(call, question, private=True, view=view_of(confirm, cancel.button("Cancel")))


@action("forget")
async def _forget(call: Call) -> None:
    for gig in call.client.gigs:
        await gig.note_recorded()
    gone = await call.client.store.privacy.forget(call.user.id)
    done = (
        f"Deleted {count(gone.votes, 'vote')}, {count(gone.lines, 'line')},"
        f" {count(gone.marks, 'mark')} and {count(gone.recordings, 'recording')}."
        " Messages and reactions in the chat stay with Discord; take back any 👍 on a recent jam,"
        " or I may count it again when I restart."
    )
    await update(call, done, private=True, view=None)
