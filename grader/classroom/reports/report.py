"""One self-contained HTML page about a run."""

import json
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from fractions import Fraction
from functools import partial
from math import lcm
from typing import IO, Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from grader.classroom.exports.rows import Row
from grader.classroom.mistakes.search import Found, as_text, with_numbers
from grader.classroom.quizzes.marks import Mark, Marks, total
from grader.classroom.quizzes.quiz import Quiz
from grader.classroom.regrade.review import typed
from grader.classroom.regrade.summary import MOST_LISTED, Listed, Summary
from grader.classroom.reports.tally import Findings, Tally
from grader.classroom.reports.unworked import left_undone
from grader.classroom.text.html import feedback_as_html
from grader.limits import Limits
from grader.messages import as_plain_text
from grader.syntax import jsonio

_QUESTIONS_SHOWN = 20
_QUESTIONS_TRACKED = 2000
_RESPONSES_TRACKED = 60_000


def _with_code(words: str) -> Markup:
    pieces = enumerate(words.split("`"))
    return Markup().join(Markup("<code>{}</code>").format(p) if k % 2 else p for k, p in pieces)


LOADER = PackageLoader("grader.classroom.reports", ".")
FILTERS: dict[str, Callable[..., str]] = {
    "number": "{:,}".format,
    "mark": lambda value: f"{value:.2f}".rstrip("0").rstrip("."),
    "percent": lambda share: f"{share:.0%}" if share >= 0.01 or not share else "<1%",
    "plain": as_plain_text,
    "code": _with_code,
    "array": as_text,
    "json": partial(json.dumps, ensure_ascii=False),
    "feedback": lambda words: Markup(feedback_as_html(words)),
}


def spread(totals: Mapping[float, int], out_of: float) -> list[tuple[str, int]]:
    """How many got each mark, or each tenth of the marks if there are many."""
    shares = {mark: Fraction(mark / out_of).limit_denominator(1000) for mark in totals}
    steps = lcm(*(share.denominator for share in shares.values()))
    is_exact = steps <= 12
    bins = steps if is_exact else 10

    counts: Counter[int] = Counter()
    for mark, share in shares.items():
        counts[min(int(share * bins), bins)] += totals[mark]

    bars = []
    for k in range(bins + 1):
        or_more = "" if is_exact or k == bins else "+"
        bars.append((f"{k / bins * out_of:.3g}{or_more}", counts[k]))
    return bars


class Report:
    def __init__(self, title: str, quiz: Quiz | None, limits: Limits) -> None:
        self.title = title
        self.quiz = quiz
        self.limits = limits
        self.points = quiz.points if quiz else {"": 1.0}
        self.totals: Counter[float] = Counter()
        self.out_of = 0.0
        self.unworked: list[Listed] = []
        self.found: dict[str, Sequence[Found]] = {}

        # By the question's name or, with no quiz, by its answer and parameters.
        self.tallies: dict[str | bytes, Tally] = {}
        if quiz:
            for question in quiz.questions:
                self.tallies[question.name] = Tally(question.name, bool(quiz.varies(question)))
        self.untracked = 0
        self._tracked = 0

        environment = Environment(
            loader=LOADER, autoescape=True, undefined=StrictUndefined, trim_blocks=True
        )
        environment.filters |= FILTERS
        self._page = environment.get_template("report.html")

    def add(self, row: Row, final: Marks, regraded: Marks) -> None:
        if final and (earned := total(final, self.points)) is not None:
            self.totals[earned] += 1
            self.out_of = max(self.out_of, sum(self.points[name] for name in final))

        for name, mark in regraded.items():
            request = row.parts[name].request if name in row.parts else None
            if not isinstance(request, bytes) or mark.share is None:
                continue
            is_wanted = mark.is_correct and len(self.unworked) < MOST_LISTED
            if is_wanted and (words := left_undone(request, self.limits)):
                student = row.student.name if row.student else ""
                response = typed(row.parts[name])[:300]
                self.unworked.append(Listed(row.id, student, name, response, ", ".join(words)))

            if self.quiz:
                self.tallies[name].add(self._with_numbers(name, request, row, mark), mark)
            else:
                self._add_own_question(jsonio.loads(request), mark)

    def _with_numbers(self, name: str, request: bytes, row: Row, mark: Mark) -> bytes:
        draw = row.parts[name].draw
        if not (self.quiz and draw and self.tallies[name].varies) or mark.is_correct:
            return request
        problem = self.quiz.problem_of(self.quiz.question(name))
        numbers = {
            problem.short(each.name): draw[each.name] for each in problem.drawn if each.name in draw
        }
        return jsonio.dumps(with_numbers(jsonio.loads(request), numbers))

    def search_payloads(self) -> dict[str, bytes]:
        """By question name. What their searches find belongs in `found`."""
        if not self.quiz:
            return {}

        payloads = {tally.name: tally.search_payload() for tally in self.tallies.values()}
        return {name: payload for name, payload in payloads.items() if payload}

    def findings(self, tally: Tally) -> Findings:
        return tally.findings(self.limits, self.found.get(tally.name, ()))

    def _add_own_question(self, request: Any, mark: Mark) -> None:
        question = {"answer": request["answer"], "params": request.get("params")}
        key = jsonio.dumps(question)
        if key not in self.tallies and len(self.tallies) == _QUESTIONS_TRACKED:
            self.untracked += 1
            return
        if key not in self.tallies:
            self.tallies[key] = Tally("")

        tally = self.tallies[key]
        before = len(tally.wrong)
        tally.add(
            jsonio.dumps(question | {"response": request["response"]}),
            mark,
            room=self._tracked < _RESPONSES_TRACKED,
        )
        self._tracked += len(tally.wrong) - before

    def write(self, file: IO[str], summary: Summary, compared: bool, notes: Sequence[str]) -> None:
        tallies = [tally for tally in self.tallies.values() if tally.marked]
        shown: Iterable[Tally] = tallies
        if not self.quiz:
            tallies.sort(key=lambda tally: -tally.marked)
            shown = tallies[:_QUESTIONS_SHOWN]
            self.untracked += sum(tally.marked for tally in tallies[_QUESTIONS_SHOWN:])

        out_of = self.out_of or sum(self.points.values())
        earned = sum(mark * count for mark, count in self.totals.items())
        page = self._page.render(
            title=self.title,
            summary=summary,
            compared=compared,
            notes=notes,
            points=self.points,
            mean=earned / (self.totals.total() or 1),
            out_of=out_of,
            spread=spread(self.totals, out_of),
            questions=[(tally, self.findings(tally)) for tally in shown],
            unshown=self.untracked,
            unworked=self.unworked,
        )
        file.write(page)
