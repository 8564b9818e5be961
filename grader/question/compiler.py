"""Questions, each compiled once. A compiler owns everything that is remembered about them."""

import math
from collections.abc import Hashable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

from grader.compare.verdict import TooLargeError
from grader.errors import GraderError, QuestionError, ResponseError
from grader.language.values import Value, cells_of, shape_of
from grader.limits import PLAIN_GUARD, Guard, Limits
from grader.question.answers import (
    Answer,
    answer_of_choices,
    answer_of_words,
    as_array,
    read_answer,
    unknown_answer,
)
from grader.question.cases import read_case
from grader.question.follow_through import response_value, typed_value
from grader.question.formulas import are_formulas
from grader.question.language import Language
from grader.question.memory import Memories, Memory
from grader.question.params import CELL, QUESTION, READING, SCOPES, overlaid, read_params
from grader.question.scheme import Scheme
from grader.question.values import invalid
from grader.question.variables import NO_VARIABLES, Variables, read_variables
from grader.syntax import jsonio
from grader.syntax.jsonio import Json
from grader.syntax.shapes import Texts, flatten
from grader.syntax.vocabulary import symbol_name

_PASSING_CHARACTERS = 2_500_000
_LASTING_CHARACTERS = 1_500_000
_IN_SCHEME = frozenset(name for name, scope in SCOPES.items() if scope is not QUESTION)


class Case(NamedTuple):
    question: "Question"
    feedback: str
    mark: float | None
    warning: str | None
    # A condition that must hold. With no answer of its own, the case has the question's.
    when: str = ""
    has_answer: bool = True
    # Whether it outranks the cases before it.
    follows_through: bool = False


