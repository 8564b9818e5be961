import itertools

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import grader
from grader.match.unordered import best_assignment


def verdicts(detail):
    return [detail] if isinstance(detail, dict) else [c for each in detail for c in verdicts(each)]


def pattern(result):
    cells = verdicts(result["detailed_feedback"])
    return "".join("?" if "undecided" in c else "+" if c["is_correct"] else "-" for c in cells)


@pytest.mark.parametrize(
    ("match", "response", "answer", "expected", "params"),
    [
        ("scalar_multiple", ["1", "a/b"], ["b", "a"], "++", {}),
        ("scalar_multiple", ["0", "0"], ["1", "0"], "--", {}),
        ("scalar_multiple", ["5", "4", "6"], ["1", "2", "3"], "-++", {}),
        ("scalar_multiple", ["2", "1"], ["1", "0"], "+-", {}),
        ("scalar_multiple", ["", "4", "y=6"], ["1", "2", "3"], "-+-", {}),
        ("scalar_multiple", ["sin(x)**2+cos(x)**2-1", "0"], ["1", "2"], "--", {}),
        ("scalar_multiple", ["0.447", "0.894"], ["1", "2.001"], "++", {"rtol": 0.01}),
        (
            "scalar_multiple",
            ["sqrt(a**2)", "a"],
            ["1", "1"],
            "++",
            {"symbol_assumptions": "('a','positive')"},
        ),
        ("unordered", ["2", "1", "1"], ["1", "1", "2"], "+++", {}),
        ("unordered", ["2", "2", "1"], ["1", "1", "2"], "+-+", {}),
        ("unordered", [["c", "d"], ["b", "a"]], [["a", "b"], ["c", "d"]], "++--", {}),
        ("unordered", [["c", "d"], "a"], ["a", ["c", "d"]], "+++", {}),
        # Pairing 1.05 with the first entry that it fits would strand 0.95.
        ("unordered", ["1.05", "0.95"], ["1", "1.12"], "++", {"atol": 0.1}),
        ("unordered", ["1", "sin(x+exp(-10**9))"], ["sin(x)", "1"], "+?", {}),
        ("unordered", ["x**2+1", "x+C"], ["x", "x**2"], "++", {"up_to_constant": "x"}),
        (
            "span",
            [["1", "1", "2"], ["1", "-1", "0"]],
            [["1", "0", "1"], ["0", "1", "1"]],
            "++++++",
            {},
        ),
        (
            "span",
            [["1", "1", "2"], ["2", "2", "4"]],
            [["1", "0", "1"], ["0", "1", "1"]],
            "+++---",
            {},
        ),
        (
            "span",
            [["1", "1", "3"], ["a", "0", "a"]],
            [["1", "0", "1"], ["0", "1", "1"]],
            "---+++",
            {},
        ),
        ("span", [["0", "0"]], [["1", "t"]], "--", {}),
        ("span", ["sin(t)*cos(t)", "1-cos(t)**2"], ["cos(t)", "sin(t)"], "++", {}),
        ("span", [["0", "1"], ["1", "0"]], [["a", "1"], ["1", "a"]], "++++", {}),
        ("span", [["1", "0"]], [["sin(x+exp(-10**9))-sin(x)", "0"]], "??", {}),
    ],
)
def test_each_cell_tells_the_truth(mark, match, response, answer, expected, params):
    result = mark(response, answer, match=match, **params)["result"]
    assert pattern(result) == expected
    assert result["is_correct"] is (set(expected) == {"+"})
    assert result.get("needs_review", False) is ("?" in expected)


def test_scores(mark):
    def score(response, **params):
        return mark(response, ["1", "2", "3"], **params)["result"].get("score")

    assert score(["1", "2", "0"]) is None
    assert score(["1", "2", "0"], partial_credit=True) == 2 / 3
    assert score(["1", "2", "0"], weights=[1, "0.5", 0.5]) == 0.75
    assert score(["3", "0", "0"], weights=[1, 1, 8], match="unordered") == 0.8
    assert score(["1", "2", "6"], weights=[1, 1, 8], match="scalar_multiple") == 0.8


def test_a_remark_names_where_the_student_typed_it():
    result = grader.evaluate([["c", "("], "a"], ["a", ["c", "d"]], {"match": "unordered"})
    assert result["feedback"].startswith("Row 1, column 2")


