"""The rules of a course, with no database."""

from datetime import UTC, datetime, timedelta

import pytest

from tasks.course.policy import effects, rules, timing
from tasks.course.policy.access import Action, Refusal, refusal, refusal_to_answer
from tasks.course.policy.gradebook import Delivery, Told, delivery, needs_sending, share_to_hold
from tasks.course.policy.people import Role
from tasks.course.policy.rules import Counts, Results, Reveal, Rules
from tasks.course.policy.saving import Outcome, Saved, Sending, State, outcome
from tasks.course.policy.scores import (
    AttemptRecord,
    DecisionRecord,
    MarkingRecord,
    ResponseRecord,
    attempt_mark,
    score,
)

CLOSE = datetime(2027, 3, 2, 17, tzinfo=UTC)
BEFORE, AFTER = CLOSE - timedelta(seconds=1), CLOSE + timedelta(seconds=1)
CLOSING = Rules(attempts=2, closes=CLOSE)
HELD = Rules(closes=CLOSE, results=Results.AFTER_CLOSE)


def response(question, *shares, points=(), decided=None):
    """Its first marking, and then one from each of the regrades 1, 2, ..."""
    worth = [*points, *[1] * len(shares)]
    markings = [
        MarkingRecord(k, k or None, k + 1, share, worth[k], is_left_out=worth[k] == 0)
        for k, share in enumerate(shares)
    ]
    decision = None if decided is None else DecisionRecord(1, decided, "", False)
    return ResponseRecord(1, question, "", markings, decision)


def attempt(*responses):
    return AttemptRecord(1, 1, responses)


def score_of(shares, counts=Counts.BEST):
    """A share in a list was submitted by the deadline, and "..." is still being marked."""
    made = []
    for number, share in enumerate(shares, 1):
        is_automatic = isinstance(share, list)
        own = share if is_automatic else [] if share == "..." else [share]
        made.append(AttemptRecord(number, number, [response("q", *own)], is_automatic))
    return score(made, counts, {})


@pytest.mark.parametrize(
    ("role", "allowed"),
    [
        (Role.STUDENT, {Action.VISIT, Action.SEE_OWN_WORK, Action.SEND_TYPING}),
        (Role.ASSISTANT, {Action.VISIT, Action.ASSIST}),
        (Role.TEACHER, {Action.VISIT, Action.ASSIST, Action.TEACH}),
    ],
)
def test_access(role, allowed):
    assert {action for action in Action if not refusal(role, action)} == allowed
    for_a_leaver = {action for action in Action if not refusal(role, action, has_left=True)}
    assert for_a_leaver == allowed & {Action.SEND_TYPING}


@pytest.mark.parametrize(
    ("now", "number", "refused"),
    [(CLOSE, 2, None), (AFTER, 1, Refusal.CLOSED), (BEFORE, 3, Refusal.NO_ATTEMPTS_LEFT)],
)
def test_who_may_answer(now, number, refused):
    assert refusal_to_answer(CLOSING, now, number) is refused


def test_deadlines():
    assert timing.submits_itself(CLOSING, 2, True, AFTER)
    assert not timing.submits_itself(CLOSING, 2, True, CLOSE)
    assert not timing.submits_itself(CLOSING, 2, False, AFTER)
    assert not timing.submits_itself(CLOSING, 3, True, AFTER)
    assert not timing.submits_itself(Rules(closes=CLOSE, submits_at_close=False), 1, True, AFTER)
    assert (timing.held_until(HELD, CLOSE), timing.held_until(HELD, AFTER)) == (CLOSE, None)
    assert rules.closes_at_once(Rules(), CLOSING, AFTER)
    assert not rules.closes_at_once(HELD, CLOSING, AFTER)


OPEN = Saved(State.OPEN, 1, revision=5, page="a", sequence=3)
BY_THE_DEADLINE = OPEN._replace(state=State.MARKED, closed_at=CLOSE)


