"""The slowest conformance lines: python -m benchmarks.conformance [FILE.jsonl ...]"""

import sys
import time
from pathlib import Path
from typing import Any

import grader
from tests.rig import ROOT, read_lines

# Lines of other graders' suites that we answer differently on purpose. See docs/migrating.md.
EXEMPT = {f"ce-{n:03}" for n in (85, 86, 87, 88, 141, 159, 375, 380, 382, 398)}
EXEMPT |= {f"pq-{n:03}" for n in (23, 24, 25, 28, 56, 59, 124)}


def required_lines(path: Path) -> list[dict[str, Any]]:
    return [line for line in read_lines(path) if line["id"] not in EXEMPT]


def passes(line: dict[str, Any]) -> bool:
    acceptable = line.get("accept") or ([True, False] if line.get("either") else [line["expect"]])
    try:
        result = grader.evaluate(line["response"], line["answer"], line["params"])
    except grader.GraderError:
        return "error" in acceptable
    if result.get("needs_review"):
        return "undecided" in acceptable or (line.get("kind") == "nonsense" and False in acceptable)
    return result["is_correct"] in acceptable and ("feedback" in result or not line.get("remark"))


def main() -> None:
    timed = []
    for path in sys.argv[1:] or sorted(ROOT.glob("tests/data/*.jsonl")):
        for line in required_lines(Path(path)):
            started = time.perf_counter()
            passed = passes(line)
            timed.append((time.perf_counter() - started, line["id"], passed))
    print(f"{sum(passed for _, _, passed in timed)} of {len(timed)} lines pass. The slowest:")
    for seconds, name, _ in sorted(timed, reverse=True)[:3]:
        print(f"  {name}: {seconds:.2f} s")


if __name__ == "__main__":
    main()
