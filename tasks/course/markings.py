"""Keeping the replies to an order as markings."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import bindparam, insert, select, update
from sqlalchemy.orm import Session

from grader.errors import internal_error
from grader.marking import markings
from grader.syntax.jsonio import Json
from tasks.course.database import Database
from tasks.course.decisions import apply_assistants_decisions
from tasks.course.gradebook import touch
from tasks.course.orders import Item, RegradeOrder
from tasks.course.policy.saving import State
from tasks.course.tables import Attempt, Marking, Regrade, RegradeState, Score, Work

_THESE = Attempt.id.in_(bindparam("ids"))
# In order, so that two of these cannot wait for each other.
_LOCK_WORKS = (
    select(Work.id)
    .where(Work.id.in_(select(Attempt.work_id).where(_THESE)))
    .order_by(Work.id)
    .with_for_update(key_share=True)
)
_STILL_SUBMITTED = select(Attempt.id, Attempt.key, Attempt.revision, Attempt.work_id).where(
    _THESE, Attempt.state == State.SUBMITTED
)
_NOW_MARKED = update(Attempt).where(_THESE).values(state=State.MARKED)


class Marked(NamedTuple):
    attempt: int
    items: Sequence[Item]
    replies: Sequence[bytes]


def keep_first(database: Database, results: Sequence[Marked], now: datetime) -> None:
    """An attempt that has changed since its order, or has been erased, is passed over."""
    rows = {each.attempt: [row for _, row in _rows(each.items, each.replies)] for each in results}
    ordered = {(item.attempt, item.revision) for each in results for item in each.items}
    ids = {"ids": list(rows)}
    with database.writing() as db:
        db.connection().execute(_LOCK_WORKS, ids).all()
        found = db.connection().execute(_STILL_SUBMITTED, ids)
        works = {each.id: each.work_id for each in found if (each.key, each.revision) in ordered}
        _insert(db, [row for attempt in works for row in rows[attempt]])
        db.connection().execute(_NOW_MARKED, {"ids": list(works)})
        apply_assistants_decisions(db, works)
        touch(db, now, Score.work_id.in_(works.values()), is_live=True)


def keep_regraded(
    database: Database, regrade_id: int, part: RegradeOrder, replies: Sequence[bytes]
) -> bool:
    """False if the regrade has been dropped, or another process has done this part."""
    rows = list(_rows(part.order.items, replies))
    with database.writing() as db:
        regrade = db.get_one(Regrade, regrade_id, with_for_update={"key_share": True})
        if regrade.status is not RegradeState.RUNNING or regrade.reached != part.after:
            return False
        # A student may have been erased meanwhile.
        query = select(Attempt.key, Attempt.revision).where(
            Attempt.activity_id == regrade.activity_id,
            Attempt.id.between(part.after, part.reached),
            Attempt.state == State.MARKED,
        )
        standing = set(db.execute(query))
        kept = [row for item, row in rows if (item.attempt, item.revision) in standing]
        _insert(db, [row | {"regrade_id": regrade_id} for row in kept])
        regrade.reached = part.reached
        regrade.done = regrade.done + part.attempts
        if not part.attempts:
            regrade.status = RegradeState.READY
    return True


def _insert(db: Session, rows: list[Json]) -> None:
    if rows:
        db.connection().execute(insert(Marking), rows)


def _rows(items: Sequence[Item], replies: Sequence[bytes]) -> Iterator[tuple[Item, Json]]:
    waiting = iter(replies)
    # Most replies are alike.
    known: dict[bytes, Json] = {}
    for item in items:
        if item.request:
            reply = next(waiting)
            if reply not in known:
                known[reply] = markings.from_reply(reply).as_data()
            columns = known[reply]
        elif item.is_left_out:
            columns = markings.Marking(0).as_data()
        else:
            columns = markings.Marking.stopped_by(internal_error()).as_data()
        own = {"response_id": item.response, "version": item.version, "points": item.points}
        yield item, columns | own | {"is_left_out": item.is_left_out}
