"""Correct responses that leave a derivative, integral or sum undone, where the answer does not."""

import re
from collections.abc import Iterable

from grader.classroom.quizzes.answers import compiled
from grader.classroom.reports.mistakes import read_cells
from grader.errors import GraderError
from grader.limits import Limits
from grader.syntax import jsonio, tree
from grader.syntax.tree import Node

_WORDS = {"diff": "diff", "int": "integrate", "antiderivative": "integrate", "sum": "summation"}
# Every spelling of them has one of these, so other responses need not be read again.
_SIGNS = re.compile(r"diff|deriv|int|sum|partial|[∫∂∑Σ]|d[\s}^\d]*[/{(]", re.IGNORECASE)


def left_undone(source: bytes, limits: Limits) -> list[str]:
    """For a request as JSON: the names to forbid, if its response should not have counted."""
    request = jsonio.loads(source)
    if not _SIGNS.search(str(request["response"])):
        return []
    try:
        answer = compiled(request, limits).answer()
        cells, _ = read_cells(request["response"], answer)
    except GraderError:
        return []
    return sorted(_used(cells) - _used(cell.reading.tree for cell in answer.cells))


def _used(cells: Iterable[Node | None]) -> set[str]:
    kinds = {part[0] for node in cells if node for part in tree.walk(node)}
    return {word for kind, word in _WORDS.items() if kind in kinds}
