"""A quiz file as data that can be changed, and written back with its comments."""

import json
import secrets
import tomllib
from collections.abc import MutableMapping
from contextlib import suppress
from itertools import count
from typing import Any

import tomlkit

from grader.classroom.quizzes.files import LONE_ID, parse_document
from grader.classroom.quizzes.schema import PlainQuestion, QuizFile, RuleKeys, kind_of
from grader.syntax import jsonio
from grader.syntax.jsonio import Json


class Document:
    def __init__(self, source: str) -> None:
        """Raises FileError."""
        self.source = source
        self.data = parse_document(source)

    @property
    def problems(self) -> list[Json]:
        """A file with no problems is its own one problem."""
        return list(self.data["problems"]) if kind_of(self.data) is QuizFile else [self.data]

    @property
    def questions(self) -> list[Json]:
        return [question for problem in self.problems for question in questions_in(problem)]

    def problem_of(self, question: Json) -> Json:
        return next(p for p in self.problems if any(q is question for q in questions_in(p)))

    def set_rules(self, rules: Json) -> None:
        """In place of any that it has."""
        for key in RuleKeys.key_names():
            self.data.pop(key, None)
        self.data.update(rules)

    def cases(self, question: Json) -> list[Json]:
        """The question's own list. It starts from the one that it would otherwise hide."""
        params = question.setdefault("params", {})
        shared: list[Json] = []
        for table in (self.data, self.problem_of(question)):
            shared = (table.get("params") or {}).get("cases", shared)
        return params.setdefault("cases", list(shared or ()))  # type: ignore[no-any-return]

    def add_question(self, problem: Json) -> None:
        if "questions" not in problem:
            # A question file becomes a quiz, which takes its title.
            keys = (key for key in PlainQuestion.key_names() if key not in ("name", "id", "title"))
            first = {key: problem.pop(key) for key in keys if key in problem}
            problem["questions"] = [{"name": LONE_ID, "id": LONE_ID, **first}]
        questions = problem["questions"]
        taken = {each.get("name", f"Q{n}") for n, each in enumerate(questions, 1)}
        name = next(f"Q{n}" for n in count(len(questions) + 1) if f"Q{n}" not in taken)
        # An id of its own, so that it inherits no work from a question that had its name.
        identity = secrets.token_hex(4)
        questions.append({"name": name, "id": identity, "text": "", "answer": "", "points": 1})

    def remove_question(self, question: Json) -> None:
        problem = self.problem_of(question)
        # Follow-through knows a question by its name, and an unnamed one's is its position.
        for position, each in enumerate(problem["questions"], 1):
            each.setdefault("name", f"Q{position}")
        problem["questions"] = [each for each in problem["questions"] if each is not question]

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


def questions_in(problem: Json) -> list[Json]:
    """A question file is its own one question."""
    return list(problem.get("questions", [problem]))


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
