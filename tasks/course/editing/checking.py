"""A problem's findings, each with its place in the file and in the words of its field."""

import json
import re
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from grader.classroom.quizzes.check import check
from grader.classroom.quizzes.files import SchemaError
from grader.classroom.quizzes.findings import Finding, Severity
from grader.classroom.quizzes.keys import TOML_ADVICE
from grader.classroom.quizzes.lines import KeyPath
from grader.classroom.quizzes.quiz import RIGHT_ANSWER, Quiz
from grader.classroom.quizzes.slips import in_pools
from grader.classroom.quizzes.testing import failed_quiz_tests
from grader.errors import FileError
from grader.syntax.jsonio import Json
from tasks.course.editing.changes import value_in
from tasks.course.editing.fields import labels, own_params
from tasks.course.editing.form import name_of, problems_in
from tasks.course.editing.rows import typed_name
from tasks.course.versions import parsed
from tasks.settings import load_settings

_MOST_REPAIRS = 30
_PLACE = re.compile(r"^(?:(?:Problem|Question|Variable) [^:]*: |(?:Case|Test) \d+: |`\w+`: )+")
_PARAMETER = re.compile(r"The parameter `(\w+)`|`(\w+)` is (?:not a parameter|a share)")
_CODE = re.compile(r"(?:[Tt]he parameter )?`(\w+)`")
_NO_VALUE = "Give it a value, such as `2 to 9`."


def _wrongly_marked(found: re.Match[str]) -> str:
    return f"This test fails: the response is marked {'right' if found[1] == 'true' else 'wrong'}."


_FOR_A_FILE: dict[str, str | Callable[[re.Match[str]], str]] = {
    re.escape(TOML_ADVICE): "",
    r" \[line \d+\]": "",
    r"`\{ from = (\S+), to = (\S+) \}`": r"`\1 to \2`",
    r"Put it beside the quiz file, or upload the two in a zip": "Add it under Figures",
    # The numbers have nothing to do with these.
    r"((?:has no|needs|must be|is unreadable)\b.*) \(With .*\)$": r"\1",
    # Whatever uses a faulty variable reports it.
    r"^.*?The parameter (?=`variables`)": "",
    r"`variables` has an unreadable `[^`]*`": "It is unreadable",
    r"`variables` has ": "There is ",
    r"^it can never match, as it equals the answer": "This case equals the answer, so remove it",
    r"^The case has no `feedback`": "Type what to say to the student",
    r"^`is_correct` is (\w+), but should be \w+\.": _wrongly_marked,
    r"^there is no `answer`": "Give the answer",
    r"^it expects nothing\. Add `is_correct`": "Say whether it is correct",
    r"^`from`, `to` and `step` must be.*|^it needs `from` and `to`.*": _NO_VALUE,
    r"^`to` must not be below `from`, and `step`": "Put the smaller number first. The step",
}


class Found(NamedTuple):
    severity: Severity
    # Code stands between backticks.
    words: str
    path: KeyPath


@dataclass
class Checked:
    """One problem, as a quiz of its own. Whatever cannot be read is left out of it."""

    data: Json
    findings: list[Found] = field(default_factory=list)
    # The positions of the questions that have only their text left.
    broken: set[int] = field(default_factory=set)
    is_sound: bool = True

    @property
    def source(self) -> str:
        return json.dumps(self.data, default=str)

    @property
    def root(self) -> KeyPath:
        return ("problems", 0) if "problems" in self.data else ()

    @property
    def problem(self) -> Json:
        return problems_in(self.data)[0]

    def leave_out(self, path: KeyPath) -> None:
        is_in_problem = path[: len(self.root)] == self.root
        own = path[len(self.root) :] if is_in_problem else ()
        if len(own) > 1 and own[0] == "questions" and isinstance(own[1], int):
            self._break_question(own[1], own)
            return

        self.is_sound = False
        if not own:
            faulty = path[:1]
        elif own[0] == "variables":
            faulty = (*self.root, *own[:2])
        else:
            faulty = (*self.root, own[0])
        *table, key = faulty or ("",)
        if key not in ("problems", "questions"):
            owner = value_in(self.data, tuple(table))
            if isinstance(owner, dict):
                owner.pop(key, None)

    def _break_question(self, position: int, faulty: KeyPath) -> None:
        # Only a name that is at fault goes, since others may follow through from it.
        kept = ("text",) if position in self.broken else ("text", "label", "name", "id")
        question = self.problem["questions"][position]
        left = {key: question[key] for key in kept if key in question and key not in faulty}
        self.problem["questions"][position] = left | {"answer": "0"}
        self.broken.add(position)


