"""Submissions as JSON records."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from grader.classroom.exports.fields import shaped
from grader.classroom.exports.records import read_records
from grader.classroom.exports.rows import Columns, Part, Row, student_with_id
from grader.classroom.quizzes.answers import answer_to
from grader.classroom.quizzes.draws import draw
from grader.classroom.quizzes.pools import answered, problems_for
from grader.classroom.quizzes.quiz import RIGHT_ANSWER, Draw, Problem, Quiz, by_full_name
from grader.errors import FileError, GraderError
from grader.limits import Limits
from grader.marking.plans import refuse_deliveries
from grader.syntax import jsonio
from grader.syntax.jsonio import Json

_KEYS = ("id", "response", "answer", "params")


def read_rows(path: Path, quiz: Quiz | None, columns: Columns, limits: Limits) -> Iterator[Row]:
    id_key = columns.id or "id"
    for number, record, text in read_records(path):
        if not isinstance(record, dict):
            if not isinstance(record, GraderError):
                record = GraderError("invalid_request", "A request must be a JSON object.")
            yield Row(number, error=record)
            continue

        if "response" not in record:
            tidied = {key.strip().lower(): value for key, value in record.items()}
            record |= {key: value for key, value in tidied.items() if key in _KEYS}
            text = b""

        identifier = record.get(id_key)
        student = None if identifier is None else student_with_id(str(identifier))
        identifier = number if identifier is None else identifier
        if quiz is None:
            yield Row(identifier, {"": Part(text or jsonio.dumps(record))}, student=student)
            continue

        try:
            parts = parts_of(record, quiz, columns.responses, limits)
        except GraderError as error:
            yield Row(identifier, error=error, student=student)
        else:
            yield Row(identifier, parts, student=student)


def parts_of(
    record: Json, quiz: Quiz, keys: Sequence[str], limits: Limits, default_seed: int | None = None
) -> dict[str, Part]:
    """The quiz's answers and parameters replace any that the record has. Raises GraderError."""
    refuse_deliveries(record)
    keys = keys or ["response"]
    for key in keys:
        if key not in record:
            raise GraderError("invalid_request", f"The request has no `{key}`.")

    responses = record[keys[0]]
    seed = record.get("seed")
    dealt = quiz
    if quiz.pool_members:
        dealt = replace(quiz, problems=_problems(quiz, responses, seed))
    values = _draw(record, quiz, dealt, default_seed if seed is None else seed, limits)

    if quiz.is_single:
        question = quiz.questions[0]
        if keys[1:] or not isinstance(responses, list):
            fields = ["" if record[key] is None else record[key] for key in keys]
            shape = answer_to(quiz, question, values, limits).shape
            responses = shaped(fields, shape, limits)
        responses = {question.name: responses}
    elif isinstance(responses, dict):
        responses = by_full_name(responses, quiz.points)
    if not isinstance(responses, dict) or not responses.keys() <= quiz.points.keys():
        names = ", ".join(quiz.points)
        raise GraderError("invalid_request", f"`response` must be an object with the keys {names}.")

    parts = {}
    for each in dealt.questions:
        request = jsonio.dumps(quiz.request(each, values, responses))
        numbers = repr([values.get(name) for name in each.uses]) if each.uses else ""
        parts[each.name] = Part(request, numbers=numbers, draw=values)
    return parts


def _problems(quiz: Quiz, responses: Any, seed: Any) -> Sequence[Problem]:
    """Those of each pool that the seed gives or, with no seed, those that are answered."""
    named = by_full_name(responses, quiz.points) if isinstance(responses, dict) else {}
    tried = answered(quiz, [name for name, given in named.items() if given not in (None, "")])
    problems = problems_for(quiz, seed or 0, tried if seed is None else ())
    for pool, members in quiz.pool_members.items():
        if any(each.id in tried and each not in problems for each in members):
            is_blank = any(each.id not in tried and each in problems for each in members)
            if seed is None or is_blank:
                message = (
                    f"The responses to the pool `{pool}` are not to the problems that were dealt."
                )
                raise GraderError("invalid_request", message)
    return problems


def _draw(record: Json, quiz: Quiz, dealt: Quiz, seed: Any, limits: Limits) -> Draw:
    given = record.get("variables") or {}
    if isinstance(given, dict):
        given = by_full_name(given, quiz.variables)
    if not isinstance(given, dict) or not given.keys() <= {RIGHT_ANSWER, *quiz.variables}:
        raise GraderError(
            "invalid_request", "`variables` must give values to the quiz's variables."
        )
    if seed is not None:
        try:
            given = draw(dealt, seed, limits, given)
        except FileError as error:
            raise GraderError("invalid_request", str(error)) from None
    for name in (name for question in dealt.questions for name in question.uses):
        if name not in given and (name == RIGHT_ANSWER or quiz.variables[name].varies):
            message = f"`variables` has no `{name}`, so the student's numbers are not known."
            raise GraderError("invalid_request", message)
    return given
