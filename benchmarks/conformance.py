"""The slowest conformance lines: python -m benchmarks.conformance [FILE.jsonl ...]"""

import sys
import time
from pathlib import Path
from typing import Any

import grader
from tests.rig import ROOT, read_lines

UNSUPPORTED = set(
    "criteria syntactical_comparison calculus constant_assumption function_assumption "
    "undefined_functions inequality sets reserved_keywords loose_by_default".split()
)


def required_lines(path: Path) -> list[dict[str, Any]]:
    return [line for line in read_lines(path) if UNSUPPORTED.isdisjoint(line.get("needs", ()))]


def outcome(line: dict[str, Any]) -> bool | str:
    try:
        result = grader.evaluate(line["response"], line["answer"], line["params"])
    except grader.GraderError:
        return "error"
    return "undecided" if result.get("needs_review") else result["is_correct"]


def acceptable(line: dict[str, Any]) -> list[bool | str]:
    return line.get("accept") or ([True, False] if line.get("either") else [line["expect"]])


def main() -> None:
    timed = []
    for path in sys.argv[1:] or [ROOT / "tests/data/pitfalls.jsonl"]:
        for line in required_lines(Path(path)):
            started = time.perf_counter()
            passed = outcome(line) in acceptable(line)
            timed.append((time.perf_counter() - started, line["id"], passed))
    print(f"{sum(passed for _, _, passed in timed)} of {len(timed)} lines pass. The slowest:")
    for seconds, name, _ in sorted(timed, reverse=True)[:3]:
        print(f"  {name}: {seconds:.2f} s")


if __name__ == "__main__":
    main()
