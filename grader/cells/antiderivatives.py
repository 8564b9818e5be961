"""`antiderivative`, with `needs_constant` and `needs_modulus`."""

from grader.cells.results import NOT_DECIDED, CellResult, wrong_form
from grader.compare.antiderivatives import lacks_modulus, same_derivative, slope
from grader.compare.equality import Prover
from grader.compare.leeway import is_constant
from grader.compare.numeric.balls import Precision
from grader.compare.numeric.evaluation import SAMPLE_PRECISION
from grader.compare.verdict import DIFFERENT, UNDECIDED, TooLargeError, Verdict
from grader.messages import Remark
from grader.question.answers import AnswerCell
from grader.question.reading import Reading
from grader.question.scheme import Scheme
from grader.syntax import tree
from grader.syntax.tree import Node


def compare(response: Reading, answer: Reading, scheme: Scheme) -> Verdict:
    if response.branches[1:] or answer.branches[1:]:
        return UNDECIDED
    if (sides := _functions(response, answer)) is None:
        return UNDECIDED
    if tree.INFINITY in tree.walk(sides[0]):
        return DIFFERENT
    with Precision(SAMPLE_PRECISION):
        return same_derivative(*sides, scheme.language.integration_variable, scheme.real_prover())


def _functions(response: Reading, answer: Reading) -> tuple[Node, Node] | None:
    """Of equations, the right sides. None if their left sides differ."""
    given, expected = response.branches[0], answer.branches[0]
    if expected[0] not in tree.STATEMENTS:
        return given, expected
    is_explicit = expected[0] == "eq" and given[2] == expected[2]
    return (given[3], expected[3]) if is_explicit else None


def rule(result: CellResult, response: Reading, answer: AnswerCell) -> CellResult:
    params = answer.scheme.params
    name = answer.scheme.language.integration_variable
    if not result.level:
        return result
    sides = _functions(response, answer.reading)
    if sides is None:
        return result

    prover = answer.scheme.real_prover()
    try:
        with Precision(SAMPLE_PRECISION):
            if params.needs_constant and not _has_constant(*sides, name, prover):
                return wrong_form(Remark("needs_constant"), params.form_mark)
            if params.needs_modulus and lacks_modulus(*sides, name, prover):
                return wrong_form(Remark("needs_modulus"), params.form_mark)
    except TooLargeError:
        return NOT_DECIDED
    return result


def _has_constant(response: Node, answer: Node, name: str, prover: Prover) -> bool:
    """Whether it depends on a symbol that the integrand does not."""
    integrand = slope(answer, name, prover)
    return any(
        is_constant(response, prover, [other]).different
        and is_constant(integrand, prover, [other]).level
        for other in sorted(tree.symbols(response) - {name})
    )
