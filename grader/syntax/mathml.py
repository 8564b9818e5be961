"""A tree as MathML, which browsers typeset with no script or download."""

from html import escape

from grader.syntax.characters import ACCENTS, GREEK_LETTERS
from grader.syntax.printing import ATOM, POWER, PRODUCT, Text, decimal
from grader.syntax.tree import ONE, Node
from grader.syntax.units import symbol_of

_FENCES = {"Abs": "||", "floor": "⌊⌋", "ceiling": "⌈⌉"}
_SIGNS = {"-": "−", "<": "&lt;", ">": "&gt;", "<=": "≤", ">=": "≥", "!=": "≠"}
_ACCENTS = dict(zip(ACCENTS, "˙¨^¯~→", strict=True))
_THIN = '<mspace width="0.15em"></mspace>'


def as_mathml(node: Node, imaginary: str = "i") -> str:
    return f'<math displaystyle="true">{_MathML(imaginary).show(node)}</math>'


def _operator(text: str) -> str:
    return f"<mo>{text}</mo>"


def _row(*parts: str) -> str:
    return f"<mrow>{''.join(parts)}</mrow>"


def _letter(word: str) -> str:
    if word[1:] and word[-1] in _ACCENTS:
        accent = _operator(_ACCENTS[word[-1]])
        return f'<mover accent="true">{_letter(word[:-1])}{accent}</mover>'
    tag = "mn" if word.isdigit() else "mi"
    return f"<{tag}>{escape(GREEK_LETTERS.get(word, word))}</{tag}>"


def _name(name: str) -> str:
    if name.endswith("'"):
        return _row(_name(name[:-1]), _operator("′"))
    base, _, subscript = name.partition("_")
    return f"<msub>{_letter(base)}{_letter(subscript)}</msub>" if subscript else _letter(base)


class _MathML(Text):
    brackets = ("<mrow><mo>(</mo>", "<mo>)</mo></mrow>")
    braces = ("<mo>{</mo>", "<mo>}</mo>")
    comma = _operator(",")

    def __init__(self, imaginary: str) -> None:
        self.constants = {"pi": "π", "e": "e", "I": imaginary, "oo": "∞"}

    def show(self, node: Node) -> str:
        return f"<mn>{decimal(*node[1:])}</mn>" if node[0] == "num" else _row(super().show(node))

    def words(self, node: Node) -> str:
        return f"<mtext>{escape(node[1] if node[0] == 'text' else super().words(node))}</mtext>"

    def fences(self, opener: str, closer: str) -> tuple[str, str]:
        return _operator(opener), _operator(closer)

    def sign(self, text: str, first: bool) -> str:
        if text.isalpha():
            return f"<mtext>&nbsp;{text}&nbsp;</mtext>"
        return _operator(_SIGNS.get(text, text))

    def operand(self, node: Node) -> str:
        kind, name = node[:2]
        if kind == "mul":
            below = [factor[2] for factor in node[2:] if factor[0] == "inv"]
            above = self.product([factor for factor in node[2:] if factor[0] != "inv"] or [ONE])
            return f"<mfrac>{above}{self.product(below)}</mfrac>" if below else above
        if kind == "pow":
            return f"<msup>{self.tight(node[2], ATOM)}{self.show(node[3])}</msup>"
        if kind in ("sym", "const"):
            return _name(name if kind == "sym" else self.constants[name])
        if kind == "unit":
            return f'<mi mathvariant="normal">{symbol_of(node)}</mi>'
        if name in ("exp", "cbrt", "root"):
            index = self.show(node[3] if node[3:] else ("num", 3, 1))
            power = f"<msup><mi>e</mi>{self.show(node[2])}</msup>"
            return power if name == "exp" else f"<mroot>{self.show(node[2])}{index}</mroot>"
        if kind in ("diff", "sum", "int", "antiderivative"):
            return _name(kind) + self.listed((node[2], ("sym", name), *node[3:]))
        if name == "sqrt":
            return f"<msqrt>{self.show(node[2])}</msqrt>"
        if name in _FENCES:
            return self.show(node[2]).join(map(_operator, _FENCES[name]))
        return _name(name if kind == "call" else name[0]) + self.listed(node[2:])

    def product(self, factors: list[Node]) -> str:
        if len(factors) == 1:
            return self.show(factors[0])
        parts = [self.tight(factors[0], PRODUCT)]
        for factor in factors[1:]:
            numeric = (factor[2] if factor[0] == "pow" else factor)[0] == "num"
            parts += [_operator("⋅") if numeric else _THIN, self.tight(factor, POWER)]
        return _row(*parts)
