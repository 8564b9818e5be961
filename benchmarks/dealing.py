"""The CPU that dealing ten problems takes: python -m benchmarks.dealing

The problems are the first ten of the example sheets, and each student has new numbers.
"""

import statistics
import sys
import time
from dataclasses import replace
from pathlib import Path

from grader.classroom.quizzes.bundles import load_quiz
from grader.classroom.quizzes.dealing import deal
from grader.classroom.quizzes.quiz import Quiz
from grader.limits import DEFAULT_LIMITS

EXAMPLES = Path(__file__).parent.parent / "examples"
SHEETS = ("linear-algebra", "calculus", "mechanics")
STUDENTS = 300


def main() -> None:
    sheets = [load_quiz(EXAMPLES / f"{name}.toml", DEFAULT_LIMITS) for name in SHEETS]
    problems = [replace(problem, pool="") for sheet in sheets for problem in sheet.problems]
    quiz, times = Quiz("Ten problems", problems[:10]), []
    for student in range(STUDENTS):
        start = time.process_time()
        deal(quiz, f"student {student}", DEFAULT_LIMITS)
        times.append(1000 * (time.process_time() - start))
    first, *later = times
    slowest = statistics.quantiles(later, n=20)[-1]
    print(f"{len(quiz.questions)} questions. SymPy was called: {'sympy' in sys.modules}")
    print(f"First student {first:.0f} ms. Median {statistics.median(later):.1f}, 95% {slowest:.1f}")


if __name__ == "__main__":
    main()
