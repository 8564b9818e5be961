import re

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import grader
from grader.classroom.quizzes.quiz import Problem, Variable
from grader.classroom.quizzes.text import as_markdown
from grader.classroom.text.html import as_html
from grader.limits import DEFAULT_LIMITS


def shown(text, **values):
    variables = {name: Variable(name, value) for name, value in values.items()}
    return as_markdown(text, Problem(variables=variables), {}, DEFAULT_LIMITS)


@pytest.mark.parametrize(
    ("text", "a", "b", "expected"),
    [
        ("{@a*x + b@}", 1, -3, "x - 3"),
        ("{@a@}x^{@a@} + {@b@}y - {@b@}", 1, -1, "x - y + 1"),
        (r"\int_0^{@a@} {@b@}\,dx", 1, "x + 1", r"\int_0^{1} \left(x + 1\right)\,dx"),
        (r"\left[x\right]_0^{@a@}", 1, 0, r"\left[x\right]_0^{1}"),
        (
            r"({@a@}, 2), {@a@}\,\mathrm{m}, {@a@}\text{ kg}",
            1,
            0,
            r"(1, 2), 1\,\mathrm{m}, 1\text{ kg}",
        ),
        (r"\begin{pmatrix}{@a@}\\{@b@}\end{pmatrix}", 1, -1, r"\begin{pmatrix}1\\-1\end{pmatrix}"),
        (r"3\cdot{@a@}", "x + 1", 0, r"3\cdot\left(x + 1\right)"),
        ("{@a@}{@b@}", 3, 4, r"3\cdot 4"),
        ("{@a@}{@b@}", 3, -4, r"3\left(-4\right)"),
        (r"\frac{@a@}{@b@} \sqrt[{@b@}]{@a@}", -3, 12, r"\frac{-3}{12} \sqrt[12]{-3}"),
        (r"\sin{@a@}x + \sin^2{@b@}", -2, "2*x", r"\sin-2x + \sin^2\left(2 x\right)"),
        (r"\frac{d}{dx}{@a@}", "2*x", 0, r"\frac{d}{dx}\left(2 x\right)"),
        (r"{@a@}^\circ \le{@b@}y", -30, 1, r"-30^\circ \le y"),
        (r"0.{@a@} \text{ of {@b@} kg}", 5, -2, r"0.5 \text{ of }{-2}\text{ kg}"),
        (r"|{@a@}| \pm {@b@}", "x + 1", -2, r"|x + 1| \pm \left(-2\right)"),
    ],
)
def test_a_value_in_its_place(text, a, b, expected):
    assert shown(f"${text}$", a=a, b=b) == f"${expected}$"


def test_values_among_words():
    assert shown("Add {@a@} to {@a@}{@b@}.", a=1, b=4) == r"Add $1$ to $1\cdot 4$."


def test_alignment_marks_and_stars_are_not_misread():
    assert "&amp;" not in as_html(r"$$\begin{aligned} a &= b \\ &= c \end{aligned}$$")
    assert as_html("2*x*y*3 and x**2*y**2, *so*") == "<p>2*x*y*3 and x**2*y**2, <em>so</em></p>\n"


# Each context is made as LaTeX and, with every part in brackets, as what it means.
atoms = st.sampled_from(["a", "b", "c"]).map(lambda name: (f"{{@{name}@}}", name))
atoms |= st.sampled_from([("y", "y"), (r"\pi ", "pi")])


def pairs(latex, meaning, *parts):
    return st.tuples(*parts).map(
        lambda chosen: tuple(
            pattern % tuple(part[side] for part in chosen)
            for side, pattern in enumerate((latex, meaning))
        )
    )


def sums_of(inner):
    values = atoms.filter(lambda atom: "@" in atom[0])
    bases = atoms | pairs("(%s)", "(%s)", inner) | pairs(r"\left(%s\right)", "(%s)", inner)
    factors = st.one_of(
        bases,
        values,
        pairs("%s^2", "(%s)^2", bases),
        pairs("%s^%s", "(%s)^(%s)", bases, values),
        pairs(r"\frac%s%s", "(%s)/(%s)", values, values),
        pairs(r"\frac{%s}{%s}", "(%s)/(%s)", inner, inner),
        pairs(r"\sqrt%s", "sqrt(%s)", values),
        pairs(r"\cos(%s)", "cos(%s)", inner),
    )
    terms = st.one_of(
        factors,
        pairs("2%s", "2*(%s)", values),
        pairs("%s2", "(%s)*2", values),
        pairs(r"\sin %s", "sin(%s)", values),
        *(pairs(f"%s{sign}%s", "(%s)*(%s)", factors, factors) for sign in ("", r"\,", r"\times ")),
        pairs("%s%s%s", "(%s)*(%s)*(%s)", values, values, factors),
        pairs("%s/%s", "(%s)/(%s)", factors, values),
    )
    return st.one_of(
        terms,
        pairs("-%s", "-(%s)", terms),
        pairs("%s + %s", "(%s)+(%s)", terms, terms),
        pairs("%s - %s", "(%s)-(%s)", terms, terms),
    )


VALUES = st.sampled_from(
    [
        "1",
        "-1",
        "0",
        "3",
        "-4",
        "12",
        "2.5",
        "1/2",
        "-2/3",
        "x",
        "-x",
        "2*x",
        "x^2",
        "x+1",
        "1-x",
        "-x-1",
    ]
)


@settings(max_examples=600)
@given(sums_of(sums_of(atoms)), VALUES, VALUES, VALUES)
def test_what_is_printed_reads_back_as_what_was_written(context, a, b, c):
    latex, meaning = context
    values = {"a": a, "b": b, "c": c}
    meant = re.sub(r"\b[abc]\b", lambda name: f"({values[name[0]]})", meaning)
    params = {"strict_syntax": False, "is_latex": True}
    try:
        result = grader.evaluate(shown(f"${latex}$", **values), meant, params)
    except grader.QuestionError:
        assume(False)  # It divides by zero.
    assert result["is_correct"] or result.get("needs_review"), shown(f"${latex}$", **values)
