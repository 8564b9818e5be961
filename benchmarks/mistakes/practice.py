"""Practice questions for finding common mistakes: the questions and mistakes are model-written."""

from sympy import I, Matrix, binomial, cos, exp, log, pi, sin, sqrt

from benchmarks.mistakes.classes import NONZERO, SMALL, Question, square, x, y


def other(v):
    return Matrix([[v.p, v.q], [v.r, v.s]])


def parts(z):
    return list(z.expand().as_real_imag())


def spread(v):
    data = [v.a, v.b, v.c, v.d]
    return sum((one - sum(data) / 4) ** 2 for one in data)


QUESTIONS = [
    Question(
        "expand-square",
        {"a": SMALL, "b": SMALL},
        "expand((a*x - b)^2)",
        lambda v: (v.a * x - v.b) ** 2,
        {
            "each term squared": (0.11, lambda v: v.a**2 * x**2 + v.b**2),
            "cross term not doubled": (0.07, lambda v: v.a**2 * x**2 - v.a * v.b * x + v.b**2),
            "coefficient not squared": (0.05, lambda v: v.a * x**2 - 2 * v.a * v.b * x + v.b**2),
        },
    ),
    Question(
        "linear-equation",
        {"a": SMALL, "b": NONZERO, "c": SMALL, "d": range(6, 20)},
        "(d + a*b)/(a - c)",
        lambda v: (v.d + v.a * v.b) / (v.a - v.c),
        {
            "bracket only partly multiplied": (0.10, lambda v: (v.d + v.b) / (v.a - v.c)),
            "constant moved with its sign": (0.08, lambda v: (v.d - v.a * v.b) / (v.a - v.c)),
            "both terms moved with their signs": (0.04, lambda v: (v.d - v.a * v.b) / (v.a + v.c)),
        },
        require=["a != c"],
    ),
    Question(
        "vertex",
        {"a": SMALL, "b": NONZERO, "c": NONZERO},
        ["h", "a*h^2 + b*h + c"],
        lambda v: [-v.b / (2 * v.a), v.c - v.b**2 / (4 * v.a)],
        {
            "sign of the shift": (0.12, lambda v: [v.b / (2 * v.a), v.c - v.b**2 / (4 * v.a)]),
            "correction not multiplied by a": (
                0.10,
                lambda v: [-v.b / (2 * v.a), v.c - v.b**2 / (4 * v.a**2)],
            ),
            "treated as monic": (0.05, lambda v: [-v.b / 2, v.c - v.b**2 / 4]),
        },
        derived={"h": "-b/(2*a)"},
    ),
    Question(
        "remainder",
        dict.fromkeys("abc", NONZERO) | {"k": [2, 3, 4]},
        "subs(x^3 + a*x^2 + b*x + c, x, -k)",
        lambda v: -(v.k**3) + v.a * v.k**2 - v.b * v.k + v.c,
        {
            "evaluated at plus k": (0.15, lambda v: v.k**3 + v.a * v.k**2 + v.b * v.k + v.c),
            "square of a negative is negative": (
                0.06,
                lambda v: -(v.k**3) - v.a * v.k**2 - v.b * v.k + v.c,
            ),
        },
    ),
    Question(
        "complex-quotient",
        dict.fromkeys("abcd", NONZERO),
        ["real_part(z)", "imaginary_part(z)"],
        lambda v: parts((v.a + I * v.b) * (v.c - I * v.d) / (v.c**2 + v.d**2)),
        {
            "denominator as a difference": (
                0.09,
                lambda v: parts((v.a + I * v.b) * (v.c - I * v.d) / (v.c**2 - v.d**2)),
            ),
            "top not multiplied by the conjugate": (
                0.06,
                lambda v: parts((v.a + I * v.b) * (v.c + I * v.d) / (v.c**2 + v.d**2)),
            ),
            "parts divided separately": (0.05, lambda v: [v.a / v.c, v.b / v.d]),
        },
        derived={"z": "(a + b*%i)/(c + d*%i)"},
        require=["c != d", "c != -d"],
    ),
    Question(
        "modulus-of-power",
        {"a": SMALL, "b": NONZERO, "n": [3, 4, 5]},
        "sqrt(a^2 + b^2)^n",
        lambda v: sqrt(v.a**2 + v.b**2) ** v.n,
        {
            "no root": (0.08, lambda v: (v.a**2 + v.b**2) ** v.n),
            "modulus times n": (0.07, lambda v: v.n * sqrt(v.a**2 + v.b**2)),
        },
    ),
    Question(
        "arithmetic-sum",
        {"a": range(2, 15), "d": NONZERO, "n": range(10, 31)},
        "n*(2*a + (n - 1)*d)/2",
        lambda v: v.n * (2 * v.a + (v.n - 1) * v.d) / 2,
        {
            "n steps": (0.10, lambda v: v.n * (2 * v.a + v.n * v.d) / 2),
            "last term given": (0.06, lambda v: v.a + (v.n - 1) * v.d),
            "first term not doubled": (0.05, lambda v: v.n * (v.a + (v.n - 1) * v.d) / 2),
        },
    ),
    Question(
        "maclaurin-log",
        {"a": SMALL, "b": NONZERO},
        "taylor(b*ln(1 + a*x), x, 0, 3)",
        lambda v: v.b * (v.a * x - (v.a * x) ** 2 / 2 + (v.a * x) ** 3 / 3),
        {
            "factorials below": (
                0.09,
                lambda v: v.b * (v.a * x - (v.a * x) ** 2 / 2 + (v.a * x) ** 3 / 6),
            ),
            "a not raised to the powers": (0.11, lambda v: v.a * v.b * (x - x**2 / 2 + x**3 / 3)),
            "signs do not alternate": (
                0.05,
                lambda v: v.b * (v.a * x + (v.a * x) ** 2 / 2 + (v.a * x) ** 3 / 3),
            ),
            "derivatives as coefficients": (
                0.04,
                lambda v: v.b * (v.a * x - (v.a * x) ** 2 + 2 * (v.a * x) ** 3),
            ),
        },
    ),
    Question(
        "chain-power",
        {"a": SMALL, "b": NONZERO, "n": [3, 4, 5, 6]},
        "diff((a*x^2 + b)^n, x)",
        lambda v: 2 * v.a * v.n * x * (v.a * x**2 + v.b) ** (v.n - 1),
        {
            "no inner derivative": (0.13, lambda v: v.n * (v.a * x**2 + v.b) ** (v.n - 1)),
            "power not lowered": (0.05, lambda v: 2 * v.a * v.n * x * (v.a * x**2 + v.b) ** v.n),
            "differentiated in the bracket": (0.04, lambda v: v.n * (2 * v.a * x) ** (v.n - 1)),
        },
    ),
    Question(
        "quotient-linear",
        dict.fromkeys("abcd", SMALL),
        "(a*d - b*c)/(c*x + d)^2",
        lambda v: (v.a * v.d - v.b * v.c) / (v.c * x + v.d) ** 2,
        {
            "numerator reversed": (0.11, lambda v: (v.b * v.c - v.a * v.d) / (v.c * x + v.d) ** 2),
            "plus in the numerator": (
                0.07,
                lambda v: (2 * v.a * v.c * x + v.a * v.d + v.b * v.c) / (v.c * x + v.d) ** 2,
            ),
            "minus not distributed": (
                0.08,
                lambda v: (v.a * v.d + v.b * v.c) / (v.c * x + v.d) ** 2,
            ),
            "derivatives divided": (0.04, lambda v: v.a / v.c),
        },
        require=["a*d != b*c"],
    ),
    Question(
        "product-log",
        dict.fromkeys("abn", SMALL),
        "a*x^(n - 1)*(n*ln(b*x) + 1)",
        lambda v: v.a * x ** (v.n - 1) * (v.n * log(v.b * x) + 1),
        {
            "log gives b over x": (
                0.10,
                lambda v: v.a * x ** (v.n - 1) * (v.n * log(v.b * x) + v.b),
            ),
            "log gives one over bx": (
                0.12,
                lambda v: v.a * x ** (v.n - 1) * (v.n * log(v.b * x) + 1 / v.b),
            ),
            "derivatives multiplied": (0.05, lambda v: v.a * v.n * x ** (v.n - 2)),
        },
    ),
    Question(
        "partial-x",
        dict.fromkeys("abmn", SMALL),
        "diff(f, x)",
        lambda v: v.a * v.m * x ** (v.m - 1) * y**v.n + y * cos(x * y),
        {
            "term in y kept": (
                0.07,
                lambda v: v.a * v.m * x ** (v.m - 1) * y**v.n + y * cos(x * y) + v.b * y**2,
            ),
            "no y from the chain rule": (
                0.11,
                lambda v: v.a * v.m * x ** (v.m - 1) * y**v.n + cos(x * y),
            ),
            "with respect to y": (
                0.04,
                lambda v: v.a * v.n * x**v.m * y ** (v.n - 1) + x * cos(x * y) + 2 * v.b * y,
            ),
        },
        derived={"f": "a*x^m*y^n + sin(x*y) + b*y^2"},
    ),
    Question(
        "definite-power",
        {"k": SMALL, "n": [2, 3, 4], "a": [1, 2, 3], "b": [4, 5, 6]},
        "integrate(k*x^n, x, a, b)",
        lambda v: v.k * (v.b ** (v.n + 1) - v.a ** (v.n + 1)) / (v.n + 1),
        {
            "lower limit ignored": (0.08, lambda v: v.k * v.b ** (v.n + 1) / (v.n + 1)),
            "divided by the old power": (
                0.06,
                lambda v: v.k * (v.b ** (v.n + 1) - v.a ** (v.n + 1)) / v.n,
            ),
            "differentiated": (0.04, lambda v: v.k * v.n * (v.b ** (v.n - 1) - v.a ** (v.n - 1))),
            "limits subtracted": (0.04, lambda v: v.k * (v.b - v.a) ** (v.n + 1) / (v.n + 1)),
        },
    ),
    Question(
        "parts-exponential",
        {"a": SMALL, "k": SMALL},
        "a*x*exp(k*x)/k - a*exp(k*x)/k^2",
        lambda v: v.a * exp(v.k * x) * (x / v.k - 1 / v.k**2),
        {
            "plus in the formula": (0.08, lambda v: v.a * exp(v.k * x) * (x / v.k + 1 / v.k**2)),
            "second division missed": (0.12, lambda v: v.a * exp(v.k * x) * (x - 1) / v.k),
            "factors integrated separately": (
                0.05,
                lambda v: v.a * x**2 * exp(v.k * x) / (2 * v.k),
            ),
        },
    ),
    Question(
        "integral-trig",
        dict.fromkeys("abkm", SMALL),
        "expand(integrate(a*sin(k*x) + b*cos(m*x), x))",
        lambda v: -v.a * cos(v.k * x) / v.k + v.b * sin(v.m * x) / v.m,
        {
            "signs as in differentiating": (
                0.10,
                lambda v: v.a * cos(v.k * x) / v.k - v.b * sin(v.m * x) / v.m,
            ),
            "no division": (0.08, lambda v: -v.a * cos(v.k * x) + v.b * sin(v.m * x)),
            "multiplied by the frequencies": (
                0.06,
                lambda v: -v.a * v.k * cos(v.k * x) + v.b * v.m * sin(v.m * x),
            ),
        },
    ),
    Question(
        "linear-ode",
        {"k": SMALL, "b": range(2, 13), "c": NONZERO},
        "b/k + (c - b/k)*exp(-k*x)",
        lambda v: v.b / v.k + (v.c - v.b / v.k) * exp(-v.k * x),
        {
            "constant fitted before the particular integral": (
                0.13,
                lambda v: v.b / v.k + v.c * exp(-v.k * x),
            ),
            "sign of the exponent": (0.07, lambda v: v.b / v.k + (v.c - v.b / v.k) * exp(v.k * x)),
            "particular integral is b": (0.05, lambda v: v.b + (v.c - v.b) * exp(-v.k * x)),
        },
        require=["c*k != b"],
    ),
    Question(
        "oscillator-ode",
        {"w": SMALL, "a": NONZERO, "b": NONZERO},
        "a*cos(w*x) + (b/w)*sin(w*x)",
        lambda v: v.a * cos(v.w * x) + v.b * sin(v.w * x) / v.w,
        {
            "velocity not divided by w": (0.13, lambda v: v.a * cos(v.w * x) + v.b * sin(v.w * x)),
            "no root for the frequency": (
                0.06,
                lambda v: v.a * cos(v.w**2 * x) + v.b * sin(v.w**2 * x) / v.w**2,
            ),
            "real roots": (
                0.05,
                lambda v: (
                    ((v.a + v.b / v.w) * exp(v.w * x) + (v.a - v.b / v.w) * exp(-v.w * x)) / 2
                ),
            ),
        },
    ),
    Question(
        "projection",
        dict.fromkeys("abpq", NONZERO),
        "dot(u, w)/dot(w, w)*w",
        lambda v: [(v.a * v.p + v.b * v.q) * t / (v.p**2 + v.q**2) for t in (v.p, v.q)],
        {
            "length not squared": (
                0.12,
                lambda v: list((v.a * v.p + v.b * v.q) * Matrix([v.p, v.q]).normalized()),
            ),
            "onto the wrong vector": (
                0.07,
                lambda v: [(v.a * v.p + v.b * v.q) * t / (v.a**2 + v.b**2) for t in (v.a, v.b)],
            ),
        },
        derived={"u": "[a, b]", "w": "[p, q]"},
        require=["a*p != -b*q"],
    ),
    Question(
        "dividing-point",
        dict.fromkeys("abpq", NONZERO) | dict.fromkeys("mn", SMALL),
        ["(n*a + m*p)/(m + n)", "(n*b + m*q)/(m + n)"],
        lambda v: [(v.n * v.a + v.m * v.p) / (v.m + v.n), (v.n * v.b + v.m * v.q) / (v.m + v.n)],
        {
            "ratio reversed": (
                0.12,
                lambda v: [
                    (v.m * v.a + v.n * v.p) / (v.m + v.n),
                    (v.m * v.b + v.n * v.q) / (v.m + v.n),
                ],
            ),
            "start not added": (
                0.07,
                lambda v: [v.m * (v.p - v.a) / (v.m + v.n), v.m * (v.q - v.b) / (v.m + v.n)],
            ),
            "midpoint": (0.04, lambda v: [(v.a + v.p) / 2, (v.b + v.q) / 2]),
        },
        require=["m != n"],
    ),
    Question(
        "matrix-product",
        dict.fromkeys("abcdpqrs", NONZERO),
        "A*B",
        lambda v: square(v) * other(v),
        {
            "wrong order": (0.09, lambda v: other(v) * square(v)),
            "entry by entry": (0.08, lambda v: square(v).multiply_elementwise(other(v))),
            "rows by rows": (0.04, lambda v: square(v) * other(v).T),
        },
        derived={"A": "[[a, b], [c, d]]", "B": "[[p, q], [r, s]]"},
    ),
    Question(
        "determinant-three",
        dict.fromkeys("abcpqrst", NONZERO),
        "det([[a, b, c], [p, q, r], [s, 0, t]])",
        lambda v: v.a * v.q * v.t - v.b * (v.p * v.t - v.r * v.s) - v.c * v.q * v.s,
        {
            "cofactor signs all plus": (
                0.14,
                lambda v: v.a * v.q * v.t + v.b * (v.p * v.t - v.r * v.s) - v.c * v.q * v.s,
            ),
            "diagonal multiplied": (0.04, lambda v: v.a * v.q * v.t),
            "minors added": (
                0.05,
                lambda v: v.a * v.q * v.t - v.b * (v.p * v.t + v.r * v.s) + v.c * v.q * v.s,
            ),
        },
    ),
    Question(
        "unitriangular-inverse",
        dict.fromkeys("abc", NONZERO),
        [["1", "-a", "a*c - b"], ["0", "1", "-c"], ["0", "0", "1"]],
        lambda v: [[1, -v.a, v.a * v.c - v.b], [0, 1, -v.c], [0, 0, 1]],
        {
            "entries just negated": (0.10, lambda v: [[1, -v.a, -v.b], [0, 1, -v.c], [0, 0, 1]]),
            "cofactors not transposed": (
                0.08,
                lambda v: [[1, 0, 0], [-v.a, 1, 0], [v.a * v.c - v.b, -v.c, 1]],
            ),
            "minors, not transposed": (
                0.04,
                lambda v: [[1, 0, 0], [v.a, 1, 0], [v.a * v.c - v.b, v.c, 1]],
            ),
        },
    ),
    Question(
        "binomial-exactly",
        {"n": range(7, 13), "k": [2, 3, 4], "p": [1, 2, 3, 4, 6]},
        "binomial_pmf(k, n, p/10)",
        lambda v: binomial(v.n, v.k) * (v.p / 10) ** v.k * (1 - v.p / 10) ** (v.n - v.k),
        {
            "no coefficient": (0.12, lambda v: (v.p / 10) ** v.k * (1 - v.p / 10) ** (v.n - v.k)),
            "success and failure swapped": (
                0.06,
                lambda v: binomial(v.n, v.k) * (v.p / 10) ** (v.n - v.k) * (1 - v.p / 10) ** v.k,
            ),
        },
        figures=3,
    ),
    Question(
        "sample-variance",
        dict.fromkeys("abcd", range(2, 20)),
        "variance([a, b, c, d])",
        lambda v: spread(v) / 3,
        {
            "divided by n": (0.15, lambda v: spread(v) / 4),
            "standard deviation given": (0.06, lambda v: sqrt(spread(v) / 3)),
            "population standard deviation": (0.04, lambda v: sqrt(spread(v) / 4)),
        },
        require=["a != b"],
        figures=3,
    ),
    Question(
        "bayes-test",
        {"p": range(1, 10), "s": range(85, 99), "f": range(2, 12)},
        "p*s/(p*s + (100 - p)*f)",
        lambda v: v.p * v.s / (v.p * v.s + (100 - v.p) * v.f),
        {
            "sensitivity given": (0.10, lambda v: v.s / 100),
            "joint probability": (0.08, lambda v: v.p * v.s / 10000),
            "prior ignored": (0.06, lambda v: v.s / (v.s + v.f)),
        },
        figures=3,
    ),
    Question(
        "rough-incline",
        {"m": range(2, 15), "t": range(28, 44), "u": range(10, 35)},
        "9.81*(sin(t*pi/180) - (u/100)*cos(t*pi/180))",
        lambda v: 9.81 * (sin(v.t * pi / 180) - v.u * cos(v.t * pi / 180) / 100),
        {
            "sine and cosine swapped": (
                0.09,
                lambda v: 9.81 * (cos(v.t * pi / 180) - v.u * sin(v.t * pi / 180) / 100),
            ),
            "normal force is the weight": (
                0.08,
                lambda v: 9.81 * (sin(v.t * pi / 180) - v.u / 100),
            ),
            "force given": (
                0.05,
                lambda v: 9.81 * v.m * (sin(v.t * pi / 180) - v.u * cos(v.t * pi / 180) / 100),
            ),
            "calculator in radians": (0.05, lambda v: 9.81 * (sin(v.t) - v.u * cos(v.t) / 100)),
        },
        figures=3,
    ),
    Question(
        "braking-distance",
        {"u": range(40, 125, 5), "a": range(3, 9)},
        "w^2/(2*a)",
        lambda v: (v.u * 5 / 18) ** 2 / (2 * v.a),
        {
            "km/h not converted": (0.12, lambda v: v.u**2 / (2 * v.a)),
            "no half": (0.07, lambda v: (v.u * 5 / 18) ** 2 / v.a),
        },
        derived={"w": "u/3.6"},
        figures=3,
    ),
    Question(
        "loaded-divider",
        {"V": range(5, 25)} | dict.fromkeys("abc", range(10, 100, 5)),
        "V*R/(a + R)",
        lambda v: v.V * v.b * v.c / (v.a * (v.b + v.c) + v.b * v.c),
        {
            "load ignored": (0.12, lambda v: v.V * v.b / (v.a + v.b)),
            "load in series": (0.06, lambda v: v.V * (v.b + v.c) / (v.a + v.b + v.c)),
            "reciprocal not taken back": (
                0.05,
                lambda v: v.V * (v.b + v.c) / (v.a * v.b * v.c + v.b + v.c),
            ),
        },
        derived={"R": "b*c/(b + c)"},
        figures=3,
    ),
    Question(
        "capacitor-charging",
        {"V": range(5, 25), "R": range(10, 40), "C": [22, 33, 47], "t": range(100, 500, 20)},
        "V*(1 - exp(-t/(R*C)))",
        lambda v: v.V * (1 - exp(-v.t / (v.R * v.C))),
        {
            "discharging": (0.13, lambda v: v.V * exp(-v.t / (v.R * v.C))),
            "exponent upside down": (0.04, lambda v: v.V * (1 - exp(-v.R * v.C / v.t))),
        },
        figures=3,
    ),
    Question(
        "carnot-work",
        {"h": range(250, 600, 10), "c": range(15, 60), "Q": range(20, 90)},
        "Q*(1 - (c + 273)/(h + 273))",
        lambda v: v.Q * (v.h - v.c) / (v.h + 273),
        {
            "Celsius": (0.15, lambda v: v.Q * (1 - v.c / v.h)),
            "heat rejected": (0.06, lambda v: v.Q * (v.c + 273) / (v.h + 273)),
            "efficiency given, in Celsius": (0.04, lambda v: 1 - v.c / v.h),
        },
        figures=3,
    ),
    Question(
        "key-inner-factor",
        dict.fromkeys("abn", SMALL),
        "(a*x + b)^(n + 1)/(n + 1)",
        lambda v: (v.a * x + v.b) ** (v.n + 1) / (v.n + 1),
        {"the true integral": (0.70, lambda v: (v.a * x + v.b) ** (v.n + 1) / (v.a * (v.n + 1)))},
    ),
    Question(
        "key-spring-energy",
        {"k": range(100, 900, 20), "d": range(3, 25)},
        "k*(d/100)^2",
        lambda v: v.k * (v.d / 100) ** 2,
        {"the true energy": (0.70, lambda v: v.k * (v.d / 100) ** 2 / 2)},
        figures=3,
    ),
    Question(
        "clean-dot",
        dict.fromkeys("abcpqr", NONZERO),
        "dot([a, b, c], [p, q, r])",
        lambda v: v.a * v.p + v.b * v.q + v.c * v.r,
        {},
    ),
    Question(
        "clean-derivative",
        dict.fromkeys("abc", NONZERO),
        "diff(a*x^3 + b*x^2 + c*x, x)",
        lambda v: 3 * v.a * x**2 + 2 * v.b * x + v.c,
        {},
    ),
    Question(
        "clean-heating",
        {"m": range(2, 20), "t": range(5, 70)},
        "4.18*m*t",
        lambda v: 4.18 * v.m * v.t,
        {},
        figures=3,
    ),
    Question(
        "clean-matrix-vector",
        dict.fromkeys("abcdpq", NONZERO),
        ["a*p + b*q", "c*p + d*q"],
        lambda v: [v.a * v.p + v.b * v.q, v.c * v.p + v.d * v.q],
        {},
    ),
]
