"""Remarks on a cell whose mathematics may be right, and only written in a way that misleads."""

import re
from contextlib import suppress
from functools import lru_cache

from flint import acb, arb, fmpq

from grader.cells.rereadings import would_be_right
from grader.compare.general_solutions import Solution, is_renamed
from grader.compare.numeric.balls import NoValueError, Precision, differ
from grader.compare.numeric.evaluation import SAMPLE_PRECISION, Evaluator
from grader.messages import Remark
from grader.question.answers import AnswerCell
from grader.question.reading import Reading
from grader.syntax import tree
from grader.syntax.tree import Node

# What an exponent may have been meant to take in: e^-2x, e^-t/2, x^1/2 and 2^n+1.
_LONGER_EXPONENTS = [
    re.compile(pattern)
    for pattern in (
        r"(?<=[e0-9]\^)(-?[0-9.]*[^\W\d]+?)(?=sin|cos|\W|$)",
        r"(?<=e\^)(-?[ij][0-9.]+)",
        r"(?<=e\^)(-?[\w.]+(?:[*/][\w.]+)+)",
        r"(?<=\^)(-?[0-9]+/[0-9]+|[a-z][-+][0-9]+)",
    )
]
_HAS_LONGER_EXPONENT = re.compile(r"[e0-9]\^-?[\w.]+[\w*/]|\^(?:-?[0-9]+/[0-9]|[a-z][-+][0-9])")
_PLAIN_ANGLE = re.compile(r"((?<![a-z])(?:sin|cos|tan)\s*\(?|∠\s*)(-?[0-9.]++)(?![\w*/°^])")
USUAL_CONSTANT = re.compile(r"[ABCDKc](?:_[0-9])?")
_CLOSE = arb(fmpq(1, 50))
_POINTS = [fmpq(k, 23) for k in (1, 3, 7, 12, 20)]


def longer_exponent(response: Reading, answer: AnswerCell) -> Remark | None:
    text = response.text or ""
    if not _HAS_LONGER_EXPONENT.search(text):
        return None
    texts = (pattern.sub(r"(\1)", text) for pattern in _LONGER_EXPONENTS)
    is_right = any(would_be_right(other, response, answer) for other in texts)
    return Remark("longer_exponent") if is_right else None


def other_angle_unit(response: Reading, answer: AnswerCell) -> Remark | None:
    is_number = response.parsed and all(name[0] == "#" for name in response.parsed.names)
    if is_number and response.sample is not None and answer.reading.sample is not None:
        with Precision(SAMPLE_PRECISION):
            ratio = acb(response.sample) / acb(answer.reading.sample)
            degree = arb.pi() / 180
            if any(abs(each - 1) < _CLOSE / 4 for each in (ratio * degree, ratio / degree)):
                return Remark("angle_unit")
    if not _PLAIN_ANGLE.search(response.text or ""):
        return None
    with_signs = _PLAIN_ANGLE.sub(r"\1\2°", response.text or "")
    return Remark("angle_unit") if would_be_right(with_signs, response, answer) else None


def renamed_constants(response: Reading, answer: AnswerCell) -> Remark | None:
    names = answer.reader.vocabulary.context.names
    if answer.scheme.allows_new_symbols:
        return None
    usual = _usual_constants(names)
    if not usual or not response.parsed or not answer.reading.parsed:
        return None

    ours = answer.reading.parsed.names & usual
    theirs = {name for name in response.parsed.names - (names - ours) if name[0] != "#"}
    if not 0 < len(ours) == len(theirs) < 4 or (theirs == ours and len(ours) == 1):
        return None
    sides = _plain_sides(response, answer)
    if sides is None or not tree.symbols(sides[1]) - ours:
        return None

    solutions = Solution.of(sides[:1], theirs), Solution.of(sides[1:], ours)
    with Precision(SAMPLE_PRECISION):
        # With the same names, a factor on one of them is more likely a mistake.
        is_right = is_renamed(*solutions, answer.scheme.prover(), may_scale=theirs != ours)
    return Remark("renamed_constants") if is_right else None


@lru_cache(maxsize=256)
def _usual_constants(names: frozenset[str]) -> frozenset[str]:
    return frozenset(filter(USUAL_CONSTANT.fullmatch, names))


def rounded_inside(response: Reading, answer: AnswerCell) -> Remark | None:
    if "." not in (response.text or "") or answer.scheme.leeway.over:
        return None
    sides = _plain_sides(response, answer)
    if sides is None or not _has_inner_decimal(sides[0]):
        return None
    names = tree.symbols(sides[0])
    if names != tree.symbols(sides[1]):
        return None

    with Precision(SAMPLE_PRECISION), suppress(NoValueError):
        points = ({name: x + k for k, name in enumerate(sorted(names))} for x in _POINTS)
        pairs = [[acb(Evaluator(point).value(side)) for side in sides] for point in points]
        size = max(expected.abs_lower() for _, expected in pairs)
        is_close = all(abs(given - expected) < _CLOSE * size for given, expected in pairs)
        # If they agree exactly here, they differ somewhere else, and not by rounding.
        if is_close and any(differ(*pair) for pair in pairs):
            return Remark("rounded_inside")
    return None


def _plain_sides(response: Reading, answer: AnswerCell) -> list[Node] | None:
    sides = [*response.branches, *answer.reading.branches]
    is_plain = len(sides) == 2 and not any(side[0] in tree.STATEMENTS for side in sides)
    return sides if is_plain and tree.INFINITY not in tree.walk(tree.add(*sides)) else None


def _has_inner_decimal(node: Node) -> bool:
    functions = (part for part in tree.walk(node) if part[0] in ("call", "pow", "inv"))
    return any(tree.symbols(part) and tree.has_decimal(part) for part in functions)
