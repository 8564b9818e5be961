"""Finds what is wrong with a quiz's words: values, mathematics, figures and inputs' places."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from grader.classroom.quizzes.answers import answer_to
from grader.classroom.quizzes.draws import in_words
from grader.classroom.quizzes.findings import Finding, Severity
from grader.classroom.quizzes.names import feedback_of, tables_in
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

    for question in problem.questions:
        if RIGHT_ANSWER in question.uses:
            continue
        yield _Text(question.text, "text", question.name)
        yield _Text(question.solution, "solution", question.name)
        yield from (_Text(clue, "clues", question.name) for clue in question.clues)
        yield from (_Text(label, "label", question.name) for label in question.labels)
        for choice in tables_in(question.params.get("choices")):
            if choice.get("text"):
                yield _Text(str(choice["text"]), "choices", question.name)


def _found(severity: Severity, message: str, text: _Text, problem: Problem) -> Finding:
    where = "" if text.question else problem.where
    words = f"{where}`{text.key}`: {message}"
    return Finding(severity, words, text.question, text.key, problem=problem.name)


def missing_figures(quiz: Quiz) -> Iterator[Finding]:
    # A question file has no figures, and its text is shown as it always was.
    if quiz.is_single:
        return
    advice = "Put it beside the quiz file, or upload the two in a zip."
    for problem in [Problem(text=quiz.text), *quiz.problems]:
        texts = list(_texts(problem))
        for question in problem.questions:
            texts += [_Text(said, "cases", question.name) for said in feedback_of(question.params)]

        for text in texts:
            for name in figures_in(text.words):
                if name not in quiz.figures:
                    words = f"the figure `{name}` is missing. {advice}"
                    yield _found(Severity.ERROR, words, text, problem)


def in_texts(quiz: Quiz, problem: Problem, draws: Sequence[Draw], limits: Limits) -> list[Finding]:
    findings = []
    for text in (each for each in _texts(problem) if each.words):
        if fault := _fault(text.words, problem, draws, limits):
            findings.append(_found(Severity.ERROR, fault, text, problem))
            continue
        for name in _undefined(text.words, quiz, problem, draws[0], limits):
            advice = did_you_mean(name, list(map(problem.short, problem.variables)))
            words = f"`{name}` is not a variable, so it is printed as a letter.{advice}"
            findings.append(_found(Severity.WARNING, words, text, problem))
    return [*findings, *_misplaced(problem), *_silent(quiz, problem)]


def _fault(text: str, problem: Problem, draws: Sequence[Draw], limits: Limits) -> str:
    if _LOST_BACKSLASH.search(text):
        return "TOML has changed a backslash in it. Put LaTeX between single quotes."
    shown = variables_shown(text, problem, limits)
    distinct = {}
    for draw in draws:
        own = {name: value for name, value in draw.items() if name in shown}
        distinct[repr(own)] = own

    most = _DRAWS_PLOTTED if re.search(r"plot\(|diagram\(", text) else len(draws)
    for turn, draw in enumerate(list(distinct.values())[:most]):
        try:
            markdown = as_markdown(text, problem, draw, limits)
        except FileError as error:
            return f"{error}{in_words(draw)}"
        if turn < _DRAWS_TYPESET and (fault := next(faults_in(markdown), None)):
            return f"{fault}{in_words(draw)}"
    return ""


def _undefined(text: str, quiz: Quiz, problem: Problem, draw: Draw, limits: Limits) -> list[str]:
    """The symbols in its values that nothing else in the problem has."""
    found: set[str] = set()
    for expression in re.findall(SHOWN, text, re.DOTALL):
        with suppress(FileError):
            names = _symbols_shown(expression, problem, draw, limits)
            is_alone = bare_name(expression.strip()) in names
            found |= names if is_alone else names - _USUAL_SYMBOLS
    return sorted(found - _symbols(quiz, problem, draw, limits)) if found else []


def _symbols_shown(expression: str, problem: Problem, draw: Draw, limits: Limits) -> set[str]:
    cells = cells_of(value_of(problem, expression, draw, limits))
    return tree.symbols(tree.add(*cells))


def _symbols(quiz: Quiz, problem: Problem, draw: Draw, limits: Limits) -> set[str]:
    known: set[str] = set()
    for question in problem.questions:
        with suppress(GraderError, KeyError):
            for cell in answer_to(quiz, question, draw, limits).cells:
                vocabulary = cell.reader.vocabulary
                known.update(vocabulary.context.names, vocabulary.declared)
    for name in problem.variables:
        with suppress(FileError):
            known |= _symbols_shown(problem.short(name), problem, draw, limits)
    return known


def _misplaced(problem: Problem) -> Iterator[Finding]:
    if not problem.name:
        return
    names = [problem.short(question.name) for question in problem.questions]
    placed = {start for _, start, _ in placements(problem, problem.text)}
    for text in _texts(problem):
        outside = without_mathematics(text.words)
        for place in PLACE.finditer(re.sub(SHOWN, lambda shown: " " * len(shown[0]), text.words)):
            name = place[1].strip()
            is_outside = outside[place.start()] == "["
            is_own_text = text == _Text(problem.text, "text")
            if name in names and not (is_own_text and place.start() in placed):
                words = "can stand once, in the problem's own text, and outside any `$`"
                yield _found(Severity.ERROR, f"`{place[0]}` {words}.", text, problem)
            elif name not in names and is_outside:
                words = f"`{place[0]}` is not a question's name.{did_you_mean(name, names)}"
                yield _found(Severity.WARNING, words, text, problem)


def _silent(quiz: Quiz, problem: Problem) -> Iterator[Finding]:
    if quiz.is_single:
        return
    placed = {position for position, _, _ in placements(problem, problem.text)}
    for position, question in enumerate(problem.questions):
        is_asked = question.text or question.labels or position in placed
        is_only_one = problem.text and len(problem.questions) == 1
        if not is_asked and not is_only_one and question.answer is not None:
            # A quiz with no problems may be meant only for marking an export.
            severity = Severity.WARNING if problem.name else Severity.ADVICE
            yield Finding(severity, "It has no text, so nothing is asked.", question.name, "text")