@pytest.mark.parametrize(
    ("answer", "params", "cause"),
    [
        (["1", "2"], {"weights": [1]}, "same shape"),
        (["1", "2"], {"weights": [1, -1]}, "negative"),
        (["1", "2"], {"weights": [0, 0]}, "all zero"),
        (["1", "2"], {"weights": [1, "x"]}, "numbers"),
        (["1", "2"], {"match": "span", "atol": 1}, "tolerance"),
        (["1", "2"], {"match": "scalar_multiple", "up_to_constant": "x"}, "up_to_constant"),
        (["x=1", "2"], {"match": "scalar_multiple"}, "equations"),
        ([["1", "x"], ["2", "2*x"]], {"match": "span"}, "dependent"),
        ([["1", "x"], ["2"]], {"match": "span"}, "equal length"),
        ("x", {"match": "unordered"}, "needs a list"),
        (["1"] * 101, {"match": "unordered"}, "limit of 100"),
    ],
)
def test_what_makes_no_sense_is_an_error(mark, answer, params, cause):
    assert cause in mark(answer, answer, **params)["error"]["message"]


@pytest.mark.parametrize(
    ("response", "hint"),
    [
        ([["a", "1/3"], ["b", "d"]], "transposed"),
        ([["-a", "-b"], ["-1/3", "-d"]], "sign"),
        ([["3*a", "3*b"], ["1", "3*d"]], "factor"),
        ([["1/3", "d"], ["a", "b"]], "swapped"),
        ([["d", "b"], ["1/3", "a"]], "swapped"),
        ([["A", "b"], ["1/3", "D"]], "letter_case"),
        ([["a", "b"], ["0.33", "d"]], "approximate"),
        ([["a", "b"], ["0.5", "d"]], None),
        ([["0", "0"], ["0", "0"]], None),
    ],
)
def test_hints(mark, response, hint):
    result = mark(response, [["a", "b"], ["1/3", "d"]], hints=True)["result"]
    assert result.get("hint") == hint
    assert ("feedback" in result) is bool(hint)


def test_a_case_comes_before_a_hint(mark):
    cases = [{"answer": ["2", "1"], "feedback": "Mine.", "params": {"match": "scalar_multiple"}}]
    assert mark(["4", "2"], ["1", "2"], hints=True, cases=cases)["result"]["feedback"] == "Mine."


def test_a_transposed_shape_is_named_in_the_error(mark):
    def message(response, **params):
        return mark(response, [["a"], ["b"]], **params)["error"]["message"]

    assert "transposed" in message([["a", "b"]], hints=True)
    assert "transposed" not in message([["p", "q"]], hints=True)
    assert "transposed" not in message([["a", "b"]])


@given(
    st.integers(1, 5).flatmap(
        lambda n: st.lists(
            st.lists(st.integers(0, 9), min_size=n, max_size=n), min_size=n, max_size=n
        )
    )
)
def test_the_pairing_is_optimal(gains):
    def total(columns):
        return sum(row[column] for row, column in zip(gains, columns, strict=True))

    found = best_assignment(gains)
    assert sorted(found) == list(range(len(gains)))
    assert total(found) == max(map(total, itertools.permutations(range(len(gains)))))


entries = st.sampled_from(["0", "1", "-2", "a", "a*b", "1/(a+1)", "sin(t)", "sqrt(2)", "exp(t)"])
factors = st.sampled_from(["2", "-1/3", "a", "a+b", "cos(t)", "1/sqrt(5)"])
# The identity on the left makes the rows independent.
bases = st.integers(2, 5).flatmap(
    lambda n: st.lists(st.lists(entries, min_size=2, max_size=2), min_size=n, max_size=n).map(
        lambda rows: [[str(int(i == j)) for j in range(n)] + row for i, row in enumerate(rows)]
    )
)


def is_correct(response, answer, match):
    result = grader.evaluate(response, answer, {"match": match})
    assert "needs_review" not in result
    return result["is_correct"]


def spoilt(rows):
    return [*rows[:-1], [*rows[-1][:-1], f"{rows[-1][-1]}+10**(-30)"]]


@settings(max_examples=25)
@given(bases, factors)
def test_scaling(rows, factor):
    scaled = [[f"({factor})*({cell})" for cell in row] for row in rows]
    assert is_correct(scaled, rows, "scalar_multiple")
    assert not is_correct(spoilt(scaled), rows, "scalar_multiple")


@settings(max_examples=25)
@given(bases, st.data())
def test_permuting(rows, data):
    permuted = data.draw(st.permutations(rows))
    assert is_correct(permuted, rows, "unordered")
    assert not is_correct(spoilt(permuted), rows, "unordered")


@settings(max_examples=25)
@given(bases, st.data())
def test_recombining(rows, data):
    # Only the answer's own letters may be factors.
    rows = [[*row, "a+b+t"] for row in rows]
    mixed = list(rows)
    for _ in range(3):
        i, j = data.draw(st.permutations(range(len(rows))))[:2]
        p, q = data.draw(factors), data.draw(factors)
        mixed[i] = [f"({p})*({x})+({q})*({y})" for x, y in zip(mixed[i], mixed[j], strict=True)]
    assert is_correct(mixed, rows, "span")
    assert not is_correct(spoilt(mixed), rows, "span")
    assert not is_correct([*mixed[:-1], mixed[0]], rows, "span")
