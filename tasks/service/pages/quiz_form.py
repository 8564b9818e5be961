"""The editor's form. It changes only what the teacher changed, and keeps all that it hides."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from grader.classroom.quizzes.documents import Document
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
_FORMS = ("expanded", "factored", "single_fraction", "partial_fractions", "lowest_terms", "exact")


def written(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(written, value))}]"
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


_RULES = (
    Key("attempts", "Attempts allowed (empty for any number)", number),
    Key(
        "counts",
        "The attempt that counts",
        choices={"Best": "best", "First": "first", "Last": "last"},
    ),
    Key("new_numbers", "New numbers at each attempt", choices=_YES_NO),
    Key("closes", "Closing time, as in 2027-03-02 17:00+01:00"),
    Key("results", "Results show", choices={"At once": "at_once", "After closing": "after_close"}),
)
_PARAMS = (
    Key("strict_syntax", "Syntax", choices={"Relaxed: 2x, x^2": False, "Strict: 2*x, x**2": True}),
    Key("partial_credit", "Part marks for right cells", choices=_YES_NO),
    Key("hints", "Name common slips", choices=_YES_NO),
    Key("match", "Compare", choices=_MATCHES),
    Key("form", "Required form", choices={f.replace("_", " ").capitalize(): f for f in _FORMS}),
    Key("physical_quantity", "Answers have units", choices=_YES_NO),
    Key("rtol", "Relative tolerance", number),
    Key("atol", "Absolute tolerance", number),
    Key("significant_figures", "Significant figures", number),
    Key("forbidden", "Forbidden functions", _names),
)
_TEXT = Key("text", "Text: Markdown, with $mathematics$ and {@values@}", is_long=True)
_CASE = (
    Key("answer", "If the response is"),
    Key("feedback", "Say"),
    Key("mark", "Share of the points, 0 to 1", number),
)


class Field(NamedTuple):
    name: str
    key: Key
    # Gives the table that holds it, and makes that if asked to.
    table: Callable[[bool], Json]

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
    def holder(make: bool) -> Json:
        if not inner:
            return table
        return table.setdefault(inner, {}) if make else table.get(inner) or {}

    return [Field(f"{prefix}{inner}.{key.name}", key, holder) for key in keys]


@dataclass
class QuestionForm:
    prefix: str
    table: Json
    name: str
    basics: list[Field]
    params: list[Field] = field(init=False)
    cases: list[list[Field]] = field(init=False)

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
        is_flat = not any(isinstance(cell, list) for row in rows for cell in row)
        fits = len({len(row) for row in rows}) == 1 and 0 < len(rows[0]) <= _MOST_ROWS >= len(rows)
        return [list(map(written, row)) for row in rows] if is_flat and fits else None

    def take_answer(self, form: Mapping[str, str]) -> None:
        if (old := self.grid) is None or f"{self.prefix}.rows" not in form:
            return
        height, width = (self._size(form, side) for side in ("rows", "columns"))
        new = [
            [form.get(f"{self.prefix}.{r}.{c}", "") for c in range(width)] for r in range(height)
        ]
        if new == old:
            return
        was = self.table.get("answer")
        if width > 1 or (len(old[0]) == 1 and isinstance(was, list) and isinstance(was[0], list)):
            self.table["answer"] = new
        else:
            self.table["answer"] = [row[0] for row in new] if height > 1 else new[0][0]

    def _size(self, form: Mapping[str, str], side: str) -> int:
        size = number(form.get(f"{self.prefix}.{side}", ""))
        return min(max(size, 1), _MOST_ROWS) if isinstance(size, int) else 1


class QuizForm:
    def __init__(self, document: Document) -> None:
        self.document, data = document, document.data
        self.is_single = "questions" not in data
        title = Key("title", "Title")
        self.basics = _fields("", (title,) if self.is_single else (title, _TEXT), data)
        self.rules = _fields("", _RULES, data)
        self.params = [] if self.is_single else _fields("", _PARAMS, data, "params")
        keys: tuple[Key, ...] = (_TEXT, Key("points", "Points", number))
        self.questions = [
            QuestionForm(
                f"q{k}", table, table.get("name", f"Q{k + 1}"), _fields(f"q{k}", keys, table)
            )
            for k, table in enumerate(document.questions)
        ]

    @property
    def variables(self) -> list[tuple[str, str]]:
        """With an empty row for a new one."""
        given = self.document.data.get("variables") or {}
        return [*((name, _variable_text(value)) for name, value in given.items()), ("", "")]

    def take(self, form: Mapping[str, str]) -> None:
        for each in self._all_fields():
            each.take(form)
        for question in self.questions:
            question.take_answer(form)
        old, new = self.document.data.get("variables") or {}, {}
        for k, (name, shown) in enumerate(self.variables):
            text = form.get(f"variable{k}.value", shown)
            if renamed := form.get(f"variable{k}.name", name).strip():
                is_same = name and text == shown
                new[renamed] = old[name] if is_same else _variable(text.strip(), old.get(name))
        if new != old:
            self.document.data["variables"] = new

    def _all_fields(self) -> Iterator[Field]:
        yield from (*self.basics, *self.rules, *self.params)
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
