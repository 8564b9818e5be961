"""The language's functions, by subject. Importing this fills the table."""

from grader.language.functions import (  # noqa: F401
    algebra,
    calculus,
    draws,
    figures,
    linear,
    lists,
    logic,
    matrices,
    numbers,
    probability,
)
