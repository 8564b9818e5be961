"""A quiz file as a student would meet it, for its teacher to try. Nothing is recorded."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from grader.classroom.quizzes.dealing import dealt_problems, solutions_to
from grader.classroom.quizzes.marks import Mark, total
from grader.classroom.quizzes.papers import Paper
from grader.syntax import jsonio
from tasks.course.attempts import typed_in, with_choices
from tasks.course.versions import dealt, parsed
from tasks.course.views.papers import Readings, ShownMark, ShownPaper, shown
from tasks.settings import load_settings


class Trial(NamedTuple):
    source: str
    seed: str
    fields: Mapping[str, str]


class TrialView(NamedTuple):
    paper: ShownPaper
    # None until it is marked, or if a response would go to review.
    points: float | None


def _typed(paper: Paper, fields: Mapping[str, str]) -> dict[str, Any]:
    fields = with_choices(fields, paper)
    return {each.id: typed_in(fields, k, each.blank()) for k, each in enumerate(paper.questions)}


def requests(trial: Trial) -> list[bytes]:
    quiz, deal = parsed(trial.source), dealt(trial.source, trial.seed, None)
    typed = _typed(deal.paper, trial.fields)
    responses = {question.name: typed[question.id] for question in deal.paper.questions}
    return [
        jsonio.dumps(quiz.request(question, draw, responses))
        for problem, draw in dealt_problems(quiz, deal.numbers)
        for question in problem.questions
    ]


def trial_view(trial: Trial, replies: Sequence[bytes]) -> TrialView:
    """`replies` are to its requests, if it has been marked."""
    quiz, deal = parsed(trial.source), dealt(trial.source, trial.seed, None)
    points = {question.id: question.points for question in deal.paper.questions}
    marks = {q: Mark.of(jsonio.loads_own(r)) for q, r in zip(points, replies, strict=False)}
    shown_marks = {question: ShownMark.of(marks[question], points[question]) for question in marks}
    typed, read = (
        _typed(deal.paper, trial.fields),
        Readings(quiz, deal.numbers, advises=not marks).of,
    )
    solved = dealt_problems(quiz, deal.numbers) if marks else []
    solutions = solutions_to(solved, load_settings().limits)
    paper = shown(deal.paper, typed, shown_marks, read, quiz.figures, solutions)
    return TrialView(paper, total(marks, points) if marks else None)


def readings(trial: Trial) -> dict[str, str]:
    deal = dealt(trial.source, trial.seed, None)
    return Readings(parsed(trial.source), deal.numbers, advises=True).for_form(
        deal.paper, trial.fields
    )
