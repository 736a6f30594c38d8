"""Channel modes, edits and quotes, pending replies, and what erasing needs."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("channels", sa.Column("listening", sa.Boolean, nullable=False, server_default=sa.true()))
    for name in ("server", "parent", "mode"):
        op.add_column("channels", sa.Column(name, sa.String))
    for name in ("chance", "closed_until"):
        op.add_column("channels", sa.Column(name, sa.Float))
    op.add_column("turns", sa.Column("edited_at", sa.Float))
    op.add_column("turns", sa.Column("quote", sa.String))
    op.add_column("turns", sa.Column("only_quoted", sa.Boolean))
    op.create_index("ix_turns_author", "turns", ["author"])
    op.add_column("posts", sa.Column("webhook", sa.String))
    op.create_table(
        "replies",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("channel", sa.String, sa.ForeignKey("channels.id", ondelete="CASCADE"), nullable=False),
        sa.Column("persona", sa.String, nullable=False),
        sa.Column("asker", sa.String, nullable=False, index=True),
        sa.Column("trigger", sa.Integer, sa.ForeignKey("turns.id", ondelete="SET NULL"), index=True),
        sa.Column("after", sa.String, index=True),
        sa.Column("turn", sa.Integer, sa.ForeignKey("turns.id", ondelete="CASCADE"), index=True),
        sa.Column("pending", sa.Boolean, nullable=False, index=True),
        sa.Column("attempts", sa.Integer, nullable=False),
        sa.Column("asked_at", sa.Float, nullable=False),
        sa.Column("details", sa.JSON),
        sa.Index("replies_by_channel", "channel", "id"),
        sqlite_autoincrement=True,
    )
    for table, key in (("tombstones", "post"), ("departures", "server")):
        op.create_table(table, sa.Column(key, sa.String, primary_key=True), sa.Column("at", sa.Float, nullable=False))
    op.create_table(
        "people",
        sa.Column("id", sa.String, primary_key=True),
        sa.Column("opted_out", sa.Boolean, nullable=False),
        sa.Column("closed_until", sa.Float, nullable=False),
    )
