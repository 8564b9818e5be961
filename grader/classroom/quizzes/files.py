"""Quiz and question files, in TOML or JSON. They are data: nothing in one is run."""

import re
import tomllib
from collections.abc import Collection
from dataclasses import replace
from datetime import UTC, date, datetime, time
from pathlib import Path
from typing import Any, NoReturn

from grader.classroom.decoding import read_file
from grader.classroom.quizzes.names import link
from grader.classroom.quizzes.quiz import (
    RIGHT_ANSWER,
    Placement,
    Quiz,
    QuizQuestion,
    Rules,
    Variable,
)
from grader.errors import FileError, GraderError
from grader.limits import Limits
from grader.question.params import KNOWN, overlaid
from grader.question.values import did_you_mean, number
from grader.question.variables import MOST_VARIABLES, is_usable_name
from grader.syntax import jsonio
from grader.syntax.jsonio import Json

FORMAT = 1
MOST_QUESTIONS = 100
_LONGEST_TEXT = 20_000
_RULE_KEYS = ("attempts", "counts", "new_numbers", "closes", "results")
_QUIZ_KEYS = (
    "title",
    "text",
    "format",
    "variables",
    "require",
    "params",
    "questions",
    "tests",
    *_RULE_KEYS,
)
QUESTION_KEYS = (
    "name",
    "title",
    "text",
    "answer",
    "params",
    "points",
    "tests",
    "column",
    "input",
    "parts",
    "shown",
)
# Question files may have keys of their owners', and these were always refused inside `params`.
_RELEASED_KEYS = ("answer", "params", "title", "points", "tests", "format")
_TOML_ADVICE = "In TOML, a line belongs to the heading above it."


def load_quiz(path: Path, limits: Limits) -> Quiz:
    text = read_file(path, 4 * limits.request_bytes).text
    try:
        return read_quiz(text, limits, path.stem)
    except FileError as error:
        raise FileError(f"{path}: {error}") from None


def read_quiz(text: str, limits: Limits, title: str = "Quiz") -> Quiz:
    """Raises FileError, naming the question and the key."""
    data = parse_document(text)
    if data.get("format", FORMAT) != FORMAT:
        _fail("", f"it has format {data['format']!r}; this release reads {FORMAT}")
    title = str(data.get("title") or title).strip()
    is_single = "questions" not in data
    _check_keys(data, (*_QUIZ_KEYS, *QUESTION_KEYS) if is_single else _QUIZ_KEYS, "", is_single)
    params = _params(data, "")
    if is_single:
        questions = [_question(data | {"name": title}, {}, "")]
    else:
        questions = _questions(data["questions"], params)
    variables = _typed(data, "variables", dict, "a table", "") or {}
    if len(variables) > MOST_VARIABLES:
        _fail("", f"`variables` is over the limit of {MOST_VARIABLES}")
    require = data.get("require") or []
    require = [require] if isinstance(require, str) else require
    if not isinstance(require, list) or not all(isinstance(each, str) for each in require):
        _fail("", '`require` must be a list of conditions, such as ["a != b"]')
    quiz = Quiz(
        title=title,
        questions=questions,
        variables={name: _variable(name, value) for name, value in variables.items()},
        require=require,
        params=params,
        text="" if is_single else _text(data, "text", ""),
        tests=() if is_single else _tests(data, ""),
        rules=_rules(data),
        is_single=is_single,
    )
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


def _fail(where: str, fault: str, advice: str = "") -> NoReturn:
    raise FileError(f"{where}{fault}.{advice}")


def _check_keys(table: Json, allowed: Collection[str], where: str, lenient: bool = False) -> None:
    # A parameter left outside [params] would be ignored, and the class mismarked.
    for key in (key for key in table if key not in allowed):
        if key in KNOWN:
            _fail(where, f"`{key}` is a parameter, and belongs under `params`")
        advice = did_you_mean(key, {*(_RELEASED_KEYS if lenient else allowed), *KNOWN})
        if advice or not lenient:
            _fail(where, f"`{key}` is not a key that can stand here", advice or f" {_TOML_ADVICE}")


def _typed(table: Json, key: str, kind: Any, words: str, where: str) -> Any:
    value = table.get(key)
    if value is not None and not isinstance(value, kind):
        _fail(where, f"`{key}` must be {words}")
    return value


def _text(table: Json, key: str, where: str) -> str:
    text = str(_typed(table, key, str | int | float, "text", where) or "")
    if len(text) > _LONGEST_TEXT:
        _fail(where, f"`{key}` is over the limit of {_LONGEST_TEXT:,} characters")
    return text


def _params(table: Json, where: str) -> Json:
    params: Json = _typed(table, "params", dict, "a table of parameters", where) or {}
    for key in (*_RELEASED_KEYS, "require", "column", "shown", *_RULE_KEYS):
        if key in params:
            _fail(where, f"`{key}` is inside `params`. In TOML, put it above that heading")
    cases = params.get("cases")
    for case in cases if isinstance(cases, list) else ():
        _check_not_stray(case, where)
    return params


def _check_not_stray(table: Any, where: str, allowed: Collection[str] = ()) -> None:
    for key in table if isinstance(table, dict) else ():
        if (key in KNOWN or key in ("title", "points", "tests")) and key not in allowed:
            _fail(where, f"`{key}` is inside a case or a test", f" {_TOML_ADVICE}")


