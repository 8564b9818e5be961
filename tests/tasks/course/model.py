"""A small model of a course, which shares no code with the record that it is compared with.

Every question shows the student's number `a`, and its answer is `key` times that.
"""

from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import NamedTuple

UNDECIDED = " + sin(x + exp(-10**9)) - sin(x)"


class Question(NamedTuple):
    id: str
    name: str
    points: int
    key: int = 1
    wording: int = 0
    # A fixed variable that its text shows.
    value: int = 50

    @property
    def label(self):
        return f"Task {self.id}, worded {self.wording}"


class Version(NamedTuple):
    questions: tuple[Question, ...]
    # The least of the three values that `a` can have.
    least: int = 10

    def question(self, identity):
        return next((each for each in self.questions if each.id == identity), None)

    def source(self):
        lines = ["[variables]", f"a = {{ from = {self.least}, to = {self.least + 2} }}"]
        lines += [f"v_{each.id} = {each.value}" for each in self.questions]
        for each in self.questions:
            lines += ["[[questions]]", f'id = "{each.id}"', f'name = "{each.name}"']
            lines += [f'text = "{each.label}: {{@a@}} and {{@v_{each.id}@}}"']
            lines += [f'answer = "{each.key}*a"', f"points = {each.points}"]
        return "\n".join(lines)


@dataclass
class Attempt:
    id: int
    version: Version
    # The position of the version that they saw.
    seen: int
    a: int
    typed: dict[str, str]
    state: str = "open"
    revision: int = 0
    writer: str = ""
    # When the deadline submitted it, if it did.
    closed_at: datetime | None = None
    # The time that decides whether it is late.
    handed_in: datetime | None = None
    # The id of the attempt that it goes on from, or that that one does.
    continues: int | None = None
    is_void: bool = False
    shares: dict[str, float | None] = field(default_factory=dict)
    protected: dict[str, float] = field(default_factory=dict)
    overrides: dict[str, float] = field(default_factory=dict)

    @property
    def has_typing(self):
        return any(self.typed.values())

    def likeness(self, question):
        return question.id, question.wording, question.value, self.a, self.typed[question.id]

    def earned(self, identity):
        """By the grader."""
        share, floor = self.shares[identity], self.protected.get(identity)
        return floor if floor is not None and (share is None or share < floor) else share


