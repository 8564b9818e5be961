import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import grader

SQUARE, PAIR, COLUMN = [["a", "b"], ["c", "Max(d, 1)"]], ["a", "b"], [["a"], ["b"]]


@pytest.mark.parametrize(
    ("text", "answer"),
    [
        ("[['a', 'b'], ['c', Max(d, 1)]]", SQUARE),
        ("[[a b]\n [c Max(d, 1)]]", SQUARE),
        ("[[a, b],\n [c, Max(d, 1)]];", SQUARE),
        ("[a b]\n[c Max(d, 1)]", SQUARE),
        ("a b\r\nc Max(d, 1)\r\n", SQUARE),
        ("[a, b;\nc, Max(d, 1);]", SQUARE),
        ("A^(-1) = np.array([[a, c], [b, Max(d, 1)]]).T", SQUARE),
        ("[a c; b Max(d, 1)]'", SQUARE),
        (r"$\begin{pmatrix} a & \frac{2b}{2} \\ c & \max(d, 1) \\ \end{pmatrix}$.", SQUARE),
        (
            r"\frac{1}{2}\left(\begin{array}{c|c}2a&2c\\2b&2\max(d,1)\end{array}\right)^{\top}",
            SQUARE,
        ),
        (r"\boxed{\vec{v}=\begin{bmatrix}a\\b\end{bmatrix}}", PAIR),
        (r"\left(a,\;b\right)", COLUMN),
        (r"\left\lbrack3,4\right\rbrack", ["3", "4"]),
        (r"\left\langle3,4\right\rangle", ["3", "4"]),
        (r"\left\lparen3,\quad4\right\rparen", ["3", "4"]),
        (r"\binom34", ["3", "4"]),
        (r"2\binom{a}4", ["2a", "8"]),
        (r"\begin{pmatrix}3\cr4\end{pmatrix}", ["3", "4"]),
        ("a, b", PAIR),
        ("(x, y) = (a, b)", PAIR),
        ("-[-a, -b]", PAIR),
        ("(1/2*[2a, 2b])", PAIR),
        ("a[1, 0] + b*(0, 1)^T", PAIR),
        ("[a b]^T", COLUMN),
        ("［a，b］", PAIR),
        ("[2 x; 3 y]", ["2x", "3y"]),
        ("[2 x; 3 y]", [["2", "x"], ["3", "y"]]),
        ("[sin x cos x]", ["sin(x)", "cos(x)"]),
        ("[1 - x -2]", ["1-x", "-2"]),
        ("[(a+b) (a-b)]", ["a+b", "a-b"]),
        ("[[a+b]/2, [a]]", ["(a+b)/2", "a"]),
        ("c(1, 2)", ["c", "2c"]),
        ("e^(-t)[1; 2]", ["exp(-t)", "2exp(-t)"]),
        ("[{1, 2}, {3}]", ["{2, 1}", "{3, 3}"]),
        ("[x < 1, y > 2]", ["1 > x", "2 < y"]),
        ("x = 1, y = 2", ["x = 1", "y = 2"]),
        ("[[1 2; 3 4], 2[1 0; 0 1]]", [[["1", "2"], ["3", "4"]], [["2", "0"], ["0", "2"]]]),
        ("[1, 2]", "[1 2]"),
    ],
)
def test_an_array_in_one_string(outcome, text, answer):
    assert outcome(text, answer) == "yes"


@pytest.mark.parametrize(
    "text", ["2,3", "[2, 3]^2", "1 + [1, 2]", "[2, 3] + 0", "1/[2, 3]", "[1, 2][1, 1]*[1, 1]", "x"]
)
def test_what_is_no_one_array_is_reviewed(outcome, text):
    assert outcome(text, ["2", "3"]) == "shape_mismatch"


def test_a_bad_cell_spoils_only_itself():
    for text in ("[[1, sin(b], [3, 4]]", "2*[1/2, ; 3/2, 2]"):
        result = grader.evaluate(text, [[1, 2], [3, 4]], {"partial_credit": True})
        assert result["score"] == 0.75
    assert grader.evaluate(" ", [1, 2])["detailed_feedback"][1]["code"] == "blank"


def test_preview_shows_a_matrix():
    assert grader.preview("[1/2 x; 0 1]")["preview"] == {
        "latex": r"\begin{pmatrix} \frac{1}{2} & x \\ 0 & 1 \end{pmatrix}",
        "sympy": "[[1/2, x], [0, 1]]",
    }


def joined(rows, outer, between, inner, separator):
    return outer.replace("@", between.join(inner.replace("@", separator.join(r)) for r in rows))


NOTATIONS = [
    ("[@]", ", ", "[@]", ", "),
    ("[@]", "; ", "@", " "),
    ("[@]", ";", "@", ","),
    ("{@}", ",", "{@}", ","),
    ("@", "\n", "@", "\t"),
    ("(@)", ", ", "(@)", ", "),
    ("matrix(@)", ",", "[@]", ","),
    ("Matrix([@])", ", ", "[@]", ", "),
    ("np.array([@])", ",\n ", "[@]", ", "),
    (r"\begin{bmatrix}@\end{bmatrix}", r"\\", "@", "&"),
    (r"\left(\begin{array}{ccc}@\end{array}\right)", r" \\ ", "@", " & "),
]
cells = st.sampled_from(
    ["0", "-3", "2.5", "x", "-x*y", "a + b", "1/2", "sin(x)", "Max(x, 1)", "x^2"]
)


@settings(max_examples=300)
@given(st.integers(2, 4), st.integers(2, 4), st.data(), st.sampled_from(NOTATIONS), st.booleans())
def test_a_printed_array_reads_back(height, width, data, notation, decorated):
    rows = [[data.draw(cells) for _ in range(width)] for _ in range(height)]
    text, answer = joined(rows, *notation), rows
    if decorated and notation[0] != "@":
        text = f"M = -2*{text}^T"
        answer = [[f"-2*({cell})" for cell in column] for column in zip(*rows, strict=True)]
    for response in (text, json.dumps(answer)):
        assert grader.evaluate(response, answer, {"strict_syntax": False})["is_correct"], response
