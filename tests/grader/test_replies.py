"""Replies, errors and limits, the same in process and through the queue."""

import subprocess
import sys

import pytest

import grader
from grader.classroom.quizzes.marks import Mark
from grader.limits import DEFAULT_LIMITS as LIMITS
from grader.marking import markings
from grader.marking.evaluation import mark as mark_request
from grader.syntax import jsonio

RELAXED = {"strict_syntax": False}
RIGHT, WRONG = {"is_correct": True, "level": "1"}, {"is_correct": False}


def test_the_original_examples_come_out_exactly(mark):
    assert mark(["a", "b + c"], ["a", "c + b"]) == {
        "result": {"is_correct": True, "detailed_feedback": [RIGHT, RIGHT]}
    }
    assert mark(["a", "b + 2*c"], ["a", "c + b"]) == {
        "result": {"is_correct": False, "detailed_feedback": [RIGHT, WRONG]}
    }


def test_any_nesting(mark):
    result = mark(["a", [2, [0.5, "d"]], []], ["a", ["2", ["1/2", "2*d"]], []])["result"]
    assert result["detailed_feedback"] == [RIGHT, [RIGHT, [RIGHT, WRONG]], []]


@pytest.mark.parametrize(
    ("response", "answer", "code", "path"),
    [
        (["a"], ["a", "b"], "shape_mismatch", []),
        (["a", "b", "c"], ["a", "b"], "shape_mismatch", []),
        ([["a"], ["b", "c"]], [["a"], ["b"]], "shape_mismatch", [1]),
        ([[["a"]]], ["a"], "shape_mismatch", [0]),
        ("a", ["a"], "shape_mismatch", []),
        ([], [], "empty_answer", []),
        (["a", "b"], ["a", " "], "blank_answer", [1]),
        (["a", ""], ["a", "2x"], "unreadable_answer", [1]),
        (["a"], [True], "unreadable_answer", [0]),
        ([["a"]], [["1/0"]], "undefined_answer", [0, 0]),
        ("x", "x" * 20_001, "limit_exceeded", []),
    ],
)
def test_errors_name_the_place(mark, response, answer, code, path):
    error = mark(response, answer)["error"]
    assert (error["code"], error["path"]) == (code, path)


def test_errors_have_an_audience():
    with pytest.raises(grader.ResponseError):
        grader.evaluate(["a"], ["a", "b"])
    with pytest.raises(grader.QuestionError):
        grader.evaluate(["a"], ["("], {"match": "unordered"})


def test_a_bad_cell_has_a_remark_and_its_neighbours_are_marked(mark):
    result = mark([["a", None], ["(x", {}]], [["a", "b"], ["x", "y"]])["result"]
    cells = [cell for row in result["detailed_feedback"] for cell in row]
    assert [cell.get("code") for cell in cells] == [None, "blank", "unclosed_bracket", "not_text"]
    assert cells[2]["feedback"].startswith("Row 2, column 1: the `(` at character 1 is never")
    assert result["feedback"] == "<br />".join(cell["feedback"] for cell in cells[1:])


def test_positions_count_the_text_as_typed():
    assert "`?`" not in (said := grader.evaluate("x²⋅ y ?", "x")["feedback"])
    assert "at character 7" in said


@pytest.mark.parametrize("text", ["<script>", "x&y", "`x`", "[a](b)$", "x\\y"])
def test_typed_text_is_inert_in_feedback(text):
    said = grader.evaluate(text, "x")["feedback"]
    assert not set(said) & set("<>[]$\\")


def test_undecided_is_not_passed_off_as_wrong(mark):
    result = mark(["sin(x+exp(-10**9))", "y"], ["sin(x)", "y"], partial_credit=True)["result"]
    assert result["needs_review"] is True
    assert result["detailed_feedback"][0]["undecided"] is True
    assert result["detailed_feedback"][1] == RIGHT


def test_json_numbers_keep_their_digits():
    for text, answer in [
        (b"0.10000000000000000001", "1/10+10**(-20)"),
        (b"123456789012345678901234567890", "123456789012345678901234567890"),
        (b"1e400", "10**400"),
        (b"1E-400", "10**(-400)"),
    ]:
        assert grader.evaluate(jsonio.loads(jsonio.dumps(jsonio.loads(text))), answer)["is_correct"]


@pytest.mark.parametrize(
    ("params", "named"),
    [
        ({"atol": -1}, "atol"),
        ({"atol": float("nan")}, "atol"),
        ({"rtol": True}, "rtol"),
        ({"atol": 1, "absolute_tolerance": 2}, "disagrees"),
        ({"strict_syntax": "maybe"}, "strict_syntax"),
        ({"match": "unorderd"}, "Did you mean `unordered`"),
        ({"symbol_assumptions": "('x','postive')"}, "Did you mean `positive`"),
        ({"symbol_assumptions": "('x','positive') ('x','negative')"}, "contradicts"),
        ({"symbol_assumptions": "__import__('os')"}, "must look like"),
        ({"symbols": ["x"]}, "symbols"),
        ({"cases": "x"}, "cases"),
        ({"cases": [{}] * 201}, "200"),
        ({"criteria": "response = answer", "match": "span"}, "cannot go with `match` span"),
    ],
)
def test_invalid_parameters_are_named(params, named):
    with pytest.raises(grader.QuestionError, match=named):
        grader.evaluate("x", "x", params)


