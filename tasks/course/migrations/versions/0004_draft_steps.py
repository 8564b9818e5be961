"""Undo in the editor, and fields that two teachers changed."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def _owner(table: str) -> sa.Column[int]:
    key = sa.ForeignKey(f"{table}.id", ondelete="CASCADE")
    return sa.Column(f"{table}_id", sa.Integer, key, nullable=False, index=True)


def upgrade() -> None:
    op.add_column("activity", sa.Column("draft_clashes", sa.JSON))
    texts = ("words", "topic", "before", "after", "page", "sent")
    op.create_table(
        "draft_step",
        sa.Column("id", sa.Integer, primary_key=True),
        _owner("activity"),
        _owner("member"),
        *(sa.Column(name, sa.Integer, nullable=False) for name in ("revision", "sequence")),
        *(sa.Column(name, sa.Text, nullable=False) for name in texts),
        sa.Column("is_undone", sa.Boolean, nullable=False),
    )
