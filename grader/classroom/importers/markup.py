"""Moodle's HTML as Markdown, with its mathematics, tables and pictures."""

import base64
import binascii
import hashlib
import html
import re
from collections.abc import Callable, Mapping
from string import ascii_lowercase
from typing import Any
from urllib.parse import unquote

from bs4 import BeautifulSoup
from markdownify import MarkdownConverter

from grader.classroom.importers.drafts import Draft, LeftOutError

_DISPLAYS = r"align\*?|eqnarray\*?|equation\*?|gather\*?|aligned|array"
_MATHS = re.compile(
    rf"\\\((.*?)\\\)|(?<!\\)\\\[(.*?)\\\]|\$\$(.*?)\$\$|(\\begin\{{({_DISPLAYS})\}}.*?\\end\{{\5\}})",
    re.DOTALL,
)
_TAG = re.compile(r"</?(?:br|p|span|div|b|i|em|strong)(?:\s[^<>]*)?/?>")
_ROMAN = "i ii iii iv v vi vii viii ix x xi xii".split()
# Commands that only MathJax or KaTeX has, and those that change nothing but spacing.
_RESPELT = {
    r"\\(begin|end)\{(?:align|eqnarray|gather)\*?\}": r"\\\1{aligned}",
    r"\\(?:begin|end)\{equation\*?\}|\\(?:nonumber|notag)\b|\\(?:label|require)\{[^{}]*\}": "",
    r"\\(?:space\b|>)": r"\\ ",
    r"\\(?:small|large|Large)\b|\\mathrm\{\}": "",
    r"(?<!\\)%": r"\\%",
    r"\{\\bf\b\s*": r"\\mathbf{",
    r"\\lt\b": "<",
    r"\\gt\b": ">",
    r"^\s*\\\\|\\\\\s*$": "",
}
# A private character stands on each side of the number of something that is set aside.
_ASIDE = "\uf8f1"


def as_latex(source: str) -> str:
    for pattern, replacement in _RESPELT.items():
        source = re.sub(pattern, replacement, source)
    source = " ".join(source.split())
    return f"{source} {{}}" if source.endswith("\\") else source


def add_figure(draft: Draft, name: str, encoded: str) -> str:
    """The name by which a text shows it. Questions of one bank often use the same."""
    try:
        data = base64.b64decode(encoded)
    except (binascii.Error, ValueError):
        raise LeftOutError(f"its picture `{name}` is damaged") from None
    own = f"{hashlib.sha256(data).hexdigest()[:6]}-{re.sub(r'[^A-Za-z0-9.]+', '-', name)}"
    draft.figures[own] = base64.b64encode(data).decode()
    return own


