"""The numbers that `from`, `to` and `step` give."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from grader.question.values import number


def numbers_from(first: float, last: float, step: float) -> Sequence[Any]:
    if isinstance(first, int) and isinstance(last, int) and isinstance(step, int):
        return range(first, last + 1, step)
    return _Decimals(*(Fraction(repr(each)) for each in (first, last, step)))


class _Decimals(Sequence[Any]):
    """Each is worked out exactly, so 0.1 + 0.2 is 0.3."""

    def __init__(self, first: Fraction, last: Fraction, step: Fraction) -> None:
        self.first = first
        self.step = step
        self.positions = range(min((last - first) // step + 1, 10**18))

    def __len__(self) -> int:
        return len(self.positions)

    def __getitem__(self, position: Any) -> Any:
        value = self.first + self.positions[position] * self.step
        return value.numerator if value.denominator == 1 else float(value)

    def __contains__(self, value: object) -> bool:
        if (exact := number(value)) is None:
            return False
        position = (exact - self.first) / self.step
        return position.denominator == 1 and position.numerator in self.positions
