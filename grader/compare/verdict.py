"""What a comparison finds, and the steps it may spend on finding it."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple


class Verdict(NamedTuple):
    # How equality was shown, or None if it was not.
    level: str | None = None
    undecided: bool = False
    # Symbol values at which the sides differ, if a search found them.
    witness: Mapping[str, Any] | None = None

    @property
    def different(self) -> bool:
        return self.level is None and not self.undecided


DIFFERENT = Verdict()
UNDECIDED = Verdict(undecided=True)
BY_TOLERANCE, BY_EXPANSION, BY_ALGEBRA, BY_TRIGONOMETRY, BY_AGREEMENT = map(Verdict, "01234")


def every(verdicts: Iterable[Verdict]) -> Verdict:
    """All must hold. The level is the weakest: tolerance if any needed it, or else the highest."""
    found = []
    for verdict in verdicts:
        if verdict.different:
            return verdict
        found.append(verdict)
    if UNDECIDED in found:
        return UNDECIDED
    return BY_TOLERANCE if BY_TOLERANCE in found else max(found, default=BY_EXPANSION)


def either(verdicts: Iterable[Verdict]) -> Verdict:
    """One must hold."""
    result = DIFFERENT
    for verdict in verdicts:
        if verdict.level:
            return verdict
        if verdict.undecided:
            result = verdict
    return result


class TooLargeError(Exception):
    """The work would pass a limit on sizes or steps."""


class Budget:
    __slots__ = ("steps",)

    def __init__(self, steps: float) -> None:
        self.steps = steps

    def spend(self, steps: float) -> None:
        self.steps -= steps
        if self.steps < 0:
            raise TooLargeError
