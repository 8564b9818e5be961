"""Roles, groups and the roster."""

import time

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def _blank(name: str, default: str = "") -> sa.Column[str]:
    return sa.Column(name, sa.Text, nullable=False, server_default=default)


def _off(name: str) -> sa.Column[bool]:
    return sa.Column(name, sa.Boolean, nullable=False, server_default=sa.false())


def upgrade() -> None:
    op.add_column("course", _off("has_groups"))
    op.add_column("course", _blank("roster_url"))
    op.add_column("course", _blank("roster_failure"))
    op.add_column("course", sa.Column("roster_read", sa.Double))
    op.add_column("course", sa.Column("roster_due", sa.Double, index=True))
    course = sa.ForeignKey("course.id", ondelete="CASCADE")
    op.create_table(
        "group_name",
        sa.Column("course_id", sa.Integer, course, primary_key=True),
        sa.Column("group_id", sa.Text, primary_key=True),
        sa.Column("name", sa.Text, nullable=False),
    )
    op.add_column("decision", _blank("scope"))

    for name in ("chosen_role", "told_role", "assumed_role"):
        op.add_column("member", sa.Column(name, sa.Text))
    op.add_column("member", _blank("enrolment", "launched"))
    op.add_column("member", _off("is_test"))
    op.add_column("member", sa.Column("groups", sa.JSON, nullable=False, server_default="[]"))
    op.add_column("member", sa.Column("last_launch", sa.Double))
    op.execute("UPDATE member SET assumed_role = 'teacher' WHERE has_taught")
    op.execute("ALTER TABLE member DROP COLUMN has_taught")
    # It was not recorded, and too early a guess could have work erased as old.
    op.execute(sa.text("UPDATE member SET last_launch = :now").bindparams(now=time.time()))
