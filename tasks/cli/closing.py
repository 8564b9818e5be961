"""The summary that ends a batch."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from grader.classroom.regrade.summary import Change, Summary
from tasks.cli.output import one_line, say

_SHOWN = 10


def say_summary(
    summary: Summary, compared: bool, points: Fraction, seconds: float, notes: Sequence[str]
) -> None:
    n = summary.counts
    parts = [f"{n['correct']:,} correct", f"{n['incorrect']:,} incorrect"]
    others = {"undecided": "undecided", "error": "in error", "skipped": "skipped"}
    parts += [f"{n[key]:,} {words}" for key, words in others.items() if n[key]]
    say(f"{n['rows']:,} rows in {seconds:.1f} s: {', '.join(parts)}.")
    if compared:
        missing = f", {n['uncompared']:,} with no earlier mark" if n["uncompared"] else ""
        say(f"Against before: {n['gain']:,} gain, {n['loss']:,} lose, {n['same']:,} same{missing}.")
        _list("Gains", [_change(change, points) for change in summary.gains], n["gain"])
        _list("Losses", [_change(change, points) for change in summary.losses], n["loss"])
    _list(
        "To review", [f"{who}: {why}" for who, why in summary.review], n["error"] + n["undecided"]
    )
    for note in notes:
        say(f"Note: {note}")


def say_left_out(students: Sequence[tuple[Any, str]]) -> None:
    lines = [f"{who}: {why}" for who, why in students]
    _list("Left out of the gradebook", lines, len(lines), shown=len(lines))


def _change(change: Change, points: Fraction) -> str:
    before, after = (f"{mark * float(points):.4g}" for mark in (change.before, change.after))
    cells = [f"{place} now right" for place in change.now_right]
    cells += [f"{place} now wrong" for place in change.now_wrong]
    where = f" ({'; '.join(cells[:4])}{'; ...' if cells[4:] else ''})" if cells else ""
    return f"{change.id}: {before} to {after}{where}{f', keeps {before}' if change.kept else ''}"


def _list(heading: str, lines: Sequence[str], total: int, shown: int = _SHOWN) -> None:
    if total:
        say(f"{heading}:")
        for line in lines[:shown]:
            say(f"  {one_line(line)[:300]}")
        if total > shown:
            say(f"  and {total - shown:,} more")
