"""A whole array in one string, in the notations of textbooks, LaTeX and other tools.

It is cut into the texts of its cells, which are then read like any others.
"""

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from grader.errors import GraderError, ResponseError
from grader.limits import Limits
from grader.syntax import brackets, jsonio
from grader.syntax.shapes import Shape, Texts, fill, fitted, flatten, paths, transposed

# A cell's text, or a list of these.
Nested = Any

_WIDE = str.maketrans(
    "［］（），；｛｝〈〉’′\xa0", "[](),;{}⟨⟩'' ", "\u200b\u200e\u200f\u202a\u202c\ufeff"
)
_ENVIRONMENTS = r"\{(?:[pbB]?(?:small)?matrix\*?|array)\}"
# A command's name ends at anything but a letter, as in \lbrack3.
_END = "(?![A-Za-z])"
# LaTeX's delimiters, as single characters.
_FROM_LATEX = [
    (re.compile(pattern), sign)
    for pattern, sign in (
        (rf"\\\\(?:\s*\[\s*-?[\d.]+\s*[a-z]{{2}}\])?|\\cr{_END}", "⏎"),
        (rf"\$|\\[()\[\]]|\\(?:left|right)\.|\\(?:displaystyle|hline|boxed){_END}", ""),
        # An argument of one character needs no braces.
        (rf"(\\[dt]?binom){_END}\s*(\w)", r"\1{\2}"),
        (r"(\\[dt]?binom\s*\{[^{}]*\})\s*(\w)", r"\1{\2}"),
        (r"\\begin\s*\{array\}\s*(?:\[\w\])?\s*\{[lcr|:\s]*\}", "⟦"),
        (rf"\\begin\s*{_ENVIRONMENTS}(?:\[[lcr]\])?", "⟦"),
        (rf"\\end\s*{_ENVIRONMENTS}", "⟧"),
        (rf"\\langle{_END}|\\left\s*<", "⟨"),
        (rf"\\rangle{_END}|\\right\s*>", "⟩"),
        (rf"\\lbrack{_END}", "["),
        (rf"\\rbrack{_END}", "]"),
        (rf"\\lparen{_END}", "("),
        (rf"\\rparen{_END}", ")"),
        (rf"\\\{{|\\lbrace{_END}", "⦃"),
        (rf"\\\}}|\\rbrace{_END}", "⦄"),
        (r"\\(?:m?left|m?right|[bB]igg?[lr]?)\s*(?=[][()⟨⟩⦃⦄])", ""),
    )
]
_TO_LATEX = str.maketrans({"⦃": r"\{", "⦄": r"\}"})
_ANGLES = re.compile(r"^([^<>]*)<([^<>=][^<>]*)>(?!=)([^<>]*)$")
_CONSTRUCTOR = re.compile(
    r"(?:(?:np|numpy|sp|sympy)\.)?(?<![A-Za-z])(?:(?i:matrix|vector|(?:as)?array|transpose)|c)\s*$"
)
_TRANSPOSE = re.compile(
    r"\s*(?:\.?'|\.T\b|ᵀ|(?:\^|\*\*)\s*(?:[Tt](?![A-Za-z])|\(T\)|\\top\b|\\intercal\b"
    r"|\{\s*(?:[Tt]|\\top|\\intercal|\\prime|\\[a-z]+\s*\{T\})\s*\}|\\[a-z]+\s*\{T\}))"
)
_BINOM = re.compile(r"\\[dt]?binom\s*\{((?:[^{}]|\{[^{}]*\})*)\}\s*$")
_TIMES = r"(?:\.?\*|[×·⋅]|\\cdot|\\times)"
_SPACE = rf"(?:\s|~|\\[,;:! ]|\\q?quad{_END})"
_EDGE_SPACE = re.compile(rf"^{_SPACE}+|(?<!\\){_SPACE}{{1,40}}$")
# A line break parts rows, unless what comes before or after it says that the row goes on.
_ROW_BREAK = r"(?:[;⏎]\s*|(?<=[^\s,;⏎+\-*/^])[ \t]*\n\s*(?![\s,;⏎]))"
_ADDED = r"(?<![\^*/eE])\s*(?=[-+−])"
_DECIMAL_COMMA = re.compile(r"[^,;\n]*\d,\d[^,;\n]*")
_SPAN = re.compile(r"(^|=) ?(?:[Ss]pan|\\\w+\{[Ss]pan\}) ?(?=[({⦃])")
_MASKED, _UNMASKED = str.maketrans("()", "（）"), str.maketrans("（）", "()")


