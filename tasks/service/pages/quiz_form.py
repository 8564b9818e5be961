"""The editor's form. It changes only what the teacher changed, and keeps all that it hides."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from grader.classroom.quizzes.documents import Document, questions_in
from grader.classroom.quizzes.quiz import full_name
from grader.classroom.quizzes.schema import (
    CaseTable,
    ProblemTable,
    QuestionFile,
    QuestionTable,
    QuizFile,
    Table,
    kind_of,
)
from grader.question.declarations import NAMES
from grader.question.params import FORMS, PARAMETERS
from grader.question.values import FLAG, SHARE
from grader.syntax.brackets import split
from grader.syntax.jsonio import Json

_MOST_ROWS = 12
_YES_NO = {"Yes": True, "No": False}
_MATCHES = {
    "Cell by cell": "entries",
    "Any multiple": "scalar_multiple",
    "In any order": "unordered",
    "Any basis of the same space": "span",
    "By its properties (in the file)": "properties",
}


def written(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(written, value))}]"
    if isinstance(value, dict):  # The ranges of `over`.
        return ", ".join(
            f"{k} = {written(ends).strip('[]').replace(', ', ' to ')}" for k, ends in value.items()
        )
    return "" if value is None else str(value)


def number(text: str) -> Any:
    """Anything else stays text, for the quiz's reader to refuse by name."""
    for kind in (int, float):
        with suppress(ValueError):
            return kind(text.replace(",", "."))
    return text


def _names(text: str) -> list[str]:
    return [name.strip() for name in text.strip("[]").split(",") if name.strip()]


class Key(NamedTuple):
    name: str
    label: str
    read: Callable[[str], Any] = str
    choices: Mapping[str, Any] = {}
    is_long: bool = False


def _keys(table: type[Table], *names: str) -> tuple[Key, ...]:
    """As the schema declares them."""
    keys = []
    for name in names:
        declared = table.model_fields[name]
        is_number = declared.annotation in (float, float | None)
        keys.append(
            Key(
                name,
                str(declared.title),
                number if is_number else str,
                {},
                name in ("text", "solution"),
            )
        )
    return tuple(keys)


def _parameter(name: str, label: str) -> Key:
    """As the library declares it."""
    declared = PARAMETERS[name].type
    if declared is FLAG:
        return Key(name, label, choices=_YES_NO)
    read = {SHARE: number, NAMES: _names}.get(declared, str)
    return Key(name, label, read, {each.capitalize(): each for each in declared.choices})


_PARAMS = (
    Key("strict_syntax", "Syntax", choices={"Relaxed: 2x, x^2": False, "Strict: 2*x, x**2": True}),
    Key("partial_credit", "Part marks for right cells", choices=_YES_NO),
    Key("hints", "Name common slips", choices=_YES_NO),
    Key("match", "Compare", choices=_MATCHES),
    Key("form", "Required form", choices={f.replace("_", " ").capitalize(): f for f in FORMS}),
    Key("physical_quantity", "Answers have units", choices=_YES_NO),
    Key("rtol", "Relative tolerance", number),
    Key("atol", "Absolute tolerance", number),
    Key("significant_figures", "Significant figures", number),
    Key("forbidden", "Forbidden functions", _names),
    _parameter("constants", "Arbitrary constants, such as A, B"),
    _parameter("antiderivative", "Any antiderivative in"),
    _parameter("needs_constant", "It needs its constant"),
    _parameter("needs_modulus", "Its logarithms need a modulus"),
    _parameter("over", "Tolerance over a range, such as t = 0 to 2"),
    _parameter("angle", "Bare angles are in"),
    _parameter("allow_label", "Allow a label, such as y ="),
    _parameter("form_mark", "Share for a right value in the wrong form"),
    _parameter("unit_mark", "Share for the number with no unit"),
)
_CASE = _keys(CaseTable, "answer", "when", "feedback", "mark")


class Field(NamedTuple):
    name: str
    key: Key
    owner: Json
    # The table inside its owner that holds it, if any.
    inner: str = ""

    def table(self, make: bool) -> Json:
        if not self.inner:
            return self.owner
        if make and not self.owner.get(self.inner):
            self.owner[self.inner] = {}
        table: Json | None = self.owner.get(self.inner)
        return {} if table is None else table

    @property
    def shown(self) -> str:
        value = self.table(False).get(self.key.name)
        for label, choice in self.key.choices.items():
            if value is not None and choice == value:
                return label
        return written(value).strip("[]") if self.key.read is _names else written(value)

    def take(self, form: Mapping[str, str]) -> None:
        text = form.get(self.name, self.shown)
        # A browser drops the line breaks from a field of one line.
        if text in (self.shown, self.shown.replace("\n", "")):
            return
        if text.strip():
            self.table(True)[self.key.name] = self.key.choices.get(
                text, self.key.read(text.strip())
            )
        else:
            self.table(True).pop(self.key.name, None)


def _fields(prefix: str, keys: tuple[Key, ...], table: Json, inner: str = "") -> list[Field]:
    return [Field(f"{prefix}{inner}.{key.name}", key, table, inner) for key in keys]


