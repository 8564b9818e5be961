"""Finds what is wrong with a quiz's words: values, mathematics, figures and inputs' places."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from grader.classroom.quizzes.answers import answer_to
from grader.classroom.quizzes.draws import in_words
from grader.classroom.quizzes.findings import Finding
from grader.classroom.quizzes.names import feedback_of
from grader.classroom.quizzes.quiz import RIGHT_ANSWER, Draw, Problem, Quiz
from grader.classroom.quizzes.text import (
    PLACE,
    as_markdown,
    placements,
    value_of,
    variables_shown,
    without_mathematics,
)
from grader.classroom.text.figures import figures_in
from grader.classroom.text.html import faults_in
from grader.errors import FileError, GraderError
from grader.language.neighbours import SHOWN
from grader.language.values import cells_of
from grader.limits import Limits
from grader.question.values import did_you_mean
from grader.question.variables import bare_name
from grader.syntax import tree

# Typesetting and plotting are slow, and seldom fail in one draw alone.
_DRAWS_TYPESET = 5
_DRAWS_PLOTTED = 20
# What double quotes make of \frac, \beta, \times, \right and the like.
_LOST_BACKSLASH = re.compile(
    r"[\x08\x0c][a-z]|\t(?:imes|heta|ext\{|an\b|frac)|\r(?:ho|ight)|\nabla"
)
_USUAL_SYMBOLS = frozenset("x y z t s u v r n i j k e theta lambda".split())


class _Text(NamedTuple):
    words: str
    key: str
    question: str = ""


def _texts(problem: Problem) -> Iterator[_Text]:
    yield _Text(problem.text, "text")
    yield _Text(problem.solution, "solution")
    yield from (_Text(clue, "clues") for clue in problem.clues)
    for each in (each for each in problem.questions if RIGHT_ANSWER not in each.uses):
        shown = (choice.get("text") for choice in _choice_tables(each.params.get("choices")))
        by_key = {"text": [each.text], "solution": [each.solution], "clues": each.clues}
        by_key |= {"label": each.labels, "choices": [str(words) for words in shown if words]}
        yield from (_Text(words, key, each.name) for key in by_key for words in by_key[key])


def _choice_tables(choices: object) -> list[dict[str, object]]:
    return [each for each in choices if isinstance(each, dict)] if isinstance(choices, list) else []


def _found(severity: str, message: str, text: _Text, problem: Problem) -> Finding:
    where = "" if text.question else problem.where
    words = f"{where}`{text.key}`: {message}"
    return Finding(severity, words, text.question, text.key, problem=problem.name)


def missing_figures(quiz: Quiz) -> Iterator[Finding]:
    # A question file has no figures, and its text is shown as it always was.
    for problem in () if quiz.is_single else [Problem(text=quiz.text), *quiz.problems]:
        said = [_Text(w, "cases", q.name) for q in problem.questions for w in feedback_of(q.params)]
        for text in (*_texts(problem), *said):
            for name in (name for name in figures_in(text.words) if name not in quiz.figures):
                advice = "Put it beside the quiz file, or upload the two in a zip."
                yield _found("error", f"the figure `{name}` is missing. {advice}", text, problem)


def in_texts(quiz: Quiz, problem: Problem, draws: Sequence[Draw], limits: Limits) -> list[Finding]:
    findings = []
    for text in (each for each in _texts(problem) if each.words):
        if fault := _fault(text.words, problem, draws, limits):
            findings.append(_found("error", fault, text, problem))
            continue
        for name in _undefined(text.words, quiz, problem, draws[0], limits):
            advice = did_you_mean(name, list(map(problem.short, problem.variables)))
            words = f"`{name}` is not a variable, so it is printed as a letter.{advice}"
            findings.append(_found("warning", words, text, problem))
    return [*findings, *_misplaced(problem), *_silent(quiz, problem)]


def _fault(text: str, problem: Problem, draws: Sequence[Draw], limits: Limits) -> str:
    if _LOST_BACKSLASH.search(text):
        return "TOML has changed a backslash in it. Put LaTeX between single quotes."
    shown = variables_shown(text, problem, limits)
    distinct = {repr(own := {n: draw[n] for n in draw if n in shown}): own for draw in draws}
    most = _DRAWS_PLOTTED if re.search(r"plot\(|diagram\(", text) else len(draws)
    for turn, draw in enumerate(list(distinct.values())[:most]):
        try:
            markdown = as_markdown(text, problem, draw, limits)
        except FileError as error:
            return f"{error}{in_words(draw)}"
        for fault in faults_in(markdown) if turn < _DRAWS_TYPESET else ():
            return f"{fault}{in_words(draw)}"
    return ""


def _undefined(text: str, quiz: Quiz, problem: Problem, draw: Draw, limits: Limits) -> list[str]:
    """The symbols in its values that nothing else in the problem has."""
    found: set[str] = set()
    for expression in re.findall(SHOWN, text, re.DOTALL):
        with suppress(FileError):
            names = tree.symbols(tree.add(*cells_of(value_of(problem, expression, draw, limits))))
            is_alone = bare_name(expression.strip()) in names
            found |= names if is_alone else names - _USUAL_SYMBOLS
    return sorted(found - _symbols(quiz, problem, draw, limits)) if found else []


def _symbols(quiz: Quiz, problem: Problem, draw: Draw, limits: Limits) -> set[str]:
    known: set[str] = set()
    for question in problem.questions:
        with suppress(GraderError, KeyError):
            for cell in answer_to(quiz, question, draw, limits).cells:
                known |= (
                    cell.reader.vocabulary.context.names | cell.reader.vocabulary.declared.keys()
                )
    for name in problem.variables:
        with suppress(FileError):
            known |= tree.symbols(
                tree.add(*cells_of(value_of(problem, problem.short(name), draw, limits)))
            )
    return known


def _misplaced(problem: Problem) -> Iterator[Finding]:
    names = [problem.short(question.name) for question in problem.questions]
    placed = {start for _, start, _ in placements(problem, problem.text)}
    for text in _texts(problem) if problem.name else ():
        outside = without_mathematics(text.words)
        for place in PLACE.finditer(re.sub(SHOWN, lambda shown: " " * len(shown[0]), text.words)):
            name, is_outside = place[1].strip(), outside[place.start()] == "["
            is_own_text = text == _Text(problem.text, "text")
            if name in names and not (is_own_text and place.start() in placed):
                words = "can stand once, in the problem's own text, and outside any `$`"
                yield _found("error", f"`{place[0]}` {words}.", text, problem)
            elif name not in names and is_outside:
                words = f"`{place[0]}` is not a question's name.{did_you_mean(name, names)}"
                yield _found("warning", words, text, problem)


def _silent(quiz: Quiz, problem: Problem) -> Iterator[Finding]:
    placed = {position for position, _, _ in placements(problem, problem.text)}
    for position, question in enumerate(() if quiz.is_single else problem.questions):
        is_asked = question.text or question.labels or position in placed
        is_only_one = problem.text and not problem.questions[1:]
        if not is_asked and not is_only_one and question.answer is not None:
            # A quiz with no problems may be meant only for marking an export.
            severity = "warning" if problem.name else "advice"
            yield Finding(severity, "It has no text, so nothing is asked.", question.name, "text")
