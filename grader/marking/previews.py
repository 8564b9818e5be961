"""How a response is read, shown without working anything out."""

import re
from collections.abc import Mapping
from itertools import repeat
from typing import Any, NamedTuple

from grader.errors import ResponseError
from grader.limits import DEFAULT_LIMITS, Limits, deep_recursion
from grader.marking.evaluation import compiler_for
from grader.messages import Remark
from grader.question.scheme import Scheme
from grader.syntax import jsonio
from grader.syntax.arrays import Expectation, read_array
from grader.syntax.cell import Parsed
from grader.syntax.printing import as_latex, as_text, latex_matrix
from grader.syntax.shapes import Cell, Path, fill, flatten, paths
from grader.syntax.vocabulary import Context

# In strict syntax these would pass for arbitrary functions.
_CONSTRUCTOR = re.compile(r"\s*(?i:matrix|vector|array)\(")


def preview(
    response: Any, params: Mapping[str, Any] | None = None, *, limits: Limits = DEFAULT_LIMITS
) -> dict[str, Any]:
    """Each cell as LaTeX and as strict plain text. Raises ResponseError at an unreadable one."""
    jsonio.checked_dumps([response, params], limits)
    scheme = compiler_for(limits).scheme({} if params is None else params)
    cells, shape = flatten(response, limits, "response", ResponseError)
    with deep_recursion:
        if shape is None and (array := _whole_array(cells[0], scheme)):
            return {"preview": array._asdict()}

        schemes = scheme.cells if scheme.cells_shape == shape and scheme.cells else repeat(scheme)
        shown = map(_shown, cells, paths(shape), schemes)
        return {"preview": fill(shape, (each._asdict() for each in shown))}


class _Shown(NamedTuple):
    latex: str
    sympy: str


def _parsed(text: Cell, scheme: Scheme, is_latex: bool = False) -> Parsed | Remark:
    # With no answer to ask, an e is left as the letter that was typed.
    language = scheme.language
    constants = language.response_reader(frozenset()).vocabulary.context.constants
    context = Context(constants=tuple(pair for pair in constants if pair[0] != "e"))
    return language.reader(context).parsed(text, is_latex or scheme.params.is_latex)


def _shown(text: Cell, path: Path, scheme: Scheme, is_latex: bool = False) -> _Shown:
    parsed = _parsed(text, scheme, is_latex)
    if isinstance(parsed, Parsed):
        latex = as_latex(parsed.tree, scheme.language.vocabulary.latex, parsed.imaginary_letter)
        return _Shown(latex, as_text(parsed.tree))
    if parsed.code == "blank":
        return _Shown("", "")
    raise ResponseError(parsed.code, parsed.words(path), path)


def _whole_array(text: Cell, scheme: Scheme) -> _Shown | None:
    def is_readable(cell: str, is_latex: bool) -> bool:
        return isinstance(_parsed(cell, scheme, is_latex), Parsed)

    if text is None or (is_readable(text, False) and not _CONSTRUCTOR.match(text)):
        return None
    found = read_array(text, Expectation(), scheme.language.limits, is_readable)
    if found is None:
        return None

    cells, shape = found.texts
    shown = [
        _shown(cell, path, scheme, found.is_latex)
        for cell, path in zip(cells, paths(shape), strict=True)
    ]
    return _as_matrix(fill(shape, iter(shown)))


def _as_matrix(array: _Shown | list[Any]) -> _Shown:
    if isinstance(array, _Shown):
        return array
    text = ", ".join(_as_matrix(entry).sympy for entry in array)
    return _Shown(latex_matrix(array, lambda cell: _as_matrix(cell).latex), f"[{text}]")
