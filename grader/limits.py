"""Sizes past which input is refused, or a comparison is left undecided."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Limits:
    request_bytes: int = 2 * 1024 * 1024
    cells: int = 10_000
    nesting: int = 64
    cases: int = 200
    cell_characters: int = 20_000
    brackets: int = 100
    # A step is about one arithmetic operation, so verdicts do not depend on the machine's speed.
    steps: int = 600_000


DEFAULT_LIMITS = Limits()
