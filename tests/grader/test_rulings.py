"""Model-labelled tables of `response | answer | outcome`, each under a line that gives `params`.

An outcome is "yes", "no", "review", or the code of an error or of the first cell's remark. Syntax
is relaxed unless `params` says otherwise, and an array is written after the word `json`.
"""

import json

import pytest

import grader
from grader.language.values import cells_of
from tests.rig import ROOT


def rulings():
    for path in sorted(ROOT.glob("tests/data/rulings/*.txt")):
        for number, line in enumerate(path.read_text().splitlines(), 1):
            if line.startswith("params "):
                params = {"strict_syntax": False} | json.loads(line.removeprefix("params "))
            elif line:
                *sides, expected = line.split(" | ")
                sides = [json.loads(s[5:]) if s.startswith("json ") else s for s in sides]
                yield pytest.param(*sides, params, expected, id=f"{path.stem}:{number}")


def outcomes(response, answer, params):
    try:
        result = grader.evaluate(response, answer, params)
    except grader.GraderError as error:
        return [error.code]
    if result["is_correct"] or result.get("needs_review"):
        return ["yes" if result["is_correct"] else "review"]
    return ["no", cells_of(result["detailed_feedback"])[0].get("code")]


@pytest.mark.parametrize(("response", "answer", "params", "expected"), list(rulings()))
def test_a_ruling(response, answer, params, expected):
    assert expected in outcomes(response, answer, params)
