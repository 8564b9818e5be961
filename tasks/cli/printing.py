"""`grader print`."""

from pathlib import Path

from grader.classroom.quizzes.bundles import load_quiz
from grader.classroom.quizzes.texts_check import missing_figures
from grader.classroom.sheets.printing import as_sheets
from grader.errors import FileError
from tasks.cli.output import say
from tasks.errors import CannotRunError
from tasks.settings import load_settings


def print_quiz(path: Path, output: Path, seed: int, copies: int, solutions: bool) -> None:
    limits = load_settings().limits
    quiz = load_quiz(path, limits)
    if output.suffix.lower() not in (".html", ".htm"):
        raise CannotRunError("The sheets are HTML, so give -o a name that ends in .html.")
    if finding := next(missing_figures(quiz), None):
        raise FileError(f"{path}: {finding.message}")
    try:
        sheets = as_sheets(quiz, range(seed, seed + copies), solutions, limits)
    except FileError as error:
        raise FileError(f"{path}: {error}") from None
    output.write_text(sheets, "utf-8")
    say(f"Wrote {output}. Open it in a browser to print it.")
