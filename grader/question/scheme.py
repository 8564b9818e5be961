"""A mark scheme: all of a question but its answer. Many questions share one."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import Any

from grader.compare.equality import Prover
from grader.compare.leeway import EXACT, Leeway
from grader.question.language import Language
from grader.question.params import Params
from grader.syntax import tree
from grader.syntax.shapes import Shape
from grader.syntax.tree import Node


@dataclass(frozen=True, eq=False)
class Scheme:
    params: Params
    language: Language
    leeway: Leeway
    # With `cell_params`: each cell's own scheme, and their shape.
    cells: tuple["Scheme", ...] = ()
    cells_shape: Shape = None
    # The results of the cells that have been marked under it.
    results: dict[Hashable, Any] = field(default_factory=dict, init=False)
    # Whether each cell that has met a case plainly differs from it.
    differences: dict[Hashable, bool] = field(default_factory=dict, init=False)

    @classmethod
    def of(cls, params: Params, language: Language) -> "Scheme":
        leeway = Leeway(_node(params.atol), _node(params.rtol), language.variables, language.ranges)
        return cls(params, language, EXACT if leeway == EXACT else leeway)

    @cached_property
    def is_scored(self) -> bool:
        params = self.params
        weighted = params.weights or any(each.weight is not None for each in params.properties)
        for_form = any(
            scheme.params.form_mark or scheme.params.unit_mark for scheme in self.cells or [self]
        )
        return bool(params.partial_credit or weighted or for_form)

    @cached_property
    def is_plain(self) -> bool:
        """Whether a cell is correct only if it is exactly equal to the answer's."""
        params = self.params
        has_rule = params.criteria or params.has_precision or self.frees_constants
        return self.leeway is EXACT and not has_rule

    @cached_property
    def frees_constants(self) -> bool:
        return bool(self.leeway.variables or self.params.constants or self.params.antiderivative)

    @cached_property
    def is_cell_by_cell(self) -> bool:
        """Whether each cell can be marked without the others."""
        has_constants = any(scheme.params.constants for scheme in self.cells or [self])
        return self.params.match == "entries" and not has_constants

    @cached_property
    def is_simple(self) -> bool:
        """Whether its cells need nothing more than their readings."""
        return self.is_plain and not (self.params.form or self.params.syntactical_comparison)

    @cached_property
    def allows_new_symbols(self) -> bool:
        params = self.params
        return self.frees_constants or params.match not in ("entries", "unordered")

    def prover(self) -> Prover:
        return Prover(self.language.assumptions, self.language.limits.steps)

    def real_prover(self) -> Prover:
        return Prover(self.language.assumptions.real, self.language.limits.steps)


def _node(value: Fraction | None) -> Node | None:
    return tree.number(value.numerator, value.denominator) if value else None
