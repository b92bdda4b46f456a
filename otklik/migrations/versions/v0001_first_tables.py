"""Bases, sources, turns, chat history and Telegram groups."""

from secrets import token_hex
from uuid import uuid4

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

Id = sa.BigInteger().with_variant(sa.Integer, "sqlite")


def upgrade() -> None:
    identity = op.create_table(
        "identity",
        sa.Column("uuid", sa.Text, primary_key=True),
        sa.Column("secret", sa.Text, nullable=False),
        sa.Column("next_id", Id, nullable=False),
        sa.Column("next_turn_id", Id, nullable=False),
    )
    op.bulk_insert(identity, [{"uuid": uuid4().hex, "secret": token_hex(32), "next_id": 1, "next_turn_id": 1}])
    op.create_table(
        "bases",
        sa.Column("id", Id, primary_key=True, autoincrement=False),
        sa.Column("name", sa.Text, nullable=False, unique=True),
    )
    op.create_table(
        "sources",
        sa.Column("id", Id, primary_key=True, autoincrement=False),
        sa.Column("base_id", Id, sa.ForeignKey("bases.id"), nullable=False),
        *(sa.Column(name, sa.Text, nullable=False) for name in ("name", "digest")),
        *(sa.Column(name, Id, nullable=False) for name in ("start", "stop", "dialogues", "pairs", "sayable")),
        sa.Column("characters", Id, nullable=False),
        sa.UniqueConstraint("base_id", "digest"),
    )
    op.create_table(
        "locations",
        sa.Column("base_id", Id, sa.ForeignKey("bases.id"), primary_key=True),
        *(sa.Column(name, sa.Text, primary_key=True) for name in ("origin", "member", "chat")),
        *(sa.Column(name, sa.Text, nullable=False) for name in ("name", "digest")),
        sa.Column("source_id", Id, sa.ForeignKey("sources.id"), nullable=False, index=True),
    )
    op.create_table(
        "sketches",
        sa.Column("hash", Id, primary_key=True),
        sa.Column("source_id", Id, sa.ForeignKey("sources.id"), primary_key=True, index=True),
    )
    has_sender = sa.text("sender IS NOT NULL")
    op.create_table(
        "turns",
        sa.Column("id", Id, primary_key=True, autoincrement=False),
        sa.Column("source_id", Id, sa.ForeignKey("sources.id"), nullable=False, index=True),
        *(sa.Column(name, sa.Integer, nullable=False) for name in ("position", "line")),
        *(sa.Column(name, sa.Text) for name in ("speaker", "gender", "sender")),
        sa.Column("text", sa.Text, nullable=False),
        sa.Column("unfit", sa.Text),
        sa.Index("ix_turns_sender", "sender", sqlite_where=has_sender, postgresql_where=has_sender),
    )
    op.create_table("forgotten", sa.Column("digest", sa.Text, primary_key=True))
    op.create_table(
        "exchanges",
        sa.Column("id", Id, primary_key=True),
        sa.Column("chat", sa.Text, nullable=False),
        sa.Column("sender", sa.Text, index=True),
        sa.Column("time", sa.Float, nullable=False, index=True),
        *(sa.Column(name, sa.Text, nullable=False) for name in ("message", "reply", "reply_id", "kind")),
        sa.Column("rating", sa.Integer),
        sa.Index("ix_exchanges_chat", "chat", "id"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "telegram_groups",
        sa.Column("id", Id, primary_key=True, autoincrement=False),
        sa.Column("chance", sa.Float, nullable=False),
    )
