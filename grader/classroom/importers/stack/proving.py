"""Tries a translated question against its author's own tests, and keeps them as its tests."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element

from grader.classroom.importers.checking import errors_in, must_pass
from grader.classroom.importers.drafts import Draft, DraftTest, LeftOutError, as_quiz_file
from grader.classroom.importers.elements import number_of, text_of
from grader.classroom.importers.stack.formulas import Formula
from grader.classroom.importers.stack.maxima import parse_expression
from grader.classroom.importers.stack.question import Translated, translate
from grader.classroom.quizzes.answers import written_answer
from grader.classroom.quizzes.draws import draw
from grader.classroom.quizzes.files import read_quiz
from grader.classroom.quizzes.marks import total
from grader.classroom.quizzes.quiz import Draw, Quiz
from grader.classroom.quizzes.testing import mark_of
from grader.classroom.quizzes.text import value_of
from grader.errors import FileError, GraderError
from grader.language.values import each_cell, is_kind
from grader.limits import Limits
from grader.syntax.printing import as_text

# The author ran the tests only on some draws, and in others a wrong response can be right.
_DRAWS = 4
_CLOSE = 0.004
_HAS_NO_VALUE = re.compile(r"(?:no value|by zero|singular|no one solution|is empty).*\(With ")


class _AuthorsTest(NamedTuple):
    # Of its responses, by input.
    formulas: Mapping[str, str]
    points: float


def import_stack(element: Element, name: str, limits: Limits) -> Draft:
    """Its draws depend on the problem's name, so it is checked under that. Raises LeftOutError."""
    translated = translate(element, limits)
    found = (_test(each, translated) for each in element.findall("qtest"))
    tests = [test for test in found if test]

    draft = translated.draft
    scope = translated.translator.scope
    draft.name = name
    # Translating the tests may have made more.
    for variable, formula in scope.variables.items():
        draft.variables.setdefault(variable, formula)
    _make_it_pass(translated, limits)

    try:
        quiz = read_quiz(as_quiz_file("Quiz", [draft]), limits)
        seeds = range(_DRAWS if quiz.problems[0].drawn else 1)
        draws = [draw(quiz, seed, limits) for seed in seeds]
        draft.tests = list(_passing(quiz, draws, tests, limits))
        if scope.has_roots:
            _check_either_order(element, quiz, draws, limits)
    except (FileError, GraderError) as error:
        raise LeftOutError(f"its translation has a fault. {error}".rstrip(".")) from None
    draft.is_checked = True
    return draft


def _make_it_pass(translated: Translated, limits: Limits) -> None:
    """Mends what `check` refuses and STACK allows."""
    draft = translated.draft
    errors = errors_in(draft, limits)
    for error in errors:
        if repeated := re.match(r"Case (\d+): it (?:can never match|duplicates)", error.message):
            name = error.question.partition(".")[2]
            question = next(each for each in draft.questions if each["name"] == name)
            question["params"]["cases"][int(repeated[1])]["when"] = "true"
        elif _HAS_NO_VALUE.search(error.message) and not draft.require:
            draft.require = _all_defined(translated)
            draft.notes.append("Some draws give it no value, so `require` now rules those out.")
    if errors:
        must_pass(draft, limits)


def _all_defined(translated: Translated) -> str:
    """The condition that its variables and answers have values."""
    scope = translated.translator.scope
    answers = [each.answer.text for each in translated.inputs.values()]
    formulas = dict.fromkeys([*scope.variables, *answers])
    valued = [each for each in formulas if scope.sample(Formula(each)) is not None]
    return f"defined([{', '.join(valued)}])"


def _test(element: Element, translated: Translated) -> _AuthorsTest | None:
    """None if it says nothing of some tree, or its responses cannot be translated."""
    scores = {
        text_of(each, "name"): number_of(each, "expectedscore", 0)
        for each in element.findall("expected")
    }
    if not scores.keys() >= translated.points.keys():
        return None

    translator = translated.translator
    answers = {name: each.answer for name, each in translated.inputs.items()}
    formulas = {}
    with translator.scope.local(answers), translator.simplifying(False):
        for each in element.findall("testinput"):
            name = text_of(each, "name")
            source = text_of(each, "value")
            if name not in answers or not source:
                continue
            try:
                formula = translator.formula(parse_expression(source))
            except LeftOutError:
                return None
            if formula.draws:
                return None
            formulas[name] = formula.text

    points = sum(scores[name] * worth for name, worth in translated.points.items())
    return _AuthorsTest(formulas, points)


def _typed(formula: str, quiz: Quiz, numbers: Draw, limits: Limits) -> Any:
    value = value_of(quiz.problems[0], formula, numbers, limits)
    return each_cell(lambda cell: cell[1] if is_kind(cell, "text") else as_text(cell), value)


def _points(
    quiz: Quiz, responses: Mapping[str, Any], numbers: Draw, limits: Limits
) -> float | None:
    """None if it would go to review."""
    named = {quiz.problems[0].full(name): response for name, response in responses.items()}
    marks = {
        question.name: mark_of(quiz.request(question, numbers, named), limits)
        for question in quiz.questions
    }
    points = total(marks, quiz.points)
    return None if points is None else float(points)


def _passing(
    quiz: Quiz, draws: Sequence[Draw], tests: Sequence[_AuthorsTest], limits: Limits
) -> Iterator[DraftTest]:
    """Each in the first draw in which it passes. Raises LeftOutError at one that fails."""
    for number, test in enumerate(tests, 1):
        passed = []
        faults = []
        for numbers in draws:
            with suppress(FileError):
                responses = {
                    name: _typed(formula, quiz, numbers, limits)
                    for name, formula in test.formulas.items()
                }
                points = _points(quiz, responses, numbers, limits)
                if points is None:
                    faults.append(f"{responses} goes to review")
                elif abs(points - test.points) > _CLOSE * quiz.out_of:
                    faults.append(f"{responses} earns {points:g}")
                else:
                    variables = quiz.problems[0].by_short_name(numbers)
                    kept = DraftTest(variables=variables) if variables else DraftTest()
                    passed.append(kept | DraftTest(response=responses, points=points))

        # A right response must be right in every draw.
        is_right = test.points >= quiz.out_of - _CLOSE
        if len(faults) > (0 if is_right else len(passed)):
            raise LeftOutError(f"its test {number} expects {test.points:g}, but {faults[0]}")
        yield from passed[:1]


def _check_either_order(
    element: Element, quiz: Quiz, draws: Sequence[Draw], limits: Limits
) -> None:
    other = translate(element, limits, reverses_roots=True).draft
    other.name = quiz.problems[0].name
    reversed_quiz = read_quiz(as_quiz_file("Quiz", [other]), limits)
    short = quiz.problems[0].short
    for numbers in draws:
        earned = set()
        for each in (quiz, reversed_quiz):
            asked = (question for question in each.questions if question.answer is not None)
            key = {short(q.name): written_answer(each, q, numbers, limits) for q in asked}
            earned.add(_points(quiz, key, numbers, limits))
        if len(earned) > 1:
            raise LeftOutError("its answer depends on the order in which Maxima gives roots")
