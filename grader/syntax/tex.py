"""LaTeX source as TeX sees it: commands and characters, nested by braces."""

import re
from typing import NamedTuple

from grader.syntax.characters import GREEK_LETTERS, normalise
from grader.syntax.tokens import UnreadableError

GROUP = "{}"
# A space that shows, as opposed to one in the source.
GAP = "~"
FONTS = frozenset(
    r"\mathrm \mathit \mathbf \mathsf \mathtt \mathnormal \boldsymbol \bm \text \textrm \textit "
    r"\textbf \textnormal \operatorname \mathop \mbox \mathbb".split()
)

# The first alternatives are what an editor leaves behind, and shows nothing for.
_DEBRIS = r"\\placeholder\s*(?:\[[^\]]*\])+|\\(?:[hv]?phantom|color|textcolor)\{[^{}]*\}"
_SPACE = r"\\hspace\*?\{[^{}]*\}|\\(?:m?kern|[hm]skip)\s*-?[\d.]+\s*[a-z]{2}|\\text\{\s+\}"
_SOURCE = re.compile(
    rf"(?P<debris>{_DEBRIS})|(?P<space>{_SPACE})|" r"\\operatorname\*|\\[a-zA-Z]+|\\.|\*\*|\s+|.",
    re.DOTALL,
)
_WRAPPED = re.compile(r"\s*(?:\$\$?(.*?)\$\$?|\\\((.*)\\\)|\\\[(.*)\\\])\s*", re.DOTALL)
_SIZES = re.compile(r"\\(?:m?(left|right)|[bB]igg?([lr]?))")
_IGNORED = frozenset(
    r"\displaystyle \textstyle \scriptstyle \limits \nolimits \! \mathstrut \strut \boxed \fbox "
    r"\negthinspace \placeholder $ \( \) \[ \]".split()
)
_SYNONYMS = {
    **{f"\\{name}": letter for name, letter in GREEK_LETTERS.items()},
    **{f"\\var{name}": letter for name, letter in GREEK_LETTERS.items()},
    **dict.fromkeys(r"\, \; \: \> \quad \qquad \enspace \thinspace \space".split(), GAP),
    **dict.fromkeys(r"\medspace \thickspace \nobreakspace".split(), GAP),
    **dict.fromkeys(r"\cdot \times \ast \cdotp".split(), "*"),
    **dict.fromkeys(r"\dfrac \tfrac \cfrac".split(), r"\frac"),
    **dict.fromkeys(r"\dbinom \tbinom".split(), r"\binom"),
    **dict.fromkeys(r"\le \leq \leqslant".split(), "≤"),
    **dict.fromkeys(r"\ge \geq \geqslant".split(), "≥"),
    **dict.fromkeys(r"\emptyset \varnothing".split(), "∅"),
    **dict.fromkeys(r"\circ \degree \textdegree".split(), "°"),
    **{r"\lt": "<", r"\gt": ">", r"\land": "∧", r"\wedge": "∧", r"\lor": "∨", r"\vee": "∨"},
    **{r"\%": "%", r"\prime": "'", r"\partial": "∂", r"\AA": "Å", r"\ohm": "Ω"},
    **{r"\widehat": r"\hat", r"\widetilde": r"\tilde", r"\overrightarrow": r"\vec"},
    **{r"\overline": r"\bar", r"\doubleprime": "″"},
    **dict.fromkeys(r"\ne \neq".split(), "≠"),
    **dict.fromkeys(r"\vert \mid".split(), "|"),
    **{r"\{": "{", r"\}": "}", r"\lbrace": "{", r"\rbrace": "}", r"\lbrack": "[", r"\rbrack": "]"},
    **{r"\lparen": "(", r"\rparen": ")", r"\lvert": "‹", r"\rvert": "›", r"\lfloor": "⌊"},
    **{r"\rfloor": "⌋", r"\lceil": "⌈", r"\rceil": "⌉", r"\pm": "±", r"\mp": "∓", r"\div": "/"},
    **{r"\infty": "∞", "\\ ": GAP, r"\operatorname*": r"\operatorname", r"\ell": "l"},
    **{r"\in": "∈", r"\cup": "∪", r"\cap": "∩", r"\colon": ":", r"\R": "R", r"\angle": "∠"},
    **dict.fromkeys(r"\setminus \backslash \smallsetminus".split(), "∖"),
    **{r"\differentialD": "d", r"\_": "_"},
}


class Item(NamedTuple):
    text: str
    offset: int
    inner: tuple["Item", ...] = ()
    # Whether the source has white space before it.
    apart: bool = False


def unwrapped(source: str) -> str:
    """The source without its `$...$` or `\\(...\\)`."""
    match = _WRAPPED.fullmatch(source)
    return (match[match.lastindex or 0] if match else source).strip()


def read_items(source: str, deepest: int) -> tuple[Item, ...]:
    text, offsets = normalise(source)
    levels: list[list[Item]] = [[]]
    opened: list[Item] = []
    apart = False
    side = None
    for match in _SOURCE.finditer(text):
        piece = GAP if match["space"] else _SYNONYMS.get(match[0], match[0])
        if match["debris"] or piece.isspace() or piece in _IGNORED:
            apart = True
            continue
        if sized := _SIZES.fullmatch(piece):
            side = (sized[1] or sized[2] or " ")[0]
            continue
        if piece == "|" and side in ("l", "r"):
            piece = "‹" if side == "l" else "›"
        item = Item(piece, offsets[match.start()], (), apart)
        if match[0] == "{":
            if len(opened) >= deepest:
                raise UnreadableError("too_deep", limit=deepest)
            opened.append(item)
            levels.append([])
        elif match[0] == "}":
            if not opened:
                raise UnreadableError("unopened_bracket", item.offset, "}")
            inner = tuple(levels.pop())
            levels[-1].append(opened.pop()._replace(text=GROUP, inner=inner))
        elif not (piece == "." and side):
            levels[-1].append(item)
        apart = False
        side = None
    if opened:
        raise UnreadableError("unclosed_bracket", opened[-1].offset, "{")
    return tuple(levels[0])


def appearance(item: Item) -> str:
    """What an item shows, whatever its fonts, spaces and needless braces."""
    if item.text != GROUP:
        return "" if item.text in FONTS or item.text == GAP else item.text
    shown = [text for text in map(appearance, item.inner) if text]
    return "".join(shown) if len(shown) < 2 else "{" + "".join(shown) + "}"
