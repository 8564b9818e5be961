"""`check`, on one imported problem."""

import re

from grader.classroom.importers.drafts import Draft, LeftOutError, as_quiz_file
from grader.classroom.quizzes.check import check
from grader.classroom.quizzes.files import read_quiz
from grader.classroom.quizzes.findings import Finding, Severity
from grader.errors import FileError
from grader.limits import Limits


def errors_in(draft: Draft, limits: Limits) -> list[Finding]:
    try:
        findings = check(read_quiz(as_quiz_file("Quiz", [draft]), limits), limits)
    except FileError as error:
        return [Finding(Severity.ERROR, str(error))]
    return [finding for finding in findings if finding.severity is Severity.ERROR]


def must_pass(draft: Draft, limits: Limits) -> None:
    """Raises LeftOutError, with no word of a file that the teacher will never see."""
    if errors := errors_in(draft, limits):
        words = re.sub(r"^Problem \S+: | \(With .*| \[line \d+\]", "", errors[0].message)
        raise LeftOutError(f"`check` fails. {words}".rstrip("."))
