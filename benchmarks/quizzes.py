"""What draws, properties, reports and slow responses cost: python -m benchmarks.quizzes"""

import json
import random
import statistics
import tempfile
import time
from pathlib import Path

import requests
import sympy

import grader
from benchmarks.runs import TURNS, batch
from tasks.store.workers import WorkerStore
from tests.rig import Rig, kill_tree, read_lines, until, write_lines

PARAMS = {"strict_syntax": False, "elementary_functions": True}
QUESTION = """answer = [["a*x^(a-1)*y", "x^a"], ["-c*sin(x)", "b"]]
[variables]
a = { from = 2, to = 999 }
b = { from = 2, to = 999 }
c = { from = 2, to = 999 }
[params]
strict_syntax = false
elementary_functions = true
"""
ROWS = 20_000


def cpu_ratio(first: list[object], second: list[object]) -> float:
    return statistics.median(batch(*first).cpu / batch(*second).cpu for _ in range(TURNS))


def draws(folder: Path) -> None:
    rng, drawn, written = random.Random(1), [], []
    for _ in range(ROWS):
        a, b, c = (rng.randint(2, 999) for _ in range(3))
        response = [[f"{a}y x^{a - 1}", f"x^{a}"], [f"{rng.choice('-+')}{c}sin x", f"{b}"]]
        answer = [[f"{a}*x^({a}-1)*y", f"x^{a}"], [f"-{c}*sin(x)", f"{b}"]]
        drawn.append({"response": response, "variables": {"a": a, "b": b, "c": c}})
        written.append({"response": response, "answer": answer, "params": PARAMS})
    (question := folder / "question.toml").write_text(QUESTION)
    ratio = cpu_ratio(
        [write_lines(folder / "drawn.jsonl", drawn), "-q", question, "-o", folder / "one"],
        [write_lines(folder / "written.jsonl", written), "-o", folder / "other"],
    )
    assert read_lines(folder / "one") == read_lines(folder / "other")
    print(f"A draw each / the same written out, CPU: {ratio:.2f}   <= 1.3", flush=True)


def symbolic_property() -> None:
    s, t = sympy.symbols("s t")
    lower = sympy.Matrix(6, 6, lambda i, j: s + i * t + j if i > j else int(i == j))
    upper = sympy.Matrix(6, 6, lambda i, j: 0 if i > j else t**2 + j * s + i + 1)
    product, response = (
        [list(map(str, row)) for row in matrix.tolist()]
        for matrix in ((lower * upper).expand(), lower)
    )
    variables = {"A": product, "U": json.loads(json.dumps(upper.tolist(), default=str))}
    properties = [{"holds": "response*U = A"}, {"holds": "det(response) != 0"}]
    params = PARAMS | {"match": "properties", "properties": properties, "variables": variables}
    started = time.perf_counter()
    assert grader.evaluate(response, response, params)["is_correct"]
    print(f"A 6 by 6 symbolic property: {time.perf_counter() - started:.2f} s   < 1", flush=True)


def report(folder: Path) -> None:
    texts = (f"{k}+floor(2|x|+|y|+|z|)+ceil(-2|x|-|y|-|z|)" for k in range(1, 9))
    rows = [{"response": [text], "answer": ["x"], "params": PARAMS} for text in texts]
    plain = [write_lines(folder / "awkward.jsonl", rows), "-o", folder / "one"]
    ratio = cpu_ratio([*plain, "--report", folder / "report.html"], plain)
    print(f"Rows that are hard to group, with a report / without, CPU: {ratio:.2f}   <= 2")


def behind_slow_ones() -> None:
    with Rig() as rig:
        rig.start_worker()
        rig.start_service()
        for k in range(40):
            slow = f"sum(sum(binomial(k*{999 - k},j*x),(j,1,200)),(k,1,200))"
            body = {"response": slow, "answer": "x", "params": PARAMS}
            requests.post(f"{rig.http}/v1/jobs", json=body).raise_for_status()
        waits = []
        for k in range(10):
            started = time.monotonic()
            reply = requests.post(rig.http, json={"response": f"x+{k}*x", "answer": f"{k + 1}*x"})
            assert reply.json()["result"]["is_correct"]
            waits.append(time.monotonic() - started)
    print(f"A plain request behind 40 slow ones: at worst {max(waits):.2f} s   < 3")


def on_a_new_worker(runs: int) -> None:
    """Its live queue is taken before its slow one is."""
    sums = "sum(sum(binomial(k*{},j*x),(j,1,200)),(k,1,200))"
    angles = "asin({0}*x)+acos({0}*x)+asin({1}*y)+acos({1}*y)+{2}"
    kinds = {
        "sums": [
            {"response": sums.format(999 - k), "answer": "x", "params": PARAMS} for k in range(4)
        ],
        "unordered": [
            {
                "response": [angles.format(3 + j, 4 + k, j) for j in range(40)],
                "answer": [f"pi+{j}" for j in range(40)],
                "params": PARAMS | {"match": "unordered"},
            }
            for k in range(4)
        ],
    }
    with Rig() as rig:
        rig.start_service()
        for name, slow in kinds.items():
            worst = max(_behind(rig, slow) for _ in range(runs))
            print(f"On a new worker, behind four of {name}: at worst {worst:.2f} s of {runs}   < 3")


def _behind(rig: Rig, slow: list[dict[str, object]]) -> float:
    rig.client.flushall()
    for body in slow:
        requests.post(f"{rig.http}/v1/jobs", json=body).raise_for_status()
    worker = rig.start_worker("live", wait=False)
    until(lambda: WorkerStore(rig.client).listening("live"))
    started = time.monotonic()
    assert requests.post(rig.http, json={"response": "x+x", "answer": "2*x"}).ok
    waited = time.monotonic() - started
    kill_tree(worker)
    return waited


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        draws(Path(folder))
        report(Path(folder))
    symbolic_property()
    behind_slow_ones()
    on_a_new_worker(20)


if __name__ == "__main__":
    main()
