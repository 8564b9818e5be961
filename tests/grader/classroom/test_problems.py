"""Quizzes of several problems, and the one schema that declares a file's keys."""

import pytest

from grader.classroom.exports.lines import parts_of
from grader.classroom.quizzes.check import check
from grader.classroom.quizzes.draws import draw
from grader.classroom.quizzes.marks import Mark
from grader.errors import FileError, GraderError
from grader.limits import DEFAULT_LIMITS
from grader.syntax import jsonio
from tests.conftest import library_reply
from tests.grader.classroom.helpers import quiz_from

QUIZ = """
[params]
strict_syntax = false

[[problems]]
name = "double"
text = "Take {@a@}."
[problems.variables]
a = { from = 1, to = 900 }
[[problems.questions]]
name = "D"
answer = "2a"
[[problems.questions]]
name = "next"
answer = "2a + 1"
params.cases = [{ answer = "D + 1", mark = 1, feedback = "Follows." }]
[[problems.tests]]
variables = { a = 3 }
response = { D = "7", next = "8" }
points = 1

[[problems]]
name = "square"
require = ["a != b"]
[problems.variables]
a = { from = 1, to = 900 }
b = { choose = [1, 2] }
[[problems.questions]]
name = "next"
answer = "a^2 + b"
"""


def shares(response, variables):
    record = {"response": response, "variables": variables}
    parts = parts_of(record, quiz_from(QUIZ), (), DEFAULT_LIMITS)
    return {n: Mark.of(library_reply(jsonio.loads(p.request))).share for n, p in parts.items()}


def errors(source):
    return [f.message for f in check(quiz_from(source), DEFAULT_LIMITS) if f.severity == "error"]


def test_each_problem_has_its_own_variables_and_follow_through():
    response = {"D": "7", "double.next": "8", "square.next": "27"}
    found = shares(response, {"double.a": 3, "square.a": 5, "b": 2})
    assert found == {"double.D": 0, "double.next": 1, "square.next": 1}
    assert errors(QUIZ) == []
    assert "Problem double: Test 1" in errors(QUIZ.replace("points = 1", "points = 2"))[0]


@pytest.mark.parametrize(("response", "variables"), [({"next": "1"}, {}), ({}, {"a": 1})])
def test_a_short_name_that_two_problems_have_is_refused(response, variables):
    with pytest.raises(GraderError):
        shares(response, {"double.a": 3, "square.a": 5, "b": 2} | variables)


def test_a_problem_keeps_its_numbers_under_a_new_name():
    renamed = QUIZ.replace('name = "double"', 'name = "twice"\nid = "double"')
    before, after = (draw(quiz_from(each), 7, DEFAULT_LIMITS) for each in (QUIZ, renamed))
    assert before["double.a"] == after["twice.a"] != before["square.a"]


def test_an_id_is_by_default_the_full_name():
    quiz = quiz_from(QUIZ.replace('name = "D"', 'name = "D"\nid = "k7"'))
    assert [question.id for question in quiz.questions] == ["k7", "double.next", "square.next"]


def test_the_new_keys_mean_nothing_in_a_question_file():
    quiz = quiz_from('answer = "x"\nid = [1, 2]\nproblems = "See sheet 4"')
    assert quiz.is_single and quiz.questions[0].id == "Q1"


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ('name = "square"', 'name = "double"', "Problem double: `name` must be its own"),
        ('name = "square"', 'name = "a.b"', "dot"),
        ('name = "D"', 'name = "D"\nid = "square.next"', "`id` must be its own"),
        ("[params]", "[variables]\nk = 1\n[params]", "`variables` belongs in a problem"),
        ('answer = "2a"', 'anser = "2a"', "Problem double: Question D: .* Did you mean `answer`"),
        ("choose = [1, 2]", 'from = "a", to = 2', "Problem square: Variable b: `from` must be"),
    ],
)
def test_a_fault_names_its_place(old, new, cause):
    with pytest.raises(FileError, match=cause):
        quiz_from(QUIZ.replace(old, new))


@pytest.mark.parametrize(
    ("case", "count"), [("a*a", 0), ("1/(a - 2)", 0), ("a + a", 1), ("1/(a - a)", 1)]
)
def test_a_case_that_fails_only_by_chance_is_no_error(case, count):
    cases = f'params.cases = [{{ answer = "{case}", feedback = "" }}]'
    assert len(errors(f'answer = "2*a"\n{cases}\nvariables.a = {{ from = 1, to = 4 }}')) == count


def test_variables_that_grow_without_bound_are_an_error():
    squares = "".join(f'v{k + 1} = "v{k}*v{k}"\n' for k in range(40))
    assert "too large" in errors(f'answer = "v40"\n[variables]\nv0 = 3\n{squares}')[0]