@dataclass
class Course:
    versions: list[Version] = field(default_factory=list)
    attempts: dict[str, list[Attempt]] = field(default_factory=dict)
    decisions: dict[tuple, float] = field(default_factory=dict)
    # Pairs of wordings that the teacher has said are one question.
    same: frozenset[tuple[str, int, int]] = frozenset()
    # For each regrade that stands, what to put back.
    undo: list = field(default_factory=list)
    limit: int = 0
    counts: str = "best"
    new_numbers: bool = False
    closes: datetime | None = None
    is_held: bool = False
    submits_at_close: bool = True
    # How long late work is taken, for half its mark.
    late: timedelta = timedelta()
    # For some students: their own closing time, and how many more attempts they have.
    extensions: dict[str, tuple[datetime, int]] = field(default_factory=dict)

    def spent(self, student):
        own = (each for each in self.attempts[student] if not each.is_void)
        return [each for each in own if each.state in ("submitted", "marked")]

    def due(self, student):
        own, _ = self.extensions.get(student, (self.closes, 0))
        return self.closes and max(self.closes, own)

    def ends(self, student):
        return self.closes and self.due(student) + self.late

    def has_attempt(self, student, attempt=None):
        """For this one, or else for a new one."""
        used = [each for each in self.spent(student) if not each.continues and each is not attempt]
        needed = len(used) + (not attempt or not attempt.continues)
        return not self.limit or needed <= self.limit + self.extensions.get(student, (0, 0))[1]

    def cut_short(self, student):
        """Their last attempt, if a deadline submitted it and it is still within their limit."""
        last = [None, *self.attempts[student]][-1]
        is_cut = last in self.spent(student) and last.closed_at
        return last if is_cut and self.has_attempt(student, last) else None

    def marked(self):
        return [a for student in self.attempts for a in self.spent(student) if a.state == "marked"]

    def open_attempt(self, student):
        return next((each for each in self.attempts[student] if each.state == "open"), None)

    def is_closed(self, student, now):
        return self.closes is not None and now > self.ends(student)

    def may_answer(self, student, now):
        attempt = self.open_attempt(student) or self.cut_short(student)
        return not self.is_closed(student, now) and self.has_attempt(student, attempt)

    def close_if_due(self, student, now):
        attempt = self.open_attempt(student)
        is_due = self.submits_at_close and self.is_closed(student, now)
        if attempt and attempt.has_typing and is_due and self.has_attempt(student, attempt):
            attempt.closed_at = self.ends(student)
            self.submit(student, attempt)

    def submit(self, student, attempt):
        attempt.state = "submitted"
        if not attempt.continues:
            return
        attempt.overrides = {}
        for earlier in self.attempts[student]:
            if attempt.continues in (earlier.id, earlier.continues):
                same = (q for q in earlier.overrides if earlier.typed[q] == attempt.typed[q])
                attempt.overrides |= {question: earlier.overrides[question] for question in same}

    def mark_by_the_key(self, attempt, seen, same):
        """The key is the newest for the question as the student saw it."""
        key = seen.key
        for version in self.versions[attempt.seen :]:
            now = version.question(seen.id)
            is_same = now and (
                now.wording == seen.wording or (seen.id, seen.wording, now.wording) in same
            )
            if is_same and now.value == seen.value:
                key = now.key
        typed = attempt.typed[seen.id]
        if typed == f"{key * attempt.a}{UNDECIDED}":
            return None
        return float(typed == str(key * attempt.a))

    def mark(self, attempt):
        attempt.state = "marked"
        for question in attempt.version.questions:
            attempt.shares[question.id] = self.mark_by_the_key(attempt, question, self.same)

    def regrade(self, ids, same, never_lower):
        """Of the attempts with these ids."""
        attempts = [each for each in self.marked() if each.id in ids]
        self.undo.append((self.same, {a.id: (dict(a.shares), dict(a.protected)) for a in attempts}))
        self.same |= same
        for attempt in attempts:
            for question in attempt.version.questions:
                before = attempt.earned(question.id)
                after = self.mark_by_the_key(attempt, question, self.same)
                is_changed = after != attempt.shares[question.id]
                is_lower = before is not None and (after is None or after < before)
                if never_lower and is_changed and is_lower:
                    attempt.protected[question.id] = before
                attempt.shares[question.id] = after

    def undo_regrade(self):
        self.same, before = self.undo.pop()
        for attempt in self.marked():
            if attempt.id in before:
                attempt.shares, attempt.protected = before[attempt.id]

    def share_of(self, student, attempt):
        earned = out_of = 0
        for question in attempt.version.questions:
            share = self.decisions.get(attempt.likeness(question), attempt.earned(question.id))
            share = attempt.overrides.get(question.id, share)
            if share is None:
                return None
            earned, out_of = earned + share * question.points, out_of + question.points
        is_late = self.closes and self.late and attempt.handed_in > self.due(student)
        return round(earned / out_of / (2 if is_late else 1), 9)

    def score(self, student):
        sittings = {}
        for each in self.spent(student):
            is_marked = each.state == "marked"
            share = self.share_of(student, each) if is_marked else None
            mark = Mark(share, is_marked, each.closed_at is None)
            sittings.setdefault(each.continues or each.id, []).append(mark)
        marks = [
            Mark(
                counted(each, "last"),
                any(mark.is_marked for mark in each),
                any(mark.is_chosen for mark in each),
            )
            for each in sittings.values()
        ]
        return counted(marks, self.counts)

    def gradebook(self, student, now):
        return None if self.is_held and not self.is_closed(student, now) else self.score(student)


class Mark(NamedTuple):
    share: float | None
    is_marked: bool
    # Whether its student submitted it.
    is_chosen: bool


def counted(marks, counts):
    score, is_settled = None, False
    for share, is_marked, is_chosen in marks:
        if is_marked and counts == "last" and is_chosen:
            score, is_settled = share, share is None
        elif not is_settled and share is not None:
            score = max(share, score or 0)
        is_settled |= counts == "first" and is_chosen
    return score
