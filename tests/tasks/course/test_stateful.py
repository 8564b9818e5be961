"""The course's promises, as invariants of one seeded run of everything at once.

For a long run, set COURSE_RUNS to the number of courses, and perhaps COURSE_SEED.
"""

import copy
import csv
import io
import os
import random
import re
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import timedelta
from itertools import count

import pytest
from hypothesis import note, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test
from sqlalchemy import func, select
from sqlalchemy.orm import selectinload

from tasks.course import attempts, gradebook, publishing, regrades, upkeep
from tasks.course.database import CourseError
from tasks.course.decisions import Deciding
from tasks.course.extensions import Granting, Holder
from tasks.course.opening import open_attempt
from tasks.course.policy.extensions import Grant
from tasks.course.policy.rules import Counts, Results, Rules
from tasks.course.policy.saving import Sending
from tasks.course.reopening import AttemptChange
from tasks.course.tables import Attempt, Score
from tasks.course.views import export, one_student, overview, regrading, work
from tasks.course.views.listing import Listing
from tasks.delivery.course_scores import deliver
from tests.rig import Rig, until
from tests.tasks.course import model
from tests.tasks.course.world import Gradebook, World, write_empty_course

FIRST_VERSION = model.Version((model.Question("p", "A", 1), model.Question("q", "B", 3, key=2)))
STEPS = 80
# How often each thing happens. Hypothesis's own even choice would seldom get as far as a regrade.
ACTIONS = {
    "open_page": 5, "type_or_submit": 8, "take_an_attempt": 8, "submit_just_in_time": 1,
    "type_in_two_tabs": 3, "edit_and_regrade": 8, "hold_what_was_sent": 1, "protect_a_mark": 2,
    "edit": 3, "publish_a_broken_quiz": 1, "void_or_restore": 2,
    "give_an_extension": 2, "change_the_rules": 3,
    "decide": 5, "preview": 3, "apply": 3, "undo": 1, "read_the_other_pages": 5,
    "let_time_pass": 2, "mark_a_little": 2, "mark_everything": 3, "send_a_little": 3, "settle": 3,
    "restart": 1, "empty_redis": 1, "upset_the_lms": 2, "back_up_or_restore": 1, "erase": 1,
}  # fmt: skip


@dataclass
class Tab:
    student: str
    attempt: int
    page: str
    revision: int
    typed: dict[str, str]
    sequence: int = 0


@dataclass
class Preview:
    regrade: int
    fingerprint: str
    attempts: set[int]
    same: frozenset
    rows: dict


def rounded(share):
    return None if share is None else round(share, 4)


