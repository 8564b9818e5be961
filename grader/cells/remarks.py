"""Why a cell is wrong, where that can be said without giving the answer away."""

import re
from collections.abc import Callable, Sequence

from grader.cells import advice, kinds, quantities, sets, slips
from grader.cells.rereadings import reread, would_be_right
from grader.compare.equality import Prover
from grader.compare.exact.fractions import whole_exponent
from grader.compare.leeway import accepts
from grader.compare.numeric.balls import Precision
from grader.compare.numeric.evaluation import SAMPLE_PRECISION, sample
from grader.messages import Remark
from grader.question.answers import AnswerCell
from grader.question.reading import Reading
from grader.question.scheme import Scheme
from grader.syntax import tree
from grader.syntax.functions import TRIGONOMETRIC, UNWORKABLE
from grader.syntax.numerals import DECIMAL_COMMA
from grader.syntax.tree import Node

_SAME_EVERYWHERE = frozenset({"exp", *TRIGONOMETRIC})
_LIST = re.compile(r"\s*[(\[][^<>≤≥{},]*,[^<>≤≥{}]*[)\]]\s*")
# As a phone writes the first word.
_CAPITALISED = re.compile(
    r"\b(?:Sin|Cos|Tan|Sec|Cot|Sinh|Cosh|Tanh|Ln|Log|Sqrt|Arc[a-z]+)\b(?!\s*[(\[^])"
)


def _other_kind(response: Reading, answer: AnswerCell) -> Remark | None:
    remark = kinds.remark_on_kind(response.tree or tree.ZERO, answer.reading.tree or tree.ZERO)
    return None if remark is None or sets.are_comparable(response, answer.reading) else remark


def _read_as_function(response: Reading, answer: AnswerCell) -> Remark | None:
    """In strict syntax x(x+1) is a function, which is seldom what was meant."""
    given = response.parsed
    expected = answer.reading.parsed
    if not given or not expected or not given.applied:
        return None
    names = tree.symbols(expected.tree) & given.applied - expected.applied
    return Remark.of("read_as_function", text=f"{min(names)}(...)") if names else None


def _capitalised_function(response: Reading, answer: AnswerCell) -> Remark | None:
    found = _CAPITALISED.search(response.text or "")
    return Remark.of("function_case", text=found[0]) if found else None


def _would_match(
    given: Sequence[Node], expected: Sequence[Node], scheme: Scheme, prover: Prover
) -> bool:
    if len(given) != len(expected) or given[0][0] in tree.INEQUALITIES or given[0][0] == "set":
        return False
    with Precision(SAMPLE_PRECISION):
        return all(
            accepts(*pair, scheme.leeway, prover).level
            for pair in zip(given, expected, strict=True)
        )


def _only_if_positive(response: Reading, answer: AnswerCell) -> Remark | None:
    scheme = answer.scheme
    expected = answer.reading.branches
    if answer.statements or scheme.params.match not in ("entries", "unordered"):
        return None
    if not any(map(_minds_signs, (*response.branches, *expected))):
        return None

    prover = Prover(scheme.language.assumptions.positive, scheme.language.limits.steps // 4)
    with Precision(SAMPLE_PRECISION):
        point = prover.assumptions.first_point
        sides = (side for node in response.branches for side in _sides(node))
        if any(sample(side, point) is None for side in sides):
            return None
    if not _would_match(response.branches, expected, scheme, prover):
        return None
    # Every multiple of arg(z) is zero for positive z, and so none is nearly right.
    if expected != (tree.ZERO,) and _would_match([tree.ZERO], expected, scheme, prover):
        return None
    return Remark("only_if_positive")


def _sides(node: Node) -> Sequence[Node]:
    return node[2:] if node[0] == "eq" else (node,)


def _minds_signs(node: Node) -> bool:
    """Whether it has a part whose identities depend on its symbols' signs."""
    for part in tree.walk(node):
        if part[0] == "call" and part[1] not in _SAME_EVERYWHERE:
            return bool(tree.symbols(node))
        if part[0] == "pow" and part[2] != tree.EULER and whole_exponent(part[3]) is None:
            return bool(tree.symbols(node))
    return False


def _letter_case(response: Reading, answer: AnswerCell) -> Remark | None:
    names = answer.reader.vocabulary.context.names
    if response.parsed:
        names |= response.parsed.names
    small = {name: ("sym", name.lower()) for name in names}
    if len(set(small.values())) == len(small) or answer.statements or not answer.reading.branches:
        return None

    given = [tree.substitute(branch, small) for branch in response.branches]
    expected = [tree.substitute(branch, small) for branch in answer.reading.branches]
    both = given + expected
    if any(node[0] != "eq" and node[0] in tree.STATEMENTS for node in both):
        return None

    prover = answer.scheme.prover()
    with Precision(SAMPLE_PRECISION):
        if not all(prover.is_defined(side) for node in both for side in _sides(node)):
            return None
    return Remark("letter_case") if _would_match(given, expected, answer.scheme, prover) else None


def _unexpected_symbol(response: Reading, answer: AnswerCell) -> Remark | None:
    known = answer.reader.vocabulary.context.names
    if response.parsed is None or response.parsed.names <= known:
        return None
    new = (tree.symbols(response.parsed.tree) | response.parsed.applied - UNWORKABLE) - known
    new -= advice.own_unknowns(response.parsed, answer)
    if answer.scheme.allows_new_symbols:
        # The usual names of arbitrary constants are no slip.
        new = {name for name in new if name.swapcase() in known or name[0] not in "ABCKckst"}
    return Remark.of("unexpected_symbol", text=min(new)) if new else None


def _decimal_comma(response: Reading, answer: AnswerCell) -> Remark | None:
    """The comma of ln(1,5) gives a base, and that of {1,5} parts two members."""
    text = response.text or ""
    found = DECIMAL_COMMA.search(text)
    if not found:
        return None

    with_points = DECIMAL_COMMA.sub(r"\1.\2", text)
    if (response.tree or tree.ZERO)[0] in tree.STATEMENTS - {"eq"}:
        is_likely = would_be_right(with_points, response, answer)
    else:
        is_likely = bool(reread(with_points, response, answer).branches)
    return Remark.of("maybe_decimal_comma", text=found[0]) if is_likely else None


# Likeliest cause first. The first that has something to say is used.
_REASONS: tuple[Callable[[Reading, AnswerCell], Remark | None], ...] = (
    _decimal_comma,
    _other_kind,
    _read_as_function,
    _capitalised_function,
    slips.longer_exponent,
    quantities.why_wrong,
    slips.other_angle_unit,
    _only_if_positive,
    _letter_case,
    slips.renamed_constants,
    _unexpected_symbol,
    slips.rounded_inside,
)


def why_wrong(response: Reading, answer: AnswerCell) -> Remark | None:
    for reason in _REASONS:
        if remark := reason(response, answer):
            return remark
    return None


def why_unreadable(response: Reading, answer: AnswerCell) -> Remark | None:
    """The comma of (0,1) is no decimal point if an inequality or a set is wanted."""
    expected = answer.reading.tree or tree.ZERO
    wants_several = expected[0] == "set" or expected[0] in tree.INEQUALITIES
    if wants_several and not response.parsed and _LIST.fullmatch(response.text or ""):
        return kinds.remark_on_kind(tree.ZERO, expected)
    return advice.on_label(response.text or "", answer) or response.remark
