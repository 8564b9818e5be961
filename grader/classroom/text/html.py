"""Markdown as HTML with MathML. Whatever the text holds, it adds no markup of its own."""

import html
import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import Any
from xml.etree.ElementTree import Element

from grader.classroom.text.figures import is_a_file, name_of
from grader.language.showing import PLOT

# Its package and name. Without a font for mathematics, brackets do not stretch.
FONT = ("grader.classroom.text", "latinmodern-math.woff2")
_PRODUCT = re.compile(r"(?<=[A-Za-z0-9)])\*\*?(?=[A-Za-z0-9(])")
_ATTRIBUTES = frozenset(
    "display mathvariant stretchy fence form accent accentunder linethickness columnalign width "
    "minsize maxsize displaystyle scriptlevel movablelimits lspace rspace".split()
)


@lru_cache(maxsize=2048)
def as_html(markdown: str) -> str:
    return str(_markdown().render(markdown))


def as_inline_html(markdown: str) -> str:
    return str(_markdown().renderInline(markdown))


def faults_in(markdown: str) -> Iterator[str]:
    """Why some of its mathematics would not be typeset."""
    tokens = (each for block in _markdown().parse(markdown) for each in block.children or [block])
    for token in tokens:
        if token.type.startswith("math") and (fault := _fault(token.content)):
            yield f"`${token.content.strip()[:80]}$` cannot be typeset: {fault}."
        elif token.type == "text" and "{@" in token.content:
            yield "a `{@` is never closed by `@}`."


def _fault(latex: str) -> str | None:
    bare = re.sub(r"\\.", "", latex)
    if bare.count("{") != bare.count("}"):
        return "its braces do not pair up"
    if "{@" in latex:
        return "a `{@` is never closed by `@}`"
    begun = re.findall(r"\\begin(\{.*?\})", latex)
    ended = re.findall(r"\\end(\{.*?\})", latex)
    if sorted(begun) != sorted(ended):
        return "each `\\begin` needs its `\\end`"

    typeset = _converted(latex, "inline")
    if unknown := re.search(r"<mi[^>]*>(\\[A-Za-z]+)<", typeset):
        return f"`{unknown[1]}` is not a command that we know"
    return "something in it is incomplete" if typeset.startswith("<code>") else None


def feedback_as_html(feedback: str) -> str:
    """Feedback is Markdown, with `<br />` between its lines."""
    lines = re.split(r"<br ?/?>", feedback)
    return "<br>".join(_markdown().renderInline(line) for line in lines)


@cache
def _markdown() -> Any:
    from markdown_it import MarkdownIt
    from mdit_py_plugins.dollarmath import dollarmath_plugin

    parser = MarkdownIt("commonmark", {"html": False}).enable("table")
    parser.add_render_rule("image", _image)
    parser.inline.ruler.before("emphasis", "product", _star_in_a_product)
    return parser.use(dollarmath_plugin, renderer=_mathml, double_inline=True, allow_labels=False)


def _image(renderer: Any, tokens: Any, at: int, *_: Any) -> str:
    address = str(tokens[at].attrs["src"])
    words = html.escape(html.unescape(tokens[at].content))
    if address.startswith(PLOT):
        drawing = html.escape(address.removeprefix(PLOT))
        return f'<img src="data:image/svg+xml;base64,{drawing}" alt="{words}">'
    if is_a_file(address):
        return f'<img data-figure="{html.escape(name_of(address))}" alt="{words}">'
    # Nothing is loaded from another host.
    return f'<a href="{html.escape(address)}">{words}</a>'


def _star_in_a_product(state: Any, silent: bool) -> bool:
    """The stars of 2*x*y are no emphasis."""
    stars = _PRODUCT.match(state.src, state.pos)
    if stars is None:
        return False
    if not silent:
        state.pending += stars[0]
    state.pos = stars.end()
    return True


def _mathml(latex: str, options: dict[str, bool]) -> str:
    return _converted(latex, "block" if options["display_mode"] else "inline")


# Most of a text's formulas are the same for every student.
@lru_cache(maxsize=4096)
def _converted(latex: str, display: str) -> str:
    from latex2mathml.converter import convert_to_element

    # The converter knows `aligned` only by this name.
    known = re.sub(r"(\\(?:begin|end))\{aligned\}", r"\1{align*}", latex)
    try:
        return _serialised(convert_to_element(known, display=display))
    except Exception:  # The converter has no one class for LaTeX that it cannot read.
        return f"<code>{html.escape(latex)}</code>"


def _serialised(element: Element) -> str:
    """The converter's own output leaves text unescaped, and keeps links and styles."""
    kept = "".join(
        f' {k}="{html.escape(v)}"' for k, v in element.attrib.items() if k in _ATTRIBUTES
    )
    if element.tag == "mi" and re.fullmatch("[A-Za-z]{2,}", element.text or ""):
        kept += ' class="named"'  # A style sheet puts the space after `sin`.
    inside = html.escape(html.unescape(element.text or "")) + "".join(map(_serialised, element))
    return f"<{element.tag}{kept}>{inside}</{element.tag}>"
