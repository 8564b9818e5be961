"""Values printed into a teacher's text, each with the brackets that its place needs."""

import re
from base64 import b64encode
from collections.abc import Callable
from functools import cache
from itertools import pairwise

from grader.language.neighbours import SHOWN, Neighbour, Slot, slots
from grader.language.plots import Plot, as_svg
from grader.language.values import Value, is_kind
from grader.syntax import tree
from grader.syntax.printing import as_latex, latex_matrix
from grader.syntax.tidying import tidy
from grader.syntax.tree import Node

_MATHS = re.compile(r"(\$\$.+?\$\$|(?<!\\)\$.+?(?<!\\)\$)", re.DOTALL)
_RUN_OF_VALUES = re.compile(f"(?:{SHOWN})+", re.DOTALL)
# The scheme of a drawn figure's address, which is its SVG in base64.
PLOT = "plot:"
_OPERAND = rf"(?:{SHOWN}|(?<![^\W\d])\d+(?:\.\d+)?|(?<![^\W\d])[a-z](?![^\W\d]))"
_FORMULA = re.compile(rf"{_OPERAND}(?:(?: ?[-+*/^×·−] ?)?{_OPERAND})*", re.DOTALL)
_TABLE_ROW = re.compile(r"^ *\|.*", re.MULTILINE)
_FACTORS = (Neighbour.LETTER, Neighbour.NUMBER, Neighbour.FACTOR, Neighbour.FRACTION)
_BINDS_ON_THE_RIGHT = (*_FACTORS, Neighbour.TIMES, Neighbour.DIVIDE, Neighbour.POSTFIX)


def with_latex_values(
    markdown: str, value_of: Callable[[str], Value], trusts_texts: bool = True
) -> str:
    """With each `{@...@}` as LaTeX, and all mathematics between dollar signs.

    A value that is a text is Markdown too, unless it may be a student's.
    """
    value_of = cache(value_of)
    markdown = _with_dollars(markdown)

    def in_maths(latex: str) -> str:
        for slot in reversed(list(slots(latex))):
            printed = _printed(value_of(slot.expression), slot)
            latex = _joined(latex[: slot.start], printed, latex[slot.end :])
        return latex

    def as_formula(run: re.Match[str]) -> str:
        """Such as `5 - {@p@}`, for which the teacher has typed no dollar signs."""
        values = map(value_of, re.findall(SHOWN, run[0], re.DOTALL))
        around = re.sub(SHOWN, "", run[0], flags=re.DOTALL)
        is_formula = around != run[0] and re.search(r"[-+*/^×·−\dxyzt]", around)
        if not is_formula or any(is_kind(value, "text", "truth", "figure") for value in values):
            return _RUN_OF_VALUES.sub(among_words, run[0])
        outside = re.split(f"({SHOWN})", run[0], flags=re.DOTALL)
        outside[::3] = [
            re.sub(r"\^\s?(\d+)", r"^{\1}", each).replace("*", r"\cdot ") for each in outside[::3]
        ]
        del outside[2::3]
        return f"${in_maths(''.join(outside))}$"

    def among_words(run: re.Match[str]) -> str:
        values = [value_of(expression) for expression in re.findall(SHOWN, run[0], re.DOTALL)]
        if not any(is_kind(value, "text", "truth", "figure") for value in values):
            return f"${in_maths(run[0])}$"
        return "".join(as_words(value, trusts_texts) for value in values)

    # A dollar sign inside a value's text starts no mathematics.
    masked = re.sub(SHOWN, lambda slot: " " * len(slot[0]), markdown, flags=re.DOTALL)
    ends = [0, *(end for maths in _MATHS.finditer(masked) for end in maths.span()), len(markdown)]
    pieces = [markdown[start:end] for start, end in pairwise(ends)]
    pieces[1::2] = map(in_maths, pieces[1::2])
    pieces[::2] = [_FORMULA.sub(as_formula, each) if "{@" in each else each for each in pieces[::2]]
    return _TABLE_ROW.sub(_without_bars_in_maths, "".join(pieces))


def _without_bars_in_maths(row: re.Match[str]) -> str:
    """They would end a table's cell."""
    return re.sub(
        r"\$\S(?:[^$]*[^\s$])?\$", lambda maths: re.sub(r"(?<!\\)\|", r"\\vert{}", maths[0]), row[0]
    )


def _with_dollars(markdown: str) -> str:
    markdown = re.sub(r"\\\((.+?)\\\)", lambda match: f"${match[1].strip()}$", markdown)
    return re.sub(r"(?<!\\)\\\[(.+?)\\\]", r"$$\1$$", markdown, flags=re.DOTALL)


def as_words(value: Value, is_trusted: bool = True) -> str:
    """As Markdown, for a value that stands by itself."""
    if is_kind(value, "text"):
        return str(value[1]) if is_trusted else _escaped(value[1])
    if is_kind(value, "truth"):
        return str(value[1]).lower()
    if not is_kind(value, "figure"):
        return f"${_latex(value)}$"
    plot = value[1] if isinstance(value[1], Plot) else Plot((value[1],), "A diagram")
    drawing = b64encode(as_svg(plot).encode()).decode()
    return f"![{_escaped(plot.words)}]({PLOT}{drawing})"


def _escaped(words: str) -> str:
    return re.sub(
        r"[\\`*_\[\]<>&$#|~!{}]", lambda sign: f"&#{ord(sign[0])};", " ".join(words.split())
    )


def _joined(*parts: str) -> str:
    """With a space where a command's name would otherwise run on."""
    text = ""
    for part in parts:
        runs_on = part[:1].isalpha() and re.search(r"\\[a-zA-Z]+$", text[-40:])
        text += f" {part}" if runs_on else part
    return text


def _latex(value: Value) -> str:
    if value == []:
        return r"\left[\,\right]"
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
    is_one_tree = isinstance(value, tuple) and value[0] not in ("text", "truth")
    if not is_one_tree or slot.before is Neighbour.DECIMAL_POINT:
        return slot.sign + latex
    return _among_neighbours(tidy(value), slot)


def _among_neighbours(node: Node, slot: Slot) -> str:
    sign = slot.sign
    latex = _latex(node)
    is_term = slot.before in _FACTORS and bool(sign)
    if _needs_brackets(node, slot):
        return rf"{sign}\left({latex}\right)"
    if latex.startswith("-"):
        latex = latex[1:]
        # Two minus signs make a plus, which shows only between terms.
        plus = "+" if is_term else ""
        sign = plus if sign == "-" else "-"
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
    kind = node[0]
    before = slot.before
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
