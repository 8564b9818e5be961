"""What the pages say, with no database or browser."""

import pytest

from grader.classroom.quizzes.dealing import deal
from grader.limits import DEFAULT_LIMITS
from tasks.course.policy.gradebook import Delivery
from tasks.course.tables import Member
from tasks.course.views.listing import Listing, Order, listed
from tasks.course.views.readings import Readings, pasted
from tasks.course.views.roll import Entry, folded
from tasks.course.views.typing_help import help_for
from tests.grader.classroom.helpers import question_file


def readings_for(answer, **params):
    quiz = question_file(answer, **params)
    return Readings(quiz, {}, advises=True), quiz.questions[0].id


def help_with(quiz, text):
    [dealt] = deal(quiz, "seed", DEFAULT_LIMITS).paper.questions
    return help_for(quiz.questions[0], dealt.wants, text)


def test_each_cell_adds_the_tips_for_its_kind_and_its_parameters():
    own = [{}, {}, {"physical_quantity": True}]
    quiz = question_file(["{1, 2}", "y = x", "3*m"], cell_params=own)
    meanings = {tip.meaning for tip in help_with(quiz, "").tips}
    assert meanings >= {"A set", "An equation has both its sides", "Give the unit after the number"}


@pytest.mark.parametrize("is_strict", [True, False])
@pytest.mark.parametrize(
    ("answer", "params"),
    [
        ("x + 1", {}),
        ("x + 1", {"is_latex": True}),
        ("3*m/s", {"physical_quantity": True}),
        ("{1, 2}", {}),
        ("{(1, 2), (3, 4)}", {}),
        ("y = x", {}),
        ("x < 2", {}),
        ("1 + I", {"complexNumbers": True}),
    ],
)
def test_every_typing_tip_can_be_read(answer, params, is_strict):
    readings, question = readings_for(answer, strict_syntax=is_strict, **params)
    tips = help_with(readings.quiz, "").tips
    assert tips
    assert [tip for tip in tips if not readings.of(question, 0, tip.example).math] == []


def test_the_keys_come_from_the_text_and_never_from_the_answer():
    quiz = question_file("theta + q", strict_syntax=False)
    keys = help_with(quiz, "<mi>x</mi><mi>θ</mi><mi>sin</mi>").keys
    assert "".join(key.label for key in keys) == "^/×()√θx"


def test_a_set_with_no_braces_is_not_called_unreadable():
    readings, question = readings_for("{7, 9, 11}", strict_syntax=False)
    assert not readings.of(question, 0, "7,9,11").is_unreadable
    assert readings.of(question, 0, "7,9,(").is_unreadable


@pytest.mark.parametrize("text", ["[1; 2; 3]", "[[1], [2], [3]]"])
def test_a_pasted_column_stays_a_column(text):
    assert pasted(text) == [["1"], ["2"], ["3"]]


def test_pasted_latex_is_put_in_the_questions_own_language():
    text = r"\begin{bmatrix} -\frac{1}{3} & 2x \\ e^{t} & \sqrt{2} \end{bmatrix}"
    assert pasted(text, wants_plain=True) == [["-1/3", "2x"], ["e**t", "sqrt(2)"]]
    assert pasted(text)[0] == [r"-\frac{1}{3}", "2x"]


def entries(**deliveries):
    return [
        Entry(Member(name=name, email=""), work=k, delivery=deliveries[name])
        for k, name in enumerate(sorted(deliveries, key=folded))
    ]


@pytest.mark.parametrize(
    ("listing", "names"),
    [
        (Listing(), "Álvaro bea Łucja Zoe"),
        (Listing(is_reversed=True), "Zoe Łucja bea Álvaro"),
        (Listing(search="ALV"), "Álvaro"),
        (Listing(order=Order.GRADEBOOK), "Zoe bea Álvaro Łucja"),
        (Listing(search="luc", page=9), "Łucja"),
    ],
)
def test_the_class_is_sorted_and_searched(listing, names):
    sent = Delivery.DELIVERED
    found = listed(
        entries(Zoe=Delivery.FAILED, Łucja=sent, bea=Delivery.HELD, Álvaro=sent), listing
    )
    assert " ".join(row.name for row in found.rows) == names
