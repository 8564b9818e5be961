"""What the tests of forms share."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from grader.cells.written import MINUS, factors, is_number
from grader.compare.equality import Prover
from grader.compare.exact.fractions import Field, whole_exponent
from grader.syntax import tree
from grader.syntax.tidying import tidy
from grader.syntax.tree import Node


class Setting(NamedTuple):
    variable: Node
    answer: Node
    prover: Prover

    def varies(self, node: Node) -> bool:
        return node is not MINUS and self.variable[1] in tree.symbols(node)

    def field(self, *nodes: Node) -> Field:
        return Field(nodes, self.prover.budget)


def unsigned(node: Node) -> Node:
    while node[0] in ("neg", "pm"):
        node = node[2]
    return node


def power_of(node: Node) -> int | None:
    return whole_exponent(node[3]) if node[0] == "pow" else None


def is_division(node: Node) -> bool:
    is_negative_power = node[0] == "pow" and node[3][0] == "neg" and node[2][1] != "e"
    return bool(node[0] == "inv" or is_negative_power)


def arithmetic(node: Node) -> Iterator[Node]:
    """The nodes that are not inside an exponent or a function's argument."""
    yield node
    if node[0] in ("add", "mul", "neg", "pm", "inv", "pow") and not is_number(node):
        for child in node[2:3] if node[0] == "pow" else node[2:]:
            yield from arithmetic(child)


def top_and_bottom(term: Node) -> tuple[Node, Node]:
    """Signs aside. Negative powers go below, and a quotient's power is taken apart."""
    above = []
    below = []
    for factor in (factor for factor in factors(term) if factor is not MINUS):
        if factor[0] == "inv":
            below.append(factor[2])
        elif n := power_of(factor):
            top, bottom = (tree.power(x, tree.number(abs(n))) for x in top_and_bottom(factor[2]))
            above.append(top if n > 0 else bottom)
            below.append(bottom if n > 0 else top)
        else:
            above.append(factor)
    return tree.mul(*above), tree.mul(*below)


def has_sum(term: Node, counts: Callable[[Node], object] = bool) -> bool:
    """Whether the term has a bracket to multiply out, among those that count."""
    if term[0] in ("mul", "neg", "pm"):
        return any(has_sum(part, counts) for part in term[2:])
    if term[0] == "pow":
        return (whole_exponent(tidy(term[3])) or 0) > 0 and has_sum(term[2], counts)
    return term[0] == "add" and bool(counts(term))
