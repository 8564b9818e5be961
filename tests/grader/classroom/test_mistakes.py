"""The formulas behind wrong responses, when each student has their own numbers."""

import random

import pytest

from grader.classroom.mistakes import search
from grader.classroom.mistakes.wrongs import Wrong
from grader.classroom.quizzes.testing import reply_to
from grader.limits import DEFAULT_LIMITS

RELAXED = {"strict_syntax": False, "elementary_functions": True, "full_language": True}


@pytest.fixture(autouse=True)
def no_clock(monkeypatch):
    """What is found must not depend on the machine, so each step tries a number of things."""

    def for_a_while(_):
        tries = iter(range(2500))
        return lambda: next(tries, None) is not None

    monkeypatch.setattr(search, "_for", for_a_while)
    monkeypatch.setattr(search, "_SEARCHING_SECONDS", 10**6)


def wrongs(answer, responses, params, seed=1):
    chance = random.Random(seed)
    for respond in responses:
        numbers = dict(zip("abc", chance.sample(range(2, 30), 3), strict=True))
        own = RELAXED | params | {"variables": numbers | params.get("variables", {})}
        yield {"answer": answer, "response": respond(**numbers), "params": own}


def found(answer, responses, **params):
    listed = [Wrong(request, 1) for request in wrongs(answer, responses, params)]
    payload, state = search.as_payload(listed, 100, True), search.Search()
    while not state.is_done:
        state = search.Search.of(search.advanced(payload, state, DEFAULT_LIMITS).as_bytes())
    return state.found


@pytest.mark.parametrize(
    ("answer", "params", "mistake", "words"),
    [
        ("diff(sin(a*x^b), x)", {}, "cos({a}x^{b})", "derivative of the inside"),
        ("integrate(cos(a*x), x)", {"antiderivative": "x"}, "sin({a}x) + C", "did not divide"),
        ("inverse(A)", {"variables": {"A": "[[1, a], [0, 1]]"}}, "[1, 0; -{a}, 1]", "transposed"),
        ("[a*b, b + c]", {}, "[{a}*{b}, {b} - {c}]", "wrong sign for `c`"),
        ("f(2)", {"variables": {"f(t)": "a*t^3 + b"}}, "6*{a} + {b}", "exponent"),
        ("y = a*x - b", {}, "y = {a}x + {b}", "wrong sign for `b`"),
        ("{a, -b}", {}, "{{{b}, -{a}}}", "swapped `a` and `b`"),
        ("x < b/a", {}, "x > {b}/{a}", "wrong way round"),
        ("[a, b]", {"match": "scalar_multiple"}, "[2*{b}, 2*{a}]", "swapped"),
        ("a*b^2/2 kJ", {"physical_quantity": True}, "{a}*{b}^2*1000 J", "did not divide by `2`"),
        ("median([a, b, 40])*c", {}, "max({a}, {b})", "left out the factor `c`"),
        ("a*b", {}, "{a}*{c}", "`c` in place of `b`"),
        ("a + b", {}, "{a}^2*{c} - {b}*{c}", ""),
        ("a*x^2 + b*x + c", {}, "({a}*{b} - {c})x^2 + {c}^2", ""),
        ("b", {"choices": ["a", "b", "a + b"]}, "{a} + {b}", "chose `a + b`"),
    ],
)
def test_a_shared_mistake_becomes_a_case_for_other_numbers(answer, params, mistake, words):
    [only] = found(answer, [mistake.format] * 9, **params)
    assert (only.students, len(only.examples)) == (9, 3) and words in only.words
    cases = [{"answer": only.answer, "feedback": "No."}]
    for request in wrongs(answer, [mistake.format] * 3, params | {"cases": cases}, seed=2):
        assert reply_to(request, DEFAULT_LIMITS)["result"]["matched_case"] == 0


def test_rounded_responses_count_and_the_commonest_comes_first():
    def rounded(formula):
        return lambda a, b, c: f"{formula(a, b):.3g}"

    responses = [rounded(lambda a, b: a / b)] * 7 + [rounded(lambda a, b: (b / a) ** 0.5)] * 11
    assert [each.students for each in found("sqrt(a/b)", responses, rtol=0.006)] == [11, 7]


def test_slips_alone_are_no_mistake():
    chance = random.Random(3)

    def slip(a, b, c):
        return a * b + c + chance.choice([-1, 1]) * chance.randint(1, 25)

    assert found("a*b + c", [slip] * 30) == []


def test_what_a_case_already_covers_is_not_suggested():
    responses = ["{a}*{b} - {c}".format] * 6 + ["{a}*{b}".format] * 5
    [only] = found("a*b + c", responses, cases=[{"answer": "a*b - c", "feedback": "Sign."}])
    assert only.note == "5 students left out the term `c`."


@pytest.mark.parametrize("answer", ['"north"', "a > 0 and b > 0", "solve(x^2 = a, x)", "a^(b^c)"])
def test_responses_that_are_no_numbers_find_nothing(answer):
    typed = ["", "(((", "north", "1/0", "10^10^10", "[1, 2]", "x = = 2", "{1, {2}}"]
    assert found(answer, [lambda a, b, c, text=text: text for text in typed]) == []


@pytest.mark.parametrize("seed", range(3))
def test_small_slips_in_a_set_are_no_mistake(seed):
    chance = random.Random(seed)

    def slip(a, b, c):
        return f"{{{a + chance.choice([-2, -1, 1, 2, 3])}, {chance.randint(-2, 2) - b}}}"

    assert found("{a, -b}", [slip] * 30) == []
