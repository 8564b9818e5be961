"""`choices`. The response is one cell, however many choices it names."""

from grader.cells.results import INCORRECT, CellResult, remarked, result_of
from grader.compare.verdict import BY_EXPANSION
from grader.question.choices import Choices
from grader.question.params import Params
from grader.syntax.shapes import Texts


def mark_choices(response: Texts, choices: Choices, params: Params) -> CellResult:
    chosen = choices.chosen(response)
    if chosen is None:
        return remarked("not_a_choice")
    if not chosen:
        return remarked("nothing_chosen")
    given = set(choices.keys(chosen))
    right = set(choices.keys(choices.right))
    if given == right or (not choices.are_several and given <= right):
        return result_of(BY_EXPANSION)
    if not choices.are_several or not params.partial_credit:
        return INCORRECT
    # Choosing them all, or at random, earns nothing.
    wrong = {each.key for each in choices.options} - right
    share = len(given & right) / len(right) - len(given - right) / max(len(wrong), 1)
    return CellResult(credit=max(round(share, 9), 0))
