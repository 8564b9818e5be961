"""The built-in functions and their spellings."""

CIRCULAR = ("sin", "cos", "tan", "csc", "sec", "cot")
TRIGONOMETRIC = (*CIRCULAR, *(f"{name}h" for name in CIRCULAR))
INVERSES = {name: f"a{name}" for name in TRIGONOMETRIC}
SPECIAL = ("beta", "gamma", "zeta")

# Short words that also occur as products of symbols, as in r*e**(I*t).
ONLY_BEFORE_BRACKET = frozenset(
    {"re", "im", "arg", "sum", "Min", "Max", "diff", "sign", "erf", "atan2"}
)

_TWO = (2, 2, "two arguments")
_SEVERAL = (1, 1000, "a list of arguments")
_ARITIES = {
    "atan2": _TWO,
    "binomial": _TWO,
    "beta": _TWO,
    "log": (1, 2, "an argument and, if you like, a base"),
    "Max": _SEVERAL,
    "Min": _SEVERAL,
    "diff": (1, 20, "an expression and a variable, as in `diff(x**2, x)`"),
    "sum": (4, 4, "a term and a range, as in `sum(k, (k, 1, n))`"),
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
