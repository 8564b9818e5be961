"""Held-out questions for finding common mistakes: the questions and mistakes are model-written."""

from sympy import Matrix, atan, cos, exp, factorial, log, pi, sin, sqrt

from benchmarks.mistakes.classes import NONZERO, SMALL, Question, square, x, y


def upper(v):
    return Matrix([[v.a, v.b, 0], [0, v.c, v.d], [v.p, 0, 1]])


def poisson(mean, counts):
    return sum(exp(-mean) * mean**k / factorial(k) for k in counts)


QUESTIONS = [
    Question(
        "subtract-fractions",
        dict.fromkeys("abpq", SMALL),
        "together(a/(x + p) - b/(x - q))",
        lambda v: ((v.a - v.b) * x - v.a * v.q - v.b * v.p) / ((x + v.p) * (x - v.q)),
        {
            "minus reaches one term": (
                0.13,
                lambda v: ((v.a - v.b) * x - v.a * v.q + v.b * v.p) / ((x + v.p) * (x - v.q)),
            ),
            "numerators not scaled": (0.05, lambda v: (v.a - v.b) / ((x + v.p) * (x - v.q))),
            "tops and bottoms subtracted": (0.04, lambda v: (v.a - v.b) / (v.p + v.q)),
        },
    ),
    Question(
        "index-laws",
        {"a": [2, 3, 4, 5], "m": [3, 4, 5, 6], "n": [2, 3, 4], "k": [2, 3, 4]},
        "a^n*x^(m*n - k)",
        lambda v: v.a**v.n * x ** (v.m * v.n - v.k),
        {
            "coefficient not raised": (0.12, lambda v: v.a * x ** (v.m * v.n - v.k)),
            "powers added": (0.07, lambda v: v.a**v.n * x ** (v.m + v.n - v.k)),
            "coefficient times the power": (0.05, lambda v: v.a * v.n * x ** (v.m * v.n - v.k)),
        },
    ),
    Question(
        "perpendicular-line",
        {"m": [-5, -4, -3, -2, 2, 3, 4, 5], "p": NONZERO, "q": NONZERO},
        "q + g*(x - p)",
        lambda v: v.q - (x - v.p) / v.m,
        {
            "reciprocal only": (0.09, lambda v: v.q + (x - v.p) / v.m),
            "negative only": (0.07, lambda v: v.q - v.m * (x - v.p)),
            "ordinate as the intercept": (0.05, lambda v: v.q - x / v.m),
            "coordinates swapped": (0.04, lambda v: v.p - (x - v.q) / v.m),
        },
        derived={"g": "-1/m"},
    ),
    Question(
        "exponential-equation",
        {"a": SMALL, "b": range(20, 90), "k": SMALL},
        "ln(b/a)/k",
        lambda v: log(v.b / v.a) / v.k,
        {
            "logarithms divided": (0.08, lambda v: log(v.b) / log(v.a) / v.k),
            "base ten": (0.06, lambda v: log(v.b / v.a) / log(10) / v.k),
            "coefficient taken outside": (0.07, lambda v: log(v.b) / (v.a * v.k)),
        },
        figures=3,
    ),
    Question(
        "complex-product",
        dict.fromkeys("abcd", NONZERO),
        ["a*c + b*d", "b*c - a*d"],
        lambda v: [v.a * v.c + v.b * v.d, v.b * v.c - v.a * v.d],
        {
            "i squared is one": (0.11, lambda v: [v.a * v.c - v.b * v.d, v.b * v.c - v.a * v.d]),
            "no conjugate": (0.08, lambda v: [v.a * v.c - v.b * v.d, v.b * v.c + v.a * v.d]),
            "no cross terms": (0.04, lambda v: [v.a * v.c + v.b * v.d, 0]),
        },
    ),
    Question(
        "second-quadrant-argument",
        {"a": range(1, 13), "b": range(1, 13)},
        "pi - atan(b/a)",
        lambda v: pi - atan(v.b / v.a),
        {
            "quadrant ignored": (0.15, lambda v: -atan(v.b / v.a)),
            "degrees": (0.06, lambda v: 180 - 180 * atan(v.b / v.a) / pi),
            "ratio upside down": (0.05, lambda v: pi - atan(v.a / v.b)),
        },
        require=["a != b"],
        figures=3,
    ),
    Question(
        "geometric-tail",
        {"a": range(2, 13), "p": [1, 2, 3], "q": [4, 5, 7, 8], "m": [1, 2, 3]},
        "a*r^m/(1 - r)",
        lambda v: v.a * (v.p / v.q) ** v.m / (1 - v.p / v.q),
        {
            "summed from zero": (0.14, lambda v: v.a / (1 - v.p / v.q)),
            "one plus the ratio": (0.05, lambda v: v.a * (v.p / v.q) ** v.m / (1 + v.p / v.q)),
        },
        derived={"r": "p/q"},
    ),
    Question(
        "binomial-coefficient",
        {"a": [2, 3, 4], "b": [2, 3, 4, 5], "n": [5, 7, 8, 9]},
        "coeff(expand((a - b*x)^n), x, 3)",
        lambda v: -v.n * (v.n - 1) * (v.n - 2) * v.a ** (v.n - 3) * v.b**3 / 6,
        {
            "sign lost": (
                0.10,
                lambda v: v.n * (v.n - 1) * (v.n - 2) * v.a ** (v.n - 3) * v.b**3 / 6,
            ),
            "b not cubed": (
                0.10,
                lambda v: -v.n * (v.n - 1) * (v.n - 2) * v.a ** (v.n - 3) * v.b / 6,
            ),
            "power of a left out": (0.05, lambda v: -v.n * (v.n - 1) * (v.n - 2) * v.b**3 / 6),
            "no binomial coefficient": (0.04, lambda v: -(v.a ** (v.n - 3)) * v.b**3),
        },
    ),
    Question(
        "power-of-cosine",
        {"a": SMALL, "k": SMALL, "n": [3, 4, 5]},
        "diff(a*cos(k*x)^n, x)",
        lambda v: -v.a * v.n * v.k * cos(v.k * x) ** (v.n - 1) * sin(v.k * x),
        {
            "innermost factor missed": (
                0.11,
                lambda v: -v.a * v.n * cos(v.k * x) ** (v.n - 1) * sin(v.k * x),
            ),
            "minus lost": (
                0.07,
                lambda v: v.a * v.n * v.k * cos(v.k * x) ** (v.n - 1) * sin(v.k * x),
            ),
            "both layers at once": (0.05, lambda v: -v.a * v.n * v.k * sin(v.k * x) ** (v.n - 1)),
        },
    ),
    Question(
        "exponential-over-power",
        dict.fromkeys("akn", SMALL),
        "diff(a*exp(k*x)/x^n, x)",
        lambda v: v.a * exp(v.k * x) * (v.k * x - v.n) / x ** (v.n + 1),
        {
            "denominator not squared": (0.07, lambda v: v.a * exp(v.k * x) * (v.k * x - v.n) / x),
            "terms in the wrong order": (
                0.08,
                lambda v: v.a * exp(v.k * x) * (v.n - v.k * x) / x ** (v.n + 1),
            ),
            "as for a limit": (0.04, lambda v: v.a * v.k * exp(v.k * x) / (v.n * x ** (v.n - 1))),
        },
    ),
    Question(
        "implicit-slope",
        dict.fromkeys("abc", SMALL) | {"d": range(10, 40)},
        "-(2*a*x + b*y)/(b*x + 2*c*y)",
        lambda v: -(2 * v.a * x + v.b * y) / (v.b * x + 2 * v.c * y),
        {
            "no product rule": (0.10, lambda v: -2 * v.a * x / (v.b * x + 2 * v.c * y)),
            "constant survives": (
                0.07,
                lambda v: (v.d - 2 * v.a * x - v.b * y) / (v.b * x + 2 * v.c * y),
            ),
            "minus lost": (0.07, lambda v: (2 * v.a * x + v.b * y) / (v.b * x + 2 * v.c * y)),
        },
        require=["b*b != 4*a*c"],
    ),
    Question(
        "polynomial-jacobian",
        dict.fromkeys("abcn", SMALL),
        "jacobian([a*x^n*y, b*x + c*y^2], [x, y])",
        lambda v: [[v.a * v.n * x ** (v.n - 1) * y, v.a * x**v.n], [v.b, 2 * v.c * y]],
        {
            "transposed": (
                0.12,
                lambda v: [[v.a * v.n * x ** (v.n - 1) * y, v.b], [v.a * x**v.n, 2 * v.c * y]],
            ),
            "other variable's terms kept": (
                0.05,
                lambda v: [
                    [v.a * v.n * x ** (v.n - 1) * y, v.a * x**v.n],
                    [v.b + v.c * y**2, v.b * x + 2 * v.c * y],
                ],
            ),
        },
    ),
    Question(
        "definite-decay",
        {"a": SMALL, "k": SMALL, "b": [1, 2, 3]},
        "integrate(a*exp(-x/k), x, 0, b)",
        lambda v: v.a * v.k * (1 - exp(-v.b / v.k)),
        {
            "zero at the lower limit": (0.10, lambda v: -v.a * v.k * exp(-v.b / v.k)),
            "divided by k": (0.09, lambda v: v.a * (1 - exp(-v.b / v.k)) / v.k),
            "integrand at the limits": (0.05, lambda v: v.a * (exp(-v.b / v.k) - 1)),
        },
    ),
    Question(
        "root-and-reciprocal",
        dict.fromkeys("ab", SMALL) | {"n": [3, 4, 5, 6]},
        "2*a*x^(3/2)/3 - b/((n - 1)*x^(n - 1))",
        lambda v: 2 * v.a * sqrt(x) ** 3 / 3 - v.b / ((v.n - 1) * x ** (v.n - 1)),
        {
            "negative power goes down": (
                0.11,
                lambda v: 2 * v.a * sqrt(x) ** 3 / 3 - v.b / ((v.n + 1) * x ** (v.n + 1)),
            ),
            "times three halves": (
                0.07,
                lambda v: 3 * v.a * sqrt(x) ** 3 / 2 - v.b / ((v.n - 1) * x ** (v.n - 1)),
            ),
            "any reciprocal gives a log": (
                0.06,
                lambda v: 2 * v.a * sqrt(x) ** 3 / 3 + v.b * log(x**v.n),
            ),
        },
    ),
    Question(
        "volume-of-revolution",
        {"a": SMALL, "b": SMALL, "h": [2, 3, 4, 5]},
        "pi*integrate(f^2, x, 0, h)",
        lambda v: pi * (v.a**2 * v.h**3 / 3 + v.a * v.b * v.h**2 + v.b**2 * v.h),
        {
            "no pi": (0.07, lambda v: v.a**2 * v.h**3 / 3 + v.a * v.b * v.h**2 + v.b**2 * v.h),
            "radius not squared": (0.08, lambda v: pi * (v.a * v.h**2 / 2 + v.b * v.h)),
            "squared term by term": (0.07, lambda v: pi * (v.a**2 * v.h**3 / 3 + v.b**2 * v.h)),
            "integral squared": (0.04, lambda v: pi * (v.a * v.h**2 / 2 + v.b * v.h) ** 2),
        },
        derived={"f": "a*x + b"},
    ),
    Question(
        "separable-ode",
        {"k": NONZERO, "n": [1, 2, 3], "c": SMALL},
        "c*exp(k*x^(n + 1)/(n + 1))",
        lambda v: v.c * exp(v.k * x ** (v.n + 1) / (v.n + 1)),
        {
            "constant added after exponentiating": (
                0.12,
                lambda v: exp(v.k * x ** (v.n + 1) / (v.n + 1)) + v.c - 1,
            ),
            "coefficient treated as constant": (0.06, lambda v: v.c * exp(v.k * x ** (v.n + 1))),
            "y left out of the integral": (0.04, lambda v: v.c + v.k * x ** (v.n + 1) / (v.n + 1)),
        },
    ),
    Question(
        "particular-integral",
        {"a": SMALL, "b": SMALL, "c": NONZERO, "k": [2, 3, 4]},
        "c*exp(k*x)/(k^2 + a*k + b)",
        lambda v: v.c * exp(v.k * x) / (v.k**2 + v.a * v.k + v.b),
        {
            "no chain rule in the trial": (0.05, lambda v: v.c * exp(v.k * x) / (1 + v.a + v.b)),
            "k not squared": (0.07, lambda v: v.c * exp(v.k * x) / (v.k + v.a * v.k + v.b)),
            "coefficient upside down": (
                0.05,
                lambda v: (v.k**2 + v.a * v.k + v.b) * exp(v.k * x) / v.c,
            ),
        },
    ),
    Question(
        "distance-to-plane",
        dict.fromkeys("abcpqr", SMALL) | {"d": range(1, 12)},
        "(dot(n, w) - d)/norm(n)",
        lambda v: (v.a * v.p + v.b * v.q + v.c * v.r - v.d) / sqrt(v.a**2 + v.b**2 + v.c**2),
        {
            "constant added": (
                0.12,
                lambda v: (
                    (v.a * v.p + v.b * v.q + v.c * v.r + v.d) / sqrt(v.a**2 + v.b**2 + v.c**2)
                ),
            ),
            "normal not normalised": (0.07, lambda v: v.a * v.p + v.b * v.q + v.c * v.r - v.d),
            "length of the point": (
                0.04,
                lambda v: (
                    (v.a * v.p + v.b * v.q + v.c * v.r - v.d) / sqrt(v.p**2 + v.q**2 + v.r**2)
                ),
            ),
        },
        derived={"n": "[a, b, c]", "w": "[p, q, r]"},
    ),
    Question(
        "reflected-ray",
        dict.fromkeys("ab", NONZERO) | dict.fromkeys("pq", SMALL),
        ["a - 2*p*(a*p + b*q)/(p^2 + q^2)", "b - 2*q*(a*p + b*q)/(p^2 + q^2)"],
        lambda v: [
            s - 2 * t * (v.a * v.p + v.b * v.q) / (v.p**2 + v.q**2)
            for s, t in ((v.a, v.p), (v.b, v.q))
        ],
        {
            "normal taken as a unit vector": (
                0.11,
                lambda v: [
                    s - 2 * t * (v.a * v.p + v.b * v.q) for s, t in ((v.a, v.p), (v.b, v.q))
                ],
            ),
            "no two": (
                0.07,
                lambda v: [
                    s - t * (v.a * v.p + v.b * v.q) / (v.p**2 + v.q**2)
                    for s, t in ((v.a, v.p), (v.b, v.q))
                ],
            ),
            "just reversed": (0.04, lambda v: [-v.a, -v.b]),
        },
    ),
    Question(
        "characteristic-two",
        dict.fromkeys("abcd", NONZERO),
        "characteristic_polynomial([[a, b], [c, d]], x)",
        lambda v: x**2 - (v.a + v.d) * x + square(v).det(),
        {
            "off-diagonal product added": (
                0.09,
                lambda v: x**2 - (v.a + v.d) * x + v.a * v.d + v.b * v.c,
            ),
            "sign of the trace": (0.07, lambda v: x**2 + (v.a + v.d) * x + square(v).det()),
            "diagonal only": (0.05, lambda v: (x - v.a) * (x - v.d)),
        },
    ),
    Question(
        "matrix-polynomial",
        dict.fromkeys("abcdp", NONZERO) | {"k": SMALL},
        "A^2 - k*identity(3)",
        lambda v: upper(v) ** 2 - v.k * Matrix.eye(3),
        {
            "entries squared": (
                0.10,
                lambda v: upper(v).multiply_elementwise(upper(v)) - v.k * Matrix.eye(3),
            ),
            "k from every entry": (0.06, lambda v: upper(v) ** 2 - v.k * Matrix.ones(3)),
            "both entry by entry": (0.04, lambda v: upper(v).applyfunc(lambda t: t**2 - v.k)),
        },
        derived={"A": "[[a, b, 0], [0, c, d], [p, 0, 1]]"},
    ),
    Question(
        "cramer",
        dict.fromkeys("abcdpq", NONZERO),
        ["(p*d - b*q)/(a*d - b*c)", "(a*q - p*c)/(a*d - b*c)"],
        lambda v: [
            (v.p * v.d - v.b * v.q) / square(v).det(),
            (v.a * v.q - v.p * v.c) / square(v).det(),
        ],
        {
            "columns out of order for y": (
                0.09,
                lambda v: [
                    (v.p * v.d - v.b * v.q) / square(v).det(),
                    (v.p * v.c - v.a * v.q) / square(v).det(),
                ],
            ),
            "rows replaced": (
                0.06,
                lambda v: [
                    (v.p * v.d - v.c * v.q) / square(v).det(),
                    (v.a * v.q - v.p * v.b) / square(v).det(),
                ],
            ),
            "multiplied by the matrix": (
                0.04,
                lambda v: [v.a * v.p + v.b * v.q, v.c * v.p + v.d * v.q],
            ),
        },
        require=["a*d != b*c"],
    ),
    Question(
        "poisson-more-than-one",
        {"r": range(4, 14), "t": [2, 3, 4]},
        "1 - poisson_cdf(1, r*t/10)",
        lambda v: 1 - poisson(v.r * v.t / 10, [0, 1]),
        {
            "at least one": (0.11, lambda v: 1 - poisson(v.r * v.t / 10, [0])),
            "rate not scaled": (0.09, lambda v: 1 - poisson(v.r / 10, [0, 1])),
            "no complement": (0.05, lambda v: poisson(v.r * v.t / 10, [0, 1])),
        },
        figures=3,
    ),
    Question(
        "variance-of-combination",
        dict.fromkeys("abst", SMALL) | {"c": range(1, 10)},
        "a^2*s + b^2*t",
        lambda v: v.a**2 * v.s + v.b**2 * v.t,
        {
            "variances subtracted": (0.13, lambda v: v.a**2 * v.s - v.b**2 * v.t),
            "constant kept": (0.06, lambda v: v.a**2 * v.s + v.b**2 * v.t + v.c),
            "treated like a mean": (0.07, lambda v: v.a * v.s - v.b * v.t + v.c),
        },
    ),
    Question(
        "test-statistic",
        {"m": range(51, 62), "u": range(42, 50), "s": range(4, 15), "n": range(10, 60)},
        "(m - u)/w",
        lambda v: (v.m - v.u) * sqrt(v.n) / v.s,
        {
            "no standard error": (0.12, lambda v: (v.m - v.u) / v.s),
            "n not rooted": (0.06, lambda v: (v.m - v.u) * v.n / v.s),
            "divided twice": (0.05, lambda v: (v.m - v.u) / v.s / sqrt(v.n)),
        },
        derived={"w": "s/sqrt(n)"},
        figures=3,
    ),
    Question(
        "projectile-height",
        {"u": range(12, 45), "t": range(20, 72, 3)},
        "(u*sin(t*pi/180))^2/(2*9.81)",
        lambda v: (v.u * sin(v.t * pi / 180)) ** 2 / 19.62,
        {
            "speed not resolved": (0.07, lambda v: v.u**2 / 19.62),
            "sine not squared": (0.08, lambda v: v.u**2 * sin(v.t * pi / 180) / 19.62),
            "range given": (0.04, lambda v: v.u**2 * sin(v.t * pi / 90) / 9.81),
            "horizontal component": (0.05, lambda v: (v.u * cos(v.t * pi / 180)) ** 2 / 19.62),
        },
        figures=3,
    ),
    Question(
        "head-on-collision",
        {"m": range(6, 15), "n": range(2, 6), "u": range(7, 16), "w": range(2, 7)},
        "(m*u - n*w)/(m + n)",
        lambda v: (v.m * v.u - v.n * v.w) / (v.m + v.n),
        {
            "direction ignored": (0.14, lambda v: (v.m * v.u + v.n * v.w) / (v.m + v.n)),
            "energy kept": (0.05, lambda v: sqrt((v.m * v.u**2 + v.n * v.w**2) / (v.m + v.n))),
            "only the first mass": (0.04, lambda v: (v.m * v.u - v.n * v.w) / v.m),
        },
        figures=3,
    ),
    Question(
        "coil-current",
        {"V": range(10, 50), "R": range(20, 90), "L": range(100, 400, 10), "f": [50, 60, 100]},
        "V/sqrt(R^2 + X^2)",
        lambda v: v.V / sqrt(v.R**2 + (pi * v.f * v.L / 500) ** 2),
        {
            "magnitudes added": (0.12, lambda v: v.V / (v.R + pi * v.f * v.L / 500)),
            "f for omega": (0.09, lambda v: v.V / sqrt(v.R**2 + (v.f * v.L / 1000) ** 2)),
            "Ohm's law alone": (0.04, lambda v: v.V / v.R),
        },
        derived={"X": "2*pi*f*L/1000"},
        figures=3,
    ),
    Question(
        "wire-resistance",
        {"L": range(5, 80), "d": range(3, 20), "r": [17, 28, 56]},
        "(r/1000)*L/(pi*(d/20)^2)",
        lambda v: 2 * v.r * v.L / (5 * pi * v.d**2),
        {
            "diameter as radius": (0.14, lambda v: v.r * v.L / (10 * pi * v.d**2)),
            "area in thousandths": (0.07, lambda v: v.r * v.L / (2500 * pi * v.d**2)),
        },
        figures=3,
    ),
    Question(
        "adiabatic-temperature",
        {"t": range(10, 45), "r": range(4, 18)},
        "(t + 273)*r^0.4",
        lambda v: (v.t + 273) * v.r**0.4,
        {
            "gamma as the exponent": (0.09, lambda v: (v.t + 273) * v.r**1.4),
            "Celsius": (0.10, lambda v: v.t * v.r**0.4),
            "ratio upside down": (0.06, lambda v: (v.t + 273) / v.r**0.4),
            "exponent for pressures": (0.05, lambda v: (v.t + 273) * v.r ** (2 / 7)),
        },
        figures=3,
    ),
    Question(
        "key-inverse-function",
        {"a": SMALL, "b": NONZERO, "c": SMALL},
        "(c*x + b)/a",
        lambda v: (v.c * x + v.b) / v.a,
        {"the true inverse": (0.70, lambda v: (v.c * x - v.b) / v.a)},
    ),
    Question(
        "key-either-event",
        {"p": range(15, 50), "q": range(15, 50)},
        "p/100 + q/100",
        lambda v: (v.p + v.q) / 100,
        {"the true probability": (0.70, lambda v: (v.p + v.q) / 100 - v.p * v.q / 10000)},
        figures=3,
    ),
    Question(
        "clean-displacement",
        dict.fromkeys("abcpqr", NONZERO),
        ["p - a", "q - b", "r - c"],
        lambda v: [v.p - v.a, v.q - v.b, v.r - v.c],
        {},
    ),
    Question(
        "clean-antiderivative",
        dict.fromkeys("abn", SMALL),
        "expand(integrate(a*x^n + b, x))",
        lambda v: v.a * x ** (v.n + 1) / (v.n + 1) + v.b * x,
        {},
    ),
    Question(
        "clean-gas-pressure",
        {"n": range(2, 9), "T": range(280, 400), "V": range(10, 60)},
        "8.314*n*T/V",
        lambda v: 8.314 * v.n * v.T / v.V,
        {},
        figures=3,
    ),
    Question(
        "clean-mean",
        dict.fromkeys("abcd", range(3, 40)),
        "mean([a, b, c, d])",
        lambda v: (v.a + v.b + v.c + v.d) / 4,
        {},
    ),
]
