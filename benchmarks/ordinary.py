"""Real questions, each student with their own numbers:

    python -m benchmarks.ordinary [FOLDER ...] [--against GRADER]

The questions are the examples', and those of any folders of quizzes, as from `grader import`.
"""

import argparse
import json
import random
import re
import statistics
import tempfile
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any

from benchmarks.baselines import Json
from benchmarks.runs import TURNS, batch
from grader.classroom.quizzes.answers import answer_to, written_answer
from grader.classroom.quizzes.bundles import load_quiz
from grader.classroom.quizzes.draws import draw
from grader.classroom.quizzes.quiz import Draw, Quiz, QuizQuestion
from grader.errors import FileError, GraderError
from grader.language.values import cells_of, shape_of
from grader.limits import DEFAULT_LIMITS
from grader.syntax.shapes import fill
from tests.rig import GRADER, ROOT, read_lines, write_lines

STUDENTS = 40
WRONG_SHARE = 0.4
_WITH_VARIABLES = ("variables", "cases", "earlier_responses")


def respelt(text: str, rng: random.Random) -> str:
    """The same value, as another student might type it."""
    spelling = rng.choice(["{}", "{}", "{}", "({})", " {} "]).format(text)
    return spelling.replace(" ", "") if rng.random() < 0.5 and " or " not in text else spelling


def mistaken(text: str, rng: random.Random) -> str:
    """A wrong number, a wrong sign, or a factor of two."""
    numbers = list(re.finditer(r"(?<![\w.])[0-9]+", text))
    if numbers and rng.random() < 0.6:
        found = rng.choice(numbers)
        return f"{text[: found.start()]}{int(found[0]) + rng.randint(1, 3)}{text[found.end() :]}"
    return rng.choice(["-({})", "2*({})"]).format(text)


def response_to(answer: Any, rng: random.Random) -> Any:
    cells = [respelt(cell, rng) for cell in cells_of(answer)]
    if rng.random() < WRONG_SHARE:
        position = rng.randrange(len(cells))
        cells[position] = mistaken(cells[position], rng)
    return fill(shape_of(answer), iter(cells))


def is_typed(quiz: Quiz, question: QuizQuestion, numbers: Draw) -> bool:
    if question.answer is None or not quiz.varies(question):
        return False
    answer = answer_to(quiz, question, numbers, DEFAULT_LIMITS)
    return not answer.choices and not any(cell.is_words for cell in answer.cells)


def requests_of(path: Path) -> list[tuple[Json, Json]]:
    """Each student's request for each question: as a quiz sends it, and written out."""
    rng, pairs = random.Random(path.name), []
    with suppress(FileError, GraderError):
        quiz = load_quiz(path, DEFAULT_LIMITS)
        for student in range(STUDENTS):
            numbers = draw(quiz, student, DEFAULT_LIMITS)
            typed = [each for each in quiz.questions if is_typed(quiz, each, numbers)]
            answers = {q.name: written_answer(quiz, q, numbers, DEFAULT_LIMITS) for q in typed}
            responses = {name: response_to(answer, rng) for name, answer in answers.items()}
            for question in typed:
                request = quiz.request(question, numbers, responses)
                params = {k: v for k, v in request["params"].items() if k not in _WITH_VARIABLES}
                written = request | {"answer": answers[question.name], "params": params}
                name = {"id": f"{path.name}|{question.name}|{student}"}
                pairs.append((name | request, name | written))
    return pairs


def quiz_files(folders: list[Path]) -> Iterator[Path]:
    for folder in [ROOT / "examples", *folders]:
        yield from sorted(folder.glob("**/*.toml"))


def verdicts(source: Path, program: str) -> list[object]:
    (output := source.with_name("results.jsonl")).unlink(missing_ok=True)
    batch(source, "-o", output, program=program, may_have_errors=True)
    return [verdict_in(line.get("result")) for line in read_lines(output)]


def verdict_in(result: Json | None) -> object:
    names = ("is_correct", "needs_review", "score", "matched_case")
    return result and [result.get(name) for name in names]


def common_ground(requests: list[Json], source: Path, other: str) -> list[Json]:
    """The questions that both mark alike for every student. It lacks our later features."""
    write_lines(source, requests)
    pairs = zip(requests, verdicts(source, GRADER), verdicts(source, other), strict=True)
    differing = {question_of(each) for each, ours, theirs in pairs if not ours or ours != theirs}
    return [each for each in requests if question_of(each) not in differing]


def question_of(request: Json) -> str:
    return request["id"].rpartition("|")[0]


def measure(kind: str, requests: list[Json], folder: Path, other: str | None) -> None:
    source, output = folder / f"{kind}.jsonl", folder / "results.jsonl"
    everything = len(set(map(question_of, requests)))
    if other:
        requests = common_ground(requests, source, other)
    write_lines(source, requests)

    def cpu(program: str) -> float:
        output.unlink(missing_ok=True)
        return batch(source, "-o", output, program=program, may_have_errors=True).cpu

    turns = [(cpu(GRADER), cpu(other) if other else 0) for _ in range(TURNS)]
    ours, theirs = map(statistics.median, zip(*turns, strict=True))
    print(f"{kind}: {len(set(map(question_of, requests)))} of {everything} questions,", end=" ")
    print(f"{len(requests):,} requests, {1000 * ours / len(requests):.3f} ms of CPU each.")
    if other:
        print(f"  The other release's CPU / ours: {theirs / ours:.2f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*", type=Path)
    parser.add_argument("--against", metavar="GRADER", help="another release's `grader` command")
    parser.add_argument("--keep", type=Path, help="a folder to write the requests to, to profile")
    given = parser.parse_args()
    with ProcessPoolExecutor() as pool:
        pairs = [pair for each in pool.map(requests_of, quiz_files(given.folders)) for pair in each]
    with tempfile.TemporaryDirectory() as name:
        for position, kind in enumerate(("drawn", "written out")):
            requests = json.loads(json.dumps([pair[position] for pair in pairs]))
            measure(kind, requests, given.keep or Path(name), given.against)


if __name__ == "__main__":
    main()
