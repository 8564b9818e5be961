"""A cell's text, made ready to compare: parsed, resolved, and checked to have a value."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from grader.compare.equality import Prover
from grader.compare.exact.derivatives import derivative
from grader.compare.numeric.balls import Precision, UndefinedError, Value
from grader.compare.numeric.domains import Assumptions
from grader.compare.numeric.evaluation import SAMPLE_PRECISION, sample
from grader.compare.verdict import TooLargeError
from grader.limits import Limits
from grader.messages import Remark
from grader.question.memory import Memory
from grader.syntax import tree
from grader.syntax.parser import Parsed, parse
from grader.syntax.shapes import Cell
from grader.syntax.tokens import UnreadableError
from grader.syntax.tree import Node
from grader.syntax.vocabulary import Vocabulary

UNDECIDED_REMARK = Remark("undecided")


@dataclass(eq=False, slots=True)
class Reading:
    """Readings are shared, so nothing may change one."""

    text: Cell = None
    # None if the text is unreadable.
    parsed: Parsed | None = None
    # One tree, or two for a ±. Empty if there is nothing to compare.
    branches: tuple[Node, ...] = ()
    # The value at the first point, if this is one plain expression and has a value there.
    sample: Value | None = None
    remark: Remark | None = None

    @property
    def tree(self) -> Node | None:
        return self.parsed.tree if self.parsed else None

    @property
    def undecided(self) -> bool:
        return self.remark is UNDECIDED_REMARK

    def mapped(self, change: Callable[[Node], Node]) -> "Reading":
        return replace(self, branches=tuple(map(change, self.branches)), sample=None)


# A cell whose reading a guard had to stop.
STOPPED = Reading(remark=UNDECIDED_REMARK)


@dataclass(frozen=True, eq=False)
class Reader:
    vocabulary: Vocabulary
    assumptions: Assumptions
    limits: Limits
    memory: Memory
    _known: dict[tuple[Cell, bool], Reading] = field(default_factory=dict)

    def read(self, text: Cell, is_latex: bool = False) -> Reading:
        key = (text, is_latex)
        if (reading := self._known.get(key)) is None:
            reading = self.memory.keep(self._known, key, self._read(*key), 3 * len(text or ""))
        return reading

    def _read(self, text: Cell, is_latex: bool) -> Reading:
        if text is None:
            return Reading(remark=Remark("not_text"))
        try:
            parsed = parse(text, self.vocabulary, self.limits, is_latex)
        except UnreadableError as error:
            return Reading(text, remark=error.remark())
        return self.resolve(text, parsed)

    def resolve(self, text: Cell, parsed: Parsed) -> Reading:
        node, value = parsed.tree, None
        branches: tuple[Node, ...] = (node,)
        with Precision(SAMPLE_PRECISION):
            if not parsed.unresolved and node[0] != "eq":
                value = sample(node, self.assumptions.first_point)
            if value is None:
                try:
                    branches = _branches(node, Prover(self.assumptions, self.limits.steps))
                except UndefinedError:
                    return Reading(text, parsed, remark=Remark("undefined"))
                except TooLargeError:
                    return Reading(text, parsed, remark=UNDECIDED_REMARK)
        remark = Remark("ambiguous_bars") if parsed.ambiguous_bars else None
        return Reading(text, parsed, branches, value, remark)


def _branches(node: Node, prover: Prover) -> tuple[Node, ...]:
    def resolved(sign: Callable[[Node], Node]) -> Node:
        def change(part: Node) -> Node:
            if part[0] == "pm":
                return sign(part[2])
            return derivative(part[2], part[1], prover.budget) if part[0] == "diff" else part

        branch = tree.rebuild(node, change)
        if branch[0] == "eq":
            return ("eq", None, _valued(branch[2], prover), _valued(branch[3], prover))
        return _valued(branch, prover)

    plus = resolved(lambda part: part)
    signed = any(part[0] == "pm" for part in tree.walk(node))
    return (plus, resolved(tree.neg)) if signed else (plus,)


def _valued(node: Node, prover: Prover) -> Node:
    """The expression with any infinity worked out, once it is known to have a value."""
    if node in (tree.INFINITY, tree.neg(tree.INFINITY)):
        return node
    if tree.INFINITY in tree.walk(node):
        from grader.compare.exact import algebra

        if (closed := algebra.worked_out(node, prover.assumptions)) is None:
            if any(part[0] == "sum" and part[4] == tree.INFINITY for part in tree.walk(node)):
                return node  # It may still be the same series as the other side.
            raise TooLargeError
        if tree.INFINITY in tree.walk(node := closed):
            return node
    defined = prover.is_defined(node)
    if not defined:
        raise TooLargeError if defined is None else UndefinedError
    return node
