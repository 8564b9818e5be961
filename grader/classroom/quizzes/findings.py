"""What a check finds, and the line of the file that it concerns."""

import re
from typing import NamedTuple

from grader.classroom.quizzes.lines import KeyPath, line_of
from grader.classroom.quizzes.quiz import Quiz

_VARIABLE = re.compile(r"Variable (?:[^.:]*\.)?([^:]+):|`variables` has an? (?:\w+ )?`([^`]+)`")
_NUMBERED = re.compile(r"(?:Problem [^:]+: )?(Case|Test) (\d+):")


class Finding(NamedTuple):
    # An "error" fails the check. A "warning" may be what the teacher meant, and fails only a
    # strict check. "advice" fails none.
    severity: str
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
    name, position = finding.problem, None
    if finding.question:
        problem = quiz.problem_of(question := quiz.question(finding.question))
        name, position = problem.name, problem.questions.index(question)
    positions = {each.name: k for k, each in enumerate(quiz.problems)}
    of_problem: KeyPath = ("problems", positions[name]) if name else ()
    is_nested = position is not None and not quiz.is_single
    path: KeyPath = (*of_problem, "questions", position or 0) if is_nested else of_problem
    if variable := _VARIABLE.search(finding.message):
        path = (*of_problem, "variables", variable[1] or variable[2])
    elif numbered := _NUMBERED.match(finding.message):
        number = int(numbered[2])
        path += ("params", "cases", number) if numbered[1] == "Case" else ("tests", number - 1)
    else:
        path += ("params", "cases") if finding.key == "cases" else (finding.key,)
    return finding._replace(path=path, line=line_of(quiz.source, path))
