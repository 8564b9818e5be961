"""Questions, each compiled once. A compiler owns everything that is remembered about them."""

import math
from collections.abc import Hashable, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from grader.errors import GraderError, QuestionError
from grader.limits import PLAIN_GUARD, Guard, Limits
from grader.question.answers import Answer, read_answer
from grader.question.language import Language
from grader.question.memory import Memory
from grader.question.params import QUESTION, READING, REPLY, SCOPES, overlaid, read_params
from grader.question.reading import STOPPED
from grader.question.scheme import Scheme
from grader.question.values import invalid, truth
from grader.syntax import jsonio
from grader.syntax.shapes import Texts, flatten

_MEMORY_CHARACTERS = 2_500_000
_IN_SCHEME = frozenset(name for name, scope in SCOPES.items() if scope is not QUESTION)
_NOT_IN_CASES = frozenset(name for name, scope in SCOPES.items() if scope is REPLY) | {"cases"}


class Case(NamedTuple):
    question: "Question"
    feedback: str
    mark: float | None
    warning: str | None


class Question:
    """An answer with its parameters. Its cells and cases are read when first needed, and kept."""

    __slots__ = ("_answer", "_cases", "case_count", "compiler", "scheme", "source", "texts")

    def __init__(
        self, compiler: "Compiler", source: bytes, answer: Any, params: Mapping[str, Any]
    ) -> None:
        limits = compiler.limits
        self.compiler = compiler
        # `[answer, params]` as JSON, from which any process compiles the same question.
        self.source = source
        self.scheme = compiler.scheme(params)
        cases = params.get("cases") or ()
        if not isinstance(cases, list | tuple):
            raise invalid("cases", "must be a list")
        if len(cases) > limits.cases:
            message = f"There are over the limit of {limits.cases} cases."
            raise QuestionError("limit_exceeded", message)
        self.case_count = len(cases)
        self.texts: Texts = flatten(answer, limits, "answer", QuestionError)
        if not self.texts.cells:
            raise QuestionError("empty_answer", "The answer has no cells.", [])
        self._answer: Answer | None = None
        self._cases: list[Case | GraderError] | None = None

    def answer(self, guard: Guard = PLAIN_GUARD) -> Answer:
        """Raises QuestionError if the answer cannot be used."""
        if self._answer is not None:
            return self._answer
        answer = read_answer(self.texts, self.scheme, guard)
        if all(cell.reading is not STOPPED for cell in answer.cells):
            self._answer = answer
        return answer

    def cases(self) -> Sequence[Case | GraderError]:
        """Each case, or why it cannot be evaluated."""
        if self._cases is None:
            params = jsonio.loads(self.source)[1]
            self._cases = [self._case(case, params) for case in params.get("cases") or ()]
        return self._cases

    def _case(self, case: Any, params: Mapping[str, Any]) -> Case | GraderError:
        try:
            merged = case_params(case, params)
            question = self.compiler.question(case["answer"], merged)
        except GraderError as error:
            return error
        given = case.get("mark")
        mark = truth(given)
        ignored = mark is None and given is not None
        warning = "The case's `mark` must be 0 or 1, so it was ignored." if ignored else None
        return Case(question, case["feedback"], None if mark is None else float(mark), warning)


def case_params(case: Any, params: Mapping[str, Any]) -> dict[str, Any]:
    """The parameters under which a case is matched. Raises an error if the case is malformed."""
    if not isinstance(case, Mapping):
        raise QuestionError("invalid_case", "A case must be an object.")
    for key in ("answer", "feedback"):
        if case.get(key) is None:
            raise QuestionError("invalid_case", f"The case has no `{key}`.")
    if not isinstance(case["feedback"], str):
        raise QuestionError("invalid_case", "The case's `feedback` must be text.")
    own = case.get("params") or {}
    if not isinstance(own, Mapping):
        raise QuestionError("invalid_case", "The case's `params` must be an object.")
    merged = overlaid(params, own)
    return {name: value for name, value in merged.items() if name not in _NOT_IN_CASES}


class Compiler:
    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self.memory = Memory(_MEMORY_CHARACTERS)
        self._questions: dict[Hashable, Question] = {}
        self._schemes: dict[bytes, Scheme] = {}
        self._languages: dict[bytes, Language] = {}

    def question(self, answer: Any, params: Any) -> Question:
        params = {} if params is None else params
        source = jsonio.checked_dumps([answer, params], self.limits)
        # JSON has one null for None, which is unset, and for NaN, which is an error.
        key = (source, repr([answer, params])) if b"null" in source else source
        if (question := self._questions.get(key)) is None:
            question = Question(self, source, answer, params)
            self.memory.keep(self._questions, key, question, len(source))
        return question

    def from_source(self, source: bytes) -> Question:
        if (question := self._questions.get(source)) is None:
            question = Question(self, source, *jsonio.loads(source))
            if b"null" not in source:
                self.memory.keep(self._questions, source, question, len(source))
        return question

    def scheme(self, params: Any) -> Scheme:
        if not isinstance(params, dict | Mapping):
            raise QuestionError("invalid_parameter", "`params` must be an object.")
        picked = {
            name: str(value) if type(value) is float and not math.isfinite(value) else value
            for name, value in params.items()
            if name in _IN_SCHEME
        }
        key = jsonio.dumps(picked)
        if (scheme := self._schemes.get(key)) is None:
            scheme = self.memory.keep(self._schemes, key, self._scheme(key), len(key) + 200)
        return scheme

    def _scheme(self, source: bytes) -> Scheme:
        given = jsonio.loads(source)
        params = read_params(given)
        for name in ("criteria", "physical_quantity", "syntactical_comparison"):
            if getattr(params, name):
                message = f"The parameter `{name}` is not supported, and ignoring it would mismark."
                raise QuestionError("unsupported_parameter", message)
        key = jsonio.dumps({name: given[name] for name in given if SCOPES[name] is READING})
        if (language := self._languages.get(key)) is None:
            language = Language(params, self.limits, self.memory)
            self.memory.keep(self._languages, key, language, len(key) + 500)
        return Scheme.of(params, language)


@lru_cache(maxsize=4)
def compiler_for(limits: Limits) -> Compiler:
    return Compiler(limits)