@dataclass
class QuestionForm:
    # Among all the quiz's questions.
    position: int
    table: Json
    name: str
    basics: list[Field]
    params: list[Field] = field(init=False)
    cases: list[list[Field]] = field(init=False)

    @property
    def prefix(self) -> str:
        return f"q{self.position}"

    def __post_init__(self) -> None:
        self.params = _fields(self.prefix, _PARAMS, self.table, "params")
        cases = (self.table.get("params") or {}).get("cases")
        self.cases = [
            _fields(f"{self.prefix}.case{k}", _CASE, case if isinstance(case, dict) else {})
            for k, case in enumerate(cases if isinstance(cases, list) else ())
        ]

    @property
    def grid(self) -> list[list[str]] | None:
        """None for an answer that is no vector or matrix, and is edited in the file."""
        answer = self.table.get("answer", "")
        rows = answer if isinstance(answer, list) else [answer]
        rows = [row if isinstance(row, list) else [row] for row in rows]
        is_flat = not any(isinstance(cell, list | bool) for row in rows for cell in row)
        fits = len({len(row) for row in rows}) == 1 and 0 < len(rows[0]) <= _MOST_ROWS >= len(rows)
        return [list(map(written, row)) for row in rows] if is_flat and fits else None

    def take_answer(self, form: Mapping[str, str]) -> None:
        if (old := self.grid) is None or f"{self.prefix}.rows" not in form:
            return
        height, width = (self._size(form, side) for side in ("rows", "columns"))
        new = [
            [form.get(f"{self.prefix}.{r}.{c}", "") for c in range(width)] for r in range(height)
        ]
        # A browser drops the line breaks from a field of one line.
        if new in (old, [[cell.replace("\n", "") for cell in row] for row in old]):
            return
        was = self.table.get("answer")
        if width > 1 or (len(old[0]) == 1 and isinstance(was, list) and isinstance(was[0], list)):
            self.table["answer"] = new
        else:
            self.table["answer"] = [row[0] for row in new] if height > 1 else new[0][0]

    def _size(self, form: Mapping[str, str], side: str) -> int:
        size = number(form.get(f"{self.prefix}.{side}", ""))
        return min(max(size, 1), _MOST_ROWS) if isinstance(size, int) else 1


@dataclass
class ProblemForm:
    prefix: str
    table: Json
    # Empty in a file with no problems.
    name: str
    basics: list[Field]
    questions: list[QuestionForm]

    @property
    def variables(self) -> list[tuple[str, str]]:
        """With an empty row for a new one."""
        given = self.table.get("variables") or {}
        return [*((name, _variable_text(value)) for name, value in given.items()), ("", "")]

    def take_variables(self, form: Mapping[str, str]) -> None:
        old, new = self.table.get("variables") or {}, {}
        for k, (name, shown) in enumerate(self.variables):
            text = form.get(f"{self.prefix}variable{k}.value", shown)
            if renamed := form.get(f"{self.prefix}variable{k}.name", name).strip():
                is_same = name and text == shown
                new[renamed] = old[name] if is_same else _variable(text.strip(), old.get(name))
        if new != old:
            self.table["variables"] = new


class QuizForm:
    def __init__(self, document: Document) -> None:
        data, kind = document.data, kind_of(document.data)
        self.is_single = kind is QuestionFile
        names = ("title",) if self.is_single else ("title", "text")
        self.basics = _fields("", _keys(kind, *names), data)
        self.params = [] if self.is_single else _fields("", _PARAMS, data, "params")
        self.problems: list[ProblemForm] = []
        for k, table in enumerate(document.problems):
            name = str(table.get("name") or f"P{k + 1}") if kind is QuizFile else ""
            keys = _keys(ProblemTable, "name", "title", "text", "solution") if name else ()
            prefix = f"p{k}." if name else ""
            questions = self._questions(table, name)
            self.problems.append(
                ProblemForm(prefix, table, name, _fields(f"p{k}", keys, table), questions)
            )

    def _questions(self, problem: Json, name: str) -> list[QuestionForm]:
        names = ("text", "points") if self.is_single else ("text", "name", "points")
        keys, before, forms = _keys(QuestionTable, *names), len(self.questions), []
        for k, table in enumerate(questions_in(problem)):
            own = (not self.is_single and table.get("name")) or f"Q{k + 1}"
            fields = _fields(f"q{before + k}", keys, table)
            forms.append(QuestionForm(before + k, table, full_name(name, str(own)), fields))
        return forms

    @property
    def questions(self) -> list[QuestionForm]:
        return [question for problem in self.problems for question in problem.questions]

    def values(self) -> list[object]:
        """All that it shows. A file that is too far from a quiz makes this raise an error."""
        grids = [question.grid for question in self.questions]
        variables = [problem.variables for problem in self.problems]
        return [*(each.shown for each in self._all_fields()), *grids, *variables]

    def take(self, form: Mapping[str, str]) -> None:
        for each in self._all_fields():
            each.take(form)
        for question in self.questions:
            question.take_answer(form)
        for problem in self.problems:
            problem.take_variables(form)

    def _all_fields(self) -> Iterator[Field]:
        yield from (*self.basics, *self.params)
        for problem in self.problems:
            yield from problem.basics
        for question in self.questions:
            yield from (*question.basics, *question.params)
            for case in question.cases:
                yield from case


def _variable_text(value: Any) -> str:
    if not isinstance(value, dict):
        return written(value)
    if "choose" in value:
        return f"one of {written(value['choose'])[1:-1]}"
    step = f" step {value['step']}" if "step" in value else ""
    return f"{value['from']} to {value.get('to')}{step}" if "from" in value else "from an export"


def _variable(text: str, old: Any) -> Any:
    kept = {key: old[key] for key in ("column", "pattern") if isinstance(old, dict) and key in old}
    if span := re.fullmatch(r"(?:from )?(\S+) to (\S+)(?: step (\S+))?", text):
        bounds = zip(("from", "to", "step"), span.groups(), strict=True)
        return {key: number(bound) for key, bound in bounds if bound} | kept
    if text.startswith("one of "):
        choices = (choice.strip() for choice in split(text.removeprefix("one of "), ","))
        return {"choose": [int(c) if re.fullmatch(r"-?\d{1,15}", c) else c for c in choices]} | kept
    return text
