"""The one table of the language's functions. Reading, the manual and the tests all use it."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

Run = TypeVar("Run", bound=Callable[..., Any])
# From the worker and an argument's value to what the function takes. Raises MisfitError.
Converter = Callable[[Any, Any], Any]


@dataclass(frozen=True)
class Function:
    group: str
    signature: str
    help: str
    # An expression, and the text of its value. For a function that draws, a condition on `v`.
    example: str
    result: str
    # It takes the worker, and then arguments whose annotations say what they must be.
    run: Callable[..., Any]
    draws: bool = False
    may_use_sympy: bool = False

    @property
    def name(self) -> str:
        return self.signature.partition("(")[0]

    @cached_property
    def _parameters(self) -> list[inspect.Parameter]:
        return list(inspect.signature(self.run).parameters.values())[1:]

    def converters(self, count: int) -> list[Converter | None] | None:
        """None if it cannot take that many arguments. One with no converter is not worked out."""
        parameters = self._parameters
        if parameters[-1].kind is inspect.Parameter.VAR_POSITIONAL:
            parameters = parameters[:-1] + parameters[-1:] * max(count - len(parameters) + 1, 0)
        needed = sum(each.default is inspect.Parameter.empty for each in parameters)
        if not needed <= count <= len(parameters):
            return None
        return [each.annotation.__metadata__[0] for each in parameters[:count]]


FUNCTIONS: dict[str, Function] = {}


class Group:
    """A heading of the manual's table. Calling it declares a function."""

    def __init__(self, title: str) -> None:
        self.title = title

    def __call__(
        self, signature: str, help: str, example: str, result: str, **traits: bool
    ) -> Callable[[Run], Run]:
        def declare(run: Run) -> Run:
            function = Function(self.title, signature, help, example, result, run, **traits)
            FUNCTIONS[function.name] = function
            return run

        return declare
