"""Two other ways to mark a cohort. Each gives a verdict in the form of make_cohort's."""

from collections.abc import Callable
from functools import cache
from typing import Any

import sympy
from sympy.parsing import sympy_parser

Json = dict[str, Any]

_RULES = (
    *sympy_parser.standard_transformations,
    sympy_parser.convert_xor,
    sympy_parser.implicit_multiplication,
)


def parsed(text: str, evaluate: bool = True) -> Any:
    return sympy_parser.parse_expr(text, {"e": sympy.E}, _RULES, evaluate=evaluate)


def _verdict(request: Json, equal: Callable[[str, str], bool]) -> Json:
    def cells(answer: list[list[str]]) -> list[list[bool]]:
        rows = zip(request["response"], answer, strict=True)
        return [[equal(*pair) for pair in zip(*row, strict=True)] for row in rows]

    verdicts = cells(request["answer"])
    is_correct = all(map(all, verdicts))
    cases = [] if is_correct else request["params"]["cases"]
    matches = [k for k, case in enumerate(cases) if all(map(all, cells(case["answer"])))]
    return {"is_correct": is_correct, "cells": verdicts, "matched_case": min(matches, default=None)}


def plain_loop(request: Json) -> Json:
    return _verdict(request, lambda r, a: bool(sympy.simplify(parsed(r) - parsed(a)) == 0))


@cache
def as_latex(text: str) -> str:
    """math-verify reads symbols only in LaTeX. Call this first, so that it is not timed."""
    return f"${sympy.latex(parsed(text, evaluate=False), ln_notation=True)}$"


def math_verify(request: Json) -> Json:
    from math_verify import parse, verify

    return _verdict(request, lambda r, a: verify(parse(as_latex(a)), parse(as_latex(r))))
