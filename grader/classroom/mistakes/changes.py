"""The ways in which students change a teacher's working.

Each is a function from one part of the formula to what they might have put in its place, with the
words that say so. In the words, `{}` stands for a part that follows them.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import combinations, pairwise
from typing import NamedTuple

from grader.classroom.mistakes import steps
from grader.classroom.mistakes.building import (
    UnsuitedError,
    applied,
    as_node,
    factors_of,
    less,
    minus,
    over,
    plus,
    raised,
    reciprocal,
    replaced,
    root,
    squared,
    times,
    unsigned,
    whole,
)
from grader.classroom.mistakes.calculus import Differentiating, Integrating
from grader.classroom.mistakes.cells import Cells
from grader.language.values import Value, each_cell, shape_of
from grader.syntax import tree
from grader.syntax.tree import EULER, IMAGINARY, ONE, PI, TWO, ZERO, Node, call, number


class Change(NamedTuple):
    new: Node
    words: str
    parts: tuple[Node, ...] = ()


class Spot(NamedTuple):
    """A part of the working."""

    node: Node
    # Its cells, if it is an array.
    array: Value | None
    cells: Cells
    # The numbers that students were given.
    givens: Sequence[Node]
    # Those that stay in the answer, such as x.
    symbols: Sequence[Node]


def said(new: Node, words: str, *parts: Node) -> Change:
    return Change(new, words, parts)


def in_place_of(old: Node, new: Node) -> Change:
    return Change(new, "used {} in place of {}", (new, old))


def _each_factor(node: Node) -> Iterator[tuple[Node, Node]]:
    """If it is a product, each factor with the product of the rest."""
    if node[0] == "mul":
        own = node[2:]
        for k, factor in enumerate(own):
            yield factor, times(*own[:k], *own[k + 1 :])


def sign(spot: Spot) -> Iterator[Change]:
    node = spot.node
    if node[0] != "inv":
        yield said(minus(node), "had the wrong sign for {}", unsigned(node))


def size(spot: Spot) -> Iterator[Change]:
    node = spot.node
    if node[0] not in ("neg", "inv"):
        yield said(times(TWO, node), "doubled {}", node)
        yield said(over(node, TWO), "halved {}", node)
        yield said(squared(node), "squared {}", node)
    if node[0] not in ("neg", "inv") and spot.array is None:
        yield said(root(node), "took the square root of {}", node)
        yield said(over(ONE, node), "turned {} upside down", node)


def out_by_one(spot: Spot) -> Iterator[Change]:
    node = spot.node
    if node[0] not in ("neg", "inv") and spot.array is None:
        yield in_place_of(node, plus(node, ONE))
        yield in_place_of(node, less(node, ONE))
        yield said(less(ONE, node), "took the complement of {}", node)


def without_sign(spot: Spot) -> Iterator[Change]:
    if spot.node[0] in ("sym", "index", "add", "mul") and spot.array is None:
        yield said(call("Abs", spot.node), "ignored the sign of {}", spot.node)


def units(spot: Spot) -> Iterator[Change]:
    node = spot.node
    if node in spot.givens and spot.cells.working.is_measured:
        for factor in map(number, (10, 100, 1000, 10**6, 60, 3600)):
            yield said(times(node, factor), "converted {} wrongly, by a factor of {}", node, factor)
            yield said(over(node, factor), "converted {} wrongly, by a factor of {}", node, factor)


def other_number(spot: Spot) -> Iterator[Change]:
    node = spot.node
    if node in spot.givens or node[0] == "num":
        for other in (each for each in spot.givens if each != node):
            yield in_place_of(node, other)
        yield said(ONE, "left out {}", node)
        yield said(ZERO, "took {} to be 0", node)
    if node[0] == "num" and 9.7 < node[1] / node[2] < 9.9:
        yield said(number(10), "took {} to be 10", node)


def symbols(spot: Spot) -> Iterator[Change]:
    node = spot.node
    if node[0] in ("neg", "inv") or spot.array is not None:
        return
    for x in spot.symbols:
        yield in_place_of(node, times(node, x))
        if node in spot.symbols:
            yield in_place_of(node, ONE if x == node else x)


def series(spot: Spot) -> Iterator[Change]:
    if spot.node[:2] == ("apply", "sum") and len(spot.node) == 6:
        term, index, _, last = spot.node[2:]
        yield said(replaced(term, index, last), "gave only the last term")


def terms(spot: Spot) -> Iterator[Change]:
    if spot.node[0] != "add":
        return
    own = spot.node[2:]
    for k, term in enumerate(own):
        rest = tree.add(*own[:k], *own[k + 1 :])
        if unsigned(term)[0] == "num":
            yield in_place_of(spot.node, rest)
        else:
            yield said(rest, "left out the term {}", unsigned(term))
        if own[2:]:
            yield said(term, "kept only the term {}", term)

    yield in_place_of(spot.node, plus(*map(unsigned, own)))
    yield in_place_of(spot.node, plus(own[0], *map(minus, own[1:])))


def other_operation(spot: Spot) -> Iterator[Change]:
    node = spot.node
    if node[0] == "add":
        bare = list(map(unsigned, node[2:]))
        yield in_place_of(node, times(*bare))
        yield in_place_of(node, over(bare[0], times(*bare[1:])))
        yield in_place_of(node, root(plus(*map(squared, bare))))

    for factor, rest in _each_factor(node):
        for join in (plus, less):
            yield in_place_of(node, join(rest, factor[2] if factor[0] == "inv" else factor))


def factors(spot: Spot) -> Iterator[Change]:
    if spot.node[0] != "mul":
        return
    own = spot.node[2:]
    for k, factor in enumerate(own):
        left_out = times(*own[:k], *own[k + 1 :])
        inverted = times(*own[:k], reciprocal(factor), *own[k + 1 :])
        if factor[0] == "inv":
            yield said(left_out, "did not divide by {}", factor[2])
            yield said(inverted, "multiplied by {}, in place of dividing", factor[2])
        else:
            yield said(left_out, "left out the factor {}", factor)
            yield said(inverted, "divided by {}, in place of multiplying", factor)
            if own[2:]:
                yield in_place_of(spot.node, factor)


def brackets(spot: Spot) -> Iterator[Change]:
    node = spot.node
    if node[0] == "neg" and node[2][0] == "add":
        first, *others = node[2][2:]
        yield said(plus(minus(first), *others), "negated only the first term of {}", node[2])

    for factor, rest in _each_factor(node):
        if factor[0] == "add":
            yield from _one_term_multiplied(node, factor, rest)
        elif factor[0] == "inv":
            yield from _divisor_unbracketed(rest, factor[2])


def _one_term_multiplied(product: Node, bracket: Node, rest: Node) -> Iterator[Change]:
    words = "multiplied only the term {} by {}"
    own = product[2:]
    for j, term in enumerate(bracket[2:]):
        others = (*bracket[2 : j + 2], *bracket[j + 3 :])
        yield said(plus(times(rest, term), *others), words, term, rest)
        if len(own) < 3:
            continue

        for outer in own:
            if outer != bracket:
                kept = times(*(each for each in own if each not in (bracket, outer)))
                yield said(times(kept, plus(times(outer, term), *others)), words, term, outer)


def _divisor_unbracketed(top: Node, divisor: Node) -> Iterator[Change]:
    kind, _, *parts = divisor
    if kind == "add":
        yield said(plus(over(top, parts[0]), *parts[1:]), "lost the brackets of {}", divisor)
        separately = plus(*(over(top, each) for each in parts))
        yield said(separately, "divided by each term of {} separately", divisor)
    if kind == "mul":
        yield said(times(over(top, parts[0]), *parts[1:]), "lost the brackets of {}", divisor)


def order_of_operations(spot: Spot) -> Iterator[Change]:
    if spot.node[0] == "add" and len(spot.node) == 4:
        for term, other in (spot.node[2:], spot.node[:1:-1]):
            is_negated, own = factors_of(term)
            for k, factor in enumerate(own if own[1:] else ()):
                inner = times(*own[:k], *own[k + 1 :])
                new = times(factor, plus(minus(inner) if is_negated else inner, other))
                yield in_place_of(spot.node, new)


def _as_fraction(node: Node) -> tuple[Node, Node]:
    is_negated, own = factors_of(node)
    top = times(*(each for each in own if each[0] != "inv"))
    bottom = times(*(each[2] for each in own if each[0] == "inv"))
    return (minus(top) if is_negated else top), bottom


def fractions(spot: Spot) -> Iterator[Change]:
    if spot.node[0] == "add":
        tops, bottoms = zip(*map(_as_fraction, spot.node[2:]), strict=True)
        if ONE not in bottoms:
            yield said(
                over(plus(*tops), plus(*bottoms)), "added the tops and the bottoms of {}", spot.node
            )
        if set(bottoms) != {ONE}:
            yield said(
                over(plus(*tops), times(*bottoms)),
                "added the tops of {} without scaling them",
                spot.node,
            )


def powers(spot: Spot) -> Iterator[Change]:
    if spot.node[0] != "pow":
        return
    base, exponent = spot.node[2:]
    yield said(base, "left out the power in {}", spot.node)
    yield said(exponent, "gave only the exponent of {}", spot.node)
    yield said(times(exponent, base), "multiplied by the exponent in {}", spot.node)
    yield said(raised(exponent, base), "swapped the base and the exponent of {}", spot.node)
    if base == EULER:
        yield said(raised(number(10), exponent), "used 10 in place of e")
    if base[0] == "add":
        each = [raised(term, exponent) for term in base[2:]]
        yield said(plus(*each), "raised each term of {} by itself", base)
        signed = (
            minus(raised(t[2], exponent)) if t[0] == "neg" else raised(t, exponent)
            for t in base[2:]
        )
        yield said(plus(*signed), "raised each term of {} by itself", base)
    for factor, rest in _each_factor(base):
        yield said(times(factor, raised(rest, exponent)), "did not raise {} to the power", factor)


def power_of_too_much(spot: Spot) -> Iterator[Change]:
    own = spot.node[2:] if spot.node[0] == "mul" else ()
    for k, (left, right) in enumerate(pairwise(own)):
        if right[0] == "pow":
            new = times(*own[:k], raised(times(left, right[2]), right[3]), *own[k + 2 :])
            yield said(new, "raised {} to the power too", left)


_CONFUSED = (
    ("sin", "cos", "tan"), ("asin", "acos", "atan"), ("sin", "sinh"), ("cos", "cosh"),
    ("sinh", "cosh"), ("tan", "atan"), ("sin", "asin"), ("cos", "acos"), ("sec", "cos", "csc"),
    ("log", "log10", "exp"), ("sqrt", "cbrt"), ("re", "im", "Abs"), ("floor", "ceiling"),
    ("real_part", "imaginary_part"), ("gcd", "lcm"), ("min", "max"), ("det", "trace"),
    ("inverse", "transpose"), ("dot", "cross"), ("mean", "median", "sum"),
    ("stdev", "population_stdev", "variance"), ("binomial_pmf", "binomial_cdf"),
    ("poisson_pmf", "poisson_cdf"), ("normal_pdf", "normal_cdf"), ("diff", "integrate"),
)  # fmt: skip


def functions(spot: Spot) -> Iterator[Change]:
    kind, name, *arguments = spot.node
    if kind not in ("call", "apply") or not arguments:
        return

    yield said(arguments[0], f"left out `{name}` in {{}}", spot.node)
    confused = {each for group in _CONFUSED if name in group for each in group}
    for other in sorted(confused - {name}):
        yield said((kind, other, *arguments), f"used `{other}` in place of `{name}`")

    if name not in ("diff", "integrate", "subs"):
        for k in range(len(arguments) - 1):
            swapped = (*arguments[:k], arguments[k + 1], arguments[k], *arguments[k + 2 :])
            yield said((kind, name, *swapped), "swapped {} and {}", *arguments[k : k + 2])

    inside = arguments[0]
    if kind == "call" and len(arguments) == 1 and inside[0] in ("add", "mul"):
        for join in (plus, times):
            each = (_through_sign(name, part, join) for part in inside[2:])
            yield said(join(*each), f"took `{name}` of each part of {{}}", inside)
    if kind == "call":
        for factor, rest in _each_factor(inside):
            yield said(times(factor, call(name, rest)), f"took {{}} outside `{name}`", factor)

    if name == "binomial":
        n, k_chosen = arguments
        yield said(times(spot.node, call("factorial", k_chosen)), "counted ordered choices")
        yield said(raised(n, k_chosen), "counted choices with repetition")


def _through_sign(name: str, part: Node, join: Callable[..., Node]) -> Node:
    if part[0] not in ("neg", "inv"):
        return call(name, part)
    inner = call(name, part[2])
    return minus(inner) if join is plus else reciprocal(inner)


def angles(spot: Spot) -> Iterator[Change]:
    kind, name = spot.node[:2]
    to_radians = over(PI, number(180))
    if kind == "call" and name in ("sin", "cos", "tan"):
        angle = spot.node[2]
        is_negated, own = factors_of(angle)
        _, conversion = factors_of(to_radians)
        if all(each in own for each in conversion) and not is_negated:
            in_degrees = times(*(each for each in own if each not in conversion))
        else:
            in_degrees = over(angle, to_radians)
        yield said(call(name, in_degrees), "took an angle in degrees to be in radians")
        yield said(
            call(name, times(angle, to_radians)), "took an angle in radians to be in degrees"
        )
    if kind == "call" and name in ("asin", "acos", "atan", "atan2", "arg"):
        yield said(over(spot.node, to_radians), "gave an angle in degrees, in place of radians")
        yield said(times(spot.node, to_radians), "gave an angle in radians, in place of degrees")
        yield said(less(PI, spot.node), "gave the supplementary angle")
        yield said(less(over(PI, TWO), spot.node), "gave the complementary angle")
    if kind == "call" and name == "atan2":
        yield said(call("atan", over(*spot.node[2:])), "ignored the angle's quadrant")
    if kind == "call" and name == "arg":
        parts = (call(part, spot.node[2]) for part in ("im", "re"))
        yield said(call("atan", over(*parts)), "ignored the angle's quadrant")


def complex_numbers(spot: Spot) -> Iterator[Change]:
    own = factors_of(spot.node)[1]
    if spot.node[0] == "mul" and own.count(IMAGINARY) == 2:
        yield said(minus(spot.node), "took i² to be 1")
    if spot.node[0] == "add" and IMAGINARY in tree.walk(spot.node):
        yield said(
            replaced(spot.node, IMAGINARY, minus(IMAGINARY)), "took the conjugate of {}", spot.node
        )
        for part in ("re", "im"):
            yield said(call(part, spot.node), f"kept only `{part}` of {{}}", spot.node)


def inequalities(spot: Spot) -> Iterator[Change]:
    kind, signs = spot.node[:2]
    if kind == "chain":
        turned = tuple(each.translate(str.maketrans("<>", "><")) for each in signs)
        yield said((kind, turned, *spot.node[2:]), "had the inequality the wrong way round")
    if kind in ("chain", "interval"):
        other = tuple(each[0] if each[1:] else f"{each}=" for each in signs)
        yield said((kind, other, *spot.node[2:]), "mixed up strict and weak inequalities")


def derivatives(spot: Spot) -> Iterator[Change]:
    node = spot.node
    if node[:2] != ("apply", "diff"):
        return

    calculus = spot.cells.calculus(node)
    order = whole(node[4]) if node[4:] else 1
    for how in list(Differentiating)[1:]:
        value = spot.cells.of(node[2])
        for _ in range(min(order or 1, 3)):
            value = each_cell(partial(calculus.derivative, how=how), value)
        yield said(as_node(value), how.value)
    yield said(applied("diff", node, node[3]), "differentiated once too often")
    for name in sorted(spot.cells.symbols(as_node(spot.cells.of(node[2]))) - {node[3][1]}):
        yield said(
            (*node[:3], ("sym", name), *node[4:]), f"differentiated with respect to `{name}`"
        )


def integrals(spot: Spot) -> Iterator[Change]:
    node = spot.node
    if node[:2] != ("apply", "integrate") or spot.array is not None:
        return

    calculus = spot.cells.calculus(node)
    integrand = spot.cells.of(node[2])
    ends = list(map(spot.cells.of, node[4:6]))

    def finished(antiderivative: Node) -> Node:
        return calculus.between(antiderivative, *ends) if ends else antiderivative

    yield said(finished(integrand), "did not integrate")
    yield said(finished(calculus.derivative(integrand)), "differentiated, in place of integrating")
    right = calculus.integral(integrand)
    if ends:
        yield said(
            replaced(right, calculus.x, less(ends[1], ends[0])), "put in the limits' difference"
        )
    for how in list(Integrating)[1:]:
        yield said(finished(calculus.integral(integrand, how)), how.value)


def matrices(spot: Spot) -> Iterator[Change]:
    node = spot.node
    rows = spot.array
    if rows is None:
        return
    yield said(as_node(each_cell(lambda c: call("Abs", c), rows)), "dropped the signs in {}", node)
    yield said(as_node(each_cell(lambda c: over(ONE, c), rows)), "inverted each entry of {}", node)
    for i, j in combinations(range(len(rows) if len(rows) <= 4 else 0), 2):
        swapped = list(rows)
        swapped[i], swapped[j] = rows[j], rows[i]
        kind = "rows" if isinstance(rows[0], list) else "entries"
        yield said(as_node(swapped), f"swapped {kind} {i + 1} and {j + 1} of {{}}", node)
    square = steps.as_matrix(rows)
    yield said(applied("transpose", node), "transposed {}", node)
    yield said(as_node([row[::-1] for row in square]), "swapped the columns of {}", node)
    places = range(len(square))
    if len(square) == len(square[0]):
        yield said(applied("inverse", node), "inverted {}", node)
        for words, entry in _REARRANGED.items():
            new = [[entry(square, i, j) for j in places] for i in places]
            yield said(as_node(new), words, node)


_REARRANGED: dict[str, Callable[[steps.Matrix, int, int], Node]] = {
    "swapped the diagonal entries of {}": lambda a, i, j: a[-1 - i][-1 - j] if i == j else a[i][j],
    "had the wrong signs on the diagonal of {}": lambda a, i, j: (
        minus(a[i][j]) if i == j else a[i][j]
    ),
    "had the wrong signs off the diagonal of {}": lambda a, i, j: (
        a[i][j] if i == j else minus(a[i][j])
    ),
    "left out the alternating signs in {}": lambda a, i, j: (
        minus(a[i][j]) if (i + j) % 2 else a[i][j]
    ),
    "kept only the diagonal of {}": lambda a, i, j: a[i][j] if i == j else ZERO,
}


def inverses(spot: Spot) -> Iterator[Change]:
    if spot.node[:2] != ("apply", "inverse"):
        return
    matrix = spot.node[2]
    rows = steps.as_matrix(spot.cells.of(matrix), is_square=True)
    det = applied("det", matrix)
    yield said(as_node(each_cell(partial(over, ONE), rows)), "inverted each entry of {}", matrix)
    yield said(times(det, spot.node), "did not divide by the determinant")
    yield said(
        times(squared(det), spot.node), "multiplied by the determinant, in place of dividing"
    )
    yield said(over(matrix, det), "only divided {} by its determinant", matrix)
    yield said(applied("transpose", spot.node), "transposed {}", spot.node)
    if len(rows) == 2:
        (a, b), (c, d) = rows
        unswapped = [[a, minus(b)], [minus(c), d]]
        same_signs = [[d, b], [c, a]]
        yield said(over(as_node(unswapped), det), "did not swap the diagonal entries")
        yield said(over(as_node(same_signs), det), "did not change the signs off the diagonal")
        added = plus(times(a, d), times(b, c))
        yield said(over(times(det, spot.node), added), "added the determinant's two products")


def _entry_by_entry(left: Value, right: Value) -> Value:
    if shape_of(left) != shape_of(right):
        raise UnsuitedError
    return each_cell(times, left, right)


def matrix_products(spot: Spot) -> Iterator[Change]:
    node = spot.node
    cells = spot.cells
    if node[0] == "pow" and spot.array is not None:
        each = each_cell(lambda cell: raised(cell, node[3]), cells.of(node[2]))
        yield said(as_node(each), "raised each entry of {} to the power", node[2])
    if node[:2] in (("apply", "cross"), ("apply", "dot")):
        each = _entry_by_entry(*map(cells.of, node[2:]))
        yield said(as_node(each), "multiplied {} and {} entry by entry", *node[2:])
    if node[:2] == ("apply", "det"):
        rows = steps.as_matrix(cells.of(node[2]), is_square=True)
        yield said(times(*(row[k] for k, row in enumerate(rows))), "multiplied only the diagonal")
    if node[:2] == ("apply", "norm"):
        entries = steps.as_vector(cells.of(node[2]))
        yield said(plus(*entries), "added the entries of {}", node[2])
        yield said(
            plus(*(call("Abs", each) for each in entries)),
            "added the entries' sizes in {}",
            node[2],
        )
    own = node[2:] if node[0] == "mul" else ()
    arrays = [k for k, factor in enumerate(own) if isinstance(cells.of(factor), list)]
    for i, j in combinations(arrays, 2):
        swapped = list(own)
        swapped[i], swapped[j] = own[j], own[i]
        yield said(tree.mul(*swapped), "multiplied {} and {} in the wrong order", own[i], own[j])
    for i, j in pairwise(arrays):
        each = as_node(_entry_by_entry(cells.of(own[i]), cells.of(own[j])))
        new = tree.mul(*own[:i], each, *own[i + 1 : j], *own[j + 1 :])
        yield said(new, "multiplied {} and {} entry by entry", own[i], own[j])


# Each with how unlikely it is, as a logarithm. Of two that give one formula, the likelier says why.
CHANGES: dict[Callable[[Spot], Iterator[Change]], float] = {
    derivatives: -1.5,
    integrals: -1.5,
    inverses: -1.5,
    matrix_products: -1,
    angles: -1,
    complex_numbers: -1,
    series: 0,
    sign: 0.2,
    terms: 0.3,
    factors: 0.3,
    matrices: 0.3,
    powers: 0.4,
    functions: 0.4,
    fractions: 0.5,
    brackets: 0.6,
    power_of_too_much: 0.8,
    other_operation: 1,
    order_of_operations: 1,
    size: 1,
    other_number: 1.2,
    without_sign: 1.3,
    symbols: 1.3,
    out_by_one: 1.4,
    units: 1.5,
}
OF_STATEMENTS: dict[Callable[[Spot], Iterator[Change]], float] = {inequalities: 0}
