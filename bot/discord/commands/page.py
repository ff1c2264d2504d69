"""/jam page: a link to the live view."""

from discord import app_commands

from jamline.bot.discord import choosing, groups
from jamline.bot.discord.audience import find_session
from jamline.bot.discord.calls import Call, reply, think
from jamline.bot.discord.permissions import require_player
from jamline.bot.discord.text import count, plain, small


@groups.jam.command(description="Get a link to a big, live view for the music stand, or for OBS")
@app_commands.describe(session=choosing.SESSION_HELP, revoke="Make this jam's links stop working")
@app_commands.autocomplete(session=choosing.sessions)
async def page(call: Call, session: str | None = None, revoke: bool = False) -> None:
    pages = call.client.pages
    found, viewer = await find_session(call, session)
    if call.client.jams.of_session(found.id):  # a link can steer it
        require_player(call, found)
    if revoke:
        revoked = count(await pages.revoke(found), "link")
        await reply(call, f"Revoked {revoked} to {plain(found.title, 200)}.", private=True)
        return
    is_with_band = call.channel_id in (found.voice_channel_id, found.channel_id)
    private = not is_with_band or viewer.in_private(found, sound=True)
    await think(call, private=private)
    link = await pages.link(found)
    rows = [
        f"### [Open the live page](<{link.url}>)",
        f"For OBS, with no background: <{link.overlay_url}>",
        small("Anyone with a link can follow this jam. `/jam page revoke:True` ends that."),
    ]
    await reply(call, "\n".join(rows), private=private)
