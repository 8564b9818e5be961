"""Marking some problems of an attempt that is still open. Nothing is recorded."""

from collections.abc import Collection
from typing import NamedTuple

from tasks.course.database import Database
from tasks.course.orders import first_orders, with_responses
from tasks.course.versions import Versions


class Check(NamedTuple):
    question: str
    points: float
    request: bytes


def checks(
    database: Database, activity: int, attempt_id: int, problems: Collection[int]
) -> list[Check]:
    """For the problems at these positions, by the key that would mark the attempt."""
    with database.reading() as db:
        [attempt] = with_responses(db, [attempt_id])
        db.refresh(attempt, ["paper"])
    paper = Versions(database, activity).paper(attempt)
    chosen = (problem for k, problem in enumerate(paper.problems) if k in problems)
    wanted = {question.id for problem in chosen for question in problem.questions}
    questions = {response.id: response.question for response in attempt.responses}
    return [
        Check(questions[item.response], item.points, item.request)
        for item in first_orders(database, activity, [attempt_id])[attempt_id].items
        if item.request and questions.get(item.response) in wanted
    ]