class Question:
    """An answer with its parameters. Its cells and cases are read when first needed, and kept."""

    __slots__ = (
        "_answer",
        "_cases",
        "case_count",
        "compiler",
        "has_answer",
        "has_choices",
        "has_variables",
        "is_case",
        "scheme",
        "source",
        "texts",
    )  # fmt: skip

    def __init__(
        self, compiler: "Compiler", source: bytes, answer: Any, params: Any, is_case: bool = False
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

        # With none, it is marked by its cases alone.
        self.has_answer = answer is not None or not any(map(_has_condition, cases))
        self.has_choices = bool(params.get("choices"))
        self.texts = flatten(self.spelt(answer), limits, "answer", QuestionError)
        if not self.texts.cells:
            raise QuestionError("empty_answer", "The answer has no cells.", [])

        self.is_case = is_case
        # Whether anything must be worked out, so that its shape or feedback is not yet known.
        self.has_variables = bool(
            params.get("variables")
            or params.get("earlier_responses")
            or self.has_choices
            or self.scheme.params.any_shape
            or self.scheme.params.cases_decide
            or not self.has_answer
            or b"{@" in source
            or are_formulas(self.texts.cells, self.scheme.language.vocabulary)
        )
        self._answer: Answer | None = None
        self._cases: list[Case | GraderError] | None = None

    def spelt(self, array: object) -> object:
        """With JSON's true and false as words, where they can be values."""
        if not self.scheme.params.full_language and not self.has_choices:
            return array
        if isinstance(array, list):
            return [str(each).lower() if isinstance(each, bool) else each for each in array]
        return str(array).lower() if isinstance(array, bool) else array

    def answer(self, guard: Guard = PLAIN_GUARD) -> Answer:
        """Raises QuestionError if the answer cannot be used."""
        if self._answer is not None:
            return self._answer

        variables = guard.run(None, self._variables) if self.has_variables else NO_VARIABLES
        if variables is None:
            return unknown_answer(self.scheme)

        if not self.has_answer:
            answer = answer_of_words("", self.scheme, variables)
        elif self.has_variables and (choices := self.params().get("choices")):
            arguments = (choices, self.texts, self.scheme, variables)
            answer = guard.run(unknown_answer(self.scheme), answer_of_choices, *arguments)
        else:
            answer = read_answer(self.texts, self.scheme, variables, guard)

        # A cell that had to be stopped may be read in time on another try.
        if all(cell.reading.remark is None or cell.reading.parsed for cell in answer.cells):
            self._answer = answer
        return answer

    def for_response(self, response: Texts, guard: Guard) -> "Question":
        """Itself, unless a list is given for an interval or a set of points. That fits an array."""
        answer = self.answer(guard)
        if response.shape is None or answer.shape is not None:
            return self

        reading = answer.cells[0].reading
        array = as_array(reading, self.scheme, answer.context)
        if array is None:
            return self

        params = self.params()
        if reading.branches[0][0] == "set":
            params["match"] = "unordered"
        return self.compiler.question(array.nested(), params, self.is_case)

    def params(self) -> Json:
        """As they were written, in a copy that the caller may change."""
        params: Json = jsonio.loads(self.source)[1]
        return params

    def _variables(self) -> Variables | None:
        try:
            variables = read_variables(self.params().get("variables") or {}, self.scheme.language)
        except TooLargeError:
            return None
        return variables.plus(self.earlier_responses()) if self.is_case else variables

    def earlier_responses(self, as_typed: bool = False) -> dict[str, Value | None]:
        """What each earlier question's name stands for, in cases and properties."""
        if not self.has_variables:
            return {}

        requests = self.params().get("earlier_responses") or {}
        values: dict[str, Value | None] = {}
        value_of = typed_value if as_typed else response_value
        try:
            for name, request in requests.items():
                earlier = self.compiler.question(request["answer"], request.get("params"))
                # A fault in the answer is raised even if the response cannot be read.
                earlier.answer()

                values[symbol_name(name)] = None
                with suppress(ResponseError):
                    typed = earlier.spelt(request["response"])
                    texts = flatten(typed, self.compiler.limits, name, ResponseError)
                    answer = earlier.for_response(texts, PLAIN_GUARD).answer()
                    values[symbol_name(name)] = value_of(texts, answer, PLAIN_GUARD)
        except (AttributeError, KeyError, TypeError):
            raise invalid("earlier_responses", "must give each name a request") from None
        return values

    def cases(self) -> Sequence[Case | GraderError]:
        """Each case, or why it cannot be evaluated."""
        if self._cases is None:
            params = self.params()
            self._cases = [self._case(case, params) for case in params.get("cases") or ()]
        return self._cases

    def _case(self, given: object, params: Json) -> Case | GraderError:
        try:
            case = read_case(given, params)
            question = self
            if case.answer is not None:
                question = self.compiler.question(case.answer, case.params, is_case=True)
        except GraderError as error:
            return error

        return Case(
            question,
            case.feedback,
            case.mark,
            case.warning,
            case.when,
            has_answer=case.answer is not None,
            follows_through=case.follows_through,
        )


def _has_condition(case: object) -> bool:
    return isinstance(case, Mapping) and bool(case.get("when"))


def case_params(case: object, params: Json) -> Json:
    """The parameters under which a case is matched. Raises an error if the case is malformed."""
    return read_case(case, params).params


class Compiler:
    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self.memories = Memories(Memory(_PASSING_CHARACTERS), Memory(_LASTING_CHARACTERS))
        self._questions: dict[Hashable, Question] = {}
        self._schemes: dict[bytes, Scheme] = {}
        self._languages: dict[bytes, Language] = {}

    def question(self, answer: Any, params: Any, is_case: bool = False) -> Question:
        params = {} if params is None else params
        source = jsonio.checked_dumps([answer, params], self.limits)
        # JSON has one null for None, which is unset, and for NaN, which is an error.
        key: Hashable = (source, repr([answer, params])) if b"null" in source else source
        if is_case:
            key = (key, "case")

        if (question := self._questions.get(key)) is None:
            question = Question(self, source, answer, params, is_case)
            self.memories.passing.keep(self._questions, key, question, len(source))
        return question

    def from_source(self, source: bytes) -> Question:
        if (question := self._questions.get(source)) is None:
            question = Question(self, source, *jsonio.loads(source))
            if b"null" not in source:
                self.memories.passing.keep(self._questions, source, question, len(source))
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
            scheme = self._scheme(key)
            self.memories.lasting.keep(self._schemes, key, scheme, len(key) + 200)
        return scheme

    def _scheme(self, source: bytes) -> Scheme:
        given = jsonio.loads(source)
        params = read_params(given)

        reading_params = {name: given[name] for name in given if SCOPES[name] is READING}
        key = jsonio.dumps(reading_params)
        if (language := self._languages.get(key)) is None:
            language = Language(params, jsonio.loads(key), self.limits, self.memories)
            self.memories.lasting.keep(self._languages, key, language, len(key) + 500)

        scheme = Scheme.of(params, language)
        if params.cell_params is None:
            return scheme

        shared = {**given, "cell_params": None}
        cells = [
            self.scheme(overlaid(shared, _checked_for_a_cell(own)))
            for own in cells_of(params.cell_params)
        ]
        changes_tolerance = any(cell.leeway != scheme.leeway for cell in cells)
        if changes_tolerance and params.match not in ("entries", "unordered"):
            raise invalid("cell_params", f"cannot change a tolerance under `match` {params.match}")
        return replace(scheme, cells=tuple(cells), cells_shape=shape_of(params.cell_params))


def _checked_for_a_cell(own: object) -> Mapping[str, object]:
    """One entry of `cell_params`."""
    if not own:
        return {}
    if not isinstance(own, dict):
        raise invalid("cell_params", "must hold only tables of parameters, and nulls")
    for name in own:
        if SCOPES.get(name, CELL) not in (READING, CELL):
            raise invalid("cell_params", f"cannot set `{name}`, which is the whole array's")
    return own
