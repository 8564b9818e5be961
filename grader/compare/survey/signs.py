"""What the shape of a tree shows about its values, over the whole domain."""

from enum import IntEnum

from grader.compare.numeric.domains import Assumptions
from grader.compare.survey.landmarks import is_whole
from grader.syntax import tree
from grader.syntax.tree import Node


class Sign(IntEnum):
    """Each implies those before it. From REAL on, the value is also finite and has no kink."""

    UNKNOWN = 0
    REAL = 1
    NONNEGATIVE = 2
    POSITIVE = 3


_OF_REAL = {"exp": Sign.POSITIVE, "cosh": Sign.POSITIVE, "sech": Sign.POSITIVE}
_OF_REAL |= dict.fromkeys(("sin", "cos", "sinc"), Sign.REAL)
_KEEP_SIGN = ("sinh", "tanh", "asinh", "atan", "erf")
_OF_POSITIVE = dict.fromkeys(("sqrt", "cbrt", "Abs", "factorial", "gamma"), Sign.POSITIVE)
_OF_POSITIVE |= {"log": Sign.REAL}


def sign_of(node: Node, assumptions: Assumptions) -> Sign:
    kind, name = node[:2]
    if kind == "num":
        return Sign.POSITIVE if name else Sign.NONNEGATIVE
    if kind == "const":
        return Sign.POSITIVE if name in ("pi", "e") else Sign.UNKNOWN
    if kind == "sym":
        domain = assumptions.of(name)
        least = min(domain.signs) + Sign.NONNEGATIVE
        return Sign(least) if domain.real else Sign.UNKNOWN
    parts = [sign_of(child, assumptions) for child in tree.children(node)]
    if Sign.UNKNOWN in parts:
        return Sign.UNKNOWN
    if kind == "add":
        return max(parts) if min(parts) >= Sign.NONNEGATIVE else Sign.REAL
    if kind == "mul":
        return min(parts)
    if kind == "neg":
        return Sign.REAL
    if kind in ("inv", "pow") and parts[0] == Sign.POSITIVE:
        return Sign.POSITIVE
    if kind == "pow" and node[3][0] == "num" and is_whole(node[3]):
        return parts[0] if node[3][1] // node[3][2] % 2 else Sign.NONNEGATIVE
    if kind != "call" or len(parts) > 1:
        return Sign.UNKNOWN
    if parts[0] == Sign.POSITIVE and name in _OF_POSITIVE:
        return _OF_POSITIVE[name]
    return parts[0] if name in _KEEP_SIGN else _OF_REAL.get(name, Sign.UNKNOWN)
