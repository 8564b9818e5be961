"""What the gradebook was found to hold, and which attempts Canvas has been told of."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def _add(table: str, kind: Any, default: Any, *names: str) -> None:
    for name in names:
        op.add_column(table, sa.Column(name, kind, nullable=False, server_default=default))


def upgrade() -> None:
    _add("activity", sa.Boolean, sa.false(), "has_own_column", "reads_grades")
    _add("activity", sa.Text, "", "grades_failure")
    _add("activity", sa.Integer, "0", "other_grades")
    op.add_column("activity", sa.Column("grades_due", sa.Double, index=True))
    op.add_column("activity", sa.Column("grades_read", sa.Double))
    _add("score", sa.Boolean, sa.false(), "is_locked", "differs", "overwrites")
    _add("score", sa.Integer, "0", "announced", "offered_attempt")
    for name in ("found", "offered"):
        op.add_column("score", sa.Column(name, sa.Double))
    # Which columns the grader made was not recorded, so each is read before a post.
    op.execute("UPDATE activity SET has_own_column = true WHERE line_item != ''")
    # So that no score which Canvas has is sent again.
    op.execute(
        "UPDATE score SET announced = (SELECT coalesce(max(number), 0) FROM attempt"
        " WHERE attempt.work_id = score.work_id AND state = 'marked') WHERE share IS NOT NULL"
    )
