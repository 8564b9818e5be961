"""The *Review* page: responses that wait for a decision."""

from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from sqlalchemy import select
from sqlalchemy.orm import selectinload

from grader.classroom.quizzes.answers import compiled
from grader.classroom.quizzes.marks import Mark
from grader.classroom.reports.tally import Grid, answer_grid
from grader.errors import GraderError
from tasks.course import records
from tasks.course.attempts import stored_typing
from tasks.course.database import Database
from tasks.course.policy.scores import QuestionMark
from tasks.course.tables import Activity, Attempt, Work
from tasks.course.versions import Versions
from tasks.course.views.papers import Readings, ShownMark, ShownPaper, ShownQuestion, shown
from tasks.course.views.work import numbers_in_words

_MOST_SHOWN = 50


class Waiting(NamedTuple):
    """Equal responses, shown by the first of them."""

    times: int
    work: int
    student: str
    numbers: Mapping[str, Any]
    # Its problem, as far as the question.
    paper: ShownPaper
    question: ShownQuestion
    answer: Grid
    # The share that *Never lower* keeps meanwhile.
    kept: float | None


class ReviewView(NamedTuple):
    total: int
    shown: list[Waiting]


def review_view(database: Database, activity_id: int) -> ReviewView:
    with database.reading() as db:
        groups = defaultdict(list)
        for score in records.scores(db, db.get_one(Activity, activity_id)).values():
            for marked in score.attempts:
                for mark in marked.questions.values():
                    if mark.needs_review:
                        groups[mark.response.likeness].append((marked.attempt.id, mark))
        commonest = sorted(groups.values(), key=len, reverse=True)[:_MOST_SHOWN]
        # The newest marking says why it waits.
        firsts = [group[0][1]._replace(protected=None) for group in commonest]
        marks = records.Marks(db, firsts)
        query = select(Attempt, Work).join(Work).options(selectinload(Attempt.responses))
        query = query.where(Attempt.id.in_([group[0][0] for group in commonest]))
        owners = {attempt.id: (attempt, work.member.label) for attempt, work in db.execute(query)}
    versions, waiting = Versions(database, activity_id), []
    for group, first in zip(commonest, firsts, strict=True):
        attempt, student = owners[group[0][0]]
        paper, question = _shown(versions, attempt, first, marks.of(first))
        answer, numbers = _answer(versions, attempt, first), numbers_in_words(attempt)
        kept = group[0][1].share
        waiting.append(
            Waiting(len(group), attempt.work_id, student, numbers, paper, question, answer, kept)
        )
    return ReviewView(len(groups), waiting)


def _shown(
    versions: Versions, attempt: Attempt, record: QuestionMark, mark: Mark
) -> tuple[ShownPaper, ShownQuestion]:
    identity = record.response.question
    readings = Readings(versions.quiz(attempt.version), attempt.numbers)
    marks = {identity: ShownMark.of(mark, record.points, record)}
    paper = shown(
        versions.paper(attempt), stored_typing(attempt), marks, readings.of, readings.quiz.figures
    )
    for problem in paper.problems:
        for position, question in enumerate(problem.questions):
            if question.id == identity:
                before = problem._replace(questions=problem.questions[:position])
                return paper._replace(problems=[before]), question
    raise LookupError(identity)


def _answer(versions: Versions, attempt: Attempt, mark: QuestionMark) -> Grid:
    question, version = mark.response.question, mark.newest.version
    request = versions.request(question, version, attempt.version, attempt.numbers, {})
    with suppress(GraderError):
        answer = compiled(request or {"answer": ""}, versions.limits).answer()
        return answer_grid(answer, [0] * len(answer.cells))
    return []
