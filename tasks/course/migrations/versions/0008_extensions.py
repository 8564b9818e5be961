"""Extensions."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def _owner(table: str, nullable: bool) -> sa.Column[int]:
    key = sa.ForeignKey(f"{table}.id", ondelete="CASCADE")
    return sa.Column(f"{table}_id", sa.Integer, key, nullable=nullable, index=True)


def upgrade() -> None:
    op.create_table(
        "extension",
        sa.Column("id", sa.Integer, primary_key=True),
        _owner("course", nullable=False),
        _owner("activity", nullable=True),
        _owner("member", nullable=True),
        sa.Column("group_id", sa.Text, nullable=False),
        *(sa.Column(name, sa.Boolean, nullable=False) for name in ("is_from_lms", "closes_early")),
        *(sa.Column(name, sa.Double) for name in ("opens", "closes", "late_until")),
        sa.Column("extra_minutes", sa.Double, nullable=False),
        sa.Column("extra_percent", sa.Double, nullable=False),
        sa.Column("extra_attempts", sa.Integer, nullable=False),
    )