@pytest.mark.parametrize(
    ("saved", "sending", "is_same", "expected"),
    [
        (OPEN, Sending("a", 4, 0, BEFORE), False, Outcome.SAVE),
        (OPEN, Sending("b", 1, 5, BEFORE), False, Outcome.SAVE),
        (OPEN, Sending("b", 1, 4, BEFORE), False, Refusal.NEWER_TYPING),
        (OPEN, Sending("b", 1, 4, BEFORE, is_submission=True), False, Refusal.NEWER_TYPING),
        (OPEN, Sending("b", 1, 4, BEFORE, is_submission=True), True, Outcome.SAVE),
        (OPEN, Sending("b", 2, 5, BEFORE, replaces=True), False, Outcome.SAVE_AND_KEEP),
        (OPEN, Sending("a", 2, 0, BEFORE), False, Outcome.NOTHING_NEW),
        (OPEN, Sending("a", 2, 0, BEFORE, is_submission=True), False, Outcome.SAVE_AND_KEEP),
        (OPEN, Sending("a", 4, 0, AFTER), False, Refusal.CLOSED),
        (OPEN, Sending("a", 4, 0, AFTER, is_submission=True), True, Refusal.CLOSED),
        (OPEN._replace(number=3), Sending("a", 4, 0, BEFORE), False, Refusal.NO_ATTEMPTS_LEFT),
        (
            OPEN._replace(state=State.REPLACED),
            Sending("a", 4, 5, BEFORE),
            False,
            Refusal.QUIZ_CHANGED,
        ),
        (OPEN._replace(state=State.MARKED), Sending("a", 4, 0, BEFORE), True, Outcome.NOTHING_NEW),
        (
            OPEN._replace(state=State.MARKED),
            Sending("b", 1, 5, BEFORE),
            False,
            Refusal.ALREADY_SUBMITTED,
        ),
        (BY_THE_DEADLINE, Sending("a", 4, 0, BEFORE, is_submission=True), False, Outcome.SAVE),
        (BY_THE_DEADLINE, Sending("a", 4, 0, AFTER, is_submission=True), False, Refusal.CLOSED),
    ],
)
def test_what_becomes_of_typing(saved, sending, is_same, expected):
    assert outcome(saved, sending, is_same, CLOSING) is expected


@pytest.mark.parametrize(
    ("counts", "shares", "expected"),
    [
        (Counts.BEST, [], None),
        (Counts.BEST, [0, None, 0.5], 0.5),
        (Counts.BEST, [None], None),
        (Counts.BEST, [0.5, "..."], 0.5),
        (Counts.FIRST, [0.25, 1], 0.25),
        (Counts.FIRST, [None, 1], None),
        (Counts.FIRST, ["...", 1], None),
        (Counts.FIRST, [[0], 0.5, 1], 0.5),
        (Counts.LAST, [1, 0.25], 0.25),
        (Counts.LAST, [1, None], None),
        (Counts.LAST, [1, "..."], 1),
        (Counts.LAST, [0.5, [0]], 0.5),
        (Counts.LAST, [0.5, [None]], 0.5),
        (Counts.LAST, [0.5, [1]], 1),
        (Counts.LAST, [None, [0]], None),
        (Counts.LAST, [[1], 0], 0),
    ],
)
def test_the_attempt_that_counts(counts, shares, expected):
    assert score_of(shares, counts).share == expected


def test_attempts_out_of_different_totals_are_compared_as_shares():
    small = AttemptRecord(1, 1, [response("q", 0.75, points=[4])])
    large = AttemptRecord(2, 2, [response("q", 0.5, points=[4]), response("r", 0.5, points=[6])])
    counted = score([small, large], Counts.BEST, {}).counted
    assert (counted.points, counted.out_of) == (3, 4)


@pytest.mark.parametrize(
    ("responses", "applied", "expected"),
    [
        ([response("q", 1, 0)], {}, 1),
        ([response("q", 1, 0)], {1: False}, 0),
        ([response("q", 1, 0, decided=0.5)], {1: False}, 0.5),
        ([response("q", 1, 0, decided=0)], {1: True}, 0),
        # Each question keeps the higher of its own two marks.
        ([response("q", 1, 0), response("r", 0, 1)], {1: True}, 1),
        ([response("q", 0.5, 0, 0.25)], {1: True, 2: False}, 0.5),
        ([response("q", 0.5, 0, 1)], {1: True, 2: False}, 1),
        ([response("q", 0.5, 0, 0.25)], {2: False}, 0.25),
        # A mark that it did not have to protect can be lowered later.
        ([response("q", 0.5, 1, 0)], {1: True, 2: False}, 0),
        ([response("q", 0.5, None)], {1: False}, None),
        ([response("q", 0.5, None)], {1: True}, 0.5),
        ([response("q", 1), response("r", 0, 0, points=[1, 3])], {1: False}, 0.25),
        ([response("q", 1), response("r", 0, 0, points=[1, 3])], {1: True}, 0.5),
        ([response("q", 0), response("r", 1, 0, points=[1, 0])], {1: False}, 0),
        ([response("q", 0), response("r", 1, 0, points=[1, 0])], {1: True}, 0.5),
    ],
)
def test_regrades_and_decisions(responses, applied, expected):
    assert attempt_mark(attempt(*responses), applied).share == expected


