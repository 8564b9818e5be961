"""The mistakes that were found in each question."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    activity = sa.ForeignKey("activity.id", ondelete="CASCADE")
    op.create_table(
        "mistake_search",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("activity_id", sa.Integer, activity, nullable=False),
        *(sa.Column(name, sa.Text, nullable=False) for name in ("question", "wanted", "searched")),
        sa.Column("version", sa.Integer, nullable=False),
        sa.Column("result", sa.Text, nullable=False),
        sa.UniqueConstraint("activity_id", "question"),
    )
