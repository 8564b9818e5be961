"""The two chords.

    evaluate -> compare_cells × n -> assemble -> evaluate_case × m -> merge

Each task loads, calls the grader and stores. Messages carry only ids, and every task is safe to
repeat: the first value stored is the one that counts.
"""

import logging
import time
from collections.abc import Sequence
from functools import cache
from typing import Any

from celery import Task, chord, uuid
from celery.exceptions import Ignore

import grader
from grader.errors import GraderError
from grader.marking.comparisons import carry_out
from grader.marking.plans import Comparison, failure
from grader.syntax import jsonio
from grader.syntax.jsonio import Json
from tasks.logs import current_job
from tasks.queue import stages
from tasks.queue.app import EVALUATE, PREVIEW, app
from tasks.queue.dispatch import Dispatcher
from tasks.queue.watchdog import Detective, Watchdog
from tasks.settings import load_settings
from tasks.store.connection import OUTAGES, connect
from tasks.store.jobs import SLICE, Begun, JobStore, Ticket

log = logging.getLogger(__name__)

CELLS, CASES = "cells", "cases"
# After this long a subtask stores what it has and goes to the back of the queue.
_PACK_SECONDS = 1.0
_MOST_TRIES = 12


@cache
def dispatcher() -> Dispatcher:
    settings = load_settings()
    return Dispatcher(JobStore(connect(settings.redis_url or "redis://localhost")), app, settings)


class JobTask(Task):  # type: ignore[misc]
    """A task whose first argument is a job's id."""

    typing = False
    trail = False

    def __call__(self, job: str, *arguments: Any) -> Any:
        token = current_job.set(job)
        try:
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


def _begin(job: str, step: str, *fields: str, payload: bool = False) -> Begun:
    begun = dispatcher().jobs.begin(job, step, *fields, payload=payload)
    if begun is None:
        raise Ignore
    if begun.tries > _MOST_TRIES:
        dispatcher().give_up(job)
        raise Ignore
    return begun


def _save(job: str, step: str, work: dict[str, bytes]) -> Ticket:
    if (ticket := dispatcher().jobs.save(job, step, work)) is None:
        raise Ignore
    return ticket


@app.task(name=EVALUATE, base=JobTask, bind=True)
def evaluate(self: Task, job: str, sent: float) -> None:
    begun = _begin(job, "evaluate", payload=True)
    lines, limits = begun.payload.split(b"\n"), _limits()
    comparisons = stages.cell_comparisons(lines, limits)
    if not comparisons:
        dispatcher().finish(job, begun.kind, stages.assembled(lines, {}, limits)[0])
        return
    subtasks = (
        stages.bulk_subtasks(comparisons) if begun.kind == SLICE else stages.MOST_CELL_SUBTASKS
    )
    _fan_out(self, job, "evaluate", begun.queue, CELLS, stages.packed(comparisons, subtasks), {})


@app.task(name="grader.compare_cells", base=JobTask, bind=True)
def compare_cells(self: Task, job: str, sent: float, pack: str, start: int = 0) -> None:
    _work_through(self, job, pack, start)


@app.task(name="grader.assemble", base=JobTask, bind=True)
def assemble(self: Task, job: str, sent: float) -> None:
    begun = _begin(job, "assemble", payload=True)
    lines, outcomes = begun.payload.split(b"\n"), _Outcomes(dispatcher().jobs.work(job), CELLS)
    replies, comparisons = stages.assembled(lines, outcomes, _limits())
    if not comparisons:
        dispatcher().finish(job, begun.kind, replies)
        return
    subtasks = stages.bulk_subtasks(comparisons) if begun.kind == SLICE else len(comparisons)
    packs = stages.packed(comparisons, subtasks)
    _fan_out(self, job, "assemble", begun.queue, CASES, packs, {"replies": jsonio.dumps(replies)})


@app.task(name="grader.evaluate_case", base=JobTask, bind=True)
def evaluate_case(self: Task, job: str, sent: float, pack: str, start: int = 0) -> None:
    _work_through(self, job, pack, start)


