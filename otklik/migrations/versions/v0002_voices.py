"""Each line's voice, finding lines by speaker, and the rules that a base was judged by."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("bases", sa.Column("swearing_allowed", sa.Boolean, nullable=False, server_default=sa.false()))
    op.add_column("bases", sa.Column("judged_by", sa.Text, nullable=False, server_default=""))
    op.add_column("turns", sa.Column("voice", sa.Integer, nullable=False, server_default="0"))
    has_speaker = sa.text("speaker IS NOT NULL")
    op.create_index("ix_turns_speaker", "turns", ["speaker"], sqlite_where=has_speaker, postgresql_where=has_speaker)
