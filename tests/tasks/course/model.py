"""A small model of a course, which shares no code with the record that it is compared with.

Every question shows the student's number `a`, and its answer is `key` times that.
"""

from dataclasses import dataclass, field
from datetime import datetime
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

    def spent(self, student):
        return [each for each in self.attempts[student] if each.state in ("submitted", "marked")]

    def marked(self):
        return [a for student in self.attempts for a in self.spent(student) if a.state == "marked"]

    def open_attempt(self, student):
        return next((each for each in self.attempts[student] if each.state == "open"), None)

    def is_closed(self, now):
        return self.closes is not None and now > self.closes

    def may_answer(self, student, now):
        return not self.is_closed(now) and not 0 < self.limit <= len(self.spent(student))

    def close_if_due(self, student, now):
        attempt = self.open_attempt(student)
        is_due = self.submits_at_close and self.is_closed(now)
        if attempt and attempt.has_typing and is_due and self.may_answer(student, self.closes):
            attempt.state, attempt.closed_at = "submitted", self.closes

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

    def share_of(self, attempt):
        earned = out_of = 0
        for question in attempt.version.questions:
            share = self.decisions.get(attempt.likeness(question), attempt.earned(question.id))
            share = attempt.overrides.get(question.id, share)
            if share is None:
                return None
            earned, out_of = earned + share * question.points, out_of + question.points
        return round(earned / out_of, 9)

    def score(self, student):
        score, is_settled = None, False
        for attempt in self.spent(student):
            is_chosen = attempt.closed_at is None
            if attempt.state == "marked":
                share = self.share_of(attempt)
                if self.counts == "last" and is_chosen:
                    score, is_settled = share, share is None
                elif not is_settled and share is not None:
                    score = max(share, score or 0)
            is_settled |= self.counts == "first" and is_chosen
        return score

    def gradebook(self, student, now):
        return None if self.is_held and not self.is_closed(now) else self.score(student)
