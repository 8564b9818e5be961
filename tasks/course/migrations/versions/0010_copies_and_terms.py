"""What an activity is a copy of, and a course's earlier terms."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"

# A link's key was not kept. But a copy began with the very text of the quiz whose key it holds.
_FIND_LINK_KEYS = """
UPDATE activity SET link_key = coalesce((
    SELECT original.key FROM version AS copy
    JOIN version AS written ON written.source = copy.source AND written.author NOT IN :copiers
    JOIN activity AS original ON original.id = written.activity_id AND original.id != activity.id
    WHERE copy.activity_id = activity.id AND copy.author IN :copiers
    AND written.created <= copy.created
    ORDER BY copy.number DESC, written.created DESC LIMIT 1
), '')
"""


def upgrade() -> None:
    for table, name in (("course", "copies_from"), ("activity", "originals")):
        op.add_column(table, sa.Column(name, sa.JSON, nullable=False, server_default="[]"))
    for table, name in (("course", "seems_reset"), ("activity", "needs_dates")):
        op.add_column(table, sa.Column(name, sa.Boolean, nullable=False, server_default=sa.false()))
    op.add_column("course", sa.Column("archive_of", sa.Text))
    op.add_column("course", sa.Column("archived", sa.Double))
    op.add_column("course", sa.Column("start_date", sa.Text, nullable=False, server_default=""))
    for name in ("link_title", "link_key", "copied_from"):
        op.add_column("activity", sa.Column(name, sa.Text, nullable=False, server_default=""))
    copiers = ["Copied in the LMS", "Chosen again in the LMS"]
    op.execute(
        sa.text(_FIND_LINK_KEYS).bindparams(sa.bindparam("copiers", copiers, expanding=True))
    )
