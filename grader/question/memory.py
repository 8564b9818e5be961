"""Room for what has been worked out, measured in characters, since cells vary so much in size."""

from collections.abc import Hashable
from typing import Any, NamedTuple, TypeVar

T = TypeVar("T")


class Memory:
    """Each owner has its own table. They share the room, and are all emptied when it runs out."""

    def __init__(self, characters: int) -> None:
        self._capacity = self._room = characters
        self._tables: list[dict[Any, Any]] = []

    def keep(self, table: dict[Any, T], key: Hashable, value: T, characters: int) -> T:
        self._room -= characters + 20
        if self._room < 0:
            full = self._tables
            self._tables = []
            self._room = self._capacity - characters
            for each in full:
                each.clear()
        if not table:
            self._tables.append(table)
        table[key] = value
        return value


class Memories(NamedTuple):
    # For what belongs to one draw or one response, of which there is no end.
    passing: Memory
    # For what whole classes share.
    lasting: Memory
