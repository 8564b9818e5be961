"""A quiz file as data that can be changed, and written back with its comments."""

import json
import tomllib
from collections.abc import MutableMapping
from contextlib import suppress
from typing import Any

import tomlkit

from grader.classroom.quizzes.files import parse_document
from grader.classroom.quizzes.schema import QuestionTable
from grader.syntax import jsonio
from grader.syntax.jsonio import Json


class Document:
    def __init__(self, source: str) -> None:
        """Raises FileError."""
        self.source = source
        self.data = parse_document(source)

    @property
    def questions(self) -> list[Json]:
        """A question file is its own one question."""
        return list(self.data.get("questions", [self.data]))

    def cases(self, question: Json) -> list[Json]:
        """The question's own list. It starts from the quiz's, which it would otherwise hide."""
        params = question.setdefault("params", {})
        shared = self.data.get("params", {}).get("cases") or []
        return params.setdefault("cases", list(shared))  # type: ignore[no-any-return]

    def add_question(self) -> None:
        if "questions" not in self.data:
            # Its title becomes the quiz's, and attempts know the question as Q1.
            keys = (key for key in QuestionTable.key_names() if key not in ("name", "id", "title"))
            first = {key: self.data.pop(key) for key in keys if key in self.data}
            self.data["questions"] = [{"name": "Q1", **first}]
        taken = {each.get("name", f"Q{n}") for n, each in enumerate(self.questions, 1)}
        name = next(f"Q{n}" for n in range(len(taken) + 1, 999) if f"Q{n}" not in taken)
        self.data["questions"].append({"name": name, "text": "", "answer": "", "points": 1})

    def remove_question(self, index: int) -> None:
        # Attempts know a question by its name, and an unnamed one's is its position.
        for position, question in enumerate(self.questions, 1):
            question.setdefault("name", f"Q{position}")
        del self.data["questions"][index]

    def text(self) -> str:
        original = parse_document(self.source)
        if self.data == original:
            return self.source
        if self.source.lstrip().startswith("{"):
            return json.dumps(self.data, indent=2, ensure_ascii=False, default=str)
        # Some changes cannot be made in place, and cost the comments but never the meaning.
        with suppress(ValueError, TypeError, LookupError, tomlkit.exceptions.TOMLKitError):
            _update(document := tomlkit.parse(self.source), original, self.data)
            text = tomlkit.dumps(document)
            if tomllib.loads(text, parse_float=jsonio.exact_float) == self.data:
                return text
        return tomlkit.dumps(self.data)


def _update(table: MutableMapping[str, Any], old: Json, new: Json) -> None:
    for key in old.keys() - new.keys():
        del table[key]
    for key, value in new.items():
        before = old.get(key)
        if key in old and value == before:
            continue
        if isinstance(before, dict) and isinstance(value, dict):
            _update(table[key], before, value)
        elif _are_tables(before) and _are_tables(value) and len(value) >= len(old[key]):
            for entry, was, now in zip(table[key], old[key], value, strict=False):
                _update(entry, was, now)
            for added in value[len(old[key]) :]:
                table[key].append(added)
        else:
            table[key] = value


def _are_tables(value: Any) -> bool:
    return bool(value) and isinstance(value, list) and all(isinstance(v, dict) for v in value)
