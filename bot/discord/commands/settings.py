"""/settings: a server's rules, for its managers."""

from discord import app_commands

from jamline.bot.discord.calls import Call, guild_of, reply
from jamline.bot.discord.commands.starting import describe
from jamline.bot.discord.permissions import require_manager
from jamline.bot.discord.text import count, small
from jamline.pipeline.store.servers import LONGEST_RETENTION_DAYS


@app_commands.command(description="See or change this server's settings")
@app_commands.default_permissions(manage_guild=True)
@app_commands.describe(
    swearing="Allow swearing in lines. Slurs never pass",
    record="Record jams unless told not to. It is announced each time",
    keep_days="Delete jams after this many days, old ones included; 0 keeps them",
)
async def settings(
    call: Call,
    swearing: bool | None = None,
    record: bool | None = None,
    keep_days: app_commands.Range[int, 0, LONGEST_RETENTION_DAYS] | None = None,
) -> None:
    require_manager(call, "change the settings")
    bot, guild = call.client, guild_of(call)
    server = await bot.store.servers.update(
        guild.id, swearing=swearing, record=record, retention_days=keep_days
    )
    if (gig := bot.gigs.of(guild.id)) and gig.jam.steering.swearing != server.swearing:
        await gig.jam.steer(gig.jam.steering.model_copy(update={"swearing": server.swearing}))
    days = server.retention_days
    rows = [
        "### Settings",
        f"**Swearing:** {'allowed' if server.swearing else 'off'}",
        f"**Recording:** {'every jam, announced' if server.record else 'only when asked for'}",
        f"**Jams are kept:** {count(days, 'day') if days else 'until deleted'}",
        f"**Steering to start with:** {describe(server.steering)}",
        small("`/jam steer` with `save` changes the steering."),
    ]
    if keep_days:
        rows.append("⚠️ Older jams will be deleted within the hour. `keep_days: 0` stops that.")
    await reply(call, "\n".join(rows), private=True)
