"""Quiz and question files, in TOML or JSON. They are data: nothing in one is run."""

import re
import tomllib
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from grader.classroom.decoding import read_file
from grader.classroom.quizzes import schema
from grader.classroom.quizzes.keys import LONGEST_NAME, FaultError
from grader.classroom.quizzes.names import link
from grader.classroom.quizzes.quiz import (
    Placement,
    Problem,
    Quiz,
    QuizQuestion,
    Variable,
    full_name,
)
from grader.errors import FileError, GraderError
from grader.limits import Limits
from grader.question.params import overlaid
from grader.syntax import jsonio
from grader.syntax.jsonio import Json

# The id of a question file's question, whose name is the file's title.
LONE_ID = "Q1"
_PLACES = {"problems": ("Problem", "P"), "questions": ("Question", "Q")}


def load_quiz(path: Path, limits: Limits) -> Quiz:
    text = read_file(path, 4 * limits.request_bytes).text
    try:
        return read_quiz(text, limits, path.stem)
    except FileError as error:
        raise FileError(f"{path}: {error}") from None


def read_quiz(text: str, limits: Limits, title: str = "Quiz") -> Quiz:
    """Raises FileError, naming the question and the key."""
    file = validated(parse_document(text))
    title, rules = file.title or title, _rules(file)
    if isinstance(file, schema.QuestionFile):
        question = _question(file, title, LONE_ID, {})
        problem = Problem([question], _variables(file, ""), file.require, file.params)
        quiz = Quiz(title, [problem], rules=rules, is_single=True)
    elif isinstance(file, schema.ProblemFile):
        quiz = Quiz(title, [_problem(file, "", "", {})], rules=rules)
    else:
        quiz = Quiz(title, _problems(file), file.text, file.tests, rules)
    _check_questions(quiz)
    return link(quiz, limits)


def parse_document(text: str) -> Json:
    text = text.rstrip("\x1a").replace("\r\n", "\n").replace("\r", "\n")
    try:
        if text.lstrip().startswith("{"):
            data: Json = jsonio.loads(text.encode())
        else:
            data = tomllib.loads(text, parse_float=jsonio.exact_float)
    except GraderError as error:
        raise FileError(str(error)) from None
    except (ValueError, RecursionError) as error:
        raise FileError(f"This is not valid TOML: {error}.") from None
    return data


def validated(data: Json) -> schema.AnyFile:
    if data.get("format", schema.FORMAT) != schema.FORMAT:
        raise FileError(f"it has format {data['format']!r}; this release reads {schema.FORMAT}.")
    try:
        return schema.kind_of(data).model_validate(data)
    except ValidationError as error:
        fault = error.errors()[0]
        raise FileError(_where(fault["loc"], data) + _words(fault)) from None


def _where(location: Sequence[int | str], data: Any) -> str:
    """Such as "Problem inverse: Question B: "."""
    where = ""
    for key, entry in zip(location[::2], location[1::2], strict=False):
        if key == "variables":
            return f"{where}Variable {str(entry)[:LONGEST_NAME]}: "
        if key in _PLACES and isinstance(entry, int):
            word, letter = _PLACES[str(key)]
            data = data[key][entry]
            name = str(data.get("name") or f"{letter}{entry + 1}")
            where += f"{word} {name[:LONGEST_NAME]}: "
    return where


def _words(fault: ErrorDetails) -> str:
    cause = fault.get("ctx", {}).get("error")
    if isinstance(cause, FaultError):
        return str(cause)
    key = fault["loc"][-1]
    if fault["type"] == "missing":
        return f"there is no `{key}`."
    return f"`{key}` {cause or 'cannot be read'}."


def _rules(file: schema.AnyFile) -> schema.RuleKeys:
    given = file.model_fields_set.intersection(schema.RuleKeys.model_fields)
    return schema.RuleKeys(**{name: getattr(file, name) for name in given})


def _problems(file: schema.QuizFile) -> list[Problem]:
    problems, shared = [], overlaid({"allow_label": True, "full_language": True}, file.params)
    for position, table in enumerate(file.problems, 1):
        name = table.name or f"P{position}"
        if "." in name:
            raise FileError(f"Problem {name}: `name` cannot have a dot in it.")
        problems.append(_problem(table, name, table.id or name, shared))
    _check_distinct("Problem", "name", ((each.name, each.name) for each in problems))
    _check_distinct("Problem", "id", ((each.name, each.id) for each in problems))
    return problems


def _problem(
    table: schema.ProblemTable | schema.ProblemFile, name: str, identity: str, shared: Json
) -> Problem:
    params = overlaid(shared, table.params)
    questions = []
    for position, each in enumerate(table.questions, 1):
        own_name = full_name(name, each.name or f"Q{position}")
        questions.append(_question(each, own_name, each.id or own_name, params))
    return Problem(
        questions=questions,
        variables=_variables(table, name),
        require=table.require,
        params=params,
        name=name,
        id=identity,
        title=table.title if name else "",
        text=table.text,
        tests=table.tests,
    )


def _question(table: schema.QuestionTable, name: str, identity: str, shared: Json) -> QuizQuestion:
    params = overlaid(shared, table.params)
    if not isinstance(params.get("variables"), dict | None):
        raise FileError(f"Question {name}: `variables` must be a table.")
    placement = Placement(tuple(table.column), table.input, tuple(table.parts), table.shown)
    return QuizQuestion(
        name, table.answer, params, table.points, table.text, table.tests, placement, identity
    )


def _check_questions(quiz: Quiz) -> None:
    if len(quiz.questions) > schema.MOST_QUESTIONS:
        raise FileError(f"`questions` is over the limit of {schema.MOST_QUESTIONS}.")
    _check_distinct("Question", "name", ((each.name, each.name) for each in quiz.questions))
    _check_distinct("Question", "id", ((each.name, each.id) for each in quiz.questions))


def _check_distinct(word: str, key: str, named_values: Iterable[tuple[str, str]]) -> None:
    seen: Counter[str] = Counter()
    for name, value in named_values:
        seen[value] += 1
        if seen[value] > 1:
            raise FileError(f"{word} {name}: `{key}` must be its own.")


def _variables(table: schema.Drawing, problem: str) -> dict[str, Variable]:
    found = [_variable(full_name(problem, name), given) for name, given in table.variables.items()]
    return {variable.name: variable for variable in found}


def _variable(name: str, given: Any) -> Variable:
    if not isinstance(given, schema.VariableTable):
        return Variable(name, value=given)
    choices: Sequence[Any] = given.choose
    if given.first is not None and given.to is not None:
        choices = range(given.first, given.to + 1, given.step)
    pattern = None if given.pattern is None else re.compile(given.pattern)
    return Variable(name, choices=choices, column=given.column, pattern=pattern)
