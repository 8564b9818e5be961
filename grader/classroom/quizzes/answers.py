"""A question's answer, worked out for one draw."""

import re
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

from flint import fmpq

from grader.cells.written import is_number
from grader.classroom.quizzes.quiz import Draw, Quiz, QuizQuestion
from grader.compare.numeric import balls
from grader.compare.numeric.balls import Precision
from grader.compare.numeric.evaluation import Evaluator
from grader.compare.verdict import Budget, TooLargeError
from grader.errors import GraderError, QuestionError
from grader.language.normal import combined
from grader.language.values import is_expression
from grader.limits import PLAIN_GUARD, Limits
from grader.marking.evaluation import compiler_for
from grader.marking.json_types import RequestJson
from grader.match import modes
from grader.match.arrays import Matcher, Response
from grader.messages import place
from grader.question.answers import Answer, AnswerCell
from grader.question.compiler import Question
from grader.question.params import NO_TOLERANCE, overlaid
from grader.question.reading import Reading
from grader.syntax import tree
from grader.syntax.printing import as_latex, as_text
from grader.syntax.shapes import fill, fitted, paths
from grader.syntax.tree import Node
from grader.syntax.units import name_of, symbol_of

_STEPS = 20_000
# These are about how a response is written, which the teacher's arrays need not follow.
_VALUE_ONLY = dict.fromkeys(
    (
        "form",
        "forbidden",
        "significant_figures",
        "decimal_places",
        "needs_constant",
        "needs_modulus",
    )
)


def compiled(request: RequestJson, limits: Limits) -> Question:
    return compiler_for(limits).question(request["answer"], request.get("params"))


def answer_to(quiz: Quiz, question: QuizQuestion, draw: Draw, limits: Limits) -> Answer:
    return compiled(quiz.request(question, draw, {}), limits).answer()


def usable_answer(question: Question) -> Answer:
    """Raises GraderError if no response could be marked against it."""
    answer = question.answer()
    if answer.is_unknown:
        raise QuestionError("limit_exceeded", "The answer is too large to work out.")
    modes.check_answer_shape(answer.shape, question.scheme.params)
    return answer


class CellReading(NamedTuple):
    place: str
    text: str
    as_read: str


def readings(quiz: Quiz, question: QuizQuestion, draw: Draw, limits: Limits) -> list[CellReading]:
    answer = answer_to(quiz, question, draw, limits)
    return [
        CellReading(place(path) or "Answer", cell.reading.text or "", _as_read(cell.reading))
        for cell, path in zip(answer.cells, paths(answer.shape), strict=True)
    ]


def symbols_in(answer: Answer) -> set[str]:
    return tree.symbols(tree.add(*(cell.reading.tree or tree.ZERO for cell in answer.cells)))


def _as_read(reading: Reading) -> str:
    if reading.tree is None:
        return "?"
    words = as_text(reading.tree)
    if decimal := approximately(reading):
        words += f" ≈ {decimal}"
    return words + _units_in(reading.tree)


def approximately(reading: Reading) -> str:
    """A real number to six figures, with its unit. Empty if it is none, or is already a decimal."""
    if len(reading.branches) != 1 or not is_expression(reading.branches[0]):
        return ""
    node = reading.quantity.amount if reading.quantity else reading.branches[0]
    if is_number(node[2] if node[0] == "neg" else node) or tree.symbols(node):
        return ""
    with Precision(256):
        value = Evaluator({}).sample(node)
        exact = None if value is None else balls.approximate(value)
    if exact is None or not fmpq(1, 10**300) < abs(exact) < 10**300:
        return ""
    unit = tree.mul(*reading.quantity.unit.factors()) if reading.quantity else tree.ONE
    symbols = as_text(combined(unit, Budget(_STEPS))).replace("1*", "").removeprefix("1")
    symbols = re.sub(r"/\((\w+\*\*\d+)\)", r"/\1", symbols)
    return f"{float(exact):.6g} {symbols.replace('**', '^').replace('*', ' ')}".strip()


def worked_key(cell: AnswerCell) -> Node:
    """As a student would leave it, such as sqrt(29) for |5 + 2i|. It may call on SymPy."""
    node = cell.reading.tree or tree.ZERO
    is_constant = is_expression(node) and not tree.symbols(node) and len(cell.reading.branches) < 2
    keeps_form = {"as_written", "polar"}.intersection(cell.scheme.params.form)
    if not is_constant or tree.has(node, "unit") or keeps_form:
        return node

    with suppress(TooLargeError, ZeroDivisionError):
        if tree.IMAGINARY in tree.walk(node):
            from grader.compare.exact import algebra

            node = algebra.in_parts(node, cell.scheme.language.assumptions) or node
        return combined(node, Budget(_STEPS))
    return node


def _units_in(node: Node) -> str:
    """A letter that the teacher meant as a variable may have been taken for a unit."""
    found = dict.fromkeys(part for part in tree.walk(node) if part[0] == "unit")
    names = (f"{symbol_of(unit)} is {name_of(unit)}" for unit in found)
    return f", where {', '.join(names)}" if found else ""


def written_answer(quiz: Quiz, question: QuizQuestion, draw: Draw, limits: Limits) -> Any:
    answer = answer_to(quiz, question, draw, limits)
    if answer.choices:
        return answer.choices.keys(answer.choices.right)
    trees = (cell.reading.tree for cell in answer.cells)
    show = partial(as_latex, declared={}) if question.params.get("is_latex") else as_text
    return fill(answer.shape, (show(node) if node else "" for node in trees))


def covers(key: Question, given: Question, exactly: bool = False) -> bool:
    """Whether one of the teacher's arrays is right against another. Raises GraderError."""
    key_choices = key.answer().choices
    given_choices = given.answer().choices
    if key_choices and given_choices:
        return key_choices.right == given_choices.right
    if not key.has_answer:
        return True

    plain = _by_value(key, exactly)
    answer = plain.answer()
    other = given.answer()
    response = Response([cell.reading for cell in other.cells], fitted(other.shape, answer.shape))
    if not modes.shapes_agree(response.shape, answer.shape, plain.scheme.params):
        raise GraderError("shape_mismatch", "it can never match, as its shape is not the answer's.")

    matched = modes.match(Matcher(plain, answer, plain.scheme, PLAIN_GUARD), response)
    return all(result.level for result in matched.results)


def _by_value(question: Question, exactly: bool) -> Question:
    """The same, but with nothing asked of how a response is written."""
    changes = _VALUE_ONLY | {"explain": None}
    if exactly:
        changes |= NO_TOLERANCE
        if question.scheme.params.over:
            # A range cannot go without a tolerance.
            changes["rtol"] = "1e-12"

    params = overlaid(question.params(), changes)
    if isinstance(params.get("cell_params"), list):
        params["cell_params"] = _value_only(params["cell_params"])
    return question.compiler.question(question.texts.nested(), params, question.is_case)


def _value_only(cell_params: Any) -> Any:
    if isinstance(cell_params, list):
        return list(map(_value_only, cell_params))
    return cell_params | _VALUE_ONLY if cell_params else cell_params
