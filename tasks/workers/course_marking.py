"""Takes a course's attempts and regrades to the queue, and their replies back to the record.

The record alone says what is left to do, so any process can die, and Redis can be emptied.
"""

import logging
from collections import Counter, defaultdict, deque
from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import select
from sqlalchemy.exc import NoResultFound

from tasks.course import markings, orders, regrades
from tasks.course.database import OUTAGES, Database
from tasks.course.maths import Maths, OverrunError
from tasks.course.orders import Order, RegradeOrder
from tasks.course.policy.saving import State
from tasks.course.tables import Activity, Attempt, Regrade, RegradeState
from tasks.errors import FullError
from tasks.queue.dispatch import Dispatcher
from tasks.store.jobs import ATTEMPTS, OPEN
from tasks.store.queues import BULK, LIVE

log = logging.getLogger(__name__)

_AT_ONCE = 100
_OVERRUNS_TO_BLAME = 2
_REGRADED_AT_ONCE = 1000
_PARTS_UNDER_WAY = 3


def _replies(
    dispatcher: Dispatcher, order: Order, status: str | None, queue: str
) -> list[bytes] | None:
    """None until they have come. A job that Redis does not have is sent."""
    if not order.payload:
        return []
    if status is None:
        with suppress(FullError):
            dispatcher.submit(order.job, queue, {"kind": ATTEMPTS, "payload": order.payload})
    elif status not in OPEN and (job := dispatcher.jobs.get(order.job)) and not job.is_open:
        return job.fields["result"].split(b"\n")
    return None


class _Unmarked(NamedTuple):
    """An order is good for as long as all of this is the same."""

    id: int
    key: str
    revision: int
    activity: int
    newest: int


class AttemptMarker:
    def __init__(self, database: Database, dispatcher: Dispatcher, maths: Maths) -> None:
        self.database, self.dispatcher, self.maths = database, dispatcher, maths
        self._orders: dict[_Unmarked, Order] = {}
        self._overruns: Counter[int] = Counter()

    def step(self, now: datetime) -> tuple[list[int], bool]:
        """The attempts that now have marks, and whether others still wait."""
        columns = (Attempt.id, Attempt.key, Attempt.revision, Activity.id, Activity.version)
        query = select(*columns).join_from(Attempt, Activity).order_by(Attempt.id)
        with self.database.reading() as db:
            waiting = [
                _Unmarked(*r) for r in db.execute(query.where(Attempt.state == State.SUBMITTED))
            ]
        for gone in self._orders.keys() - set(waiting):
            self._forget(gone)
        self._make_orders([each for each in waiting if each not in self._orders][:_AT_ONCE])

        marked, under_way = [], list(self._orders.items())
        statuses = self.dispatcher.jobs.statuses([order.job for _, order in under_way])
        for (attempt, order), status in zip(under_way, statuses, strict=True):
            if (replies := _replies(self.dispatcher, order, status, LIVE)) is not None:
                self._keep(attempt, order, replies, now)
                self._forget(attempt)
                marked.append(attempt.id)
        return marked, len(marked) < len(waiting)

    def _forget(self, attempt: _Unmarked) -> None:
        self.dispatcher.jobs.forget(self._orders.pop(attempt).job)

    def _make_orders(self, attempts: Sequence[_Unmarked]) -> None:
        by_activity = defaultdict(list)
        for attempt in attempts:
            by_activity[attempt.activity].append(attempt)
        for activity, own in by_activity.items():
            made = self._orders_for(activity, [attempt.id for attempt in own])
            self._orders |= {attempt: made[attempt.id] for attempt in own if attempt.id in made}

    def _orders_for(self, activity: int, ids: list[int]) -> dict[int, Order]:
        try:
            made = self.maths(orders.first_orders, self.database, activity, ids)
        except NoResultFound:
            return {}
        except (OverrunError, RuntimeError):
            # One death may be bad luck.
            self._overruns[activity] += 1
            if self._overruns[activity] < _OVERRUNS_TO_BLAME:
                return {}
            with self.database.reading() as db:
                attempts = orders.with_responses(db, ids)
            made = {each.id: Order.of(orders.set_aside(each)) for each in attempts}
        del self._overruns[activity]
        return made

    def _keep(self, attempt: _Unmarked, order: Order, replies: list[bytes], now: datetime) -> None:
        try:
            markings.keep_first(self.database, attempt.id, order.items, replies, now)
        except NoResultFound:
            pass  # Its student was erased.
        except OUTAGES:
            raise
        except Exception:
            log.exception("An attempt's marks could not be kept, so it goes to review")
            aside = [item._replace(request=None) for item in order.items]
            markings.keep_first(self.database, attempt.id, aside, [], now)


class Regrader:
    """Each regrade that is running has a few parts under way, so none waits for another."""

    def __init__(self, database: Database, dispatcher: Dispatcher, maths: Maths) -> None:
        self.database, self.dispatcher, self.maths = database, dispatcher, maths
        self._parts: dict[int, deque[RegradeOrder]] = defaultdict(deque)

    def step(self) -> bool:
        """Whether any is still running."""
        with self.database.reading() as db:
            running = db.scalars(select(Regrade).filter_by(status=RegradeState.RUNNING)).all()
        for ended in self._parts.keys() - {regrade.id for regrade in running}:
            self._forget(ended)
        for regrade in running:
            try:
                self._advance(regrade)
            except (OverrunError, RuntimeError, NoResultFound):
                log.warning("A regrade could not go on, and was dropped")
                regrades.give_up(self.database, regrade.id)
        return bool(running)

    def _forget(self, regrade: int) -> None:
        for part in self._parts.pop(regrade):
            self.dispatcher.jobs.forget(part.order.job)

    def _advance(self, regrade: Regrade) -> None:
        parts = self._parts[regrade.id]
        if len(parts) < _PARTS_UNDER_WAY and (not parts or parts[-1].attempts):
            after = parts[-1].reached if parts else regrade.reached
            arguments = (self.database, regrade.id, after, _REGRADED_AT_ONCE)
            parts.append(self.maths(orders.regrade_order, *arguments))
        statuses = self.dispatcher.jobs.statuses([part.order.job for part in parts])
        for part, status in zip(list(parts), statuses, strict=True):
            is_next = part is parts[0]
            if not is_next and status is not None:
                continue
            replies = _replies(self.dispatcher, part.order, status, BULK)
            if is_next and replies is not None:
                if not markings.keep_regraded(self.database, regrade.id, part, replies):
                    self._forget(regrade.id)
                    return
                self.dispatcher.jobs.forget(parts.popleft().order.job)
