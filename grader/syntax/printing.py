"""A tree as strict plain text or as LaTeX, with nothing worked out."""

import re
from collections.abc import Callable, Mapping
from typing import Any

from flint import fmpz

from grader.syntax.characters import ACCENTS, GREEK_LETTERS
from grader.syntax.tex import unwrapped
from grader.syntax.tree import Node
from grader.syntax.units import symbol_of

# How tightly each kind binds. Anything else is an atom.
SUM, PRODUCT, POWER, ATOM = range(4)
_BINDING = {"eq": SUM, "add": SUM, "neg": SUM, "pm": SUM, "mul": PRODUCT, "pow": POWER}
_BINDING |= {"inv": PRODUCT, "or": SUM}
_CONSTANTS = {"pi": r"\pi", "e": r"\mathrm{e}", "I": r"\mathrm{i}", "oo": r"\infty"}
_TEX_FUNCTIONS = {
    **{name: f"\\{name}" for name in "sin cos tan csc sec cot sinh cosh tanh coth arg".split()},
    **{"asin": r"\arcsin", "acos": r"\arccos", "atan": r"\arctan", "log": r"\ln", "exp": r"\exp"},
    **{"Max": r"\max", "Min": r"\min", "re": r"\operatorname{Re}", "im": r"\operatorname{Im}"},
}
_TEX_AROUND = {
    "sqrt": (r"\sqrt{", "}"),
    "cbrt": (r"\sqrt[3]{", "}"),
    "Abs": (r"\left|", r"\right|"),
    "floor": (r"\left\lfloor ", r"\right\rfloor"),
    "ceiling": (r"\left\lceil ", r"\right\rceil"),
}
_TEX_SIGNS = {"±": r"\pm", "∓": r"\mp", "<=": r"\le", ">=": r"\ge", "and": r"\land", "or": r"\lor"}
_TEX_SIGNS["!="] = r"\ne"
# TeX has no commands for the Greek letters that look like Latin ones.
_GREEK_NAME = re.compile("|".join(sorted(GREEK_LETTERS, key=len, reverse=True)))
_LIKE_LATIN = "Alpha Beta Epsilon Zeta Eta Iota Kappa Mu Nu Omicron Rho Tau Chi omicron".split()


def as_text(node: Node) -> str:
    return Text().show(node)


def as_latex(node: Node, declared: Mapping[str, str], imaginary: str = "i") -> str:
    if imaginary != "i":
        declared = {"I": rf"\mathrm{{{imaginary}}}", **declared}
    return _Latex(declared).show(node)


def latex_matrix(array: list[Any], show: Callable[[Any], str], kind: str = "pmatrix") -> str:
    """A flat list is a column."""
    rows = (" & ".join(map(show, row if isinstance(row, list) else [row])) for row in array)
    return rf"\begin{{{kind}}} " + r" \\ ".join(rows) + rf" \end{{{kind}}}"


def decimal(p: int, q: int) -> str:
    digits = str(fmpz(p))
    places = len(str(fmpz(q))) - 1
    if q != 10**places:
        return f"({digits}/{fmpz(q)})"
    digits = digits.rjust(places + 1, "0")
    return f"{digits[:-places]}.{digits[-places:]}" if places else digits


