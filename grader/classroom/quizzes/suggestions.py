"""Parameters that a question seems to need, if right responses are not to be marked wrong."""

import math
from collections.abc import Iterator

from flint import fmpq

from grader.cells.slips import USUAL_CONSTANT
from grader.cells.written import terms
from grader.compare.leeway import EXACT
from grader.compare.numeric.balls import Precision
from grader.compare.numeric.evaluation import Evaluator
from grader.question.answers import AnswerCell
from grader.question.compiler import Question
from grader.syntax import tree, units
from grader.syntax.numerals import closing_sign
from grader.syntax.tree import Node

# By the remark that a test's response got.
FOR_REMARK = {
    "only_if_positive": "Set `assume` to positive, if the symbols are.",
    "angle_unit": "Set `angle` to say what unit a bare number is in.",
    "renamed_constants": "List the arbitrary constants in `constants`.",
    "rounded_inside": "Give `rtol`, and the range on which it holds in `over`.",
    "expected_expression": "Set `allow_label` to accept a label.",
    "label": "Set `allow_label` to accept a label.",
}


def for_question(question: Question) -> Iterator[str]:
    for cell in question.answer().cells:
        params = cell.scheme.params
        if (
            cell.reading.tree
            and not cell.is_words
            and params.match == "entries"
            and not cell.statements
        ):
            yield from filter(None, (suggest(cell, cell.reading.tree) for suggest in _SUGGESTIONS))


def _tolerance(cell: AnswerCell, node: Node) -> str | None:
    params = cell.scheme.params
    quantity = cell.reading.quantity
    if cell.scheme.leeway is not EXACT or params.has_precision or params.form:
        return None
    has_decimal = tree.has_decimal(node)
    is_measured = has_decimal or (quantity and quantity.unit.powers) or params.angle
    if is_measured and _needs_rounding(quantity.amount if quantity else cell.reading.branches[0]):
        return "No decimal equals this answer. Give `rtol`, `atol` or `significant_figures`."
    return None


def _over(cell: AnswerCell, node: Node) -> str | None:
    leeway = cell.scheme.leeway
    if leeway.over or not (leeway.rtol or leeway.atol):
        return None
    functions = (
        part for part in tree.walk(node) if part[0] in ("call", "pow") and tree.symbols(part)
    )
    if any(_needs_rounding(inner) for part in functions for inner in tree.walk(part[-1])):
        return "The tolerance does not reach numbers inside a function. Give a range in `over`."
    return None


def _angle(cell: AnswerCell, _: Node) -> str | None:
    params = cell.scheme.params
    is_phasor = params.complex_numbers or params.physical_quantity
    if closing_sign(cell.reading.text or "") == "°" and not params.angle and not is_phasor:
        return 'A response with no ° is read in radians. Set `angle = "degrees"` to accept it.'
    return None


def _constants(cell: AnswerCell, node: Node) -> str | None:
    if cell.scheme.allows_new_symbols:
        return None
    names = tree.symbols(node) - cell.reader.vocabulary.declared.keys()
    found = sorted(filter(USUAL_CONSTANT.fullmatch, names))
    parts = list(terms(node[3] if node[0] == "eq" else node))
    has_function = any(part[0] == "call" or part[2:3] == (tree.EULER,) for part in tree.walk(node))
    has_several = len(found) > 1 and has_function
    is_general = len(parts) > 1 and (has_several or ("sym", "C") in parts)
    if found and is_general and tree.symbols(node).difference(found):
        return (
            f"If `{found[0]}` is an arbitrary constant, use `constants` or `antiderivative`, "
            "so that any name will do. If not, add it to `symbols`."
        )
    return None


def _imaginary_name(cell: AnswerCell, node: Node) -> str | None:
    if not cell.scheme.params.complex_numbers:
        return None
    for name in sorted(tree.symbols(node) - cell.reader.vocabulary.declared.keys()):
        if name.startswith("j_") and name[2:].isdigit():
            digits = name[2:]
            return f"`j{digits}` is read as one symbol. For a number, write `{digits}*j`."
    return None


def _run_of_units(cell: AnswerCell, node: Node) -> str | None:
    powers = cell.reading.quantity.unit.powers if cell.reading.quantity else ()
    for unit, power in powers:
        symbol = units.symbol_of(unit)
        if unit[2] and power < 0 and symbol in ("ms", "mK"):
            return (
                f"`{symbol}` is read as one unit, the {units.name_of(unit)}. For two, put a space."
            )
    return None


def _needs_rounding(node: Node) -> bool:
    """Whether it is a constant with a part that no short decimal equals."""
    if tree.symbols(node) or node == tree.EULER or node[0] == "inv":
        return False
    with Precision(256):
        if (value := Evaluator({}).sample(node)) is None:
            return False
        parts = (
            [value] if type(value) is fmpq else [value.real.mid().fmpq(), value.imag.mid().fmpq()]
        )
    return any(map(_is_long, parts))


def _is_long(value: fmpq) -> bool:
    """Whether it has more than ten figures. What is left of a zero by rounding has none."""
    if not fmpq(1, 10**60) < abs(value) < 10**60:
        return False
    return not math.isclose(float(value), float(f"{float(value):.9e}"), rel_tol=1e-14)


_SUGGESTIONS = (_tolerance, _over, _angle, _constants, _imaginary_name, _run_of_units)
