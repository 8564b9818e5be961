"""Values printed into a teacher's text, each with the brackets that its place needs."""

import re
from collections.abc import Callable

from grader.language.neighbours import SHOWN, Neighbour, Slot, slots
from grader.language.values import Value
from grader.syntax import tree
from grader.syntax.printing import as_latex, latex_matrix
from grader.syntax.tidying import tidy
from grader.syntax.tree import Node

_MATHS = re.compile(r"(\$\$.+?\$\$|(?<!\\)\$.+?(?<!\\)\$)", re.DOTALL)
_FACTORS = (Neighbour.LETTER, Neighbour.NUMBER, Neighbour.FACTOR, Neighbour.FRACTION)
_BINDS_ON_THE_RIGHT = (*_FACTORS, Neighbour.TIMES, Neighbour.DIVIDE, Neighbour.POSTFIX)


def with_latex_values(markdown: str, value_of: Callable[[str], Value]) -> str:
    """With each `{@...@}` as LaTeX, and all mathematics between dollar signs."""
    markdown = re.sub(r"\\\((.+?)\\\)", lambda match: f"${match[1].strip()}$", markdown)
    markdown = re.sub(r"(?<!\\)\\\[(.+?)\\\]", r"$$\1$$", markdown, flags=re.DOTALL)

    def in_maths(latex: str) -> str:
        for slot in reversed(list(slots(latex))):
            printed = _printed(value_of(slot.expression), slot)
            latex = _joined(latex[: slot.start], printed, latex[slot.end :])
        return latex

    pieces = _MATHS.split(markdown)
    pieces[1::2] = map(in_maths, pieces[1::2])
    pieces[::2] = [
        re.sub(f"(?:{SHOWN})+", lambda values: f"${in_maths(values[0])}$", words)
        for words in pieces[::2]
    ]
    return "".join(pieces)


def _joined(*parts: str) -> str:
    """With a space where a command's name would otherwise run on."""
    text = ""
    for part in parts:
        runs_on = part[:1].isalpha() and re.search(r"\\[a-zA-Z]+$", text[-40:])
        text += f" {part}" if runs_on else part
    return text


def _latex(value: Value) -> str:
    if isinstance(value, list):
        return latex_matrix(value, _latex, "bmatrix")
    return as_latex(tidy(value), {})


def _printed(value: Value, slot: Slot) -> str:
    latex = _latex(value)
    if slot.before is Neighbour.PLAIN_POWER:
        return "" if latex == "1" else f"^{{{latex}}}"
    if slot.before is Neighbour.ARGUMENT:
        return f"{{{latex}}}"
    if slot.before is Neighbour.WORDS:
        return rf"}}{{{latex}}}\text{{"
    if isinstance(value, list) or slot.before is Neighbour.DECIMAL_POINT:
        return slot.sign + latex
    return _among_neighbours(tidy(value), slot)


def _among_neighbours(node: Node, slot: Slot) -> str:
    sign, latex = slot.sign, _latex(node)
    is_term = slot.before in _FACTORS and bool(sign)
    if _needs_brackets(node, slot):
        return rf"{sign}\left({latex}\right)"
    if latex.startswith("-"):
        sign, latex = "-" if sign != "-" else "+" if is_term else "", latex[1:]
    elif not sign and slot.before in _FACTORS and _is_numeric(latex):
        # Or 3 and 4 would be 34, and 2 and a half would be a mixed number.
        is_derivative = slot.before is Neighbour.FRACTION
        latex = rf"\left({latex}\right)" if is_derivative else rf"\cdot {latex}"
    if latex == "1" and slot.after is Neighbour.LETTER and slot.before is not Neighbour.DIVIDE:
        latex = ""
    elif slot.after is Neighbour.NUMBER:
        latex += r"\cdot "
    return f"{sign} {latex}" if is_term else sign + latex


def _is_numeric(latex: str) -> bool:
    return latex[0].isdigit() or latex.startswith(r"\frac")


def _needs_brackets(node: Node, slot: Slot) -> bool:
    kind, before = node[0], slot.before
    is_single = kind in tree.LEAVES or (kind == "call" and not node[1].startswith("factorial"))
    if kind in tree.STATEMENTS:
        return False
    if slot.after is Neighbour.POSTFIX:
        return not is_single
    if before is Neighbour.DIVIDE:
        return not is_single and kind != "pow"
    if before is Neighbour.FUNCTION:
        # In sin -2x, brackets round the number would take the x out of the angle.
        is_coefficient = slot.after is Neighbour.LETTER and kind != "add"
        return not is_coefficient and kind not in tree.LEAVES
    is_loose = kind in ("add", "pm")
    if slot.sign and before in (*_FACTORS, Neighbour.EDGE):
        return is_loose and (slot.sign == "-" or kind == "pm" or slot.after in _BINDS_ON_THE_RIGHT)
    if before is Neighbour.EDGE:
        return is_loose and slot.after in _BINDS_ON_THE_RIGHT
    return is_loose or kind == "neg"
