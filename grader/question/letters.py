"""Letters that a response has and its answer lacks: words, and factors of the whole."""

import re
from collections.abc import Collection, Sequence

from grader.compare.equality import Prover
from grader.compare.leeway import primed
from grader.compare.verdict import DIFFERENT, Verdict, every
from grader.question.answers import AnswerCell
from grader.question.reading import Reading
from grader.syntax import tree
from grader.syntax.characters import GREEK_LETTERS
from grader.syntax.tree import Node

_TEXT = re.compile(r"(?<!_)(?<!_\{)\\(?:text[a-z]*|mbox)\s*\{([^{}]*)\}")


def is_one_factor(cells: Sequence[Node], letters: Collection[str], prover: Prover) -> Verdict:
    """Whether the cells are one factor in these letters, times cells that have none of them."""
    pivot = next((cell for cell in cells if prover.equal(cell, tree.ZERO).different), None)
    if pivot is None:
        return DIFFERENT
    others = tree.symbols(pivot).difference(letters)
    # With a copy of the pivot at other values, the factor must be able to change places.
    here, there = primed(pivot, others), primed(pivot, {*others, *letters})
    return every(
        prover.equal(tree.mul(cell, there), tree.mul(primed(cell, letters), here)) for cell in cells
    )


def has_word(response: Reading, answer: AnswerCell) -> bool:
    vocabulary, parsed = answer.reader.vocabulary, response.parsed
    new = (
        parsed.names - vocabulary.context.names - set(vocabulary.declared.values())
        if parsed
        else set()
    )
    if not parsed or not new:
        return False
    if any(not new.isdisjoint(text) for text in _TEXT.findall(response.text or "")):
        return True
    letters = 0
    for kind, value, spaces, _ in parsed.tokens:
        if spaces or kind not in ("name", "function"):
            letters = 0
        if kind == "name" and value[0] == "sym" and value[1] in new and "/" not in value[1]:
            word = value[1].partition("_")[0]
            letters += 0 if word in GREEK_LETTERS else sum(map(str.isalpha, word))
            if letters > 1:
                return True
    return False
