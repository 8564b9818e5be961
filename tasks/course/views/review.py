"""The *Review* page: responses that wait for a decision."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import Session, selectinload

from grader.classroom.quizzes import shown_answers
from grader.classroom.quizzes.answers import compiled
from grader.classroom.quizzes.dealing import Solutions
from grader.classroom.quizzes.marks import Mark
from grader.classroom.quizzes.papers import Paper
from grader.errors import GraderError
from tasks.course import records
from tasks.course.attempts import stored_typing
from tasks.course.database import Database
from tasks.course.people import Group, groups_in
from tasks.course.policy.people import EVERYONE, Audience
from tasks.course.policy.scores import QuestionMark
from tasks.course.tables import Activity, Attempt, Marking, Member, Response
from tasks.course.versions import Versions
from tasks.course.views.papers import Showing, ShownMark, ShownPaper, ShownQuestion
from tasks.course.views.roll import Enrolled, enrolled_in

# The next ones come as these are decided.
_MOST_SHOWN = 10


class Waiting(NamedTuple):
    """Equal responses, shown by the first of them."""

    # How many students gave it.
    students: int
    work: int
    student: str
    numbers: Mapping[str, Any]
    # With its problem alone, as far as the question.
    paper: ShownPaper
    question: ShownQuestion
    # The share that *Never lower* keeps meanwhile.
    kept: float | None


class ReviewView(NamedTuple):
    total: int
    shown: list[Waiting]
    groups: list[Group]


class _Undecided(NamedTuple):
    """One student's response that needs review."""

    member: Member
    attempt: int
    mark: QuestionMark
    # Whether they are in the group that was chosen on the page.
    is_chosen: bool

    @property
    def newest(self) -> QuestionMark:
        """The newest marking says why it waits."""
        return self.mark._replace(protected=None)


def review_view(database: Database, activity_id: int, audience: Audience = EVERYONE) -> ReviewView:
    with database.reading() as db:
        activity = db.get_one(Activity, activity_id)
        everyone = enrolled_in(db, activity)
        members = (each.member for each in everyone)
        groups = groups_in(db, activity.course_id, members, audience.within)

        wanted = _equal_responses(db, activity, everyone, audience)
        commonest = sorted(wanted, key=len, reverse=True)[:_MOST_SHOWN]
        firsts = [equal[0] for equal in commonest]
        marks = records.Marks(db, (first.newest for first in firsts))
        query = select(Attempt).where(Attempt.id.in_([first.attempt for first in firsts]))
        query = query.options(selectinload(Attempt.responses))
        attempts = {attempt.id: attempt for attempt in db.scalars(query)}

    versions = Versions(database, activity_id)
    shown = []
    for first, equal in zip(firsts, commonest, strict=True):
        attempt = attempts[first.attempt]
        paper, question = _shown(versions, attempt, first.newest, marks.of(first.newest))
        waiting = Waiting(
            students=len({each.member.id for each in equal}),
            work=attempt.work_id,
            student=first.member.label,
            numbers=attempt.numbers.get(paper.problems[0].id, {}),
            paper=paper,
            question=question,
            kept=first.mark.share,
        )
        shown.append(waiting)
    return ReviewView(len(wanted), shown, groups)


def _equal_responses(
    db: Session, activity: Activity, everyone: Sequence[Enrolled], audience: Audience
) -> list[list[_Undecided]]:
    """Each list begins with one of the chosen group's."""
    undecided = select(Attempt.id).filter_by(activity_id=activity.id).correlate(None)
    undecided = undecided.join(Response).join(Marking).where(Marking.share.is_(None))
    # Only these attempts can need review. The scores that they make are not the students' own.
    scores = records.scores(db, activity, Attempt.id.in_(undecided))

    # A decision covers equal responses outside the chosen group too, so they are counted.
    in_any_group = audience._replace(group="")
    by_likeness = defaultdict(list)
    for member, work, _ in everyone:
        if work not in scores or not in_any_group.covers(member.groups):
            continue

        is_chosen = audience.covers(member.groups, member.is_in_class)
        for marked in scores[work].attempts:
            for mark in marked.questions.values():
                if mark.needs_review:
                    response = _Undecided(member, marked.attempt.id, mark, is_chosen)
                    by_likeness[mark.response.likeness].append(response)

    return [
        sorted(equal, key=lambda each: not each.is_chosen)
        for equal in by_likeness.values()
        if any(each.is_chosen for each in equal)
    ]


def _shown(
    versions: Versions, attempt: Attempt, record: QuestionMark, mark: Mark
) -> tuple[ShownPaper, ShownQuestion]:
    identity = record.response.question
    dealt = versions.paper(attempt)
    marks = {identity: ShownMark.of(mark, record.points, record)}
    answer = Solutions(answers={identity: _answer(versions, attempt, dealt, record)})
    quiz = versions.quiz(attempt.version)
    paper = Showing(dealt, quiz, attempt.numbers, stored_typing(attempt), marks, answer).shown()

    for problem in paper.problems:
        for position, question in enumerate(problem.questions):
            if question.id == identity:
                so_far = problem._replace(questions=problem.questions[: position + 1])
                return paper._replace(problems=[so_far]), question
    raise LookupError(identity)


def _answer(versions: Versions, attempt: Attempt, paper: Paper, mark: QuestionMark) -> str:
    """By the version that could not decide."""
    identity = mark.response.question
    request = versions.request(identity, mark.newest.version, attempt.version, attempt.numbers, {})
    _, question = paper.find(identity)
    with suppress(GraderError):
        if request and request["answer"] is not None:
            return shown_answers.as_html(compiled(request, versions.limits).answer(), question)
    return ""