@app.task(name="grader.merge", base=JobTask)
def merge(job: str, sent: float) -> None:
    begun = _begin(job, "merge", payload=True)
    work = dispatcher().jobs.work(job)
    if "replies" in work:
        lines, replies = begun.payload.split(b"\n"), jsonio.loads(work["replies"])
        final = stages.merged(lines, replies, _Outcomes(work, CASES), _limits())
        dispatcher().finish(job, begun.kind, final)


@app.task(name=PREVIEW, base=JobTask)
def preview(job: str, sent: float) -> None:
    begun = _begin(job, "preview", payload=True)
    request, limits = jsonio.loads(begun.payload), _limits()
    result = stages.attempt(
        lambda: grader.preview(request["response"], request.get("params"), limits=limits)
    )
    dispatcher().finish(job, begun.kind, [stages.reply(result)])


def _fan_out(
    task: Task, job: str, step: str, queue: str, stage: str, packs: Sequence[bytes], work: Json
) -> None:
    named = {f"{stage}:{index}": pack for index, pack in enumerate(packs)}
    ticket = _save(job, step, work | named)
    member, body = (compare_cells, assemble) if stage == CELLS else (evaluate_case, merge)
    # A replacement does not inherit its queue.
    options = {"queue": queue, "ignore_result": True}
    header = [member.si(*ticket, name).set(**options) for name in named]
    task.replace(chord(header, body.si(*ticket).set(task_id=uuid(), **options)))


def _work_through(task: Task, job: str, pack: str, start: int) -> None:
    """Carry out a pack's comparisons from `start`, for as long as one task should run."""
    step, part = f"{pack}:{start}", f"done:{pack}:{start}"
    begun = _begin(job, step, pack, part)
    stored, done = begun.work
    if not stored:
        raise Ignore
    comparisons = stages.unpacked(stored)
    if not done:
        seconds = load_settings().comparison_seconds
        repeated = begun.tries > 1
        watchdog = (
            Detective(seconds, dispatcher().jobs, job, step) if repeated else Watchdog(seconds)
        )
        outcomes = []
        with watchdog.watching():
            stop = time.monotonic() + _PACK_SECONDS
            for index in range(start, len(comparisons)):
                watchdog.start_comparison(index)
                outcomes.append(_outcome(comparisons[index], watchdog))
                if time.monotonic() > stop:
                    break
        ticket = _save(job, step, {part: jsonio.dumps(outcomes)})
        if start + len(outcomes) == len(comparisons):
            return
        # A duplicate may have stored its part first, and with another length.
        done = dispatcher().jobs.work(job).get(part, b"")
    else:
        ticket = _save(job, step, {})
    if done and (end := start + len(jsonio.loads(done))) < len(comparisons):
        task.replace(task.si(*ticket, pack, end).set(queue=begun.queue, ignore_result=True))


def _outcome(comparison: Comparison, watchdog: Watchdog) -> Json:
    try:
        return carry_out(comparison, _limits(), watchdog)
    except OUTAGES:
        raise
    except Exception as error:
        return failure(error if isinstance(error, GraderError) else stages.unexpected())


@cache
def _limits() -> grader.Limits:
    return load_settings().limits


class _Outcomes(dict[Comparison, Json]):
    """What a chord's members stored, found by content so that no outcome can be misplaced."""

    def __init__(self, work: dict[str, bytes], stage: str) -> None:
        super().__init__()
        for pack in [name for name in work if name.startswith(f"{stage}:")]:
            comparisons, start = stages.unpacked(work[pack]), 0
            while done := work.get(f"done:{pack}:{start}"):
                outcomes = jsonio.loads(done)
                self.update(zip(comparisons[start:], outcomes, strict=False))
                start += len(outcomes)

    def __missing__(self, comparison: Comparison) -> Json:
        # Redis lost the last of its writes, or a worker of another release planned the job.
        watchdog = Watchdog(load_settings().comparison_seconds)
        with watchdog.watching():
            return self.setdefault(comparison, _outcome(comparison, watchdog))
