"""From replies and decisions to an attempt's points, and a student's score."""

import hashlib
import time
from collections import defaultdict
from collections.abc import Collection, Mapping

from sqlalchemy import select
from sqlalchemy.orm import Session

from grader.classroom.quizzes.marks import Mark, decided, total
from grader.classroom.quizzes.quiz import Quiz
from grader.classroom.regrade.changes import counted
from grader.messages import as_plain_text
from grader.syntax import jsonio
from grader.syntax.jsonio import Json
from tasks.course.activities import note, quiz_of
from tasks.course.attempts import shows_results
from tasks.course.tables import Activity, Attempt, Decision, Work

_LONGEST_COMMENT = 2000


def digest(quiz: Quiz, attempt: Attempt, name: str) -> str:
    """The same for two attempts only if one mark for this question must be right for both."""
    question = quiz.question(name)
    numbers = [attempt.numbers.get(variable) for variable in question.uses]
    responses = [attempt.responses.get(each) for each in (name, *question.follows)]
    key = jsonio.dumps([[n for n in numbers if n is not None], responses])
    return hashlib.blake2b(key, digest_size=16).hexdigest()


class Marker:
    """Keeps an activity's points and scores in step with its replies and decisions."""

    def __init__(self, db: Session, activity: Activity) -> None:
        self.db, self.activity = db, activity
        found = db.scalars(select(Decision).filter_by(activity_id=activity.id))
        self.decisions = {(each.question, each.subject): each for each in found}

    def quiz(self, version: int | None = None) -> Quiz:
        return quiz_of(self.db, self.activity, version)

    def marks(self, attempt: Attempt, replies: Json | None = None) -> dict[str, Mark]:
        """With decisions. `replies` stand in for the attempt's own, at the newest version."""
        quiz = self.quiz(None if replies else attempt.version)
        marks = {}
        for name, reply in (replies or attempt.replies or {}).items():
            decision = self.decisions and (
                self.decisions.get((name, attempt.key))
                or self.decisions.get((name, digest(quiz, attempt, name)))
            )
            marks[name] = Mark.of(
                decided(reply, decision.share, decision.comment) if decision else reply
            )
        return marks

    def add_up(self, attempt: Attempt) -> None:
        marks, points = self.marks(attempt), self.quiz(attempt.version).points
        attempt.points, attempt.out_of = total(marks, points), sum(points[name] for name in marks)

    def rescore(self, works: Collection[int] | None = None) -> None:
        """Choose each student's attempt that counts, and have its score sent if that changed."""
        self.db.flush()
        students = select(Work).filter_by(activity_id=self.activity.id)
        marked = select(Attempt).filter_by(activity_id=self.activity.id, is_marked=True)
        if works is not None:
            students = select(Work).where(Work.id.in_(works))
            marked = select(Attempt).where(Attempt.work_id.in_(works))
        attempts = defaultdict(list)
        for attempt in self.db.scalars(marked.order_by(Attempt.number)):
            attempts[attempt.work_id].append(attempt)
        for work in self.db.scalars(students):
            if attempts[work.id]:
                self._rescore(work, attempts[work.id])

    def _rescore(self, work: Work, attempts: list[Attempt]) -> None:
        shares = [share_of(each.points, each.out_of) for each in attempts]
        index = counted(shares, self.quiz().rules.counts, 1)
        work.counted = attempts[index].number
        if (score := shares[index]) is None:
            return  # Posting no score would erase the last one.
        comment = _comment(self.marks(attempts[index]))
        if (score, comment) != (work.score, work.comment):
            work.score, work.comment = score, comment
            self.send_again(work)
        elif work.delivery == "pending" and not work.delivery_tries:
            self.send_again(work)  # The closing time may have moved.

    def send_again(self, work: Work) -> None:
        if self.activity.course.registration_id is None or work.score is None:
            return
        quiz = self.quiz()
        held_until = None if shows_results(quiz) else quiz.rules.closes
        work.delivery, work.delivery_detail = "pending", ""
        work.delivery_tries, work.delivery_started = 0, None
        work.delivery_due = held_until.timestamp() if held_until else time.time()

    def waiting(self) -> Mapping[tuple[str, str], list[Attempt]]:
        """The attempts that wait for a decision, by question and digest."""
        query = select(Attempt).filter_by(activity_id=self.activity.id, is_marked=True, points=None)
        groups = defaultdict(list)
        for attempt in self.db.scalars(query.order_by(Attempt.id)):
            for name, mark in self.marks(attempt).items():
                if mark.share is None:
                    groups[name, digest(self.quiz(attempt.version), attempt, name)].append(attempt)
        return groups

    def decide(
        self, attempt: Attempt, name: str, points: float | None, comment: str, who: str, alone: bool
    ) -> None:
        """Mark this attempt's question `alone`, or for all who agree. No points takes that back."""
        quiz, work = self.quiz(attempt.version), self.db.get_one(Work, attempt.work_id)
        subject = attempt.key if alone else digest(quiz, attempt, name)
        if earlier := self.decisions.pop((name, subject), None):
            self.db.delete(earlier)
            self.db.flush()
        if points is not None:
            decision = Decision(activity_id=self.activity.id, question=name, subject=subject)
            decision.share, decision.comment = points / quiz.points[name], comment
            decision.work_id = work.id if alone else None
            self.db.add(decision)
            self.decisions[name, subject] = decision
        covered = [attempt] if alone else self._agreeing(name, subject)
        for each in covered:
            self.add_up(each)
        self.rescore({each.work_id for each in covered})
        action = "Took back the mark" if points is None else f"Gave {points:g}"
        whom = f"attempt {attempt.number}" if alone else f"{len(covered)} equal responses"
        text = f"{action} for question {name}, {whom}. {comment}".strip()
        note(self.db, self.activity, who, text, work if alone else None)

    def _agreeing(self, name: str, subject: str) -> list[Attempt]:
        query = select(Attempt).filter_by(activity_id=self.activity.id, is_marked=True)
        return [
            each
            for each in self.db.scalars(query)
            if name in (each.replies or ())
            and digest(self.quiz(each.version), each, name) == subject
        ]


def share_of(points: float | None, out_of: float) -> float | None:
    return None if points is None or not out_of else round(points / out_of, 9)


def _comment(marks: Mapping[str, Mark]) -> str:
    lines = (
        (f"Question {name}: " if len(marks) > 1 else "") + as_plain_text(mark.words)
        for name, mark in marks.items()
        if mark.words
    )
    return "\n".join(lines).replace("\0", "")[:_LONGEST_COMMENT]
