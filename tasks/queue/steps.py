"""What every task does around the grader: load, store, and start the next chord."""

import logging
import math
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import Any, NoReturn

from celery import Task, chord, uuid
from celery.exceptions import Ignore

from grader.errors import GraderError, internal_error
from grader.limits import deep_recursion
from grader.marking import markings, outcomes
from grader.marking.comparisons import Outcome
from grader.marking.evaluation import compiler_for
from grader.marking.results import Result
from grader.marking.rounds import Plans, Reply
from tasks.logs import current_job
from tasks.queue.app import app
from tasks.queue.dispatch import Dispatcher
from tasks.settings import load_settings
from tasks.store.connection import OUTAGES
from tasks.store.jobs import ATTEMPTS, OF_MANY, Ticket
from tasks.store.status import Store

log = logging.getLogger(__name__)

# The two rounds.
CELLS, CASES = "cells", "cases"
PLANS = "plans"
_MOST_TRIES = 12
_MOST_DEATHS = 2
# One submission has a subtask for each distinct cell, and then for each case, up to this many.
_MOST_SUBTASKS = 32
_COMPARISONS_PER_PACK = 6000


@cache
def dispatcher() -> Dispatcher:
    settings = load_settings()
    return Dispatcher(Store(settings.redis_url or "redis://localhost"), app, settings)


class JobTask(Task):  # type: ignore[misc]
    """A task whose first argument is a job's id."""

    typing = False
    trail = False

    def __call__(self, job: str, *arguments: Any) -> Any:
        token = current_job.set(job)
        try:
            with deep_recursion:
                return self.run(job, *arguments)
        except OUTAGES as error:
            log.warning("Redis is away or full (%s); the sweeper will retry", type(error).__name__)
            raise Ignore from None
        finally:
            current_job.reset(token)

    def on_replace(self, signature: Any) -> None:
        if self.request.chord:
            super().on_replace(signature)  # The replacement reports to the chord instead.
        # Ending as a success, under an id of its own, gives each step its own row in Flower.
        signature.delay()


class Step:
    """One try at one task of a job. Raises Ignore once the job no longer needs it."""

    def __init__(self, task: Task, job: str, name: str, *fields: str) -> None:
        """`fields` are what it needs of the job's stored work, fetched as it begins."""
        self.task = task
        self.job = job
        self.name = name
        self.jobs = dispatcher().jobs
        self.compiler = compiler_for(load_settings().limits)

        if (found := self.jobs.begin(job, name, *fields)) is None:
            raise Ignore
        self.input = found
        self.fetched = dict(zip(fields, found.work, strict=True))
        if found.tries > _MOST_TRIES:
            dispatcher().give_up(job)
            raise Ignore

    def payload(self) -> bytes:
        if (payload := self.jobs.payload(self.job)) is None:
            raise Ignore
        return payload

    def lines(self) -> Iterator[bytes | GraderError]:
        """The requests. Once the step has died, one that keeps killing it is set apart."""
        lines = self.payload().split(b"\n")
        if self.input.tries == 1:
            yield from lines
            return
        for number, line in enumerate(lines):
            deaths = self.jobs.count_suspect(self.job, f"line {number}", 1) - 1
            if deaths == _MOST_DEATHS:
                self.jobs.forgive(self.job, self.name)
            if deaths >= _MOST_DEATHS:
                yield internal_error()
            else:
                yield line
                self.jobs.count_suspect(self.job, f"line {number}", -1)

    def stored(self, name: str) -> bytes:
        if not self.fetched[name]:
            self._start_again()
        return self.fetched[name]

    def plans(self) -> Plans:
        return Plans(self.stored(PLANS), self.compiler)

    def outcomes(self, stage: str, count: int) -> list[Outcome]:
        """What a chord's members stored, in order."""
        parts = self.jobs.work(self.job, f"outcomes:{stage}:")
        found: list[Outcome] = []
        while len(found) < count:
            part = parts.get(part_name(stage, len(found)))
            if not part:
                self._start_again()
            found += outcomes.loads(part)
        return found

    def _start_again(self) -> NoReturn:
        # Redis lost the last of its writes, or a worker of another release began the job.
        dispatcher().start(Ticket(self.job, dispatcher().store.now()), self.input.queue)
        raise Ignore

    def save(self, work: Mapping[str, bytes]) -> Ticket:
        if (ticket := self.jobs.save(self.job, self.name, work)) is None:
            raise Ignore
        return ticket

    def write(self, result: Result | GraderError) -> Reply:
        return markings.as_reply(result) if self.input.kind == ATTEMPTS else Reply.of(result)

    def finish(self, replies: Sequence[Reply]) -> None:
        dispatcher().finish(self.job, self.input.kind, replies)

    def fan_out(
        self, member: Task, stage: str, count: int, body: Task, work: Mapping[str, bytes]
    ) -> None:
        """Store `work`, and replace this task with a chord over `count` comparisons."""
        ticket = self.save(work)

        subtasks = _MOST_SUBTASKS
        if self.input.kind in OF_MANY:
            subtasks = math.ceil(count / _COMPARISONS_PER_PACK)
        size = max(1, math.ceil(count / max(subtasks, 1)))
        packs = [f"{stage} {k} {min(k + size, count)}" for k in range(0, count, size)]

        # A replacement does not inherit its queue.
        options = {"queue": self.input.queue, "ignore_result": True}
        header = [member.si(*ticket, pack).set(**options) for pack in packs]
        last = body.si(*ticket).set(task_id=uuid(), **options)
        self.task.replace(chord(header, last) if header else last)


def part_name(stage: str, start: int) -> str:
    return f"outcomes:{stage}:{start}"
