"""`grader check`."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from grader.classroom.quizzes.answers import readings
from grader.classroom.quizzes.bundles import load_quiz
from grader.classroom.quizzes.check import check
from grader.classroom.quizzes.draws import draw_problem
from grader.classroom.quizzes.findings import Finding
from grader.classroom.quizzes.quiz import Quiz
from grader.errors import FileError, GraderError
from grader.limits import Limits
from tasks.cli.output import one_line
from tasks.settings import load_settings


def check_files(paths: Sequence[Path], strict: bool) -> int:
    limits, code = load_settings().limits, 0
    for path in paths:
        print(one_line(path))
        quiz = None
        try:
            quiz = load_quiz(path, limits)
            _show_readings(quiz, limits)
            findings = check(quiz, limits)
        except FileError as error:
            findings = [Finding("error", str(error))]
        except OSError as error:
            findings, code = [Finding("error", error.strerror or str(error))], 2
        for finding in findings:
            is_named = quiz and not quiz.is_single and finding.question
            where = f"Question {finding.question}, `{finding.key}`: " if is_named else ""
            line = f" [line {finding.line}]" if finding.line else ""
            print(one_line(f"  {finding.severity}: {where}{finding.message}{line}"))
        failing = ("error", "warning") if strict else ("error",)
        if quiz is None or any(finding.severity in failing for finding in findings):
            code = max(code, 1)
        else:
            tests = len(quiz.all_tests)
            print(f"  ok: {tests} tests passed" if tests else "  ok")
    return code


def _show_readings(quiz: Quiz, limits: Limits) -> None:
    # Whatever goes wrong here is among the findings.
    for question in (each for each in quiz.questions if each.answer is not None):
        with suppress(GraderError, FileError, KeyError):
            values = draw_problem(quiz.problem_of(question), 0, limits, {})
            if not quiz.is_single:
                own = ", ".join(
                    f"{name} = {values[name]}" for name in question.uses if name in values
                )
                print(one_line(f"  Question {question.name}{own and f', with {own}'}"))
            for place, typed, read in readings(quiz, question, values, limits):
                print(one_line(f"  {place}: {typed}  is read as  {read}"))
