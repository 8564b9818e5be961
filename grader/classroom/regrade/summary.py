"""What a run came to: counts, changed marks and rows to review."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from grader.classroom.exports.rows import Row
from grader.classroom.quizzes.marks import Marks
from grader.classroom.regrade.changes import Change
from grader.classroom.regrade.review import typed
from grader.marking.json_types import ReplyJson

# Beyond this many, rows are counted but not listed. The results file has them all.
MOST_LISTED = 500
_MOST_WARNINGS = 10
_MOST_EXAMPLES = 10


class Listed(NamedTuple):
    """A response that a person should see."""

    id: object
    name: str
    question: str
    response: str
    words: str
    points: float | None = None


class Changed(NamedTuple):
    id: object
    name: str
    change: Change
    # Whether the student keeps the earlier mark.
    kept: bool


@dataclass
class Summary:
    counts: Counter[str] = field(default_factory=Counter)
    review: list[Listed] = field(default_factory=list)
    decisions: list[Listed] = field(default_factory=list)
    gains: list[Changed] = field(default_factory=list)
    losses: list[Changed] = field(default_factory=list)
    # By the remark's code: how many, and the first few.
    unreadable: Counter[str] = field(default_factory=Counter)
    unreadable_examples: dict[str, list[Listed]] = field(default_factory=dict)
    # What went wrong with feedback cases, and in how many rows.
    warnings: Counter[str] = field(default_factory=Counter)

    def count(self, outcome: str) -> None:
        self.counts[outcome] += 1
        self.counts["rows"] += 1

    def add(
        self, row: Row, replies: Mapping[str, ReplyJson], marks: Marks, points: Mapping[str, float]
    ) -> None:
        for name, mark in marks.items():
            for warning in replies[name].get("result", {}).get("warnings", ()):
                where = f"Question {name}: " if len(points) > 1 else ""
                text = f"{where}Case {warning['case']}: {warning['message']}"
                if text in self.warnings or len(self.warnings) < _MOST_WARNINGS:
                    self.warnings[text] += 1

            most = MOST_LISTED
            if mark.share is None:
                listing = self.review
                self.counts["responses to review"] += 1
            elif mark.is_decision:
                listing = self.decisions
                self.counts["decisions"] += 1
            elif cause := mark.unreadable:
                self.unreadable[cause] += 1
                listing = self.unreadable_examples.setdefault(cause, [])
                most = _MOST_EXAMPLES
            else:
                continue

            if len(listing) < most:
                response = typed(row.parts[name]) if name in row.parts else ""
                earned = None if mark.share is None else mark.share * points[name]
                listing.append(Listed(row.id, _name(row), name, response[:300], mark.words, earned))
        self.count(_outcome(marks))

    def add_change(self, row: Row, change: Change | None, kept: bool) -> None:
        self.counts[change.kind if change else "uncompared"] += 1
        if change and change.kind != "same":
            listing = self.gains if change.kind == "gain" else self.losses
            if len(listing) < MOST_LISTED:
                listing.append(Changed(row.id, _name(row), change, kept))


def _name(row: Row) -> str:
    return row.student.name if row.student else ""


def _outcome(marks: Marks) -> str:
    if not marks:
        return "skipped"
    if any(mark.error for mark in marks.values()):
        return "error"
    if any(mark.share is None for mark in marks.values()):
        return "undecided"
    return "correct" if all(mark.is_correct for mark in marks.values()) else "incorrect"