def test_a_protected_mark_that_might_be_higher_still_goes_to_review():
    marks = attempt_mark(attempt(response("q", 0.5, None), response("r", 1, None)), {1: True})
    assert [mark.needs_review for mark in marks.questions.values()] == [True, False]


def test_a_regrades_effect_and_its_fingerprint():
    shares = {1: (0, 1), 2: (1, 0), 3: (1, None), 4: (1, 1)}
    students = {work: [attempt(response("q", *each))] for work, each in shares.items()}
    found = effects.effects(students, Counts.BEST, {}, 1)
    assert [each.trend for each in found] == ["gain", "loss", "review", "same"]
    assert [each.never_lowered.share for each in found] == [1, 1, 1, 1]

    def fingerprint(changed):
        return effects.fingerprint(effects.effects(students | changed, Counts.BEST, {}, 1))

    assert fingerprint({5: [attempt(response("q", 0))]}) == effects.fingerprint(found)
    assert fingerprint({2: [attempt(response("q", 1, 0, decided=1))]}) != effects.fingerprint(found)


@pytest.mark.parametrize(
    ("shares", "told", "rules", "expected"),
    [
        ([], Told(), Rules(), Delivery.NOTHING),
        ([1], Told(1), Rules(), Delivery.DELIVERED),
        ([1], Told(0.5, due=BEFORE), Rules(), Delivery.WAITING),
        ([None], Told(0.5, due=BEFORE), Rules(), Delivery.WAITING),
        ([1], Told(1, must_send=True, failure="HTTP 400"), Rules(), Delivery.FAILED),
        ([1], Told(0.5), Rules(), Delivery.UNSENT),
        ([1], Told(1, is_doubted=True), Rules(), Delivery.UNSENT),
        ([1], Told(due=CLOSE), HELD, Delivery.HELD),
        ([1], Told(1, due=BEFORE), HELD, Delivery.WAITING),
    ],
)
def test_delivered_is_said_only_of_this_score(shares, told, rules, expected):
    assert delivery(score_of(shares), told, rules, BEFORE) is expected


def test_a_new_comment_does_not_bring_back_a_cleared_grade():
    assert needs_sending(1, "Well done", Told(1))
    assert not needs_sending(1, "Well done", Told(1, differs=True))
    assert needs_sending(0.5, "", Told(1, differs=True))


def test_a_held_score_is_withdrawn():
    assert [share_to_hold(score_of([1]), HELD, now) for now in (BEFORE, AFTER)] == [None, 1]
    assert needs_sending(None, "", Told(1)) and not needs_sending(None, "", Told())


@pytest.mark.parametrize(
    ("given", "spent", "has_own_numbers", "now", "shows"),
    [
        (Rules(), 9, True, AFTER, False),
        (CLOSING, 2, True, BEFORE, False),
        (CLOSING, 1, False, AFTER, True),
        (Rules(closes=CLOSE, shows_solutions=Reveal.NEVER), 1, True, AFTER, False),
        (Rules(practice=True, shows_solutions=Reveal.NEVER), 1, False, BEFORE, True),
        (Rules(attempts=2, shows_solutions=Reveal.AFTER_ATTEMPT), 1, True, BEFORE, False),
        (Rules(attempts=2, shows_solutions=Reveal.AFTER_ATTEMPT), 2, False, BEFORE, True),
        (Rules(new_numbers=True, shows_solutions=Reveal.AFTER_ATTEMPT), 1, True, BEFORE, True),
        (Rules(new_numbers=True, shows_solutions=Reveal.AFTER_ATTEMPT), 1, False, BEFORE, False),
    ],
)
def test_no_solution_shows_while_it_could_be_copied(given, spent, has_own_numbers, now, shows):
    assert timing.shows_solution(given, spent, has_own_numbers, now, is_over=True) is shows


@pytest.mark.parametrize(("shares", "is_told"), [((0, 1, 0), True), ((1, 1, 1), False)])
def test_a_student_is_told_of_any_regrade_that_moved_their_mark(shares, is_told):
    mark = attempt_mark(attempt(response("a", *shares)), {1: False, 2: False})
    assert mark.is_regraded is is_told
