"""What a run came to: counts, changed marks and rows to review."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from grader import messages
from grader.classroom.regrade.results import mark_of, verdicts, why_unmarked
from grader.syntax.jsonio import Json

# Beyond this many, rows are counted but not listed. The results file has them all.
MOST_LISTED = 500
_MOST_WARNINGS = 10


class Change(NamedTuple):
    id: Any
    before: float
    after: float
    now_right: list[str]
    now_wrong: list[str]
    kept: bool


@dataclass
class Summary:
    counts: Counter[str] = field(default_factory=Counter)
    review: list[tuple[Any, str]] = field(default_factory=list)
    gains: list[Change] = field(default_factory=list)
    losses: list[Change] = field(default_factory=list)

    # What went wrong with feedback cases, and in how many rows.
    warnings: Counter[str] = field(default_factory=Counter)

    def add(self, line: Json) -> None:
        for warning in line.get("result", {}).get("warnings", ()):
            text = f"Case {warning['case']}: {warning['message']}"
            if text in self.warnings or len(self.warnings) < _MOST_WARNINGS:
                self.warnings[text] += 1
        mark = mark_of(line)
        if mark is not None:
            outcome = "correct" if line["result"]["is_correct"] else "incorrect"
        else:
            outcome = next((key for key in ("error", "skipped") if key in line), "undecided")
            if outcome != "skipped" and len(self.review) < MOST_LISTED:
                self.review.append((line["id"], why_unmarked(line)))
        self.counts[outcome] += 1
        self.counts["rows"] += 1

    def compare(self, line: Json, earlier: Json | None, kept: bool) -> None:
        """Note how a row's new result differs from its earlier one."""
        after, before = mark_of(line), mark_of(earlier) if earlier else None
        if earlier is None or after is None or before is None:
            self.counts["uncompared"] += after is not None
            return
        kind = "gain" if after > before else "loss" if after < before else "same"
        self.counts[kind] += 1
        listed = self.gains if kind == "gain" else self.losses
        if kind != "same" and len(listed) < MOST_LISTED:
            old = dict(verdicts(earlier["result"].get("detailed_feedback")))
            turned = [
                (cell["is_correct"], messages.place(path) or "The answer")
                for path, cell in verdicts(line["result"]["detailed_feedback"])
                if path in old and old[path].get("is_correct") != cell["is_correct"]
            ]
            right, wrong = ([p for now, p in turned if now is wanted] for wanted in (True, False))
            listed.append(Change(line["id"], before, after, right, wrong, kept))
