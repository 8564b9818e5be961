"""Wrong responses as numbers, each with the student's own variables."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

from grader.classroom.mistakes.building import minus
from grader.classroom.mistakes.values import size_of, value_at
from grader.classroom.mistakes.wrongs import Wrong, given_variables, is_anticipated
from grader.classroom.quizzes.answers import compiled
from grader.errors import GraderError, ResponseError
from grader.language.values import Value
from grader.limits import PLAIN_GUARD, Limits
from grader.question.answers import Answer
from grader.question.params import Params
from grader.question.reading import Reading
from grader.question.responses import split_response
from grader.syntax import jsonio, tree
from grader.syntax.shapes import flatten
from grader.syntax.tree import Node

EXACT = 1e-9
_SIGNS = {"<": 1, "<=": 2, ">": -1, ">=": -2, "!=": 3}


def expressions_in(value: Value) -> list[Node]:
    """What two arrays or statements must agree on. An inequality's signs count as numbers."""
    if isinstance(value, list):
        return [each for entry in value for each in expressions_in(entry)]
    kind, signs, *parts = value
    if kind == "eq":
        return expressions_in(parts[1]) if parts[0][0] == "sym" else [tree.sub(*parts)]
    if kind in ("chain", "interval"):
        if len(signs) == 1 and parts[1][0] == "sym" and not tree.symbols(parts[0]):
            return [tree.number(-_SIGNS.get(signs[0], 0)), parts[1], parts[0]]
        return [*(tree.number(_SIGNS.get(sign, 0)) for sign in signs), *parts]
    if kind in tree.STATEMENTS:
        return expressions_in(parts)
    if tree.has(value, "pm"):
        return [_branch(value, is_lower) for is_lower in (False, True)]
    return [value]


def _branch(node: Node, is_lower: bool) -> Node:
    def chosen(part: Node) -> Node:
        if part[0] != "pm":
            return part
        return minus(part[2]) if is_lower else part[2]

    return tree.rebuild(node, chosen)


def _expressions(readings: Sequence[Reading]) -> list[Node]:
    return expressions_in([list(reading.branches) for reading in readings])


class Comparing(NamedTuple):
    """What the question's marking takes to be the same."""

    is_unordered: bool
    is_up_to_scale: bool
    is_up_to_constant: bool

    @classmethod
    def of(cls, answer: Answer) -> "Comparing":
        params = answer.cells[0].scheme.params
        first = answer.cells[0].reading
        is_a_set = len(answer.cells) == 1 and (first.branches[1:] or first.branches[0][0] == "set")
        return cls(
            params.match == "unordered" or bool(is_a_set),
            params.match in ("scalar_multiple", "span"),
            bool(params.up_to_constant or params.antiderivative),
        )

    @property
    def is_by_cell(self) -> bool:
        return not (self.is_unordered or self.is_up_to_scale)

    def in_order(self, cells: Sequence[complex]) -> Sequence[complex]:
        if self.is_unordered:
            return sorted(cells, key=lambda z: z.real + 0.6180339 * z.imag)
        if self.is_up_to_scale and (first := next((z for z in cells if size_of(z) > EXACT), 0)):
            return [z / first for z in cells]
        return cells

    def value(self, node: Node) -> complex:
        return value_at(node, 0) - (value_at(node, 1) if self.is_up_to_constant else 0)


@dataclass(eq=False)
class WrongResponse:
    wrong: Wrong
    answer: Answer
    # The same for two who had the same numbers.
    numbers: bytes
    typed: list[Node]
    # By cell, in the answer's units.
    values: Sequence[complex]
    key: Sequence[complex]
    tolerances: Sequence[float]

    @property
    def wrong_cells(self) -> list[int]:
        cells = enumerate(zip(self.values, self.key, self.tolerances, strict=True))
        return [k for k, (given, right, within) in cells if size_of(given - right) > within]


def read_responses(
    wrongs: Sequence[Wrong], limits: Limits, has_time: Callable[[], bool]
) -> Iterator[WrongResponse]:
    """Those that have the answer's cells, but not its values."""
    for wrong in wrongs:
        if not has_time():
            return
        try:
            response = _read(wrong, limits)
        except GraderError:
            continue
        if response and response.wrong_cells and not is_anticipated(wrong, limits):
            yield response


def _read(wrong: Wrong, limits: Limits) -> WrongResponse | None:
    answer = compiled(wrong.request, limits).answer()
    if answer.choices or not all(cell.reading.branches for cell in answer.cells):
        return None

    texts = flatten(wrong.request["response"], limits, "response", ResponseError)
    (cells, _), is_latex = split_response(texts, answer)
    if len(cells) != len(answer.cells):
        return None

    pairs = zip(cells, answer.cells, strict=True)
    typed = _expressions([cell.read(text, is_latex, PLAIN_GUARD) for text, cell in pairs])
    right = _expressions([cell.reading for cell in answer.cells])
    if len(typed) != len(right):
        return None

    comparing = Comparing.of(answer)
    if comparing.is_up_to_constant:
        constants = tree.symbols(tree.add(*typed)) - tree.symbols(tree.add(*right))
        typed = [tree.substitute(each, dict.fromkeys(constants, tree.ZERO)) for each in typed]

    own = answer.cells if len(right) == len(answer.cells) else [answer.cells[0]] * len(right)
    units = [_size_of_unit(cell.reading) for cell in own]
    values, key = (
        comparing.in_order([comparing.value(n) / unit for n, unit in zip(side, units, strict=True)])
        for side in (typed, right)
    )
    if not all(math.isfinite(size_of(z)) for z in (*values, *key)):
        return None

    tolerances = [_tolerance(z, cell.scheme.params) for z, cell in zip(values, own, strict=True)]
    numbers = jsonio.dumps(given_variables(wrong))
    return WrongResponse(wrong, answer, numbers, typed, values, key, tolerances)


def _size_of_unit(reading: Reading) -> complex:
    """In base units, which are those of a reading's branches."""
    if reading.quantity is None:
        return 1
    amount = value_at(reading.quantity.amount, 0)
    if not amount:
        return 1
    return value_at(reading.branches[0], 0) / amount or 1


def _tolerance(value: complex, params: Params) -> float:
    size = size_of(value)
    allowed = float(params.atol or 0) + float(params.rtol or 0) * size
    if params.decimal_places is not None:
        allowed = max(allowed, 0.5 * 10.0**-params.decimal_places)
    if params.significant_figures and size:
        last_place = math.floor(math.log10(size)) + 1 - params.significant_figures
        allowed = max(allowed, 0.5 * 10.0**last_place)
    return allowed + EXACT * size + (0 if size > EXACT**3 and allowed else EXACT * 1e-3)


def surprise(response: complex, key: complex, tolerance: float) -> float:
    """Minus the logarithm of the chance that a one-off slip gives just this response.

    A slip is taken to be out by a small whole number or a simple fraction, more often than by more.
    """
    error = size_of(response - key)
    simple = Fraction(error).limit_denominator(12) if error < 1e9 else Fraction(0)
    step = 1 / simple.denominator if simple and abs(error - simple) < 1e-7 else 0
    chance = max(2 * tolerance, step) / (6 * (error + 3 * step) + EXACT)
    chance = max(chance, 1 / 80 if step == 1 and error <= 100 else 1e-4)
    return -math.log(min(chance, 0.5))
