"""`acos(t)` is an inverse cosine, but a student may have meant a*cos(t). A person must look."""

import re

from grader.cells import kinds
from grader.cells.results import CellResult
from grader.messages import Remark
from grader.question.answers import AnswerCell
from grader.question.reading import Reading

_INVERSE = re.compile(r"a((?:sin|cos|tan|sec|csc|cot)h?)")


def rule(result: CellResult, response: Reading, answer: AnswerCell) -> CellResult:
    if not result.is_wrong or "a" not in answer.reader.vocabulary.context.names:
        return result
    if not (found := _INVERSE.search(text := response.text or "")):
        return result
    as_product = answer.reader.read(_INVERSE.sub(r"a \1", text))
    if as_product.branches and kinds.compare(as_product, answer.reading, answer.scheme).level:
        return CellResult(undecided=True, remark=Remark.of("inverse_or_product", text=found[0]))
    return result