def test_unknown_and_empty_parameters_are_ignored():
    params = {"colour": 1, "criteria": "", "physical_quantity": False, "atol": "", "symbols": None}
    assert grader.evaluate("x", "x", params)["is_correct"]


def test_limits():
    deep = "x"
    for _ in range(64):
        deep = [deep]
    assert grader.evaluate(deep, deep)["is_correct"]
    for array in ([deep], ["x"] * 10_001, ["x" * 19_000] * 120):
        with pytest.raises(grader.GraderError, match="limit"):
            grader.evaluate(array, array)
    nested = "1-x/sin(" * 100 + "x" + ")**2" * 100
    assert grader.evaluate(nested, nested + "+0")["is_correct"]
    assert grader.evaluate(f"({nested})", "x")["detailed_feedback"]["code"] == "too_deep"
    assert grader.evaluate("2**" * 500 + "2", "x")["detailed_feedback"]["code"] == "too_deep"
    short = grader.Limits(cell_characters=3)
    assert "limit of 3" in grader.evaluate("x+0*y", "x", limits=short)["feedback"]


def test_explain(mark):
    cells = mark(["x+x", "Abs(x)"], ["2*x", "x"], explain=True)["result"]["detailed_feedback"]
    assert cells[0] == RIGHT | {"response_latex": "x + x", "response_simplified": "2*x"}
    assert cells[1]["counterexample"] == {"x": "-1"}


def test_feedback_for_incorrect_response_replaces_remarks(mark):
    assert (
        mark("(", "x", feedback_for_incorrect_response="<b>No</b>")["result"]["feedback"]
        == "<b>No</b>"
    )
    assert "feedback" not in mark("x", "x", feedback_for_incorrect_response="No")["result"]


def test_a_result_is_the_callers_to_change():
    grader.evaluate(["x"], ["x"])["detailed_feedback"][0]["level"] = "changed"
    assert grader.evaluate(["x"], ["x"])["detailed_feedback"] == [RIGHT]


def test_preview_keeps_the_shape_and_works_nothing_out():
    assert grader.preview([["2/4", ""]]) == {
        "preview": [[{"latex": r"\frac{2}{4}", "sympy": "2/4"}, {"latex": "", "sympy": ""}]]
    }
    with pytest.raises(grader.ResponseError) as caught:
        grader.preview(["x", "(y"])
    assert (caught.value.code, caught.value.path) == ("unclosed_bracket", [1])


def test_our_own_bug_is_never_a_mark(monkeypatch):
    monkeypatch.setattr("grader.cells.kinds.compare", lambda *_: 1 / 0)
    assert grader.evaluate("bug_1", "bug_2")["needs_review"]
    monkeypatch.setattr("grader.marking.evaluation.assemble", lambda *_: 1 / 0)
    with pytest.raises(grader.GraderError) as caught:
        grader.evaluate("x", "x")
    assert caught.value.code == "internal_error"


def test_importing_and_marking_leave_the_process_as_it_was():
    program = (
        "import os, sys, grader, tasks.queue.app; grader.evaluate('x', 'x');"
        "print(sys.getrecursionlimit(), os.environ['CELERY_X'])"
    )
    printed = subprocess.check_output([sys.executable, "-c", program], env={"CELERY_X": "kept"})
    assert printed.split() == [b"1000", b"kept"]


def test_a_remark_is_the_same_under_every_match():
    for match in ("entries", "unordered", "scalar_multiple"):
        result = grader.evaluate(
            ["1", "2", "Sin x"], ["1", "2", "sin(x)"], RELAXED | {"match": match}
        )
        assert result["detailed_feedback"][2]["code"] == "function_case"


def test_beta_is_zero_where_its_divisor_has_a_pole(mark):
    params = {"specialFunctions": True}
    assert mark("beta(1/2, -1/2)", "0", **params)["result"]["is_correct"]
    assert not mark("beta(1, -1)", "0", **params)["result"]["is_correct"]


@pytest.mark.parametrize(
    ("response", "params"),
    [
        (["x", "("], {"partial_credit": True}),
        (["", "x"], {"match": "unordered"}),
        (["-x", "-y"], {"hints": True}),
        (["y", "x"], {"cases": [{"answer": ["y", "x"], "feedback": "Swapped.", "mark": 0.5}]}),
        (["x", "y + sin(x + exp(-10**9)) - sin(x)"], {}),
    ],
)
def test_a_stored_marking_says_what_the_reply_does(response, params):
    result = mark_request({"response": response, "answer": ["x", "y"], "params": params}, LIMITS)
    stored = markings.from_reply(markings.as_reply(result).json)
    assert Mark.of_marking(stored) == Mark.of({"result": result.as_json()})
