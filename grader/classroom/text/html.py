"""Markdown as HTML with MathML. Whatever the text holds, it adds no markup of its own."""

import html
import re
from functools import cache, lru_cache
from typing import Any
from xml.etree.ElementTree import Element

_PRODUCT = re.compile(r"(?<=[A-Za-z0-9)])\*\*?(?=[A-Za-z0-9(])")
_ATTRIBUTES = frozenset(
    "display mathvariant stretchy fence form accent accentunder linethickness columnalign width "
    "minsize maxsize displaystyle scriptlevel movablelimits lspace rspace".split()
)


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
    parser.inline.ruler.before("emphasis", "product", _star_in_a_product)
    return parser.use(dollarmath_plugin, renderer=_mathml, double_inline=True, allow_labels=False)


def _star_in_a_product(state: Any, silent: bool) -> bool:
    """The stars of 2*x*y are no emphasis."""
    stars = _PRODUCT.match(state.src, state.pos)
    if stars is None:
        return False
    if not silent:
        state.pending += stars[0]
    state.pos = stars.end()
    return True


def _mathml(latex: str, options: dict[str, Any]) -> str:
    from latex2mathml.converter import convert_to_element

    # The converter knows `aligned` only by this name.
    known = re.sub(r"(\\(?:begin|end))\{aligned\}", r"\1{align*}", latex)
    try:
        return _serialised(
            convert_to_element(known, display="block" if options["display_mode"] else "inline")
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
