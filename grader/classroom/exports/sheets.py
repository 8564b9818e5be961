"""CSV, TSV and xlsx files, as rows of text below a header."""

import csv
import datetime
import io
import re
import warnings
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from grader.classroom.decoding import read_file
from grader.errors import FileError

_SEPARATORS = ",;\t|"
# How far down a header may be.
_PREAMBLE = 60
_ESCAPED_FORMULA = re.compile(r"^'(?=[-+=@])")

Cells = list[str]
# How much a row looks like the header: 0 if it is not.
HeaderTest = Callable[[Cells], int]


class Damaged(str):
    """A cell that a spreadsheet has made into a date, a formula or the like."""


class Sheet(NamedTuple):
    header: Cells
    # Each row's number in the file, and its cells.
    rows: Callable[[], Iterator[tuple[int, Cells]]]
    estimate: int
    is_unicode: bool


class _Header(NamedTuple):
    """A row of a CSV file that may be its header, if it is split at this separator."""

    score: int
    position: int
    width: int
    separator: str


class _Tab(NamedTuple):
    """One of a workbook's sheets."""

    has_header: bool
    is_visible: bool
    header_position: int
    worksheet: Any


def read_sheet(path: Path, looks_like_header: HeaderTest) -> Sheet:
    with path.open("rb") as file:
        magic = file.read(4)
    if magic == b"\xd0\xcf\x11\xe0":
        raise FileError(f"{path} is an old or encrypted Excel file. Save it as xlsx or CSV.")
    if magic == b"PK\x03\x04":
        return read_xlsx(path, looks_like_header)
    return read_csv(path, looks_like_header)


def inert(text: str) -> str:
    """Text that no spreadsheet takes for a formula."""
    risky = text.lstrip().startswith(("=", "+", "-", "@", "＝")) or text.startswith(("\t", "\r"))
    return f"'{text}" if risky else text


def unescaped(text: str) -> str:
    """Without the apostrophe that kept it from being a formula."""
    return _ESCAPED_FORMULA.sub("", text)


def read_csv(path: Path, looks_like_header: HeaderTest) -> Sheet:
    csv.field_size_limit(2**30)
    text, is_unicode = read_file(path)
    lines = list(io.StringIO(text.rstrip("\x1a"), newline=None))
    header = _header_among(lines[:_PREAMBLE], looks_like_header)

    def rows() -> Iterator[tuple[int, Cells]]:
        return islice(_records(path, lines, header.separator), header.position, None)

    return _below_header(path, rows, len(lines) - header.position - 1, is_unicode)


def _header_among(lines: list[str], looks_like_header: HeaderTest) -> _Header:
    """The row that looks most like one or, if none does, the widest. The earliest wins a tie."""
    candidates = []
    for separator in _SEPARATORS:
        rows = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        for position, cells in enumerate(rows):
            candidates.append(_Header(looks_like_header(cells), position, len(cells), separator))
    if not candidates:
        return _Header(0, 0, 0, ",")

    best = max(candidates, key=lambda each: (each.score, -each.position, each.width))
    if best.score:
        return best
    return max(candidates, key=lambda each: (each.width, -each.position))


def _records(path: Path, lines: list[str], separator: str) -> Iterator[tuple[int, Cells]]:
    raw: list[str] = []

    def remembered() -> Iterator[str]:
        for line in lines:
            raw.append(line)
            yield line

    reader = csv.reader(remembered(), delimiter=separator, skipinitialspace=True)
    for cells in reader:
        number = reader.line_num - len(raw) + 1
        if len(raw) > 1:
            # An unclosed quote would swallow the rows after it.
            try:
                list(csv.reader(raw, delimiter=separator, skipinitialspace=True, strict=True))
            except csv.Error:
                message = f"{path}, line {number}: a quotation mark is never closed. Correct it."
                raise FileError(message) from None
        raw.clear()
        yield number, cells