class Text:
    brackets = ("(", ")")
    braces = ("{", "}")
    comma = ", "

    def show(self, node: Node) -> str:
        kind = node[0]
        if kind == "num":
            return decimal(node[1], node[2])
        if kind == "eq":
            return self.show(node[2]) + self.sign("=", first=False) + self.show(node[3])
        if kind == "set":
            return self.comma.join(map(self.show, node[2:])).join(self.braces)
        if kind == "chain":
            pairs = zip(node[1], node[3:], strict=True)
            rest = (self.sign(sign, first=False) + self.show(side) for sign, side in pairs)
            return self.show(node[2]) + "".join(rest)
        if kind == "point":
            return self.listed(node[2:])
        if kind == "listing":
            return self.comma.join(map(self.show, node[2:]))
        if kind in ("text", "truth", "figure"):
            return self.words(node)
        if kind == "interval":
            ends = self.comma.join(map(self.show, node[2:]))
            opener = "(" if node[1][0] == "<" else "["
            closer = ")" if node[1][1] == "<" else "]"
            return ends.join(self.fences(opener, closer))
        if kind == "solutions":
            return self.sign("or", first=False).join(map(self.show, node[2:]))
        if kind in ("and", "or"):
            return self.sign(kind, first=False).join(self.tight(c, PRODUCT) for c in node[2:])
        if kind == "inv":
            return self.show(("mul", None, ("num", 1, 1), node))
        if kind == "add":
            text = self.term(node[2], first=True)
            return text + "".join(self.term(term, first=False) for term in node[3:])
        return self.term(node, first=True) if kind in ("neg", "pm") else self.operand(node)

    def words(self, node: Node) -> str:
        if node[0] != "text":
            return str(node[1]).lower() if node[0] == "truth" else "a figure"
        return f"“{node[1]}”" if '"' in node[1] else f'"{node[1]}"'

    def fences(self, opener: str, closer: str) -> tuple[str, str]:
        return opener, closer

    def term(self, node: Node, first: bool) -> str:
        sign = "+"
        if node[0] == "neg":
            sign = "-"
            node = node[2]
        if node[0] == "pm":
            sign = "∓" if sign == "-" else "±"
            node = node[2]
        text = self.tight(node, PRODUCT)
        return text if first and sign == "+" else self.sign(sign, first) + text

    def sign(self, text: str, first: bool) -> str:
        return text if first else f" {text} "

    def tight(self, node: Node, binding: int) -> str:
        """The node, in brackets if it binds more loosely than `binding`."""
        text = self.show(node)
        return text.join(self.brackets) if self.binding(node) < binding else text

    def binding(self, node: Node) -> int:
        return _BINDING.get(node[0], ATOM)

    def listed(self, nodes: tuple[Node, ...]) -> str:
        return self.comma.join(map(self.show, nodes)).join(self.brackets)

    def operand(self, node: Node) -> str:
        kind, name = node[:2]
        if kind == "mul":
            later = (
                f"/{self.tight(f[2], POWER)}" if f[0] == "inv" else f"*{self.tight(f, POWER)}"
                for f in node[3:]
            )
            return self.tight(node[2], PRODUCT) + "".join(later)
        if kind == "pow":
            return f"{self.tight(node[2], ATOM)}**{self.tight(node[3], ATOM)}"
        if kind == "diff":
            return f"diff({self.show(node[2])}, {name})"
        if kind in ("sum", "int"):
            function = "summation" if kind == "sum" else "integrate"
            return f"{function}({self.show(node[2])}, {self.listed((('sym', name), *node[3:]))})"
        if kind == "antiderivative":
            return f"integrate({self.show(node[2])}, {name})"
        if kind == "unit":
            return symbol_of(node)
        if kind == "sym" and "/" in name:
            return f"({name})"
        if kind in ("call", "fn"):
            return f"{name if kind == 'call' else name[0]}{self.listed(node[2:])}"
        return "exp(1)" if node == ("const", "e") else str(name)


