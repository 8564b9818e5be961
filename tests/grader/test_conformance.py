import pytest

import grader
from benchmarks.conformance import passes, required_lines
from tests.rig import ROOT, read_lines


@pytest.mark.parametrize("name", ["pitfalls", "typed", "fair", "engineering"])
def test_our_own_suites(name):
    lines = read_lines(ROOT / f"tests/data/{name}.jsonl")
    assert len(lines) > 30
    assert [line["id"] for line in lines if not passes(line)] == []


@pytest.mark.parametrize("name", ["symbolic_equal", "compare_expressions", "quantities"])
def test_other_graders_suites(reference, name):
    lines = required_lines(reference / f"conformance/{name}.jsonl")
    assert len(lines) > 170
    assert [line["id"] for line in lines if not passes(line)] == []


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
