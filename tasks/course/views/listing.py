"""The table of students on *Class*: searched, sorted and a page at a time."""

from collections.abc import Callable, Sequence
from enum import StrEnum, auto
from math import ceil
from typing import Any, NamedTuple, Self

from tasks.course.policy.gradebook import Delivery, Told
from tasks.course.views.roll import Entry, folded, standing_of

LOW_SHARE = 0.4
_ON_A_PAGE = 100
# What needs the teacher comes first.
_URGENCY = [
    Delivery.FAILED,
    Delivery.LOCKED,
    Delivery.DIFFERS,
    Delivery.UNSENT,
    Delivery.WAITING,
    Delivery.HELD,
    Delivery.DELIVERED,
    Delivery.NOTHING,
]


class Order(StrEnum):
    NAME = auto()
    ATTEMPTS = auto()
    MARK = auto()
    GRADEBOOK = auto()


class Listing(NamedTuple):
    search: str = ""
    order: Order = Order.NAME
    is_reversed: bool = False
    page: int = 1


class Row(NamedTuple):
    work: int | None
    name: str
    # Why they are not in the class, if they are not.
    standing: str
    has_opened: bool
    attempts: int
    is_marked: bool
    # Of the attempt that counts.
    points: float | None
    out_of: float
    share: float | None
    delivery: Delivery
    told: Told


class Listed(NamedTuple):
    rows: list[Row]
    # How many the search found.
    found: int
    page: int
    pages: int


class Paging(NamedTuple):
    page: int
    pages: int

    @classmethod
    def of(cls, students: int, asked_for: int) -> Self:
        """A page that does not exist gives way to the nearest that does."""
        pages = max(1, ceil(students / _ON_A_PAGE))
        return cls(min(max(1, asked_for), pages), pages)

    @property
    def shown(self) -> slice:
        return slice((self.page - 1) * _ON_A_PAGE, self.page * _ON_A_PAGE)


_KEYS: dict[Order, Callable[[Entry], Any]] = {
    Order.NAME: lambda entry: 0,
    Order.ATTEMPTS: lambda entry: (entry.score.sittings, entry.has_opened),
    Order.MARK: lambda entry: (entry.score.share is None, entry.score.share),
    Order.GRADEBOOK: lambda entry: _URGENCY.index(entry.delivery),
}


def listed(entries: Sequence[Entry], listing: Listing) -> Listed:
    """`entries` are in order of name, which equals keep."""
    words = folded(listing.search).split()
    found = sorted((each for each in entries if _has(each, words)), key=_KEYS[listing.order])
    if listing.is_reversed:
        found.reverse()

    paging = Paging.of(len(found), listing.page)
    rows = [_row(entry) for entry in found[paging.shown]]
    return Listed(rows, len(found), paging.page, paging.pages)


def _has(entry: Entry, words: Sequence[str]) -> bool:
    return all(word in folded(f"{entry.member.label} {entry.member.email}") for word in words)


def _row(entry: Entry) -> Row:
    mark = entry.score.counted
    return Row(
        work=entry.work,
        name=entry.member.label,
        standing=standing_of(entry.member),
        has_opened=entry.has_opened,
        attempts=entry.score.sittings,
        is_marked=mark is not None,
        points=mark.points if mark else None,
        out_of=mark.out_of if mark else 0,
        share=entry.score.share,
        delivery=entry.delivery,
        told=entry.told,
    )
