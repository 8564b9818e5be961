"""What the editor's form is made of. Each part shows some of a table, and takes what was typed.

A field that comes back as it was shown changes nothing, however its value was written.
"""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple

from grader.classroom.quizzes.lines import KeyPath
from grader.syntax.jsonio import Json
from tasks.course.columns import storable
from tasks.course.editing.spellings import EXPRESSION, Spelling

# What a page sent, by the names of its fields. A button that was pressed is among them.
Typed = Mapping[str, str]
LARGEST_GRID = 12
# For a parameter that is to be off here, though it is set further out.
NONE = "none"
_BRIEF = 20
_MOST_ADDED = 200


class Place(NamedTuple):
    """Where a value is in the file, and its name on the page."""

    path: KeyPath
    name: str

    def at(self, *keys: str | int) -> "Place":
        # Only a position can stand for a key that may have any characters in it.
        name = ".".join([self.name, *(re.sub(r"\W", _escaped, str(key)) for key in keys)])
        return Place((*self.path, *keys), name)

    def button(self, verb: str) -> str:
        return f"do.{verb}.{self.name}"


def _escaped(character: re.Match[str]) -> str:
    return f"-{ord(character[0]):x}-"


class Part:
    # The template's macro that shows it.
    kind: ClassVar[str]
    place: Place

    def take(self, table: Json, typed: Typed) -> None:
        """Changes the table that it was made from."""

    def keep_typing(self, typed: Typed) -> None:
        """Shows what was typed as it was typed, so that `2 to 9 ` does not lose its last space."""

    def walk(self) -> Iterator["Part"]:
        yield self

    @property
    def summary(self) -> list[str]:
        """What it holds, for when it is folded away."""
        return []


def value_at(table: Any, keys: Sequence[str]) -> Any:
    for key in keys:
        table = table.get(key) if isinstance(table, dict) else None
    return table


def put(table: Json, keys: Sequence[str], value: Any) -> None:
    """None takes the key away, and any table that this leaves empty."""
    key, *deeper = keys
    if deeper:
        inner = table[key] if isinstance(table.get(key), dict) else {}
        put(inner, deeper, value)
        value = inner or None
    if value is None:
        table.pop(key, None)
    else:
        table[key] = value


@dataclass
class Field(Part):
    kind = "field"
    place: Place
    # From its table to its value.
    keys: tuple[str, ...]
    value: Any
    label: str
    spelling: Spelling
    help: str = ""
    # What holds while it is empty.
    default: str = ""
    can_be_off: bool = False
    is_fixed: bool = False
    is_short: bool = False
    # What was last typed in it, if that means its value.
    echo: str | None = None

    @property
    def shown(self) -> str:
        """As a browser would send it back."""
        if self.value is None:
            return ""
        if self.can_be_off and self.value in ("", [], {}):
            return NONE
        return storable(re.sub(r"\r\n?", "\n", self.spelling.show(self.value)))

    @property
    def text(self) -> str:
        return self.shown if self.echo is None else self.echo

    @property
    def summary(self) -> list[str]:
        if not self.shown or self.keys in (("name",), ("id",)):
            return []
        is_brief = len(self.shown) <= _BRIEF and not self.spelling.is_long
        return [f"{self.label}: {self.shown}" if is_brief else self.label]

    @property
    def is_wide(self) -> bool:
        return self.keys in (("title",), ("follow_through",)) or (
            self.spelling.is_long and self.keys != ("label",)
        )

    def read(self, text: str) -> Any:
        if self.can_be_off and text.strip().lower() == NONE:
            return ""
        return self.spelling.read(text) if text.strip() else None

    def typed_value(self, typed: Typed) -> Any:
        text = typed.get(self.place.name, self.shown)
        return self.value if text == self.shown or self.is_fixed else self.read(text)

    def take(self, table: Json, typed: Typed) -> None:
        value = self.typed_value(typed)
        if repr(value) != repr(self.value):
            put(table, self.keys, value)

    def keep_typing(self, typed: Typed) -> None:
        is_typed = self.place.name in typed and not self.is_fixed
        if is_typed and self.typed_value(typed) == self.value:
            self.echo = typed[self.place.name]


@dataclass
class Group(Part):
    """Parts that stand together."""

    kind = "group"
    place: Place
    parts: Sequence[Part]
    title: str = ""
    help: str = ""
    is_folded: bool = False
    # The words of a button that brings more fields.
    more: str = ""

    def take(self, table: Json, typed: Typed) -> None:
        for part in self.parts:
            part.take(table, typed)

    def walk(self) -> Iterator[Part]:
        for part in self.parts:
            yield from part.walk()

    @property
    def summary(self) -> list[str]:
        return [words for part in self.parts for words in part.summary]


def _as_it_is(value: Any) -> Any:
    return value


def _listed(value: Any) -> list[Any]:
    if value is None:
        return []
    return value if isinstance(value, list) else [value]


class RowKind(NamedTuple):
    """How the entries of a list are shown as tables, each in a row."""

    noun: str
    as_table: Callable[[Any], Json] = _as_it_is
    from_table: Callable[[Json], Any] = _as_it_is
    entries_of: Callable[[Any], list[Any]] = _listed
    value_of: Callable[[list[Any]], Any] = _as_it_is
    is_ordered: bool = True


