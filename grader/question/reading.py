"""A cell's text, made ready to compare: parsed, resolved, and checked to have a value."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from grader import messages
from grader.compare.equality import Prover
from grader.compare.exact.derivatives import derivative
from grader.compare.numeric.balls import Precision, UndefinedError, Value
from grader.compare.numeric.evaluation import SAMPLE_PRECISION, sample
from grader.compare.verdict import TooLargeError
from grader.question.language import Language
from grader.question.memory import Memo
from grader.syntax import plain, tree
from grader.syntax.parser import parse
from grader.syntax.shapes import Cell
from grader.syntax.tokens import UnreadableError
from grader.syntax.tree import Node

_TWO_LETTER_NAMES = ("mu", "nu", "xi")
_TWO_LETTER_NAME = re.compile("|".join(_TWO_LETTER_NAMES))


class Reading(NamedTuple):
    # As parsed. None if the text is unreadable.
    tree: Node | None = None
    # One tree, or two for a ±. Empty if there is nothing to compare.
    branches: tuple[Node, ...] = ()
    # The value at the first point, if this is one plain expression and has a value there.
    sample: Value | None = None
    # The names that were read as arbitrary functions.
    applied: frozenset[str] = frozenset()
    code: str | None = None
    remark: str = ""

    def mapped(self, change: Callable[[Node], Node]) -> "Reading":
        return self._replace(branches=tuple(map(change, self.branches)), sample=None)


def noted(code: str, parsed: Node | None = None) -> Reading:
    return Reading(parsed, code=code, remark=messages.remark(code))


_readings: Memo[Reading] = Memo(400_000)


def read(text: Cell, language: Language, is_latex: bool = False, letters: str = "") -> Reading:
    if text is None:
        return noted("not_text")
    key = (text, language, is_latex, letters)
    return _readings.get(key) or _readings.keep(key, _read(*key), len(text))


def _read(text: str, language: Language, is_latex: bool, letters: str) -> Reading:
    try:
        parsed = parse(text, language.vocabulary.given(letters), language.limits, is_latex)
    except UnreadableError as error:
        return Reading(code=error.code, remark=error.remark())
    node, value = parsed.tree, None
    branches: tuple[Node, ...] = (node,)
    with Precision(SAMPLE_PRECISION):
        if not parsed.unresolved and node[0] != "eq":
            value = sample(node, language.assumptions.first_point)
        if value is None:
            try:
                branches = _branches(node, Prover(language.assumptions, language.limits.steps))
            except UndefinedError:
                return noted("undefined", node)
            except TooLargeError:
                return noted("undecided", node)
    if parsed.ambiguous_bars:
        return noted("ambiguous_bars", node)._replace(branches=branches, sample=value)
    return Reading(node, branches, value, parsed.applied)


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


def letters_of(answer: Sequence[Cell], response: Sequence[Cell], language: Language) -> str:
    """Which short names a response may mean as plain letters, given the answer's symbols."""
    vocabulary = language.vocabulary
    if not language.is_latex and (
        vocabulary.strict or not _TWO_LETTER_NAME.search(" ".join(filter(None, response)))
    ):
        return ""
    used = {
        token[1]
        for text in set(answer)
        if text and len(text) <= language.limits.cell_characters
        for token in plain.lex(text, vocabulary)[0]
        if token[0] in ("name", "function")
    }
    split = [
        name
        for name in _TWO_LETTER_NAMES
        if ("sym", name) not in used and all(vocabulary.token(c)[1] in used for c in name)
    ]
    letters = [letter for letter in "eij" if ("sym", letter) in used]
    has_e = language.is_latex and not used.isdisjoint([("sym", "e"), tree.EULER, "exp"])
    return " ".join(split + letters + ["exp"] * has_e)
