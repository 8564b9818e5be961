"""What a student can be told before submitting: how a cell is written, never if it is right."""

from collections.abc import Collection

from grader.cells.forbidden import first_used
from grader.cells.forms import is_cancelled, is_exact
from grader.messages import Remark
from grader.question.answers import AnswerCell
from grader.question.quantities import Unit
from grader.syntax import tree
from grader.syntax.cell import Parsed
from grader.syntax.labels import label_length
from grader.syntax.vocabulary import Wanted, first_letter


def on_label(text: str, answer: AnswerCell) -> Remark | None:
    vocabulary = answer.reader.vocabulary
    if vocabulary.allows_label or vocabulary.context.wants is not Wanted.VALUE:
        return None
    length = label_length(text, Wanted.VALUE)
    label = text[:length].strip()
    return Remark.of("label", text=label) if length and label != "=" else None


def on_writing(parsed: Parsed, answer: AnswerCell, letters: Collection[str]) -> Remark | None:
    """`letters` are all that the problem has, or none if that is not known."""
    params = answer.scheme.params
    expected = answer.reading.quantity
    if word := first_used(parsed, params.forbidden, answer.reader.vocabulary):
        return Remark.of("forbidden", text=word)

    unit = expected.unit if expected else Unit()
    needs_unit = bool(unit.dimensions() if params.angle else unit.powers)
    if needs_unit and not tree.has(parsed.tree, "unit"):
        return Remark("missing_unit")

    if "exact" in params.form and not is_exact(parsed.tree):
        return Remark("no_decimals")
    if "cancelled" in params.form and not is_cancelled(parsed.tree):
        return Remark("not_cancelled")

    if letters and not answer.scheme.allows_new_symbols:
        for name in sorted(tree.symbols(parsed.tree) - own_unknowns(parsed, answer)):
            if first_letter(name) not in letters:
                return Remark.of("unexpected_symbol", text=name)
    return None


def own_unknowns(parsed: Parsed, answer: AnswerCell) -> set[str]:
    """A set or an interval names no unknown, so the x of `x = 2` or `x > 2` is the student's."""
    expected = answer.reading.tree or tree.ZERO
    is_unnamed = (
        expected[0] == "set" or tree.has(expected, "interval") or answer.reading.branches[1:]
    )
    if not is_unnamed or expected[0] in ("eq", "solutions"):
        return set()
    relations = (part for part in tree.walk(parsed.tree) if part[0] in ("eq", "chain"))
    return {side[1] for relation in relations for side in relation[2:] if side[0] == "sym"}
