"""What `explain` adds to a cell."""

from collections.abc import Iterator, Mapping
from itertools import islice, product

from flint import acb, fmpq

from grader.cells.results import Explanation
from grader.compare.leeway import EXACT
from grader.compare.numeric import balls
from grader.compare.numeric.balls import NoValueError, Precision, Value
from grader.compare.numeric.domains import Assumptions
from grader.compare.numeric.evaluation import Evaluator
from grader.compare.verdict import Verdict
from grader.question.answers import AnswerCell
from grader.question.reading import Reading
from grader.syntax import tree
from grader.syntax.printing import as_latex, as_text
from grader.syntax.tree import Node

_EASY_VALUES = [fmpq(1), fmpq(2), fmpq(-1), fmpq(3), fmpq(-2), fmpq(1, 2), fmpq(-1, 2), fmpq(4)]


def explanation(response: Reading, answer: AnswerCell, verdict: Verdict) -> Explanation | None:
    if response.tree is None or response.parsed is None:
        return None

    scheme = answer.scheme
    assumptions = scheme.language.assumptions
    values = None
    with Precision(128):
        branches = () if response.quantity else response.branches
        simplified = [_simplified(branch, assumptions) for branch in branches]
        if verdict.different and _is_compared_directly(response, answer):
            sides = (response.branches[0], answer.reading.branches[0])
            witness = verdict.witness if scheme.leeway is EXACT else None
            values = _counterexample(sides, assumptions, witness)

    return Explanation(
        as_latex(response.tree, scheme.language.vocabulary.latex, response.parsed.imaginary_letter),
        ", ".join(dict.fromkeys(simplified)) or as_text(response.tree),
        tuple(values.items()) if values else (),
    )


def _is_compared_directly(response: Reading, answer: AnswerCell) -> bool:
    """Whether a point at which the two differ shows why the response is wrong."""
    scheme = answer.scheme
    if scheme.params.match != "entries" or scheme.frees_constants or scheme.leeway.over:
        return False
    if answer.statements or response.quantity:
        return False
    return len(response.branches) == len(answer.reading.branches) == 1


def _simplified(node: Node, assumptions: Assumptions) -> str:
    from grader.compare.exact import algebra

    if node[0] == "eq":
        return " = ".join(_simplified(side, assumptions) for side in node[2:])
    return algebra.simplified(node, assumptions) or as_text(node)


def _counterexample(
    sides: tuple[Node, Node], assumptions: Assumptions, witness: Mapping[str, Value] | None
) -> dict[str, str] | None:
    names = sorted(tree.symbols(tree.add(*sides)))
    points = [*_easy_points(names, assumptions), assumptions.first_point]
    if tree.size(tree.add(*sides)) >= 500:
        points = points[-1:]

    for point in points:
        try:
            if balls.differ(*map(Evaluator(point).value, sides)):
                return {name: _written(point[name]) for name in names}
        except NoValueError:
            continue
    if witness and witness.keys() == set(names):
        return {name: _written(witness[name]) for name in names}
    return None


def _easy_points(names: list[str], assumptions: Assumptions) -> Iterator[dict[str, Value]]:
    choices = []
    for name in names:
        domain = assumptions.of(name)
        values = [] if domain.imaginary else list(filter(domain.admits, _EASY_VALUES))
        if not domain.real:
            values.append(acb(0, 1))
        choices.append(values)

    for chosen in islice(product(*choices), 100):
        yield dict(zip(names, chosen, strict=True))


def _written(value: Value) -> str:
    if type(value) is fmpq:
        return str(value)
    real = value.real.mid().fmpq()
    imaginary = value.imag.mid().fmpq()
    text = f"{real} + {imaginary}*I".replace("+ -", "- ") if real else f"{imaginary}*I"
    return "I" if text == "1*I" else text