class TypedArray(NamedTuple):
    texts: Texts
    is_latex: bool = False


class Expectation(NamedTuple):
    """What the answer settles."""

    # None if any shape will do.
    shape: Shape = None
    has_sets: bool = False
    # Whether `c(1, 2)` is c times a vector.
    has_symbol_c: bool = False
    # Whether `(0, 2]` is an interval, and so no array.
    minds_ends: bool = False


class _UnclearError(Exception):
    """There is an array here, but what is done to it cannot be read."""


def read_array(
    text: str, expected: Expectation, limits: Limits, is_readable: Callable[[str, bool], bool]
) -> TypedArray | None:
    """The array that the text spells, if any: in the expected shape, if it can be read so."""
    if len(text) > 10 * limits.cell_characters:
        raise ResponseError("limit_exceeded", "The array is too long to be one piece of text.")
    is_latex = looks_like_latex(text) or "⟦" in text
    depth = max(map(len, paths(expected.shape)), default=0) + 4
    grammar = _Grammar(expected, lambda cell: is_readable(cell, is_latex), is_latex, depth)
    first = None
    try:
        for nested in grammar.readings(_unlabelled(cleaned(text, is_latex))):
            cells, shape = flatten(nested, limits, "response", ResponseError)
            if is_latex:
                cells = tuple(cell and cell.translate(_TO_LATEX) for cell in cells)
            found = TypedArray(Texts(cells, fitted(shape, expected.shape)), is_latex)
            if expected.shape in (None, found.texts.shape):
                return found
            first = first or found
    except _UnclearError:
        if first is None:
            message = "The response is not one array. Write it out, with at most a factor in front."
            raise ResponseError("shape_mismatch", message, []) from None
    return first


def looks_like_latex(text: str) -> bool:
    return "\\" in text and '"' not in text


def cleaned(text: str, is_latex: bool) -> str:
    """Without an editor's debris, and with each of LaTeX's delimiters as one character."""
    text = text.translate(_WIDE).replace("\r\n", "\n")
    text = re.sub(r"(?s)^[\s$]*\\boxed\s*\{(.*)\}[\s$.]*$", r"\1", text)
    if is_latex:
        for pattern, sign in _FROM_LATEX:
            text = pattern.sub(sign, text)
    text = _trimmed(text).strip("$").removeprefix("=").strip()
    text = _SPAN.sub(r"\1", text)
    return re.sub(r"(?:;|(?<![0-9])\.)$", "", text)


def _unlabelled(text: str) -> str:
    label, *rest = brackets.split(text, "(?<![<>])=")
    if len(rest) == 1 and not re.search("[,;\n]", brackets.masked(label)):
        text = rest[0]
    if angles := _ANGLES.match(text):
        text = angles.expand(r"\1⟨\2⟩\3") if brackets.groups(angles[1]) is not None else text
    return _trimmed(text)


def _trimmed(text: str) -> str:
    return _EDGE_SPACE.sub("", text.strip())


