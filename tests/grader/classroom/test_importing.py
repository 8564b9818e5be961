"""Importing STACK's, Moodle's and Lambda Feedback's questions. These were written for the tests."""

import base64
import io
import json
import tomllib
import zipfile
from xml.sax.saxutils import escape

import pytest

from grader.classroom.exports.lines import parts_of
from grader.classroom.importers.importing import MOST_BYTES, files_in, import_files
from grader.classroom.quizzes.dealing import deal
from grader.classroom.quizzes.files import read_quiz
from grader.classroom.quizzes.marks import quiz_result
from grader.classroom.quizzes.testing import reply_to
from grader.classroom.quizzes.text import value_of
from grader.errors import FileError
from grader.language.values import as_source
from grader.limits import DEFAULT_LIMITS as LIMITS
from tests.rig import grader

PNG = base64.b64encode(b"\x89PNG\r\n\x1a\n" + bytes(20)).decode()


def tags(**values):
    return "".join(f"<{name}>{escape(str(value))}</{name}>" for name, value in values.items())


def texts(**values):
    return "".join(f"<{name}>{tags(text=value)}</{name}>" for name, value in values.items())


def node(name, sans, tans, test="AlgEquiv", options="", yes="= 1 -1", no="= 0 -1", said=""):
    branches = {
        side + key: value
        for side, branch in (("true", yes), ("false", no))
        for key, value in zip(("scoremode", "score", "nextnode"), branch.split(), strict=True)
    }
    own = tags(name=name, answertest=test, sans=sans, tans=tans, testoptions=options, **branches)
    return f"<node>{own}{texts(truefeedback=said)}</node>"


def tree(*nodes, name="prt", variables=""):
    return f"<prt>{tags(name=name)}{texts(feedbackvariables=variables)}{''.join(nodes)}</prt>"


def field(name="ans", tans="ta", kind="algebraic", **options):
    return f"<input>{tags(name=name, type=kind, tans=tans, **options)}</input>"


def stack(variables, *parts, text="Find it. [[input:ans]] [[validation:ans]]"):
    parts = parts or (field(), tree(node(0, "ans", "ta")))
    own = texts(name="Mine", questiontext=text, questionvariables=variables)
    return f'<question type="stack">{own}{"".join(parts)}</question>'


def imported(*questions):
    return import_files("Bank", {"bank.xml": f"<quiz>{''.join(questions)}</quiz>".encode()}, LIMITS)


def quiz_of(*questions):
    found = imported(*questions)
    assert found.quiz_file, found.outcomes
    return read_quiz(found.quiz_file, LIMITS)


def share(quiz, variables=None, **response):
    parts = parts_of({"response": response, "variables": variables, "seed": 0}, quiz, (), LIMITS)
    replies = {name: reply_to(json.loads(part.request), LIMITS) for name, part in parts.items()}
    result = quiz_result(replies, quiz.points)
    return None if result.get("needs_review") else result["points"] / result["out_of"]


def test_a_plain_tree_is_a_plain_question():
    parts = (field(forbidfloat=1), tree(node(0, "ans", "ta", "FacForm", "x")))
    found = imported(stack("/* Copyright the tester */ n: 2 + rand(3)\nta: x^2 - n^2;", *parts))
    (problem,) = tomllib.loads(found.quiz_file)["problems"]
    assert problem["variables"] == {"n": "2 + random(0, 2)", "ta": "x^2 - n^2"}
    params = {"form": ["factored", "exact"]}
    assert problem["questions"] == [{"name": "ans", "answer": "ta", "points": 1, "params": params}]
    assert found.quiz_file.startswith("# Copyright the tester\n")
    quiz = read_quiz(found.quiz_file, LIMITS)
    responses = ("(x-3)*(x+3)", "x^2-9", "(x-3.0)*(x+3)")
    assert [share(quiz, {"n": 3}, ans=each) for each in responses] == [1, 0, 0]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("p: 1; p: p + 1; ta: p*10", "20"),
        ("f: x^2; x: 3; ta: f + x", "x**2 + 3"),
        ("ta: 0; for k: 1 thru 4 do ta: ta + k^2", "30"),
        ("L: [0, 0]; for k in [1, 2] do L[k]: 2*k; ta: L", "[2, 4]"),
        ("a: 2; if a > 1 then (b: 5, c: 6) else b: 7; ta: b", "5"),
        ("g(u) := block([w], w: u + 1, return(w^2)); ta: g(2)", "9"),
        ('ta: apply("+", map(lambda([v], v^2), makelist(i, i, 1, 3)))', "14"),
        ("A: matrix([1, 2], [3, 4]); ta: A . A - A*A + A^^-1", "[[4, 7], [15/2, 11/2]]"),
        ("u: matrix([1], [2]); ta: u . u", "5"),
        ("ta: [1, 2]^2 + 1", "[2, 5]"),
        ("ta: ev(diff(x^3*y, x), x = 2, y = 1/2)", "6"),
        ("ta: subst(t, cos(x), cos(x)^2 + x)", "t**2 + x"),
        ("ta: int(1/x, x)", "log(Abs(x))"),
        ("ta: rhs(solve(2*z = 6, z)[1])", "3"),
        ("ta: solve([x + y = 3, x - y = 1], [x, y])[1]", "[x = 2, y = 1]"),
        ("ta: [round(5/2), decimalplaces(0.125, 2)]", "[2, 0.12]"),
        ("ta: x*x + 2*x^2 + sqrt(9)", "3*x**2 + 3"),
        ("ta: 2*(x + 1) + 3*(x + 2)", "2*(x + 1) + 3*(x + 2)"),
        ("simp: false; a: 2; ta: a/4 + 1*x", "as_written(2/4 + 1*x)"),
        ("simp: false; p: 2/4; ta: ev(p, simp)", "1/2"),
        ("ta: expand((1 + i)^2)", "2*I"),
        ("exp: 3; ta: exp*exp(0)", "3"),
        ("ta: -2^2 + [4, 5, 6][2]", "1"),
    ],
)
def test_maxima_keeps_its_meaning(source, expected):
    problem = quiz_of(stack(source)).problems[0]
    assert as_source(value_of(problem, problem.questions[0].answer, {}, LIMITS)) == expected


