"""The problem as a student sees it, with its values, its answers and the marks of a trial."""

from collections.abc import Mapping
from contextlib import suppress
from copy import deepcopy
from typing import Any, NamedTuple, NotRequired, TypedDict

from markupsafe import Markup

from grader.classroom.quizzes.answers import answer_to
from grader.classroom.quizzes.dealing import Deal, deal, draw_of, paper_again, solutions_to
from grader.classroom.quizzes.draws import draw_problem
from grader.classroom.quizzes.marks import Mark
from grader.classroom.quizzes.quiz import Draw, Problem, Quiz, QuizQuestion
from grader.classroom.quizzes.shown_answers import value_as_html
from grader.classroom.quizzes.testing import mark_of
from grader.errors import FileError, GraderError
from grader.language.values import cells_of
from grader.syntax.shapes import Shape
from tasks.course.attempts import typed_on
from tasks.course.database import CourseError, Database
from tasks.course.editing.changes import must_open
from tasks.course.editing.checking import Checked, checked
from tasks.course.editing.drafts import Change, Draft
from tasks.course.editing.form import problems_in
from tasks.course.editing.opening import position_of
from tasks.course.editing.parts import Typed
from tasks.course.versions import parsed
from tasks.course.views.papers import Showing, ShownMark, ShownPaper
from tasks.settings import load_settings

_DRAWS_TRIED = 12


class KeptTest(TypedDict):
    """As the quiz file is to have it."""

    response: Any
    is_correct: bool
    variables: NotRequired[Draw]
    earlier: NotRequired[Mapping[str, Any]]
    score: NotRequired[float]


class Tried(NamedTuple):
    """A response that the teacher typed."""

    why: str
    # None if there is nothing to expect of it.
    test: KeptTest | None
    is_kept: bool


class Preview(NamedTuple):
    paper: ShownPaper
    # By name.
    values: Mapping[str, Markup]
    # By the question's position.
    tried: Mapping[int, Tried]
    # The positions of the questions that cannot be marked yet.
    broken: set[int]


def preview(found: Checked, number: int, seed: str, typed: Typed) -> Preview | None:
    """None if not even its text can be shown. It takes what cannot be dealt out of `found`."""
    limits = load_settings().limits
    try:
        dealt = _dealt(found, seed)
        quiz = parsed(found.source)
    except FileError:
        return None

    [problem] = quiz.problems
    [shown] = dealt.paper.problems
    shown = shown.model_copy(update={"number": number if problem.name else 0})
    paper = dealt.paper.model_copy(update={"problems": (shown,)})
    draw = draw_of(problem, dealt.numbers.get(problem.id, {}))

    by_id = typed_on(paper, typed)
    responses = {each.name: by_id[each.id] for each in problem.questions}
    given = {name: value for name, value in responses.items() if any(cells_of(value))}
    marks = {}
    tried = {}
    for k, question in enumerate(problem.questions):
        is_tried = question.name in given or (question.answer is None and given)
        if is_tried and k not in found.broken:
            mark = mark_of(quiz.request(question, draw, responses), limits)
            marks[question.id] = ShownMark.of(mark, question.points)
            test = _as_test(problem, question, draw, given, mark)
            tried[k] = Tried(_why(question, mark), test, test in question.tests)

    solutions = solutions_to(quiz, [(problem, draw)], paper, limits)
    broken = {problem.questions[k].id for k in found.broken}
    answers = {key: html for key, html in solutions.answers.items() if key not in broken}
    showing = Showing(
        paper,
        quiz,
        dealt.numbers,
        by_id,
        marks,
        solutions._replace(answers=answers),
        is_editable=True,
        has_clues=True,
    )
    return Preview(showing.shown(), _values(found, problem, draw), tried, found.broken)


def other_seed(found: Checked, seed: int) -> int:
    """The next one that changes the numbers, if any soon does."""
    with suppress(FileError):
        numbers = _dealt(found, str(seed)).numbers
        later = range(seed + 1, seed + _DRAWS_TRIED)
        return next((n for n in later if _dealt(found, str(n)).numbers != numbers), seed + 1)
    return seed + 1


