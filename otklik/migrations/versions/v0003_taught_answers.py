"""Taught answers, banned replies, and messages that the owner has dealt with."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

Id = sa.BigInteger().with_variant(sa.Integer, "sqlite")


def upgrade() -> None:
    op.add_column("identity", sa.Column("teachings", Id, nullable=False, server_default="0"))
    op.add_column("identity", sa.Column("bannings", Id, nullable=False, server_default="0"))
    op.add_column("exchanges", sa.Column("handled", sa.Boolean, nullable=False, server_default=sa.false()))
    op.create_table(
        "topics",
        sa.Column("id", Id, primary_key=True, autoincrement=False),
        sa.Column("teaching", Id, nullable=False),
        *(
            sa.Column(name, sa.Text, nullable=False)
            for name in ("origin", "place", "answer", "file_answer", "lost_edit")
        ),
        *(sa.Column(name, sa.JSON, nullable=False) for name in ("questions", "file_questions")),
    )
    op.create_table("bans", sa.Column("key", sa.Text, primary_key=True), sa.Column("text", sa.Text, nullable=False))
