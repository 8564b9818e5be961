"""Takes a course's attempts and regrades to the queue, and their replies back to the record.

The record alone says what is left to do, so any process can die, and Redis can be emptied.
"""

import logging
import time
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
from tasks.queue.dispatch import SLICE_BYTES, Dispatcher
from tasks.store.jobs import ATTEMPTS, OPEN, new_id
from tasks.store.queues import BULK, LIVE, SLOW

log = logging.getLogger(__name__)

_AT_ONCE = 100
# So many may be under way, not counting any that has taken longer than this.
_SLICES, _SLICE_SECONDS = 2, 1.0
# If the service that is marking dies, another takes over after this.
_DUTY_SECONDS = 2
_SUBMITTED = (
    select(Attempt.id, Attempt.key, Attempt.revision, Activity.id, Activity.version)
    .join_from(Attempt, Activity)
    .where(Attempt.state == State.SUBMITTED)
    .order_by(Attempt.id)
)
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


class _Slice(NamedTuple):
    """Attempts that waited together, and are marked as one job."""

    orders: dict[_Unmarked, Order]
    whole: Order
    sent: float

    @classmethod
    def of(cls, orders: dict[_Unmarked, Order]) -> "_Slice":
        items = [item for order in orders.values() for item in order.items]
        return cls(orders, Order.of(items), time.monotonic())


class AttemptMarker:
    def __init__(self, database: Database, dispatcher: Dispatcher, maths: Maths) -> None:
        self.database = database
        self.dispatcher = dispatcher
        self.maths = maths
        self._name = new_id()
        self._slices: list[_Slice] = []
        self._overruns: Counter[int] = Counter()

    def step(self, now: datetime) -> tuple[list[int], set[int]]:
        """The attempts that this has marked, and those that still wait."""
        with self.database.reading() as db:
            waiting = list(map(_Unmarked._make, db.connection().execute(_SUBMITTED)))
        current = set(waiting)
        for outdated in [each for each in self._slices if not current.issuperset(each.orders)]:
            self._forget(outdated)
        if waiting and self._hold(_DUTY_SECONDS):
            self._begin_a_slice(waiting)
        marked = []
        states = self.dispatcher.jobs.states([each.whole.job for each in self._slices])
        for each, (status, queue) in zip(list(self._slices), states, strict=True):
            if (replies := _replies(self.dispatcher, each.whole, status, LIVE)) is not None:
                self._keep(each, replies, now)
                self._forget(each)
                marked += [attempt.id for attempt in each.orders]
            elif queue == SLOW and len(each.orders) > 1:
                # Some response is slow, and the others must not wait for it.
                self._forget(each)
                self._slices += [_Slice.of({one: order}) for one, order in each.orders.items()]
        unmarked = {attempt.id for attempt in waiting}.difference(marked)
        if waiting and not unmarked:
            self._hold(0)
        return marked, unmarked

    def _hold(self, seconds: float) -> bool:
        """Of several services, one marks for as long as any attempt waits."""
        return self.dispatcher.jobs.hold(f"marking:{self.database.identity}", self._name, seconds)

    def _forget(self, finished: _Slice) -> None:
        self._slices.remove(finished)
        self.dispatcher.jobs.forget(finished.whole.job)

    def _begin_a_slice(self, waiting: Sequence[_Unmarked]) -> None:
        under_way = {attempt for each in self._slices for attempt in each.orders}
        recent = sum(time.monotonic() - each.sent < _SLICE_SECONDS for each in self._slices)
        # A job costs far more than an attempt, so while the workers are busy, attempts gather.
        if recent >= _SLICES:
            return
        by_activity = defaultdict(list)
        for attempt in [each for each in waiting if each not in under_way][:_AT_ONCE]:
            by_activity[attempt.activity].append(attempt)
        made: dict[_Unmarked, Order] = {}
        for activity, own in by_activity.items():
            found = self._orders_for(activity, [attempt.id for attempt in own])
            made |= {attempt: found[attempt.id] for attempt in own if attempt.id in found}
        if made:
            self._slices += map(_Slice.of, _within_size(made))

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

    def _keep(self, finished: _Slice, replies: list[bytes], now: datetime) -> None:
        remaining = iter(replies)
        results = []
        for attempt, order in finished.orders.items():
            own = [next(remaining) for item in order.items if item.request]
            results.append(markings.Marked(attempt.id, order.items, own))
        self._keep_together(results, now)

    def _keep_together(self, results: Sequence[markings.Marked], now: datetime) -> None:
        try:
            markings.keep_first(self.database, results, now)
        except OUTAGES:
            raise
        except Exception:
            if len(results) > 1:
                for each in results:
                    self._keep_together([each], now)
                return
            log.exception("An attempt's marks could not be kept, so it goes to review")
            [(attempt, items, _)] = results
            aside = [item._replace(request=None) for item in items]
            markings.keep_first(self.database, [markings.Marked(attempt, aside, [])], now)


def _within_size(orders: dict[_Unmarked, Order]) -> list[dict[_Unmarked, Order]]:
    groups: list[dict[_Unmarked, Order]] = [{}]
    size = 0
    for attempt, order in orders.items():
        size += len(order.payload)
        if size > SLICE_BYTES and groups[-1]:
            groups.append({})
            size = len(order.payload)
        groups[-1][attempt] = order
    return groups


class Regrader:
    """Each regrade that is running has a few parts under way, so none waits for another."""

    def __init__(self, database: Database, dispatcher: Dispatcher, maths: Maths) -> None:
        self.database = database
        self.dispatcher = dispatcher
        self.maths = maths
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
        states = self.dispatcher.jobs.states([part.order.job for part in parts])
        for part, (status, _) in zip(list(parts), states, strict=True):
            is_next = part is parts[0]
            if not is_next and status is not None:
                continue
            replies = _replies(self.dispatcher, part.order, status, BULK)
            if is_next and replies is not None:
                if not markings.keep_regraded(self.database, regrade.id, part, replies):
                    self._forget(regrade.id)
                    return
                self.dispatcher.jobs.forget(parts.popleft().order.job)
