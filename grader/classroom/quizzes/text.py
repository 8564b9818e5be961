"""A question's text, as HTML with MathML. Whatever the text holds, it adds no markup of its own."""

import html
import re
from functools import cache, lru_cache
from typing import Any
from xml.etree.ElementTree import Element

from grader.classroom.quizzes.draws import needed_by, values_for
from grader.classroom.quizzes.quiz import Draw, Problem
from grader.compare.verdict import TooLargeError
from grader.errors import FileError, GraderError
from grader.limits import Limits
from grader.question.array_algebra import AlgebraError, Value
from grader.question.variables import UnreadableValueError
from grader.syntax.printing import as_latex, as_text, latex_matrix
from grader.syntax.tidying import tidy

_SHOWN = r"\{@((?:(?!@\}).)+)@\}"
_MATHS = re.compile(r"(\$\$.+?\$\$|(?<!\\)\$.+?(?<!\\)\$)", re.DOTALL)
_COMMAND = r"\\[a-zA-Z]+"
# A value, with a sign or caret before it, and a look at what comes next.
_FACTOR = r"\\(?!right|end|cdot|times|div|pm|[lg]eq?\b|neq?\b|q?quad|text|mathrm|to\b|in\b)[a-zA-Z]"
_IN_MATHS = re.compile(rf"(?:([-+^])\s*)?{_SHOWN}(?=(\s*(?:[A-Za-z(^]|{_FACTOR}))?)")
_ATTRIBUTES = frozenset(
    "display mathvariant stretchy fence form accent accentunder linethickness columnalign width "
    "minsize maxsize displaystyle scriptlevel movablelimits lspace rspace".split()
)


def value_of(problem: Problem, text: str, draw: Draw, limits: Limits) -> Value:
    try:
        variables, reader = values_for(problem, text, draw, limits)
        return variables.value_of(text, reader)
    except UnreadableValueError as error:
        raise FileError(f"`{{@{text}@}}` is unreadable. {error.remark.words()}") from None
    except TooLargeError:
        raise FileError(f"`{{@{text}@}}` is too large to work out.") from None
    except (AlgebraError, GraderError, KeyError) as error:
        raise FileError(f"`{{@{text}@}}` cannot be worked out: {error}") from None


def variables_shown(text: str, problem: Problem, limits: Limits) -> set[str]:
    """The variables that a text's values are made from."""
    expressions = re.findall(_SHOWN, text)
    return {name for each in expressions for name in needed_by(problem, each, limits)}


def with_values(text: str, problem: Problem, draw: Draw, limits: Limits) -> str:
    """For a test's response: each `{@...@}` as bracketed plain text."""

    def written(value: Value) -> str:
        return (
            f"[{', '.join(map(written, value))}]"
            if isinstance(value, list)
            else f"({as_text(value)})"
        )

    return re.sub(_SHOWN, lambda match: written(value_of(problem, match[1], draw, limits)), text)


def as_markdown(text: str, problem: Problem, draw: Draw, limits: Limits) -> str:
    """With each `{@...@}` as LaTeX. Raises FileError."""

    def in_maths(match: re.Match[str]) -> str:
        value = value_of(problem, match[2], draw, limits)
        # A command such as \le is no factor.
        earlier = match.string[: match.start()]
        before = re.sub(rf"{_COMMAND}$", "=", earlier.rstrip())[-1:]
        gap = " " if re.search(rf"{_COMMAND}$", earlier) else ""
        return gap + _tidily(match[1] or "", value, before, (match[3] or "").strip())

    text = re.sub(r"\\\((.+?)\\\)", lambda match: f"${match[1].strip()}$", text)
    text = re.sub(r"\\\[(.+?)\\\]", r"$$\1$$", text)
    pieces = _MATHS.split(text)
    pieces[::2] = [
        re.sub(_SHOWN, lambda m: f"${_IN_MATHS.sub(in_maths, m[0])}$", p) for p in pieces[::2]
    ]
    pieces[1::2] = [_IN_MATHS.sub(in_maths, piece) for piece in pieces[1::2]]
    return "".join(pieces)


def _latex(value: Value) -> str:
    return (
        latex_matrix(value, _latex, "bmatrix")
        if isinstance(value, list)
        else as_latex(tidy(value), {})
    )


def _tidily(sign: str, value: Value, before: str, after: str) -> str:
    """A value between its neighbours: no `1x`, `+ -3` or `x^1`."""
    shown, kind = _latex(value), "array" if isinstance(value, list) else tidy(value)[0]
    if sign == "^":
        return "" if shown == "1" else f"^{{{shown}}}"
    is_factor = not sign and (before.isalnum() or before == ")")
    is_compound = kind in ("neg", "add") or (after == "^" and kind in ("mul", "pow"))
    needs_brackets = after == "^" or is_factor or (kind == "add" and (after or sign == "-"))
    if is_compound and needs_brackets:
        return rf"{sign}\left({shown}\right)"
    if shown.startswith("-") and (kind == "neg" or sign == "+"):
        sign, shown = "+" if sign == "-" else "-", shown[1:]
        sign = "" if sign == "+" and before in ("", "$", "=", "(", ",", "&") else sign
    is_coefficient = after not in ("", "^") and not is_factor and before not in ("_", "}")
    return sign + ("" if shown == "1" and is_coefficient else f"{{{shown}}}")


@lru_cache(maxsize=2048)
def as_html(markdown: str) -> str:
    return str(_markdown().render(markdown))


def feedback_as_html(feedback: str) -> str:
    """Feedback is Markdown, with `<br />` between its lines."""
    lines = re.split(r"<br ?/?>", feedback)
    return "<br>".join(_markdown().renderInline(line) for line in lines)


@cache
def _markdown() -> Any:
    from markdown_it import MarkdownIt
    from mdit_py_plugins.dollarmath import dollarmath_plugin

    # An image would be loaded from another host.
    parser = MarkdownIt("commonmark", {"html": False}).disable("image").enable("table")
    return parser.use(dollarmath_plugin, renderer=_mathml, double_inline=True, allow_labels=False)


def _mathml(latex: str, options: dict[str, Any]) -> str:
    from latex2mathml.converter import convert_to_element

    try:
        return _serialised(
            convert_to_element(latex, display="block" if options["display_mode"] else "inline")
        )
    except Exception:  # The converter has no one class for LaTeX that it cannot read.
        return f"<code>{html.escape(latex)}</code>"


def _serialised(element: Element) -> str:
    """The converter's own output leaves text unescaped, and keeps links and styles."""
    kept = "".join(
        f' {k}="{html.escape(v)}"' for k, v in element.attrib.items() if k in _ATTRIBUTES
    )
    inside = html.escape(html.unescape(element.text or "")) + "".join(map(_serialised, element))
    return f"<{element.tag}{kept}>{inside}</{element.tag}>"
