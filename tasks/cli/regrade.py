"""`grader batch`."""

import errno
import signal
import tempfile
import time
from collections.abc import Generator
from contextlib import ExitStack, closing
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import starmap
from pathlib import Path
from typing import TYPE_CHECKING

from grader.classroom.decoding import read_file
from grader.classroom.exports.lms_marks import LmsMarks
from grader.classroom.exports.rows import Columns, Row, Source
from grader.classroom.exports.submissions import read_submissions
from grader.classroom.quizzes.bundles import load_quiz
from grader.classroom.quizzes.check import check
from grader.classroom.quizzes.findings import Severity
from grader.classroom.quizzes.quiz import Quiz
from grader.classroom.regrade.gradebook import GradebookFile
from grader.classroom.regrade.results import EarlierResults, is_results_file, row_reply
from grader.classroom.regrade.review import Review
from grader.classroom.regrade.run import Regrade
from grader.errors import FileError
from grader.syntax import jsonio
from tasks.cli import files
from tasks.cli.closing import say_gradebook, say_summary
from tasks.cli.output import progress, say
from tasks.errors import CannotRunError
from tasks.settings import load_settings
from tasks.store.batches import results_line
from tasks.store.queues import BULK
from tasks.version import VERSION
from tasks.workers.private import redis_for

if TYPE_CHECKING:
    from grader.classroom.reports.report import Report
    from tasks.queue.feeder import Feeder


_SHEETS = (".csv", ".tsv", ".xlsx")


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
    attempt: str | None
    out_of: float | None
    grades: Path | None
    review: Path | None
    suggest: Path | None


