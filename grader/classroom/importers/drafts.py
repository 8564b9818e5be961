"""A problem as an importer makes it, and a quiz file written from several."""

import re
import unicodedata
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import count
from typing import Any, NamedTuple, TypedDict, TypeVar

import tomlkit

from grader.classroom.quizzes.keys import LONGEST_NAME
from grader.classroom.quizzes.quiz import Draw
from grader.syntax.jsonio import Json

T = TypeVar("T")

_WITH_HEADINGS = ("problems", "questions", "cases", "tests", "variables", "figures")


class LeftOutError(Exception):
    """A question cannot be imported rightly. The text completes "It is left out, as ..."."""


# These three are written out as they stand, with their keys in the order given.


class DraftCase(TypedDict, total=False):
    answer: Any
    when: str
    feedback: str
    mark: float
    params: Json


class DraftTest(TypedDict, total=False):
    variables: Draw
    response: Any
    is_correct: bool
    points: float


class DraftQuestion(TypedDict, total=False):
    name: str
    answer: Any
    # Each with its `value` and `text`, or a formula that gives them.
    choices: list[dict[str, int | str]] | str
    shuffle: bool
    points: float
    solution: str
    params: Json
    tests: list[DraftTest]


@dataclass
class Draft:
    """It is filled in as its source is read. A description has no questions."""

    name: str = ""
    title: str = ""
    text: str = ""
    clues: list[str] = field(default_factory=list)
    solution: str = ""
    params: Json = field(default_factory=dict)
    require: str = ""
    variables: dict[str, int | str] = field(default_factory=dict)
    questions: list[DraftQuestion] = field(default_factory=list)
    tests: list[DraftTest] = field(default_factory=list)

    # By name, in base64.
    figures: dict[str, str] = field(default_factory=dict)
    # What was dropped or changed, for the report.
    notes: list[str] = field(default_factory=list)
    # Its authors and licence, as the source gives them.
    credits: list[str] = field(default_factory=list)
    # Whether `check` has passed it as it stands.
    is_checked: bool = False
    # Whether a part that asks something is left out.
    lacks_a_part: bool = False

    def as_table(self) -> Json:
        """The problem, as a quiz file has it."""
        table = {
            "name": self.name,
            "title": self.title,
            "text": self.text,
            "clues": self.clues,
            "solution": self.solution,
            "params": self.params,
            "require": self.require,
            "variables": self.variables,
            "questions": [without_blanks(question) for question in self.questions],
            "tests": self.tests,
        }
        return without_blanks(table)


class Pending(NamedTuple):
    """A question that has been found, and is yet to be translated."""

    title: str
    # It takes the problem's name, and raises LeftOutError.
    make: Callable[[str], Draft]


def without_blanks(table: Mapping[str, T]) -> dict[str, T]:
    return {key: value for key, value in table.items() if value not in (None, "", [], {})}


def numbered_choices(texts: Iterable[str]) -> list[dict[str, int | str]]:
    return [{"value": number, "text": text or "(blank)"} for number, text in enumerate(texts, 1)]


def as_quiz_file(title: str, drafts: Iterable[Draft], text: str = "") -> str:
    problems = []
    comments = []
    figures: dict[str, str] = {}
    for draft in drafts:
        problems.append(draft.as_table())
        figures |= draft.figures
        comments += [f"# {' '.join(_printable(line).split())}\n" for line in draft.credits]

    quiz = {
        "title": title,
        "text": text,
        "params": {"strict_syntax": False},
        "problems": problems,
        "figures": figures,
    }
    return "".join(dict.fromkeys(comments)) + "".join(_lines(without_blanks(quiz), ()))


def name_from(title: str, taken: Collection[str]) -> str:
    words = re.findall(r"[^\W_]+", unicodedata.normalize("NFC", title).lower())
    stem = "_".join(words)[: LONGEST_NAME - 5].strip("_") or "problem"
    names = (f"{stem}_{number}" if number > 1 else stem for number in count(1))
    return next(name for name in names if name not in taken)


def _printable(text: str) -> str:
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f\ud800-\udfff]", "", text)


def _lines(table: Json, path: tuple[str, ...]) -> Iterator[str]:
    """As a person would lay it out: LaTeX with no doubled backslashes, and few headings."""
    has_headings = path[-1:] not in (("tests",), ("variables",))
    later = {}
    for key, value in table.items():
        if key == "params" and isinstance(value, dict) and "cases" in value:
            later["params.cases"] = value["cases"]
            for name, setting in value.items():
                if name != "cases":
                    yield f"params.{name} = {_written(setting)}\n"
        elif key in _WITH_HEADINGS and has_headings:
            later[key] = value
        else:
            yield f"{_pair(key, value)}\n"

    for key, value in later.items():
        heading = ".".join((*path, key))
        if isinstance(value, list):
            for entry in value:
                yield f"\n[[{heading}]]\n"
                yield from _lines(entry, (*path, key))
        else:
            yield f"\n[{heading}]\n"
            yield from _lines(value, (*path, key))


def _pair(key: str, value: Any) -> str:
    return f"{tomlkit.key(key).as_string()} = {_written(value)}"


def _written(value: Any) -> str:
    if isinstance(value, dict):
        pairs = (_pair(key, each) for key, each in value.items())
        return f"{{ {', '.join(pairs)} }}" if value else "{}"
    if isinstance(value, list):
        return f"[{', '.join(map(_written, value))}]"
    if not isinstance(value, str):
        return str(tomlkit.item(value).as_string())
    value = _printable(value)
    if re.search(r'[\\"\n]', value) and "'''" not in value and not value.endswith("'"):
        is_long = "\n" in value or "'" in value
        return f"'''\n{value}'''" if is_long else f"'{value}'"
    return tomlkit.string(value).as_string()
