"""A cache bounded by the size of what it holds, since cells range from 1 to 20,000 characters."""

from collections.abc import Hashable
from typing import Generic, TypeVar

T = TypeVar("T")


class Memo(Generic[T]):
    def __init__(self, characters: int) -> None:
        self._capacity = self._room = characters
        self._entries: dict[Hashable, T] = {}
        self.get = self._entries.get

    def keep(self, key: Hashable, value: T, characters: int) -> T:
        self._room -= characters + 20
        if self._room < 0:
            self._entries.clear()
            self._room = self._capacity - characters
        self._entries[key] = value
        return value
