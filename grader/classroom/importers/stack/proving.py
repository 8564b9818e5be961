"""Tries a translated question against its author's own tests, and keeps them as its tests."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any
from xml.etree.ElementTree import Element

from grader.classroom.importers.checking import errors_in, failed
from grader.classroom.importers.drafts import Draft, LeftOutError, as_quiz_file
from grader.classroom.importers.elements import number_of, text_of
from grader.classroom.importers.stack.formulas import Formula
from grader.classroom.importers.stack.maxima import parse_expression
from grader.classroom.importers.stack.question import Translated, translate
from grader.classroom.quizzes.answers import written_answer
from grader.classroom.quizzes.draws import draw
from grader.classroom.quizzes.files import read_quiz
from grader.classroom.quizzes.marks import quiz_result
from grader.classroom.quizzes.quiz import Draw, Quiz
from grader.classroom.quizzes.testing import reply_to
from grader.classroom.quizzes.text import value_of
from grader.errors import FileError, GraderError
from grader.language.values import each_cell, is_kind
from grader.limits import Limits
from grader.syntax.jsonio import Json
from grader.syntax.printing import as_text

# The author ran the tests only on some draws, and in others a wrong response can be right.
_DRAWS = 4
_CLOSE = 0.004
_HAS_NO_VALUE = re.compile(r"(?:no value|by zero|singular|no one solution|is empty).*\(With ")


def import_stack(element: Element, name: str, limits: Limits) -> Draft:
    """Its draws depend on the problem's name, so it is checked under that. Raises LeftOutError."""
    translated = translate(element, limits)
    written = [test for each in element.findall("qtest") if (test := _test(each, translated))]
    draft = translated.draft
    draft.problem["variables"] |= {
        name: text
        for name, text in translated.translator.scope.variables.items()
        if name not in draft.problem["variables"]
    }
    draft.problem = {"name": name} | draft.problem
    _make_it_pass(draft, translated, limits)
    try:
        quiz = read_quiz(as_quiz_file("Quiz", [draft]), limits)
        draws = [
            draw(quiz, seed, limits) for seed in range(_DRAWS if quiz.problems[0].drawn else 1)
        ]
        draft.problem["tests"] = list(_passing(quiz, draws, written, limits))
        if translated.translator.scope.has_roots:
            _check_either_order(element, quiz, draws, limits)
    except (FileError, GraderError) as error:
        raise LeftOutError(f"its translation has a fault. {error}".rstrip(".")) from None
    draft.is_checked = True
    return draft


def _make_it_pass(draft: Draft, translated: Translated, limits: Limits) -> None:
    """Mends what `check` refuses and STACK allows."""
    errors = errors_in(draft, limits)
    for error in errors:
        if repeated := re.match(r"Case (\d+): it (?:can never match|duplicates)", error.message):
            own = error.question.partition(".")[2]
            question = next(each for each in draft.problem["questions"] if each["name"] == own)
            question["params"]["cases"][int(repeated[1])]["when"] = "true"
        elif _HAS_NO_VALUE.search(error.message) and "require" not in draft.problem:
            scope = translated.translator.scope
            formulas = [
                *scope.variables,
                *(each.answer.text for each in translated.inputs.values()),
            ]
            valued = (
                each for each in dict.fromkeys(formulas) if scope.sample(Formula(each)) is not None
            )
            draft.problem["require"] = f"defined([{', '.join(valued)}])"
            draft.notes.append("Some draws give it no value, so `require` now rules those out.")
    for error in errors and errors_in(draft, limits):
        raise failed(error)


def _test(element: Element, translated: Translated) -> tuple[dict[str, str], float] | None:
    """Formulas for its responses, and its points. None if it says nothing of some tree."""
    translator, inputs = translated.translator, translated.inputs
    scores = {
        text_of(e, "name"): number_of(e, "expectedscore", 0) for e in element.findall("expected")
    }
    if not scores.keys() >= translated.points.keys():
        return None
    responses = {}
    models = {name: each.answer for name, each in inputs.items()}
    with translator.scope.local(models), translator.simplifying(False):
        for each in element.findall("testinput"):
            if (name := text_of(each, "name")) in inputs and text_of(each, "value"):
                try:
                    formula = translator.formula(parse_expression(text_of(each, "value")))
                except LeftOutError:
                    return None
                if formula.draws:
                    return None
                responses[name] = formula.text
    return responses, sum(scores[name] * points for name, points in translated.points.items())


def _typed(formula: str, quiz: Quiz, numbers: Draw, limits: Limits) -> Any:
    value = value_of(quiz.problems[0], formula, numbers, limits)
    return each_cell(lambda cell: cell[1] if is_kind(cell, "text") else as_text(cell), value)


def _points(
    quiz: Quiz, responses: Mapping[str, Any], numbers: Draw, limits: Limits
) -> float | None:
    """None if it would go to review."""
    named = {quiz.problems[0].full(name): response for name, response in responses.items()}
    replies = {q.name: reply_to(quiz.request(q, numbers, named), limits) for q in quiz.questions}
    result = quiz_result(replies, quiz.points)
    return None if result.get("needs_review") else float(result["points"])


def _passing(
    quiz: Quiz,
    draws: list[dict[str, Any]],
    tests: list[tuple[dict[str, str], float]],
    limits: Limits,
) -> Iterator[Json]:
    short = quiz.problems[0].short
    for number, (formulas, expected) in enumerate(tests, 1):
        passed, wrong = [], []
        for numbers in draws:
            with suppress(FileError):
                typed = {
                    name: _typed(text, quiz, numbers, limits) for name, text in formulas.items()
                }
                points = _points(quiz, typed, numbers, limits)
                if points is not None and abs(points - expected) <= _CLOSE * quiz.out_of:
                    variables = {short(name): value for name, value in numbers.items()}
                    passed.append({"variables": variables, "response": typed, "points": points})
                else:
                    wrong.append((typed, points))
        # A right response must be right in every draw.
        if len(wrong) > (len(passed) if expected < quiz.out_of - _CLOSE else 0):
            typed, points = wrong[0]
            got = "goes to review" if points is None else f"earns {points:g}"
            raise LeftOutError(f"its test {number} expects {expected:g}, but {typed} {got}")
        yield from (
            {key: value for key, value in test.items() if key == "response" or value != {}}
            for test in passed[:1]
        )


def _check_either_order(
    element: Element, quiz: Quiz, draws: list[dict[str, Any]], limits: Limits
) -> None:
    other = translate(element, limits, reverses_roots=True).draft
    other.problem["name"] = quiz.problems[0].name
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
