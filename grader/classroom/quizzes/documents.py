"""A quiz file as data that can be changed, and written back with its comments."""

import json
from contextlib import suppress
from copy import deepcopy

from grader.classroom.quizzes.files import parse_document
from grader.classroom.quizzes.kinds import KINDS, as_kind, moves
from grader.classroom.quizzes.rewriting import rewritten
from grader.classroom.quizzes.schema import QuizFile, RuleKeys, kind_of
from grader.errors import FileError
from grader.syntax.jsonio import Json


class Document:
    def __init__(self, source: str) -> None:
        """Raises FileError."""
        self.source = source
        self._original = parse_document(source)
        self.data = deepcopy(self._original)

    @property
    def problems(self) -> list[Json]:
        """A file with no problems is its own one problem."""
        return list(self.data["problems"]) if kind_of(self.data) is QuizFile else [self.data]

    @property
    def questions(self) -> list[Json]:
        return [question for problem in self.problems for question in questions_in(problem)]

    def problem_of(self, question: Json) -> Json:
        for problem in self.problems:
            if any(each is question for each in questions_in(problem)):
                return problem
        raise LookupError("The question is not this document's.")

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
        own: list[Json] = params.setdefault("cases", list(shared or ()))
        return own

    def text(self) -> str:
        if self.data == self._original:
            return self.source
        if not self.source.lstrip().startswith("{"):
            # TOML cannot hold all that JSON can, such as a null.
            with suppress(ValueError, TypeError, FileError):
                text = self._as_toml()
                if parse_document(text) == self.data:
                    return text
        return json.dumps(self.data, indent=2, ensure_ascii=False, default=str)

    def _as_toml(self) -> str:
        source = self.source.rstrip("\x1a").replace("\r\n", "\n").replace("\r", "\n")
        was = kind_of(self._original)
        now = kind_of(self.data)
        if not self._original or KINDS.index(now) < KINDS.index(was):
            return rewritten("", {}, self.data, {})
        return rewritten(source, as_kind(self._original, now), self.data, moves(was, now))


def questions_in(problem: Json) -> list[Json]:
    """A question file is its own one question."""
    return list(problem.get("questions", [problem]))
