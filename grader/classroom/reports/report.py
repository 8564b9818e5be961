"""One self-contained HTML page about a run."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from importlib.resources import files
from math import lcm
from typing import IO, Any

from jinja2 import Environment, StrictUndefined
from markupsafe import Markup

from grader import messages
from grader.classroom.regrade.results import mark_of, verdicts
from grader.classroom.regrade.summary import Summary
from grader.classroom.reports.mistakes import Responses, commonest
from grader.limits import Limits
from grader.marking.plans import plan_request
from grader.question.compiler import compiler_for
from grader.question.reading import Reading
from grader.question.values import truth
from grader.syntax import jsonio
from grader.syntax.jsonio import Json
from grader.syntax.mathml import as_mathml
from grader.syntax.shapes import Shape, paths

_QUESTIONS_SHOWN = 20
_QUESTIONS_TRACKED = 2000
_RESPONSES_TRACKED = 100_000
_MISTAKES_SHOWN = 8
_CELLS_SHOWN = 400
# This share of a class giving one wrong answer suggests that the key is wrong.
_AGREEMENT = 0.2


@dataclass
class _Tally:
    request: Json
    marked: int = 0
    correct: int = 0
    unreadable: int = 0
    errors: Counter[int] = field(default_factory=Counter)
    cases: Counter[int] = field(default_factory=Counter)
    wrong: Responses = field(default_factory=Responses)


class Report:
    def __init__(self, title: str, points: Fraction, limits: Limits) -> None:
        self.title, self.points, self.limits = title, float(points), limits
        self.marks: Counter[float] = Counter()
        self.questions: dict[bytes, _Tally] = {}
        self.untracked = 0
        self.responses = 0

    def add(self, request: Json | None, line: Json) -> None:
        mark = mark_of(line)
        if mark is None or request is None:
            return
        self.marks[mark] += 1
        params = dict(request.get("params") or {})
        is_latex = bool(truth(params.pop("is_latex", False)))
        key = jsonio.dumps([request["answer"], sorted(params.items())])
        if key not in self.questions and len(self.questions) == _QUESTIONS_TRACKED:
            self.untracked += 1
            return
        tally = self.questions.get(key) or self.questions.setdefault(key, _Tally(request))
        result = line.get("regraded") or line["result"]
        cells = [cell for _, cell in verdicts(result["detailed_feedback"])]
        wrong = [not cell["is_correct"] for cell in cells]
        tally.marked += 1
        tally.correct += result["is_correct"]
        tally.errors.update(index for index, is_wrong in enumerate(wrong) if is_wrong)
        if "matched_case" in result:
            tally.cases[result["matched_case"]] += 1
        if not result["is_correct"]:
            tally.unreadable += any("code" in cell and not cell["is_correct"] for cell in cells)
            typed = jsonio.dumps([request["response"], is_latex])
            if typed not in tally.wrong.results and self.responses < _RESPONSES_TRACKED:
                self.responses += 1
                tally.wrong.results[typed] = (wrong, result.get("matched_case"))
            if typed in tally.wrong.results:
                tally.wrong.counts[typed] += 1

    def write(self, file: IO[str], summary: Summary, compared: bool, notes: Sequence[str]) -> None:
        ranked = sorted(self.questions.values(), key=lambda tally: -tally.marked)
        environment = Environment(autoescape=True, undefined=StrictUndefined, trim_blocks=True)
        environment.filters["number"] = "{:,}".format
        environment.filters["points"] = lambda mark: f"{mark * self.points:.4g}"
        environment.filters["percent"] = lambda share: (
            f"{share:.0%}" if share >= 0.01 or not share else "<1%"
        )
        template = environment.from_string(
            files(__package__).joinpath("report.html").read_text("utf-8")
        )
        marked = self.marks.total()
        page = template.render(
            title=self.title,
            summary=summary,
            compared=compared,
            notes=notes,
            mean=self.points
            * sum(mark * count for mark, count in self.marks.items())
            / (marked or 1),
            spread=self._spread(),
            questions=[self._question(tally) for tally in ranked[:_QUESTIONS_SHOWN]],
            unshown=self.untracked + sum(tally.marked for tally in ranked[_QUESTIONS_SHOWN:]),
        )
        file.write(page)

    def _spread(self) -> list[tuple[str, int]]:
        shares = {mark: Fraction(mark).limit_denominator(1000) for mark in self.marks}
        steps = lcm(*(share.denominator for share in shares.values()))
        if steps <= 12:
            counts = {int(share * steps): self.marks[mark] for mark, share in shares.items()}
            return [(f"{k / steps * self.points:.3g}", counts.get(k, 0)) for k in range(steps + 1)]
        tenths: Counter[int] = Counter()
        for mark, count in self.marks.items():
            tenths[int(mark * 10)] += count
        return [(f"{k / 10 * self.points:.3g}{'+' * (k < 10)}", tenths[k]) for k in range(11)]

    def _question(self, tally: _Tally) -> Json:
        plan = plan_request(tally.request, compiler_for(self.limits)).question
        answer = [cell.reading for cell in plan.answer().cells]
        rates = [tally.errors[index] / tally.marked for index in range(len(answer))]
        mistakes = [
            {
                "grid": _grid(plan.texts.shape, mistake.readings, mistake.wrong),
                "count": mistake.count,
                "spellings": mistake.spellings,
                "matched_case": mistake.matched_case,
                "toml": f"[[params.cases]]\nanswer = {_literal(mistake.answer)}\n"
                'feedback = "Say what went wrong here."',
                "json": _literal(
                    {"answer": mistake.answer, "feedback": "Say what went wrong here."}
                ),
            }
            for mistake in commonest(tally.wrong, plan, _MISTAKES_SHOWN)
        ]
        top: int = mistakes[0]["count"] if mistakes else 0  # type: ignore[assignment]
        return {
            "tally": tally,
            "grid": _grid(plan.texts.shape, answer, rates),
            "mistakes": mistakes,
            "agreed": top if top >= max(3, _AGREEMENT * tally.marked) else 0,
            "cases": _cases(tally),
        }


def _literal(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def _cases(tally: _Tally) -> list[tuple[int, str, int]]:
    return [
        (index, str(case.get("feedback", "")) if isinstance(case, dict) else "", tally.cases[index])
        for index, case in enumerate((tally.request.get("params") or {}).get("cases") or ())
    ]


def _grid(shape: Shape, readings: Sequence[Reading], values: Sequence[Any]) -> list[list[Json]]:
    """Cells in rows, as the answer has them. Any deeper array has a row for each innermost list."""
    rows: dict[tuple[int, ...], list[Json]] = {}
    for path, reading, value in list(zip(paths(shape), readings, values, strict=True))[
        :_CELLS_SHOWN
    ]:
        typeset = Markup(as_mathml(reading.tree)) if reading.tree else ""
        cell = {"math": typeset, "value": value, "place": messages.place(path)}
        rows.setdefault(path[:-1], []).append(cell)
    return list(rows.values())
