"""A message that the bot sent, as a member would see it."""

import itertools
import re
import time
from dataclasses import dataclass, field

from tests.loopback.refusals import check_message, items_of

SUPPRESS_EMBEDS, EPHEMERAL, LOADING, SILENT = 1 << 2, 1 << 6, 1 << 7, 1 << 12
_counter = itertools.count()


def snowflake():
    return (int(time.time() * 1000) - 1420070400000) << 22 | next(_counter) % 2**22


@dataclass(eq=False)
class Message:
    channel: object = field(repr=False)
    content: str = ""
    embeds: list = field(default_factory=list)
    components: list = field(default_factory=list, repr=False)
    files: dict = field(default_factory=dict, repr=False)  # name -> bytes
    flags: int = 0
    allowed_mentions: dict | None = None
    reactions: dict = field(default_factory=dict)  # (emoji, burst) -> user ids
    edits: int = 0
    id: int = field(default_factory=snowflake)
    sent_at: float = field(default_factory=time.monotonic)

    def write(self, body, files):
        content = body.get("content", self.content) or ""
        embeds = body.get("embeds", self.embeds)
        components = body.get("components", self.components)
        if "attachments" in body:
            kept = {attachment.get("filename") for attachment in body["attachments"]}
            files = {name: data for name, data in self.files.items() if name in kept} | files
        else:
            files = self.files | files
        check_message(content, embeds, components, files, self.channel.guild.file_bytes)
        self.content, self.embeds, self.components, self.files = content, embeds, components, files
        self.flags = self.flags & (EPHEMERAL | SILENT) | body.get("flags", self.flags) & ~LOADING
        self.allowed_mentions = body.get("allowed_mentions")

    @property
    def ephemeral(self):
        return bool(self.flags & EPHEMERAL)

    @property
    def silent(self):
        return bool(self.flags & SILENT)

    @property
    def loading(self):
        return bool(self.flags & LOADING)

    @property
    def text(self):
        """The content and the embeds' words, markup and all."""
        parts = [self.content]
        for embed in self.embeds:
            parts += [embed.get("title"), embed.get("description")]
            parts += [f"{one['name']}\n{one['value']}" for one in embed.get("fields", [])]
            parts.append(embed.get("footer", {}).get("text"))
        return "\n".join(filter(None, parts))

    @property
    def pings(self):
        if self.allowed_mentions is not None and not any(self.allowed_mentions.values()):
            return []
        return re.findall(r"@everyone|@here|<@[!&]?\d+>", self.content)

    @property
    def previews(self):
        """The links that Discord would unfurl."""
        if self.flags & SUPPRESS_EMBEDS:
            return []
        return re.findall(r"(?<!<)https?://\S+", self.content)

    @property
    def buttons(self):
        """By label, or by emoji where there is none."""
        buttons = [item for item in items_of(self.components) if item["type"] == 2]
        return {button.get("label") or button["emoji"]["name"]: button for button in buttons}

    @property
    def menus(self):
        return [item for item in items_of(self.components) if item["type"] == 3]

    def payload(self):
        bot = self.channel.guild.me
        reactions = []
        for emoji in dict.fromkeys(emoji for (emoji, _), users in self.reactions.items() if users):
            normal, burst = (self.reactions.get((emoji, kind), ()) for kind in (False, True))
            reactions.append(
                {
                    "emoji": {"id": None, "name": emoji},
                    "count": len(normal) + len(burst),
                    "count_details": {"normal": len(normal), "burst": len(burst)},
                    "me": bot.id in normal,
                }
            )
        return {
            "id": str(self.id),
            "type": 0,
            "channel_id": str(self.channel.id),
            "author": bot.user(),
            "content": self.content,
            "embeds": self.embeds,
            "components": self.components,
            "flags": self.flags,
            "reactions": reactions,
            "attachments": [
                {"id": str(n), "filename": name, "size": len(data), "url": "", "proxy_url": ""}
                for n, (name, data) in enumerate(self.files.items(), 1)
            ],
        }
