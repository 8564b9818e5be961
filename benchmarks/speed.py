"""`make bench`: our speed and memory beside other ways to mark, with every verdict checked."""

import argparse
import json
import os
import platform
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from itertools import islice
from pathlib import Path

import requests

from benchmarks import baselines, maxima
from benchmarks.baselines import Json
from benchmarks.make_cohort import cohort, jacobian
from benchmarks.runs import TURNS, Run, batch, median
from tasks.workers.private_host import redis_program
from tests.rig import GRADER, ROOT, Rig, until

SEED = 11
SIZES = {True: 20_000, False: 100_000}
KINDS = {True: "own numbers", False: "shared numbers"}


def show(label: str, value: float, target: str = "") -> None:
    print(f"{label:<52}{value:>9.2f}   {target}", flush=True)


def as_expected(result: Json) -> Json:
    cells = [[cell["is_correct"] for cell in row] for row in result["detailed_feedback"]]
    return {
        "is_correct": result["is_correct"],
        "cells": cells,
        "matched_case": result.get("matched_case"),
    }


def write_cohort(folder: Path, size: int, own_numbers: bool) -> Path:
    path = folder / f"{size}-{own_numbers}.jsonl"
    if not path.exists():
        with path.open("w") as file:
            file.writelines(
                json.dumps(request) + "\n" for request, _ in cohort(size, own_numbers, SEED)
            )
    return path


def regrade(
    folder: Path, size: int, own_numbers: bool, *flags: object, program: str = GRADER
) -> Run:
    (output := folder / "results.jsonl").unlink(missing_ok=True)
    run = batch(write_cohort(folder, size, own_numbers), "-o", output, *flags, program=program)
    with output.open() as lines:
        for line, (_, expected) in zip(lines, cohort(size, own_numbers, SEED), strict=True):
            found = json.loads(line)
            assert {"id": found["id"], **as_expected(found["result"])} == expected, line
    whose = "ours" if program == GRADER else "the other release"
    print(f"  {whose}, {size:,} with {KINDS[own_numbers]}: {run.seconds:.1f} s,", end=" ")
    print(f"{1000 * run.cpu / size:.3f} ms CPU each, peak MB {dict(run.memory)}", flush=True)
    return run


def warm_maxima(size: int) -> float:
    pairs = list(cohort(size, True, SEED))
    each, verdicts = maxima.mark([request for request, _ in pairs])
    wrong = sum({"id": e["id"], **v} != e for (_, e), v in zip(pairs, verdicts, strict=True))
    print(f"  Maxima, own numbers: {1000 * each:.2f} ms CPU each, {wrong} of {size:,} wrong")
    return each


def regrades(folder: Path, own_numbers: bool, other: str | None) -> None:
    size, kind = SIZES[own_numbers], KINDS[own_numbers]
    has_maxima = own_numbers and shutil.which("maxima")
    if own_numbers and not has_maxima:
        print("Maxima is left out, since it is not installed.")
    ours, theirs, maxima_each = [], [], []
    for _ in range(TURNS):
        ours.append(regrade(folder, size, own_numbers))
        theirs += [regrade(folder, size, own_numbers, program=other)] if other else []
        maxima_each += [warm_maxima(2000)] if has_maxima else []
    each = median(ours).cpu / size
    show(f"Our ms of CPU each, {kind}", 1000 * each)
    show(f"Cores kept busy, {kind}", median(ours).cpu / median(ours).seconds)
    if theirs:
        show(f"The other release's CPU / ours, {kind}", median(theirs).cpu / size / each)
    if maxima_each:
        show("Warm Maxima's CPU / ours, own numbers", statistics.median(maxima_each) / each)
    show(
        f"Plain loop's CPU / ours, {kind}", baseline(baselines.plain_loop, 160, own_numbers) / each
    )
    if own_numbers:
        show("math-verify's CPU / ours", baseline(baselines.math_verify, 40, True) / each)


def scaling(folder: Path) -> None:
    flags = ("--report", folder / "report.html", "--gradebook", folder / "marks.csv")
    for own_numbers in (True, False):
        small, large = (regrade(folder, n, own_numbers, *flags) for n in (20_000, 200_000))
        show(f"Time for ten times the rows, {KINDS[own_numbers]}", large.seconds / small.seconds)
        show("Largest process then, MB", max(large.memory.values()))


