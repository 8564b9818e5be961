"""What a student can do next, given their latest attempt."""

from datetime import datetime
from enum import Enum, auto
from typing import NamedTuple

from tasks.course.policy.access import Refusal, refusal_to_answer
from tasks.course.policy.rules import Rules
from tasks.course.policy.saving import SPENT, State
from tasks.course.policy.timing import NO_CLOCK, Clock, has_run_out, needs_starting


class Latest(NamedTuple):
    state: State
    number: int
    clock: Clock
    is_automatic: bool


class Move(Enum):
    GO_ON = auto()
    # A deadline submitted their attempt, and has since been moved.
    RESUME = auto()
    BEGIN = auto()


class NextStep(NamedTuple):
    move: Move
    # Of the attempt that they would answer.
    number: int
    clock: Clock
    refusal: Refusal | None


def next_step(rules: Rules, latest: Latest | None, now: datetime) -> NextStep:
    if latest is None:
        return _step(Move.BEGIN, 1, NO_CLOCK, rules, now)
    if latest.state is State.OPEN and not has_run_out(rules, latest.clock, now):
        return _step(Move.GO_ON, latest.number, latest.clock, rules, now)
    was_cut_short = latest.state in SPENT and latest.is_automatic
    if was_cut_short and not _step(Move.GO_ON, latest.number, latest.clock, rules, now).refusal:
        return NextStep(Move.RESUME, latest.number + 1, latest.clock, None)
    return _step(Move.BEGIN, latest.number + 1, NO_CLOCK, rules, now)


def _step(move: Move, number: int, clock: Clock, rules: Rules, now: datetime) -> NextStep:
    refused = refusal_to_answer(rules, now, number, clock)
    if refused is None and needs_starting(rules, clock):
        refused = Refusal.NOT_STARTED
    return NextStep(move, number, clock, refused)