class Markup:
    """One text. What Markdown or HTML would spoil is set aside, and put back at the end."""

    def __init__(self, draft: Draft, files: Mapping[str, str]) -> None:
        self.draft = draft
        self.files = files
        self._aside: list[str] = []

    def aside(self, text: str) -> str:
        self._aside.append(text)
        return f"{_ASIDE}{len(self._aside) - 1}{_ASIDE}"

    def _put_back(self, text: str, change: Callable[[str], str] = str) -> str:
        return re.sub(rf"{_ASIDE}(\d+){_ASIDE}", lambda n: change(self._aside[int(n[1])]), text)

    def with_maths_aside(self, text: str, check: Callable[[str], object] = str) -> str:
        def maths(found: re.Match[str]) -> str:
            inside = next(group for group in found.groups() if group is not None)
            latex = self._put_back(as_latex(html.unescape(_TAG.sub(" ", inside))))
            check(latex)
            if found[1] is not None:
                return self.aside(f"${latex}$") if latex else ""
            return self.aside(f"$${latex}$$") if latex else ""

        return _MATHS.sub(maths, text)

    def as_markdown(self, text: str, text_format: str = "html") -> str:
        text = self.with_maths_aside(text)
        if text_format == "markdown":
            from markdown_it import MarkdownIt

            text = MarkdownIt("commonmark").enable("table").render(text)
        elif text_format != "html" and "<p" not in text:
            text = re.sub(r"\n\s*\n", "<p>", text)
        page = BeautifulSoup(text, "html.parser")
        if embedded := page(["script", "iframe", "object", "embed", "video", "audio", "svg"]):
            raise LeftOutError(f"its text has a `{embedded[0].name}` element")
        if page.select(
            "table table, td[rowspan]:not([rowspan='1']), th[rowspan]:not([rowspan='1'])"
        ):
            raise LeftOutError("its text has a table that Markdown cannot lay out")
        for element in page(["style", "head"]):
            element.decompose()
        for picture in page("img"):
            picture.replace_with(self.aside(self._picture(picture)))
        try:
            markdown = _Converter(self).convert_soup(page)
        except RecursionError:
            raise LeftOutError("its HTML nests too deeply") from None
        markdown = re.sub(r"\n\s*\n", "\n\n", markdown.replace("\xa0", " ")).strip()
        return self._put_back(markdown)

    def _picture(self, element: Any) -> str:
        address = str(element.get("src", ""))
        words = " ".join(re.sub(r"[\[\]]", "", str(element.get("alt") or "A figure")).split())
        name = unquote(address.removeprefix("@@PLUGINFILE@@/").partition("?")[0])
        if name in self.files:
            return f"![{self._put_back(words)}]({add_figure(self.draft, name, self.files[name])})"
        if address.startswith("data:image/") and ";base64," in address:
            return f"![{words}]({add_figure(self.draft, 'picture', address.partition(',')[2])})"
        raise LeftOutError(f"its picture `{name[:80]}` is not in the file")

    def in_a_cell(self, text: str) -> str:
        """A bar would end a table's cell."""
        return self._put_back(
            text, lambda aside: self.aside(re.sub(r"(?<!\\)\|", r"\\vert ", aside))
        )


class _Converter(MarkdownConverter):
    def __init__(self, markup: Markup) -> None:
        super().__init__(heading_style="atx", bullets="-", wrap=True, wrap_width=None)
        self.markup = markup

    def escape(self, text: str, parent_tags: Any) -> str:
        text = re.sub(r"[\\*_`$]", r"\\\g<0>", text)
        text = re.sub(r"^(\s*\d+)([.)]\s)", r"\1\\\2", text)
        return re.sub(r"^(\s*)([-+#>=]+(?:\s|$))", r"\1\\\2", text)

    def convert_li(self, el: Any, text: str, parent_tags: Any) -> str:
        style = el.parent.get("type") or ""
        if not style and "HELM_parts" in str(el.parent.get("class")):
            style = "a"
        labels = {"a": ascii_lowercase, "i": _ROMAN}.get(style.lower(), ())
        start = str(el.parent.get("start", "1"))
        first = int(start) if start.isdecimal() else 1
        position = first - 1 + len(el.find_previous_siblings("li"))
        if not 0 <= position < len(labels):
            return str(super().convert_li(el, text, parent_tags))  # type: ignore[misc]
        # Markdown's lists have only numbers, and the rest of the text may say "part (b)".
        return f"\n\n({labels[position]}) {text.strip()}\n\n"

    def convert_td(self, el: Any, text: str, parent_tags: Any) -> str:
        text = self.markup.in_a_cell(text.replace("|", r"\|"))
        return str(super().convert_td(el, text, parent_tags))  # type: ignore[misc]

    convert_th = convert_td

    def convert_code(self, el: Any, text: str, parent_tags: Any) -> str:
        if _ASIDE in text:
            return text
        return str(super().convert_code(el, text, parent_tags))  # type: ignore[misc]

    def convert_sup(self, el: Any, text: str, parent_tags: Any) -> str:
        return self._script("^", el.get_text())

    def convert_sub(self, el: Any, text: str, parent_tags: Any) -> str:
        return self._script("_", el.get_text())

    def _script(self, sign: str, text: str) -> str:
        words = re.sub(r"[\\{}$]", "", text)
        return text if _ASIDE in text else self.markup.aside(rf"${{}}{sign}{{\text{{{words}}}}}$")

    def convert_hN(self, n: int, el: Any, text: str, parent_tags: Any) -> str:  # noqa: N802
        return f"\n\n**{text.strip()}**\n\n" if text.strip() else ""
