"""What a student who knows nothing would try, against every question in the examples."""

import re
from itertools import cycle

import pytest

from grader.classroom.quizzes.answers import answer_to, written_answer
from grader.classroom.quizzes.bundles import load_quiz
from grader.classroom.quizzes.draws import draw
from grader.classroom.quizzes.marks import Mark
from grader.classroom.quizzes.testing import reply_to
from grader.classroom.quizzes.text import as_markdown
from grader.language.values import cells_of
from grader.limits import DEFAULT_LIMITS as LIMITS
from grader.syntax.shapes import fill
from tests.rig import ROOT

FILLINGS = [
    *(
        [text]
        for text in ("0", "1", "-1", "oo", "1/0", "", "idk", "k", "C", "x", "t", "0 m", "1 J")
    ),
    *([text] for text in ("response", "answer", "A", "f(x)", "±1", "x=x", "0*k", "{}", "x>x")),
    list("abcdfghk"),
    ["k", "0"],
    ["0", "k"],
    ["k", "0", "0", "m"],
    ["C_1", "C_2"],
]


def questions():
    for path in sorted(ROOT.glob("examples/*.toml")):
        quiz = load_quiz(path, LIMITS)
        for question in (each for each in quiz.questions if each.answer is not None):
            yield pytest.param(quiz, question, id=f"{path.stem}-{question.name}")


def tries(quiz, question, numbers):
    shape = answer_to(quiz, question, numbers, LIMITS).shape
    problem = quiz.problem_of(question)
    shown = as_markdown(f"{problem.text} {question.text}", problem, numbers, LIMITS)
    yield from (fill(shape, cycle(filling)) for filling in FILLINGS)
    # The question typed back, and the teacher's formula with its variables' names.
    yield from re.findall(r"\$(.+?)\$", shown)
    if question.uses:
        yield question.answer


def mark(quiz, question, numbers, responses):
    return Mark.of(reply_to(quiz.request(question, numbers, responses), LIMITS))


@pytest.mark.parametrize("seed", [1, 2])
@pytest.mark.parametrize(("quiz", "question"), list(questions()))
def test_no_guess_is_right(quiz, question, seed):
    numbers = draw(quiz, seed, LIMITS)
    right = {each.name: written_answer(quiz, each, numbers, LIMITS) for each in quiz.questions}
    # A partial mark for one cell that happens to be 0 or 1 is the teacher's choice.
    guesses = (each for each in tries(quiz, question, numbers) if each != right[question.name])
    earned = [
        guess
        for guess in guesses
        if mark(quiz, question, numbers, right | {question.name: guess}).is_correct
    ]
    assert earned == []


@pytest.mark.parametrize(
    ("quiz", "question"), [each for each in questions() if each.values[1].follows]
)
def test_nonsense_is_never_followed_through(quiz, question):
    numbers = draw(quiz, 1, LIMITS)
    for name in question.follows:
        for earlier in tries(quiz, quiz.question(name), numbers):
            if all(re.fullmatch(r"-?1( J)?|[xt]", cell) for cell in cells_of(earlier)):
                continue  # That is an honest mistake, as far as anyone can tell.
            for guess in tries(quiz, question, numbers):
                responses = {name: earlier, question.name: guess}
                assert not mark(quiz, question, numbers, responses).is_correct, responses


@pytest.mark.parametrize(
    ("form", "asked", "answer"),
    [
        ("factored", "x^2 + {p}x - {a}x - {a}*{p}", "(x - {a})(x + {p})"),
        ("factored", "(x + {a})^2 - {p}^2", "(x + {a} - {p})(x + {a} + {p})"),
        ("factored", "e^(2x) - {a}^2", "(exp(x) - {a})(exp(x) + {a})"),
        ("expanded", "(x + {a})(x + {p})", "x^2 + {a}x + {p}x + {a}*{p}"),
        ("lowest_terms", "({a}*{p})/({a}*11)", "{p}/11"),
        ("lowest_terms", "sqrt({a}^2*{p})/{a}", "sqrt({p})"),
        ("single_fraction", "{a}/x + 1/{p}", "({a}*{p} + x)/({p}x)"),
        ("partial_fractions", "{a}/(x(x + {a}))", "1/x - 1/(x + {a})"),
        ("completed_square", "x^2 + 2*{a}x", "(x + {a})^2 - {a}^2"),
    ],
)
@pytest.mark.parametrize(
    "disguise", ["{}", "({})", "1({})", "({})/1", "({})^1", "-(-({}))", "({})+0", "2({})/2"]
)
def test_the_question_in_disguise_has_no_form(outcome, form, asked, answer, disguise):
    asked, answer = (text.format(a=3, p=7) for text in (asked, answer))
    assert outcome(disguise.format(asked), answer, form=form) == "wrong_form"
