"""First attempts that are dealt before their students come."""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    activity = sa.ForeignKey("activity.id", ondelete="CASCADE")
    member = sa.ForeignKey("member.id", ondelete="CASCADE")
    op.create_table(
        "ready_deal",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("activity_id", sa.Integer, activity, nullable=False),
        sa.Column("member_id", sa.Integer, member, nullable=False, index=True),
        sa.Column("version", sa.Integer, nullable=False),
        sa.Column("seed", sa.Text, nullable=False),
        sa.Column("deal", sa.Text),
        sa.UniqueConstraint("activity_id", "member_id"),
    )
