import json
from pathlib import Path

import pytest

import grader


def rows():
    params = None
    for line in Path(__file__).with_name("verdicts.txt").read_text(encoding="utf-8").splitlines():
        if line.startswith("[{"):
            (params,) = json.loads(line)
        elif line and not line.startswith("#"):
            yield pytest.param(*line.split(" ; "), params, id=line)


@pytest.mark.parametrize(("response", "answer", "expected", "params"), list(rows()))
def test_verdict(response, answer, expected, params):
    cell = grader.evaluate(response, answer, params)["detailed_feedback"]
    if expected in ("yes", "not yes"):
        assert cell["is_correct"] is (expected == "yes"), cell
    elif expected == "no":
        assert not cell["is_correct"]
        assert cell.get("code") in (None, "only_if_positive", "unexpected_symbol")
    else:
        assert cell.get("level" if expected.isdigit() else "code") == expected, cell