def checked(data: Json, position: int, most_draws: int) -> Checked:
    """Its findings have their paths in `data`."""
    alone = deepcopy(data)
    if "problems" in data:
        problem = alone["problems"][position]
        problem["name"] = problem.get("name") or f"P{position + 1}"
        problem.pop("pool", None)
        alone = {key: alone[key] for key in alone if key not in ("tests", "pools")}
        alone["problems"] = [problem]

    found = deepcopy(_checked(json.dumps(alone, default=str), most_draws))
    for k, each in enumerate(found.findings):
        if each.path[:2] == ("problems", 0):
            found.findings[k] = each._replace(path=("problems", position, *each.path[2:]))
    return found


@lru_cache(maxsize=32)
def _checked(source: str, most_draws: int) -> Checked:
    original = json.loads(source)
    found = Checked(json.loads(source))
    for fault in _slips_of_the_form(found):
        found.findings.append(fault)
        found.leave_out(fault.path)
    # Alone, a problem that is worth nothing would be no quiz.
    if all(question.get("points") == 0 for question in found.problem["questions"]):
        found.problem["questions"][0]["points"] = 1
        found.is_sound = "problems" in found.data

    quiz = _repaired(found)
    if quiz is None:
        return _tidied(found, original)

    if found.is_sound:
        left_out = [(*found.root, "questions", k) for k in found.broken]
        for each in check(quiz, load_settings().limits, most_draws):
            is_of_a_test = "tests" in each.path and left_out
            if each.path[: len(found.root) + 2] not in left_out and not is_of_a_test:
                path = _finer(each, original, found.root)
                found.findings.append(Found(each.severity, each.message, path))
    if any(RIGHT_ANSWER in question.uses for question in quiz.questions):
        words = f"`{RIGHT_ANSWER}` comes from an export, and there is none here."
        found.findings.append(Found(Severity.ERROR, words, found.root))
    return _tidied(found, original)


def _repaired(found: Checked) -> Quiz | None:
    """Notes and leaves out one fault after another, until the rest can be read."""
    for _ in range(_MOST_REPAIRS):
        try:
            return parsed(found.source)
        except FileError as error:
            path = _place_of(error, found)
            found.findings.append(Found(Severity.ERROR, _words_of(error), path))
            found.leave_out(path)
    return None


def _words_of(error: FileError) -> str:
    return error.words if isinstance(error, SchemaError) else str(error)


def _slips_of_the_form(found: Checked) -> list[Found]:
    slips = []
    variables = found.problem.get("variables")
    for key in variables if isinstance(variables, dict) else ():
        path = (*found.root, "variables", key)
        name = typed_name(key)
        if not name:
            slips.append(Found(Severity.ERROR, "Give this variable a name.", path))
        elif name != key:
            slips.append(
                Found(Severity.ERROR, f"Another variable is called `{name}`. Rename one.", path)
            )
        elif found.problem["variables"][key] == "":
            slips.append(Found(Severity.ERROR, _NO_VALUE, path))
    for k, question in enumerate(found.problem["questions"]):
        if question.get("answer") == "":
            slips.append(
                Found(Severity.ERROR, "Give the answer.", (*found.root, "questions", k, "answer"))
            )
    return slips


def _place_of(error: FileError, found: Checked) -> KeyPath:
    message = str(error)
    problem = found.problem
    if isinstance(error, SchemaError):
        # A key that cannot stand in a table is reported as that table's fault.
        table = _table_at(found.data, error.path)
        named = [key for key in re.findall("`(.*?)`", error.words)[:1] if key in table]
        return (*error.path, *named) if "variables" not in error.path else error.path

    prefix = f"{problem['name']}." if found.root else ""
    key = next(iter(re.findall(r"`(\w+)`", message)), "")
    for k in reversed(range(len(problem["questions"]))):
        if message.startswith(f"Question {prefix}{name_of(problem['questions'], k)}: "):
            keys = ("params", "cases") if "a case or property" in message else (key,)
            return (*found.root, "questions", k, *keys)
    for name in problem.get("variables") or ():
        if (
            message.startswith(f"Variable {prefix}{name}: ")
            or f"cycle: `{prefix}{name}`" in message
        ):
            return (*found.root, "variables", name)
    return ("figures",) if message.startswith("The figure") else (*found.root, key)


