"""One regrade of a file: each row's line meets earlier marks and decisions, and is then counted."""

import zlib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from grader.classroom.exports.rows import Row, Source
from grader.classroom.quizzes.marks import Mark, Marks, total
from grader.classroom.regrade.changes import Change, compare, never_lower
from grader.classroom.regrade.gradebook import GradebookFile
from grader.classroom.regrade.results import by_question, joined
from grader.classroom.regrade.review import Review
from grader.classroom.regrade.summary import Summary
from grader.classroom.regrade.totals import Total, lms_shares, quiz_total
from grader.marking.json_types import ReplyJson
from grader.syntax import jsonio
from grader.syntax.jsonio import Json

_CORRECT = b'"result":{"is_correct":true'
_INCORRECT = b'"result":{"is_correct":false'


@dataclass
class Regrade:
    source: Source
    # What the whole quiz is marked out of in the gradebook.
    out_of: float | None = None
    # Gives a row's earlier line. With `against_lms`, the LMS's own marks are the earlier ones.
    earlier: Callable[[Row], Json | None] | None = None
    against_lms: bool = False
    never_lower: bool = False
    review: Review | None = None
    gradebook: GradebookFile | None = None
    # Is told of each row's marks, and of what they were before `never_lower`.
    observer: Callable[[Row, Marks, Marks], None] | None = None
    summary: Summary = field(default_factory=Summary)

    @cached_property
    def points(self) -> dict[str, float]:
        return self.source.quiz.points if self.source.quiz else {"": 1.0}

    @property
    def compares(self) -> bool:
        return bool(self.earlier or self.against_lms)

    @cached_property
    def _only_counts(self) -> bool:
        return not (self.compares or self.review or self.gradebook or self.observer)

    def notes(self, has_no_file: bool) -> Iterator[str]:
        """What the lecturer should know, once every row is added."""
        yield from self.source.notes
        for text, count in self.summary.warnings.items():
            yield f"{text} ({count:,} rows)"
        if count := self.summary.counts["below full"]:
            yield f"{count:,} attempts had full marks in the LMS, and do not now. Check the key."
        if has_no_file and len(self.points) > 1 and not self.summary.counts["weighted"]:
            yield "Each question was given the same worth. For Moodle's weights, add --grades."
        if self.review is None:
            return

        for students in self.review.unused():
            yield f"The review file's decision for {students} met no response, and is kept."
        for student in self.review.repeated():
            yield (
                f"The appeal for {student} set the mark in all their attempts. To choose one, "
                "write [row 1] under `reason` for their first in the export, and so on."
            )

    def add(self, row: Row, text: bytes) -> bytes:
        """The row's final line of results."""
        if self._only_counts and row.lms_total is None and (outcome := _plain_outcome(text)):
            self.summary.count(outcome)
            return text

        replies = first = by_question(jsonio.loads_own(text), self.source.quiz)
        if self.review:
            replies = {name: self.review.apply(row, name, reply) for name, reply in replies.items()}
        marks = regraded = _marks_of(replies)
        whole = self._total(row, marks)

        if self.compares:
            earlier = self._earlier_replies(row)
            if self.never_lower:
                replies = dict(replies)
                for name, mark in regraded.items():
                    if not mark.is_decision:
                        replies[name] = never_lower(replies[name], earlier.get(name))
                marks = _marks_of(replies)
            whole = self._compared(row, _marks_of(earlier), regraded, marks, whole)
        elif row.lms_total and row.lms_total == self.source.out_of:
            is_below = any(mark.share is not None and mark.share < 1 for mark in marks.values())
            self.summary.counts["below full"] += is_below

        self.summary.counts["weighted"] += any(mark.out_of for mark in row.lms_marks.values())
        self.summary.add(row, replies, marks, self.points)
        if self.observer:
            self.observer(row, marks, regraded)
        if self.gradebook and (marks or row.lms_marks):
            self.gradebook.add(row, marks, whole, None if self.source.quiz else _answer_key(row))

        if all(replies[name] is first[name] for name in first):
            return text
        return jsonio.dumps({"id": row.id, **joined(replies, self.source.quiz)}) + b"\n"

    def _total(self, row: Row, marks: Marks) -> Total:
        if not row.parts and marks:
            return Total(self.out_of is not None)  # The whole row is in error.
        return quiz_total(row, marks, self.points, self.source.out_of, self.out_of)

    def _earlier_replies(self, row: Row) -> dict[str, ReplyJson]:
        if self.earlier:
            line = self.earlier(row)
            return by_question(line, self.source.quiz) if line else {}

        shares = lms_shares(row)
        is_whole_quiz = len(row.parts) == len(row.lms_marks) == 1 and not row.shared_sources
        if is_whole_quiz and row.lms_total is not None and self.source.out_of:
            shares = dict.fromkeys(row.parts, row.lms_total / self.source.out_of)
        return {
            name: {"result": {"is_correct": share >= 1, "score": share}}
            for name, share in shares.items()
        }

    def _compared(
        self, row: Row, earlier: Marks, regraded: Marks, final: Marks, whole: Total
    ) -> Total:
        """Note the row's change, and give its final total."""
        change = compare(earlier, regraded, self.points)
        kept = self._total(row, final)

        if (
            self.against_lms
            and whole.value is not None
            and row.lms_total is not None
            and self.out_of
            and self.source.out_of
        ):
            # What students have seen is the quiz's total.
            seen = row.lms_total * self.out_of / self.source.out_of
            change = (change or Change(0, 0))._replace(before=seen, after=round(whole.value, 2))
            if self.never_lower and not any(mark.is_decision for mark in final.values()):
                kept = Total(True, max(kept.value or 0, seen))

        if regraded and total(regraded, self.points) is not None:
            self.summary.add_change(row, change, final != regraded or kept != whole)
        return kept


def _marks_of(replies: Mapping[str, ReplyJson]) -> Marks:
    return {name: Mark.of(reply) for name, reply in replies.items()}


def _plain_outcome(text: bytes) -> str | None:
    """Whether one question's line is simply correct or incorrect, without parsing it."""
    if b'"needs_review":' in text or b'"warnings":' in text or b'"questions":' in text:
        return None
    if _CORRECT in text:
        return "correct"
    return "incorrect" if _INCORRECT in text else None


def _answer_key(row: Row) -> int | None:
    requests = row.requests()
    request = jsonio.loads_own(requests[0]) if requests else None
    return zlib.crc32(jsonio.dumps(request.get("answer"))) if isinstance(request, dict) else None
