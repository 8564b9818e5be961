"""Dates, time limits, extensions and reopened attempts, with no database."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta
from itertools import product

import pytest
from pydantic import ValidationError

from grader.classroom.quizzes.schema import RuleKeys
from tasks.course.policy import timing
from tasks.course.policy.access import Refusal
from tasks.course.policy.extensions import Grant, Grantor, last_close, own_rules
from tasks.course.policy.rules import NEVER, Counts, Feedback, Results, Rules, fault_in
from tasks.course.policy.saving import State
from tasks.course.policy.scores import AttemptRecord, MarkingRecord, ResponseRecord, score
from tasks.course.policy.steps import Latest, Move, next_step
from tasks.course.policy.timing import NO_CLOCK, Clock


def at(minutes):
    return datetime(2027, 3, 2, 10, tzinfo=UTC) + timedelta(minutes=minutes)


EXAM = Rules(attempts=1, opens=at(0), closes=at(60), time_limit=30)
LATE = Rules(closes=at(60), late_until=at(120), late_penalty=20)


@pytest.mark.parametrize(
    ("rules", "clock", "expected"),
    [
        (Rules(), NO_CLOCK, None),
        (EXAM, Clock(started=at(10)), at(40)),
        (EXAM, Clock(started=at(50)), at(60)),
        (EXAM, Clock(until=at(500)), at(500)),
        (replace(EXAM, practice=True), Clock(started=at(10)), at(60)),
        (LATE, NO_CLOCK, at(120)),
    ],
)
def test_an_attempts_deadline(rules, clock, expected):
    assert timing.deadline(rules, clock) == expected


RUNNING = Latest(State.OPEN, 1, Clock(started=at(10)), is_automatic=False)
CUT_SHORT = RUNNING._replace(state=State.MARKED, is_automatic=True)


@pytest.mark.parametrize(
    ("rules", "latest", "minute", "expected"),
    [
        (EXAM, None, -1, (Move.BEGIN, 1, Refusal.NOT_OPEN)),
        (EXAM, None, 0, (Move.BEGIN, 1, Refusal.NOT_STARTED)),
        (EXAM, RUNNING, 40, (Move.GO_ON, 1, None)),
        (EXAM, RUNNING, 41, (Move.BEGIN, 2, Refusal.NO_ATTEMPTS_LEFT)),
        (replace(EXAM, attempts=2), RUNNING, 41, (Move.BEGIN, 2, Refusal.NOT_STARTED)),
        # It was opened before there was a limit, so its clock has not been running.
        (EXAM, RUNNING._replace(clock=NO_CLOCK), 50, (Move.GO_ON, 1, Refusal.NOT_STARTED)),
        (EXAM, CUT_SHORT, 41, (Move.BEGIN, 2, Refusal.NO_ATTEMPTS_LEFT)),
        (replace(EXAM, time_limit=45), CUT_SHORT, 41, (Move.RESUME, 2, None)),
        (EXAM, CUT_SHORT._replace(is_automatic=False), 20, (Move.BEGIN, 2, "no_attempts_left")),
        (EXAM, Latest(State.OPEN, 2, Clock(until=at(500)), False), 400, (Move.GO_ON, 2, None)),
        (LATE, None, 120, (Move.BEGIN, 1, None)),
        (LATE, None, 121, (Move.BEGIN, 1, Refusal.CLOSED)),
    ],
)
def test_what_a_student_can_do_next(rules, latest, minute, expected):
    step = next_step(rules, latest, at(minute))
    assert (step.move, step.number, step.refusal) == expected


def test_only_a_late_period_has_a_penalty():
    assert [timing.penalty(LATE, at(minute)) for minute in (60, 61)] == [0, 20]
    assert timing.penalty(replace(LATE, late_until=None), at(61)) == 0


def test_what_is_held_waits_for_the_late_period():
    held = replace(LATE, results=Results.AFTER_CLOSE)
    assert [timing.held_until(held, at(minute)) for minute in (90, 121)] == [at(120), None]
    total_only = replace(LATE, shows_feedback=Feedback.AFTER_CLOSE)
    assert timing.held_until(total_only, at(90)) is None
    assert timing.feedback_held_until(total_only, at(90)) == at(120)
    assert timing.held_until(replace(LATE, results=Results.WITHHELD), at(900)) == NEVER
    assert not timing.shows_solution(LATE, 1, False, at(121), is_over=False)


@pytest.mark.parametrize(
    "rules",
    [
        Rules(opens=at(1), closes=at(1)),
        Rules(late_until=at(1)),
        Rules(closes=at(2), late_until=at(1)),
        Rules(shows_feedback=Feedback.AFTER_CLOSE),
    ],
)
def test_rules_that_cannot_stand_together(rules):
    assert fault_in(rules) and not fault_in(EXAM) and not fault_in(LATE)


def test_a_file_and_the_page_refuse_the_same_rules():
    times = [None, at(1), at(2)]
    names = ("opens", "closes", "late_until", "results", "shows_feedback")
    for values in product(times, times, times, Results, Feedback):
        keys = {name: value for name, value in zip(names, values, strict=True) if value}
        if fault_in(Rules(**keys)):
            with pytest.raises(ValidationError):
                RuleKeys.model_validate(keys)
        else:
            RuleKeys.model_validate(keys)


def attempt(number, share, **more):
    markings = [] if share == "..." else [MarkingRecord(1, None, 1, share, 10)]
    return AttemptRecord(number, number, [ResponseRecord(1, "q", "", markings)], **more)


@pytest.mark.parametrize("counts", list(Counts))
@pytest.mark.parametrize(
    ("again", "is_automatic", "expected"),
    [(1, False, 1), (0.25, False, 0.25), ("...", False, 0.5), (0.25, True, 0.5), (1, True, 1)],
)
def test_a_reopened_attempt_stands_until_it_is_replaced(counts, again, is_automatic, expected):
    made = [attempt(1, 0.5), attempt(2, again, is_automatic=is_automatic, continues=1)]
    assert score(made, counts, {}).share == expected


def test_the_best_attempt_is_the_best_after_its_penalty():
    made = [attempt(1, 0.9), attempt(2, 1, penalty=20)]
    assert [mark.points for mark in score(made, Counts.BEST, {}).attempts] == [9, 8]
    assert score(made, Counts.BEST, {}).share == 0.9


GROUP, LMS = Grantor.GROUP, Grantor.LMS


@pytest.mark.parametrize(
    ("rules", "grants", "changed"),
    [
        (EXAM, [Grant(extra_percent=50)], {"time_limit": 45, "closes": at(75)}),
        (
            EXAM,
            [Grant(extra_percent=50), Grant(extra_minutes=5, closes=at(200), extra_attempts=1)],
            {"time_limit": 50, "closes": at(200), "attempts": 2},
        ),
        (LATE, [Grant(extra_percent=50, extra_attempts=1)], {}),
        (LATE, [Grant(closes=at(200))], {"closes": at(200), "late_until": at(260)}),
        # Everyone else's close has since been moved past theirs, or taken away.
        (EXAM, [Grant(closes=at(50))], {}),
        (Rules(), [Grant(closes=at(50))], {}),
        (EXAM, [Grant(GROUP, closes=at(50), closes_early=True)], {"closes": at(50)}),
        (EXAM, [Grant(GROUP, closes=at(90)), Grant(GROUP, closes=at(80))], {"closes": at(90)}),
        (EXAM, [Grant(GROUP, closes=at(90)), Grant(closes=at(80))], {"closes": at(80)}),
        (
            EXAM,
            [Grant(LMS, at(5), at(70), at(95))],
            {"opens": at(5), "closes": at(70), "late_until": at(95)},
        ),
        (LATE, [Grant(LMS, late_until=at(95))], {"closes": at(95), "late_until": None}),
        (Rules(), [Grant(LMS, closes=at(70))], {"closes": at(70), "late_until": NEVER}),
        (
            EXAM,
            [Grant(LMS, None, at(60), at(160)), Grant(closes=at(140))],
            {"closes": at(140), "late_until": at(240)},
        ),
        (EXAM, [Grant(LMS, closes=at(70)), Grant(closes=at(80))], {"closes": at(80)}),
    ],
)
def test_a_students_own_rules(rules, grants, changed):
    own = own_rules(rules, grants)
    assert own == replace(rules, **changed)
    assert last_close(rules, grants) >= (own.ends or NEVER)
