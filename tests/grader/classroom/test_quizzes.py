"""The example quizzes, against responses worked out in SymPy, and what a quiz file may hold."""

import pytest
import sympy
from sympy import Matrix, Rational, cos, exp, sin
from sympy.abc import t, x, y

from grader.classroom.quizzes.bundles import load_quiz
from grader.classroom.quizzes.check import check
from grader.classroom.quizzes.draws import draw
from grader.classroom.quizzes.files import read_quiz
from grader.classroom.quizzes.marks import Mark
from grader.classroom.quizzes.text import as_markdown
from grader.classroom.text.html import as_html
from grader.errors import FileError
from grader.limits import DEFAULT_LIMITS
from tests.conftest import library_reply
from tests.grader.classroom.helpers import quiz_from
from tests.rig import ROOT

SEEDS = pytest.mark.parametrize("seed", range(3))


def typed(value):
    if isinstance(value, Matrix):
        value = list(value) if value.cols == 1 else value.tolist()
    return list(map(typed, value)) if isinstance(value, list) else str(value)


def example(name, seed):
    """A student's numbers, and a function that gives the shares that responses earn."""
    quiz = load_quiz(ROOT / f"examples/{name}.toml", DEFAULT_LIMITS)
    numbers = draw(quiz, seed, DEFAULT_LIMITS)

    def shares(**responses):
        texts = {name: typed(value) for name, value in responses.items()}
        requests = (quiz.request(quiz.question(name), numbers, texts) for name in texts)
        return [Mark.of(library_reply(request)).share for request in requests]

    return [sympy.Integer(numbers[name]) for name in sorted(numbers)], shares


@SEEDS
def test_diagonalisation(seed):
    (a, b), shares = example("diagonalisation", seed)
    p, d = Matrix([[a, b], [b, a]]).diagonalize()
    swap = Matrix([[0, 3], [sympy.sqrt(2), 0]])
    assert shares(P=p, D=d) == [1, 1]
    assert shares(P=p * swap, D=swap.inv() * d * swap) == [1, 1]
    assert shares(P=p * swap, D=d) == [1, 0]
    assert shares(P=sympy.zeros(2), D=d) == [0, 0]
    assert shares(P=Matrix([[1, 2], [1, 1]])) == [0]


@SEEDS
def test_lu(seed):
    (a, d, k), shares = example("lu", seed)
    lower, upper, _ = Matrix([[a, 1], [k * a, k + d]]).LUdecomposition()
    scale = sympy.diag(3, -2)
    assert shares(LU=[lower, upper]) == shares(LU=[lower * scale, scale.inv() * upper]) == [1]
    assert shares(LU=[lower * upper, sympy.eye(2)]) == [0]
    assert shares(LU=[lower, 2 * upper]) == [pytest.approx(1 / 6)]


@SEEDS
def test_linear_system(seed):
    (a, b), shares = example("linear-system", seed)
    general, (free,) = Matrix([[1, 0, a], [1, 1, a - b]]).gauss_jordan_solve(Matrix([3, 5]))
    assert [shares(solution=general.subs(free, s))[0] for s in (t, 2 - 7 * t)] == [1, 1]
    assert [shares(solution=general.subs(free, s))[0] for s in (1, t**2)] == [0, 0]
    assert shares(solution=general.subs(free, t) + Matrix([1, 0, 0])) == [0]


@SEEDS
def test_ode_system(seed):
    (w,), shares = example("ode-system", seed)
    flow = (Matrix([[0, 1], [-(w**2), 0]]) * t).exp().applyfunc(lambda f: f.rewrite(cos).expand())
    assert shares(F=flow, motion=flow[:, 0]) == [1, 1]
    assert shares(F=flow.subs(t, t + 1) * Matrix([[1, 2], [3, 4]])) == [1]
    assert shares(F=flow * sympy.ones(2), motion=flow[:, 1]) == [0, 0]
    assert shares(F=flow * exp(t)) == [0]


@SEEDS
def test_follow_through(seed):
    (a, b), shares = example("jacobian-quiz", seed)
    right = Matrix([x**a * y, b * y + cos(x)]).jacobian([x, y])
    slip = right.subs(sin(x), -sin(x))
    assert shares(J=right, D=right.det()) == [1, 1]
    assert shares(J=slip, D=slip.det()) == shares(J=slip, D=right.det()) == [0.75, 1]
    assert shares(J=right, D=slip.det()) == [1, 0]
    assert shares(D=slip.det()) == [0]
    assert shares(J=[[f"diff(x^{a}*y, x)", x**a], [-sin(x), b]]) == [0.75]


@SEEDS
def test_mechanics(seed):
    (mass, p, q), shares = example("forces", seed)
    joules = Rational(1, 2) * mass * (2 * Matrix([p, q]) / mass).norm() ** 2
    right = [f"{100 * p / mass} cm/s^2", f"{float(-q / mass)} N/kg"]
    assert shares(acceleration=right, energy=f"{float(joules / 1000)} kJ") == [1, 1]
    assert shares(acceleration=[right[0], f"{-q / mass} m/s"], energy=f"{joules} N") == [0.5, 0]


def test_text_shows_values_tidily_and_stays_text():
    quiz = quiz_from('[variables]\na = 1\nb = -3\n[[questions]]\nname = "q"\nanswer = "a"')
    [problem] = quiz.problems
    text = as_markdown("${@a*x^a + b@}$ <script>x</script>", problem, {}, DEFAULT_LIMITS)
    assert "$x - 3$" in text
    spaced = as_markdown(r"$(0,\ {@b@}) \le {@a@}x \le{@a@}y$", problem, {}, DEFAULT_LIMITS)
    assert spaced == r"$(0,\ -3) \le x \le y$"
    assert "<math" in as_html(text) and "<script" not in as_html(text)
    assert "<script" not in as_html(r"$\text{<script>alert(1)</script>}$")
    assert "javascript:" not in as_html(r"$\href{javascript:alert(1)}{x}$")


@pytest.mark.parametrize(
    ("top", "answer", "cause"),
    [
        ('[variables]\na = "b"\nb = "a"', "a", "a.*b"),
        ('[variables]\nA = "[[1, 2], [2, 4]]"', "inverse(A)", "Question q.*`answer`"),
        ('[variables]\nA = "[[1, 2]]"', "A*A", "Question q.*`answer`"),
        ('require = ["a > 5"]\n[variables]\na = {from = 1, to = 3}', "a", "require"),
        ("[variables]\na = {from = 0, to = 3}", "1/a", "a = 0"),
    ],
)
def test_a_broken_quiz_names_its_cause(top, answer, cause):
    with pytest.raises(FileError, match=cause):
        quiz = quiz_from(f'{top}\n[[questions]]\nname = "q"\nanswer = "{answer}"')
        errors = [f for f in check(quiz, DEFAULT_LIMITS) if f.severity == "error"]
        raise FileError("; ".join(f"Question {f.question}, `{f.key}`: {f.message}" for f in errors))


def test_a_question_files_old_note_is_not_taken_for_a_rule():
    noted, ruled = (
        read_quiz(f'answer = "x"\ntime_limit = {each}', DEFAULT_LIMITS, "Quiz")
        for each in ('"a while"', 20)
    )
    assert (noted.rules.time_limit, ruled.rules.time_limit) == (0, 20)