class CourseMachine(RuleBasedStateMachine):
    def __init__(self, *parts):
        super().__init__()
        self.world, self.model = World(*parts), model.Course()
        self.numbers = count(1)
        self.tabs, self.preview_shown, self.backed_up = {}, None, None
        # Comments that were written for one student alone.
        self.comments = {}
        self.publish(FIRST_VERSION)
        for _ in range(3):
            self.enrol()

    def teardown(self):
        self.world.close()

    @rule(chance=st.integers(0, 2**64))
    def something_happens(self, chance):
        self.rng = random.Random(f"{chance} {next(self.numbers)}")
        [action] = self.rng.choices(list(ACTIONS), list(ACTIONS.values()))
        note(action)
        getattr(self, action)()

    def enrol(self):
        self.world.enrol(name := f"student{next(self.numbers)}x")
        self.model.attempts[name] = []

    def any_student(self):
        return self.rng.choice(sorted(self.model.attempts))

    def attempt_of(self, tab):
        return next(each for each in self.model.attempts[tab.student] if each.id == tab.attempt)

    def student_view(self, student):
        return self.world.view(
            work.view_of, work.Wanted(self.world.member(student).id), self.world.now
        )

    # Students

    def open_page(self, student=None):
        world, student = self.world, student or self.any_student()
        member = world.member(student)
        opened = open_attempt(world.database, world.maths, world.activity, member, world.now)
        view = self.student_view(student)
        if not self.model.may_answer(student, world.now):
            self.model.close_if_due(student, world.now)
            assert view.paper is None, "A student could answer against the rules"
            return None
        questions = view.paper.problems[0].questions
        shown = [re.sub(r"<[^>]+>|\n", "", each.text) for each in questions]
        attempt = self.expect_a_deal(student, opened, int(shown[0].split()[-3]))
        expected = [f"{q.label}: {attempt.a} and {q.value}" for q in attempt.version.questions]
        assert shown == expected, "Promises 1 and 5: the page shows another quiz"
        typed = {each.id: each.cells[0].text for each in questions}
        assert typed == attempt.typed or not attempt.revision, "Promise 3: the draft is lost"
        tab = Tab(student, opened, f"page {next(self.numbers)}", view.hidden["revision"], typed)
        self.tabs[student, self.rng.randrange(2)] = tab
        return tab

    def expect_a_deal(self, student, opened, a):
        course, newest = self.model, self.model.versions[-1]
        attempt = course.open_attempt(student)
        if attempt and (attempt.has_typing or attempt.seen == len(course.versions) - 1):
            assert opened == attempt.id, "Promise 1: an attempt under way was dealt again"
            return attempt
        if not attempt and (earlier := course.cut_short(student)):
            new = model.Attempt(opened, earlier.version, earlier.seen, earlier.a, earlier.typed)
            new.revision, new.handed_in = 1, earlier.handed_in
            new.continues = earlier.continues or earlier.id
            course.attempts[student].append(new)
            return new
        allowed = range(newest.least, newest.least + 3)
        assert a in allowed, "Promise 1: a number that the quiz no longer has"
        earlier = attempt or (None if course.new_numbers else [None, *course.attempts[student]][-1])
        assert not earlier or earlier.a not in allowed or a == earlier.a, "Promise 1: other numbers"
        blank = {question.id: "" for question in newest.questions}
        new = model.Attempt(opened, newest, len(course.versions) - 1, a, blank)
        if attempt:
            old_page, new_page = (
                [each.likeness(q)[:4] for q in each.version.questions] for each in (attempt, new)
            )
            assert (opened == attempt.id) == (old_page == new_page), "Promise 1: a needless deal"
            attempt.state = "replaced"
            new.continues, new.handed_in = attempt.continues, attempt.handed_in
            if opened == attempt.id:
                course.attempts[student].remove(attempt)
                new.revision, new.writer = attempt.revision, attempt.writer
        course.attempts[student].append(new)
        return new

    def type_into(self, tab):
        a = self.attempt_of(tab).a
        responses = [str(a), str(2 * a), str(3 * a), "", tab.student, "(\ud800"]
        responses += [f"{a}{model.UNDECIDED}", f"{2 * a}{model.UNDECIDED}"]
        for question in tab.typed:
            [tab.typed[question]] = self.rng.choices(responses, [6, 6, 2, 1, 1, 1, 1, 1])

    def type_or_submit(self):
        if self.tabs:
            self.type_into(tab := self.tabs[self.rng.choice(sorted(self.tabs))])
            self.send(tab, self.rng.random() < 0.3, self.world.now)

    def type_in_two_tabs(self):
        student = self.any_student()
        for tab in filter(None, [self.open_page(student), self.open_page(student)]):
            self.type_into(tab)
            self.send(tab, self.rng.random() < 0.3, self.world.now)

    def take_an_attempt(self):
        if tab := self.open_page():
            self.type_into(tab)
            self.send(tab, True, self.world.now)
            self.mark_everything()

    def submit_just_in_time(self):
        """The deadline is acted on while the submission still waits its turn."""
        if (tab := self.open_page()) and tab.student not in self.model.extensions:
            self.type_into(tab)
            self.send(tab, False, self.world.now)
            self.type_into(tab)
            received, closes = self.world.now, self.model.closes
            self.model.closes = received + timedelta(seconds=2)
            self.store_the_rules()
            self.let_time_pass(timedelta(seconds=10))
            self.mark_everything()
            assert self.send(tab, True, received) is None, "Promise 4: it came in time"
            self.model.closes = closes
            self.store_the_rules()

    def send(self, tab, is_submission, received):
        tab.sequence += 1
        fields = {attempts.field_name(k, 0): text for k, text in enumerate(tab.typed.values())}
        sending = Sending(tab.page, tab.sequence, tab.revision, received, is_submission)
        with self.world.database.writing() as db:
            refusal = attempts.receive(db, tab.attempt, fields, sending).refusal
        is_refused = self.expect_a_sending(tab, is_submission, received)
        assert bool(refusal) == is_refused, f"Promises 3 and 4: {refusal}"
        if refusal and any(tab.typed.values()):
            papers = (each.paper for each in self.student_view(tab.student).not_submitted)
            kept = [[q.cells[0].text for q in p.problems[0].questions] for p in papers]
            assert list(tab.typed.values()) in kept, "Promise 3: refused work is lost"
        return refusal

    def expect_a_sending(self, tab, is_submission, received):
        """Whether it is refused."""
        attempt, course = self.attempt_of(tab), self.model
        is_same = tab.typed == attempt.typed
        if attempt.state == "replaced" or attempt.is_void:
            return True
        if attempt.state != "open":
            is_last = attempt is course.attempts[tab.student][-1]
            if not (is_last and attempt.closed_at and received <= attempt.closed_at):
                return not is_same
        if is_same and not is_submission:
            return False
        is_allowed = course.has_attempt(tab.student, attempt)
        is_behind = attempt.writer != tab.page and tab.revision != attempt.revision
        if course.is_closed(tab.student, received) or not is_allowed or (is_behind and not is_same):
            return True
        attempt.revision += not is_same
        attempt.typed, attempt.writer = dict(tab.typed), tab.page
        attempt.state, attempt.closed_at, attempt.handed_in = "open", None, received
        attempt.overrides = {}
        if is_submission:
            course.submit(tab.student, attempt)
        attempt.protected = {}
        for _, before in course.undo:
            before.pop(attempt.id, None)
        if self.preview_shown:
            self.preview_shown.attempts.discard(attempt.id)
        return False

    # Teachers

    def publish(self, version):
        if version not in self.model.versions[-1:]:
            assert self.world.try_to_publish(version.source())
            self.model.versions.append(version)
            self.preview_shown = None

    def edit(self):
        rng, version = self.rng, self.model.versions[-1]
        questions, least = list(version.questions), version.least
        k, fresh = rng.randrange(len(questions)), next(self.numbers)
        for kind in rng.choices(
            ["key", "wording", "value", "name", "move", "swap", "range"], [9, 3, 2, 2, 1, 2, 2], k=2
        ):
            if kind in ("key", "wording", "value"):
                value = rng.randint(1, 2) + (50 if kind == "value" else 0)
                questions[k] = questions[k]._replace(**{kind: value})
            elif kind == "name":
                questions[k] = questions[k]._replace(name=f"N{fresh}")
            elif kind == "move":
                questions.reverse()
                k = len(questions) - 1 - k
            elif kind == "swap":
                questions[k] = model.Question(f"n{fresh}", questions[k].name, rng.randint(1, 4))
            else:
                least = rng.choice([10, 11, 20])
        self.publish(model.Version(tuple(questions), least))

    def publish_a_broken_quiz(self):
        source = self.model.versions[-1].source().replace("Task", "Unpublished")
        slips = [source.replace('*a"', '*(a"', 1), source + "\nparams.strict_sintax = false"]
        assert not self.world.try_to_publish(self.rng.choice(slips)), "Promise 5: it went live"

    def change_the_rules(self):
        rng, course = self.rng, self.model
        course.limit, course.counts = rng.choice([0, 0, 0, 3]), rng.choice(list(Counts))
        course.new_numbers, course.submits_at_close = rng.random() < 0.3, rng.random() < 0.8
        course.closes = rng.choice([None, self.world.now + timedelta(hours=rng.randint(1, 3))])
        course.is_held, course.late = rng.random() < 0.5, timedelta(hours=rng.choice([0, 2]))
        self.store_the_rules()

    def hold_what_was_sent(self):
        self.settle()
        self.model.closes, self.model.is_held = self.world.now + timedelta(hours=2), True
        self.store_the_rules()
        self.settle()

    def store_the_rules(self):
        course = self.model
        course.is_held &= course.closes is not None
        results = Results.AFTER_CLOSE if course.is_held else Results.AT_ONCE
        times = (course.closes, results, course.submits_at_close)
        rules = Rules(course.limit, Counts(course.counts), course.new_numbers, *times)
        if course.closes and course.late:
            rules = replace(rules, late_until=course.closes + course.late, late_penalty=50.0)
        with self.world.database.writing() as db:
            publishing.set_rules(db, self.world.activity, rules, "T", self.world.now)

    def give_an_extension(self):
        world, course, student = self.world, self.model, self.any_student()
        if course.closes is None:
            return
        closes, more = (
            course.closes + timedelta(hours=self.rng.randint(1, 4)),
            self.rng.randrange(2),
        )
        holder = Holder(member_id=world.member(student).id)
        with world.database.writing() as db:
            granting = Granting(db, world.activity, "T", world.now)
            granting.give(holder, Grant(closes=closes, extra_attempts=more), is_standing=False)
        course.extensions[student] = closes, more

    def void_or_restore(self):
        world, student = self.world, self.any_student()
        marked = [each for each in self.model.attempts[student] if each.state == "marked"]
        reopened = {each.continues for each in self.model.attempts[student]}
        if not (whole := [a for a in marked if not a.continues and a.id not in reopened]):
            return
        attempt = self.rng.choice(whole)
        with world.database.writing() as db:
            key = db.get_one(Attempt, attempt.id).key
            change = AttemptChange(db, world.activity, key, "T", world.now)
            change.restore() if attempt.is_void else change.void()
        attempt.is_void = not attempt.is_void

    def decide(self):
        rng, world, course, student = self.rng, self.world, self.model, self.any_student()
        if not (marked := [each for each in course.spent(student) if each.state == "marked"]):
            return
        attempt = rng.choice(marked)
        question = rng.choice(attempt.version.questions)
        score = world.view(one_student.teacher_view, world.work_of(student), world.now).score
        [mark] = [each for each in score.attempts if each.attempt.id == attempt.id]
        response, likeness = mark.questions[question.id].response, attempt.likeness(question)
        with world.database.writing() as db:
            deciding = Deciding(db, world.activity, response.id, "T", world.now)
            if response.decision and rng.random() < 0.7:
                deciding.take_back(response.decision.id)
                if attempt.overrides.pop(question.id, None) is None:
                    del course.decisions[likeness]
                return
            share, for_all = rng.choice([0, 0.5, 1]), rng.random() < 0.6
            comment = f"comment{next(self.numbers)}x"
            deciding.decide(share * question.points, comment, for_all)
        if for_all:
            course.decisions[likeness] = share
        else:
            attempt.overrides[question.id] = share
        if not for_all or self.who_gave(likeness) == {student}:
            self.comments[comment] = student

    def who_gave(self, likeness):
        return {
            student
            for student in self.model.attempts
            for attempt in self.model.attempts[student]
            if attempt.state in ("submitted", "marked")
            if likeness in map(attempt.likeness, attempt.version.questions)
        }

    def preview(self):
        world, newest = self.world, self.model.versions[-1]
        obstacles = world.view(regrading.regrade_view).obstacles
        agreed = [o for o in obstacles if o.edit.name == "REWORDED" and self.rng.random() < 0.5]
        with world.database.writing() as db:
            regrades.start(db, world.activity, [each.ruling for each in agreed])
        until(lambda: not world.regrader.step())
        same = frozenset(
            (
                name := o.ruling.question,
                int(re.search(r"worded (\d)", o.old_text)[1]),
                newest.question(name).wording,
            )
            for o in agreed
        )
        self.look_at_the_preview({each.id for each in self.model.marked()}, same)

    def look_at_the_preview(self, ids, same):
        view, rows = self.world.view(regrading.regrade_view), self.expected_rows(ids, same)
        shown = {
            each.name: tuple(
                None if points is None else round(points / out_of, 9)
                for points, out_of in (each.before, each.after, each.never_lowered)
            )
            for each in view.changes
        }
        assert shown == rows, "Promises 1, 2, 8 and 9: the preview is wrong"
        self.preview_shown = Preview(view.regrade.id, view.fingerprint, ids, same, rows)

    def expected_rows(self, ids, same):
        courses = [self.model, copy.deepcopy(self.model), copy.deepcopy(self.model)]
        courses[1].regrade(ids, same, never_lower=False)
        courses[2].regrade(ids, same, never_lower=True)
        rows = {name: tuple(each.score(name) for each in courses) for name in self.model.attempts}
        return {name: row for name, row in rows.items() if len(set(row)) > 1}

    def apply(self, never_lower=None):
        if (shown := self.preview_shown) is None:
            return
        world = self.world
        if never_lower is None:
            never_lower = self.rng.random() < 0.5
        choice = regrades.Choice(shown.regrade, shown.fingerprint, never_lower)
        is_as_shown = shown.rows == self.expected_rows(shown.attempts, shown.same)
        try:
            regrades.apply(world.database, world.maths, world.activity, choice, "T", world.now)
        except regrades.PreviewChangedError:
            assert not is_as_shown, "Promise 9: nothing had changed"
            self.look_at_the_preview(shown.attempts, shown.same)
            return
        assert is_as_shown, "Promise 9: it applied what the teacher had not seen"
        self.model.regrade(shown.attempts, shown.same, never_lower)
        self.preview_shown = None
        with pytest.raises(CourseError, match="already applied"):
            regrades.apply(world.database, world.maths, world.activity, choice, "T", world.now)

    def edit_and_regrade(self):
        self.take_an_attempt()
        self.edit()
        self.preview()
        if self.rng.random() < 0.5:
            self.decide()
        self.apply()

    def protect_a_mark(self):
        """A right response is marked wrong by one regrade, and again by the next."""
        if (tab := self.open_page()) is None:
            return
        attempt = self.attempt_of(tab)
        tab.typed = {each.id: str(each.key * attempt.a) for each in attempt.version.questions}
        self.send(tab, True, self.world.now)
        self.mark_everything()
        for never_lower in (True, False):
            version = self.model.versions[-1]
            questions = tuple(each._replace(key=each.key % 3 + 1) for each in version.questions)
            self.publish(version._replace(questions=questions))
            self.preview()
            self.apply(never_lower)

    def undo(self):
        if applied := self.world.view(regrading.regrade_view).applied:
            with self.world.database.writing() as db:
                regrades.undo(db, self.world.activity, applied.id, "T", self.world.now)
            self.model.undo_regrade()
            self.preview_shown = None

    def read_the_other_pages(self):
        world, course = self.world, self.model
        sheet = world.view(export.as_csv, world.now).decode("utf-8-sig")
        lines = list(csv.DictReader(io.StringIO(sheet)))
        for student in course.attempts:
            own = [line for line in lines if line["name"] == student]
            counted = (line for line in own if line["counts"] == "yes" and line["points"])
            shares = (round(float(line["points"]) / float(line["out of"]), 9) for line in counted)
            assert next(shares, None) == course.score(student), "Promise 6: the CSV"
            for line, attempt in zip(own, course.spent(student), strict=True):
                for question in course.versions[-1].questions:
                    typed = attempt.typed.get(question.id, "").replace("\ud800", "?")
                    assert line[f"Response {question.name}"] == typed, "Promise 2: the CSV"

            shown = (each.mark.share for each in self.student_view(student).attempts if each.counts)
            assert next(shown, None) == course.gradebook(student, world.now), (
                "Promise 6: their page"
            )

    # The service, and what befalls it

    def let_time_pass(self, time=timedelta(hours=1)):
        self.world.now += time
        for attempt in attempts.overdue(self.world.database, self.world.now):
            attempts.close_if_due(self.world.database, attempt, self.world.now)
        for student in self.model.attempts:
            self.model.close_if_due(student, self.world.now)

    def mark_a_little(self):
        world = self.world
        marked, more = world.marker.step(world.now)
        for student in self.model.attempts:
            for attempt in (each for each in self.model.spent(student) if each.id in marked):
                self.model.mark(attempt)
                self.expect_it_to_go_first(world.work_of(student))
        return more

    def expect_it_to_go_first(self, own):
        with self.world.database.reading() as db:
            others = select(Score.work_id).where(~Score.is_live, Score.work_id != own)
            not_live = set(db.scalars(others))
        [due] = gradebook.due(self.world.database, self.world.now, 100).values()
        assert not_live.isdisjoint(due[: due.index(own)]), "Promise 10: a live score waits"

    def mark_everything(self):
        until(lambda: not self.mark_a_little())

    def send_a_little(self, most=2):
        world = self.world
        due = [
            each
            for works in gradebook.due(world.database, world.now, most).values()
            for each in works
        ]
        deliver(world.database, world.settings, due, world.now)
        return bool(due)

    def settle(self):
        world = self.world
        world.lms.fault = None
        with world.database.reading() as db:
            last_retry = db.scalar(select(func.max(Score.due)).where(Score.tries > 0))
        world.now = max(world.now, last_retry or world.now) + timedelta(seconds=1)
        while self.send_a_little(100):
            pass
        for student in self.model.attempts:
            expected = rounded(self.model.gradebook(student, world.now))
            assert world.lms.shares.get(student) == expected, "Promise 7: it did not converge"

    def restart(self):
        self.world.stop()
        self.world.start()

    def empty_redis(self):
        self.mark_a_little()
        self.world.rig.client.flushall()

    def upset_the_lms(self):
        self.world.lms.fault = self.rng.choice(["down", "loses its replies"])
        self.send_a_little()

    def back_up_or_restore(self):
        world = self.world
        if self.backed_up is None:
            world.back_up()
            self.backed_up = copy.deepcopy((self.model, self.preview_shown, self.comments))
            return
        world.restore()
        (self.model, self.preview_shown, self.comments), self.backed_up = self.backed_up, None
        self.tabs = {}
        for student in self.model.attempts:
            if not self.model.spent(student):
                # The record knows of no work of theirs, so it leaves the gradebook alone.
                world.lms.shares.pop(student, None)
        self.the_class_page_agrees_with_the_model()
        # It is refused while every score is held.
        with suppress(CourseError), world.database.writing() as db:
            gradebook.send_again(db, world.activity, True, "T", world.now)

    def erase(self):
        world, student = self.world, self.any_student()
        upkeep.erase_members(world.database, [world.member(student).id], world.now)
        del self.model.attempts[student]
        self.model.decisions = {k: v for k, v in self.model.decisions.items() if self.who_gave(k)}
        self.tabs = {key: tab for key, tab in self.tabs.items() if tab.student != student}
        self.forget_erased_attempts()
        theirs = [student, *(words for words, whom in self.comments.items() if whom == student)]
        for path in world.data.iterdir():
            left = [words for words in theirs if words.encode() in path.read_bytes()]
            assert not left and path.stat().st_mode & 0o077 == 0, f"Promise 11: {left} in {path}"
        self.enrol()

    def forget_erased_attempts(self):
        """SQLite uses their ids again."""
        ids = {each.id for made in self.model.attempts.values() for each in made}
        self.model.undo = [
            (same, {k: v for k, v in before.items() if k in ids})
            for same, before in self.model.undo
        ]
        if self.preview_shown:
            self.preview_shown.attempts &= ids

    # After every step

    @invariant()
    def the_record_holds_what_was_typed(self):
        with self.world.database.reading() as db:
            stored = {
                a.id: (a.state, attempts.stored_typing(a))
                for a in db.scalars(select(Attempt).options(selectinload(Attempt.responses)))
            }
        made = [attempt for own in self.model.attempts.values() for attempt in own]
        expected = {a.id: ("void" if a.is_void else a.state, a.typed) for a in made}
        assert stored == expected, "Promises 3 and 4"

    @invariant()
    def the_class_page_agrees_with_the_model(self):
        for row in self.world.view(overview.overview, self.world.now, Listing()).listed.rows:
            expected = self.model.score(row.name)
            assert row.share == expected, "Promises 1, 6 and 8: the class page"
            if row.delivery == "delivered":
                held = self.world.lms.shares.get(row.name)
                assert held == rounded(expected), "Promise 7: it is not delivered"


def test_the_promises_hold(real_redis, tmp_path):
    runs = int(os.environ.get("COURSE_RUNS", 2))
    with Rig(stall_seconds=8) as rig, Gradebook() as lms:
        rig.start_worker("live", "bulk")
        write_empty_course(tmp_path, lms)
        machine = seed(int(os.environ.get("COURSE_SEED", 1)))(
            lambda: CourseMachine(rig, lms, tmp_path)
        )
        run_state_machine_as_test(
            machine, settings=settings(max_examples=runs, stateful_step_count=STEPS)
        )