def read_xlsx(path: Path, looks_like_header: HeaderTest) -> Sheet:
    import openpyxl

    try:
        # Formulas, not their values: a response must not pass as what a spreadsheet made of it.
        with warnings.catch_warnings(action="ignore"):
            book = openpyxl.load_workbook(path.open("rb"), read_only=True)
        tabs = [_tab(path, worksheet, looks_like_header) for worksheet in book.worksheets]
    except FileError:
        raise
    except Exception as error:  # openpyxl raises whatever its zip and XML parsers do.
        raise FileError(f"{path} is not a readable xlsx file ({type(error).__name__}).") from None
    if not tabs:
        raise FileError(
            f"{path} has no sheet that can be read. If it is a Strict Open XML "
            "spreadsheet, save it as an ordinary Excel workbook, or as CSV."
        )

    best = max((tab.has_header, tab.is_visible) for tab in tabs)
    chosen = [tab for tab in tabs if (tab.has_header, tab.is_visible) == best]
    first = chosen[0]
    if len(chosen) > 1 and first.has_header:
        names = ", ".join(repr(tab.worksheet.title) for tab in chosen)
        raise FileError(f"{path} has responses on several sheets: {names}. Keep only one.")

    rows = list(islice(_xlsx_rows(path, first.worksheet), first.header_position, None))
    width = next((len(cells) for _, cells in rows if "".join(cells).strip()), 0)
    # Here a note beside the table cannot have shifted any cell.
    return _below_header(path, lambda: ((n, cells[:width]) for n, cells in rows), len(rows), True)


def _tab(path: Path, worksheet: Any, looks_like_header: HeaderTest) -> _Tab:
    worksheet.reset_dimensions()
    head = islice(_xlsx_rows(path, worksheet), _PREAMBLE)
    scores = [looks_like_header(cells) for _, cells in head]
    best = max(scores, default=0)
    position = scores.index(best) if scores else 0
    return _Tab(best > 0, worksheet.sheet_state == "visible", position, worksheet)


def _xlsx_rows(path: Path, worksheet: Any) -> Iterator[tuple[int, Cells]]:
    try:
        for number, row in enumerate(worksheet.iter_rows(), 1):
            yield number, [_xlsx_text(cell) for cell in row]
    except Exception as error:
        raise FileError(f"{path} is damaged ({type(error).__name__}).") from None


def _xlsx_text(cell: Any) -> str:
    value = cell.value
    if value is None:
        return ""
    is_time = isinstance(value, datetime.date | datetime.time | datetime.timedelta)
    if is_time or cell.data_type in ("e", "f", "b"):
        return Damaged(value)
    if isinstance(value, int | float):
        style = cell.number_format or ""
        if value == int(value) and abs(value) < 1e15:
            return str(int(value)).zfill(len(style) if re.fullmatch("0+", style) else 0)
        # A fraction such as 1/3 has been rounded, and can no longer be right.
        return Damaged(value) if "?/" in style and len(repr(value)) > 12 else repr(value)
    return str(value).replace("_x000D_", "")


def _below_header(
    path: Path, rows: Callable[[], Iterator[tuple[int, Cells]]], estimate: int, is_unicode: bool
) -> Sheet:
    def filled() -> Iterator[tuple[int, Cells]]:
        # A table pasted from a chat ends in a Markdown fence.
        return ((number, cells) for number, cells in rows() if "".join(cells).strip().strip("`"))

    _, header = next(filled(), (0, []))
    if not header:
        raise FileError(f"{path} is empty.")

    def body() -> Iterator[tuple[int, Cells]]:
        for number, cells in filled():
            # Joining two downloads repeats the header, and its byte order mark.
            if cells[1:] != header[1:] or cells[0].strip('\ufeff"') != header[0]:
                yield number, cells + [""] * (len(header) - len(cells))

    return Sheet(header, body, estimate, is_unicode)
