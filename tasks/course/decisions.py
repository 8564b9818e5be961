"""A teacher's own marks."""

from datetime import datetime

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from grader.classroom.quizzes.papers import Paper
from tasks.course import records
from tasks.course.activities import locked, note
from tasks.course.database import CourseError
from tasks.course.gradebook import touch
from tasks.course.policy.scores import QuestionMark
from tasks.course.tables import Activity, Attempt, Decision, Response, Score

LONGEST_COMMENT = 2000


class Deciding:
    """One teacher, about one response."""

    def __init__(
        self, db: Session, activity: int, response: int, author: str, now: datetime
    ) -> None:
        self.db, self.author, self.now = db, author, now
        self.activity = locked(db, activity)
        query = select(Response, Attempt).join(Attempt).where(Attempt.activity_id == activity)
        self.response, self.attempt = db.execute(query.where(Response.id == response)).one()
        self.mark = _mark_of(db, self.activity, self.attempt, self.response)

    def decide(self, points: float, comment: str, for_all: bool) -> None:
        """For this response alone, or for all that equal it on the question as it was shown."""
        if not 0 <= points <= self.mark.points:
            raise CourseError(f"The mark must be a number from 0 to {self.mark.points:g}.", 400)
        if len(comment) > LONGEST_COMMENT:
            raise CourseError(f"The comment is over {LONGEST_COMMENT:,} characters.", 400)
        subject: dict[str, object] = {"response_id": self.response.id}
        if for_all:
            subject = {"likeness": self.response.likeness}
        self.db.execute(delete(Decision).filter_by(activity_id=self.activity.id, **subject))
        works = self._covered(for_all)
        decision = Decision(activity_id=self.activity.id, comment=comment, **subject)
        decision.share = points / self.mark.points
        decision.written_for = works[0] if len(works) == 1 else None
        self.db.add(decision)
        self._announce(f"Gave {points:g} / {self.mark.points:g}", comment, works, for_all)

    def take_back(self, decision: int) -> None:
        """`decision` is the one that the page showed, so that a second click takes no other."""
        standing = self.mark.response.decision
        if standing is None or standing.id != decision:
            raise CourseError("That mark has already been taken back or changed. Reload the page.")
        self.db.execute(delete(Decision).filter_by(id=decision))
        works = self._covered(standing.is_shared)
        self._announce("Took back the mark", "", works, standing.is_shared)

    def _covered(self, for_all: bool) -> list[int]:
        if not for_all:
            return [self.attempt.work_id]
        query = select(Attempt.work_id).join(Response).distinct()
        query = query.where(Attempt.activity_id == self.activity.id, Attempt.submitted.is_not(None))
        return list(self.db.scalars(query.where(Response.likeness == self.response.likeness)))

    def _announce(self, action: str, comment: str, works: list[int], for_all: bool) -> None:
        for batch in records.in_batches(works):
            touch(self.db, self.now, Score.work_id.in_(batch), is_live=len(works) == 1)
        whom = f"attempt {self.attempt.number}"
        if for_all:
            whom = "and for any equal response" if len(works) == 1 else f"{len(works):,} students"
        paper = self.attempt.paper and Paper.model_validate(self.attempt.paper)
        title = paper.titles[self.response.question] if paper else f"question {self.response.name}"
        text = f"{action} for {title or 'the question'}, {whom}. {comment}".strip()
        alone = works[0] if len(works) == 1 else None
        note(self.db, self.activity.id, self.author, text, alone, self.response.likeness)


def _mark_of(db: Session, activity: Activity, attempt: Attempt, response: Response) -> QuestionMark:
    score = records.score_of(db, activity, attempt.work_id)
    for mark in score.attempts:
        if mark.attempt.id == attempt.id and response.question in mark.questions:
            return mark.questions[response.question]
    raise CourseError("That response has no mark yet, or no longer counts. Reload the page.")
