"""How much of STACK's library imports rightly: python -m benchmarks.stack FOLDER [NAME ...]

FOLDER has `questions/*.xml`, and in `oracle.jsonl` the marks that STACK itself gives. A question
counts if it imports, and every response that can be pinned to its numbers gets STACK's share.
"""

import json
import re
import sys
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from grader.classroom.exports.lines import parts_of
from grader.classroom.importers.importing import import_files
from grader.classroom.quizzes.files import read_quiz
from grader.classroom.quizzes.marks import quiz_result
from grader.classroom.quizzes.quiz import Quiz
from grader.classroom.quizzes.testing import reply_to
from grader.errors import GraderError
from grader.limits import DEFAULT_LIMITS


class Measured(NamedTuple):
    name: str
    reason: str
    wrong: list[str]
    seconds: float


def share(quiz: Quiz, variables: dict[str, Any], response: dict[str, Any]) -> float | str:
    record = {"response": response, "variables": variables, "seed": 0}
    try:
        parts = parts_of(record, quiz, (), DEFAULT_LIMITS)
    except GraderError as error:
        return error.message
    replies = {
        name: reply_to(json.loads(part.request), DEFAULT_LIMITS) for name, part in parts.items()
    }  # type: ignore[arg-type]
    result = quiz_result(replies, quiz.points)
    return (
        f"review: {replies}"[:300]
        if result.get("needs_review")
        else result["points"] / result["out_of"]
    )


def wrong_lines(quiz: Quiz, oracle: dict[str, Any]) -> Iterator[str]:
    for variant in (each for each in oracle["variants"] if each["set"] is not None):
        model = {"response": variant["answers"], "share": variant.get("answers_share", 1)}
        for line in [model, *variant["tests"]]:
            found = share(quiz, variant["set"], line["response"])
            if isinstance(found, str) or abs(found - line["share"]) > 0.005:
                yield f"{variant['set']} {line['response']} earns {found}, not {line['share']}"


def measure(folder: Path, oracle: dict[str, Any]) -> Measured:
    name, start = oracle["file"], time.process_time()
    imported = import_files(
        name, {name: (folder / "questions" / name).read_bytes()}, DEFAULT_LIMITS
    )
    seconds = time.process_time() - start
    if imported.quiz_file is None:
        return Measured(name, imported.outcomes[-1].reason, [], seconds)
    quiz = read_quiz(imported.quiz_file, DEFAULT_LIMITS)
    return Measured(name, "", list(wrong_lines(quiz, oracle)), seconds)


def main() -> None:
    folder, names = Path(sys.argv[1]), sys.argv[2:]
    if not (folder / "oracle.jsonl").exists():
        print(f"Skipped: {folder} has no oracle.jsonl.")
        return
    oracles = list(map(json.loads, (folder / "oracle.jsonl").read_text("utf-8").splitlines()))
    oracles = [each for each in oracles if not names or Path(each["file"]).stem in names]
    with ProcessPoolExecutor() as pool:
        results = list(pool.map(partial(measure, folder), oracles))
    for each in results:
        if each.reason or each.wrong:
            print(
                each.name,
                f"is left out: {each.reason}" if each.reason else f"is WRONG: {each.wrong[0]}",
            )
    kinds = Counter(
        re.split(r"\. |, but| \d+ expects", each.reason)[0] for each in results if each.reason
    )
    print(*(f"{count:4} {kind}" for kind, count in kinds.most_common(10)), sep="\n")
    imported = [each for each in results if not each.reason]
    wrong = sum(bool(each.wrong) for each in imported)
    print(f"{len(imported)} of {len(results)} imported, {wrong} with a wrong line.")
    counted, seconds = len(imported) - wrong, sum(each.seconds for each in results)
    print(f"{counted / len(results):.1%} count. Importing took {seconds:.0f} s of CPU.")


if __name__ == "__main__":
    main()
