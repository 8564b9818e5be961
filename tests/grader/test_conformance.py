import pytest

import grader
from benchmarks.conformance import acceptable, outcome, required_lines
from tests.rig import ROOT, read_lines


@pytest.mark.parametrize(
    "line", read_lines(ROOT / "tests/data/pitfalls.jsonl"), ids=lambda x: x["id"]
)
def test_pitfalls(line):
    assert outcome(line) in acceptable(line)


@pytest.mark.parametrize("name", ["symbolic_equal", "compare_expressions"])
def test_other_graders_suites(reference, name):
    lines = required_lines(reference / f"conformance/{name}.jsonl")
    assert len(lines) > 200
    assert [line["id"] for line in lines if outcome(line) not in acceptable(line)] == []


def test_units_are_a_clear_error(reference):
    for line in read_lines(reference / "conformance/quantities.jsonl"):
        with pytest.raises(grader.QuestionError, match="not supported"):
            grader.evaluate(line["response"], line["answer"], line["params"])


def test_previews(reference):
    for line in read_lines(reference / "conformance/preview.jsonl"):
        response, params, expected = line["response"], line["params"], line["expect"]
        if expected == "error":
            with pytest.raises(grader.ResponseError):
                grader.preview(response, params)
            continue
        shown = grader.preview(response, params)["preview"]
        if not response:
            assert shown == expected
            continue
        for text, is_latex in ((shown["sympy"], False), (shown["latex"], True)):
            result = grader.evaluate(text, expected["sympy"], params | {"is_latex": is_latex})
            assert result["is_correct"], (line["id"], text)
