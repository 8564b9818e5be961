"""`forbidden`: functions, symbols and operators that a response may not use, in any spelling."""

from grader.cells.results import CellResult, remarked
from grader.cells.written import is_number
from grader.question.answers import AnswerCell
from grader.question.reading import Reading
from grader.syntax import tree
from grader.syntax.cell import Parsed
from grader.syntax.functions import INVERSES, OTHER_SPELLINGS, SPELLINGS
from grader.syntax.tree import Node
from grader.syntax.vocabulary import Vocabulary

_SYNONYMS = {"^": "**", "!": "factorial"}
_OF_KIND = {"inv": "/", "pow": "**", "diff": "diff", "sum": "sum", "int": "integrate"}
_OF_BASE = {tree.number(10): "log10", tree.TWO: "log2"}


def used_in(parsed: Parsed) -> set[str | Node]:
    """The functions and operators by their usual names, and the symbols as nodes."""
    used: set[str | Node] = set()
    for kind, value, _, _ in parsed.tokens:
        if kind == "sign":
            negates, is_both = value
            if is_both:
                used.update("+-")
            else:
                used.add("-" if negates else "+")
        elif kind == "function" and value not in INVERSES:  # The tree tells sin from sin^-1.
            used.add(value)

    pending = [parsed.tree]
    while pending:
        node = pending.pop()
        kind, name = node[:2]
        if is_number(node):
            continue
        pending += tree.children(node)
        if kind in tree.LEAVES:
            used.add(node)
        elif kind in ("call", "fn"):
            used.add(name if kind == "call" else ("sym", name[0]))
            if name == "log" and node[3:] and node[3] in _OF_BASE:
                used.add(_OF_BASE[node[3]])
        elif kind == "mul" and sum(factor[0] != "inv" for factor in node[2:]) > 1:
            used.add("*")
        elif kind in _OF_KIND:
            used.add(_OF_KIND[kind])
            if kind == "pow" and node[2] == tree.EULER:
                used.add("exp")
    return used | {"factorial"} if "factorial2" in used else used


def first_used(parsed: Parsed, forbidden: tuple[str, ...], vocabulary: Vocabulary) -> str | None:
    used = used_in(parsed)
    constants = dict(vocabulary.context.constants)
    for word in forbidden:
        code = vocabulary.declared.get(word, word)
        function = _SYNONYMS.get(code) or SPELLINGS.get(code) or OTHER_SPELLINGS.get(code) or code
        if function in used or constants.get(word, vocabulary.token(word)[1]) in used:
            return word
    return None


def rule(result: CellResult, response: Reading, answer: AnswerCell) -> CellResult:
    forbidden = answer.scheme.params.forbidden
    if response.parsed is None:
        return result
    word = first_used(response.parsed, forbidden, answer.reader.vocabulary)
    return remarked("forbidden", text=word) if word else result
