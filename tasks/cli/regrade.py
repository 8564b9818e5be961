"""`grader batch`."""

import errno
import signal
import tempfile
import time
from collections.abc import Generator, Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, cached_property
from itertools import islice, repeat
from pathlib import Path
from typing import TYPE_CHECKING

from grader.classroom.exports.layouts import Columns
from grader.classroom.exports.rows import Row, Source
from grader.classroom.exports.submissions import read_submissions
from grader.classroom.quizzes.check import answer_error, check
from grader.classroom.quizzes.files import Question, load_question
from grader.classroom.regrade.gradebook import Gradebook
from grader.classroom.regrade.results import Earlier, is_results_file, kept_higher
from grader.classroom.regrade.summary import Summary
from grader.errors import FileError
from grader.syntax import jsonio
from grader.syntax.jsonio import Json
from tasks.cli import files
from tasks.cli.closing import say_left_out, say_summary
from tasks.cli.output import progress, say
from tasks.errors import CannotRunError
from tasks.settings import load_settings
from tasks.store.queues import BULK
from tasks.version import VERSION
from tasks.workers.private import redis_for

if TYPE_CHECKING:
    from tasks.queue.feeder import Feeder


@dataclass(frozen=True)
class Order:
    file: Path
    output: Path
    question: Path | None
    columns: tuple[str, ...]
    id_column: str | None
    before: Path | None
    never_lower: bool
    report: Path | None
    gradebook: Path | None
    gradebook_format: str | None
    attempt: str


def regrade(order: Order) -> int:
    if order.never_lower and not order.before:
        raise CannotRunError("--never-lower needs --before, to know the earlier marks.")
    outputs = [path for path in (order.output, order.report, order.gradebook) if path]
    files.check_outputs(outputs, [p for p in (order.file, order.question, order.before) if p])
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with ExitStack() as stack:
            return _Run(order, stack).run()
    except KeyboardInterrupt:
        say("Interrupted. Run the same command again to carry on.")
        return 130
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        advice = "Make room and run the same command again to carry on."
        raise CannotRunError(f"Cannot write: {error.strerror}. {advice}") from None


