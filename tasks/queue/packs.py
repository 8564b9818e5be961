"""A chord's member carries out a pack: a run of a round's comparisons, named "STAGE START STOP"."""

import os
import time
from collections import defaultdict
from contextlib import suppress
from functools import lru_cache

from celery import Task
from celery.exceptions import Ignore

from grader.compare.numeric.balls import Precision
from grader.compare.numeric.evaluation import SAMPLE_PRECISION
from grader.marking import outcomes, rounds
from grader.marking.comparisons import Outcome, carry_out
from tasks.queue.steps import CASES, CELLS, PLANS, Step, dispatcher, part_name
from tasks.queue.watchdog import CrashTracingWatchdog, NotQuickError, Watchdog
from tasks.settings import load_settings
from tasks.store.jobs import OF_MANY
from tasks.store.queues import BESIDE_SLOW, LIVE, SLOW

# These are all CPU seconds. After this long a subtask stores what it has and goes to the back.
_PACK_SECONDS = 1.0
# What a subtask, and a whole job, may take on the live queue before the job moves to the slow one.
_QUICK_TASK_SECONDS = 0.06
_QUICK_JOB_SECONDS = 0.2
# A submission's budget, as a number of comparisons that each take as long as they may.
_COMPARISONS_PER_SUBMISSION = 12


def work_through(task: Task, job: str, pack: str, skip: int) -> None:
    """Carry out a pack's comparisons, after the first `skip`, for as long as one task should."""
    if " " not in pack:
        return  # From an earlier release. The chord's body will start the job again.

    stage, *bounds = pack.split()
    first, stop = map(int, bounds)
    start = first + skip
    part = part_name(stage, start)
    step = Step(task, job, part, part, PLANS, CASES)
    done = step.fetched[part]
    queue = step.input.queue

    made: list[Outcome] = []
    # The job may have moved since this message was sent.
    moved = queue == SLOW and (task.request.delivery_info or {}).get("routing_key") == LIVE
    if not done and not moved:
        made, moved = _carry_out(step, stage, range(start, stop))
    ticket = step.save({part: outcomes.dumps(made)} if made else {})

    if moved and queue == LIVE:
        queue = SLOW
        if step.jobs.move(job, SLOW) is None:
            raise Ignore

    if start + len(made) < stop:
        # A duplicate may have stored its part first, and with another length.
        done = step.jobs.work_field(job, part) or b""
        reached = start + (len(outcomes.loads(done)) if done else 0)
        if reached < stop:
            rest = task.si(*ticket, pack, reached - first)
            task.replace(rest.set(queue=queue, ignore_result=True))


def _carry_out(step: Step, stage: str, indices: range) -> tuple[list[Outcome], bool]:
    """The outcomes that there was time for, and whether the job belongs on the slow queue."""
    plans = step.plans()
    steps = plans.first_steps if stage == CELLS else rounds.load_steps(step.stored(CASES))
    comparison_at = plans.first_comparison if stage == CELLS else plans.second_comparison

    seconds = load_settings().comparison_seconds
    budget = _COMPARISONS_PER_SUBMISSION * seconds
    spent = step.input.spent
    hurried = step.input.queue == LIVE and _has_slow_queue()
    # In a slice of attempts, each response has the time that a whole job would.
    is_slice = step.input.kind in OF_MANY
    if hurried and not is_slice and sum(spent.values()) > _QUICK_JOB_SECONDS:
        return [], True

    watchdog = Watchdog(seconds)
    if step.input.tries > 1:
        watchdog = CrashTracingWatchdog(seconds, step.jobs, step.job, step.name)

    made: list[Outcome] = []
    spending: defaultdict[int, float] = defaultdict(float)
    too_slow = hurried
    watching = watchdog.watching(_QUICK_TASK_SECONDS if hurried else None)
    # The precision is set once, to spare each cell the cost.
    with suppress(NotQuickError), Precision(SAMPLE_PRECISION), watching:
        for index in indices:
            plan = steps[index][0]
            before = watchdog.used
            watchdog.start_comparison(index, budget - spent.get(plan, 0))
            if hurried and is_slice:
                watchdog.allow_quick(_QUICK_JOB_SECONDS - spent.get(plan, 0) - spending[plan])
            made.append(carry_out(comparison_at(steps[index]), watchdog))
            if watchdog.used > before + 0.001:
                spending[plan] += watchdog.used - before
                if watchdog.used > _PACK_SECONDS:
                    break
        too_slow = False

    charged = {plan: amount for plan, amount in spending.items() if amount}
    if charged:
        step.jobs.spend(step.job, charged)
    return made, too_slow


def _has_slow_queue() -> bool:
    """One that is still starting counts, or slow work would fill the live queue meanwhile."""
    return BESIDE_SLOW in os.environ or _listening_at(int(time.monotonic() / 2))


@lru_cache(maxsize=1)
def _listening_at(moment: int) -> bool:
    return bool(dispatcher().store.workers.listening(SLOW))
