"""Attempts that are frozen when opened, typed markings, drafts, and rules on the activity."""

from typing import Any

import sqlalchemy as sa
from alembic import op

from tasks.course.migrations.from_0001 import move_everything

revision = "0002"
down_revision = "0001"

_OLD_WORK = (
    "attempts numbers draft seen_version counted score comment delivery delivery_detail "
    "delivery_tries delivery_started delivery_due delivery_lease"
)


def upgrade() -> None:
    # SQLite's other way of altering a table drops it, and with it every row that it owns.
    _rename()
    _add_columns()
    _create_attempts()
    _create_marks()
    move_everything(op.get_bind())
    for table in ("regraded", "old_decision", "old_attempt"):
        op.drop_table(table)
    op.drop_index("ix_work_delivery_due")
    for column in _OLD_WORK.split():
        op.drop_column("work", column)
    op.execute("INSERT INTO seal VALUES ('')")
    if op.get_bind().dialect.name == "postgresql":
        op.execute("UPDATE seal SET value = xmin::text")


def _rename() -> None:
    for index in (
        "person_course_id",
        "work_person_id",
        "attempt_activity_id",
        "attempt_work_id",
        "decision_activity_id",
    ):
        op.drop_index(f"ix_{index}")
    op.rename_table("person", "member")
    op.rename_table("attempt", "old_attempt")
    op.rename_table("decision", "old_decision")
    op.execute("ALTER TABLE work RENAME COLUMN person_id TO member_id")
    _index("member", "course_id")
    _index("work", "member_id")


def _add_columns() -> None:
    def add(table: str, name: str, kind: Any, default: Any = None) -> None:
        op.add_column(
            table, sa.Column(name, kind, nullable=default is None, server_default=default)
        )

    add("activity", "draft", sa.Text)
    add("activity", "draft_base", sa.Integer, "0")
    add("activity", "draft_author", sa.Text, "")
    add("activity", "draft_revision", sa.Integer, "0")
    add("activity", "attempts", sa.Integer, "0")
    add("activity", "counts", sa.Text, "best")
    add("activity", "new_numbers", sa.Boolean, sa.false())
    add("activity", "closes", sa.Double)
    add("activity", "results", sa.Text, "at_once")
    add("activity", "submits_at_close", sa.Boolean, sa.false())
    add("version", "title", sa.Text, "")
    add("version", "points", sa.Double, "0")
    add("regrade", "never_lower", sa.Boolean, sa.false())
    add("regrade", "rulings", sa.JSON, "[]")
    add("regrade", "done", sa.Integer, "0")
    add("regrade", "reached", sa.Integer, "0")
    add("event", "likeness", sa.Text)


def _create_attempts() -> None:
    op.create_table(
        "attempt",
        _id(),
        sa.Column("key", sa.Text, nullable=False, unique=True),
        _owner("activity"),
        _owner("work"),
        *_required(sa.Integer, "number", "version", "revision", "sequence"),
        *_required(sa.Text, "state", "seed", "page"),
        *_required(sa.JSON, "numbers"),
        sa.Column("paper", sa.JSON),
        *_required(sa.Double, "began"),
        sa.Column("submitted", sa.Double),
        *_required(sa.Boolean, "is_automatic", "has_typing"),
    )
    _index("attempt", "activity_id", "work_id", "state")
    op.create_table(
        "response",
        _id(),
        _owner("attempt"),
        *_required(sa.Text, "question", "name", "asked"),
        *_required(sa.Double, "points"),
        *_required(sa.JSON, "follows", "typed"),
        *_required(sa.Integer, "revision"),
        sa.Column("likeness", sa.Text),
        sa.UniqueConstraint("attempt_id", "question"),
    )
    _index("response", "likeness")
    op.create_table(
        "unsent",
        _id(),
        _owner("attempt"),
        *_required(sa.Text, "page", "reason"),
        *_required(sa.Integer, "sequence"),
        *_required(sa.JSON, "typed"),
        *_required(sa.Double, "received"),
        sa.UniqueConstraint("attempt_id", "page"),
    )


def _create_marks() -> None:
    op.create_table(
        "marking",
        _id(),
        _owner("response"),
        _owner("regrade", nullable=True),
        *_required(sa.Integer, "version"),
        *_required(sa.Double, "points"),
        sa.Column("share", sa.Double),
        *_required(sa.Boolean, "is_left_out", "is_protected", "is_correct"),
        *_required(sa.JSON, "cells"),
        sa.Column("matched_case", sa.Integer),
        *(sa.Column(name, sa.Text) for name in ("feedback", "hint", "error")),
    )
    _index("marking", "response_id", "regrade_id")
    op.create_table(
        "decision",
        _id(),
        _owner("activity"),
        _owner("response", nullable=True),
        sa.Column("likeness", sa.Text),
        *_required(sa.Double, "share"),
        *_required(sa.Text, "comment"),
        sa.Column("written_for", sa.Integer, sa.ForeignKey("work.id", ondelete="SET NULL")),
        sa.UniqueConstraint("activity_id", "likeness"),
        sa.UniqueConstraint("response_id"),
    )
    _index("decision", "activity_id")
    op.create_table(
        "score",
        _owner("work"),
        *(sa.Column(name, sa.Double) for name in ("share", "due", "first_try", "lease")),
        *_required(sa.Text, "comment", "failure"),
        *_required(sa.Boolean, "must_send", "is_doubted", "is_live"),
        *_required(sa.Integer, "revision", "tries"),
        sa.PrimaryKeyConstraint("work_id"),
    )
    _index("score", "due")
    op.create_table("seal", sa.Column("value", sa.Text, primary_key=True))


def _id() -> sa.Column[int]:
    return sa.Column("id", sa.Integer, primary_key=True)


def _owner(table: str, nullable: bool = False) -> sa.Column[int]:
    owner = sa.ForeignKey(f"{table}.id", ondelete="CASCADE")
    return sa.Column(f"{table}_id", sa.Integer, owner, nullable=nullable)


def _required(kind: Any, *names: str) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind, nullable=False) for name in names]


def _index(table: str, *columns: str) -> None:
    for column in columns:
        op.create_index(f"ix_{table}_{column}", table, [column])
