import json
import subprocess
import sys
from contextlib import suppress

from hypothesis import assume, given, settings
from hypothesis import strategies as st

import grader
from grader.classroom.exports.rows import Part, Row
from grader.syntax import jsonio
from tasks.queue.feeder import Feeder
from tests.conftest import library_reply
from tests.rig import ROOT, environment

PARAMS = {"symbol_assumptions": "('x','real') ('p','positive') ('n','integer')"}
leaves = st.sampled_from(["x", "z", "p", "n", "1", "2", "7", "0.25", "pi"])


def _combined(parts):
    binary = st.sampled_from(["({})+({})", "({})-({})", "({})*({})", "({})/(p+({})**2)"])
    unary = st.sampled_from(
        ["-({})", "({})**2", "sin({})", "cos({})", "exp({})", "Abs({})", "sqrt({})", "atan({})"]
    )
    return st.builds(str.format, binary, parts, parts) | st.builds(str.format, unary, parts)


expressions = st.recursive(leaves, _combined, max_leaves=5)
IDENTITIES = [
    ("(A)*((B)+1)", "(A)*(B)+(A)"),
    ("((A)+(B))**2", "(A)**2+2*(A)*(B)+(B)**2"),
    ("(A)/p+(B)/(p+1)", "((A)*(p+1)+(B)*p)/(p**2+p)"),
    ("sin((A)+(B))", "sin(A)*cos(B)+cos(A)*sin(B)"),
    ("cosh(A)**2+(B)", "1+sinh(A)**2+(B)"),
    ("exp((A)+(B))", "exp(A)*exp(B)"),
    ("sqrt(p**2*(A))", "p*sqrt(A)"),
    ("(A)*(atan(p)+atan(1/p))", "(A)*pi/2"),
    ("(A)*cos(n*pi)", "(-1)**n*(A)"),
    ("(A)+Max(x, 0)", "(A)+(x+Abs(x))/2"),
]
TERMS = [
    "10**(-{k})",
    "exp(-{k}*x**2)",
    "1-tanh({k})",
    "Max(0, x-10**{k})",
    "Max(0, 10**(-9)-(x-{k})**2)",
    "Abs(x+{k})-x-{k}",
    "Heaviside(-{k}-x)*10**(-{k})",
    "sinc(pi*(n-{k}))",
    "sqrt((p-{k})**2)+p-{k}",
]


@st.composite
def identities(draw):
    a, b = draw(expressions), draw(expressions)
    return [
        side.replace("(A)", f"({a})").replace("(B)", f"({b})")
        for side in draw(st.sampled_from(IDENTITIES))
    ]


def cell(response, answer, params=PARAMS):
    found = grader.evaluate(response, answer, params)["detailed_feedback"]
    return {key: found[key] for key in ("is_correct", "level", "undecided") if key in found}


@settings(max_examples=150)
@given(identities())
def test_an_identity_keeps_a_response_correct(sides):
    assert cell(*sides)["is_correct"]


@settings(max_examples=150)
@given(identities(), st.sampled_from(TERMS), st.integers(3, 300))
def test_a_nonzero_term_makes_it_incorrect_however_small_or_local(sides, term, k):
    response = f"{sides[0]}+{term.format(k=k)}"
    assert cell(response, sides[1]) == {"is_correct": False}, response


@settings(max_examples=100)
@given(identities() | st.tuples(expressions, expressions))
def test_verdicts_are_symmetric(sides):
    assert cell(*sides) == cell(*reversed(sides))


@settings(max_examples=150)
@given(expressions)
def test_printing_and_parsing_again_keeps_the_value(text):
    shown = grader.preview(text)["preview"]
    assert cell(shown["sympy"], text)["is_correct"]
    assert cell(shown["latex"], text, PARAMS | {"is_latex": True})["is_correct"]


@settings(max_examples=300)
@given(st.text("xe1.0 +-*/^()[]{}|!=,_\\√²±πsinfrac"), st.booleans(), st.booleans())
def test_any_text_gets_a_verdict(text, strict, is_latex):
    assume(text)
    params = {"strict_syntax": strict, "is_latex": is_latex}
    assert isinstance(cell(text, "x", params)["is_correct"], bool)
    with suppress(grader.ResponseError):
        assert set(grader.preview(text, params)["preview"]) == {"latex", "sympy"}


@settings(max_examples=8)
@given(
    st.lists(
        st.tuples(identities(), expressions, st.sampled_from(["entries", "unordered"])), max_size=8
    )
)
def test_the_queue_and_the_library_agree(queue, drawn):
    requests = [
        {
            "response": [left, other],
            "answer": [right, "x"],
            "params": PARAMS
            | {"match": match, "hints": True, "cases": [{"answer": [right, "z"], "feedback": "z"}]},
        }
        for (left, right), other, match in drawn
    ]
    rows = (Row(k, {"": Part(jsonio.dumps(r))}) for k, r in enumerate(requests))
    marked = Feeder(queue.dispatcher, "bulk").mark(rows)
    replies = [jsonio.loads(reply) for rows in marked for _, [reply] in rows]
    assert replies == list(map(library_reply, requests))


def test_results_do_not_depend_on_the_hash_seed():
    program = (
        "import json, sys, grader\n"
        "for line in map(json.loads, sys.stdin):\n"
        "    params = line['params'] | {'explain': line['id'].startswith('near_miss_domain')}\n"
        "    print(json.dumps(grader.evaluate(line['response'], line['answer'], params)))"
    )
    pitfalls = (ROOT / "tests/data/pitfalls.jsonl").read_bytes()
    first, second = (
        subprocess.check_output(
            [sys.executable, "-c", program], input=pitfalls, env=environment(PYTHONHASHSEED=seed)
        )
        for seed in (1, 2)
    )
    assert first == second
    assert json.loads(first.splitlines()[0])["is_correct"]
