"""A server and its channels."""

from discord import Permissions

from tests.loopback.members import Member
from tests.loopback.messages import snowflake
from tests.loopback.refusals import FILE_BYTES, Refusal
from tests.loopback.waiting import PATIENCE_S, until

TEXT, VOICE, THREAD, PRIVATE_THREAD, STAGE = 0, 2, 11, 12, 13
LONG_AGO = "2020-01-01T00:00:00+00:00"
_EVERYONE = Permissions(
    view_channel=True,
    send_messages=True,
    send_messages_in_threads=True,
    embed_links=True,
    attach_files=True,
    add_reactions=True,
    read_message_history=True,
    connect=True,
    speak=True,
    use_application_commands=True,
)


class Channel:
    def __init__(self, guild, name, kind, *, parent=None, user_limit=0):
        self.id = snowflake()
        self.guild, self.name, self.kind, self.parent = guild, name, kind, parent
        self.user_limit = user_limit
        self.messages = []  # those that everyone here can see, oldest first
        self.overwrites = {}  # member or guild id -> (allowed, denied)
        self.invited = set()  # the ids of a private thread's members
        guild.channels[self.id] = self
        self._announce("CREATE")

    def permit(self, member=None, **permissions):
        """As in `permit(guild.me, connect=False)`. With no member, it applies to everyone."""
        target = (member or self.guild).id
        allowed, denied = self.overwrites.get(target, (0, 0))
        for name, value in permissions.items():
            bit = Permissions(**{name: True}).value
            allowed, denied = allowed & ~bit | bit * value, denied & ~bit | bit * (not value)
        self.overwrites[target] = (allowed, denied)
        self._announce("UPDATE")

    def make_private(self, *members):
        self.permit(view_channel=False)
        for member in (self.guild.me, *members):
            self.permit(member, view_channel=True)

    def thread(self, name, private_to=None):
        thread = Channel(self.guild, name, PRIVATE_THREAD if private_to else THREAD, parent=self)
        thread.invited = {member.id for member in (self.guild.me, *(private_to or ()))}
        return thread

    def delete(self):
        for member in self.guild.members.values():
            if member.voice_channel is self:
                member.leave()
        del self.guild.channels[self.id]
        self._announce("DELETE")

    async def message(self, words, within=PATIENCE_S):
        """Waits for a message that holds these words."""
        return await until(lambda: next(iter(self.saying(words)), None), within)

    def saying(self, words):
        return [message for message in self.messages if words in message.text]

    def permissions(self, member):
        if self.parent:
            return self.parent.permissions(member)
        value = _EVERYONE.value | Permissions(manage_guild=member.manager).value
        for target in (self.guild.id, member.id):
            allowed, denied = self.overwrites.get(target, (0, 0))
            value = value & ~denied | allowed
        return Permissions(value) if Permissions(value).view_channel else Permissions.none()

    def demand(self, *names):
        """Refuses unless the bot has these permissions here."""
        held = self.permissions(self.guild.me)
        if not held.view_channel or (self.kind == VOICE and not held.connect):
            raise Refusal(403, 50001, "Missing Access")
        if not all(getattr(held, name) for name in names):
            raise Refusal(403, 50013, "Missing Permissions")

    def payload(self):
        common = {
            "id": str(self.id),
            "guild_id": str(self.guild.id),
            "type": self.kind,
            "name": self.name,
        }
        if self.parent:
            return common | {
                "parent_id": str(self.parent.id),
                "owner_id": str(self.guild.owner_id),
                "message_count": len(self.messages),
                "member_count": len(self.invited),
                "thread_metadata": {
                    "archived": False,
                    "auto_archive_duration": 1440,
                    "archive_timestamp": LONG_AGO,
                },
            }
        return common | {
            "position": 0,
            "bitrate": 64000,
            "user_limit": self.user_limit,
            "permission_overwrites": [
                {"id": str(to), "type": int(to != self.guild.id), "allow": str(a), "deny": str(d)}
                for to, (a, d) in self.overwrites.items()
            ],
        }

    def _announce(self, change):
        self.guild.dispatch(f"{'THREAD' if self.parent else 'CHANNEL'}_{change}", self.payload())


class Guild:
    """Starts with the bot (`me`), a text channel (`general`) and a voice channel (`room`)."""

    def __init__(self, discord, name):
        self.id = snowflake()
        self.owner_id = snowflake()
        self.discord, self.name = discord, name
        self.file_bytes = FILE_BYTES
        self.has_bot = False
        self.channels, self.members = {}, {}
        self.me = Member(self, "jamline", bot=True, user_id=discord.bot_id)
        self.general = self.text_channel("general")
        self.room = self.voice_channel("Rehearsal room")
        self.add_bot()

    def text_channel(self, name):
        return Channel(self, name, TEXT)

    def voice_channel(self, name, user_limit=0):
        return Channel(self, name, VOICE, user_limit=user_limit)

    def member(self, name, **details):
        return Member(self, name, **details)

    def add_bot(self):
        self.has_bot = True
        self.dispatch("GUILD_CREATE", self.payload())

    def remove_bot(self):
        self.dispatch("GUILD_DELETE", {"id": str(self.id)})
        self.has_bot = False
        self.me.leave()

    def dispatch(self, event, data):
        if self.has_bot:
            self.discord.gateway.dispatch(self.id, event, data)

    def payload(self):
        """With no privileged intent, Discord lists only the bot and whoever is in voice."""
        in_voice = [member for member in self.members.values() if member.voice_channel]
        everyone = {"id": str(self.id), "name": "@everyone", "permissions": str(_EVERYONE.value)}
        return {
            "id": str(self.id),
            "name": self.name,
            "owner_id": str(self.owner_id),
            "unavailable": False,
            "member_count": len(self.members),
            "roles": [everyone],
            "members": [member.payload() for member in {self.me, *in_voice}],
            "voice_states": [member.voice_state() for member in in_voice],
            "channels": [one.payload() for one in self.channels.values() if not one.parent],
            "threads": [one.payload() for one in self.channels.values() if one.parent],
        }
