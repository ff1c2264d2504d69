"""Everything that a voice connection should survive, each done to a `Stage`."""

from tests.loopback.voice.ops import Op


def miss_an_epoch(stage):
    """The group moves on without the bot hearing of it, so nothing decrypts any more."""
    stage.room.bot.misses_next_commit = True
    stage.guild.member("Latecomer").join()


def change_server(stage):
    stage.guild.discord.moved(stage.guild.me)


FAULTS = {
    "session no longer valid (4006)": lambda stage: stage.room.bot.close(4006),
    "session timed out (4009)": lambda stage: stage.room.bot.close(4009),
    "server crashed (4015)": lambda stage: stage.room.bot.close(4015),
    "closed normally (1000)": lambda stage: stage.room.bot.close(1000),
    "TCP dropped": lambda stage: stage.room.bot.drop(),
    "TCP dropped, session gone": lambda stage: stage.room.bot.drop(resumable=False),
    "proposal for the wrong epoch": lambda stage: stage.room.bot.propose_for_wrong_epoch(),
    "nothing decrypts": miss_an_epoch,
    "another voice server": change_server,
    "malformed message": lambda stage: stage.room.bot.tell(Op.SPEAKING, {"ssrc": None}),
}
