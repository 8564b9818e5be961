"""Which table of a list is which, before and after a change."""

from collections.abc import Callable, Sequence
from typing import Any

from grader.syntax.jsonio import Json


def are_tables(value: Any) -> bool:
    return bool(value) and isinstance(value, list) and all(isinstance(v, dict) for v in value)


def paired(old: Sequence[Json], new: Sequence[Json]) -> dict[int, int]:
    """The old position of each new one that has one."""
    found: dict[int, int] = {}
    free = list(range(len(old)))

    def pair_by(likeness: Callable[[Json, Json], int]) -> None:
        scores = []
        for now, table in enumerate(new):
            if now in found:
                continue
            for was in free:
                if _could_be(old[was], table) and (score := likeness(old[was], table)):
                    scores.append((-score, abs(now - was), now, was))

        # The most alike first, and then the nearest.
        for _, _, now, was in sorted(scores):
            if now not in found and was in free:
                found[now] = was
                free.remove(was)

    pair_by(lambda a, b: bool(a.get("id")) and a.get("id") == b.get("id"))
    pair_by(lambda a, b: bool(a.get("name")) and a.get("name") == b.get("name"))
    pair_by(lambda a, b: a == b)
    pair_by(lambda a, b: sum(a[key] == b[key] for key in a.keys() & b.keys()))
    if len(old) == len(new):
        # What is left was rewritten where it stood.
        found |= {k: k for k in free if k not in found and _could_be(old[k], new[k])}
    return found


def _could_be(old: Json, new: Json) -> bool:
    return not (old.get("id") and new.get("id")) or bool(old["id"] == new["id"])
