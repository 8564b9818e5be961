"""A quiz file as a student would meet it, for its teacher to try. Nothing is recorded."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from grader.classroom.quizzes.dealing import dealt_problems, solutions_to
from grader.classroom.quizzes.marks import Mark, total
from grader.syntax import jsonio
from tasks.course.attempts import typed_on
from tasks.course.versions import dealt, parsed
from tasks.course.views.papers import Showing, ShownMark, ShownPaper
from tasks.course.views.readings import Readings
from tasks.settings import load_settings


class Trial(NamedTuple):
    source: str
    seed: str
    fields: Mapping[str, str]


class TrialView(NamedTuple):
    paper: ShownPaper
    # None until it is marked, or if a response would go to review.
    points: float | None


def requests(trial: Trial) -> list[bytes]:
    quiz = parsed(trial.source)
    deal = dealt(trial.source, trial.seed, None)
    typed = typed_on(deal.paper, trial.fields)
    responses = {question.name: typed[question.id] for question in deal.paper.questions}
    return [
        jsonio.dumps(quiz.request(question, draw, responses))
        for problem, draw in dealt_problems(quiz, deal.numbers)
        for question in problem.questions
    ]


def trial_view(trial: Trial, replies: Sequence[bytes]) -> TrialView:
    """`replies` are to its requests, if it has been marked."""
    quiz = parsed(trial.source)
    deal = dealt(trial.source, trial.seed, None)

    points = {question.id: question.points for question in deal.paper.questions}
    marks = {
        question: Mark.of(jsonio.loads_own(reply))
        for question, reply in zip(points, replies, strict=False)
    }
    shown_marks = {question: ShownMark.of(marks[question], points[question]) for question in marks}

    solved = dealt_problems(quiz, deal.numbers) if marks else []
    solutions = solutions_to(quiz, solved, deal.paper, load_settings().limits)
    typed = typed_on(deal.paper, trial.fields)
    showing = Showing(
        deal.paper,
        quiz,
        deal.numbers,
        typed,
        shown_marks,
        solutions,
        is_editable=True,
        has_clues=True,
    )
    return TrialView(showing.shown(), total(marks, points) if marks else None)


def readings(trial: Trial) -> dict[str, dict[str, object]]:
    deal = dealt(trial.source, trial.seed, None)
    reader = Readings(parsed(trial.source), deal.numbers, advises=True)
    return reader.for_form(deal.paper, trial.fields)
