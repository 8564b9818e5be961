"""The *Review* page: responses that wait for a decision."""

from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import selectinload

from grader.classroom.quizzes import shown_answers
from grader.classroom.quizzes.answers import compiled
from grader.classroom.quizzes.dealing import Solutions
from grader.classroom.quizzes.marks import Mark
from grader.classroom.quizzes.papers import Paper
from grader.errors import GraderError
from tasks.course import records
from tasks.course.attempts import stored_typing
from tasks.course.columns import right_now
from tasks.course.database import Database
from tasks.course.people import Group, groups_in
from tasks.course.policy.people import EVERYONE, Audience
from tasks.course.policy.scores import QuestionMark
from tasks.course.tables import Activity, Attempt, Work
from tasks.course.versions import Versions
from tasks.course.views.papers import Showing, ShownMark, ShownPaper, ShownQuestion
from tasks.course.views.roll import covered, roll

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


def review_view(database: Database, activity_id: int, audience: Audience = EVERYONE) -> ReviewView:
    with database.reading() as db:
        activity, alike = db.get_one(Activity, activity_id), defaultdict(list)
        everyone = roll(db, activity, right_now())
        members = (entry.member for entry in everyone)
        groups = groups_in(db, activity.course_id, members, audience.within)
        for entry in covered(everyone, audience._replace(group="")):
            for marked in entry.score.attempts:
                for mark in marked.questions.values():
                    if mark.needs_review:
                        alike[mark.response.likeness].append((marked.attempt.id, mark, entry.work))
        # A decision covers equal responses outside the chosen group too, so they are counted.
        chosen = {entry.work for entry in covered(everyone, audience)}
        wanted = [
            sorted(equal, key=lambda each: each[2] not in chosen)
            for equal in alike.values()
            if any(work in chosen for *_, work in equal)
        ]
        commonest = sorted(wanted, key=len, reverse=True)[:_MOST_SHOWN]
        # The newest marking says why it waits.
        firsts = [equal[0][1]._replace(protected=None) for equal in commonest]
        marks = records.Marks(db, firsts)
        query = select(Attempt, Work).join(Work).options(selectinload(Attempt.responses))
        query = query.where(Attempt.id.in_([equal[0][0] for equal in commonest]))
        owners = {attempt.id: (attempt, work.member.label) for attempt, work in db.execute(query)}
    versions, waiting = Versions(database, activity_id), []
    for equal, first in zip(commonest, firsts, strict=True):
        attempt, student = owners[equal[0][0]]
        paper, question = _shown(versions, attempt, first, marks.of(first))
        numbers = attempt.numbers.get(paper.problems[0].id, {})
        students, kept = len({work for *_, work in equal}), equal[0][1].share
        waiting.append(Waiting(students, attempt.work_id, student, numbers, paper, question, kept))
    return ReviewView(len(wanted), waiting, groups)


def _shown(
    versions: Versions, attempt: Attempt, record: QuestionMark, mark: Mark
) -> tuple[ShownPaper, ShownQuestion]:
    identity, dealt = record.response.question, versions.paper(attempt)
    marks = {identity: ShownMark.of(mark, record.points, record)}
    answer = Solutions(answers={identity: _answer(versions, attempt, dealt, record)})
    quiz, typed = versions.quiz(attempt.version), stored_typing(attempt)
    paper = Showing(dealt, quiz, attempt.numbers, typed, marks, answer).shown()
    for problem in paper.problems:
        for position, question in enumerate(problem.questions):
            if question.id == identity:
                so_far = problem._replace(questions=problem.questions[: position + 1])
                return paper._replace(problems=[so_far]), question
    raise LookupError(identity)


def _answer(versions: Versions, attempt: Attempt, paper: Paper, mark: QuestionMark) -> str:
    """By the version that could not decide."""
    identity, version = mark.response.question, mark.newest.version
    request = versions.request(identity, version, attempt.version, attempt.numbers, {})
    _, question = paper.find(identity)
    with suppress(GraderError):
        if request and request["answer"] is not None:
            return shown_answers.as_html(compiled(request, versions.limits).answer(), question)
    return ""
