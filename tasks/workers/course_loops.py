"""The threads of `grader serve` that keep a course moving: marking, regrades and scores."""

import logging
import threading
import time
from collections import Counter, deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import redis
from sqlalchemy.exc import SQLAlchemyError

from tasks.course.database import Database
from tasks.delivery import course_scores
from tasks.delivery.retries import THREADS_PER_HOST
from tasks.errors import CannotRunError, FullError
from tasks.queue.dispatch import Dispatcher
from tasks.workers.course_marking import mark_attempts, run_regrades

log = logging.getLogger(__name__)

_IDLE_SECONDS = 1.0
_BUSY_SECONDS = 0.05


class CourseLoops:
    def __init__(self, database: Database, dispatcher: Dispatcher) -> None:
        self.database, self.dispatcher = database, dispatcher
        # The attempts last marked, so that a page that waits for one need not ask the database.
        self.just_marked: deque[int] = deque(maxlen=2000)
        self._stopping = False
        self._events: list[threading.Event] = []
        self._senders = ThreadPoolExecutor(4 * THREADS_PER_HOST)
        # The work whose score is being sent, and its LMS.
        self._sending: dict[int, int | None] = {}

    def start(self) -> None:
        for step in (self._mark, self._regrade, self._send_scores):
            self._events.append(event := threading.Event())
            threading.Thread(target=self._repeat, args=(step, event), daemon=True).start()

    def stop(self) -> None:
        self._stopping = True
        self._senders.shutdown(wait=False, cancel_futures=True)

    def wake(self) -> None:
        """For a teacher's change. `wake_marking` is enough for a new attempt."""
        for event in self._events:
            event.set()

    def wake_marking(self) -> None:
        self._events[0].set()

    def _repeat(self, step: Callable[[], bool], event: threading.Event) -> None:
        while not self._stopping:
            event.clear()
            if _survived(step):
                time.sleep(_BUSY_SECONDS)
            else:
                event.wait(_IDLE_SECONDS)

    def _mark(self) -> bool:
        marked, more = mark_attempts(self.database, self.dispatcher)
        self.just_marked.extend(marked)
        return more

    def _regrade(self) -> bool:
        run_regrades(self.database, self.dispatcher)
        return False

    def _send_scores(self) -> bool:
        due = course_scores.due(self.database)
        busy = Counter(list(self._sending.values()))
        for lms in {lms for _, lms in due if not busy[lms]}:
            works = [work for work, each in due if each == lms]
            self._sending |= dict.fromkeys(works, lms)
            self._senders.submit(self._send_to_one_lms, works)
        return False

    def _send_to_one_lms(self, works: list[int]) -> None:
        self._send(works[:1])  # Alone, since it may have to make the column.
        for thread in range(THREADS_PER_HOST):
            self._senders.submit(self._send, works[1 + thread :: THREADS_PER_HOST])

    def _send(self, works: list[int]) -> None:
        for work in works:
            if not self._stopping:
                _survived(course_scores.deliver, self.database, self.dispatcher.settings, work)
            del self._sending[work]


def _survived(step: Callable[..., bool | None], *arguments: object) -> bool:
    """Whether the step has more to do at once. After a failure it is simply run again later."""
    try:
        return bool(step(*arguments))
    except (SQLAlchemyError, redis.RedisError, CannotRunError, FullError) as error:
        log.warning("Course work is held up (%s)", type(error).__name__)
    except Exception:
        log.exception("Course work failed")
    return False
