"""A list or set of vectors, however each is written: `(1, 0)^T and v = [0; 1]`."""

import re
from collections.abc import Callable
from contextlib import suppress

from grader.errors import ResponseError
from grader.limits import Limits
from grader.syntax import brackets
from grader.syntax.arrays import Expectation, TypedArray, cleaned, looks_like_latex, read_array
from grader.syntax.shapes import Texts, fitted

_LABEL = re.compile(r"^[^=,(\[⟦]{1,30}=\s*(?=[{⦃])")
_AND = re.compile(r",?\s?(?:(?<![A-Za-z{])and(?![A-Za-z])|\\text\{\s*and\s*\})")
_ANGLED = re.compile(r"<([^<>=]*,[^<>=]*)>")
_MOST_VECTORS = 100


def read_vectors(
    text: str, limits: Limits, is_readable: Callable[[str, bool], bool]
) -> TypedArray | None:
    """One vector to a row. None unless all are vectors of one length."""
    is_latex = looks_like_latex(text)
    text = _LABEL.sub("", cleaned(text, is_latex))
    text = _ANGLED.sub(r"⟨\1⟩", _AND.sub(",", text)).strip()
    if brackets.groups(text) == [(0, len(text))] and text[0] in "{⦃([":
        # Those of [1; 2] are one vector's own.
        text = text[1:-1] if brackets.groups(text[1:-1]) or text[0] in "{⦃" else ""
    elif not re.search(r"[,;\s]", brackets.masked(text)):
        return None
    pieces = brackets.split(text, "[,;\n]")
    pieces = pieces if pieces[1:] or not text else brackets.split_at_spaces(text)
    rows = [_vector(piece, limits, is_readable) for piece in pieces[: _MOST_VECTORS + 1]]
    if len(rows) > _MOST_VECTORS or len({len(row.cells) for row in rows}) > 1 or not rows[0].cells:
        return None
    cells = tuple(cell for row in rows for cell in row.cells)
    return TypedArray(Texts(cells, tuple(row.shape for row in rows)), is_latex)


def _vector(text: str, limits: Limits, is_readable: Callable[[str, bool], bool]) -> Texts:
    """With no cells, if the text is no vector."""
    with suppress(ResponseError):
        if found := read_array(text, Expectation(minds_ends=True), limits, is_readable):
            flat = (None,) * len(found.texts.cells)
            if fitted(found.texts.shape, flat) == flat:
                return Texts(found.texts.cells, flat)
    return Texts((), ())
