"""What the two lexers hand to the parser."""

from collections.abc import Callable
from fractions import Fraction
from typing import Any

from flint import fmpz

from grader.messages import Remark
from grader.syntax import tree
from grader.syntax.tree import Node

# (kind, value, spaces before it, text). A token holds no position, so that one serves every cell.
Token = tuple[str, Any, int, str]
# From a token's index to its offset in the text as typed.
Locator = Callable[[int], int]

# In a numeral, this comes before the digits that recur.
RECURS = "⁀"
END: Token = ("end", None, 0, "")
# The last pair stands for TeX's braces.
CLOSERS = {"(": ")", "[": "]", "{": "}", "⌊": "⌋", "⌈": "⌉", "‹": "›", "⟨": "⟩"}
# Brackets that are also functions. The last stands for a modulus bar whose side is known.
BRACKET_FUNCTIONS = {"⌊": "floor", "⌈": "ceiling", "‹": "Abs"}

_OPERATORS: dict[str, tuple[str, Any]] = {
    **{text: (text, None) for text in ("*", "/", ",", "=", "!", "!!", "|")},
    **{text: ("(", text) for text in "([{⌊⌈‹"},
    **{text: (")", text) for text in ")]}⌋⌉›"},
    **{text: ("inequality", text) for text in ("<", ">", "<=", ">=")},
    "≤": ("inequality", "<="),
    "≥": ("inequality", ">="),
    "≠": ("inequality", "!="),
    **dict.fromkeys("∧∩", ("and", None)),
    **dict.fromkeys("∨∪", ("or", None)),
    "∠": ("angle", None),
    "∈": ("in", None),
    ":": ("such that", None),
    "∅": ("empty", None),
    "'": ("prime", None),
    "°": ("degree", None),
    "%": ("percent", None),
    ".*": ("*", None),
    "./": ("/", None),
    ".^": ("^", None),
    # A sign's value is (negates, is ±).
    "+": ("sign", (False, False)),
    "-": ("sign", (True, False)),
    "±": ("sign", (False, True)),
    "∓": ("sign", (True, True)),
    "**": ("^", None),
    "^": ("^", None),
    "√": ("radical", "sqrt"),
    "∛": ("radical", "cbrt"),
    "∞": ("name", tree.INFINITY),
}


class UnreadableError(Exception):
    """Text that is not an expression. Holds a remark's code and data; the words come later."""

    def __init__(self, code: str, offset: int = 0, text: str = "", **details: object) -> None:
        super().__init__(code)
        self.code = code
        self.offset = offset
        self.text = text
        self.details = details

    def remark(self) -> Remark:
        return Remark.of(self.code, at=self.offset + 1, text=self.text, **self.details)


def is_operator(text: str) -> bool:
    return text in _OPERATORS


def operator(text: str) -> Token:
    kind, value = _OPERATORS.get(text, ("unknown", None))
    return (kind, value, 0, text)


def numeral(text: str) -> Token:
    """A number, read exactly. An exponent stays a power, so that `1e999999999` costs nothing."""
    mantissa, _, exponent = text.lower().partition("e")
    mantissa, _, period = mantissa.partition(RECURS)
    whole, _, fraction = mantissa.partition(".")
    node: Node = ("num", _integer(whole + fraction or "0"), 10 ** len(fraction))
    if period:
        value = (node[1] + Fraction(_integer(period), 10 ** len(period) - 1)) / node[2]
        node = ("num", value.numerator, value.denominator)
    if exponent:
        node = tree.mul(node, tree.power(("num", 10, 1), tree.number(_integer(exponent))))
    if not text.isdigit():
        node = tree.Numeral(node)
        node.text = text
    return ("num", node, 0, text)


def _integer(digits: str) -> int:
    # int() refuses very long numerals.
    return int(digits) if len(digits) < 600 else int(fmpz(digits.lstrip("+")))
