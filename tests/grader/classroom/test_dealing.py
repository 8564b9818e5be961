import pytest

from grader.classroom.quizzes.dealing import deal
from grader.errors import FileError
from grader.limits import DEFAULT_LIMITS
from tests.grader.classroom.helpers import quiz_from

QUIZ = 'text = "Invert {@a@}."\nanswer = "7654/a"\n[variables]\na = { from = 0, to = 2 }\n'


def dealt(source, seed, earlier=None):
    return deal(quiz_from(source), str(seed), DEFAULT_LIMITS, earlier)


def test_a_draw_that_fails_is_replaced_and_reported():
    deals = [dealt(QUIZ, seed) for seed in range(20)]
    assert {each.numbers[""]["a"] for each in deals} == {1, 2}
    assert {fault[-14:] for each in deals for fault in each.faults} == {" (With a = 0.)"}
    assert all("7654" not in each.paper.model_dump_json() for each in deals)
    with pytest.raises(FileError, match="a = 0"):
        dealt(QUIZ.replace("to = 2", "to = 0"), 1)


def test_earlier_numbers_stay_only_where_they_are_still_allowed():
    wide = QUIZ.replace("from = 0, to = 2", "from = 5, to = 1000000000")
    assert dealt(wide, 1, {"": {"a": 7}}).numbers == {"": {"a": 7}}
    assert dealt(wide, 1, {"": {"a": 2}}).numbers == dealt(wide, 1).numbers
    assert dealt('require = "a != 7"\n' + wide, 1, {"": {"a": 7}}).numbers == dealt(wide, 1).numbers


def test_what_was_asked_depends_on_the_text_and_numbers_but_not_the_key():
    def asked(source, a):
        return dealt(source, 0, {"": {"a": a, "k": a}}).asked["Q1"]

    with_a_case = QUIZ + 'k = { from = 1, to = 2 }\n[[params.cases]]\nanswer = "k"\nfeedback = ""'
    assert asked(QUIZ, 1) == asked(QUIZ.replace("7654", "1"), 1) == asked(with_a_case, 1)
    assert asked(QUIZ, 2) != asked(QUIZ, 1) != asked(QUIZ.replace("Invert", "Halve"), 1)