def small_class(folder: Path, other: str | None) -> None:
    examples = ROOT / "examples"
    flags = [examples / "class.csv", "--question", examples / "jacobian.toml"]
    flags += ["--before", examples / "jacobian-old.toml", "-o", folder / "results.jsonl"]
    flags += ["--report", folder / "report.html", "--gradebook", folder / "marks.csv"]
    programs = [GRADER, other] if other else [GRADER]
    turns = [[batch(*flags, program=each).seconds for each in programs] for _ in range(2 * TURNS)]
    times = [statistics.median(each) for each in zip(*turns, strict=True)]
    show("600 rows with a report, seconds", times[0])
    if other:
        show("That / the other release's", times[0] / times[1])


def baseline(mark: Callable[[Json], Json], size: int, own_numbers: bool) -> float:
    """CPU seconds for each submission, once warmed up."""
    pairs = list(cohort(size + 8, own_numbers, SEED))
    for request, _ in pairs if mark is baselines.math_verify else ():
        arrays = [
            request["response"],
            request["answer"],
            *(c["answer"] for c in request["params"]["cases"]),
        ]
        for text in (text for array in arrays for row in array for text in row):
            baselines.as_latex(text)
    for request, _ in pairs[:8]:
        mark(request)
    started = time.process_time()
    wrong = sum(
        {"id": request["id"], **mark(request)} != expected for request, expected in pairs[8:]
    )
    each = (time.process_time() - started) / size
    print(f"  {mark.__name__}: {1000 * each:.0f} ms CPU each, {wrong} of {size} wrong", flush=True)
    return each


def wrong_matrices() -> Iterator[tuple[Json, Json]]:
    """Each has numbers of its own, so that no cache has met it."""
    for request, expected in cohort(10**6, True, SEED, [jacobian]):
        del request["id"], expected["id"]
        if not expected["is_correct"]:
            yield request, expected


def latencies(folder: Path, other: str | None) -> None:
    matrices, source = wrong_matrices(), write_cohort(folder, 200_000, True)

    def timed(rig: Rig, request: Json, expected: Json) -> float:
        time.sleep(0.02)
        started = time.perf_counter()
        assert as_expected(session.post(rig.http, json=request).json()["result"]) == expected
        return time.perf_counter() - started

    with ExitStack() as stack, requests.Session() as session:
        rigs = []
        for program in [GRADER, other] if other else [GRADER]:
            rigs.append(rig := stack.enter_context(Rig()))
            rig.start(program, "worker")
            rig.start(program, "serve", "--port", rig.port)
            until(lambda rig=rig: requests.get(f"{rig.http}/evaluate/health").ok)
        turns = [[timed(rig, *pair) for rig in rigs] for pair in islice(matrices, 220)]
        idle = [statistics.median(each) for each in zip(*turns[20:], strict=True)]
        running = rigs[0].start(GRADER, "batch", source, "-o", folder / "regrade.jsonl")
        until(lambda: rigs[0].client.llen("grader:celery:bulk"))
        busy = [timed(rigs[0], *pair) for pair in islice(matrices, 150)]
        assert running.poll() is None, "The regrade ended too soon to compete."
    show("One submission when idle, median ms", 1000 * idle[0])
    show("During a regrade, 95th percentile ms", 1000 * statistics.quantiles(busy, n=20)[-1])
    if other:
        show("Idle latency / the other release's", idle[0] / idle[1])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--against", metavar="GRADER", help="another release's `grader` command")
    other = parser.parse_args().against
    if redis_program() is None:
        sys.exit("The benchmark needs redis-server or valkey-server.")
    print(f"Python {platform.python_version()}, {platform.machine()}, {os.cpu_count()} cores")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for own_numbers in (True, False):
            regrades(folder, own_numbers, other)
        small_class(folder, other)
        scaling(folder)
        latencies(folder, other)
    for module in ("arrays", "conformance", "quizzes", "ordinary", "rush", "course"):
        subprocess.run([sys.executable, "-m", f"benchmarks.{module}"], check=True)


if __name__ == "__main__":
    main()
