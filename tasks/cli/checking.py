"""`grader check`."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from grader.classroom.quizzes.check import Finding, check, readings
from grader.classroom.quizzes.files import load_question
from grader.errors import FileError, GraderError
from tasks.cli.output import one_line
from tasks.settings import load_settings


def check_files(paths: Sequence[Path], strict: bool) -> int:
    limits, code = load_settings().limits, 0
    for path in paths:
        print(one_line(path))
        try:
            question = load_question(path, limits)
            with suppress(GraderError):  # It is among the findings.
                for place, typed, read in readings(question, limits):
                    print(one_line(f"  {place}: {typed}  is read as  {read}"))
            findings = check(question, limits)
        except FileError as error:
            findings = [Finding("error", str(error))]
        except OSError as error:
            findings, code = [Finding("error", error.strerror or str(error))], 2
        for finding in findings:
            print(one_line(f"  {finding.severity}: {finding.message}"))
        if any(strict or finding.severity == "error" for finding in findings):
            code = max(code, 1)
        else:
            print(f"  ok: {len(question.tests)} tests passed" if question.tests else "  ok")
    return code
