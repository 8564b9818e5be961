"""Keeping the replies to an order as markings."""

from collections.abc import Iterator, Sequence
from datetime import datetime

from sqlalchemy import insert, select
from sqlalchemy.orm import Session

from grader.errors import internal_error
from grader.marking import markings
from grader.syntax.jsonio import Json
from tasks.course.attempts import locked_attempt
from tasks.course.database import Database
from tasks.course.decisions import apply_assistants_decisions
from tasks.course.gradebook import touch
from tasks.course.orders import Item, RegradeOrder
from tasks.course.policy.saving import State
from tasks.course.tables import Attempt, Marking, Regrade, RegradeState, Score


def keep_first(
    database: Database,
    attempt_id: int,
    items: Sequence[Item],
    replies: Sequence[bytes],
    now: datetime,
) -> None:
    rows = [row for _, row in _rows(items, replies)]
    with database.writing() as db:
        attempt = locked_attempt(db, attempt_id)
        is_same = all(_is_for(item, attempt.key, attempt.revision) for item in items)
        if attempt.state is State.SUBMITTED and is_same:
            _insert(db, rows)
            attempt.state = State.MARKED
            if any(row["share"] is None for row in rows):
                apply_assistants_decisions(db, attempt)
            touch(db, now, Score.work_id == attempt.work_id, is_live=True)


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
        regrade.reached, regrade.done = part.reached, regrade.done + part.attempts
        if not part.attempts:
            regrade.status = RegradeState.READY
    return True


def _is_for(item: Item, attempt: str, revision: int) -> bool:
    return (item.attempt, item.revision) == (attempt, revision)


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
