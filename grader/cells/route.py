"""The one route that every cell takes, whatever the `match`: read, compare, rules, remark."""

from collections.abc import Callable
from functools import lru_cache

from grader.cells import (
    antiderivatives,
    criteria,
    forbidden,
    forms,
    kinds,
    precision,
    quantities,
    rereadings,
    texts,
)
from grader.cells.explain import explanation
from grader.cells.families import proof_of_equality
from grader.cells.remarks import why_unreadable, why_wrong
from grader.cells.results import INCORRECT, NOT_DECIDED, CellResult, for_review, result_of
from grader.compare.numeric import balls
from grader.compare.verdict import Verdict
from grader.limits import Guard
from grader.messages import Remark
from grader.question.answers import AnswerCell
from grader.question.reading import Reading
from grader.question.scheme import Scheme
from grader.question.words import has_word
from grader.syntax.labels import may_be_working


def _words(result: CellResult, response: Reading, answer: AnswerCell) -> CellResult:
    if result.level and has_word(response, answer):
        return for_review(Remark("words"))
    return result


def _working(result: CellResult, response: Reading, answer: AnswerCell) -> CellResult:
    """`ln y = x` may be a label and the answer, or a step short of it."""
    label = answer.label_in(response) if result.level else ""
    if label and may_be_working(label, answer.reader.vocabulary.context.names):
        return for_review(Remark("label_or_working"))
    return result


# It takes the result so far, and may overrule it.
Rule = Callable[[CellResult, Reading, AnswerCell], CellResult]

# In order, each with whether a scheme has any use for it.
RULES: tuple[tuple[Rule, Callable[[Scheme], object]], ...] = (
    (_words, lambda scheme: scheme.allows_new_symbols),
    (_working, lambda scheme: scheme.params.allow_label),
    (rereadings.rule, lambda _: True),
    (quantities.rule, lambda scheme: scheme.params.unit_mark),
    (antiderivatives.rule, lambda scheme: scheme.params.antiderivative),
    (precision.rule, lambda scheme: scheme.params.has_precision),
    (forms.rule, lambda scheme: scheme.params.form),
    (forbidden.rule, lambda scheme: scheme.params.forbidden),
)


@lru_cache(maxsize=64)
def _rules_for(scheme: Scheme) -> list[Rule]:
    return [rule for rule, applies in RULES if applies(scheme)]


def plainly_differs(response: Reading, answer: AnswerCell) -> bool:
    """A quick proof that a cell is wrong, for when its remark is not wanted."""
    key = (response, answer.reading)
    known = answer.scheme.differences.get(key)
    if known is None:
        known = _samples_differ(response, answer)
        answer.reader.memory.keep(answer.scheme.differences, key, known, 0)
    return known


def _samples_differ(response: Reading, answer: AnswerCell) -> bool:
    given = response.parsed
    expected = answer.reading.parsed
    if response.sample is None or answer.reading.sample is None or not answer.scheme.is_plain:
        return False
    if not given or not expected or given.applied or expected.applied:
        return False
    if rereadings.may_have_fair_readings(response, answer):
        return False
    return balls.differ(response.sample, answer.reading.sample)


def mark_cell(response: Reading, answer: AnswerCell, guard: Guard) -> CellResult:
    known = answer.scheme.results.get((response, answer.reading, answer.statements))
    return known or guard.run(NOT_DECIDED, _mark, response, answer)


def _mark(response: Reading, answer: AnswerCell) -> CellResult:
    if answer.is_words:
        return texts.mark(response, answer.reading.branches[0])

    result = _mark_as_read(response, answer)
    if result.is_wrong:
        for reading in rereadings.fair_readings(response, answer):
            other = _mark_as_read(reading, answer)
            if other.level:
                result = other
                break

    key = (response, answer.reading, answer.statements)
    answer.reader.memory.keep(answer.scheme.results, key, result, 0)
    return result


def _mark_as_read(response: Reading, answer: AnswerCell) -> CellResult:
    scheme = answer.scheme
    remark = None
    if answer.statements and (response.branches or response.undecided):
        verdict, remark = criteria.judge(response, answer)
    else:
        quick = proof_of_equality(response, answer)
        verdict = quick or kinds.compare(response, answer.reading, scheme)
    return conclude(verdict, response, answer, remark)


def conclude(
    verdict: Verdict, response: Reading, answer: AnswerCell, remark: Remark | None = None
) -> CellResult:
    """The rest of the route, for a cell that has been compared."""
    result = CellResult(remark=remark) if remark else result_of(verdict)
    for rule in _rules_for(answer.scheme):
        result = rule(result, response, answer)

    if response.remark and not response.undecided and not result.undecided:
        result = result._replace(remark=result.remark or why_unreadable(response, answer))
    elif result is INCORRECT and response.branches and answer.reading.parsed:
        result = CellResult(remark=why_wrong(response, answer))

    if answer.scheme.params.explain:
        result = result._replace(explanation=explanation(response, answer, verdict))
    return result