def _table_at(data: Json, path: KeyPath) -> Collection[str]:
    with suppress(LookupError, TypeError):
        table = value_in(data, path)
        if isinstance(table, dict):
            return table
    return ()


def _finer(finding: Finding, data: Json, root: KeyPath) -> KeyPath:
    """A parameter's finding belongs to the field that sets it, which may be further out."""
    if not (named := _PARAMETER.search(finding.message)):
        return finding.path
    name = named[1] or named[2]
    path = finding.path
    for length in range(len(path), -1, -1):
        table = path[:length]
        with suppress(LookupError, TypeError, AttributeError):
            if name in own_params(value_in(data, table)):
                return (*table, "params", name)
    return path if len(path) > len(root) + 1 else (*root, "params")


def _tidied(found: Checked, original: Json) -> Checked:
    problem = problems_in(original)[0]
    seen: dict[tuple[KeyPath, str], Found] = {}
    for each in found.findings:
        words = in_field_words(each.words, problem)
        # The same fault, met in another draw.
        fault = words.partition(" (With ")[0].rstrip(".")
        seen.setdefault((each.path, fault), each._replace(words=words))
    found.findings = list(seen.values())
    return found


def in_field_words(message: str, problem: Json) -> str:
    words = _PLACE.sub("", message)
    if name := problem.get("name"):
        words = re.sub(rf"(?<![\w.]){re.escape(str(name))}\.(?=\w)", "", words)
    for pattern, plain in _FOR_A_FILE.items():
        words = re.sub(pattern, plain, words)
    words = re.sub(r"\bcase (\d+)", lambda found: f"case {int(found[1]) + 1}", words)
    words = re.sub(
        r"(?<=`matched_case` is )(\w+)(, but should be )(\w+)",
        lambda found: f"{_case_number(found[1])}{found[2]}{_case_number(found[3])}",
        words,
    )

    variables = problem.get("variables")
    in_formulas = {"response", *variables} if isinstance(variables, dict) else {"response"}
    known = {key: f"“{label}”" for key, label in labels().items() if key not in in_formulas}
    words = _CODE.sub(lambda found: known.get(found[1], found[0]), words).strip()
    return words[:1].upper() + words[1:]


def _case_number(text: str) -> str:
    return str(int(text) + 1) if text.isdigit() else "none"


def across_problems(data: Json, source: str, most_draws: int) -> Iterator[Found]:
    """Those that no one problem shows: of pools, names that repeat, and the quiz's own tests."""
    try:
        quiz = parsed(source)
    except FileError as error:
        if path := _place_in_quiz(error, data):
            yield Found(Severity.ERROR, in_field_words(_words_of(error), {}), path)
        return
    for each in in_pools(quiz):
        position = [problem.name for problem in quiz.problems].index(each.problem)
        yield Found(each.severity, in_field_words(each.message, {}), ("problems", position, "pool"))
    with suppress(FileError):
        for each in failed_quiz_tests(quiz, most_draws, load_settings().limits):
            number = int(re.findall(r"\d+", each.message)[0])
            yield Found(Severity.ERROR, in_field_words(each.message, {}), ("tests", number - 1))


def _place_in_quiz(error: FileError, data: Json) -> KeyPath:
    """Empty if a problem's own check finds it."""
    message = str(error)
    if isinstance(error, SchemaError):
        is_of_quiz = error.path in (("tests",), ("pools",), ("problems",))
        return error.path if is_of_quiz or error.path[2:] == ("pool",) else ()

    key = re.search(r"\bpool\b|name(?=` must be its own)", message)
    for k, problem in reversed(list(enumerate(data.get("problems", ())))):
        if key and message.startswith(f"Problem {problem.get('name') or f'P{k + 1}'}: "):
            return ("problems", k, key[0])
    if re.match("`pools`", message):
        return ("pools",)
    is_general = re.match("`points`|`questions`", message) or "`id` must be its own" in message
    return ("title",) if is_general else ()