@dataclass(frozen=True)
class _Grammar:
    expected: Expectation
    is_readable: Callable[[str], bool]
    is_latex: bool
    depth: int
    spaces: bool = True

    def readings(self, text: str) -> Iterator[Nested]:
        """Each way in which the text is an array, likeliest first."""
        if text.startswith("[") and '"' in text:
            with suppress(GraderError):
                yield jsonio.loads(text.encode())
        if brackets.groups(text) is None:
            yield from self._with_a_broken_cell(text)
            return
        for grammar in (self, replace(self, spaces=False)):
            has_separator = re.search(f"[,&]|{_ROW_BREAK}", brackets.masked(text))
            if not has_separator and (found := grammar.combination(text, outermost=True)):
                yield found
            elif self.expected.shape is not None and not _DECIMAL_COMMA.fullmatch(text):
                # With no brackets and only spaces, it is an array only if it has to be.
                rows = grammar.rows(text)
                if (
                    has_separator
                    or (len(rows) > 1 and not self.is_readable(text))
                    or self._fits(rows)
                ):
                    yield rows

    def _fits(self, rows: Nested) -> bool:
        return (
            len(rows) > 1
            and fitted((None,) * len(rows), self.expected.shape) == self.expected.shape
        )

    def _with_a_broken_cell(self, text: str) -> Iterator[Nested]:
        """An unclosed "(" in one cell spoils only that cell, if the others fit the shape."""
        masked = text.translate(_MASKED)
        if masked.startswith("[") and brackets.groups(masked) == [(0, len(masked))]:
            cells, shape = _flat(self.rows(masked[1:-1]))
            if fitted(shape, self.expected.shape) == self.expected.shape:
                yield fill(shape, (str(cell).translate(_UNMASKED) for cell in cells))

    def combination(self, text: str, outermost: bool) -> Nested | None:
        """Arrays with their factors, added up. None if the text holds no array."""
        if self.depth < 0:
            return None

        arrays = []
        # The text before each array, and then that after the last.
        gaps = []
        end = 0
        for group in brackets.groups(text) or ():
            start, array = self._array(text, group, outermost)
            if array is not None:
                arrays.append(array)
                gaps.append(text[end:start])
                end = group.end
        if not arrays:
            return None
        gaps.append(text[end:])
        if arrays[1:] and not "".join(gaps).strip():
            return arrays  # [1 2][3 4]

        terms = []
        before = gaps[0]
        for index, array in enumerate(arrays):
            after = gaps[index + 1]
            while turn := _TRANSPOSE.match(after):
                array = _transpose(array)
                after = after[turn.end() :]
            following = ""
            if index + 1 < len(arrays):
                if (sign := re.search(_ADDED, brackets.masked(after))) is None:
                    raise _UnclearError
                after, following = after[: sign.start()], after[sign.end() :]
            terms.append((self._template(before, after), _flat(array)))
            before = following
        return self._sum(terms)

    def _array(self, text: str, group: brackets.Group, outermost: bool) -> tuple[int, Nested]:
        """Where the array that ends with this bracket starts, and its entries if it is one."""
        start, end = group
        before = text[max(start - 200, 0) : start]
        opener = text[start]
        inner = text[start + 1 : end - 1]
        deeper = replace(self, depth=self.depth - 1)
        alone = end - start == len(text)
        if self.expected.minds_ends and opener + text[end - 1] in ("(]", "[)"):
            return start, None
        if outermost and (binom := _BINOM.search(before)):
            return start - len(binom[0]), [[binom[1]], [inner]]

        named = _CONSTRUCTOR.search(before) if opener in "([" else None
        if named and named[0].strip() == "c" and (self.expected.has_symbol_c or opener == "["):
            named = None
        if named and (outermost or named[0].strip() != "c"):
            array = None
            if len(brackets.split(inner, ",")) == 1:
                array = deeper.combination(inner.strip(), outermost=True)
            array = array or deeper.rows(inner)
            return start - len(named[0]), _transpose(array) if "ranspose" in named[0] else array

        is_argument = brackets.ends_with_function(before.rstrip()) or before.endswith(("^", "_"))
        holds_sets = outermost and ("{" in inner or "⦃" in inner)
        is_set = opener in "{⦃" and self.expected.has_sets and not holds_sets
        if is_argument or is_set or (opener in "({" and not outermost and not alone):
            return start, None

        has_separator = re.search(f"[,&]|{_ROW_BREAK}", brackets.masked(inner.strip()))
        if opener == "⟦" or has_separator:
            return start, deeper.rows(inner, is_matrix=opener == "⟦")
        if opener in "({" or "⟦" in inner:
            if array := deeper.combination(inner.strip(), outermost):
                return start, array
            if not alone or self.is_latex:
                return start, None
        rows = deeper.rows(inner)
        is_list = len(rows) > 1 or (opener == "[" and (alone or isinstance(rows[0], list)))
        return start, rows if is_list and (alone or outermost) else None

    def rows(self, text: str, is_matrix: bool = False) -> list[Nested]:
        rows = brackets.split(text.strip(), "⏎" if is_matrix else _ROW_BREAK)
        if rows[1:] and not _trimmed(rows[-1]):
            rows.pop()
        entries = [self._entries(row, is_matrix) for row in rows]
        if not is_matrix and not entries[1:]:
            return entries[0]
        return [row[0] if len(row) == 1 and isinstance(row[0], list) else row for row in entries]

    def _entries(self, row: str, is_matrix: bool) -> list[Nested]:
        pieces = brackets.split(row, "&" if is_matrix else "[,&]")
        if len(pieces) == 1 and self.spaces and not is_matrix:
            pieces = brackets.split_at_spaces(row)
        pieces = [_trimmed(piece) for piece in pieces]
        entries = [self._entry(piece) for piece in pieces]
        if all(isinstance(entry, list) for entry in entries):
            return entries
        # Beside plain cells, square brackets around one cell are only brackets.
        pairs = zip(pieces, entries, strict=True)
        return [piece if isinstance(e, list) and len(e) == 1 else e for piece, e in pairs]

    def _entry(self, text: str) -> Nested:
        if len(text) > 1 and text[0] + text[-1] in ("''", '""', "“”", "‘'"):
            return text[1:-1]
        return "" if text == "null" else self.combination(text, outermost=False) or text

    def _template(self, before: str, after: str) -> tuple[str, str]:
        """What goes on each side of a bracketed cell, to apply the factor and divisor."""
        before = _trimmed(re.sub(rf"{_TIMES}$", "", _trimmed(before)))
        after = _trimmed(re.sub(rf"^{_TIMES}(?!\*)", "", _trimmed(after)))
        if before.strip("+-− "):
            before += "*"
        if after and after[0] not in "/÷" and not after.startswith("./"):
            after = f"*{after}"
        product = f"{before}(1){after}"
        inner_sign = re.search(rf"(?<=[^\s+\-−]){_ADDED}", brackets.masked(product))
        is_sum = inner_sign is not None or after[1:2] in ("+", "-")
        if (before or after) and (is_sum or not self.is_readable(product.translate(_TO_LATEX))):
            raise _UnclearError
        return before, after

    def _sum(self, terms: list[tuple[tuple[str, str], Texts]]) -> Nested:
        shape = terms[0][1].shape
        if len(terms) == 1 and terms[0][0] == ("", ""):
            return terms[0][1].nested()
        if any(fitted(texts.shape, shape) != shape for _, texts in terms):
            raise _UnclearError

        def cell(parts: tuple[Any, ...]) -> str:
            # One that cannot be read stays as it is, to get its own remark.
            broken = [part for part in parts if not self.is_readable(part.translate(_TO_LATEX))]
            scaled = (f"{a}({part}){b}" for ((a, b), _), part in zip(terms, parts, strict=True))
            return str(broken[0]) if broken else "".join(scaled)

        return fill(shape, map(cell, zip(*(texts.cells for _, texts in terms), strict=True)))


def _flat(array: Nested) -> Texts:
    return flatten(array, Limits(), "response", ResponseError)


def _transpose(array: Nested) -> Nested:
    cells, shape = _flat(array)
    if (turned := transposed(cells, shape) or transposed(cells, (shape,))) is None:
        raise _UnclearError
    return fill(turned[1], iter(turned[0]))
