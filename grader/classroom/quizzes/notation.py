"""A whole array typed into one field."""

import re
from typing import Any

from grader.classroom.quizzes.files import Question
from grader.errors import GraderError, QuestionError
from grader.limits import Limits
from grader.question.compiler import compiler_for
from grader.syntax import jsonio
from grader.syntax.cell import parse
from grader.syntax.shapes import Shape, dimensions, fill, flatten
from grader.syntax.tex import unwrapped
from grader.syntax.tokens import UnreadableError

_MATRIX = re.compile(r"matrix\s*\((.*)\)", re.DOTALL | re.IGNORECASE)
_ENVIRONMENT = re.compile(
    r"(?:\\left\s*[(\[]\s*)?\\begin\s*\{([pbB]?matrix|array)\}"
    r"(.*)\\end\s*\{\1\}(?:\s*\\right\s*[)\]])?",
    re.DOTALL,
)
_WIDE = str.maketrans("［］（），；", "[](),;")
_DECIMAL_COMMA = re.compile(r"[^,;]*\d,\d[^,;]*")
_MASKED, _UNMASKED = str.maketrans("()", "（）"), str.maketrans("（）", "()")
_OPENS, _CLOSES = "([{", ")]}"
_LONGEST_ECHO = 200


def as_response(value: Any, question: Question, limits: Limits) -> tuple[Any, bool]:
    """The response that a field holds, and whether its notation was LaTeX.

    A blank or unreadable field becomes an array of such cells, so that each is marked incorrect.
    """
    if not isinstance(value, str | None):
        return value, False
    cells, shape = flatten(question.answer, limits, "answer", QuestionError)
    text = (value or "").strip()
    if shape is None:
        return text, False
    if found := read_array(text, shape, limits):
        return found
    language = compiler_for(limits).scheme(question.params).language
    try:
        parse(
            text,
            language.vocabulary,
            limits,
            compiler_for(limits).scheme(question.params).params.is_latex,
        )
    except UnreadableError as error:
        if error.code == "decimal_comma" and len(cells) == 2 and text.count(",") == 1:
            return text, False  # 2,3 may well be the two cells: a wrong shape gets it reviewed.
        return fill(shape, iter([text if len(text) < _LONGEST_ECHO else False] * len(cells))), False
    return (fill(shape, iter([text])) if len(cells) == 1 else text), False


def read_array(text: str, shape: Shape, limits: Limits) -> tuple[Any, bool] | None:
    """The array that the text spells, if any. `shape` only settles how a vector is nested."""
    text = text.strip().translate(_WIDE)
    if match := _ENVIRONMENT.fullmatch(unwrapped(text)):
        body = re.sub(r"^\s*\{[lcr|]+\}", "", match[2]) if match[1] == "array" else match[2]
        rows = re.split(r"\\\\(?:\[[\d.]+\s*(?:pt|ex|em|mm)\])?|\\cr\b", body)
        rows = rows[:-1] if len(rows) > 1 and not rows[-1].strip() else rows
        return _as_vector([[cell.strip() for cell in row.split("&")] for row in rows], shape), True
    if text.startswith("[") and '"' in text:
        try:
            return jsonio.loads(text.encode()), False
        except GraderError:
            pass
    if match := _MATRIX.fullmatch(text):
        rows = _entry(f"[{match[1]}]", limits.nesting)
        if isinstance(rows, list):
            # SymPy's Matrix([[a, b], [c, d]]) has one more pair of brackets than Maxima's.
            nested = len(rows) == 1 and isinstance(rows[0], list) and isinstance(rows[0][0], list)
            return _as_vector(rows[0] if nested else rows, shape), False
    array = _entry(text, limits.nesting)
    if isinstance(array, str) and not _DECIMAL_COMMA.fullmatch(text):
        array = _entry(f"({text})", limits.nesting)
    if isinstance(array, str):
        array = _with_a_broken_cell(text, shape)
    if isinstance(array, str):
        return None
    if ";" in text:
        return _as_vector(array, shape), False
    is_row = shape is not None and len(shape) == 1 and dimensions(shape) is not None
    return ([array] if is_row and not any(isinstance(e, list) for e in array) else array), False


def _with_a_broken_cell(text: str, shape: Shape) -> Any:
    """An array with an unclosed "(" in one cell keeps its other cells, if they fit the shape."""
    masked = text.translate(_MASKED)
    array = _entry(masked, 2) if masked.startswith("[") else text
    rows = array if dimensions(shape) else [array]
    expected = shape if dimensions(shape) else (shape,)
    if isinstance(array, str) or not all(isinstance(row, list) for row in rows):
        return text
    if tuple(tuple(None if isinstance(c, str) else c for c in row) for row in rows) != expected:
        return text
    restored = [[cell.translate(_UNMASKED) for cell in row] for row in rows]
    return restored if dimensions(shape) else restored[0]


def _as_vector(rows: list[Any], shape: Shape) -> list[Any]:
    """Matrix notation cannot spell a flat list, so one row or one column stands for it."""
    if shape is None or any(shape) or not all(isinstance(row, list) for row in rows):
        return rows
    if len(rows) == 1 or all(len(row) == 1 for row in rows):
        return [cell for row in rows for cell in row]
    return rows


def _entry(text: str, depth: int) -> Any:
    """A list if the text is one, and otherwise the text."""
    text = text.strip()
    if len(text) > 1 and text[0] + text[-1] in ("''", '""', "“”", "‘’") and "," not in text:
        return text[1:-1]
    if depth < 0 or text[:1] + text[-1:] not in ("[]", "()"):
        return "" if text == "null" else text
    rows = split(text[1:-1], ";")
    if rows is None:
        return text
    if len(rows) > 1:
        rows = rows if rows[-1].strip() else rows[:-1]
        return [_row(row, depth) for row in rows]
    entries = split(rows[0], ",") or []
    if text[0] == "(" and len(entries) == 1:
        return text
    return [_entry(entry, depth - 1) for entry in entries]


def _row(text: str, depth: int) -> Any:
    entries = [_entry(entry, depth - 1) for entry in split(text, ",") or []]
    return entries[0] if len(entries) == 1 and isinstance(entries[0], list) else entries


def split(text: str, separator: str) -> list[str] | None:
    """The pieces between separators that are outside all brackets. None if brackets do not pair."""
    pieces, depth, start = [], 0, 0
    for match in re.finditer(r"[][(){},;]", text):
        depth += (match[0] in _OPENS) - (match[0] in _CLOSES)
        if depth < 0:
            return None
        if depth == 0 and match[0] == separator:
            pieces.append(text[start : match.start()])
            start = match.end()
    return None if depth else [*pieces, text[start:]]
