"""The schema and the parameters as the manual has them. `make reference` writes both files."""

import json
import re
import sys
from pathlib import Path

from pydantic import TypeAdapter

from grader.classroom.quizzes import schema
from grader.language.table import FUNCTIONS
from grader.question.params import PARAMETERS, Parameter

_TABLES: dict[str, tuple[type[schema.Table], ...]] = {
    "quiz": (schema.QuizFile,),
    "problem": (schema.ProblemTable,),
    "question": (schema.QuestionTable,),
    "variable": (schema.VariableTable,),
    "case": (schema.CaseTable,),
    "test": (schema.QuestionTest, schema.QuizTest),
}
_KEYS = "| Key | In a | Meaning |\n|---|---|---|\n"
_FUNCTIONS = "| Function | Gives | Example |\n|---|---|---|\n"
_FIRST_GROUPS = ("Drawing", "Logic and text", "Numbers", "Algebra", "Calculus")
_GROUPS = tuple(dict.fromkeys([*_FIRST_GROUPS, *(each.group for each in FUNCTIONS.values())]))
_PARAMETERS = "| Parameter | Value | Default | Meaning |\n|---|---|---|---|\n"


def json_schema() -> str:
    return json.dumps(TypeAdapter(schema.AnyFile).json_schema(), indent=1) + "\n"


def _key_rows() -> str:
    places: dict[tuple[str, str], list[str]] = {}
    for place, tables in _TABLES.items():
        for table in tables:
            for name, field in zip(table.key_names(), table.model_fields.values(), strict=True):
                places.setdefault((name, str(field.description)), []).append(place)
    rows = (
        f"| `{name}` | {', '.join(dict.fromkeys(where))} | {meaning} |\n"
        for (name, meaning), where in places.items()
    )
    return "".join(rows)


def _parameter_row(parameter: Parameter) -> str:
    names = ", ".join(f"`{name}`" for name in parameter.names)
    default = parameter.default
    if isinstance(default, bool):
        default = str(default).lower()
    elif isinstance(default, tuple):
        default = ", ".join(f"`{each}`" for each in default)
    elif isinstance(default, str) and default:
        default = f"`{default}`"
    shown = "" if default is None else default
    return f"| {names} | {parameter.type.label} | {shown} | {parameter.help} |\n"


def _function_rows() -> str:
    rows = []
    for group in _GROUPS:
        rows.append(f"| **{group}** | | |\n")
        members = [each for each in FUNCTIONS.values() if each.group == group]
        for each in members:
            has_result = not each.draws and each.result not in (each.example, "a figure")
            example = f"`{each.example}`" + (f" is `{each.result}`" if has_result else "")
            rows.append(f"| `{each.signature}` | {each.help} | {example} |\n")
    return "".join(rows)


def with_tables(page: str) -> str:
    tables = {
        _KEYS: _key_rows(),
        _FUNCTIONS: _function_rows(),
        _PARAMETERS: "".join(map(_parameter_row, PARAMETERS.values())),
    }
    for header, rows in tables.items():
        before, _, after = page.partition(header)
        page = before + header + rows + re.sub(r"^(?:\|.*\n)*", "", after)
    return page


if __name__ == "__main__":
    docs = Path(sys.argv[1])
    (docs / "quiz.schema.json").write_text(json_schema(), "utf-8")
    reference = docs / "reference.md"
    reference.write_text(with_tables(reference.read_text("utf-8")), "utf-8")
