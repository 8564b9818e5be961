"""A problem as an importer makes it, and a quiz file written from several."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import tomlkit

from grader.classroom.quizzes.keys import LONGEST_NAME
from grader.syntax.jsonio import Json

_WITH_HEADINGS = ("problems", "questions", "cases", "tests", "variables", "figures")


class LeftOutError(Exception):
    """A question cannot be imported rightly. The text completes "It is left out, as ..."."""


@dataclass
class Draft:
    # As in a quiz file. A description has only a `text`.
    problem: Json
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


def without_blanks(table: Json) -> Json:
    return {key: value for key, value in table.items() if value not in (None, "", [], {})}


def as_quiz_file(title: str, drafts: Iterable[Draft], text: str = "") -> str:
    problems, comments = [], []
    figures: dict[str, str] = {}
    for draft in drafts:
        problems.append(without_blanks(draft.problem))
        figures |= draft.figures
        comments += [f"# {' '.join(_printable(line).split())}\n" for line in draft.credits]
    data: Json = {"title": title, "text": text, "params": {"strict_syntax": False}}
    data |= {"problems": problems, "figures": figures}
    return "".join(dict.fromkeys(comments)) + "".join(_lines(without_blanks(data), ()))


def name_from(title: str, taken: Iterable[str]) -> str:
    words = re.findall(r"[^\W_]+", unicodedata.normalize("NFC", title).lower())
    stem = "_".join(words)[: LONGEST_NAME - 5].strip("_") or "problem"
    names, number = set(taken), 1
    while (name := f"{stem}_{number}" if number > 1 else stem) in names:
        number += 1
    return name


def _printable(text: str) -> str:
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f\ud800-\udfff]", "", text)


def _lines(table: Json, path: tuple[str, ...]) -> Iterable[str]:
    """As a person would lay it out: LaTeX with no doubled backslashes, and few headings."""
    later = {}
    for key, value in table.items():
        has_cases = key == "params" and "cases" in value
        if has_cases:
            later["params.cases"] = value["cases"]
            value = {name: each for name, each in value.items() if name != "cases"}
        if key in _WITH_HEADINGS and path[-1:] not in (("tests",), ("variables",)):
            later[key] = value
        elif value != {} or not has_cases:
            dotted = value.items() if has_cases else ()
            yield from (f"params.{name} = {_written(each)}\n" for name, each in dotted)
            yield "" if has_cases else f"{tomlkit.key(key).as_string()} = {_written(value)}\n"
    for key, value in later.items():
        heading = ".".join((*path, key))
        for entry in value if isinstance(value, list) else [value]:
            yield f"\n[[{heading}]]\n" if isinstance(value, list) else f"\n[{heading}]\n"
            yield from _lines(entry, (*path, key))


def _written(value: Any) -> str:
    if isinstance(value, dict):
        pairs = (
            f"{tomlkit.key(key).as_string()} = {_written(each)}" for key, each in value.items()
        )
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
