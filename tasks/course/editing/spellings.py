"""How each kind of value is typed in a field.

Reading never fails. What cannot be understood stays as text, for the check to refuse by name.
"""

import json
import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

from grader.classroom.quizzes.files import parse_document
from grader.classroom.quizzes.rewriting import inline
from grader.errors import FileError
from grader.question.values import number
from grader.syntax import jsonio

_RANGE = re.compile(
    r"(?:from\s+)?(.+?)(?:\s+to\s+|\s*\.\.+\s*)(.+?)(?:,?\s+(?:step|in steps of|by)\s+(.+))?",
    re.IGNORECASE,
)
_ONE_OF = re.compile(r"one of\b:?(.*)", re.IGNORECASE | re.DOTALL)
_NEXT_PAIR = re.compile(r"\n|[,;](?=\s*[\w.]+\s*=)")
_DEEPEST = 20


def as_words(value: Any) -> str:
    if isinstance(value, list):
        return f"[{', '.join(map(as_words, value))}]"
    if isinstance(value, bool):
        return str(value).lower()
    return _as_data(value) if isinstance(value, dict) else str(value)


class Spelling(NamedTuple):
    # Of text that is not blank.
    read: Callable[[str], Any]
    show: Callable[[Any], str] = as_words
    is_long: bool = False
    is_prose: bool = False
    # The only texts that can be chosen.
    options: tuple[str, ...] = ()
    suggestions: tuple[str, ...] = ()


def as_number(text: str) -> Any:
    # A comma before three digits may mark thousands.
    plain = re.sub(r"(?<=\d),(?=\d\d?$)|(?<=\b0),", ".", text.strip()).replace("−", "-")
    if number(plain) is None:
        return text.strip()
    return int(plain) if plain.lstrip("+-").isdigit() else jsonio.exact_float(plain)


def _share(text: str) -> Any:
    top, slash, bottom = text.strip().replace("%", "/100").partition("/")
    over = number(top)
    under = number(bottom)
    if slash and over is not None and under and abs(over) <= abs(under):
        return float(over / under)
    return as_number(text)


def _entries(text: str) -> list[str]:
    """What stands between the commas that are outside all brackets."""
    entries = [""]
    depth = 0
    for character in text:
        depth += (character in "([{") - (character in ")]}")
        if depth < 0:
            return []
        if character == "," and not depth:
            entries.append("")
        else:
            entries[-1] += character
    return [] if depth else [each.strip() for each in entries]


def _array(text: str, read_cell: Callable[[str], Any] = str, depth: int = 0) -> Any:
    text = text.strip()
    is_bracketed = text.startswith("[") and text.endswith("]") and depth < _DEEPEST
    entries = _entries(text[1:-1]) if is_bracketed else []
    # One entry with spaces may be rows, as in [1 2; 3 4].
    if not entries or ";" in text or (len(entries) == 1 and re.search(r"^[^[].*\s", entries[0])):
        return read_cell(text)
    return [_array(each, read_cell, depth + 1) for each in entries]


def _value(text: str) -> Any:
    return _array(text, _exact_number)


def _exact_number(text: str) -> Any:
    """`2.50` stays as text, since its last digit says how precise it is."""
    found = as_number(text)
    return found if str(found) == text else text


def _numbers(text: str) -> Any:
    return _array(text if text.strip().startswith("[") else f"[{text}]", as_number)


def _lines(text: str) -> list[str]:
    return [line.strip() for line in text.split("\n") if line.strip()]


def _show_lines(value: Any) -> str:
    return "\n".join(map(as_words, value)) if isinstance(value, list) else as_words(value)


def _names(text: str) -> list[str]:
    return [name for name in re.split(r"[\s,]+", text.strip("[] ")) if name]


def _show_names(value: Any) -> str:
    return ", ".join(map(as_words, value)) if isinstance(value, list) else as_words(value)


def _table(lines: list[str], read: Callable[[str], Any]) -> Any:
    pairs = [line.partition("=") for line in lines if line.strip()]
    if not all(sign for _, sign, _ in pairs):
        return "\n".join(lines)
    return {name.strip(): read(value.strip()) for name, _, value in pairs}


