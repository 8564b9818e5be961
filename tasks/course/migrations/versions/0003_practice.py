"""Rules for practice, clues and solutions."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    for name in ("practice", "sends_practice", "shows_clues"):
        op.add_column(
            "activity", sa.Column(name, sa.Boolean, nullable=False, server_default=sa.false())
        )
    op.add_column(
        "activity",
        sa.Column("shows_solutions", sa.Text, nullable=False, server_default="after_close"),
    )
