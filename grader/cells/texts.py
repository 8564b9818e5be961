"""A cell whose answer is a short text, or true or false."""

from difflib import ndiff

from grader.cells.results import INCORRECT, CellResult, for_review, remarked, result_of
from grader.compare.verdict import BY_EXPANSION
from grader.language.conditions import plain_words
from grader.messages import Remark
from grader.question.reading import Reading
from grader.syntax.tree import Node

# In a shorter word, one letter often makes another word.
_SHORTEST_MISSPELT = 6


def mark(response: Reading, answer: Node) -> CellResult:
    if response.remark == Remark("blank"):
        return remarked("nothing_typed")
    if not response.branches:
        return CellResult(undecided=response.undecided, remark=response.remark)
    given = response.branches[0]
    if answer[0] == "truth" and given[0] != "truth":
        return remarked("true_or_false")
    typed, expected = _plain(given[1]), _plain(answer[1])
    if typed == expected:
        return result_of(BY_EXPANSION)
    if _is_misspelt(typed, expected):
        return for_review(Remark("misspelt"))
    # "The harmonic series" is right for "harmonic", and "not harmonic" is not.
    return for_review(Remark("more_words")) if f" {expected} " in f" {typed} " else INCORRECT


def _plain(words: object) -> str:
    return plain_words(str(words)).rstrip(".")


def _is_misspelt(typed: str, expected: str) -> bool:
    """Whether one letter is added, lost, changed or out of place."""
    if len(expected) < _SHORTEST_MISSPELT or abs(len(typed) - len(expected)) > 1:
        return False
    changes = [line for line in ndiff(typed, expected) if line[0] in "+-"]
    return len(changes) <= 2 and all(line[2].isalpha() or line[2] in " -" for line in changes)
