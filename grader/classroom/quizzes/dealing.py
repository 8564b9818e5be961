"""Dealing a quiz to one student: their numbers, and the paper that shows them."""

from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

from grader.classroom.quizzes.answers import compiled, usable_answer
from grader.classroom.quizzes.draws import draw_problem, in_words, unmet
from grader.classroom.quizzes.papers import Numbers, Paper, PaperProblem, PaperQuestion
from grader.classroom.quizzes.quiz import Draw, Problem, Quiz, QuizQuestion
from grader.classroom.quizzes.text import as_markdown
from grader.classroom.quizzes.wording import Asked, asked
from grader.classroom.text.html import as_html
from grader.errors import FileError, GraderError
from grader.limits import Limits
from grader.syntax.shapes import Shape

_MOST_DRAWS = 12


class Deal(NamedTuple):
    numbers: Numbers
    paper: Paper
    # By question id.
    asked: Mapping[str, Asked]
    # Why draws were passed over, for the teacher.
    faults: tuple[str, ...] = ()


def deal(quiz: Quiz, seed: str, limits: Limits, earlier: Numbers | None = None) -> Deal:
    """The `earlier` numbers stay where the quiz still allows them. Raises FileError."""
    numbers, problems, faults = {}, [], []
    questions: dict[str, Asked] = {}
    for problem in quiz.problems:
        kept = draw_of(problem, (earlier or {}).get(problem.id, {}))
        draw, shown, fault = _dealt(quiz, problem, seed, kept, limits)
        numbers[problem.id] = {problem.short(name): value for name, value in draw.items()}
        problems.append(shown)
        questions |= {each.id: asked(quiz, each, draw, limits) for each in problem.questions}
        faults += [fault] if fault else []
    html = typeset(quiz.text, Problem(), {}, limits)
    paper = Paper(title=quiz.title, html=html, problems=tuple(problems))
    return Deal(numbers, paper, questions, tuple(faults))


def draw_of(problem: Problem, numbers: Mapping[str, object]) -> dict[str, object]:
    """One problem's numbers by full name, without those that it does not draw."""
    drawn = {variable.name for variable in problem.drawn}
    named = {problem.full(name): value for name, value in numbers.items()}
    return {name: value for name, value in named.items() if name in drawn}


def typeset(text: str, problem: Problem, draw: Draw, limits: Limits) -> str:
    return as_html(as_markdown(text, problem, draw, limits))


def _dealt(
    quiz: Quiz, problem: Problem, seed: str, kept: Draw, limits: Limits
) -> tuple[Draw, PaperProblem, str]:
    """Also why the first draw failed, if it did."""
    if kept and all(_is_among(kept[name], problem.variables[name].choices) for name in kept):
        with suppress(FileError):
            draw = draw_problem(problem, seed, limits, kept)
            if unmet(problem, draw, limits) is None:
                return draw, _shown(quiz, problem, draw, limits), ""
    first_fault = ""
    for turn in range(_MOST_DRAWS if problem.drawn else 1):
        draw = {}
        try:
            draw = draw_problem(problem, f"{seed} {turn}" if turn else seed, limits, {})
            return draw, _shown(quiz, problem, draw, limits), first_fault
        except FileError as error:
            first_fault = first_fault or f"{error}{in_words(draw)}"
    raise FileError(first_fault)


def _is_among(value: object, choices: object) -> bool:
    if isinstance(choices, range):
        return type(value) is int and value in choices  # Or it would search the whole range.
    return isinstance(choices, list) and value in choices


def _shown(quiz: Quiz, problem: Problem, draw: Draw, limits: Limits) -> PaperProblem:
    questions = []
    for question in problem.questions:
        try:
            inputs = _inputs(quiz, question, draw, limits)
            html = typeset(question.text, problem, draw, limits)
        except (FileError, GraderError) as error:
            raise FileError(f"Question {question.name}: {error}") from None
        questions.append(_paper_question(question, html, inputs))
    html = typeset(problem.text, problem, draw, limits)
    return PaperProblem(title=problem.title, html=html, questions=tuple(questions))


class _Inputs(NamedTuple):
    shape: Shape
    is_strict: bool


def _inputs(quiz: Quiz, question: QuizQuestion, draw: Draw, limits: Limits) -> _Inputs:
    answer = usable_answer(compiled(quiz.request(question, draw, {}), limits))
    return _Inputs(answer.shape, answer.cells[0].scheme.params.strict_syntax)


def _paper_question(question: QuizQuestion, html: str, inputs: _Inputs) -> PaperQuestion:
    return PaperQuestion(
        id=question.id, name=question.name, points=question.points, html=html, **inputs._asdict()
    )


def paper_again(quiz: Quiz, numbers: Numbers, shapes: Mapping[str, Shape], limits: Limits) -> Paper:
    """For an attempt whose paper was not kept. `shapes` are its responses', by question id.

    It must be readable whatever is wrong with the quiz.
    """

    def lenient(text: str, problem: Problem, draw: Draw) -> str:
        with suppress(FileError):
            return typeset(text, problem, draw, limits)
        return as_html(text)

    problems = []
    for problem in quiz.problems:
        draw, questions = draw_of(problem, numbers.get(problem.id, {})), []
        for question in (each for each in problem.questions if each.id in shapes):
            inputs = _Inputs(shapes[question.id], True)
            with suppress(GraderError):
                inputs = _inputs(quiz, question, draw, limits)._replace(shape=inputs.shape)
            html = lenient(question.text, problem, draw)
            questions.append(_paper_question(question, html, inputs))
        html = lenient(problem.text, problem, draw)
        problems.append(PaperProblem(title=problem.title, html=html, questions=tuple(questions)))
    return Paper(title=quiz.title, html=lenient(quiz.text, Problem(), {}), problems=tuple(problems))
