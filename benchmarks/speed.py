"""`make bench`: our speed and memory against two baselines, with every verdict checked."""

import argparse
import json
import os
import platform
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import psutil
import requests

from benchmarks import arrays, baselines, conformance
from benchmarks.baselines import Json
from benchmarks.make_cohort import cohort, jacobian
from tasks.workers.private_host import redis_program
from tests.rig import GRADER, Rig, environment, until

SEED = 11
TURNS = 5


@dataclass
class Run:
    seconds: float
    cpu_each: float
    # The largest resident size of any one process in each role, in MB.
    memory: Counter[str]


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


def ours(folder: Path, size: int, own_numbers: bool, cores: int = 2) -> Run:
    """One `grader batch` with a private Redis. Every process is waited for, so its CPU counts."""
    source, output = write_cohort(folder, size, own_numbers), folder / "results.jsonl"
    allowed = sorted(os.sched_getaffinity(0))[:cores]
    memory: Counter[str] = Counter()
    before, started = resource.getrusage(resource.RUSAGE_CHILDREN), time.monotonic()
    command = psutil.Popen(
        [GRADER, "batch", source, "-o", output],
        env=environment(),
        stderr=subprocess.DEVNULL,
        preexec_fn=lambda: os.sched_setaffinity(0, allowed),
    )
    while command.poll() is None:
        with suppress(psutil.Error):
            for process in [command, *command.children(recursive=True)]:
                role = (
                    "command"
                    if process is command
                    else "redis"
                    if "server" in process.name()
                    else "worker"
                )
                memory[role] = max(memory[role], process.memory_info().rss // 2**20)
            command.wait(0.5)
    seconds, after = time.monotonic() - started, resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    with output.open() as lines:
        for line, (_, expected) in zip(
            map(json.loads, lines), cohort(size, own_numbers, SEED), strict=True
        ):
            assert {"id": line["id"], **as_expected(line["result"])} == expected, line
    run = Run(seconds, cpu / size, memory)
    kind = "own numbers" if own_numbers else "shared numbers"
    print(f"  {size:,} with {kind} on {cores} cores: {seconds:.1f} s,", end=" ")
    print(f"{1000 * run.cpu_each:.3f} ms CPU each,", end=" ")
    print(f"all verdicts right, peak MB {dict(memory)}", flush=True)
    return run


def on_two_cores_and_one(folder: Path, size: int, own_numbers: bool) -> tuple[Run, Run]:
    """The median run of each. They take turns, since a shared machine's speed drifts."""
    turns = [[ours(folder, size, own_numbers, cores) for cores in (2, 1)] for _ in range(TURNS)]
    two, one = (sorted(runs, key=lambda run: run.seconds) for runs in zip(*turns, strict=True))
    return two[TURNS // 2], one[TURNS // 2]


def machine_speed_up() -> float:
    """What a second core gives to processes that share nothing, as a control."""
    marking = (
        "import grader; from benchmarks.make_cohort import cohort\n"
        "for r, _ in cohort(4000, True, 1): "
        "grader.evaluate(r['response'], r['answer'], r['params'])"
    )

    def seconds(count: int) -> float:
        started = time.monotonic()
        for process in [subprocess.Popen([sys.executable, "-c", marking]) for _ in range(count)]:
            assert process.wait() == 0
        return time.monotonic() - started

    return statistics.median(2 * seconds(1) / seconds(2) for _ in range(TURNS))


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
    kind = "own numbers" if own_numbers else "shared numbers"
    print(
        f"  {mark.__name__}, {kind}: {1000 * each:.0f} ms CPU each, {wrong} of {size} wrong",
        flush=True,
    )
    return each


def wrong_matrices() -> Iterator[tuple[Json, Json]]:
    """Each has numbers of its own, so that no cache has met it."""
    for request, expected in cohort(10**6, True, SEED, [jacobian]):
        del request["id"], expected["id"]
        if not expected["is_correct"]:
            yield request, expected


def latencies(folder: Path) -> tuple[float, float, float]:
    """The plain loop's median, our idle median, and our 95th percentile during a regrade."""
    matrices = wrong_matrices()

    def timed(mark: Callable[[Json], Json], count: int) -> list[float]:
        times = []
        for request, expected in islice(matrices, count):
            started = time.perf_counter()
            assert mark(request) == expected
            times.append(time.perf_counter() - started)
            time.sleep(0.02)
        return times

    plain = statistics.median(timed(baselines.plain_loop, 15))
    source = write_cohort(folder, 100_000, True)
    with Rig() as rig, requests.Session() as session:
        rig.start_worker()
        rig.start_service()

        def over_http(request: Json) -> Json:
            return as_expected(session.post(rig.http, json=request).json()["result"])

        idle = statistics.median(timed(over_http, 110)[10:])
        regrade = rig.start(GRADER, "batch", source, "-o", folder / "regrade.jsonl")
        until(lambda: rig.client.llen("grader:celery:bulk"))
        busy = statistics.quantiles(timed(over_http, 150), n=20)[-1]
        assert regrade.poll() is None, "The regrade ended too soon to compete."
    print(f"  plain loop {plain:.3f} s, idle median {idle:.3f} s, busy p95 {busy:.3f} s")
    return plain, idle, busy


def start_up(*command: str) -> float:
    def once() -> float:
        started = time.perf_counter()
        subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
        return time.perf_counter() - started

    return statistics.median(once() for _ in range(11))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="leave out the million submissions")
    quick = parser.parse_args().quick
    if redis_program() is None:
        sys.exit("The benchmark needs redis-server or valkey-server.")
    print(f"Python {platform.python_version()}, {platform.machine()}, {os.cpu_count()} cores")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        plain = {own: baseline(baselines.plain_loop, 240, own) for own in (True, False)}
        verify = baseline(baselines.math_verify, 80, True)
        own, own_one_core = on_two_cores_and_one(folder, 20_000, True)
        shared, one_core = on_two_cores_and_one(folder, 100_000, False)
        control = machine_speed_up()
        million = None if quick else ours(folder, 1_000_000, False)
        loop, idle, busy = latencies(folder)
    helping = start_up(GRADER, "--help") / start_up(sys.executable, "-c", "import sympy")
    rows = [
        ("Plain loop's CPU / ours, own numbers", plain[True] / own.cpu_each, ">= 100"),
        ("Plain loop's CPU / ours, shared numbers", plain[False] / shared.cpu_each, ">= 400"),
        ("math-verify's CPU / ours, own numbers", verify / own.cpu_each, ""),
        ("Two cores / one, own numbers", own_one_core.seconds / own.seconds, ">= 1.7"),
        ("Two cores / one, shared numbers", one_core.seconds / shared.seconds, ">= 1.7"),
        ("Two cores / one, independent processes", control, ""),
        ("Cores kept busy, own numbers", 20_000 * own.cpu_each / own.seconds, ""),
        ("Cores kept busy, shared numbers", 100_000 * shared.cpu_each / shared.seconds, ""),
        ("Idle latency / the plain loop's", idle / loop, "<= 0.4"),
        ("Busy p95 / idle median", busy / idle, "<= 4"),
        ("grader --help / import sympy", helping, "<= 0.6"),
    ]
    if million:
        rows.append(("Time for ten times as many", million.seconds / shared.seconds, "<= 11"))
        rows.append(("Largest process for a million, MB", max(million.memory.values()), "< 300"))
    for label, value, target in rows:
        print(f"{label:<44}{value:>9.2f}   {target}", flush=True)
    for module in (arrays, conformance):
        subprocess.run([sys.executable, "-m", module.__name__], check=True)


if __name__ == "__main__":
    main()