def _dealt(found: Checked, seed: str) -> Deal:
    limits = load_settings().limits
    quiz = parsed(found.source)
    if found.is_sound:
        with suppress(FileError):
            return deal(quiz, seed, limits)

    [problem] = quiz.problems
    draw = _any_draw(quiz, seed)
    for k, question in enumerate(problem.questions):
        if not found.is_sound or not _has_an_answer(quiz, question, draw):
            found.leave_out((*found.root, "questions", k))
    quiz = parsed(found.source)
    with suppress(FileError):
        return deal(quiz, seed, limits)

    numbers = {problem.id: problem.by_short_name(draw)}
    shapes = {each.id: _shape(quiz, each, draw) for each in quiz.questions}
    return Deal(numbers, paper_again(quiz, numbers, shapes, limits), {})


def _any_draw(quiz: Quiz, seed: str) -> Draw:
    [problem] = quiz.problems
    with suppress(FileError):
        return draw_problem(problem, seed, load_settings().limits, {})
    return {each.name: each.choices[0] for each in problem.drawn if each.choices}


def _has_an_answer(quiz: Quiz, question: QuizQuestion, draw: Draw) -> bool:
    with suppress(FileError, GraderError):
        answer_to(quiz, question, draw, load_settings().limits)
        return True
    return False


def _shape(quiz: Quiz, question: QuizQuestion, draw: Draw) -> Shape:
    with suppress(FileError, GraderError):
        return answer_to(quiz, question, draw, load_settings().limits).shape
    return ()


def _values(found: Checked, problem: Problem, draw: Draw) -> dict[str, Markup]:
    values = {}
    for name in found.problem.get("variables") or ():
        with suppress(FileError, GraderError):
            values[name] = Markup(value_as_html(problem, name, draw, load_settings().limits))
    return values


def _why(question: QuizQuestion, mark: Mark) -> str:
    if mark.share is None:
        return "The question has a fault." if mark.error else "It would go to you, for review."
    if mark.matched_case is not None:
        is_last = mark.matched_case == len(question.params["cases"]) - 1
        if question.follow_through and is_last:
            return "It follows through from the earlier response."
        return f"It matches case {mark.matched_case + 1}."
    if mark.is_correct:
        return (
            "It has the properties."
            if question.params.get("properties")
            else "It matches the answer."
        )
    if mark.unreadable:
        return "It cannot be read."
    if mark.share:
        return "It is partly right."
    return (
        "It is not right, and no case matches it."
        if question.params.get("cases")
        else "It is not right."
    )


def _as_test(
    problem: Problem, question: QuizQuestion, draw: Draw, given: Mapping[str, Any], mark: Mark
) -> KeptTest | None:
    if mark.share is None:
        return None
    test = KeptTest(response=given.get(question.name, ""), is_correct=mark.is_correct)
    if draw:
        test["variables"] = problem.by_short_name(draw)
    if earlier := {problem.short(name): given[name] for name in question.follows if name in given}:
        test["earlier"] = earlier
    if 0 < mark.share < 1:
        test["score"] = round(mark.share, 3)
    return test


def with_test(database: Database, position: int, typed: Typed, draft: Draft) -> Change:
    """The response that was typed for this question of the page's problem."""
    current = must_open(database, draft)
    data = deepcopy(current.data)
    address = typed.get("problem", "")
    place = position_of(data, address)
    shown = preview(checked(data, place, 1), place + 1, typed.get("seed", "1"), typed)
    tried = shown.tried.get(position) if shown else None
    if tried is None or tried.test is None:
        raise CourseError("Type a response that can be marked, and then keep it.", 400)

    question = problems_in(data)[place]["questions"][position]
    if not tried.is_kept:
        question["tests"] = [*(question.get("tests") or ()), tried.test]
    return Change(current.text_with(data), "keeping a test", draft.clashes, problem=address)
