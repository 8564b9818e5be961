"""A tree as it was written, with only order and grouping forgotten."""

from collections.abc import Iterator

from grader.syntax import tree
from grader.syntax.tree import Node

MINUS: Node = ("minus",)
_NUMBER: Node = ("number",)
_RESPELT = ("call", "fn", "pow")
_TURNED = str.maketrans("<>", "><")


def is_number(node: Node) -> bool:
    """One numeral. That of 1e3 is a product inside."""
    return node[0] == "num" or isinstance(node, tree.Numeral)


def terms(node: Node) -> Iterator[Node]:
    if node[0] == "add":
        for term in node[2:]:
            yield from terms(term)
    else:
        yield node


def factors(node: Node) -> Iterator[Node]:
    """A minus sign is a factor, and so is each divisor. The 1 of 1/b is not."""
    if node[0] == "neg":
        yield MINUS
        yield from factors(node[2])
    elif node[0] == "mul" and not is_number(node):
        for factor, following in zip(node[2:], [*node[3:], tree.ONE], strict=True):
            found = list(factors(factor))
            if following[0] == "inv" and found[-1] == tree.ONE and type(found[-1]) is tuple:
                found.pop()
            yield from found
    else:
        yield node


def canonical(node: Node, any_numbers: bool = False) -> Node:
    """Equal for trees that are written alike. With `any_numbers`, for those of one shape."""

    def of(parts: Iterator[Node] | tuple[Node, ...]) -> list[Node]:
        return [canonical(part, any_numbers) for part in parts]

    if node is MINUS:
        return node
    kind, name = node[:2]
    if is_number(node):
        return _NUMBER if any_numbers else ("number", repr(tuple(node)), _is_whole(node))
    if kind in tree.LEAVES:
        return node
    if node[:2] == ("call", "exp"):
        return ("pow", None, tree.EULER, *of(node[2:]))
    if kind in ("mul", "neg"):
        parts = of(factors(node))
        return _without_coefficient(parts) if any_numbers else _product(parts)
    if kind == "chain" and name[0][0] == ">":
        return (kind, tuple(sign.translate(_TURNED) for sign in name[::-1]), *of(node[:1:-1]))
    if kind in ("add", "eq", "solutions", "set", "and", "or"):
        return (kind, None, *sorted(of(terms(node) if kind == "add" else node[2:]), key=repr))
    return (kind, name, *of(node[2:]))


def spelt_alike(node: Node) -> Node:
    """The tree with one spelling for each call or power that it repeats, as e^(2x) and exp(x*2)."""
    if sum(part[0] in _RESPELT for part in tree.walk(node)) < 2:
        return node
    first: dict[Node, Node] = {}

    def respelt(part: Node) -> Node:
        if part[0] in tree.LEAVES or is_number(part):
            return part
        part = (*part[:2], *map(respelt, part[2:]))
        return first.setdefault(canonical(part), part) if part[0] in _RESPELT else part

    return respelt(node)


def _is_whole(node: Node) -> bool:
    """A decimal that was worked out has no spelling, but is a decimal all the same."""
    return not isinstance(node, tree.Numeral) and node[2] == 1


def _product(parts: list[Node]) -> Node:
    return ("mul", None, *sorted(parts, key=repr))


def _without_coefficient(parts: list[Node]) -> Node:
    parts = [part for part in parts if part != MINUS]
    if _NUMBER in parts and parts[1:]:
        parts.remove(_NUMBER)
    # 2(a + b) does not have the shape of a + b.
    return parts[0] if len(parts) == 1 and parts[0][0] != "add" else _product(parts)
