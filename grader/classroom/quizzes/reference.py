"""The schema as the manual has it. `make reference` writes both files."""

import json
import re
import sys
from pathlib import Path

from pydantic import TypeAdapter

from grader.classroom.quizzes import schema

_TABLES: dict[str, tuple[type[schema.Table], ...]] = {
    "quiz": (schema.QuizFile,),
    "problem": (schema.ProblemTable,),
    "question": (schema.QuestionTable,),
    "variable": (schema.VariableTable,),
    "case": (schema.CaseTable,),
    "test": (schema.QuestionTest, schema.QuizTest),
}
_HEADER = "| Key | In a | Meaning |\n|---|---|---|\n"


def json_schema() -> str:
    return json.dumps(TypeAdapter(schema.AnyFile).json_schema(), indent=1) + "\n"


def key_table() -> str:
    places: dict[tuple[str, str], list[str]] = {}
    for place, tables in _TABLES.items():
        for table in tables:
            for name, field in zip(table.key_names(), table.model_fields.values(), strict=True):
                places.setdefault((name, str(field.description)), []).append(place)
    rows = (
        f"| `{name}` | {', '.join(dict.fromkeys(where))} | {meaning} |\n"
        for (name, meaning), where in places.items()
    )
    return _HEADER + "".join(rows)


def with_key_table(page: str) -> str:
    return re.sub(rf"{re.escape(_HEADER)}(?:\|.*\n)*", lambda _: key_table(), page)


if __name__ == "__main__":
    docs = Path(sys.argv[1])
    (docs / "quiz.schema.json").write_text(json_schema(), "utf-8")
    reference = docs / "reference.md"
    reference.write_text(with_key_table(reference.read_text("utf-8")), "utf-8")
