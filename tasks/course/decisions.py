"""The marks that teachers and assistants give."""

from collections.abc import Collection
from datetime import datetime

from sqlalchemy import ColumnElement, bindparam, delete, select
from sqlalchemy.orm import Session, aliased

from grader.classroom.quizzes.papers import Paper
from tasks.course import records
from tasks.course.activities import locked, note
from tasks.course.database import CourseError
from tasks.course.gradebook import touch
from tasks.course.people import check_may_see
from tasks.course.policy.people import EVERYONE, Audience
from tasks.course.policy.scores import QuestionMark
from tasks.course.tables import Activity, Attempt, Decision, Member, Response, Score, Work

LONGEST_COMMENT = 2000
_DECIDED = aliased(Response)
_LIKENESSES = select(_DECIDED.likeness).join_from(Decision, _DECIDED).where(Decision.scope != "")
_DECIDED_RESPONSES = select(Response.attempt_id).where(
    Response.attempt_id.in_(bindparam("ids")), Response.likeness.in_(_LIKENESSES)
)
_WITH_A_DECIDED_RESPONSE = select(Attempt).where(Attempt.id.in_(_DECIDED_RESPONSES))


class Deciding:
    """One teacher or assistant, about one response."""

    def __init__(
        self,
        db: Session,
        activity: int,
        response: int,
        author: str,
        now: datetime,
        audience: Audience = EVERYONE,
    ) -> None:
        self.db = db
        self.author = author
        self.now = now
        self.audience = audience
        self.activity = locked(db, activity)

        query = select(Response, Attempt).join(Attempt).where(Attempt.activity_id == activity)
        self.response, self.attempt = db.execute(query.where(Response.id == response)).one()
        check_may_see(db, audience, self.attempt.work_id)
        self.mark = _mark_of(db, self.activity, self.attempt, self.response)

    def decide(self, points: float, comment: str, for_all: bool) -> None:
        """For this response alone, or for all that equal it on the question as it was shown."""
        if not 0 <= points <= self.mark.points:
            raise CourseError(f"The mark must be a number from 0 to {self.mark.points:g}.", 400)
        if len(comment) > LONGEST_COMMENT:
            raise CourseError(f"The comment is over {LONGEST_COMMENT:,} characters.", 400)

        covered = self._covered(for_all)
        works = sorted(set(covered.values()))
        decision = Decision(activity_id=self.activity.id, comment=comment, scope="")
        decision.share = points / self.mark.points
        decision.written_for = works[0] if len(works) == 1 else None

        if not for_all:
            self._remove(Decision.response_id == self.response.id)
            self.db.add(decision.copy_for(self.response.id))
        elif self.audience.within:
            self._copy_to_each(decision, covered)
        else:
            self._remove(Decision.likeness == self.response.likeness)
            self._remove(Decision.response_id.in_(covered), Decision.scope != "")
            decision.likeness = self.response.likeness
            self.db.add(decision)
        self._announce(f"Gave {points:g} / {self.mark.points:g}", comment, works, for_all)

    def _copy_to_each(self, decision: Decision, responses: Collection[int]) -> None:
        """So it stays with a student who changes group. An override for one student outranks it."""
        decision.scope = ",".join(sorted(self.audience.within))
        self._remove(Decision.response_id.in_(responses), Decision.scope != "")
        overridden = select(Decision.response_id).where(Decision.response_id.in_(responses))
        for response in set(responses).difference(self.db.scalars(overridden)):
            self.db.add(decision.copy_for(response))

    def take_back(self, decision: int) -> None:
        """`decision` is the one that the page showed, so that a second click takes no other."""
        standing = self.mark.response.decision
        if standing is None or standing.id != decision:
            raise CourseError("That mark has already been taken back or changed. Reload the page.")
        if standing.is_shared and self.audience.within:
            words = "That mark is for the whole class, so only a teacher can take it back."
            raise CourseError(f"{words} You can override it for this student.", 403)

        for_all = standing.is_shared or bool(standing.scope)
        covered = self._covered(for_all)
        if standing.scope:
            self._remove(Decision.response_id.in_(covered), Decision.scope == standing.scope)
        self._remove(Decision.id == decision)
        self._announce("Took back the mark", "", sorted(set(covered.values())), for_all)

    def _remove(self, *which: ColumnElement[bool]) -> None:
        self.db.execute(delete(Decision).filter_by(activity_id=self.activity.id).where(*which))

    def _covered(self, for_all: bool) -> dict[int, int]:
        """The work of this response, or of each equal one that they may decide, by response."""
        if not for_all:
            return {self.response.id: self.attempt.work_id}

        query = select(Response.id, Work.id, Member.groups).join_from(Response, Attempt)
        query = query.join(Work).join(Member).where(Response.likeness == self.response.likeness)
        query = query.where(Attempt.activity_id == self.activity.id, Attempt.submitted.is_not(None))
        rows = self.db.execute(query)
        return {response: work for response, work, groups in rows if self.audience.covers(groups)}

    def _announce(self, action: str, comment: str, works: list[int], for_all: bool) -> None:
        for batch in records.in_batches(works):
            touch(self.db, self.now, Score.work_id.in_(batch), is_live=len(works) == 1)

        whom = f"attempt {self.attempt.number}"
        if for_all:
            whom = "and for any equal response" if len(works) == 1 else f"{len(works):,} students"
            if self.audience.within:
                whom += " in their own groups"

        title = f"question {self.response.name}"
        if self.attempt.paper:
            title = Paper.model_validate(self.attempt.paper).titles[self.response.question]

        text = f"{action} for {title or 'the question'}, {whom}. {comment}".strip()
        alone = works[0] if len(works) == 1 else None
        note(self.db, self.activity.id, self.author, text, alone, self.response.likeness)


def apply_assistants_decisions(db: Session, attempts: Collection[int]) -> None:
    """To attempts that have just been marked, where the student is in their groups."""
    for attempt in db.scalars(_WITH_A_DECIDED_RESPONSE, {"ids": list(attempts)}).all():
        _apply_to(db, attempt)


def _apply_to(db: Session, attempt: Attempt) -> None:
    responses = {response.likeness: response.id for response in attempt.responses}
    query = select(Response, Decision).join_from(Decision, Response).order_by(Decision.id)
    query = query.where(Decision.activity_id == attempt.activity_id, Decision.scope != "")
    found = {
        response.likeness: decision
        for response, decision in db.execute(query.where(Response.likeness.in_(responses)))
        if not set(decision.scope.split(",")).isdisjoint(attempt.work.member.groups)
    }
    for likeness, decision in found.items():
        if db.scalar(select(Decision.id).filter_by(response_id=responses[likeness])) is None:
            db.add(decision.copy_for(responses[likeness]))


def _mark_of(db: Session, activity: Activity, attempt: Attempt, response: Response) -> QuestionMark:
    score = records.score_of(db, activity, attempt.work_id)
    for mark in score.attempts:
        if mark.attempt.id == attempt.id and response.question in mark.questions:
            return mark.questions[response.question]
    raise CourseError("That response has no mark yet, or no longer counts. Reload the page.")
