"""A mark scheme: all of a question but its answer. Many questions share one."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

from grader.compare.equality import Prover
from grader.compare.leeway import EXACT, Leeway
from grader.question.language import Language
from grader.question.params import Params
from grader.syntax import tree
from grader.syntax.tree import Node


@dataclass(frozen=True, eq=False)
class Scheme:
    params: Params
    language: Language
    leeway: Leeway
    # The results of the cells that have been marked under it.
    results: dict[Hashable, Any] = field(default_factory=dict, init=False)

    @classmethod
    def of(cls, params: Params, language: Language) -> "Scheme":
        leeway = Leeway(_node(params.atol), _node(params.rtol), language.variables)
        return cls(params, language, EXACT if leeway == EXACT else leeway)

    @property
    def is_scored(self) -> bool:
        return bool(self.params.partial_credit or self.params.weights)

    def prover(self) -> Prover:
        return Prover(self.language.assumptions, self.language.limits.steps)


def _node(value: Fraction | None) -> Node | None:
    return tree.number(value.numerator, value.denominator) if value else None
