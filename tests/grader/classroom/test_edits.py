import pytest

from grader.classroom.regrade.edits import why_it_cannot_mark
from tests.grader.classroom.helpers import quiz_from

VARIABLES = "[variables]\na = {from = 1, to = 9}\nc = 3\n"
FIRST = '[[questions]]\ntext = "Double it."\nanswer = "2*a"\n'
SECOND = '[[questions]]\ntext = "Add c."\nanswer = "a + c"\n'
OLD = VARIABLES + FIRST + SECOND


@pytest.mark.parametrize(
    "new",
    [
        OLD.replace("2*a", "3*a"),
        OLD.replace("Double it.", "Add c."),
        OLD.replace("to = 9", "to = 5"),
        OLD.replace("c = 3", "c = 4"),
        VARIABLES + FIRST,
        OLD + FIRST,
        OLD.replace("c = 3", "c = 3\nk = {choose = [1, 2]}") + FIRST.replace("2*a", "k"),
    ],
)
def test_an_ordinary_edit_marks_earlier_work(new):
    assert why_it_cannot_mark(quiz_from(new), quiz_from(OLD)) == ""


@pytest.mark.parametrize(
    ("new", "why"),
    [
        (VARIABLES + SECOND, "is now called"),
        (VARIABLES + SECOND + FIRST, "is now called"),
        (OLD + 'name = "sum"', "is now called sum"),
        (OLD.replace("a + c", "a - c") + 'name = "sum"', "is now called sum"),
        (OLD.replace("\na =", "\nk =").replace("2*a", "2*k"), "needs k"),
        (OLD.replace("c = 3", "c = {choose = [3, 4]}"), "needs c"),
    ],
)
def test_moved_names_and_unseen_numbers_are_found(new, why):
    assert why in why_it_cannot_mark(quiz_from(new), quiz_from(OLD))
