"""Whether two expressions have the same derivative, for real values at which both are defined."""

from collections.abc import Iterator, Mapping
from itertools import pairwise

from flint import acb, fmpq

from grader.compare.boundaries import exactly, places_to_test
from grader.compare.equality import Prover
from grader.compare.exact.derivatives import derivative
from grader.compare.exact.fractions import whole_exponent
from grader.compare.numeric import balls
from grader.compare.numeric.balls import Precision, Value
from grader.compare.numeric.domains import scatter
from grader.compare.numeric.evaluation import Evaluator
from grader.compare.verdict import BY_AGREEMENT, DIFFERENT, UNDECIDED, TooLargeError, Verdict
from grader.syntax import tree
from grader.syntax.tree import Node

_BITS = 1024
_KINKED = ("sqrt", "cbrt", "Abs", "sign")
_BRANCHED = (*_KINKED, "log", "inv")


def same_derivative(response: Node, answer: Node, name: str, prover: Prover) -> Verdict:
    """The prover's symbols must be real."""
    try:
        slopes = [slope(side, name, prover) for side in (response, answer)]
        verdict = prover.equal(*slopes)
        if verdict.level:
            return verdict
        return _where_defined(tree.add(response, answer), slopes, name, verdict, prover)
    except TooLargeError:
        verdict = prover.equal(response, answer)
        return verdict if verdict.level else UNDECIDED


def slope(node: Node, name: str, prover: Prover) -> Node:
    return derivative(tree.rebuild(node, _without_modulus), name, prover.budget)


def lacks_modulus(response: Node, answer: Node, name: str, prover: Prover) -> bool:
    """Whether only a modulus in a logarithm keeps it from being defined where the integrand is."""
    integrand = derivative(answer, name, prover.budget)
    widest = tree.add(tree.rebuild(response, _with_modulus), integrand)
    points, _ = _points(tree.add(response, answer), name, prover)
    with Precision(_BITS):
        return any(_is_real(widest, each) and not _is_real(response, each) for each in points)


def _where_defined(
    both: Node, slopes: list[Node], name: str, elsewhere: Verdict, prover: Prover
) -> Verdict:
    """`elsewhere` is the verdict on the slopes for all real values."""
    widest = tree.rebuild(both, _with_modulus)
    points, is_complete = _points(tree.add(both, *slopes), name, prover)
    with Precision(_BITS):
        shared = [point for point in points if _is_real(widest, point)]
        if not shared or len(shared) == len(points):
            return elsewhere
        for point in shared:
            first, second = map(Evaluator(point).sample, slopes)
            if first is not None and second is not None and balls.differ(first, second):
                return DIFFERENT
        witness = elsewhere.witness
        if witness and witness.keys() >= tree.symbols(both) and _is_real(widest, witness):
            return UNDECIDED if tree.symbols(both) - {name} else DIFFERENT
    return BY_AGREEMENT if is_complete and elsewhere.different else UNDECIDED


def _points(node: Node, name: str, prover: Prover) -> tuple[list[dict[str, Value]], bool]:
    """A few in each piece of the line, with other symbols positive, and whether that is all."""
    others = sorted(tree.symbols(node) - {name})
    fixed = {
        other: prover.assumptions.of(other).nearest(fmpq(10 + 7 * k, 7))
        for k, other in enumerate(others)
    }
    on_line = tree.substitute(node, {other: exactly(value) for other, value in fixed.items()})
    places, _ = places_to_test(list(_edges(on_line, name, _BRANCHED)), name, prover)
    # A formula holds on both sides of a pole, so only roots and moduli must all be found.
    kinks = _edges(tree.rebuild(on_line, _without_modulus), name, _KINKED)
    _, is_complete = places_to_test(list(kinks), name, prover)
    marks = sorted(
        {near for place in places if (near := balls.approximate(place.value)) is not None}
    )
    marks = [marks[0] - 9, *marks, marks[-1] + 9] if marks else []
    values = [
        low + (high - low) * (scatter(k) - fmpq(1, 2))
        for k, (low, high) in enumerate(pairwise(marks))
    ]
    admitted = filter(prover.assumptions.of(name).admits, values)
    return [{**fixed, name: value} for value in admitted], is_complete


def _edges(node: Node, name: str, kinds: tuple[str, ...]) -> Iterator[Node]:
    """What changes sign where the expression's formula may."""
    for part in tree.walk(node):
        is_root = part[0] == "pow" and whole_exponent(part[3]) is None
        is_edge = is_root or (part[1] if part[0] == "call" else part[0]) in kinds
        if is_edge and name in tree.symbols(part[2]):
            yield part[2]


def _is_real(node: Node, point: Mapping[str, Value]) -> bool:
    """Whether every part has a real value."""
    parts = (part for part in tree.walk(node) if part[0] in ("call", "pow", "inv"))
    values = map(Evaluator(point).sample, parts)
    return all(value is not None and acb(value).imag.contains(0) for value in values)


def _with_modulus(node: Node) -> Node:
    is_log = node[:2] == ("call", "log")
    return tree.call("log", tree.call("Abs", node[2]), *node[3:]) if is_log else node


def _without_modulus(node: Node) -> Node:
    is_log = node[:2] == ("call", "log")
    return tree.call("log", _unsigned(node[2]), *node[3:]) if is_log else node


def _unsigned(node: Node) -> Node:
    """Without the moduli on its factors, which leave a logarithm's derivative as it is."""
    if node[:2] == ("call", "Abs"):
        return _unsigned(node[2])
    if node[0] in ("mul", "inv") or node[:2] == ("call", "sqrt"):
        return (*node[:2], *map(_unsigned, node[2:]))
    if node[0] == "pow" and not tree.symbols(node[3]):
        return tree.power(_unsigned(node[2]), node[3])
    return node
