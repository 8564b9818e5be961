"""`match: "properties"`. Many responses are right: those for which every property holds."""

import re
from collections.abc import Iterator
from fractions import Fraction

from grader.cells import expressions
from grader.cells.results import NOT_DECIDED, remarked, with_the_rest
from grader.compare.verdict import (
    BY_EXPANSION,
    DIFFERENT,
    UNDECIDED,
    TooLargeError,
    Verdict,
    every,
)
from grader.language.values import (
    AlgebraError,
    NotGivenError,
    SingularError,
    Value,
    cells_of,
    in_shape_of,
    shape_of,
)
from grader.match.arrays import SEVERAL_FACTORS, Matched, Matcher, Response, not_a_value
from grader.question.reading import Reader
from grader.question.scheme import Scheme
from grader.question.values import invalid
from grader.question.variables import UnreadableValueError, Variables
from grader.syntax import brackets, tree
from grader.syntax.cell import Parsed
from grader.syntax.shapes import dimensions, fill


def by_properties(matcher: Matcher, response: Response) -> Matched:
    answer = matcher.answer
    count = len(response.cells)
    unusable = [not_a_value(reading) for reading in response.cells]
    if any(unusable):
        return Matched.in_place(with_the_rest(unusable))
    expected = matcher.values()
    earlier = matcher.guard.run(None, matcher.question.earlier_responses)
    if expected is None or earlier is None:
        return Matched.in_place([NOT_DECIDED] * count)

    given = fill(response.shape, (reading.branches[0] for reading in response.cells))
    sides = {"response": given, "answer": fill(answer.shape, iter(expected))}
    variables = answer.variables.plus(earlier | sides)
    reader = matcher.scheme.language.reader(answer.context._replace(variables=variables.names))

    properties = matcher.scheme.params.properties
    verdicts: list[Verdict] = []
    letters = matcher.stray_letters(cells_of(given))
    scaling = BY_EXPANSION
    for number, each in enumerate(properties, 1):
        arguments = (each.holds, number, variables, reader, matcher.scheme)
        verdicts.append(matcher.guard.run(UNDECIDED, holds, *arguments))
        if verdicts[-1].level and letters and _is_generic(each.holds):
            scaling = _only_scale(matcher, given, letters)
            if scaling.different:
                verdicts[-1] = scaling
        if not verdicts[-1].level:
            break

    verdict = every(verdicts)
    results = [
        matcher.conclude(verdict, *pair) for pair in zip(response.cells, answer.cells, strict=True)
    ]
    if verdict.level and scaling.undecided:
        return Matched.in_place([SEVERAL_FACTORS] * count)
    if scaling.different:
        results[0] = remarked("stray_letters", text=min(letters))
    matched = Matched.in_place(results)
    if verdict.level:
        return matched

    failed = len(verdicts) - 1
    weights = [Fraction(1) if each.weight is None else each.weight for each in properties]
    is_forbidden = any(cell.remark and cell.remark.code == "forbidden" for cell in results)
    score = 0.0 if is_forbidden else float(sum(weights[:failed]) / sum(weights))
    feedback = None
    if verdict.different and not scaling.different:
        feedback = properties[failed].feedback
    return matched._replace(score=score, feedback=feedback)


def _is_generic(text: str) -> bool:
    """Whether letters would satisfy it merely by being unknown."""
    return "response" in text and re.search(r"!=|≠|rank\(", text) is not None


def _only_scale(matcher: Matcher, response: Value, letters: set[str]) -> Verdict:
    """Undecided if each column has a factor of its own, as eigenvectors may."""
    cells = cells_of(response)
    if len(cells) == 1 and tree.symbols(cells[0]) <= letters:
        return DIFFERENT
    whole = matcher.is_one_factor(cells, letters)
    if not whole.different or not dimensions(shape_of(response)):
        return whole
    for column in zip(*response, strict=True):
        if letters & tree.symbols(tree.add(*column)):
            has_several = sum(cell != tree.ZERO for cell in column) > 1
            if not has_several or matcher.is_one_factor(column, letters).different:
                return DIFFERENT
    return UNDECIDED


def holds(text: str, number: int, variables: Variables, reader: Reader, scheme: Scheme) -> Verdict:
    """Whether two array expressions, joined by `=` or `!=`, are as it says."""
    relation = re.findall("!=|≠|==?", brackets.masked(text))
    if len(relation) != 1:
        raise invalid("properties", f"needs one `=` or `!=` in property {number}")
    try:
        left, right = (
            variables.value_of(side, reader) for side in brackets.split(text, relation[0])
        )
        equal = every(_cell_by_cell(left, right, reader, scheme))
    except (SingularError, NotGivenError):
        return DIFFERENT
    except TooLargeError:
        return UNDECIDED
    except UnreadableValueError as error:
        advice = f" {error.remark.words()}"
        raise invalid("properties", f"has an unreadable property {number}", advice) from None
    except AlgebraError as error:
        fault = f"has a property {number} that cannot be worked out: {error}"
        raise invalid("properties", fault) from None

    if relation[0][0] == "=" or equal.undecided:
        return equal
    return DIFFERENT if equal.level else BY_EXPANSION


def _cell_by_cell(left: Value, right: Value, reader: Reader, scheme: Scheme) -> Iterator[Verdict]:
    if left == tree.ZERO:
        left, right = right, left
    given = cells_of(left)
    expected = [right] * len(given) if right == tree.ZERO else cells_of(in_shape_of(right, left))
    for pair in zip(given, expected, strict=True):
        first, second = (reader.resolve(Parsed.of(node)) for node in pair)
        if any(side.remark and not side.undecided for side in (first, second)):
            raise SingularError
        yield expressions.compare(first, second, scheme)
