"""The built-in functions and their spellings."""

CIRCULAR = ("sin", "cos", "tan", "csc", "sec", "cot")
TRIGONOMETRIC = (*CIRCULAR, *(f"{name}h" for name in CIRCULAR))
INVERSES = {name: f"a{name}" for name in TRIGONOMETRIC}
SPECIAL = ("beta", "gamma", "zeta")

# Short words that also occur as products of symbols, as in r*e**(I*t).
ONLY_BEFORE_BRACKET = frozenset(
    {"re", "im", "arg", "sum", "Min", "Max", "diff", "sign", "erf", "atan2"}
)

# Other tools' instructions to rewrite an expression.
COMMANDS = frozenset(
    "limit Limit round Round gcd lcm GCD LCM product Product prod "
    "simplify Simplify expand Expand factor Factor solve Solve apart Apart together Together "
    "ratsimp trigsimp radcan partfrac taylor series Series subst evalf float laplace".split()
)
# Well known, but we cannot work them out. A cell that depends on one is at worst undecided.
UNWORKABLE = COMMANDS | frozenset(
    "DiracDelta besselj bessely besseli besselk BesselJ BesselY BesselI BesselK LambertW lambertw "
    "ProductLog Piecewise piecewise erfi Erfi erfinv airyai airybi digamma polygamma "
    "polylog legendre hermite KroneckerDelta".split()
)

# The first functions of the teacher's language. Unlike the others, they are found inside a run
# of letters too, as in `kdet(A)`.
ARRAY_FUNCTIONS = frozenset(
    "transpose inverse det trace rank identity diag norm dot cross column jacobian subs".split()
)

_TWO = (2, 2, "two arguments")
_SEVERAL = (1, 1000, "a list of arguments")
_ARITIES = {
    **dict.fromkeys("atan2 binomial beta Rational Pow root Mod hypot".split(), _TWO),
    **dict.fromkeys(("Max", "Min", *UNWORKABLE), _SEVERAL),
    "log": (1, 2, "an argument and, if you like, a base"),
    "diff": (1, 20, "an expression and a variable, as in `diff(x**2, x)`"),
    "sum": (4, 4, "a term and a range, as in `sum(k, (k, 1, n))`"),
    "integrate": (2, 4, "an expression and a range, as in `integrate(x**2, (x, 0, 1))`"),
}


def arity(name: str) -> tuple[int, int, str]:
    """The fewest and most arguments, and the same in words."""
    return _ARITIES.get(name, (1, 1, "one argument"))


def _spellings() -> dict[str, str]:
    plain = (
        "atan2 sinc exp log log10 log2 sqrt cbrt Abs sign Max Min floor ceiling arg re im "
        "conjugate factorial factorial2 binomial erf Heaviside diff sum"
    )
    spellings = {name: name for name in plain.split()}
    longer = {"cosec": "csc", "cotan": "cot", "cosech": "csch", "cotanh": "coth"}
    for spelling, name in {**{name: name for name in TRIGONOMETRIC}, **longer}.items():
        spellings[spelling] = name
        spellings[f"a{spelling}"] = spellings[f"arc{spelling}"] = INVERSES[name]
    spellings.update(arctan2="atan2", Exp="exp", ln="log", abs="Abs", max="Max", min="Min")
    spellings.update(ceil="ceiling", summation="sum", sgn="sign")
    spellings.update({f"ar{name}": INVERSES[name] for name in ("sinh", "cosh", "tanh")})
    capitals = {text.upper(): name for text, name in spellings.items() if name not in ("re", "im")}
    return spellings | capitals


SPELLINGS = _spellings()


def _other_tools() -> dict[str, str]:
    # Not Asin and its like, which are A times sin.
    found = {t.capitalize(): name for t, name in SPELLINGS.items() if t[1:] not in SPELLINGS}
    found |= {f"Arc{name.capitalize()}": inverse for name, inverse in INVERSES.items()}
    synonyms = {
        "log10": "lg Lg",
        "conjugate": "conj Conj",
        "re": "real realpart",
        "im": "imag imagpart",
        "Abs": "fabs cabs absolute",
        "sign": "signum",
        "binomial": "nchoosek comb",
        "Heaviside": "heaviside HeavisideTheta",
        "DiracDelta": "dirac",
        "erfc": "erfc Erfc",
        "hypot": "hypot",
        "cbrt": "CubeRoot",
        "root": "root nthroot real_root Surd",
        "Rational": "Rational Fraction",
        "Pow": "Pow pow power Power",
        "Mod": "Mod mod",
        "diff": "Derivative derivative",
        "integrate": "integrate Integrate Integral int",
        **{f"{name} degrees": f"{name}d" for name in ("sin", "cos", "tan")},
    }
    found |= {text: name for name, texts in synonyms.items() for text in texts.split()}
    found |= {name: name for name in UNWORKABLE}
    return {text: name for text, name in found.items() if text not in SPELLINGS}


# From SymPy, NumPy, MATLAB, Maxima and Mathematica. Each is a function only before its bracket.
OTHER_SPELLINGS = _other_tools()
