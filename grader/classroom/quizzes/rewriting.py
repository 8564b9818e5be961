"""Writing a changed quiz as TOML, so that whatever did not change stays as its author wrote it.

A comment goes with the key or heading that it stands beside, also when that moves.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import tomlkit

from grader.classroom.quizzes.lines import KeyPath, comments_in, statements_in
from grader.classroom.quizzes.pairing import are_tables, paired
from grader.syntax.jsonio import Json

# When they are new, these get headings. Other tables stand on one line.
_HEADED = (
    "params",
    "variables",
    "figures",
    "problems",
    "questions",
    "cases",
    "properties",
    "tests",
)
# Single quotes are also far quicker to read, which matters for a figure.
_LONG = 1000
# Where no path of the old file is.
_NOWHERE: KeyPath = (-1,)


@dataclass
class _Written:
    """A heading, or a key with its value, as it stands in the old file."""

    lines: list[str]
    is_heading: bool
    above: list[str] = field(default_factory=list)
    below: list[str] = field(default_factory=list)


def rewritten(source: str, old: Json, new: Json, moves: Mapping[str, KeyPath]) -> str:
    """`old` is the source's data, after each top-level key in `moves` went into that table."""
    writer = _Writer(source, moves)
    lines = [*writer.opening, *writer.table((), old, new, ()), *writer.ending]
    return "\n".join(lines).strip("\n") + "\n"


def inline(value: Any) -> str:
    if isinstance(value, dict):
        pairs = ", ".join(f"{_key(key)} = {inline(each)}" for key, each in value.items())
        return f"{{ {pairs} }}" if pairs else "{}"
    if isinstance(value, list):
        return f"[{', '.join(map(inline, value))}]"
    # Single quotes keep LaTeX readable.
    if isinstance(value, str) and "'" not in value and value.replace("\n", "").isprintable():
        if "\n" in value:
            return f"'''\n{value}'''"
        if "\\" in value or len(value) > _LONG:
            return f"'{value}'"
    return str(tomlkit.item(value).as_string())


def _key(*names: str) -> str:
    return ".".join(tomlkit.key(name).as_string() for name in names)


class _Writer:
    def __init__(self, source: str, moves: Mapping[str, KeyPath]) -> None:
        self.written: dict[KeyPath, _Written] = {}
        # Tables whose keys are written as `table.key`.
        self.dotted: set[KeyPath] = set()
        self.opening: list[str] = []

        lines = source.split("\n")
        end = 0
        trailing = self.opening
        for each in statements_in(source):
            gap = lines[end : each.first_line - 1]
            if not end and not each.is_heading:
                # Comments above the first key are about the whole file.
                cut = len(gap)
            elif "" in gap:
                # Comments before an empty line are about what came before them.
                cut = gap.index("")
            else:
                cut = 0
            trailing += gap[:cut]

            own = _Written(lines[each.first_line - 1 : each.last_line], each.is_heading, gap[cut:])
            path = (*moves.get(str(each.path[0]), ()), *each.path)
            self.written[path] = own
            self.dotted.update(path[:-length] for length in range(1, each.key_parts))
            end = each.last_line
            trailing = own.below
        self.ending = lines[end:]

    def table(self, names: tuple[str, ...], old: Json, new: Json, was: KeyPath) -> Iterator[str]:
        """All that stands under its heading. `was` is its path in the old file."""
        yield from self._pairs((), old, new, was, names)
        yield from self._headed(names, old, new, was)

    def _has_heading(self, key: str, old: Json, value: Any, was: KeyPath, parent: str) -> bool:
        path = (*was, key)
        if not (isinstance(value, dict) or are_tables(value)) or path in self.dotted:
            return False
        if key == "params" and "cases" in value and "cases" not in (old.get(key) or ()):
            self._unfold(path)
        if path in self.written:
            return self.written[path].is_heading
        return key in old or (key in _HEADED and parent not in ("tests", "cases", "variables"))

    def _unfold(self, path: KeyPath) -> None:
        """A table on one line gets a heading, unless that would cost it a comment."""
        written = self.written.get(path)
        lines = (*written.above, *written.lines, *written.below) if written else ()
        if written and not written.is_heading and not comments_in("\n".join(lines)):
            del self.written[path]

    def _pairs(
        self, prefix: tuple[str, ...], old: Json, new: Json, was: KeyPath, names: tuple[str, ...]
    ) -> Iterator[str]:
        for key, value in new.items():
            path = (*was, key)
            if path in self.dotted and isinstance(value, dict) and value:
                yield from self._pairs((*prefix, key), old[key], value, path, (*names, key))
            elif not self._has_heading(key, old, value, was, "".join(names[-1:])):
                yield from self._pair(_key(*prefix, key), old.get(key), value, path)
        for key in old:
            gone = None if key in new else self.written.get((*was, key))
            if gone and not gone.is_heading:
                yield from filter(None, gone.above + gone.below)

    def _pair(self, key: str, old: Any, new: Any, was: KeyPath) -> Iterator[str]:
        written = self.written.get(was)
        if written is None or written.is_heading:
            yield f"{key} = {inline(new)}"
            return
        yield from written.above
        if new == old:
            yield from written.lines
        else:
            comments = comments_in("\n".join(written.lines))
            yield from comments[:-1]
            yield "  ".join([f"{key} = {inline(new)}", *comments[-1:]])
        yield from written.below

    def _headed(self, names: tuple[str, ...], old: Json, new: Json, was: KeyPath) -> Iterator[str]:
        # A new table, such as `variables`, goes above the questions.
        for key in sorted(new, key=lambda key: key in old or not isinstance(new[key], dict)):
            value = new[key]
            before = old.get(key)
            path = (*was, key)
            own_names = (*names, key)
            if path in self.dotted and isinstance(value, dict):
                yield from self._headed(own_names, old[key], value, path)
            elif not self._has_heading(key, old, value, was, "".join(names[-1:])):
                continue
            elif isinstance(value, dict):
                before = before if isinstance(before, dict) else {}
                pairs = list(self._pairs((), before, value, path, own_names))
                if pairs or not value or path in self.written:
                    yield from self._heading(f"[{_key(*own_names)}]", path)
                yield from pairs
                yield from self._headed(own_names, before, value, path)
            else:
                before = before if are_tables(before) else []
                yield from self._listed(own_names, before, value, path)

    def _listed(
        self, names: tuple[str, ...], old: Any, new: list[Json], was: KeyPath
    ) -> Iterator[str]:
        old_positions = paired(old, new)
        for position, table in enumerate(new):
            k = old_positions.get(position)
            path = _NOWHERE if k is None else (*was, k)
            yield from self._heading(f"[[{_key(*names)}]]", path)
            yield from self.table(names, {} if k is None else old[k], table, path)

    def _heading(self, heading: str, was: KeyPath) -> list[str]:
        if (written := self.written.get(was)) is None:
            return ["", heading]
        [line] = written.lines
        if not line.lstrip().startswith(heading):
            line = "  ".join([heading, *comments_in(line)])
        return [*written.above, line, *written.below]