def _values_by_name(text: str) -> Any:
    return _table(_NEXT_PAIR.split(text), _value)


def _responses_by_name(text: str) -> Any:
    return _table(text.split("\n"), str)


def _show_pairs(value: Any, between: str = ", ") -> str:
    if not isinstance(value, dict):
        return as_words(value)
    return between.join(f"{name} = {as_words(each)}" for name, each in value.items())


def _show_pair_lines(value: Any) -> str:
    return _show_pairs(value, "\n")


def _data(text: str) -> Any:
    for source in (f"value = {text}", f"value = {{{text}}}", f'{{"value": {text}}}'):
        with suppress(FileError, KeyError):
            return parse_document(source)["value"]
    return text


def _as_data(value: Any) -> str:
    with suppress(ValueError, TypeError):
        return value if isinstance(value, str) else inline(value)
    return json.dumps(value, ensure_ascii=False, default=str)


def _symbols(text: str) -> Any:
    return _data(text) if re.search("[=:]", text) else {name: {} for name in _names(text)}


def _show_symbols(value: Any) -> str:
    return (
        ", ".join(value) if isinstance(value, dict) and not any(value.values()) else _as_data(value)
    )


def _assumptions(text: str) -> Any:
    return _values_by_name(text) if "=" in text else text.strip()


def _show_ranges(value: Any) -> str:
    with suppress(AttributeError, TypeError, ValueError):
        return ", ".join(f"{name} = {low} to {high}" for name, (low, high) in value.items())
    return as_words(value)


def _variable(text: str) -> Any:
    text = text.strip()
    if listed := _ONE_OF.fullmatch(text):
        values = [_value(each) for each in _entries(listed[1]) if each]
        return {"choose": values} if values else text
    if '"' in text or not (span := _RANGE.fullmatch(text)):
        return _exact_number(text)
    bounds = [as_number(each) for each in span.groups() if each]
    if any(isinstance(each, str) for each in bounds):
        return f"random({', '.join(map(str, bounds))})"
    return dict(zip(("from", "to", "step"), bounds, strict=False))


def _show_variable(value: Any) -> str:
    match value:
        case {"choose": list(values), **others} if not others:
            return f"one of {_show_names(values)}"
        case {"from": first, "to": last, "step": step, **others} if not others:
            return f"{first} to {last} step {step}"
        case {"from": first, "to": last, **others} if not others:
            return f"{first} to {last}"
    return as_words(value)


def _flag(text: str) -> Any:
    return {"yes": True, "no": False}.get(text.strip().lower(), text)


def _show_flag(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return as_words(value)


def _flag_or_text(text: str) -> Any:
    return {"true": True, "false": False}.get(text.strip().lower(), text.strip())


def _case_number(text: str) -> Any:
    """A file counts cases from 0, and the editor from 1."""
    found = as_number(text)
    if found == "none":
        return False
    return found - 1 if isinstance(found, int) else found


def _show_case_number(value: Any) -> str:
    if value is False:
        return "none"
    return str(value + 1) if type(value) is int else as_words(value)


LINE = Spelling(str, is_prose=True)
PROSE = Spelling(str, is_long=True, is_prose=True)
EXPRESSION = Spelling(str.strip)
ARRAY = Spelling(_array)
NUMBER = Spelling(as_number)
SHARE = Spelling(_share)
NUMBERS = Spelling(_numbers)
LINES = Spelling(_lines, _show_lines, is_long=True)
NAMES = Spelling(_names, _show_names)
VALUES_BY_NAME = Spelling(_values_by_name, _show_pairs)
RESPONSES_BY_NAME = Spelling(_responses_by_name, _show_pair_lines, is_long=True)
DATA = Spelling(_data, _as_data)
SYMBOLS = Spelling(_symbols, _show_symbols)
ASSUMPTIONS = Spelling(_assumptions, _show_pairs)
RANGES = Spelling(str.strip, _show_ranges)
VARIABLE = Spelling(_variable, _show_variable)
FLAG = Spelling(_flag, _show_flag, options=("yes", "no"))
FLAG_OR_TEXT = Spelling(_flag_or_text)
CASE_NUMBER = Spelling(_case_number, _show_case_number)
