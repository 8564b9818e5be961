"""Dealing a quiz to one student: their problems, their numbers, and the paper that shows them."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from grader.classroom.quizzes import shown_answers
from grader.classroom.quizzes.answers import answer_to
from grader.classroom.quizzes.draws import draw_problem, in_words, unmet
from grader.classroom.quizzes.layout import Layout, leniently, typeset
from grader.classroom.quizzes.papers import Numbers, Paper, PaperProblem
from grader.classroom.quizzes.pools import problems_for
from grader.classroom.quizzes.quiz import Draw, Problem, Quiz
from grader.classroom.quizzes.wording import Asked, asked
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
    earlier = earlier or {}
    seed, *redrawn = seed.split("\n")
    numbers = {}
    problems = []
    questions: dict[str, Asked] = {}
    faults = []

    for number, problem in enumerate(problems_for(quiz, seed, earlier), 1):
        kept = draw_of(problem, earlier.get(problem.id, {}))
        times = redrawn.count(problem.id)
        own_seed = f"{seed} new {times}" if times else seed
        draw, shown, fault = _dealt(Layout(quiz, problem, number, own_seed, limits), kept)

        numbers[problem.id] = problem.by_short_name(draw)
        problems.append(shown)
        questions |= {each.id: asked(quiz, each, draw, limits) for each in problem.questions}
        if fault:
            faults.append(fault)

    html = typeset(quiz.text, Problem(), {}, limits)
    paper = Paper(title=quiz.title, html=html, problems=tuple(problems))
    return Deal(numbers, paper, questions, tuple(faults))


def with_new_numbers(
    quiz: Quiz, seed: str, limits: Limits, earlier: Numbers, problem: str
) -> tuple[str, Numbers]:
    """The seed and the numbers to deal with, so that one problem changes and no other does.

    A seed lists the problems that were drawn again, each on a line after its first.
    """
    for _ in range(_MOST_DRAWS):
        seed += f"\n{problem}"
        numbers = deal(quiz, seed, limits, earlier | {problem: {}}).numbers
        if not numbers.get(problem) or numbers[problem] != earlier.get(problem):
            break
    return seed, numbers


def draw_of(problem: Problem, numbers: Mapping[str, object]) -> dict[str, object]:
    """One problem's numbers by full name, without those that it does not draw."""
    drawn = {variable.name for variable in problem.drawn}
    named = {problem.full(name): value for name, value in numbers.items()}
    return {name: value for name, value in named.items() if name in drawn}


def dealt_problems(quiz: Quiz, numbers: Numbers) -> list[tuple[Problem, Draw]]:
    dealt = (problem for problem in quiz.problems if problem.id in numbers or not problem.pool)
    return [(problem, draw_of(problem, numbers.get(problem.id, {}))) for problem in dealt]


def _dealt(layout: Layout, kept: Draw) -> tuple[Draw, PaperProblem, str]:
    """Also why the first draw failed, if it did."""
    problem = layout.problem
    seed = layout.seed
    limits = layout.limits

    # What a formula drew is among no listed values. The same seed draws it again.
    if kept and all(_is_among(kept[name], problem.variables[name].choices) for name in kept):
        with suppress(FileError):
            draw = draw_problem(problem, seed, limits, kept)
            if unmet(problem, draw, limits) is None:
                return draw, layout.shown(draw), ""

    first_fault = ""
    for turn in range(_MOST_DRAWS if problem.drawn else 1):
        draw = {}
        try:
            draw = draw_problem(problem, f"{seed} {turn}" if turn else seed, limits, {})
            return draw, layout.shown(draw), first_fault
        except FileError as error:
            first_fault = first_fault or f"{error}{in_words(draw)}"
    raise FileError(first_fault)


def _is_among(value: object, choices: Sequence[object]) -> bool:
    if isinstance(choices, range):
        return type(value) is int and value in choices  # Or it would search the whole range.
    return value in choices


def paper_again(quiz: Quiz, numbers: Numbers, shapes: Mapping[str, Shape], limits: Limits) -> Paper:
    """For an attempt whose paper was not kept. `shapes` are its responses', by question id.

    It must be readable whatever is wrong with the quiz.
    """
    problems = [
        Layout(quiz, problem, number, "", limits).shown_again(draw, shapes)
        for number, (problem, draw) in enumerate(dealt_problems(quiz, numbers), 1)
    ]
    html = leniently(quiz.text, Problem(), {}, limits)
    return Paper(title=quiz.title, html=html, problems=tuple(problems))


class Solutions(NamedTuple):
    """As HTML, by id. They are no part of a paper, which a student sees before answering."""

    problems: Mapping[str, str] = {}
    questions: Mapping[str, str] = {}
    answers: Mapping[str, str] = {}


def solutions_to(
    quiz: Quiz, dealt: Sequence[tuple[Problem, Draw]], paper: Paper, limits: Limits
) -> Solutions:
    problems = {}
    questions = {}
    answers = {}
    shown = {question.id: question for question in paper.questions}
    for problem, draw in dealt:
        problems[problem.id] = leniently(problem.solution, problem, draw, limits)
        for question in problem.questions:
            questions[question.id] = leniently(question.solution, problem, draw, limits)
            if question.answer is not None and question.id in shown:
                with suppress(GraderError):
                    answer = answer_to(quiz, question, draw, limits)
                    answers[question.id] = shown_answers.as_html(answer, shown[question.id])
    return Solutions(problems, questions, answers)
