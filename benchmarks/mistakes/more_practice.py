"""More practice questions for finding mistakes: the questions and mistakes are model-written."""

from sympy import Matrix, binomial, cos, erf, exp, eye, factorial, ff, log, pi, sqrt

from benchmarks.mistakes.classes import NONZERO, SMALL, Question, square, x, y


def over(top, bottom):
    return [entry / bottom for entry in top]


def below(z):
    return (1 + erf(z / sqrt(2))) / 2


def side(v, k, angle):
    return v.a**2 + v.b**2 + k * v.a * v.b * cos(angle)


def gap(v):
    return (v.a - v.d) ** 2


def block(v):
    return Matrix([[v.a, v.b, 0], [0, v.c, v.d], [v.p, 0, v.q]])


def moment(v, n):
    return (v.p * v.a**n + v.q * v.b**n + (10 - v.p - v.q) * v.c**n) / 10


QUESTIONS = [
    Question(
        "fraction-difference",
        {"a": range(1, 10), "b": [5, 7, 11], "c": SMALL, "d": [4, 8, 9]},
        "a/b - c/d",
        lambda v: v.a / v.b - v.c / v.d,
        {
            "tops and bottoms subtracted": (0.10, lambda v: (v.a - v.c) / (v.b - v.d)),
            "tops not scaled": (0.08, lambda v: (v.a - v.c) / (v.b * v.d)),
            "scaled by own bottoms": (0.05, lambda v: (v.a * v.b - v.c * v.d) / (v.b * v.d)),
        },
    ),
    Question(
        "mixed-number-product",
        dict.fromkeys("mn", SMALL) | dict.fromkeys("bd", range(3, 9)),
        "(m*b + 1)*(n*d + 2)/(b*d)",
        lambda v: (v.m + 1 / v.b) * (v.n + 2 / v.d),
        {
            "wholes and parts separately": (0.15, lambda v: v.m * v.n + 2 / (v.b * v.d)),
            "whole added to the top": (0.05, lambda v: (v.m + 1) * (v.n + 2) / (v.b * v.d)),
            "cross multiplied": (0.04, lambda v: (v.m + 1 / v.b) / (v.n + 2 / v.d)),
        },
    ),
    Question(
        "index-laws",
        dict.fromkeys("amk", SMALL) | {"n": [3, 4]},
        "simplify((a*x^m)^n/x^k)",
        lambda v: v.a**v.n * x ** (v.m * v.n - v.k),
        {
            "coefficient not raised": (0.12, lambda v: v.a * x ** (v.m * v.n - v.k)),
            "coefficient times the power": (0.07, lambda v: v.a * v.n * x ** (v.m * v.n - v.k)),
            "powers added": (0.08, lambda v: v.a**v.n * x ** (v.m + v.n - v.k)),
            "not raised and powers added": (0.04, lambda v: v.a * x ** (v.m + v.n - v.k)),
        },
    ),
    Question(
        "exponential-equation",
        {"a": SMALL, "b": range(20, 90), "c": [1, 2, 3], "k": SMALL},
        "(ln(b)/ln(a) - c)/k",
        lambda v: (log(v.b) / log(v.a) - v.c) / v.k,
        {
            "log of the quotient": (0.11, lambda v: (log(v.b / v.a) - v.c) / v.k),
            "divided by the base": (0.05, lambda v: (v.b / v.a - v.c) / v.k),
            "divided before subtracting": (0.07, lambda v: log(v.b) / log(v.a) / v.k - v.c),
        },
        require=["b != a^(c + 1)", "b != a^c"],
        figures=3,
    ),
    Question(
        "log-equation",
        {"a": [2, 6, 7], "n": [3, 5], "k": range(2, 20)},
        "k/(a^n - 1)",
        lambda v: v.k / (v.a**v.n - 1),
        {
            "base times power": (0.08, lambda v: v.k / (v.a * v.n - 1)),
            "base and power swapped": (0.06, lambda v: v.k / (v.n**v.a - 1)),
            "logs just dropped": (0.07, lambda v: v.k / (v.n - 1)),
        },
    ),
    Question(
        "larger-root",
        {"a": SMALL, "b": range(11, 20), "c": [1, 2, 3, 4]},
        "max(list(solve(a*x^2 - b*x - c = 0, x)))",
        lambda v: (v.b + sqrt(v.b**2 + 4 * v.a * v.c)) / (2 * v.a),
        {
            "sign of b": (0.10, lambda v: (-v.b + sqrt(v.b**2 + 4 * v.a * v.c)) / (2 * v.a)),
            "sign of c": (0.09, lambda v: (v.b + sqrt(v.b**2 - 4 * v.a * v.c)) / (2 * v.a)),
            "only the root divided": (
                0.05,
                lambda v: v.b + sqrt(v.b**2 + 4 * v.a * v.c) / (2 * v.a),
            ),
            "both signs": (0.04, lambda v: (-v.b + sqrt(v.b**2 - 4 * v.a * v.c)) / (2 * v.a)),
        },
    ),
    Question(
        "squares-of-roots",
        dict.fromkeys("ab", SMALL) | {"c": [-7, -5, -4, -3, -2, -1]},
        "(b^2 - 2*a*c)/a^2",
        lambda v: (v.b / v.a) ** 2 - 2 * v.c / v.a,
        {
            "square of the sum": (0.09, lambda v: (v.b / v.a) ** 2),
            "treated as monic": (0.08, lambda v: v.b**2 - 2 * v.c),
            "sum and product swapped": (0.04, lambda v: (v.c / v.a) ** 2 + 2 * v.b / v.a),
        },
    ),
    Question(
        "simultaneous",
        dict.fromkeys("abcd", SMALL) | dict.fromkeys("pq", NONZERO),
        "solve([a*x + b*y = p, c*x + d*y = q], [x, y])",
        lambda v: list(square(v).inv() * Matrix([v.p, v.q])),
        {
            "right sides not scaled": (
                0.09,
                lambda v: over([v.p - v.q, v.q - v.p], square(v).det()),
            ),
            "coefficients by columns": (
                0.05,
                lambda v: list(square(v).T.inv() * Matrix([v.p, v.q])),
            ),
            "matrix not inverted": (0.04, lambda v: list(square(v) * Matrix([v.p, v.q]))),
        },
        require=["a*d != b*c"],
    ),
    Question(
        "cover-up",
        dict.fromkeys("pq", NONZERO) | dict.fromkeys("ab", SMALL),
        "partial_fractions((p*x + q)/((x - a)*(x + b)), x)",
        lambda v: ((v.p * v.a + v.q) / (x - v.a) + (v.p * v.b - v.q) / (x + v.b)) / (v.a + v.b),
        {
            "constants swapped": (
                0.09,
                lambda v: (
                    ((v.p * v.a + v.q) / (x + v.b) + (v.p * v.b - v.q) / (x - v.a)) / (v.a + v.b)
                ),
            ),
            "other bracket not evaluated": (
                0.07,
                lambda v: (v.p * v.a + v.q) / (x - v.a) + (v.q - v.p * v.b) / (x + v.b),
            ),
            "numerator's coefficients used": (0.04, lambda v: v.p / (x - v.a) + v.q / (x + v.b)),
        },
    ),
    Question(
        "inverse-function",
        dict.fromkeys("abc", SMALL),
        "(c*x + b)/(a - x)",
        lambda v: (v.c * x + v.b) / (v.a - x),
        {
            "reciprocal given": (0.10, lambda v: (x + v.c) / (v.a * x - v.b)),
            "x term moved with its sign": (0.07, lambda v: (v.c * x + v.b) / (v.a + x)),
            "bracket partly multiplied": (0.05, lambda v: (v.c + v.b) / (v.a - x)),
        },
    ),
    Question(
        "composition",
        dict.fromkeys("ac", SMALL) | dict.fromkeys("bd", NONZERO),
        "expand(subs(f, x, g))",
        lambda v: v.a * (v.c * x + v.d) ** 2 + v.b,
        {
            "wrong order": (0.13, lambda v: v.c * (v.a * x**2 + v.b) + v.d),
            "functions multiplied": (0.06, lambda v: (v.a * x**2 + v.b) * (v.c * x + v.d)),
            "no cross term": (0.07, lambda v: v.a * (v.c**2 * x**2 + v.d**2) + v.b),
        },
        derived={"f": "a*x^2 + b", "g": "c*x + d"},
    ),
    Question(
        "geometric-sum",
        {"a": range(2, 12), "r": [-3, -2, 3, 4], "n": range(5, 10)},
        "sum(a*r^(k - 1), k, 1, n)",
        lambda v: v.a * (v.r**v.n - 1) / (v.r - 1),
        {
            "one term short": (0.10, lambda v: v.a * (v.r ** (v.n - 1) - 1) / (v.r - 1)),
            "last term given": (0.06, lambda v: v.a * v.r ** (v.n - 1)),
            "sum to infinity": (0.04, lambda v: v.a / (1 - v.r)),
        },
    ),
    Question(
        "binomial-term",
        {"a": [2, 3, 4], "b": [-3, -2, 2, 5], "n": [5, 7, 8], "k": [2, 3]},
        "coeff((a*x + b)^n, x, k)",
        lambda v: binomial(v.n, v.k) * v.a**v.k * v.b ** (v.n - v.k),
        {
            "a not raised": (0.12, lambda v: binomial(v.n, v.k) * v.a * v.b ** (v.n - v.k)),
            "powers swapped": (0.07, lambda v: binomial(v.n, v.k) * v.b**v.k * v.a ** (v.n - v.k)),
            "only Pascal's triangle": (0.05, lambda v: binomial(v.n, v.k)),
        },
    ),
    Question(
        "cosine-rule",
        dict.fromkeys("ab", range(4, 16)) | {"t": range(25, 85)},
        "sqrt(a^2 + b^2 - 2*a*b*cos(t*pi/180))",
        lambda v: sqrt(side(v, -2, v.t * pi / 180)),
        {
            "calculator in radians": (0.08, lambda v: sqrt(side(v, -2, v.t))),
            "left to right": (0.07, lambda v: sqrt((v.a - v.b) ** 2 * cos(v.t * pi / 180))),
            "Pythagoras": (0.05, lambda v: sqrt(v.a**2 + v.b**2)),
            "plus and no root": (0.04, lambda v: side(v, 2, v.t * pi / 180)),
        },
        require=["a != b"],
        figures=3,
    ),
    Question(
        "cone-surface",
        {"r": range(3, 10), "h": range(4, 15)},
        "pi*r^2 + pi*r*s",
        lambda v: pi * v.r * (v.r + sqrt(v.r**2 + v.h**2)),
        {
            "height as the slant": (0.13, lambda v: pi * v.r * (v.r + v.h)),
            "base left out": (0.09, lambda v: pi * v.r * sqrt(v.r**2 + v.h**2)),
            "height as the slant, no base": (0.05, lambda v: pi * v.r * v.h),
            "volume given": (0.04, lambda v: pi * v.r**2 * v.h / 3),
        },
        derived={"s": "sqrt(r^2 + h^2)"},
    ),
    Question(
        "double-angle",
        {"a": range(1, 7), "c": range(7, 14)},
        "2*a*sqrt(c^2 - a^2)/c^2",
        lambda v: 2 * v.a * sqrt(v.c**2 - v.a**2) / v.c**2,
        {
            "sine doubled": (0.12, lambda v: 2 * v.a / v.c),
            "cosine as one minus sine": (0.05, lambda v: 2 * v.a / v.c * (1 - v.a / v.c)),
            "formula for the cosine": (0.06, lambda v: 1 - 2 * (v.a / v.c) ** 2),
        },
    ),
    Question(
        "tangent-to-cubic",
        {"a": SMALL, "b": NONZERO, "p": [-3, -2, 2, 3, 4]},
        "expand(subs(f, x, p) + m*(x - p))",
        lambda v: (3 * v.a * v.p**2 + v.b) * x - 2 * v.a * v.p**3,
        {
            "slope not evaluated": (
                0.08,
                lambda v: (3 * v.a * x**2 + v.b) * (x - v.p) + v.a * v.p**3 + v.b * v.p,
            ),
            "height as the intercept": (
                0.10,
                lambda v: (3 * v.a * v.p**2 + v.b) * x + v.a * v.p**3 + v.b * v.p,
            ),
            "normal given": (
                0.05,
                lambda v: (v.p - x) / (3 * v.a * v.p**2 + v.b) + v.a * v.p**3 + v.b * v.p,
            ),
        },
        derived={"f": "a*x^3 + b*x", "m": "subs(diff(f, x), x, p)"},
    ),
    Question(
        "second-derivative",
        {"a": SMALL, "k": NONZERO},
        "diff(a*exp(k*x^2), x, 2)",
        lambda v: v.a * (2 * v.k + 4 * v.k**2 * x**2) * exp(v.k * x**2),
        {
            "no product rule": (0.14, lambda v: 4 * v.a * v.k**2 * x**2 * exp(v.k * x**2)),
            "first derivative given": (0.04, lambda v: 2 * v.a * v.k * x * exp(v.k * x**2)),
            "second chain missed": (0.07, lambda v: 2 * v.a * v.k * (1 + x) * exp(v.k * x**2)),
        },
    ),
    Question(
        "implicit-slope",
        dict.fromkeys("abc", SMALL),
        "-(2*a*x + b*y)/(b*x + 2*c*y)",
        lambda v: -(2 * v.a * x + v.b * y) / (v.b * x + 2 * v.c * y),
        {
            "xy gives only y": (0.09, lambda v: -(2 * v.a * x + v.b * y) / (2 * v.c * y)),
            "xy gives only x y'": (0.08, lambda v: -2 * v.a * x / (v.b * x + 2 * v.c * y)),
            "no y' from the square": (
                0.06,
                lambda v: -(2 * v.a * x + v.b * y + 2 * v.c * y) / (v.b * x),
            ),
            "sign lost": (0.06, lambda v: (2 * v.a * x + v.b * y) / (v.b * x + 2 * v.c * y)),
        },
    ),
    Question(
        "integral-of-powers",
        dict.fromkeys("abn", SMALL),
        "expand(integrate(a*sqrt(x) + b/x^n, x))",
        lambda v: 2 * v.a * sqrt(x) ** 3 / 3 + v.b * x ** (1 - v.n) / (1 - v.n),
        {
            "negative power lowered": (
                0.11,
                lambda v: 2 * v.a * sqrt(x) ** 3 / 3 - v.b * x ** (-1 - v.n) / (1 + v.n),
            ),
            "log of the bottom": (0.07, lambda v: 2 * v.a * sqrt(x) ** 3 / 3 + v.b * v.n * log(x)),
            "times the new powers": (
                0.05,
                lambda v: 3 * v.a * sqrt(x) ** 3 / 2 + v.b * (1 - v.n) * x ** (1 - v.n),
            ),
        },
    ),
    Question(
        "substitution-limits",
        {"a": SMALL, "b": [1, 2, 3], "c": SMALL, "n": [2, 3]},
        "a*((b^2 + c)^(n + 1) - c^(n + 1))/(2*n + 2)",
        lambda v: v.a * ((v.b**2 + v.c) ** (v.n + 1) - v.c ** (v.n + 1)) / (2 * v.n + 2),
        {
            "limits not changed": (0.12, lambda v: v.a * v.b ** (v.n + 1) / (2 * v.n + 2)),
            "zero limit gives zero": (
                0.09,
                lambda v: v.a * (v.b**2 + v.c) ** (v.n + 1) / (2 * v.n + 2),
            ),
            "old limits and no half": (0.04, lambda v: v.a * v.b ** (v.n + 1) / (v.n + 1)),
        },
    ),
    Question(
        "volume-of-revolution",
        dict.fromkeys("abh", SMALL),
        "pi*integrate((a*x + b)^2, x, 0, h)",
        lambda v: pi * ((v.a * v.h + v.b) ** 3 - v.b**3) / (3 * v.a),
        {
            "not squared": (0.08, lambda v: pi * (v.a * v.h**2 / 2 + v.b * v.h)),
            "each term squared": (0.09, lambda v: pi * (v.a**2 * v.h**3 / 3 + v.b**2 * v.h)),
            "integral squared": (0.04, lambda v: pi * (v.a * v.h**2 / 2 + v.b * v.h) ** 2),
            "no pi": (0.06, lambda v: ((v.a * v.h + v.b) ** 3 - v.b**3) / (3 * v.a)),
        },
    ),
    Question(
        "laplace-damped",
        dict.fromkeys("akw", SMALL),
        "a*(x + k)/((x + k)^2 + w^2)",
        lambda v: v.a * (x + v.k) / ((x + v.k) ** 2 + v.w**2),
        {
            "only the bottom shifted": (0.11, lambda v: v.a * x / ((x + v.k) ** 2 + v.w**2)),
            "shifted the wrong way": (0.09, lambda v: v.a * (x - v.k) / ((x - v.k) ** 2 + v.w**2)),
            "transforms multiplied": (0.06, lambda v: v.a * x / ((x + v.k) * (x**2 + v.w**2))),
        },
    ),
    Question(
        "inverse-laplace-power",
        dict.fromkeys("ak", SMALL) | {"n": [3, 4, 5]},
        "inverse_laplace(a/(s + k)^n, s, x)",
        lambda v: v.a * x ** (v.n - 1) * exp(-v.k * x) / factorial(v.n - 1),
        {
            "no factorial": (0.11, lambda v: v.a * x ** (v.n - 1) * exp(-v.k * x)),
            "power one too high": (0.07, lambda v: v.a * x**v.n * exp(-v.k * x) / factorial(v.n)),
            "exponential raised": (0.04, lambda v: v.a * exp(-v.n * v.k * x)),
        },
    ),
    Question(
        "repeated-root-ode",
        {"k": SMALL} | dict.fromkeys("ab", NONZERO),
        "(a + (b + k*a)*x)*exp(-k*x)",
        lambda v: (v.a + (v.b + v.k * v.a) * x) * exp(-v.k * x),
        {
            "constants are the initial values": (0.13, lambda v: (v.a + v.b * x) * exp(-v.k * x)),
            "sign of the root": (0.07, lambda v: (v.a + (v.b - v.k * v.a) * x) * exp(v.k * x)),
            "no second solution": (0.05, lambda v: v.a * exp(-v.k * x)),
        },
        require=["b != -k*a"],
    ),
    Question(
        "separable-ode",
        dict.fromkeys("acn", SMALL),
        "c*exp(a*x^(n + 1)/(n + 1))",
        lambda v: v.c * exp(v.a * x ** (v.n + 1) / (v.n + 1)),
        {
            "constant added afterwards": (
                0.12,
                lambda v: exp(v.a * x ** (v.n + 1) / (v.n + 1)) + v.c - 1,
            ),
            "rate taken as constant": (0.06, lambda v: v.c * exp(v.a * x ** (v.n + 1))),
            "y left out": (0.04, lambda v: v.c + v.a * x ** (v.n + 1) / (v.n + 1)),
        },
    ),
    Question(
        "curl-of-field",
        dict.fromkeys("abc", SMALL),
        "curl([a*x*y, b*x^2, c*x*y^2], [x, y, z])",
        lambda v: [2 * v.c * x * y, -v.c * y**2, (2 * v.b - v.a) * x],
        {
            "middle sign": (0.13, lambda v: [2 * v.c * x * y, v.c * y**2, (2 * v.b - v.a) * x]),
            "terms of the divergence": (0.05, lambda v: [v.a * y, 0, 0]),
            "derivatives added": (
                0.05,
                lambda v: [2 * v.c * x * y, v.c * y**2, (2 * v.b + v.a) * x],
            ),
        },
    ),
    Question(
        "directional-derivative",
        dict.fromkeys("apq", SMALL) | dict.fromkeys("mn", NONZERO),
        "dot(subs(grad(a*x^2*y, [x, y]), [x, y], [p, q]), u)/norm(u)",
        lambda v: v.a * v.p * (2 * v.q * v.m + v.p * v.n) / sqrt(v.m**2 + v.n**2),
        {
            "direction not normalised": (0.15, lambda v: v.a * v.p * (2 * v.q * v.m + v.p * v.n)),
            "length of the gradient": (0.05, lambda v: v.a * v.p * sqrt(4 * v.q**2 + v.p**2)),
            "point and direction swapped": (
                0.04,
                lambda v: v.a * v.m * (2 * v.n * v.p + v.m * v.q) / sqrt(v.p**2 + v.q**2),
            ),
        },
        derived={"u": "[m, n]"},
    ),
    Question(
        "symmetric-eigenvalues",
        dict.fromkeys("ad", NONZERO) | {"b": SMALL},
        "eigenvalues([[a, b], [b, d]])",
        lambda v: [(v.a + v.d + s * sqrt(gap(v) + 4 * v.b**2)) / 2 for s in (-1, 1)],
        {
            "diagonal read off": (0.07, lambda v: sorted([v.a, v.d])),
            "sign of the trace": (
                0.10,
                lambda v: [(s * sqrt(gap(v) + 4 * v.b**2) - v.a - v.d) / 2 for s in (-1, 1)],
            ),
            "b not squared": (
                0.05,
                lambda v: [(v.a + v.d + s * sqrt(gap(v) + 4 * v.b)) / 2 for s in (-1, 1)],
            ),
        },
    ),
    Question(
        "matrix-polynomial",
        dict.fromkeys("abcd", NONZERO) | {"k": SMALL},
        "A^2 - k*identity(2)",
        lambda v: square(v) ** 2 - v.k * eye(2),
        {
            "cells squared": (0.11, lambda v: square(v).applyfunc(lambda t: t**2) - v.k * eye(2)),
            "k off every entry": (0.07, lambda v: (square(v) ** 2).applyfunc(lambda t: t - v.k)),
            "both entry by entry": (0.04, lambda v: square(v).applyfunc(lambda t: t**2 - v.k)),
        },
        derived={"A": "[[a, b], [c, d]]"},
    ),
    Question(
        "gram-three",
        dict.fromkeys("abcdpq", NONZERO),
        [["a^2 + p^2", "a*b", "p*q"], ["a*b", "b^2 + c^2", "c*d"], ["p*q", "c*d", "d^2 + q^2"]],
        lambda v: block(v).T * block(v),
        {
            "wrong order": (0.12, lambda v: block(v) * block(v).T),
            "not transposed": (0.06, lambda v: block(v) ** 2),
            "entry by entry": (0.04, lambda v: block(v).T.multiply_elementwise(block(v))),
        },
    ),
    Question(
        "committee",
        dict.fromkeys("mw", range(5, 11)) | {"k": [2, 3, 4]},
        "m*(m - 1)/2*product(w - j + 1, j, 1, k)/product(j, j, 1, k)",
        lambda v: binomial(v.m, 2) * binomial(v.w, v.k),
        {
            "choices added": (0.10, lambda v: binomial(v.m, 2) + binomial(v.w, v.k)),
            "order counted": (0.08, lambda v: ff(v.m, 2) * ff(v.w, v.k)),
            "groups pooled": (0.06, lambda v: binomial(v.m + v.w, v.k + 2)),
        },
    ),
    Question(
        "venn-neither",
        {"n": range(30, 41), "c": SMALL} | dict.fromkeys("ab", range(8, 16)),
        "n - a - b + c",
        lambda v: v.n - v.a - v.b + v.c,
        {
            "overlap ignored": (0.10, lambda v: v.n - v.a - v.b),
            "overlap as a third group": (0.12, lambda v: v.n - v.a - v.b - v.c),
            "union given": (0.05, lambda v: v.a + v.b - v.c),
        },
    ),
    Question(
        "one-of-each-colour",
        dict.fromkeys("rb", range(3, 12)),
        "2*r*b/((r + b)*(r + b - 1))",
        lambda v: v.r * v.b / binomial(v.r + v.b, 2),
        {
            "one order only": (0.13, lambda v: v.r * v.b / ff(v.r + v.b, 2)),
            "with replacement": (0.08, lambda v: 2 * v.r * v.b / (v.r + v.b) ** 2),
            "one order, with replacement": (0.05, lambda v: v.r * v.b / (v.r + v.b) ** 2),
        },
    ),
    Question(
        "discrete-variance",
        {"a": [0, 1, 2], "b": [3, 4, 5], "c": [6, 8, 9], "p": [1, 2, 3], "q": [2, 4, 5]},
        "dot(P, [a^2, b^2, c^2]) - dot(P, [a, b, c])^2",
        lambda v: moment(v, 2) - moment(v, 1) ** 2,
        {
            "mean not subtracted": (0.09, lambda v: moment(v, 2)),
            "mean not squared": (0.10, lambda v: moment(v, 2) - moment(v, 1)),
        },
        derived={"P": "[p/10, q/10, 1 - (p + q)/10]"},
    ),
    Question(
        "sample-mean-tail",
        {"m": range(50, 80), "d": [1, 2, 3], "s": range(8, 16), "n": range(9, 37)},
        "1 - normal_cdf(m + d, m, s/sqrt(n))",
        lambda v: 1 - below(v.d * sqrt(v.n) / v.s),
        {
            "sample size ignored": (0.13, lambda v: 1 - below(v.d / v.s)),
            "wrong tail": (0.09, lambda v: below(v.d * sqrt(v.n) / v.s)),
            "z given": (0.04, lambda v: v.d * sqrt(v.n) / v.s),
            "wrong tail, size ignored": (0.04, lambda v: below(v.d / v.s)),
        },
        figures=3,
    ),
    Question(
        "quarterly-interest",
        {"P": range(500, 5000, 250), "r": range(6, 15), "n": range(8, 21)},
        "P*(1 + r/400)^(4*n)",
        lambda v: v.P * (1 + v.r / 400) ** (4 * v.n),
        {
            "simple interest": (0.07, lambda v: v.P * (1 + v.r * v.n / 100)),
            "compounded yearly": (0.10, lambda v: v.P * (1 + v.r / 100) ** v.n),
            "years as the periods": (0.06, lambda v: v.P * (1 + v.r / 400) ** v.n),
            "only the interest": (0.04, lambda v: v.P * ((1 + v.r / 400) ** (4 * v.n) - 1)),
        },
        figures=3,
    ),
    Question(
        "sticking-collision",
        dict.fromkeys("mn", SMALL) | {"u": range(6, 15), "w": [1, 2, 3, 4]},
        "(m*u - n*w)/(m + n)",
        lambda v: (v.m * v.u - v.n * v.w) / (v.m + v.n),
        {
            "directions ignored": (0.14, lambda v: (v.m * v.u + v.n * v.w) / (v.m + v.n)),
            "energy kept": (0.06, lambda v: sqrt((v.m * v.u**2 + v.n * v.w**2) / (v.m + v.n))),
            "velocities averaged": (0.04, lambda v: (v.u - v.w) / 2),
        },
        require=["m != n", "m*u != n*w"],
        figures=3,
    ),
    Question(
        "closed-pipe",
        {"L": range(20, 150), "c": range(330, 346), "n": [2, 3, 4]},
        "25*c*(2*n - 1)/L",
        lambda v: 25 * v.c * (2 * v.n - 1) / v.L,
        {
            "open pipe": (0.11, lambda v: 50 * v.c * v.n / v.L),
            "even harmonics counted": (0.09, lambda v: 25 * v.c * v.n / v.L),
            "open pipe, in centimetres": (0.04, lambda v: v.c * v.n / (2 * v.L)),
        },
        figures=3,
    ),
    Question(
        "coil-current",
        {"V": range(10, 50), "R": range(20, 90), "L": range(100, 400, 10), "f": [50, 60, 100]},
        "V/sqrt(R^2 + X^2)",
        lambda v: v.V / sqrt(v.R**2 + (pi * v.f * v.L / 500) ** 2),
        {
            "impedances added": (0.12, lambda v: v.V / (v.R + pi * v.f * v.L / 500)),
            "f as omega": (0.08, lambda v: v.V / sqrt(v.R**2 + (v.f * v.L / 1000) ** 2)),
            "resistance only": (0.05, lambda v: v.V / v.R),
        },
        derived={"X": "2*pi*f*L/1000"},
        figures=3,
    ),
    Question(
        "weak-acid-ph",
        {"K": range(12, 90), "c": range(5, 60)},
        "(8 - ln(K*c)/ln(10))/2",
        lambda v: -log(v.K * v.c / 10**8, 10) / 2,
        {
            "treated as strong": (0.10, lambda v: -log(v.c / 100, 10)),
            "no root": (0.08, lambda v: -log(v.K * v.c / 10**8, 10)),
            "pKa given": (0.05, lambda v: -log(v.K / 10**6, 10)),
            "natural logarithm": (0.04, lambda v: -log(v.K * v.c / 10**8) / 2),
        },
        figures=3,
    ),
    Question(
        "clean-trace",
        dict.fromkeys("abcd", NONZERO),
        "trace(A*A)",
        lambda v: (square(v) ** 2).trace(),
        {},
        derived={"A": "[[a, b], [c, d]]"},
    ),
    Question(
        "clean-gradient",
        dict.fromkeys("abc", SMALL),
        ["2*a*x + b*y", "b*x + 3*c*y^2"],
        lambda v: [2 * v.a * x + v.b * y, v.b * x + 3 * v.c * y**2],
        {},
    ),
    Question(
        "clean-dilution",
        {"c": range(2, 20), "a": range(10, 50), "b": range(100, 500, 25)},
        "c*a/(10*b)",
        lambda v: v.c * v.a / (10 * v.b),
        {},
        figures=3,
    ),
]
