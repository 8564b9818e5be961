"""Maxima, STACK's engine, at its best: kept warm, with its input translated beforehand."""

import json
import re
import subprocess
import tempfile
from collections.abc import Sequence
from fractions import Fraction
from functools import cache

from benchmarks.baselines import Json, parsed

# A case is dropped at its first unequal cell.
_PROGRAM = """
display2d: false$ linel: 100000$ ratprint: false$
same(r, a) := block([d: ratsimp(r - a)], is(d = 0 or radcan(exponentialize(d)) = 0))$
fits(rs, as) := block([ok: true], for k thru length(rs) while ok do ok: same(rs[k], as[k]), ok)$
mark(rs, as, cases) := block([cells: map(same, rs, as), found: -1],
  if member(false, cells) then
    for k thru length(cases) while found < 0 do if fits(rs, cases[k]) then found: k - 1,
  print("@", [cells, found]))$
"""
_NAMES = {"**": "^", "E": "%e", "pi": "%pi", "I": "%i", "Abs": "abs"}
_WARM_UP = 40


@cache
def _translated(text: str) -> str:
    # Decimals become fractions, since Maxima cannot prove x^0.5 equal to sqrt(x).
    exact = re.sub(r"\d*\.\d+", lambda number: f"({Fraction(number[0])})", str(parsed(text, False)))
    return re.sub(r"\*\*|\w+", lambda word: _NAMES.get(word[0], word[0]), exact)


def _list(array: list[list[str]]) -> str:
    return f"[{','.join(_translated(text) for row in array for text in row)}]"


def _call(request: Json) -> str:
    cases = ",".join(_list(case["answer"]) for case in request["params"]["cases"])
    return f"mark({_list(request['response'])},{_list(request['answer'])},[{cases}])$"


def mark(requests: Sequence[Json]) -> tuple[float, list[Json]]:
    """CPU seconds for each request once warm, and the verdicts in make_cohort's form."""
    calls, clock = list(map(_call, requests)), 'print("#", elapsed_run_time())$'
    with tempfile.NamedTemporaryFile("w", suffix=".mac") as script:
        script.write("\n".join([_PROGRAM, *calls[:_WARM_UP], clock, *calls[_WARM_UP:], clock]))
        script.flush()
        command = ["maxima", "--very-quiet", f'--batch-string=batchload("{script.name}")$']
        said = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    start, end = map(float, re.findall(r"^# (\S+)", said, re.MULTILINE))
    verdicts = []
    for request, line in zip(requests, re.findall(r"^@ (.*)", said, re.MULTILINE), strict=True):
        flat, case = json.loads(line)
        each = iter(flat)
        cells = [[next(each) for _ in row] for row in request["answer"]]
        matched = None if case < 0 else case
        verdicts.append({"is_correct": all(flat), "cells": cells, "matched_case": matched})
    return (end - start) / (len(requests) - _WARM_UP), verdicts
