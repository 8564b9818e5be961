"""The threads of `grader serve` that keep a course moving: deadlines, marking, regrades, scores."""

import logging
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import redis
from sqlalchemy.exc import SQLAlchemyError

from tasks.course import attempts, dealing_ahead, gradebook, regrades, retention
from tasks.course.columns import right_now
from tasks.course.database import Database
from tasks.delivery import course_scores
from tasks.delivery.retries import THREADS_PER_HOST
from tasks.errors import CannotRunError, FullError
from tasks.queue.dispatch import Dispatcher
from tasks.workers.course_dealing import Dealer
from tasks.workers.course_marking import AttemptMarker, Regrader
from tasks.workers.course_reading import LmsReader
from tasks.workers.course_searches import Searcher
from tasks.workers.helpers import Helpers
from tasks.workers.news import MarkingNews

log = logging.getLogger(__name__)

_IDLE_SECONDS = 1.0
_BUSY_SECONDS = 0.03
_GATHERING_SECONDS = 0.1
# Most of what was sent just before a deadline is then stored before it is acted on.
_GRACE = timedelta(seconds=3)
_ORDER_SECONDS = 20
_BETWEEN_EXPIRIES = timedelta(hours=1)
# A live score waits for at most this many others.
_SCORES_AT_ONCE = 10 * THREADS_PER_HOST
_SYSTEMS_AT_ONCE = 8


class CourseLoops:
    def __init__(self, database: Database, dispatcher: Dispatcher) -> None:
        self.database = database
        self.dispatcher = dispatcher
        self._news = MarkingNews()
        self._stopping = False
        self._for_marking = Helpers(1)
        self._for_background = Helpers(1, niceness=10)
        in_background = self._for_background.within(_ORDER_SECONDS)
        self._marker = AttemptMarker(database, dispatcher, self._for_marking.within(_ORDER_SECONDS))
        self._regrader = Regrader(database, dispatcher, in_background)
        self._searcher = Searcher(database, dispatcher, in_background)
        self._dealer = Dealer(database, dispatcher, in_background)
        self._reader = LmsReader(database, _survived)
        self._next_expiry = right_now()
        steps = (
            self._close,
            self._mark,
            self._work_in_background,
            self._send_scores,
            self._reader.step,
            self._expire,
        )
        self._alarms: dict[Callable[[], bool], threading.Event]
        self._alarms = {step: threading.Event() for step in steps}
        self._senders = ThreadPoolExecutor(_SYSTEMS_AT_ONCE)
        # The LMSs to which scores are being sent.
        self._sending: set[int] = set()

    def start(self) -> None:
        self._for_marking.warm_up()
        for step in self._alarms:
            threading.Thread(target=self._repeat, args=(step,), daemon=True).start()

    def stop(self) -> None:
        self._stopping = True
        self._senders.shutdown(wait=False, cancel_futures=True)
        self._reader.stop()
        self._for_marking.stop()
        self._for_background.stop()

    def wake(self) -> None:
        """For a teacher's change. `wake_marking` is enough for a new attempt."""
        for alarm in self._alarms.values():
            alarm.set()

    def wake_marking(self) -> None:
        self._alarms[self._mark].set()

    async def wait_for_marks(self, attempt: int, seconds: float) -> bool:
        return await self._news.wait(attempt, seconds, self.wake_marking)

    def _repeat(self, step: Callable[[], bool]) -> None:
        alarm = self._alarms[step]
        while not self._stopping:
            alarm.clear()
            if _survived(step):
                time.sleep(_BUSY_SECONDS)
            else:
                alarm.wait(_IDLE_SECONDS)

    def _close(self) -> bool:
        for attempt in attempts.overdue(self.database, right_now() - _GRACE):
            _survived(attempts.close_if_due, self.database, attempt, right_now())
            self.wake_marking()
        return False

    def _expire(self) -> bool:
        now = right_now()
        if now < self._next_expiry:
            return False
        self._next_expiry = now + _BETWEEN_EXPIRIES
        if days := self.dispatcher.settings.keep_work_days:
            erased = retention.erase_expired(self.database, now - timedelta(days=days), now)
            if erased:
                log.info("Erased %d students, whose work was past GRADER_KEEP_WORK_DAYS", erased)
        with self.database.writing() as db:
            dealing_ahead.forget_unwanted(db, now)
        return False

    def _mark(self) -> bool:
        awaited = self._news.awaited()
        marked, unmarked = self._marker.step(right_now())
        self._news.announce((awaited - unmarked).union(marked))
        if marked:
            self._alarms[self._send_scores].set()
        _gather(len(unmarked))
        return bool(unmarked)

    def _work_in_background(self) -> bool:
        # A regrade is what a teacher is waiting for, so it comes first.
        is_busy = self._regrader.step() or regrades.clear_dropped(self.database)
        return is_busy or self._searcher.step() or self._dealer.step(right_now())

    def _send_scores(self) -> bool:
        busy = self._sending.copy()
        for lms, works in gradebook.due(self.database, right_now(), _SCORES_AT_ONCE).items():
            if lms not in busy and not self._stopping:
                self._sending.add(lms)
                self._senders.submit(self._send_to_one_lms, lms, works)
        return False

    def _send_to_one_lms(self, lms: int, works: list[int]) -> None:
        settings = self.dispatcher.settings
        went_well = _survived(course_scores.deliver, self.database, settings, works, right_now())
        _gather(len(works))
        self._sending.discard(lms)
        if went_well:
            self._alarms[self._send_scores].set()


def _gather(waiting: int) -> None:
    """In a rush, a short pause makes the next group larger, and each of its members cheaper."""
    if 1 < waiting < _SCORES_AT_ONCE:
        time.sleep(_GATHERING_SECONDS)


def _survived(step: Callable[..., bool | None], *arguments: object) -> bool:
    """Whether the step has more to do at once. After a failure it is simply run again later."""
    try:
        return bool(step(*arguments))
    except (SQLAlchemyError, redis.RedisError, CannotRunError, FullError) as error:
        log.warning("Course work is held up (%s)", type(error).__name__)
    except Exception:
        log.exception("Course work failed")
    return False
