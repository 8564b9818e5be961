"""Quiz and question files, in TOML or JSON. They are data: nothing in one is run."""

import re
import tomllib
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from grader.classroom.quizzes import schema
from grader.classroom.quizzes.keys import LONGEST_NAME, FaultError
from grader.classroom.quizzes.lines import KeyPath, line_of
from grader.classroom.quizzes.names import link
from grader.classroom.quizzes.quiz import (
    Placement,
    Problem,
    Quiz,
    QuizQuestion,
    Variable,
    full_name,
)
from grader.classroom.quizzes.ranges import numbers_from
from grader.classroom.text.figures import as_address
from grader.errors import FileError, GraderError
from grader.limits import Limits
from grader.question.params import overlaid
from grader.syntax import jsonio
from grader.syntax.jsonio import Json

# The id of a question file's question, whose name is the file's title.
LONE_ID = "Q1"
_FOLLOW_THROUGH = {
    "feedback": "Right, given your earlier answer.",
    "mark": 1,
    "follows_through": True,
}
_PLACES = {"problems": ("Problem", "P"), "questions": ("Question", "Q")}


class SchemaError(FileError):
    """A key that the schema refuses."""

    def __init__(self, message: str, path: KeyPath = (), words: str = "") -> None:
        super().__init__(message)
        self.path = path
        # Without its place.
        self.words = words


def read_quiz(text: str, limits: Limits, title: str = "Quiz") -> Quiz:
    """Raises FileError, naming the question and the key."""
    file = validated(parse_document(text), text)
    title = file.title or title
    rules = _rules(file)

    if isinstance(file, schema.QuestionFile):
        question = _question(file, title, LONE_ID, {})
        problem = Problem([question], _variables(file, ""), file.require, file.params)
        quiz = Quiz(title, [problem], rules=rules, is_single=True)
    elif isinstance(file, schema.ProblemFile):
        quiz = Quiz(title, [_problem(file, "", "", {})], rules=rules)
    else:
        quiz = Quiz(title, _problems(file), file.text, file.tests, rules, pools=file.pools)

    figures = {} if isinstance(file, schema.QuestionFile) else file.figures
    addresses = {name: as_address(name, encoded) for name, encoded in figures.items()}
    quiz = replace(quiz, figures=addresses, source=text)

    _check_questions(quiz)
    _check_pools(quiz)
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


def validated(data: Json, source: str = "") -> schema.AnyFile:
    if data.get("format", schema.FORMAT) != schema.FORMAT:
        raise FileError(f"it has format {data['format']!r}; this release reads {schema.FORMAT}.")
    try:
        return schema.kind_of(data).model_validate(data)
    except ValidationError as error:
        fault = error.errors()[0]
        words = _where(fault["loc"], data) + _words(fault)
        # A key that cannot stand in a table is the table's fault, and the first that it names.
        line = line_of(source, (*fault["loc"], *re.findall("`(.*?)`", words)[:1]))
        message = f"{words} [line {line}]" if line else words
        raise SchemaError(message, fault["loc"], _words(fault)) from None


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
    shared = overlaid({"allow_label": True, "full_language": True}, file.params)
    problems = []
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
        solution=table.solution,
        clues=table.clues,
        pool=table.pool if isinstance(table, schema.ProblemTable) else "",
    )


def _question(table: schema.PlainQuestion, name: str, identity: str, shared: Json) -> QuizQuestion:
    params = overlaid(shared, table.params)
    if not isinstance(params.get("variables"), dict | None):
        raise FileError(f"Question {name}: `variables` must be a table.")
    placement = Placement(tuple(table.column), table.input, tuple(table.parts), table.shown)
    if params.get("full_language") and params.get("match") in ("unordered", "span"):
        params = overlaid({"any_shape": True}, params)
    question = QuizQuestion(
        name, table.answer, params, table.points, table.text, table.tests, placement, identity
    )
    return _in_a_quiz(question, table) if isinstance(table, schema.QuestionTable) else question


def _in_a_quiz(question: QuizQuestion, table: schema.QuestionTable) -> QuizQuestion:
    """With the keys that mean nothing in a question file."""
    params = dict(question.params)
    cases = params["cases"] if isinstance(params.get("cases"), list) else []
    has_conditions = any(isinstance(case, dict) and case.get("when") for case in cases)
    if "answer" not in table.model_fields_set and not has_conditions:
        raise FileError(f"Question {question.name}: there is no `answer`.")
    if table.choices:
        params["choices"] = table.choices
    if table.follow_through:
        answer = table.answer if table.follow_through is True else table.follow_through
        params["cases"] = [*cases, {"answer": answer, **_FOLLOW_THROUGH}]
    return replace(
        question,
        params=params,
        solution=table.solution,
        clues=table.clues,
        labels=table.label,
        shuffles=table.shuffle,
        follow_through=table.follow_through,
    )


def _check_pools(quiz: Quiz) -> None:
    for pool, count in quiz.pools.items():
        size = len(quiz.pool_members.get(pool, ()))
        if count > size:
            raise FileError(f"`pools` takes {count} from `{pool}`, which has {size} problems.")

    for pool, (first, *others) in quiz.pool_members.items():
        for problem in others:
            if problem.points != first.points:
                raise FileError(
                    f"{problem.where}it is worth {problem.points:g}, but {first.name} is worth "
                    f"{first.points:g}. All of the pool `{pool}` must be the same."
                )


def _check_questions(quiz: Quiz) -> None:
    if not quiz.out_of:
        raise FileError("`points` must be a positive number for at least one question.")
    if len(quiz.questions) > schema.MOST_QUESTIONS:
        raise FileError(f"`questions` is over the limit of {schema.MOST_QUESTIONS}.")
    _check_distinct("Question", "name", ((each.name, each.name) for each in quiz.questions))
    _check_distinct("Question", "id", ((each.name, each.id) for each in quiz.questions))


def _check_distinct(word: str, key: str, named_values: Iterable[tuple[str, str]]) -> None:
    seen = set()
    for name, value in named_values:
        if value in seen:
            raise FileError(f"{word} {name}: `{key}` must be its own.")
        seen.add(value)


def _variables(table: schema.Drawing, problem: str) -> dict[str, Variable]:
    found = [_variable(full_name(problem, name), given) for name, given in table.variables.items()]
    return {variable.name: variable for variable in found}


def _variable(name: str, given: Any) -> Variable:
    if not isinstance(given, schema.VariableTable):
        return Variable(name, value=given)
    choices: Sequence[Any] = given.choose
    if given.first is not None and given.to is not None:
        choices = numbers_from(given.first, given.to, given.step)
    pattern = None if given.pattern is None else re.compile(given.pattern)
    return Variable(name, choices=choices, column=given.column, pattern=pattern)
