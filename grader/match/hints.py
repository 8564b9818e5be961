"""Recognised slips: an incorrect response that one simple change would make correct."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import combinations

from grader.compare.leeway import Leeway, is_constant
from grader.errors import GraderError
from grader.match import modes
from grader.match.arrays import Array, Examiner, not_a_value
from grader.question.reading import Reading
from grader.syntax import tree
from grader.syntax.shapes import dimensions, entry_ranges, transposed
from grader.syntax.tree import Node

_CLOSE = Leeway(rtol=tree.number(2, 100))


def find_slip(examiner: Examiner, response: Array, answer: Array) -> str | None:
    """The code of the first slip that explains the whole response."""
    if not all(reading.branches for reading in (*response.cells, *answer.cells)):
        return None
    if is_transposed(examiner, response, answer):
        return "transposed"
    if _passes(examiner, _mapped(response, _negated), answer):
        return "sign"
    if _passes(examiner, _recased(response, answer), answer):
        return "letter_case"
    options = examiner.options
    if options.match not in ("entries", "unordered"):
        return None
    marked = modes.mark(examiner, response, answer)
    pairs = zip(marked.responses, marked.verdicts, strict=True)
    wrong = [index for index, cell in pairs if not cell["is_correct"]]
    if all(_has_decimal(response.cells[index]) for index in wrong):
        lenient = replace(examiner, options=replace(options, leeway=_CLOSE))
        if _passes(lenient, response, answer):
            return "approximate"
    if options.match == "unordered":
        return None
    if any(_passes(examiner, swapped, answer) for swapped in _swaps(response, wrong)):
        return "swapped"
    return "factor" if _has_common_factor(examiner, response, answer) else None


def is_transposed(examiner: Examiner, response: Array, answer: Array) -> bool:
    turned = transposed(*response)
    if turned is None:
        # A column typed as a flat list.
        turned = transposed(response.cells, (response.shape,))
    elif turned[1] == (answer.shape,):
        turned = (turned[0], answer.shape)
    return turned is not None and _passes(examiner, Array(*turned), answer)


def _passes(examiner: Examiner, response: Array, answer: Array) -> bool:
    if not modes.shapes_agree(response.shape, answer.shape, examiner.options):
        return False
    return all(cell["is_correct"] for cell in modes.mark(examiner, response, answer).verdicts)


def _mapped(array: Array, change: Callable[[Node], Node]) -> Array:
    return Array([reading.mapped(change) for reading in array.cells], array.shape)


def _negated(node: Node) -> Node:
    return ("eq", None, node[2], tree.neg(node[3])) if node[0] == "eq" else tree.neg(node)


def _symbols(array: Array) -> set[str]:
    return tree.symbols(tree.add(*(node for cell in array.cells for node in cell.branches)))


def _recased(response: Array, answer: Array) -> Array:
    expected = _symbols(answer)
    by_lower = {name.lower(): name for name in sorted(expected)}
    renamed = {n: ("sym", by_lower.get(n.lower(), n)) for n in _symbols(response) - expected}
    return _mapped(response, lambda node: tree.substitute(node, renamed))


def _has_decimal(reading: Reading) -> bool:
    return any(node[0] == "num" and node[2] > 1 for node in tree.walk(reading.branches[0]))


def _swaps(response: Array, wrong: list[int]) -> Iterator[Array]:
    """The response with the two cells, rows or columns that hold all its errors exchanged."""
    count = len(response.cells)
    groupings = [[range(index, index + 1) for index in range(count)], entry_ranges(response.shape)]
    if size := dimensions(response.shape):
        groupings.append([range(column, count, size[1]) for column in range(size[1])])
    errors = set(wrong)
    for groups in groupings:
        touched = [group for group in groups if not errors.isdisjoint(group)]
        for first, second in combinations(touched if len(touched) == 2 else (), 2):
            cells = list(response.cells)
            for i, j in zip(first, second, strict=True) if len(first) == len(second) else ():
                cells[i], cells[j] = cells[j], cells[i]
            yield Array(cells, response.shape)


def _has_common_factor(examiner: Examiner, response: Array, answer: Array) -> bool:
    if examiner.options.leeway.variables or any(map(not_a_value, response.cells)):
        return False
    scaling = replace(examiner, options=replace(examiner.options, match="scalar_multiple"))
    try:
        if not _passes(scaling, response, answer):
            return False
    except GraderError:
        return False
    pairs = [(r.branches[0], a.branches[0]) for r, a in zip(response[0], answer[0], strict=True)]
    nonzero = [pair for pair in pairs if examiner.equal(pair[1]).different]
    if len({expected for _, expected in nonzero}) != 1:
        return bool(nonzero)
    # Any one expression is some factor times any other, so here only a constant says anything.
    ratio = tree.div(*nonzero[0])
    is_number = not tree.symbols(nonzero[0][1])
    return not is_number and bool(examiner.prove(lambda p: is_constant(ratio, p)).level)
