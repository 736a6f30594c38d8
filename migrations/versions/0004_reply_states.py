"""Reply states, what a reply drew on, and what checking the history against Discord needs."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.add_column("replies", sa.Column("state", sa.String, nullable=False, server_default="shown"))
    op.execute("UPDATE replies SET state = CASE WHEN turn IS NULL THEN 'queued' ELSE 'written' END WHERE pending")
    op.create_table(
        "reply_sources",
        sa.Column("reply", sa.Integer, sa.ForeignKey("replies.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("author", sa.String, primary_key=True, index=True),
    )
    op.add_column("channels", sa.Column("forgotten", sa.Boolean, nullable=False, server_default=sa.false()))
    op.add_column("channels", sa.Column("unread_after", sa.String))
    op.add_column("posts", sa.Column("checked_at", sa.Float, nullable=False, server_default="0"))
    op.create_index("ix_posts_checked_at", "posts", ["checked_at"])
    op.add_column("tombstones", sa.Column("edited_at", sa.Float))
    op.add_column("tombstones", sa.Column("turn", sa.Integer))
    op.add_column("tombstones", sa.Column("reply", sa.Integer))
