"""`grader batch`."""

import signal
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass
from fractions import Fraction
from functools import cache, cached_property
from itertools import islice, repeat
from pathlib import Path

from grader import jsonio
from grader.classroom.check import answer_error, check
from grader.classroom.gradebook import Gradebook
from grader.classroom.layouts import Columns
from grader.classroom.questions import Question, load_question
from grader.classroom.results import Earlier, is_results_file, kept_higher
from grader.classroom.rows import FileError, Row, Source
from grader.classroom.submissions import read_submissions
from grader.classroom.summary import Summary
from grader.jsonio import Json
from tasks.cli import files
from tasks.cli.closing import say_left_out, say_summary
from tasks.cli.output import progress, say
from tasks.dispatch import Dispatcher
from tasks.errors import CannotRunError
from tasks.feeder import Feeder
from tasks.queues import BULK
from tasks.settings import load_settings
from tasks.version import VERSION
from tasks.workers.private import redis_for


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
        self.notes: list[str] = []
        self.layout = "plain"
        self.question = self._question(order.question) if order.question else None

    def run(self) -> int:
        before, journals = self.order.before, []
        earlier = Earlier(before) if before and is_results_file(before) else None
        old_question = self._question(before) if before and not earlier else None
        journals.append(self._mark(self.question, "partial", "Marking"))
        if old_question:
            journals.append(self._mark(old_question, "before.partial", "Marking as before"))
        self.queue.close()
        identifiers = (line["id"] for _, line in journals[0].lines())
        if earlier and (changed := earlier.align(identifiers, self.layout == "canvas")):
            paired = "Their oldest attempts were paired"
            self.notes.append(f"{changed:,} ids have more or fewer rows than before. {paired}.")
        summary = self._write(journals, earlier)
        for journal in journals:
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
    def _feeder(self) -> Feeder:
        url = self.queue.enter_context(redis_for(self.settings, [BULK]))
        feeder = Feeder(Dispatcher.to(url, self.settings), BULK)
        feeder.check_workers()
        return feeder

    def _mark(self, question: Question | None, suffix: str, label: str) -> files.Journal:
        source, order = self._source(question), self.order
        marking = question and (question.answer, question.params)
        work = files.fingerprint(
            self.input, marking, order.columns, order.id_column, self.limits, VERSION
        )
        journal = files.Journal(files.beside(order.output, suffix, self.scratch), work)
        self.stack.callback(journal.close)
        if journal.rows:
            say(f"Carrying on after the {journal.rows:,} rows already marked.")
        marked = self._feeder.mark(islice(source.rows, journal.rows, None))
        with progress(label, journal.rows, source.estimate) as advance, closing(marked):
            for lines in marked:
                journal.append(lines)
                advance(len(lines))
        self.notes += source.notes
        self.layout = source.layout
        return journal

    def _write(self, journals: list[files.Journal], earlier: Earlier | None) -> Summary:
        order, summary = self.order, Summary()
        title = self.question.title if self.question else order.file.stem
        points = self.question.points if self.question else Fraction(1)
        report = gradebook = None
        rows: Iterator[Row] = repeat(Row(None))
        if order.report or order.gradebook:
            rows = self._source(self.question).rows
        if order.gradebook:
            gradebook = Gradebook(title, points, order.attempt, self.layout == "canvas")
        if order.report:
            from grader.classroom.report import Report

            report = Report(title, points, self.limits)
        old_lines: Iterator[Json | None] = repeat(None)
        if journals[1:]:
            old_lines = (line for _, line in journals[1].lines())
        with files.replacing(order.output, self.scratch) as draft, draft.open("wb") as results:
            for (text, line), row, old in zip(journals[0].lines(), rows, old_lines, strict=False):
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
        notes = list(dict.fromkeys(self.notes))
        notes += (f"{text} ({count:,} rows)" for text, count in summary.warnings.items())
        say_summary(summary, bool(order.before), points, time.monotonic() - self.started, notes)
        if not files.is_stream(order.output):
            say(f"Results: {order.output}")
        if gradebook and order.gradebook:
            with files.replacing_text(order.gradebook, self.scratch) as file:
                written = gradebook.write(file, order.gradebook_format or self.layout)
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