def test_a_trees_branches_become_cases_in_order():
    nodes = (
        node(0, "ans", "ta", "Int", "x", no="= 0 1"),
        node(1, "ans", "diff(p, x)", yes="= 0 -1", no="= 0 2", said="<p>That is the slope.</p>"),
        node(2, "slope", "p", yes="= 0.5 -1"),
    )
    quiz = quiz_of(
        stack("p: 6*x; ta: int(p, x)", field(), tree(*nodes, variables="slope: diff(ans, x)"))
    )
    assert [share(quiz, ans=each) for each in ("3*x^2+k", "3*x^2", "6", "x")] == [1, 0.5, 0, 0]
    assert quiz.questions[0].params["cases"][0]["feedback"] == "That is the slope."


def test_one_tree_may_mark_two_inputs():
    parts = (field("p", 2, forbidfloat=1), field("q", 3), tree(node(0, "p*q", "6")))
    quiz = quiz_of(stack("", *parts, text="[[input:p]] times [[input:q]] is 6."))
    pairs = [("1", "6"), ("2", "2"), ("1.5", "4"), ("", "3")]
    assert [share(quiz, p=p, q=q) for p, q in pairs] == [1, 0, 0, 0]


def test_choices():
    source = 'ta: random_permutation([[a, true, "One"], [b, true], [c, false]])'
    test = node(0, "setify(ans)", "setify(mcq_correct(ta))")
    quiz = quiz_of(stack(source, field(kind="checkbox"), tree(test)))
    assert [share(quiz, ans=each) for each in (["b", "a"], ["a"])] == [1, 0]
    assert "One" in [each.html for each in deal(quiz, "1", LIMITS).paper.questions[0].options]


def own_test(value, score):
    expected = f"<expected>{tags(name='prt', expectedscore=score)}</expected>"
    return f"<qtest><testinput>{tags(name='ans', value=value)}</testinput>{expected}</qtest>"


def test_its_own_tests_come_along_and_must_pass():
    parts = (field(), tree(node(0, "ans", "ta")))
    assert len(quiz_of(stack("ta: rand(9)", *parts, own_test("ans + 1", 0))).all_tests) == 1
    found = imported(stack("ta: rand(9)", *parts, own_test("ta + 1", 1)))
    assert found.quiz_file is None
    assert "its test 1 expects 1" in found.outcomes[0].reason


def test_draws_with_no_value_are_ruled_out():
    found = imported(stack("a: rand(3); ta: 1/a"))
    assert "defined" in found.quiz_file
    assert "`require`" in found.outcomes[0].notes[0]


