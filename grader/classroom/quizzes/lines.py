"""The line of a quiz file on which each key stands."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

# From the top of the file: keys, and positions in lists.
KeyPath = tuple[str | int, ...]

_TOKEN = re.compile(
    r'"""(?:[^\\]|\\.)*?"{3,5}|\'\'\'.*?\'{3,5}|"(?:[^"\\\n]+|\\.)*+"|\'[^\'\n]*\'|#[^\n]*|[\w-]+|\S|\n',
    re.DOTALL,
)


class Statement(NamedTuple):
    """A TOML heading, or a key with its value."""

    path: KeyPath
    first_line: int
    last_line: int
    # Those of a dotted key. A heading has none.
    key_parts: int

    @property
    def is_heading(self) -> bool:
        return not self.key_parts


def statements_in(source: str) -> list[Statement]:
    return _Scanner(f"{source}\n").statements


def comments_in(source: str) -> list[str]:
    return [token for token in _TOKEN.findall(source) if token[0] == "#"]


def line_of(source: str, path: Sequence[str | int]) -> int:
    """That of the nearest table above it, if it is not written. 0 if there is none."""
    lines = _lines(source)
    prefixes = (tuple(path[:length]) for length in range(len(path), 0, -1))
    return next((lines[prefix] for prefix in prefixes if prefix in lines), 0)


@lru_cache(maxsize=4)
def _lines(source: str) -> dict[KeyPath, int]:
    return _Scanner(source).lines


def _tokens(source: str) -> Iterator[tuple[str, int]]:
    line = 1
    for token in _TOKEN.findall(source):
        if token[0] != "#":
            yield token, line
        line += token.count("\n")


class _Scanner:
    """For TOML or JSON that has already been parsed, so it need find no faults."""

    def __init__(self, source: str) -> None:
        self.tokens = list(_tokens(re.sub(r"\r\n?", "\n", source)))[::-1]
        self.lines: dict[KeyPath, int] = {}
        self.lengths: Counter[KeyPath] = Counter()
        self.statements: list[Statement] = []
        table: KeyPath = ()
        while self.skip_lines():
            first_line = self.tokens[-1][1]
            path = table
            if self.next() == "{":
                self.value(())
            elif self.next() == "[":
                path = table = self.heading()
            else:
                path = self.pair(table)
            last_line = self.tokens[-1][1] if self.tokens else first_line
            self.statements.append(Statement(path, first_line, last_line, len(path) - len(table)))

    def next(self) -> str:
        return self.tokens[-1][0] if self.tokens else ""

    def skip_lines(self) -> str:
        while self.next() in ("\n", ","):
            self.tokens.pop()
        return self.next()

    def key(self, path: KeyPath) -> Iterator[KeyPath]:
        """The path after each part of a dotted key. In a heading, a list means its last table."""
        while self.next() not in ("=", ":", "]", ""):
            word, line = self.tokens.pop()
            if word not in (".", "\n"):
                path += (self.lengths[path] - 1,) if self.lengths[path] else ()
                path += (word.strip("\"'"),)
                self.lines.setdefault(path, line)
                yield path

    def heading(self) -> KeyPath:
        line = self.tokens.pop()[1]
        if is_listed := self.next() == "[":
            self.tokens.pop()
        *_, path = (), *self.key(())
        if is_listed:
            self.lengths[path] += 1
            path += (self.lengths[path] - 1,)
        self.lines[path] = line
        while self.next() == "]":
            self.tokens.pop()
        return path

    def pair(self, table: KeyPath) -> KeyPath:
        *_, path = table, *self.key(table)
        del self.tokens[-1:]
        self.skip_lines()
        self.value(path)
        return path

    def value(self, path: KeyPath) -> None:
        opener = self.next()
        if opener not in ("[", "{"):
            while self.next() not in ("\n", ",", "]", "}", ""):
                self.tokens.pop()
            return
        self.tokens.pop()
        position = 0
        while self.skip_lines() not in ("]", "}", ""):
            if opener == "{":
                self.pair(path)
            else:
                self.lines[*path, position] = self.tokens[-1][1]
                self.value((*path, position))
                position += 1
        del self.tokens[-1:]
