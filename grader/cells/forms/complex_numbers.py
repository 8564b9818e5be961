"""`cartesian` and `polar`."""

from flint import acb

from grader.cells.forms.parts import Setting, unsigned
from grader.cells.forms.powers import base_and_exponent
from grader.cells.written import MINUS, canonical, factors, terms
from grader.compare.numeric.balls import Precision
from grader.compare.numeric.evaluation import SAMPLE_PRECISION, sample
from grader.syntax import tree
from grader.syntax.tree import Node


def is_cartesian(node: Node, setting: Setting) -> bool:
    above = [
        part for part in factors(node) if part is not MINUS and not _is_real_divisor(part, setting)
    ]
    if len(above) == 1 and above[0][0] == "add":
        node = above[0]
    unreal = [term for term in terms(node) if not _is_real(term, setting)]
    return not unreal or (len(unreal) == 1 and _imaginary_part(unreal[0], setting) is not None)


def is_polar(node: Node, setting: Setting) -> bool:
    written = [tree.neg(tree.ONE) if part is MINUS else part for part in factors(node)]
    phases = [part for part in written if _is_phase(part, setting)]
    size = tree.mul(*(part for part in written if part not in phases))
    if len(phases) != 1 or not _is_real(size, setting):
        return False
    return bool(_value(size, setting).real > 0)


def _is_phase(node: Node, setting: Setting) -> bool:
    if (power := base_and_exponent(node)) and power[0][1] == "e":
        return _imaginary_part(power[1], setting) is not None

    parts = list(terms(node))
    if len(parts) != 2:
        return False
    for real, imaginary in (parts, parts[::-1]):
        sine = _imaginary_part(imaginary, setting)
        if sine and (real[1], sine[1]) == ("cos", "sin") and _is_real(real, setting):
            return canonical(real[2]) == canonical(sine[2])
    return False


def _imaginary_part(term: Node, setting: Setting) -> Node | None:
    """The b of a term that is written as i times a real b."""
    is_negative = term[0] == "neg"
    rest = [part for part in factors(unsigned(term)) if part != tree.IMAGINARY]
    count = sum(part == tree.IMAGINARY for part in tree.walk(term))
    part = tree.mul(*(tree.neg(tree.ONE) if each is MINUS else each for each in rest))
    if count != 1 or not _is_real(part, setting):
        return None
    return tree.neg(part) if is_negative else part


def _is_real_divisor(factor: Node, setting: Setting) -> bool:
    return factor[0] == "inv" and _is_real(factor, setting)


def _is_real(node: Node, setting: Setting) -> bool:
    """As it is written, with positive symbols."""
    return tree.IMAGINARY not in tree.walk(node) and bool(_value(node, setting).imag.contains(0))


def _value(node: Node, setting: Setting) -> acb:
    unsigned_node = tree.rebuild(node, lambda part: part[2] if part[0] == "pm" else part)
    with Precision(SAMPLE_PRECISION):
        value = sample(unsigned_node, setting.prover.assumptions.positive.first_point)
        return acb(1 if value is None else value)
