import pytest

from grader.classroom.quizzes.bundles import load_quiz
from grader.classroom.quizzes.check import check
from grader.errors import FileError
from grader.limits import DEFAULT_LIMITS
from tests.rig import ROOT, grader

RELAXED = "[params]\nstrict_syntax = false\nelementary_functions = true\n"
UNITS = "params.physical_quantity = true"
CASE = '[[params.cases]]\nfeedback = "No."\n'


def findings(tmp_path, text):
    (tmp_path / "q.toml").write_text(text)
    found = check(load_quiz(tmp_path / "q.toml", DEFAULT_LIMITS), DEFAULT_LIMITS)
    return "\n".join(f"{finding.severity}: {finding.message}" for finding in found)


def test_the_examples_pass():
    # The sheets' tests are right but untidy responses.
    sheets = ROOT.glob("tests/data/sheets/*.toml")
    run = grader("check", "--strict", *ROOT.glob("examples/*.toml"), *sheets)
    assert run.returncode == 0, run.stdout
    assert "x^2  is read as  x**2" in run.stdout
    assert "where m is meter, s is second" in run.stdout


@pytest.mark.parametrize(
    ("text", "finding"),
    [
        ('answer = ["x", "2x"]', "error: The answer cannot be used. Entry 2"),
        (f'answer = "x"\n{CASE}answer = "("', "error: Case 0: The answer cannot be used"),
        (f'answer = "x"\n{CASE}answer = "x+0"', "error: Case 0: it can never match"),
        (f'answer = "x"\n{CASE}answer = ["y"]', "error: Case 0: it can never match"),
        (
            f'answer = "x"\n{CASE}answer = "2*y"\n{CASE}answer = "y+y"',
            "error: Case 1: it duplicates case 0",
        ),
        (f'answer = "x"\n{CASE}answer = "y"\nmarks = 1', "Did you mean `mark`?"),
        ('answer = "x"\n[params]\nstrict_sintax = false', "Did you mean `strict_syntax`?"),
        (f'answer = "Vmax"\n{RELAXED}', "warning: `Vmax` is split"),
        (f'answer = "trace(B)"\n{RELAXED}', "warning: `trace` is split"),
        (
            '[[questions]]\nname = "B"\nanswer = "1"\n[[questions]]\nanswer = "2*B"',
            "warning: `B` is only a symbol",
        ),
        (f'answer = "E*A"\n{RELAXED}', "warning: `E` is read as Euler's number"),
        ('answer = "sqrt(g/2)"', "warning: `g` is inside a root"),
        ('answer = "g**0.5"', "warning: `g` is inside a root"),
        ('answer = "log(Abs(x))"', "warning: `x` is inside a modulus"),
        (
            'answer = "x"\n[[tests]]\nresponse = "y"\nis_correct = true',
            "error: Test 1: `is_correct` is false",
        ),
        ('answer = "x"\n[[tests]]\nresponse = "y"', "expects nothing"),
        (f'answer = "5*t m/s"\n{UNITS}', "`t` was read as a unit"),
        (f'answer = "9.81*sin(35°) m/s^2"\n{UNITS}', "warning: No decimal equals"),
        (f'answer = "9.81 ms^-2"\n{UNITS}', "one unit, the millisecond"),
        ('answer = "9.81/7"', "warning: No decimal equals"),
        ('answer = "63.4°"', "Set `angle"),
        ('answer = "cos(sqrt(10)*t)"\nparams.rtol = 0.01', "Give a range in `over`"),
        ('answer = "A*exp(x) + B*exp(-x)"', "use `constants`"),
        ('answer = "x**2 + C"', "use `constants` or `antiderivative`"),
        ('answer = "A*x"\nparams.constants = ["A", "B"]', "`constants` names `B`"),
        ('answer = "3 + j4"\nparams.complexNumbers = true', "`j4` is read as one symbol"),
        ('answer = "2"\ntests = [{response = "y=2", is_correct = true}]', "Set `allow_label`"),
    ],
)
def test_a_broken_question_is_caught(tmp_path, text, finding):
    assert finding in findings(tmp_path, text)


@pytest.mark.parametrize(
    "text",
    [
        'answer = "sqrt(2)/3"',
        f'answer = "9.81/4 m"\n{UNITS}',
        'answer = "A*x + B*y"',
        'answer = "cos(2.5*t)/3"\nparams.rtol = 0.01',
    ],
)
def test_a_sound_question_gets_no_advice(tmp_path, text):
    assert findings(tmp_path, text) == ""


def test_a_looser_case_can_match(tmp_path):
    assert not findings(tmp_path, f'answer = "pi"\n{CASE}answer = "pi"\nparams.rtol = 0.01')
    assert not findings(tmp_path, f'answer = "3"\n[params]\natol = 1\n{CASE}answer = "4"')


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('answer = "x"\nstrict_syntax = false', "belongs under `params`"),
        ('[params]\nanswer = "x"', "above"),
        (f'answer = "x"\n{CASE}answer = "y"\npartial_credit = true', "inside a case"),
        ('anser = "x"', "Did you mean `answer`"),
        ('answer = "x"\npoints = -1', "positive"),
        ("answer = [x]", "line 1"),
    ],
)
def test_a_broken_file_is_refused(tmp_path, text, cause):
    with pytest.raises(FileError, match=cause):
        findings(tmp_path, text)


def test_a_fault_in_shared_parameters_is_reported_once(tmp_path):
    found = findings(
        tmp_path,
        'text = "{@a@}"\nrequire = ["a > 2"]\nparams.rtol = "some"\n'
        "variables.a = { from = 2, to = 9 }\n"
        '[[questions]]\nanswer = "a"\n[[questions]]\nanswer = "2*a"',
    )
    assert found == "error: The parameter `rtol` must be a number that is not negative."


@pytest.mark.parametrize(("formula", "warns"), [("9.8*t m/s", True), ("t*(9.8 m/s^2)", False)])
def test_follow_through_must_give_the_answer_from_the_right_one(tmp_path, formula, warns):
    first = '[[questions]]\ntext = "When?"\nname = "t"\nanswer = "2 s"\n'
    second = f'[[questions]]\ntext = "So?"\nanswer = "19.6 m/s"\nfollow_through = "{formula}"'
    found = findings(tmp_path, f"{UNITS}\nparams.strict_syntax = false\n{first}{second}")
    assert ("does not give this answer" in found) == warns


def test_zeros_that_earn_a_share_and_a_pool_of_one_are_pointed_out(tmp_path):
    found = findings(
        tmp_path,
        '[[problems]]\npool = "one"\n[[problems.questions]]\nanswer = [1, -1]\n'
        '[problems.questions.params]\nmatch = "properties"\npartial_credit = true\n'
        'properties = ["dot([1, 1], response) = 0", "response != 0"]',
    )
    assert "zeros earns 50%" in found and "No other problem is in the pool `one`" in found