@pytest.mark.parametrize(
    ("question", "words"),
    [
        (stack("ta: mystery(1)"), "it uses `mystery`"),
        (stack("ta: (1 +"), "cannot be read"),
        (stack("ta: " + "(" * 5000), "nests too deeply"),
        (stack("f(n) := f(n + 1); ta: f(1)"), "calls itself"),
        (stack("ta: x; for k: 1 thru 39 do ta: ta*ta + ta"), "grows too long"),
        (stack("ta: rhs(solve(x^2 = 4, x)[1])"), "order in which Maxima gives roots"),
        (stack("ta: 1", text="[[jsxgraph]] a [[/jsxgraph]] [[input:ans]]"), "`jsxgraph` block"),
        (stack("ta: 1", text="<script>a()</script> [[input:ans]]"), "`script`"),
        (stack("ta: 1", text='<img src="https://example.org/a.png">'), "is not in the file"),
        ('<question type="essay"/>', "its type is `essay`"),
    ],
    ids=range(10),
)
def test_what_cannot_come_is_left_out_by_name(question, words):
    found = imported(question, stack("ta: 1"))
    assert words in found.outcomes[0].reason
    assert len(read_quiz(found.quiz_file, LIMITS).problems) == 1


def test_html_becomes_markdown():
    text = (
        r"<p onclick='a()'>It costs $5, &lt;b&gt; 2*3*4. \(a_1 &lt; {@ta@}\)</p>"
        "<ol type='a'><li>A</ol>"
        r"<table><tr><th>\(|x|\)</th></tr><tr><td>[[input:ans]]</td></tr></table>"
        '<a href="javascript:a()">link</a><img src="@@PLUGINFILE@@/a%20b.png" alt="A wave">'
    )
    picture = f'<file name="a b.png" path="/" encoding="base64">{PNG}</file></questiontext>'
    quiz = quiz_of(stack("ta: 7", text=text).replace("</questiontext>", picture))
    page = deal(quiz, "1", LIMITS).paper.problems[0].html
    for shown in (
        "It costs $5, &lt;b&gt; 2*3*4.",
        "<mn>7</mn>",
        "(a) A",
        '<td><span class="place"',
    ):
        assert shown in page
    assert "onclick" not in page and 'href="javascript' not in page
    assert [name[7:] for name in quiz.figures] == ["a-b.png"]


def moodle(kind, answers, **settings):
    listed = "".join(
        f'<answer fraction="{fraction}">{tags(text=text, tolerance=0.1)}</answer>'
        for text, fraction in answers.items()
    )
    own = texts(name=kind, questiontext=f"A {kind}.") + tags(**settings)
    return f'<question type="{kind}">{own}{listed}</question>'


@pytest.mark.parametrize(
    ("question", "shares"),
    [
        (moodle("truefalse", {"true": 0, "false": 100}), {"false": 1, "true": 0}),
        (moodle("multichoice", {"A": 0, "B": 100, "C": 50}), {"1": 0, "2": 1, "3": 0.5}),
        (
            moodle("multichoice", {"A": 50, "B": 50, "C": -50}, single="false"),
            {"1, 2": 1, "1": 0.5, "1, 2, 3": 0.5, "1, 3": 0},
        ),
        (moodle("numerical", {"2.5": 100, "5": 25, "*": 0}), {"2.6": 1, "4.9": 0.25, "3": 0}),
    ],
    ids=range(4),
)
def test_moodles_own_types(question, shares):
    quiz = quiz_of(moodle("description", {}), question)
    assert quiz.problems[0].text.startswith("A description.\n\n")
    assert {response: share(quiz, Q1=response) for response in shares} == shares


def area(order, kind, answer, function, params=None, config=None, **others):
    given = {"responseType": kind, "answer": answer, "config": config}
    own = {"orderNumber": order, "evaluationFunctionName": function, "gradeParams": params}
    return own | {"response": {"responseInput": given}} | others


def zipped(files):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return packed.getvalue()


SPEED = area(
    1,
    "NUMERIC_UNITS",
    "4 m/s",
    "comparePhysicalQuantities",
    {"rtol": 0.05},
    cases=[{"answer": "-4 m/s", "feedback": "Either way.", "isCorrect": True, "params": None}],
    tests=[
        {"payload": each, "expectedResponse": {"isCorrect": True}} for each in ("4.1 m/s", "9 s")
    ],
)
PARTS = [
    {"orderNumber": 1, "content": "Why?", "responseAreas": [area(0, "ESSAY", "As", "chatGPT")]},
    {
        "orderNumber": 0,
        "content": r"Take \( x \). ![pictureTag](cart.png){ width=30% }",
        "workedSolution": {"content": "One\n\n---\n\nTwo", "children": []},
        "responseAreas": [
            SPEED,
            area(0, "NUMBER", 10, "isSimilar", {"atol": 1, "rtol": 0.1}),
            area(
                2,
                "MULTIPLE_CHOICE",
                [False, True],
                "arrayEqual",
                None,
                {"options": "PQ", "single": True},
            ),
        ],
    },
]
EXPORT = {
    "set_Carts.json": json.dumps({"name": "Carts", "isSurvey": False}),
    "question_000.json": json.dumps({"title": "A cart\n", "parts": PARTS}),
    "media/cart.png": base64.b64decode(PNG),
}


