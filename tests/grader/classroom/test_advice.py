import pytest

import grader
from grader.cells import advice
from grader.classroom.quizzes.answers import answer_to
from grader.classroom.quizzes.bundles import load_quiz
from grader.classroom.quizzes.files import read_quiz
from grader.classroom.quizzes.letters import letters_of
from grader.classroom.quizzes.testing import reply_to
from grader.limits import DEFAULT_LIMITS as LIMITS
from grader.syntax.cell import Parsed

TEXT = "text = 'A mass $m$ at angle $\\theta$ has speed v.'\n"
RELAXED = "params.strict_syntax = false\n"
UNITS = 'answer = "3 m/s"\nparams.physical_quantity = true\n'


@pytest.fixture
def quiz_of(tmp_path):
    def load(source):
        (tmp_path / "q.toml").write_text(RELAXED + source)
        return load_quiz(tmp_path / "q.toml", LIMITS)

    return load


@pytest.mark.parametrize(
    ("source", "typed", "code"),
    [
        ('answer = "2*x"', "y = 5", "label"),
        ('answer = "2*x"\nparams.allow_label = true', "y = 5", None),
        ('answer = "y = 2*x"', "y = 5", None),
        (UNITS, "v_max = 7 m/s", "label"),
        (UNITS, "7", "missing_unit"),
        # That the unit or the value is wrong is not to be given away.
        (UNITS, "7 kg", None),
        ('answer = "1/2"\nparams.form = "exact"', "0.7", "no_decimals"),
        ('answer = "2*x"\nparams.forbidden = "diff"', "diff(x^3, x)", "forbidden"),
        (f'{TEXT}answer = "m*v"', "M v", "unexpected_symbol"),
        (f'{TEXT}answer = "(0, 2]"', "0 < t < 1", None),
        ("text = 'It goes 2 m in 1 s. How fast?'\nanswer = 2", "7m/s", "unexpected_symbol"),
        # Nor which of the problem's letters the answer uses.
        (f'{TEXT}answer = "m"', "v sin(θ) e^m", None),
        (f'{TEXT}answer = "m*g"', "m h", None),
        ('answer = "m*g"', "M g", None),
        (f'{TEXT}answer = "m"\nparams.antiderivative = "m"', "m + C", None),
    ],
)
def test_advice_before_submitting(quiz_of, source, typed, code):
    quiz = quiz_of(source)
    [cell] = answer_to(quiz, quiz.questions[0], {}, LIMITS).cells
    remark = advice.on_label(typed, cell)
    if not remark and isinstance(parsed := cell.reader.parsed(typed), Parsed):
        remark = advice.on_writing(parsed, cell, letters_of(quiz, quiz.problems[0], {}, LIMITS))
    assert (remark and remark.code) == code


@pytest.mark.parametrize(
    ("table", "is_correct"),
    [("[[questions]]", False), ("[[problems]]\n[[problems.questions]]", True)],
)
def test_labels_are_allowed_in_a_file_with_problems(quiz_of, table, is_correct):
    quiz = quiz_of(f'{table}\nanswer = "2"')
    [question] = quiz.questions
    reply = reply_to(quiz.request(question, {}, {question.name: "y = 2"}), LIMITS)
    assert reply["result"]["is_correct"] is is_correct


@pytest.mark.parametrize(
    ("response", "answer", "params", "score"),
    [
        ("3", "3 kN", {"physical_quantity": True, "unit_mark": 0.5}, 0.5),
        ("3000", "3 kN", {"physical_quantity": True, "unit_mark": 0.5}, 0),
        ("3 kg", "3 kN", {"physical_quantity": True, "unit_mark": 0.5}, 0),
        ("x**2", "x**2", {"antiderivative": "x", "needs_constant": True, "form_mark": 0.75}, 0.75),
        ("0.00 kJ", "3.456 J", {"physical_quantity": True, "decimal_places": 2, "form_mark": 1}, 0),
    ],
)
def test_part_marks(response, answer, params, score):
    assert grader.evaluate(response, answer, params)["score"] == score


@pytest.mark.parametrize("letter", "ij")
def test_a_reading_shows_the_imaginary_letter_that_was_typed(letter):
    shown = grader.preview(f"1+3*{letter}", {"complexNumbers": True})["preview"]["latex"]
    assert shown == rf"1 + 3 \mathrm{{{letter}}}"


def test_a_shape_error_mentions_decimal_commas_only_where_they_explain_it():
    for response, is_mentioned in (("[1,5; 2,5]", True), ("(1,5, 2)", True), ("[1,2,3]", False)):
        with pytest.raises(grader.ResponseError) as error:
            grader.evaluate(response, ["3/2", "2"])
        assert ("write a point" in error.value.message) is is_mentioned


@pytest.mark.parametrize(("response", "answer"), [("x=2 or x=3", "{2, -3}"), ("0<x<2", "(0, 2]")])
def test_a_wrong_set_is_not_blamed_on_the_students_unknown(response, answer):
    assert "feedback" not in grader.evaluate(response, answer)


def test_a_plots_drawing_adds_no_letters():
    source = """[[problems]]
name = "area"
text = 'Give $y$. {@plot(x^2, x, 0, 1, "Its curve in x")@}'
questions = [{ name = "A", answer = "x**2" }]
"""
    quiz = read_quiz(source, LIMITS, "Quiz")
    assert letters_of(quiz, quiz.problems[0], {}, LIMITS) == set("einxy")
