"""A soundcheck's results, as a message."""

from jamline.bot.discord.text import MESSAGE_LENGTH, dotted, plain, shorten, small
from jamline.bot.discord.voice import Listener
from jamline.pipeline.soundcheck import Problem

SECONDS = 8
PROMPT = "🎚️ **Soundcheck:** everyone play for a few seconds, and let some notes ring."

_MOST_LISTED = 10
_NAMES = {
    Problem.SILENT: "Silent",
    Problem.GATED: "Notes cut off",
    Problem.CLIPPING: "Too loud",
    Problem.QUIET: "Too quiet",
    Problem.DROPOUTS: "Dropouts",
}


async def soundcheck(listener: Listener) -> str:
    reports = await listener.soundcheck(SECONDS)
    if not reports:
        return "🎚️ **Soundcheck:** there is nobody here that I may listen to."
    # In a crowded channel, the silent are the audience.
    players = sorted(reports.items(), key=lambda each: (each[1].level is None, each[1].ok))
    rows = ["🎚️ **Soundcheck**"]
    found = set[Problem]()
    for player, report in players[:_MOST_LISTED]:
        found.update(report.problems)
        faults = (f"**{_NAMES[problem]}**" for problem in report.problems)
        rows.append(f"{'✅' if report.ok else '⚠️'} <@{player}> {dotted(report.summary, *faults)}")
    if unlisted := len(players[_MOST_LISTED:]):
        rows.append(small(f"and {unlisted} more"))
    rows += [f"**{_NAMES[each]}:** {plain(each.value)}" for each in Problem if each in found]
    return shorten("\n".join(rows), MESSAGE_LENGTH)