class _Run:
    def __init__(self, order: Order, stack: ExitStack) -> None:
        self.started = time.monotonic()
        self.order, self.stack, self.settings = order, stack, load_settings()
        self.limits = self.settings.limits
        self.scratch = cache(
            lambda: Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="grader-")))
        )
        self.input = files.seekable(order.file, self.scratch)
        self.queue = stack.enter_context(ExitStack())
        # The worker starts on another core while the files are read.
        self.redis_url = self.queue.enter_context(redis_for(self.settings, [BULK]))
        self.notes: list[str] = []
        self.journals: list[files.Journal] = []
        self.question = self._question(order.question) if order.question else None

    def run(self) -> int:
        before = self.order.before
        earlier = Earlier(before) if before and is_results_file(before) else None
        old_question = self._question(before) if before and not earlier else None
        source = self._source(self.question)
        journal = self._journal(self.question, "partial")
        old_lines: Iterator[Json | None] = repeat(None)
        if old_question:
            old = self._journal(old_question, "before.partial")
            for _ in self._mark(self._source(old_question), old, "Marking as before"):
                pass
            old_lines = map(jsonio.loads, old.lines())
        elif earlier:
            identifiers = (row.id for row in self._source(self.question).rows)
            if changed := earlier.align(identifiers, source.layout == "canvas"):
                paired = "Their oldest attempts were paired"
                self.notes.append(f"{changed:,} ids have more or fewer rows than before. {paired}.")
        with closing(self._mark(source, journal, "Marking")) as lines:
            summary = self._write(lines, old_lines, earlier, source.layout)
        for journal in self.journals:
            journal.path.unlink()
        return 1 if summary.counts["error"] else 0

    def _question(self, path: Path) -> Question:
        question = load_question(path, self.limits)
        if error := answer_error(question, self.limits):
            raise FileError(f"{path}: {error}")
        faults = (each for each in check(question, self.limits) if each.severity == "error")
        self.notes += (f"{path}: {fault.message}" for fault in faults)
        return question

    def _source(self, question: Question | None) -> Source:
        columns = Columns(self.order.columns, self.order.id_column)
        return read_submissions(self.input, question, columns, self.limits)

    @cached_property
    def _feeder(self) -> "Feeder":
        # Celery is slow to import, so that too happens while the worker starts.
        from tasks.queue.dispatch import Dispatcher
        from tasks.queue.feeder import Feeder

        feeder = Feeder(Dispatcher.to(self.redis_url(), self.settings), BULK)
        feeder.check_workers()
        return feeder

    def _journal(self, question: Question | None, suffix: str) -> files.Journal:
        order, marking = self.order, question and (question.answer, question.params)
        work = files.fingerprint(
            self.input, marking, order.columns, order.id_column, self.limits, VERSION
        )
        journal = files.Journal(files.beside(order.output, suffix, self.scratch), work)
        self.stack.callback(journal.close)
        self.journals.append(journal)
        return journal

    def _mark(
        self, source: Source, journal: files.Journal, label: str
    ) -> Generator[bytes, None, None]:
        """Every row's line of results: those in the journal, and then the rest as they come."""
        if journal.rows:
            say(f"Carrying on after the {journal.rows:,} rows already marked.")
        yield from journal.lines()
        marked = self._feeder.mark(islice(source.rows, journal.rows, None))
        with progress(label, journal.rows, source.estimate) as advance, closing(marked):
            for lines in marked:
                journal.append(lines)
                advance(len(lines))
                yield from lines
        self.notes += source.notes

    def _write(
        self,
        lines: Iterator[bytes],
        old_lines: Iterator[Json | None],
        earlier: Earlier | None,
        layout: str,
    ) -> Summary:
        order, summary = self.order, Summary()
        title = self.question.title if self.question else order.file.stem
        points = self.question.points if self.question else Fraction(1)
        report = gradebook = None
        rows: Iterator[Row] = repeat(Row(None))
        if order.report or order.gradebook:
            rows = self._source(self.question).rows
        if order.gradebook:
            gradebook = Gradebook(title, points, order.attempt, layout == "canvas")
        if order.report:
            from grader.classroom.reports.report import Report

            report = Report(title, points, self.limits)
        with files.replacing(order.output, self.scratch) as draft, draft.open("wb") as results:
            for text, row, old in zip(lines, rows, old_lines, strict=False):
                line = jsonio.loads(text)
                if order.before:
                    old = earlier.take(line["id"]) if earlier else old
                    final = kept_higher(line, old) if order.never_lower else line
                    summary.compare(line, old, kept=final is not line)
                    text, line = jsonio.dumps(final) + b"\n", final
                results.write(text)
                summary.add(line)
                if report:
                    report.add(row.request, line)
                if gradebook:
                    gradebook.add(row, line)
        self.queue.close()
        notes = list(dict.fromkeys(self.notes))
        notes += (f"{text} ({count:,} rows)" for text, count in summary.warnings.items())
        say_summary(summary, bool(order.before), points, time.monotonic() - self.started, notes)
        if not files.is_stream(order.output):
            say(f"Results: {order.output}")
        if gradebook and order.gradebook:
            with files.replacing_text(order.gradebook, self.scratch) as file:
                written = gradebook.write(file, order.gradebook_format or layout)
            say(f"Gradebook: {order.gradebook}, with marks for {written:,} students")
            if gradebook.undated:
                undated = f"{gradebook.undated:,} students' attempts have no readable dates"
                say(f"Note: {undated}, so the order of their rows chose the {order.attempt}.")
            say_left_out(gradebook.left_out)
        if report and order.report:
            with files.replacing_text(order.report, self.scratch) as file:
                report.write(file, summary, bool(order.before), notes)
            say(f"Report: {order.report}")
        return summary
