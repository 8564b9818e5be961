"""What a check finds, and the line of the file that it concerns."""

import re
from enum import StrEnum, auto
from typing import NamedTuple

from grader.classroom.quizzes.lines import KeyPath, line_of
from grader.classroom.quizzes.quiz import Quiz

_VARIABLE = re.compile(r"Variable (?:[^.:]*\.)?([^:]+):|`variables` has an? (?:\w+ )?`([^`]+)`")
_NUMBERED = re.compile(r"(?:Problem [^:]+: )?(Case|Test) (\d+):")


class Severity(StrEnum):
    # It fails the check.
    ERROR = auto()
    # It may be what the teacher meant, and fails only a strict check.
    WARNING = auto()
    ADVICE = auto()


class Finding(NamedTuple):
    severity: Severity
    message: str
    # The question and the key that it concerns, if any.
    question: str = ""
    key: str = ""
    # Whether no response could be marked against the question.
    is_fatal: bool = False
    # If it concerns no one question: the problem's name.
    problem: str = ""
    # Where it is in the file.
    path: KeyPath = ()
    line: int = 0


def with_place(finding: Finding, quiz: Quiz) -> Finding:
    path = _path_of(finding, quiz)
    return finding._replace(path=path, line=line_of(quiz.source, path))


def _path_of(finding: Finding, quiz: Quiz) -> KeyPath:
    problem_name = finding.problem
    to_question: KeyPath = ()
    if finding.question:
        question = quiz.question(finding.question)
        problem = quiz.problem_of(question)
        problem_name = problem.name
        if not quiz.is_single:
            to_question = ("questions", problem.questions.index(question))

    names = [each.name for each in quiz.problems]
    to_problem: KeyPath = ("problems", names.index(problem_name)) if problem_name else ()
    if variable := _VARIABLE.search(finding.message):
        return (*to_problem, "variables", variable[1] or variable[2])

    table = (*to_problem, *to_question)
    if numbered := _NUMBERED.match(finding.message):
        number = int(numbered[2])
        # Cases are counted from 0, and tests from 1.
        if numbered[1] == "Case":
            return (*table, "params", "cases", number)
        return (*table, "tests", number - 1)
    if finding.key == "cases":
        return (*table, "params", "cases")
    return (*table, finding.key)
