"""A made-up class for `grader try`, so that the teacher's pages have something in them."""

import random
from contextlib import suppress
from datetime import datetime

from grader.classroom.quizzes.answers import written_answer
from grader.classroom.quizzes.dealing import dealt_problems
from grader.classroom.quizzes.papers import Input, PaperQuestion
from grader.errors import GraderError
from grader.language.values import cells_of
from tasks.course import attempts
from tasks.course.attempts import field_name
from tasks.course.database import Database
from tasks.course.maths import Maths
from tasks.course.opening import open_attempt
from tasks.course.policy.access import Refusal
from tasks.course.policy.saving import Sending
from tasks.course.tables import Activity, Attempt, Member
from tasks.course.versions import Versions

# Of the students, this share opens the quiz and submits nothing.
_UNFINISHED = 0.07


def add_student(
    database: Database, maths: Maths, activity: Activity, number: int, now: datetime
) -> None:
    chance = random.Random(number)
    name = f"Made-up student {number:03}"
    member = Member(course_id=activity.course_id, lms_id=f"made-up-{number}", name=name)
    with database.writing() as db:
        db.add(member)

    attempt = open_attempt(database, maths, activity.id, member, now)
    if isinstance(attempt, Refusal) or (number > 3 and chance.random() < _UNFINISHED):
        return

    fields = maths(_typing, database, attempt, chance)
    with database.writing() as db:
        attempts.receive(db, attempt, fields, Sending(name, 1, 0, now, is_submission=True))


def _typing(database: Database, attempt_id: int, chance: random.Random) -> dict[str, str]:
    """By the name of each field."""
    with database.reading() as db:
        attempt = db.get_one(Attempt, attempt_id)
    versions = Versions(database, attempt.activity_id)
    answers = _answers(versions, attempt)

    skill = chance.uniform(0.35, 0.95)
    fields: dict[str, str] = {}
    for k, question in enumerate(versions.paper(attempt).questions):
        is_right = chance.random() < skill
        cells = _response(question, answers.get(question.id, []), is_right, chance)
        fields |= {field_name(k, position): text for position, text in enumerate(cells)}
    return fields


def _answers(versions: Versions, attempt: Attempt) -> dict[str, list[str]]:
    """The cells of each, by question id."""
    quiz = versions.quiz(attempt.version)
    answers = {}
    for problem, draw in dealt_problems(quiz, attempt.numbers):
        for question in problem.questions:
            if question.answer is not None:
                with suppress(GraderError):
                    answer = written_answer(quiz, question, draw, versions.limits)
                    answers[question.id] = cells_of(answer)
    return answers


def _response(
    question: PaperQuestion, answer: list[str], is_right: bool, chance: random.Random
) -> list[str]:
    if question.options:
        if is_right:
            chosen = [k for k, option in enumerate(question.options) if option.key in answer]
        else:
            chosen = [chance.randrange(len(question.options))]
        return [question.response_of(chosen)]
    if question.input is Input.WORDS and not is_right:
        return ["" for _ in answer]

    cells = list(answer)
    if cells and not is_right:
        # A class's slips gather in a few places.
        position = chance.choice([0, len(cells) - 1, chance.randrange(len(cells))])
        cells[position] = chance.choice(["-({})", "-({})", "2*({})", ""]).format(cells[position])
    return [", ".join(filter(None, cells))] if question.input is Input.LIST else cells
