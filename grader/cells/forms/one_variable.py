"""`partial_fractions` and `completed_square`. Either may be one part of a larger expression."""

from collections.abc import Iterator

from grader.cells.forms.parts import (
    Setting,
    arithmetic,
    is_division,
    power_of,
    top_and_bottom,
    unsigned,
)
from grader.cells.written import factors, terms
from grader.syntax import tree
from grader.syntax.tree import Node


def _is_arithmetic(node: Node, setting: Setting, may_divide: bool) -> bool:
    """Whether it is a polynomial in the variable or, if it may divide, a rational function."""
    if not setting.varies(node) or node == setting.variable:
        return True
    if is_division(node) and not may_divide:
        return False
    if node[0] == "pow":
        return power_of(node) is not None and _is_arithmetic(node[2], setting, may_divide)
    is_operation = node[0] in ("add", "mul", "neg", "pm", "inv")
    return is_operation and all(_is_arithmetic(part, setting, may_divide) for part in node[2:])


def _largest_parts(node: Node, setting: Setting, may_divide: bool) -> Iterator[Node]:
    """The polynomials, or rational functions, of the variable that it is built from."""
    if _is_arithmetic(node, setting, may_divide):
        yield node
        return
    plain = [part for part in node[2:] if _is_arithmetic(part, setting, may_divide)]
    if node[0] in ("add", "mul"):
        yield (tree.add if node[0] == "add" else tree.mul)(*plain)
    for part in node[2:]:
        if node[0] not in ("add", "mul") or part not in plain:
            yield from _largest_parts(part, setting, may_divide)


def _distributed(node: Node, setting: Setting) -> Iterator[Node]:
    """The terms, once constant multiples of brackets are multiplied out."""
    for term in terms(node):
        varying = [factor for factor in factors(term) if setting.varies(factor)]
        if len(varying) == 1 and varying[0][0] in ("add", "pm"):
            yield from _distributed(unsigned(varying[0]), setting)
        else:
            yield tree.mul(*varying)


def is_in_partial_fractions(node: Node, setting: Setting) -> bool:
    if _is_arithmetic(node, setting, may_divide=True):
        return all(_is_partial_fraction(term, setting) for term in _distributed(node, setting))
    # Each term may have one such part, as each delay in a Laplace transform does.
    found = []
    for term in terms(node):
        parts = _largest_parts(term, setting, may_divide=True)
        found.append(
            {part for part in parts if not _is_arithmetic(part, setting, may_divide=False)}
        )
    if not any(found) or any(len(parts) > 1 for parts in found):
        return False
    return all(is_in_partial_fractions(part, setting) for parts in found for part in parts)


def _is_partial_fraction(term: Node, setting: Setting) -> bool:
    sides = top_and_bottom(term)
    field = setting.field(*sides)
    x = setting.variable
    inner = (part for side in sides for part in arithmetic(side))
    if any(is_division(part) and setting.varies(part) for part in inner):
        return False
    if any(variable != x and setting.varies(variable) for variable in field.variables):
        return False
    top, bottom = (field.of(side).top for side in sides)
    degrees = [field.degree(factor, x) for factor, _ in field.factors(bottom)]
    degrees = [degree for degree in degrees if degree]
    return not degrees or (len(degrees) == 1 and degrees[0] > field.degree(top, x))


def is_completed_square(node: Node, setting: Setting) -> bool:
    if _is_a_square(node, setting):
        return True
    parts = _largest_parts(node, setting, may_divide=False)
    curved = {part for part in parts if _degree(part, setting) > 1}
    return len(curved) == 1 and _is_a_square(curved.pop(), setting)


def _degree(polynomial: Node, setting: Setting) -> int:
    field = setting.field(polynomial)
    return field.degree(field.of(polynomial).top, setting.variable)


def _is_a_square(node: Node, setting: Setting) -> bool:
    """With only constant factors and terms outside it."""
    if sum(part == setting.variable for part in tree.walk(node)) != 1:
        return False
    while node[0] in ("add", "mul", "neg", "pm"):
        node = next(filter(setting.varies, node[2:]))
    return power_of(node) == 2 and setting.varies(node[2])