def regrade(order: Order) -> int:
    if order.never_lower and not order.before:
        raise CannotRunError("--never-lower needs --before, to know the earlier marks.")
    if order.suggest and not order.question:
        raise CannotRunError("--suggest needs --question, whose file it writes again with cases.")
    written = (order.output, order.report, order.gradebook, order.review, order.suggest)
    outputs = [path for path in written if path]
    inputs = (order.file, order.question, order.before, order.grades)
    files.check_outputs(outputs, [path for path in inputs if path])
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
        self.order = order
        self.stack = stack
        self.settings = load_settings()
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
        self.quiz = self._quiz(order.question) if order.question else None

    def run(self) -> int:
        order = self.order
        title = self.quiz.title if self.quiz else order.file.stem
        source = self._source(self.quiz)
        regrade = Regrade(source, never_lower=order.never_lower)

        report = None
        if order.report or order.suggest:
            from grader.classroom.reports.report import Report

            report = Report(title, source.quiz, self.limits)
            regrade.observer = report.add

        self._add_earlier_marks(regrade)
        is_whole_quiz = source.quiz is not None and not source.quiz.is_single and not source.lms
        own_scale = sum(regrade.points.values()) if is_whole_quiz else None
        regrade.out_of = order.out_of or source.out_of or own_scale
        if order.review:
            regrade.review = Review(order.review, regrade.points)
        if order.gradebook:
            counts = order.attempt or (self.quiz.rules.counts if self.quiz else "best")
            regrade.gradebook = GradebookFile(title, regrade.points, counts, source.newest_first)

        marked = self._mark(source, self._journal(self.quiz, "partial"), "Marking")
        with (
            closing(marked),
            files.replacing(order.output, self.scratch) as draft,
            draft.open("wb") as results,
        ):
            results.writelines(starmap(regrade.add, marked))
        if report:
            self._find_mistakes(report)
        self.queue.close()

        notes = list(dict.fromkeys([*self.notes, *regrade.notes(self.quiz is None)]))
        named = len(regrade.points) > 1
        seconds = time.monotonic() - self.started
        say_summary(regrade.summary, regrade.compares, named, seconds, notes)

        self._write_others(regrade)
        if report and order.report:
            with files.replacing_text(order.report, self.scratch) as file:
                report.write(file, regrade.summary, regrade.compares, notes)
            say(f"Report: {order.report}")
        if report and order.suggest and order.question and self.quiz:
            self._suggest(report, self.quiz, order.question, order.suggest)

        for journal in self.journals:
            journal.path.unlink()
        return 1 if regrade.summary.counts["error"] else 0

    def _find_mistakes(self, report: "Report") -> None:
        from grader.classroom.mistakes.search import Search

        payloads = report.search_payloads()
        results = self._feeder.search(list(payloads.values())) if payloads else ()
        for name, result in zip(payloads, results, strict=True):
            search = Search.of(result) if result else Search(is_cut_short=True)
            report.found[name] = search.found
            if search.is_cut_short:
                self.notes.append(
                    f"Question {name}: the search for mistakes left some responses out."
                )

    def _suggest(self, report: "Report", quiz: Quiz, original: Path, path: Path) -> None:
        from grader.classroom.reports.suggesting import suggested_cases, with_cases

        tallies = report.tallies.values()
        cases = {each.name: suggested_cases(each, report.findings(each)) for each in tallies}
        for name, own in cases.items():
            where = "" if quiz.is_single else f"Question {name}: "
            for case in own:
                say(where + case.note)

        source = quiz.source
        # Figures that lie beside the file stay there.
        if original.suffix.lower() in (".toml", ".json"):
            source = read_file(original, 4 * self.limits.request_bytes).text
        with files.replacing_text(path, self.scratch) as file:
            file.write(with_cases(source, quiz, cases, self.limits.cases))
        say(f"Suggested: {path}, with {sum(map(len, cases.values())):,} new cases")

    def _add_earlier_marks(self, regrade: Regrade) -> None:
        source = regrade.source
        before = self.order.before
        regrade.against_lms = before is not None and before.suffix.lower() in _SHEETS

        sheet = self.order.grades or (before if regrade.against_lms else None)
        if sheet:
            marks = LmsMarks(sheet, self.order.id_column)
            source.rows = marks.added_to(source.rows)
            source.out_of = marks.out_of or source.out_of
        if before is None or regrade.against_lms:
            return

        if is_results_file(before):
            earlier = EarlierResults(before)
            identifiers = (row.id for row in self._source(self.quiz).rows)
            if changed := earlier.align(identifiers, source.newest_first):
                paired = "Their oldest attempts were paired"
                self.notes.append(f"{changed:,} ids have more or fewer rows than before. {paired}.")
            regrade.earlier = lambda row: earlier.take(row.id)
            return

        quiz = self._quiz(before)
        journal = self._journal(quiz, "before.partial")
        for _ in self._mark(self._source(quiz), journal, "Marking as before"):
            pass  # The journal keeps the lines.
        lines = journal.lines()
        regrade.earlier = lambda _: jsonio.loads_own(next(lines))

    def _quiz(self, path: Path) -> Quiz:
        quiz = load_quiz(path, self.limits)
        for finding in check(quiz, self.limits, most_draws=1):
            where = "" if quiz.is_single else f"Question {finding.question}: "
            if finding.is_fatal:
                raise FileError(f"{path}: {where}{finding.message}")
            if finding.severity is Severity.ERROR:
                self.notes.append(f"{path}: {where}{finding.message}")
        return quiz

    def _source(self, quiz: Quiz | None) -> Source:
        columns = Columns(self.order.columns, self.order.id_column)
        return read_submissions(self.input, quiz, columns, self.limits)

    @cached_property
    def _feeder(self) -> "Feeder":
        # Celery is slow to import, so that too happens while the worker starts.
        from tasks.queue.dispatch import Dispatcher
        from tasks.queue.feeder import Feeder

        feeder = Feeder(Dispatcher.to(self.redis_url(), self.settings), BULK)
        feeder.check_workers()
        return feeder

    def _journal(self, quiz: Quiz | None, suffix: str) -> files.Journal:
        order = self.order
        work = files.fingerprint(
            self.input, repr(quiz), order.columns, order.id_column, self.limits, VERSION
        )
        journal = files.Journal(files.beside(order.output, suffix, self.scratch), work)
        self.stack.callback(journal.close)
        self.journals.append(journal)
        return journal

    def _mark(
        self, source: Source, journal: files.Journal, label: str
    ) -> Generator[tuple[Row, bytes], None, None]:
        """Every row with its line of results: those in the journal, then the rest as they come."""
        if journal.rows:
            say(f"Carrying on after the {journal.rows:,} rows already marked.")
        # The journal goes first, so that no row is taken once it has run out.
        for line, row in zip(journal.lines(), source.rows, strict=False):
            yield row, line

        marked = self._feeder.mark(source.rows)
        with progress(label, journal.rows, source.estimate) as advance, closing(marked):
            for rows in marked:
                lines = [
                    results_line(row.id, row_reply(row, replies, source.quiz))
                    for row, replies in rows
                ]
                journal.append(lines)
                advance(len(lines))
                yield from zip((row for row, _ in rows), lines, strict=True)

    def _write_others(self, regrade: Regrade) -> None:
        order = self.order
        if not files.is_stream(order.output):
            say(f"Results: {order.output}")
        if regrade.review and order.review:
            with files.replacing_text(order.review, self.scratch) as file:
                regrade.review.write(file)
            say(f"Review: {order.review}, with {regrade.review.waiting():,} responses to decide")
        if regrade.gradebook and order.gradebook:
            layout = order.gradebook_format or regrade.source.lms
            with files.replacing_text(order.gradebook, self.scratch) as file:
                written = regrade.gradebook.write(file, layout, regrade.out_of)
            say(f"Gradebook: {order.gradebook}, with marks for {written:,} students")
            say_gradebook(regrade.gradebook, regrade.out_of)
