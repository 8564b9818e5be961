"""The summary that ends a batch."""

from collections.abc import Sequence

from grader.classroom.regrade.gradebook import GradebookFile
from grader.classroom.regrade.summary import Changed, Summary
from tasks.cli.output import one_line, say

_SHOWN = 10
_CELLS_SHOWN = 4
_NOT_THE_TOTAL = (
    "Do not import this file onto the quiz itself: it has only the marks of what was regraded, and "
    "would replace the whole quiz's mark, unscaled. Make a new grade item or assignment out of "
    "{points:g}, and import it there."
)
_NO_TOTALS = (
    "To get the quiz's total, mark all of its questions, or add Moodle's Grades report with "
    "--grades; if the export has no scale, add --out-of."
)
_SOME_TOTALS = (
    "The quiz's total is not known for some attempts, such as those of {who}. The LMS has not "
    "marked their other questions, or its Grades report lacks them: download both files again."
)


def say_summary(
    summary: Summary, compared: bool, named: bool, seconds: float, notes: Sequence[str]
) -> None:
    counts = summary.counts
    parts = [f"{counts['correct']:,} correct", f"{counts['incorrect']:,} incorrect"]
    others = {"undecided": "undecided", "error": "in error", "skipped": "skipped"}
    parts += [f"{counts[key]:,} {words}" for key, words in others.items() if counts[key]]
    say(f"{counts['rows']:,} rows in {seconds:.1f} s: {', '.join(parts)}.")

    if counts["decisions"]:
        say(f"{counts['decisions']:,} responses were marked by your decisions.")
    if compared:
        _say_changes(summary)

    lines = []
    for each in summary.review:
        where = f", question {each.question}" if named else ""
        lines.append(f"{each.id}{where}: {each.words}")
    _list("To review", lines, counts["responses to review"])

    for note in notes:
        say(f"Note: {note}")


def _say_changes(summary: Summary) -> None:
    counts = summary.counts
    figures = f"{counts['gain']:,} gain, {counts['loss']:,} lose, {counts['same']:,} same"
    if counts["uncompared"]:
        figures += f", {counts['uncompared']:,} with no earlier mark"
    say(f"Against before: {figures}.")

    _list("Gains", list(map(_change, summary.gains)), counts["gain"])
    _list("Losses", list(map(_change, summary.losses)), counts["loss"])


def say_gradebook(gradebook: GradebookFile, out_of: float | None) -> None:
    if gradebook.has_totals and out_of:
        say(f"Its first mark column is the whole quiz's total, out of {out_of:g}.")
    else:
        say(_NOT_THE_TOTAL.format(points=sum(gradebook.points.values())))
        who = one_line(", ".join(map(str, gradebook.without_total)))
        say(_SOME_TOTALS.format(who=who) if gradebook.with_total and who else _NO_TOTALS)
    if gradebook.undated:
        undated = f"{gradebook.undated:,} students' attempts have no readable dates"
        say(f"Note: {undated}, so the order of their rows chose the {gradebook.policy}.")
    lines = [f"{who}: {' '.join(why.splitlines())}" for who, why in gradebook.left_out]
    _list("Left out of the gradebook", lines, len(lines), shown=len(lines))


def _change(changed: Changed) -> str:
    change = changed.change
    cells = [f"{place} now right" for place in change.now_right]
    cells += [f"{place} now wrong" for place in change.now_wrong]
    if len(cells) > _CELLS_SHOWN:
        cells = [*cells[:_CELLS_SHOWN], "..."]

    where = f" ({'; '.join(cells)})" if cells else ""
    keeps = f", keeps {change.before:.4g}" if changed.kept and change.kind == "loss" else ""
    return f"{changed.id}: {change.before:.4g} to {change.after:.4g}{where}{keeps}"


def _list(heading: str, lines: Sequence[str], total: int, shown: int = _SHOWN) -> None:
    if total:
        say(f"{heading}:")
        for line in lines[:shown]:
            say(f"  {one_line(line)[:300]}")
        if total > shown:
            say(f"  and {total - shown:,} more")