def test_a_set_from_lambda_feedback():
    found = import_files("export", files_in("export.zip", zipped(EXPORT)), LIMITS)
    quiz = read_quiz(found.quiz_file, LIMITS)
    assert (quiz.title, len(quiz.figures), len(quiz.all_tests)) == ("Carts", 1, 1)
    assert share(quiz, a1="12", a2="-400 cm/s", a3="2") == 1
    assert share(quiz, a1="12.1", a2="4 m", a3="1") == 0
    assert quiz.problems[0].solution == "**(a)**\n\nOne\n\nTwo"
    assert [("9 s" in line, "chatGPT" in line) for line in found.report()] == [(1, 0), (0, 1)]


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (b"<quiz><question>", "not well-formed"),
        (b'<!DOCTYPE q [<!ENTITY a "aa">]><quiz>&a;</quiz>', "entities"),
        (b"<html/>", "not Moodle XML"),
        (b"{}", "no questions"),
        (b"PK\x03\x04 cut short", "cannot be opened"),
        (None, "over the limit"),
    ],
)
def test_a_source_that_cannot_be_read_is_refused(data, words):
    data = data or zipped({"bank.xml": bytes(MOST_BYTES + 1)})
    with pytest.raises(FileError, match=words):
        import_files("source", files_in("source", data), LIMITS)


def test_the_command(tmp_path):
    (tmp_path / "bank").mkdir()
    (tmp_path / "bank/good.xml").write_text(f"<quiz>{stack('ta: 1')}</quiz>", "utf-16")
    assert grader("import", tmp_path / "bank/good.xml", "-o", tmp_path / "one.toml").returncode == 0
    (tmp_path / "bank/bad.xml").write_text(f"<quiz>{stack('ta: mystery(1)')}</quiz>")
    (tmp_path / "one.toml").write_text("# Edited by hand")
    grader("import", tmp_path / "bank/good.xml", "-o", tmp_path / "one.toml")
    assert (tmp_path / "one.toml.1.bak").read_text() == "# Edited by hand"
    run = grader("import", tmp_path / "bank", "-o", tmp_path / "out")
    assert (run.returncode, [path.name for path in (tmp_path / "out").iterdir()]) == (
        1,
        ["good.toml"],
    )
    assert "Left out: Mine, as it uses `mystery`." in run.stdout
    assert grader("import", tmp_path / "one.toml", "-o", tmp_path / "two.toml").returncode == 2


def test_a_taylor_polynomial_is_printed_with_its_dots():
    text = r"\(e^x = {@s@}\), which is {@s@}. [[input:ans]]"
    quiz = quiz_of(stack("s: taylor(exp(x), x, 0, 2); ta: 1", text=text))
    assert deal(quiz, "0", LIMITS).paper.problems[0].html.count("⋯") == 2


def test_what_a_choice_loses_is_reported():
    answers = "".join(f'<answer fraction="{k}">{tags(text=k)}</answer>' for k in (100, -25))
    own = texts(name="Pick", questiontext="Pick.", incorrectfeedback="Look at the graph.")
    [outcome] = imported(f'<question type="multichoice">{own}{answers}</question>').outcomes
    assert outcome.notes == (
        "Its combined feedback is dropped.",
        "A choice with a negative mark earns 0.",
    )


def test_an_accent_typed_apart_does_not_split_a_name():
    (problem,) = quiz_of(stack("ta: 1").replace("Mine", "De\u0301rive\u0301e")).problems
    assert problem.name == "dérivée"


def test_a_variable_may_be_called_params():
    quiz = quiz_of(stack("params: 3; ta: params + 1"))
    assert share(quiz, ans="4") == 1


def test_true_or_false_with_a_third_answer_is_left_out():
    found = imported(moodle("truefalse", {"true": 100, "false": 0, "maybe": 0}), stack("ta: 1"))
    assert "more answers than true and false" in found.outcomes[0].reason
    assert len(read_quiz(found.quiz_file, LIMITS).problems) == 1


def test_what_a_case_switches_off_is_written_in_one_order():
    params = {"rtol": 0.1, "atol": 1, "complexNumbers": True, "elementary_functions": True}
    params |= {"plus_minus": "+-", "specialFunctions": True}
    case = {"answer": "30", "feedback": "Too much.", "params": {"form": "exact"}}
    part = {"responseAreas": [area(0, "NUMBER", "3", "symbolicEqual", params, cases=[case])]}
    files = {"question.json": json.dumps({"title": "Three", "parts": [part]}).encode()}

    [problem] = tomllib.loads(import_files("export", files, LIMITS).quiz_file)["problems"]
    written = problem["questions"][0]["params"]
    assert list(written["cases"][0]["params"]) == [*params, "form"]
