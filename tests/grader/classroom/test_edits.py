"""What an edit makes of a question, and which published question a file's is."""

import pytest

from grader.classroom.quizzes.documents import Document
from grader.classroom.quizzes.identities import give_ids, known_in
from grader.classroom.regrade.differences import differences
from grader.classroom.regrade.edits import edit_of
from grader.limits import DEFAULT_LIMITS
from tests.grader.classroom.helpers import quiz_from

TOP = """[params]
strict_syntax = false
[variables]
a = { from = 1, to = 9 }
c = 3
hidden = "a + c"
"""
FIRST = '[[questions]]\nname = "f"\ntext = "Let $f(x) = {@c@} x^2$. Find $f(1)$."\nanswer = "c"\n'
SECOND = '[[questions]]\nname = "s"\ntext = "Add 3 to {@a@}."\nanswer = "hidden"\n'
THIRD = '[[questions]]\nname = "t"\ntext = "Find $f(2)$."\nanswer = "12"\n'
OLD = TOP + FIRST + SECOND + THIRD


def edits(new):
    before, after = quiz_from(OLD), quiz_from(new)
    return " ".join(edit_of(name, before, after, DEFAULT_LIMITS).name.lower() for name in "fst")


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ('"12"', '"4c"', "same same same"),
        ('"a + c"', '"a + 3"', "same same same"),
        ("to = 9", "to = 5", "same same same"),
        ('name = "s"', 'name = "sum"\nid = "s"', "same same same"),
        (FIRST + SECOND, SECOND + FIRST, "same same same"),
        ("Add 3", "Add 4", "same reworded same"),
        ("x^2", "x^3", "reworded same reworded"),
        ("c = 3", "c = 5", "changed changed changed"),
        ("c = 3", "c = { choose = [3, 4] }", "changed changed changed"),
        ("a = { from = 1, to = 9 }", "a = 2", "same changed same"),
        ('hidden = "a + c"', 'hidden = "a + k"\nk = { choose = [1, 2] }', "same changed same"),
        ('"12"', '["12", "0"]', "same same changed"),
        ('"12"', '"12"\nparams.strict_syntax = true', "same same changed"),
        (SECOND, "", "same removed same"),
    ],
)
def test_what_an_edit_makes_of_each_question(old, new, expected):
    assert old in OLD and edits(OLD.replace(old, new)) == expected


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("c = 3", "c = 3 # three", []),
        ('"12"', '"13"\npoints = 2', ["Question 3: the answer and the points changed"]),
        ("c = 3", "c = 5", ["The quiz: the variables changed"]),
        (
            FIRST + SECOND,
            SECOND + FIRST,
            ["The order changed: what was Question 2 is now Question 1"],
        ),
        (SECOND, "", ["What was Question 2 was removed"]),
    ],
)
def test_an_edit_is_told_in_words(old, new, expected):
    assert differences(quiz_from(OLD), quiz_from(OLD.replace(old, new))) == expected


def ids(source, *published, new_names=()):
    document = Document(source)
    history = [known_in(quiz_from(each)) for each in reversed(published)]
    doubts = give_ids(document, quiz_from(source), history, new_names)
    return [each.id for each in quiz_from(document.text()).questions], [d.name for d in doubts]


def unnamed(*numbers):
    return "".join(f'[[questions]]\ntext = "Say {n}"\nanswer = "{n}"\n' for n in numbers)


def test_a_question_is_followed_when_it_is_renamed_or_moved():
    assert ids(OLD.replace('name = "s"', 'name = "sum"'), OLD) == (["f", "s", "t"], [])
    assert ids(unnamed(3, 2), unnamed(1, 2, 3)) == (["Q3", "Q2"], [])
    assert ids(unnamed(1, 2), unnamed(1, 2), unnamed(1)) == (["Q1", "Q2"], [])


def test_the_teacher_is_asked_when_a_name_stands_for_other_text():
    assert ids(unnamed(1, 7), unnamed(1, 2)) == (["Q1", "Q2"], ["Q2"])
    assert ids(unnamed(1, 7), unnamed(1, 2), new_names=["Q2"]) == (["Q1", "Q2-2"], [])
    assert ids(unnamed(1, 7), unnamed(1, 2), unnamed(1)) == (["Q1", "Q2-2"], [])


def test_a_renamed_problem_keeps_its_id():
    source = '[[problems]]\nname = "one"\n[[problems.questions]]\ntext = "Say 1"\nanswer = "1"\n'
    document = Document(renamed := source.replace('"one"', '"uno"'))
    give_ids(document, quiz_from(renamed), [known_in(quiz_from(source))])
    quiz = quiz_from(document.text())
    assert (quiz.problems[0].id, quiz.questions[0].id) == ("one", "one.Q1")
