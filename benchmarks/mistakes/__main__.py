"""How many planted mistakes are found, and how many suggestions are invented.

    python -m benchmarks.mistakes SET [--students 300] [--verbose]

Mistakes are found in one class, and the suggested cases then mark a class with another seed.
"""

import argparse
import importlib
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from typing import Any, NamedTuple

from benchmarks.mistakes import classes
from grader.classroom.mistakes import search
from grader.classroom.mistakes.search import Found
from grader.classroom.mistakes.wrongs import Wrong
from grader.classroom.quizzes.files import read_quiz
from grader.classroom.quizzes.testing import reply_to
from grader.limits import DEFAULT_LIMITS, deep_recursion
from grader.syntax.jsonio import Json

# A case finds a mistake if it matches this share of those who made it, and they are most of its.
_COVERED = 0.8
_OWN = 0.5


class Score(NamedTuple):
    name: str
    found: list[str]
    missed: list[str]
    invented: list[str]
    suggestions: list[Found]
    seconds: float


def requests_of(question: classes.Question, count: int, seed: int) -> list[tuple[Json, str]]:
    quiz = read_quiz(question.toml(), DEFAULT_LIMITS)
    [asked], made = quiz.questions, []
    for line, kind in classes.students(question, count, seed):
        request = quiz.request(asked, line["variables"], {asked.name: line["response"]})
        made.append((search.with_numbers(request, line["variables"]), kind))
    return made


def _result(request: Json, **params: Any) -> Json:
    reply = reply_to(request | {"params": request["params"] | params}, DEFAULT_LIMITS)
    return dict(reply.get("result", {}))


def scored(module: str, count: int, seed: int, position: int) -> Score:
    question = importlib.import_module(module).QUESTIONS[position]
    with deep_recursion:
        first = requests_of(question, count, seed)
        wrongs = [
            Wrong(request, 1) for request, _ in first if not _result(request).get("is_correct")
        ]
        started = time.process_time()
        found = search.finished(search.as_payload(wrongs, count, True), DEFAULT_LIMITS).found
        seconds = time.process_time() - started
        cases = [{"answer": each.answer, "feedback": ""} for each in found]
        second = [pair for pair in requests_of(question, 300, seed + 1000) if pair[1] != "right"]
        results = [(_result(request, cases=cases), kind) for request, kind in second]
    pairs = Counter((r.get("matched_case"), kind) for r, kind in results if not r.get("is_correct"))
    made, matched = Counter[str](), Counter[int | None]()
    for (case, kind), times in pairs.items():
        made[kind] += times
        matched[case] += times
    finds = {
        case: kind
        for (case, kind), times in pairs.items()
        if case is not None and kind != "slip"
        if times >= _COVERED * made[kind] and times > _OWN * matched[case]
    }
    missed = [kind for kind in question.mistakes if kind not in finds.values()]
    invented = [each.formula for k, each in enumerate(found) if k not in finds]
    return Score(question.name, list(finds.values()), missed, invented, list(found), seconds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("set", choices=["samples", "practice", "more_practice", "held_out"])
    parser.add_argument("--students", type=int, default=300)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", default="", help="names, with commas between them")
    parser.add_argument("--verbose", action="store_true")
    options = parser.parse_args()
    module = f"benchmarks.mistakes.{options.set.replace('samples', 'classes')}"
    questions = importlib.import_module(module).QUESTIONS
    wanted = [
        k for k, q in enumerate(questions) if q.name in options.only.split(",") or not options.only
    ]
    scores = []
    with ProcessPoolExecutor() as pool:
        for score in pool.map(partial(scored, module, options.students, options.seed), wanted):
            scores.append(score)
            if options.verbose:
                print(f"{score.name}: missed {score.missed}, invented {score.invented}")
                for each in score.suggestions:
                    print(f"    {each.note} {each.formula if each.words else ''}")
    found, missed = (sum(len(getattr(s, name)) for s in scores) for name in ("found", "missed"))
    invented, suggested = (
        sum(len(s.invented) for s in scores),
        sum(len(s.suggestions) for s in scores),
    )
    seconds = sorted(score.seconds for score in scores)
    print(f"Found {found} of {found + missed} mistakes ({found / max(found + missed, 1):.1%}).")
    print(f"Invented {invented} of {suggested} suggestions ({invented / max(suggested, 1):.1%}).")
    without = [s for s in scores if not s.found and not s.missed]
    wrongly = sum(bool(score.suggestions) for score in without)
    print(f"Classes with only slips that got any: {wrongly} of {len(without)}.")
    print(
        f"CPU for a question: median {seconds[len(seconds) // 2]:.1f} s, most {seconds[-1]:.1f} s."
    )


if __name__ == "__main__":
    main()