@dataclass
class Row(Group):
    number: int = 0
    # The empty one at the end, which becomes an entry once it is typed in.
    is_spare: bool = False

    def walk(self) -> Iterator[Part]:
        yield self
        yield from super().walk()


@dataclass
class Rows(Part):
    kind = "rows"
    place: Place
    keys: tuple[str, ...]
    value: Any
    row_kind: RowKind
    rows: list[Row] = field(default_factory=list)

    def _sent_rows(self, typed: Typed) -> list[Row]:
        """A script adds another empty row as soon as the last is typed in."""
        rows = list(self.rows)
        while len(rows) < len(self.rows) + _MOST_ADDED:
            prefix = f"{self.place.at(len(rows)).name}."
            if not any(name.startswith(prefix) for name in typed):
                break
            copy = deepcopy(self.rows[-1])
            rows.append(copy)
            for part in copy.walk():
                name = f"{part.place.name}.".replace(f"{self.rows[-1].place.name}.", prefix, 1)
                part.place = part.place._replace(name=name.removesuffix("."))
        return rows

    def take(self, table: Json, typed: Typed) -> None:
        kind = self.row_kind
        old = kind.entries_of(self.value)
        rows = self._sent_rows(typed)

        entries = {}
        for k, row in enumerate(rows):
            before = {} if row.is_spare else kind.as_table(old[k])
            after = deepcopy(before)
            row.take(after, typed)
            if row.place.button("remove") in typed or (row.is_spare and not after):
                continue
            entries[k] = old[k] if after == before else kind.from_table(after)

        order = list(entries)
        for k in list(order):
            if rows[k].place.button("up") in typed:
                move(order, order.index(k), -1)

        new = [entries[k] for k in order]
        if repr(new) != repr(old):
            put(table, self.keys, kind.value_of(new) or None)

    def walk(self) -> Iterator[Part]:
        yield self
        for row in self.rows:
            yield from row.walk()

    @property
    def summary(self) -> list[str]:
        count = len(self.rows) - 1
        noun = self.row_kind.noun
        plural = re.sub("y$", "ie", noun) + "s"
        return [f"{count} {plural if count > 1 else noun}"] if count else []


def move(entries: list[Any], position: int, by: int) -> None:
    entries.insert(max(position + by, 0), entries.pop(position))


@dataclass
class Grid(Part):
    """An answer of up to two levels. A flat list is a column."""

    kind = "grid"
    place: Place
    rows: list[list[Field]]
    answer: Any
    help: str
    # Rows or Columns, while it is empty and about to be typed in.
    size_echoes: Typed = field(default_factory=dict)

    @classmethod
    def of(cls, place: Place, answer: Any, help: str) -> "Grid | None":
        rows = [row if isinstance(row, list) else [row] for row in _listed(answer)] or [[None]]
        is_even = len({(type(row) is list, len(_listed(row))) for row in _listed(answer)}) <= 1
        is_flat = not any(isinstance(cell, list | dict) for row in rows for cell in row)
        if not (is_even and is_flat and rows[0] and max(len(rows), len(rows[0])) <= LARGEST_GRID):
            return None
        cells = [
            [_cell(place, r, c, cell) for c, cell in enumerate(row)] for r, row in enumerate(rows)
        ]
        return cls(place, cells, answer, help)

    def keep_typing(self, typed: Typed) -> None:
        names = (f"{self.place.name}.{size}" for size in ("rows", "columns"))
        self.size_echoes = {name: "" for name in names if typed.get(name) == ""}

    def _size(self, name: str, usual: int, typed: Typed) -> int:
        text = typed.get(f"{self.place.name}.{name}", "").strip()
        return min(max(int(text), 1), LARGEST_GRID) if re.fullmatch("[0-9]{1,4}", text) else usual

    def take(self, table: Json, typed: Typed) -> None:
        old = [[cell.value for cell in row] for row in self.rows]
        height = self._size("rows", len(old), typed)
        width = self._size("columns", len(old[0]), typed)
        values = {(r, c): cell for r, row in enumerate(old) for c, cell in enumerate(row)}
        new = [
            [_cell(self.place, r, c, values.get((r, c))).typed_value(typed) for c in range(width)]
            for r in range(height)
        ]
        if repr(new) == repr(old):
            return
        new = [["" if cell is None else cell for cell in row] for row in new]
        was_nested = isinstance(next(iter(_listed(self.answer)), None), list)
        is_resized = (height, width) != (len(old), len(old[0]))
        if width > 1 or (was_nested and not is_resized):
            table["answer"] = new
        elif height > 1 or (isinstance(self.answer, list) and self.answer and not is_resized):
            table["answer"] = [cell for [cell] in new]
        else:
            table["answer"] = new[0][0]

    def walk(self) -> Iterator[Part]:
        yield self
        yield from (cell for row in self.rows for cell in row)


def _cell(answer: Place, row: int, column: int, value: Any) -> Field:
    return Field(answer.at(row, column), (), value, "Answer", EXPRESSION)
