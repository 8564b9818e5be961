"""The lists of a quiz file whose entries the editor shows in rows."""

import re
from itertools import count
from typing import Any

from grader.syntax.jsonio import Json
from tasks.course.editing.parts import RowKind

# A table has each name once. This marks a second use, as a name that no variable can have.
_AGAIN = re.compile(r"#\d+$")
FROM_EXPORT = ("column", "pattern")


def typed_name(key: str) -> str:
    return _AGAIN.sub("", key)


def _variable_as_table(entry: tuple[str, Any]) -> Json:
    key, value = entry
    if not isinstance(value, dict):
        return {"name": typed_name(key), "value": value}
    export = {name: value[name] for name in value if name in FROM_EXPORT}
    drawing = {name: value[name] for name in value if name not in FROM_EXPORT}
    return {"name": typed_name(key), "value": drawing or None} | export


def _variable_from_table(row: Json) -> tuple[str, Any]:
    name = row.get("name", "")
    value = row.get("value")
    export = {key: row[key] for key in FROM_EXPORT if key in row}
    if not export:
        return name, "" if value is None else value
    if isinstance(value, dict):
        return name, value | export
    drawing = {"choose": [value]} if value else {}
    return name, drawing | export


def _variables_in(table: Any) -> list[tuple[str, Any]]:
    return list(table.items()) if isinstance(table, dict) else []


def _variables_of(entries: list[tuple[str, Any]]) -> Json:
    table: Json = {}
    for key, value in entries:
        name = typed_name(key)
        spellings = (f"{name}#{n}" if n > 1 else name for n in count(1))
        table[next(each for each in spellings if each not in table)] = value
    return table


def _clue_as_table(clue: Any) -> Json:
    return {"text": clue}


def _clue_from_table(row: Json) -> Any:
    return row.get("text", "")


def _choices_in(choices: Any) -> list[Any]:
    return choices if isinstance(choices, list) else []


def _choice_as_table(choice: Any) -> Json:
    return choice if isinstance(choice, dict) else {"value": choice}


def _choice_from_table(row: Json) -> Any:
    return row if row.keys() - {"value"} else row.get("value", "")


def _property_as_table(entry: Any) -> Json:
    return entry if isinstance(entry, dict) else {"holds": entry}


def _table(entry: Any) -> Json:
    return entry if isinstance(entry, dict) else {}


def _test_from_table(row: Json) -> Json:
    return {"response": ""} | row


VARIABLES = RowKind(
    "variable", _variable_as_table, _variable_from_table, _variables_in, _variables_of, False
)
CLUES = RowKind("clue", _clue_as_table, _clue_from_table)
CHOICES = RowKind("choice", _choice_as_table, _choice_from_table, _choices_in)
CASES = RowKind("case", _table)
PROPERTIES = RowKind("property", _property_as_table, is_ordered=False)
TESTS = RowKind("test", _table, _test_from_table, is_ordered=False)