def _tests(
    table: Json, where: str, allowed: Collection[str] = ("variables", "points")
) -> list[Json]:
    tests = table.get("tests") or []
    if not isinstance(tests, list) or not all(
        isinstance(t, dict) and "response" in t for t in tests
    ):
        _fail(where, "`tests` must be a list of tables, each with a `response`")
    for test in tests:
        _check_not_stray(test, where, allowed)
        _typed(test, "variables", dict, "a table", where)
    return tests


def _questions(tables: Any, shared: Json) -> list[QuizQuestion]:
    if not isinstance(tables, list) or not tables or not all(isinstance(t, dict) for t in tables):
        _fail("", "`questions` must be a list of tables, as [[questions]] makes")
    if len(tables) > MOST_QUESTIONS:
        _fail("", f"`questions` is over the limit of {MOST_QUESTIONS}")
    questions: dict[str, QuizQuestion] = {}
    for position, table in enumerate(tables, 1):
        name = _text(table, "name", f"Question {position}: ").strip() or f"Q{position}"
        where = f"Question {name[:40]}: "
        if name in questions or len(name) > 40:
            _fail(where, "`name` must be its own, and at most 40 characters")
        _check_keys(table, QUESTION_KEYS, where)
        questions[name] = _question(table | {"name": name}, shared, where)
    return list(questions.values())


def _question(table: Json, shared: Json, where: str) -> QuizQuestion:
    params = overlaid(shared, _params(table, where))
    _typed(params, "variables", dict, "a table", where)
    if "answer" not in table:
        _fail(where, "there is no `answer`")
    points = 1 if table.get("points") is None else number(table["points"])
    if points is None or not 0 < points <= 10**6:
        _fail(where, "`points` must be a positive number")
    columns = table.get("column", [])
    parts = _typed(table, "parts", list, "a list of numbers", where) or []
    if not all(type(part) is int and part > 0 for part in parts):
        _fail(where, "`parts` must be a list of numbers, counted from 1")
    placement = Placement(
        tuple(map(str, columns if isinstance(columns, list) else [columns])),
        _text(table, "input", where),
        tuple(parts),
        _text(table, "shown", where),
    )
    text, tests = _text(table, "text", where), _tests(table, where, ["variables"])
    return QuizQuestion(
        table["name"], table["answer"], params, float(points), text, tests, placement
    )


def _variable(name: str, given: Any) -> Variable:
    where = f"Variable {name[:40]}: "
    if not is_usable_name(name) or name == RIGHT_ANSWER:
        _fail(where, "that cannot be a variable's name", f" {_TOML_ADVICE}")
    if not isinstance(given, dict):
        if name in ("require", "title") or not isinstance(given, str | int | float | list):
            _fail(
                where, "it must be a number, an expression, an array or a table", f" {_TOML_ADVICE}"
            )
        return Variable(name, value=given)
    _check_keys(given, ("from", "to", "step", "choose", "column", "pattern"), where)
    variable = Variable(name, choices=_choices(given, where), column=_text(given, "column", where))
    if "pattern" in given:
        try:
            variable = replace(variable, pattern=re.compile(_text(given, "pattern", where)))
        except (re.error, RecursionError, OverflowError) as error:
            _fail(where, f"`pattern` is not a regular expression: {error}")
    if not (variable.choices or variable.column or variable.pattern):
        _fail(where, "it needs `from` and `to`, `choose`, `column` or `pattern`")
    return variable


def _choices(given: Json, where: str) -> range | list[Any]:
    if given.keys().isdisjoint(("from", "to", "step")):
        return _typed(given, "choose", list, "a list", where) or []
    first, last, step = given.get("from"), given.get("to"), given.get("step", 1)
    if (
        not all(type(n) is int and abs(n) <= 10**15 for n in (first, last, step))
        or "choose" in given
    ):
        _fail(where, "`from`, `to` and `step` must be whole numbers, with no `choose`")
    if step < 1 or given["to"] < given["from"]:
        _fail(where, "`to` must not be below `from`, and `step` must be positive")
    return range(given["from"], given["to"] + 1, step)


def _rules(data: Json) -> Rules:
    for key, allowed in (
        ("counts", ("best", "first", "last")),
        ("results", ("at_once", "after_close")),
    ):
        if data.get(key, allowed[0]) not in allowed:
            _fail("", f"`{key}` must be one of {', '.join(allowed)}")
    if type(attempts := data.get("attempts", 0)) is not int or attempts < 0:
        _fail("", "`attempts` must be a whole number, or 0 for no limit")
    rules = Rules(
        attempts,
        data.get("counts", "best"),
        bool(_typed(data, "new_numbers", bool, "true or false", "")),
        _moment(data["closes"]) if data.get("closes") else None,
        data.get("results", "at_once"),
    )
    if rules.results == "after_close" and not rules.closes:
        _fail("", "`results` after_close needs `closes`")
    return rules


def _moment(value: Any) -> datetime:
    """A time with no zone is in UTC, and a date alone lasts to its end."""
    try:
        if isinstance(value, str):
            value = (date if len(value) == 10 else datetime).fromisoformat(value)
        moment = value if isinstance(value, datetime) else datetime.combine(value, time(23, 59, 59))
        return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).astimezone(UTC)
    except (TypeError, ValueError, OverflowError):
        _fail("", "`closes` must be a time, such as 2027-03-02T17:00:00+01:00")
