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


@pytest.mark.parametrize("tolerance", ["1%", " 1 % ", "1.0%", 0.01])
def test_a_relative_tolerance_may_be_a_percentage(tolerance):
    marks = [
        grader.evaluate(each, "200", {"rtol": tolerance})["is_correct"] for each in ("202", "202.1")
    ]
    assert marks == [True, False]


@pytest.mark.parametrize(
    "params", [{"atol": "1%"}, {"rtol": "%"}, {"rtol": "-1%"}, {"rtol": "1%%"}]
)
def test_what_is_no_percentage_of_the_answer_is_refused(params):
    with pytest.raises(grader.QuestionError, match="must be a number"):
        grader.evaluate("200", "200", params)