class _Latex(Text):
    brackets = (r"\left(", r"\right)")
    braces = (r"\left\{", r"\right\}")

    def __init__(self, declared: Mapping[str, str]) -> None:
        self.declared = declared

    def sign(self, text: str, first: bool) -> str:
        command = _TEX_SIGNS.get(text)
        return f"{command} " if command and first else super().sign(command or text, first)

    def words(self, node: Node) -> str:
        words = node[1] if node[0] == "text" else super().words(node)
        return r"\text{" + re.sub(r"[\\{}$]", "", words) + "}"

    def fences(self, opener: str, closer: str) -> tuple[str, str]:
        return rf"\left{opener}", rf"\right{closer}"

    def binding(self, node: Node) -> int:
        if node[0] in ("sum", "diff"):
            return SUM
        if node[0] == "call" and node[1].startswith("factorial"):
            return POWER
        return super().binding(node)

    def operand(self, node: Node) -> str:
        kind, name = node[:2]
        if kind == "mul":
            return self.product(node[2:])
        if kind == "pow":
            return f"{self.tight(node[2], ATOM)}^{{{self.show(node[3])}}}"
        if kind == "diff":
            return self.derivative(name, node[2], 1)
        if kind == "sum":
            limits = f"_{{{self.symbol(name)}={self.show(node[3])}}}^{{{self.show(node[4])}}}"
            return rf"\sum{limits} {self.tight(node[2], PRODUCT)}"
        if kind in ("int", "antiderivative"):
            limits = "_{{{}}}^{{{}}}".format(*map(self.show, node[3:])) if node[3:] else ""
            return rf"\int{limits} {self.tight(node[2], PRODUCT)}\,\mathrm{{d}}{self.symbol(name)}"
        if kind == "unit":
            return rf"\,\mathrm{{{symbol_of(node)}}}"
        if kind == "call":
            return self.call(name, node[2:])
        if kind == "fn":
            return self.symbol(name[0]) + self.listed(node[2:])
        return self.symbol(name) if kind == "sym" or name in self.declared else _CONSTANTS[name]

    def derivative(self, name: str, node: Node, order: int) -> str:
        if node[:2] == ("diff", name):
            return self.derivative(name, node[2], order + 1)
        power = f"^{{{order}}}" if order > 1 else ""
        return rf"\frac{{d{power}}}{{d {self.symbol(name)}{power}}}{self.listed((node,))}"

    def product(self, factors: tuple[Node, ...]) -> str:
        below = tuple(factor[2] for factor in factors if factor[0] == "inv")
        if below:
            above = tuple(factor for factor in factors if factor[0] != "inv")
            above = above or (("num", 1, 1),)
            top, bottom = (self.product(p) if p[1:] else self.show(p[0]) for p in (above, below))
            return rf"\frac{{{top}}}{{{bottom}}}"
        text = self.tight(factors[0], PRODUCT)
        for factor in factors[1:]:
            shown = self.tight(factor, POWER)
            text += rf" \cdot {shown}" if shown[0].isdigit() else f" {shown}"
        return text

    def call(self, name: str, arguments: tuple[Node, ...]) -> str:
        if name in _TEX_AROUND:
            return self.show(arguments[0]).join(_TEX_AROUND[name])
        if name.startswith("factorial"):
            return self.tight(arguments[0], ATOM) + ("!" if name == "factorial" else "!!")
        if name == "root":
            return rf"\sqrt[{self.show(arguments[1])}]{{{self.show(arguments[0])}}}"
        if name == "binomial":
            return rf"\binom{{{self.show(arguments[0])}}}{{{self.show(arguments[1])}}}"
        if name == "log" and len(arguments) == 2:
            return rf"\log_{{{self.show(arguments[1])}}}{self.listed(arguments[:1])}"
        return _TEX_FUNCTIONS.get(name, rf"\operatorname{{{name}}}") + self.listed(arguments)

    def symbol(self, name: str) -> str:
        if name in self.declared:
            return unwrapped(self.declared[name])
        if "/" in name:
            spaced = _GREEK_NAME.sub(lambda greek: f"{_word(greek[0])} ", name)
            return r"\frac{{{}}}{{{}}}".format(*spaced.split("/", 1))
        base, _, subscript = name.rstrip("'").partition("_")
        primes = "'" * name.count("'")
        return _word(base) + (f"_{{{_word(subscript)}}}" if subscript else "") + primes


def _word(word: str) -> str:
    if word[1:] and word[-1] in ACCENTS:
        return f"\\{ACCENTS[word[-1]]}{{{_word(word[:-1])}}}"
    if word in GREEK_LETTERS:
        return GREEK_LETTERS[word] if word in _LIKE_LATIN else f"\\{word}"
    if len(word) == 1 or word.isdigit():
        return word
    return r"\mathrm{" + re.sub(r"([_#$%&{}])", r"\\\1", word) + "}"
