"""Opening times, time limits, late periods, and attempts that are reopened."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    for name in ("opens", "late_until"):
        op.add_column("activity", sa.Column(name, sa.Double))
    for name in ("time_limit", "late_penalty"):
        op.add_column("activity", sa.Column(name, sa.Double, nullable=False, server_default="0"))
    op.add_column(
        "activity",
        sa.Column("shows_feedback", sa.Text, nullable=False, server_default="with_results"),
    )
    op.add_column("work", sa.Column("given_back", sa.Integer, nullable=False, server_default="0"))
    for name in ("started", "until", "handed_in"):
        op.add_column("attempt", sa.Column(name, sa.Double))
    op.add_column("attempt", sa.Column("continues", sa.Integer))
    op.execute("UPDATE attempt SET handed_in = coalesce(submitted, began)")
