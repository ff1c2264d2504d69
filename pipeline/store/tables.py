"""The schema. A change here needs a migration, and a test fails until the two agree."""

from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa

REVISION = "0001"  # the newest migration

metadata = sa.MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
    }
)

RowId = sa.BigInteger().with_variant(sa.Integer(), "sqlite")  # SQLite numbers only INTEGER keys


class Moment(sa.TypeDecorator[datetime]):
    """Stored as UTC without a zone, which both databases keep alike."""

    impl = sa.DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: Any, dialect: sa.Dialect) -> datetime | None:
        return value.replace(tzinfo=UTC) if value else None


def _numbered(name: str, *parts: sa.schema.SchemaItem) -> sa.Table:
    # Numbers are never reused, so that an old button cannot reach a newer row.
    key = sa.Column("id", RowId, primary_key=True)
    return sa.Table(name, metadata, key, *parts, sqlite_autoincrement=True)


def _part_of(owner: str, **options: Any) -> sa.Column[int]:
    link = sa.ForeignKey(f"{owner}s.id", ondelete="CASCADE")
    return sa.Column(f"{owner}_id", RowId, link, **{"nullable": False, **options})


def _where(condition: str) -> dict[str, Any]:
    return {"sqlite_where": sa.text(condition), "postgresql_where": sa.text(condition)}


sessions = _numbered(
    "sessions",
    sa.Column("server_id", sa.BigInteger, nullable=False),
    sa.Column("voice_channel_id", sa.BigInteger),
    sa.Column("channel_id", sa.BigInteger),
    sa.Column("starter_id", sa.BigInteger),
    sa.Column("status_message_id", sa.BigInteger),
    sa.Column("name", sa.Text),
    sa.Column("source", sa.Text),
    sa.Column("words", sa.Text, nullable=False),
    sa.Column("steering", sa.JSON, nullable=False),
    sa.Column("recording_key", sa.Text),
    sa.Column("started_at", Moment, nullable=False),
    sa.Column("ended_at", Moment),
    sa.Index(None, "server_id", "id"),
)

former_channels = sa.Table(
    "former_channels",
    metadata,
    _part_of("session", primary_key=True),
    sa.Column("channel_id", sa.BigInteger, primary_key=True),
)

recorded_players = sa.Table(
    "recorded_players",
    metadata,
    _part_of("session", primary_key=True),
    sa.Column("user_id", sa.BigInteger, primary_key=True),
)

clips = _numbered(
    "clips",
    _part_of("session"),
    sa.Column("start", sa.Double, nullable=False),
    sa.Column("seconds", sa.Double, nullable=False),
    sa.Column("take", sa.Integer),
    sa.Column("sound", sa.Text, nullable=False),
    sa.Column("valence", sa.Double),
    sa.Column("arousal", sa.Double),
    sa.Column("mood", sa.Text),
    sa.Column("bpm", sa.Double),
    sa.Column("key", sa.Text),
    sa.UniqueConstraint("session_id", "start"),
)

lines = _numbered(
    "lines",
    _part_of("session"),
    sa.Column("clip_id", sa.BigInteger),  # no foreign key: it would cost an index on every line
    sa.Column("start", sa.Double, nullable=False),
    sa.Column("seconds", sa.Double, nullable=False),
    sa.Column("take", sa.Integer),
    sa.Column("text", sa.Text, nullable=False),
    sa.Column("words", sa.Text, nullable=False),  # the text as search compares it
    sa.Column("mood", sa.Text),
    sa.Column("rank", sa.Integer),
    sa.Column("score", sa.Double),
    sa.Column("shown", sa.Boolean, nullable=False),
    sa.Column("origin", sa.Text, nullable=False),
    sa.Column("author_id", sa.BigInteger),
    sa.Column("message_id", sa.BigInteger),
    sa.Column("votes", sa.Integer, nullable=False),
    sa.Index(None, "session_id", "start", "id"),
    # One line in a hundred is shown, so the usual reads use indexes that leave out the rest.
    # With `shown` as a column too, SQLite prefers this one to the full index without statistics.
    sa.Index(
        "ix_lines_shown", "session_id", "shown", "start", "id", "words", **_where("shown = true")
    ),
    sa.Index("ix_lines_voted", "session_id", "votes", "id", **_where("votes > 0")),
    sa.Index("ix_lines_message", "message_id", **_where("message_id IS NOT NULL")),
    sa.Index("ix_lines_author", "author_id", **_where("author_id IS NOT NULL")),
)
# Planners pick a partial index only when a query repeats its condition, with no bound value.
IS_SHOWN = lines.c.shown == sa.literal_column("true")
IS_VOTED = lines.c.votes > sa.literal_column("0")

votes = sa.Table(
    "votes",
    metadata,
    _part_of("line", primary_key=True),
    sa.Column("voter", sa.Text, primary_key=True, index=True),
    sa.Column("cast_at", Moment, nullable=False),
)

marks = _numbered(
    "marks",
    _part_of("session", index=True),
    sa.Column("at", sa.Double, nullable=False),
    sa.Column("note", sa.Text, nullable=False),
    sa.Column("author_id", sa.BigInteger),
)

servers = sa.Table(
    "servers",
    metadata,
    sa.Column("id", sa.BigInteger, primary_key=True, autoincrement=False),
    sa.Column("steering", sa.JSON, nullable=False),
    sa.Column("swearing", sa.Boolean, nullable=False),
    sa.Column("record", sa.Boolean, nullable=False),
    sa.Column("retention_days", sa.Integer),
    sa.Column("soundchecked", sa.Boolean, nullable=False),
    sa.Column("removed_at", Moment),
)

opt_outs = sa.Table(
    "opt_outs",
    metadata,
    sa.Column("user_id", sa.BigInteger, primary_key=True, autoincrement=False),
)

drafts = _numbered(
    "drafts",
    sa.Column("server_id", sa.BigInteger, nullable=False, index=True),
    _part_of("session", nullable=True, index=True),
    sa.Column("channel_id", sa.BigInteger),
    sa.Column("author_id", sa.BigInteger),
    sa.Column("versions", sa.Integer, nullable=False),
    sa.Column("changed_at", Moment, nullable=False),
)

draft_versions = sa.Table(
    "draft_versions",
    metadata,
    _part_of("draft", primary_key=True),
    sa.Column("version", sa.Integer, primary_key=True),
    sa.Column("title", sa.Text, nullable=False),
    sa.Column("words", sa.Text, nullable=False),
    sa.Column("song", sa.JSON, nullable=False),
    sa.Column("note", sa.Text, nullable=False),
    sa.Column("created_at", Moment, nullable=False),
)

links = sa.Table(
    "links",
    metadata,
    sa.Column("token_hash", sa.Text, primary_key=True),
    _part_of("session", index=True),
)

notes = sa.Table(
    "notes",
    metadata,
    sa.Column("key", sa.Text, primary_key=True),
    sa.Column("value", sa.Text, nullable=False),
)
