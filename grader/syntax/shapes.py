"""Nested arrays as a shape and a flat list of cells."""

import math
from collections.abc import Iterator, Sequence
from decimal import Decimal
from fractions import Fraction
from typing import Any, NamedTuple

from flint import fmpz

from grader.errors import GraderError, ResponseError
from grader.limits import Limits
from grader.messages import place

# None for a cell, or else the shapes of the entries.
Shape = tuple[Any, ...] | None
# A cell's text, or None for something that is neither text nor a number.
Cell = str | None
Path = tuple[int, ...]


class Texts(NamedTuple):
    """An array as it was typed."""

    cells: tuple[Cell, ...]
    shape: Shape

    def nested(self) -> Any:
        return fill(self.shape, iter(self.cells))


def flatten(array: Any, limits: Limits, name: str, error: type[GraderError]) -> Texts:
    cells: list[Cell] = []
    try:
        shape = _visit(array, cells, limits.nesting, limits.cells)
    except RecursionError:
        fault = f"nests deeper than the limit of {limits.nesting} levels"
        raise error("limit_exceeded", f"The {name} {fault}.") from None
    if len(cells) > limits.cells:
        raise error("limit_exceeded", f"The {name} is over the limit of {limits.cells:,} cells.")
    return Texts(tuple(cells), shape)


def _visit(entries: Any, cells: list[Cell], levels: int, most: int) -> Shape:
    if type(entries) is not list and not isinstance(entries, list | tuple):
        cells.append(_text(entries))
        return None
    if not levels:
        raise RecursionError
    shape: list[Shape] = []
    for entry in entries:
        if type(entry) is str:
            cells.append(entry)
            shape.append(None)
        elif len(cells) <= most:
            shape.append(_visit(entry, cells, levels - 1, most))
    return tuple(shape)


def _text(value: Any) -> Cell:
    if value is None or isinstance(value, str):
        return str(value or "")
    if isinstance(value, int) and not isinstance(value, bool):
        return str(fmpz(value))
    if isinstance(value, float) and math.isfinite(value):
        return repr(float(value))
    exact = isinstance(value, Fraction) or (isinstance(value, Decimal) and value.is_finite())
    return str(value) if exact else None


def fill(shape: Shape, cells: Iterator[Any]) -> Any:
    """The nested array with this shape and these cells."""
    if shape is None:
        return next(cells)
    return [next(cells) if entry is None else fill(entry, cells) for entry in shape]


def as_one_text(array: object) -> str:
    """A nested list in square brackets, with no quotation marks round its cells."""
    if isinstance(array, list):
        return f"[{', '.join(map(as_one_text, array))}]"
    return str(array)


def paths(shape: Shape, above: Path = ()) -> list[Path]:
    if shape is None:
        return [above]
    return [path for index, entry in enumerate(shape) for path in paths(entry, (*above, index))]


def entry_ranges(shape: Shape) -> list[range]:
    """The cells of each outermost entry."""
    ranges = [range(0)]
    for entry in shape or ():
        ranges.append(range(ranges[-1].stop, ranges[-1].stop + len(paths(entry))))
    return ranges[1:]


def dimensions(shape: Shape) -> tuple[int, int] | None:
    """Rows and columns, if the shape is a matrix."""
    if not shape or not shape[0] or any(row != (None,) * len(shape[0]) for row in shape):
        return None
    return len(shape), len(shape[0])


def transposed(cells: Sequence[Any], shape: Shape) -> tuple[list[Any], Shape] | None:
    """The transpose of a matrix, or None for any other shape."""
    if (size := dimensions(shape)) is None:
        return None
    rows, columns = size
    by_column = [cell for column in range(columns) for cell in cells[column::columns]]
    return by_column, ((None,) * rows,) * columns


def fitted(shape: Shape, wanted: Shape) -> Shape:
    """`wanted`, if one of the two is a flat list and the other the same as a row or a column."""
    for flat, other in ((shape, wanted), (wanted, shape)):
        if flat and not any(flat) and other in ((flat,), ((None,),) * len(flat)):
            return wanted
    return shape


def mismatch(response: Shape, answer: Shape) -> ResponseError:
    """The error for the first place at which two shapes differ."""
    path: list[int] = []
    while response is not None and answer is not None and len(response) == len(answer):
        index = next(k for k in range(len(answer)) if response[k] != answer[k])
        path.append(index)
        response, answer = response[index], answer[index]
    where = place(path) or "it"
    if len(path) == 1 and answer is not None:
        where = f"Row {path[0] + 1}"
    fault = f"{where.lower()} is {_described(response)}, but should be {_described(answer)}"
    return ResponseError("shape_mismatch", f"The response has the wrong shape: {fault}.", path)


def _described(shape: Shape) -> str:
    if shape is None:
        return "a single cell"
    return "a list of 1 entry" if len(shape) == 1 else f"a list of {len(shape)} entries"
