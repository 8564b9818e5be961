"""`grader check`."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from grader.classroom.quizzes.answers import readings
from grader.classroom.quizzes.bundles import load_quiz
from grader.classroom.quizzes.check import check
from grader.classroom.quizzes.draws import draw_problem
from grader.classroom.quizzes.findings import Finding, Severity
from grader.classroom.quizzes.quiz import Quiz
from grader.errors import FileError, GraderError
from grader.limits import Limits
from tasks.cli.output import one_line
from tasks.settings import load_settings


def check_files(paths: Sequence[Path], strict: bool) -> int:
    limits = load_settings().limits
    codes = [_check_file(path, strict, limits) for path in paths]
    return max(codes, default=0)


def _check_file(path: Path, strict: bool, limits: Limits) -> int:
    print(one_line(path))
    try:
        quiz = load_quiz(path, limits)
        _show_readings(quiz, limits)
        findings = check(quiz, limits)
    except FileError as error:
        _show(Finding(Severity.ERROR, str(error)))
        return 1
    except OSError as error:
        _show(Finding(Severity.ERROR, error.strerror or str(error)))
        return 2

    for finding in findings:
        _show(finding, names_question=not quiz.is_single)
    failing = (Severity.ERROR, Severity.WARNING) if strict else (Severity.ERROR,)
    if any(finding.severity in failing for finding in findings):
        return 1

    tests = len(quiz.all_tests)
    print(f"  ok: {tests} tests passed" if tests else "  ok")
    return 0


def _show(finding: Finding, names_question: bool = False) -> None:
    is_named = names_question and finding.question
    where = f"Question {finding.question}, `{finding.key}`: " if is_named else ""
    line = f" [line {finding.line}]" if finding.line else ""
    print(one_line(f"  {finding.severity}: {where}{finding.message}{line}"))


def _show_readings(quiz: Quiz, limits: Limits) -> None:
    for question in quiz.questions:
        if question.answer is None:
            continue
        # Whatever goes wrong here is among the findings.
        with suppress(GraderError, FileError, KeyError):
            draw = draw_problem(quiz.problem_of(question), 0, limits, {})
            if not quiz.is_single:
                own = [f"{name} = {draw[name]}" for name in question.uses if name in draw]
                numbers = f", with {', '.join(own)}" if own else ""
                print(one_line(f"  Question {question.name}{numbers}"))
            for cell in readings(quiz, question, draw, limits):
                print(one_line(f"  {cell.place}: {cell.text}  is read as  {cell.as_read}"))
