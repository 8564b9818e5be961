"""What is to be marked, and by which version. That is work for a helper process."""

import hashlib
import logging
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from sqlalchemy import select
from sqlalchemy.exc import SQLAlchemyError
from sqlalchemy.orm import Session, defer, selectinload

from grader.classroom.regrade.edits import with_id
from grader.syntax import jsonio
from tasks.course import records
from tasks.course.attempts import stored_typing
from tasks.course.database import Database
from tasks.course.policy.lineage import Lineage, Ruling
from tasks.course.policy.saving import State
from tasks.course.policy.scores import AttemptRecord
from tasks.course.tables import Activity, Attempt, Marking, Regrade, Response
from tasks.course.versions import Versions

log = logging.getLogger(__name__)

# Every job of a course begins so, by which an erasure finds them.
JOB_PREFIX = "course-"


class Item(NamedTuple):
    """One response to mark."""

    attempt: str
    # The attempt's, so that a reply is not kept for typing that has since changed.
    revision: int
    response: int
    version: int
    points: float
    # None if there is nothing to send: it is left out, or else it is set aside for the teacher.
    request: bytes | None = None
    is_left_out: bool = False


class Order(NamedTuple):
    items: Sequence[Item]
    job: str
    payload: bytes

    @classmethod
    def of(cls, items: Sequence[Item]) -> "Order":
        """Its job is named by what it asks, so any process can find the replies again."""
        payload = b"\n".join(item.request for item in items if item.request)
        owner = items[0].attempt.encode() if items else b""
        name = hashlib.blake2b(owner + payload, digest_size=16).hexdigest()
        return cls(items, JOB_PREFIX + name, payload)


class RegradeOrder(NamedTuple):
    order: Order
    # It covers so many attempts: those with ids past `after`, up to `reached`.
    after: int
    reached: int
    attempts: int


def with_responses(db: Session, ids: Iterable[int]) -> list[Attempt]:
    query = select(Attempt).options(selectinload(Attempt.responses), defer(Attempt.paper))
    return [
        attempt
        for batch in records.in_batches(ids)
        for attempt in db.scalars(query.where(Attempt.id.in_(batch)).order_by(Attempt.id))
    ]


def first_orders(database: Database, activity_id: int, ids: Sequence[int]) -> dict[int, Order]:
    """One for each of these attempts, by its id."""
    with database.reading() as db:
        newest = db.get_one(Activity, activity_id).version
        rulings = records.rulings_in_force(db, activity_id)
        attempts = with_responses(db, ids)
    versions = Versions(database, activity_id)
    lineage = versions.lineage(newest, rulings)
    orders = {}
    for attempt in attempts:
        try:
            items = _items(versions, attempt, markers(lineage, attempt))
        except SQLAlchemyError:
            raise
        except Exception:
            log.exception("An attempt could not be made ready to mark")
            items = set_aside(attempt)
        orders[attempt.id] = Order.of(items)
    return orders


def set_aside(attempt: Attempt) -> list[Item]:
    return [
        Item(attempt.key, attempt.revision, response.id, attempt.version, response.points)
        for response in attempt.responses
    ]


def regrade_order(database: Database, regrade_id: int, after: int, most: int) -> RegradeOrder:
    """For the next few attempts. It covers none once there are no more."""
    with database.reading() as db:
        regrade = db.get_one(Regrade, regrade_id)
        activity = regrade.activity_id
        rulings = records.rulings_in_force(db, activity) + [Ruling(*r) for r in regrade.rulings]
        query = select(Attempt.id).filter_by(activity_id=activity, state=State.MARKED)
        ids = db.scalars(query.where(Attempt.id > after).order_by(Attempt.id).limit(most)).all()
        attempts = with_responses(db, ids)
        applied = list(records.applied_regrades(db, activity))
        whole = db.get_one(Activity, activity)
        students = records.submitted(db, whole, applied, Attempt.id.in_(ids))
        failed = failed_markings(db, activity)
    history = {record.id: record for made in students.values() for record in made}
    versions = Versions(database, activity)
    lineage = versions.lineage(regrade.version, rulings)
    items = []
    for attempt in attempts:
        stale = outdated(lineage, history[attempt.id], attempt.version, failed)
        items += _items(versions, attempt, stale)
    return RegradeOrder(Order.of(items), after, max(ids, default=after), len(ids))


def failed_markings(db: Session, activity: int) -> set[int]:
    """Those that failed by our fault, and are worth another try."""
    query = select(Marking.id).join(Response).join(Attempt).where(Attempt.activity_id == activity)
    return set(db.scalars(query.where(Marking.error == "internal_error")))


def markers(lineage: Lineage, attempt: Attempt) -> dict[str, int]:
    questions = [response.question for response in attempt.responses]
    return _markers(lineage, questions, attempt.version)


def _markers(lineage: Lineage, questions: Sequence[str], seen: int) -> dict[str, int]:
    """By question. If they were all left out, there would be no attempt left."""
    found = {question: lineage.marker(question, seen) for question in questions}
    if any(with_id(lineage.quiz_at(found[question]), question) for question in questions):
        return found
    return dict.fromkeys(questions, seen)


def outdated(
    lineage: Lineage, attempt: AttemptRecord, seen: int, failed: set[int]
) -> dict[str, int]:
    """The questions that a regrade would mark again, with the version that would."""
    last = {each.question: each.markings[-1] for each in attempt.responses if each.markings}
    stale = [
        question
        for question, marking in last.items()
        if marking.id in failed or lineage.is_outdated(question, seen, marking.version)
    ]
    if not stale:
        return {}
    found = _markers(lineage, list(last), seen)
    return {q: found[q] for q in stale if found[q] > last[q].version or last[q].id in failed}


def _items(versions: Versions, attempt: Attempt, marked_by: Mapping[str, int]) -> list[Item]:
    typed = stored_typing(attempt)
    items = []
    for response in attempt.responses:
        if (version := marked_by.get(response.question)) is None:
            continue
        item = Item(attempt.key, attempt.revision, response.id, version, 0, is_left_out=True)
        if question := with_id(versions.quiz(version), response.question):
            seen = attempt.version
            numbers = attempt.numbers
            request = jsonio.dumps(versions.request(question.id, version, seen, numbers, typed))
            item = item._replace(points=question.points, request=request, is_left_out=False)
        items.append(item)
    return items
