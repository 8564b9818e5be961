"""What a student can be told before submitting: how a cell is written, never if it is right."""

from collections.abc import Collection

from grader.cells.forbidden import first_used
from grader.messages import Remark
from grader.question.answers import AnswerCell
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
    params, expected = answer.scheme.params, answer.reading.quantity
    if word := first_used(parsed, params.forbidden, answer.reader.vocabulary):
        return Remark.of("forbidden", text=word)
    needs_unit = expected is not None and expected.unit.powers and not params.angle
    if needs_unit and not tree.has(parsed.tree, "unit"):
        return Remark("missing_unit")
    if "exact" in params.form and any(isinstance(p, tree.Numeral) for p in tree.walk(parsed.tree)):
        return Remark("no_decimals")
    if letters and not answer.scheme.allows_new_symbols:
        for name in sorted(tree.symbols(parsed.tree)):
            if first_letter(name) not in letters:
                return Remark.of("unexpected_symbol", text=name)
    return None
