"""Channels, turns, posts and windows."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "channels",
        sa.Column("id", sa.String, primary_key=True),
        sa.Column("persona", sa.String),
        sa.Column("preset", sa.String),
        sa.Column("reset_after", sa.Integer, nullable=False),
    )
    op.create_table(
        "turns",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("channel", sa.String, sa.ForeignKey("channels.id", ondelete="CASCADE"), nullable=False),
        sa.Column("author", sa.String),
        sa.Column("persona", sa.String),
        sa.Column("speaker", sa.String, nullable=False),
        sa.Column("text", sa.String, nullable=False),
        sa.Column("created_at", sa.Float, nullable=False),
        sa.Index("turns_by_channel", "channel", "id"),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "posts",
        sa.Column("id", sa.String, primary_key=True),
        sa.Column("turn", sa.Integer, sa.ForeignKey("turns.id", ondelete="CASCADE"), nullable=False, index=True),
    )
    op.create_table(
        "windows",
        sa.Column("channel", sa.String, sa.ForeignKey("channels.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("persona", sa.String, primary_key=True),
        sa.Column("start", sa.Integer, nullable=False),
    )
