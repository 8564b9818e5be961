"""Recognised slips: an incorrect response that one simple change would make correct."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from grader.compare.leeway import Leeway, is_constant
from grader.errors import GraderError
from grader.match import modes
from grader.match.arrays import Matcher, Response, not_a_value
from grader.question.reading import Reading, symbols_in
from grader.question.scheme import Scheme
from grader.syntax import tree
from grader.syntax.shapes import dimensions, entry_ranges, fitted, transposed
from grader.syntax.tree import Node

_SAY_ENOUGH = ("wrong_form", "forbidden", "needs_constant", "needs_modulus", "angle_unit")
_CLOSE = Leeway(rtol=tree.number(2, 100))


def find_slip(matcher: Matcher, response: Response) -> str | None:
    """The code of the first slip that explains the whole response."""
    expected = [cell.reading for cell in matcher.answer.cells]
    if not all(reading.branches for reading in (*response.cells, *expected)):
        return None
    # Only plain values can be negated or scaled, and a remark on form already says what is amiss.
    for reading in response.cells:
        if reading.quantity or reading.branches[0][0] in ("set", *tree.INEQUALITIES):
            return None
    if any(cell.statements or cell.scheme.params.has_precision for cell in matcher.answer.cells):
        return None

    matched = modes.match(matcher, response)
    if any(cell.remark and cell.remark.code in _SAY_ENOUGH for cell in matched.results):
        return None

    if is_transposed(matcher, response):
        return "transposed"
    if _passes(matcher, _mapped(response, _negated)):
        return "sign"
    if _passes(matcher, _recased(response, expected)):
        return "letter_case"

    match = matcher.scheme.params.match
    if match not in ("entries", "unordered"):
        return None
    pairs = zip(matched.responses, matched.results, strict=True)
    wrong = [index for index, result in pairs if not result.level]
    decimals = all(_has_decimal(response.cells[index]) for index in wrong)
    if decimals and _passes(_under(matcher, replace(matcher.scheme, leeway=_CLOSE)), response):
        return "approximate"
    if match == "unordered":
        return None
    if any(_passes(matcher, swapped) for swapped in _swaps(response, wrong)):
        return "swapped"
    return "factor" if _has_common_factor(matcher, response) else None


def is_transposed(matcher: Matcher, response: Response) -> bool:
    turned = transposed(*response)
    if turned is None:
        return False
    return _passes(matcher, Response(turned[0], fitted(turned[1], matcher.answer.shape)))


def _under(matcher: Matcher, scheme: Scheme) -> Matcher:
    cells = [cell._replace(scheme=scheme) for cell in matcher.answer.cells]
    return replace(matcher, answer=matcher.answer._replace(cells=cells), scheme=scheme)


def _passes(matcher: Matcher, response: Response) -> bool:
    if not modes.shapes_agree(response.shape, matcher.answer.shape, matcher.scheme.params):
        return False
    return all(result.level for result in modes.match(matcher, response).results)


def _mapped(array: Response, change: Callable[[Node], Node]) -> Response:
    return Response([reading.mapped(change) for reading in array.cells], array.shape)


def _negated(node: Node) -> Node:
    return ("eq", None, node[2], tree.neg(node[3])) if node[0] == "eq" else tree.neg(node)


def _recased(response: Response, answer: Sequence[Reading]) -> Response:
    expected = symbols_in(answer)
    by_lower = {name.lower(): name for name in sorted(expected)}
    unexpected = symbols_in(response.cells) - expected
    renamed = {name: ("sym", by_lower.get(name.lower(), name)) for name in unexpected}
    return _mapped(response, lambda node: tree.substitute(node, renamed))


def _has_decimal(reading: Reading) -> bool:
    return tree.has_decimal(reading.branches[0])


def _swaps(response: Response, wrong: list[int]) -> Iterator[Response]:
    """The response with the two cells, rows or columns that hold all its errors exchanged."""
    count = len(response.cells)
    groupings = [[range(index, index + 1) for index in range(count)], entry_ranges(response.shape)]
    if size := dimensions(response.shape):
        groupings.append([range(column, count, size[1]) for column in range(size[1])])

    errors = set(wrong)
    for groups in groupings:
        touched = [group for group in groups if not errors.isdisjoint(group)]
        if len(touched) != 2:
            continue

        first, second = touched
        cells = list(response.cells)
        if len(first) == len(second):
            for i, j in zip(first, second, strict=True):
                cells[i], cells[j] = cells[j], cells[i]
        yield Response(cells, response.shape)


def _has_common_factor(matcher: Matcher, response: Response) -> bool:
    scheme = matcher.scheme
    if scheme.frees_constants or any(map(not_a_value, response.cells)):
        return False
    scaling = replace(scheme, params=replace(scheme.params, match="scalar_multiple"))
    try:
        if not _passes(_under(matcher, scaling), response):
            return False
    except GraderError:
        return False

    cells = zip(response.cells, matcher.answer.cells, strict=True)
    pairs = [(given.branches[0], expected.reading.branches[0]) for given, expected in cells]
    nonzero = [pair for pair in pairs if matcher.equal(pair[1]).different]
    if len({expected for _, expected in nonzero}) != 1:
        return bool(nonzero)
    # Any one expression is some factor times any other, so here only a constant says anything.
    ratio = tree.div(*nonzero[0])
    is_number = not tree.symbols(nonzero[0][1])
    return not is_number and bool(matcher.prove(lambda p: is_constant(ratio, p)).level)
