"""Cells that differ only in their terms' weights, as `3x + 5sin(2x)` and `8x + 4sin(2x)` do.

What holds for a whole family is found once: that its cells have values, and when they equal
another family's.
"""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field

from grader.compare.numeric.balls import Precision
from grader.compare.numeric.evaluation import SAMPLE_PRECISION, Evaluator
from grader.compare.weighted import WeightedProof
from grader.syntax import tree
from grader.syntax.templates import Template
from grader.syntax.terms import Term, TooManyTermsError, terms_of


@dataclass(eq=False, slots=True)
class Family:
    template: Template
    names: frozenset[str]
    terms: Sequence[Term]
    # Against other families.
    proofs: dict[Hashable, WeightedProof] = field(default_factory=dict)


def family_of(template: Template, numbers: Sequence[str], sampler: Evaluator) -> Family | None:
    """That of the cell with these numbers. None unless every member surely has a value."""
    parsed = template.with_open_weights(numbers)
    if parsed.ambiguous_bars:
        return None
    try:
        terms = terms_of(parsed.tree, template.weights)
    except TooManyTermsError:
        return None
    with Precision(SAMPLE_PRECISION):
        has_values = all(sampler.sample(tree.mul(*term.factors)) is not None for term in terms)
    return Family(template, parsed.names, terms) if has_values else None
