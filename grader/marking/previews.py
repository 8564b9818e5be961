"""How a response is read, shown without working anything out."""

from collections.abc import Mapping
from typing import Any

from grader.errors import ResponseError
from grader.limits import DEFAULT_LIMITS, Limits, deep_recursion
from grader.question.compiler import compiler_for
from grader.question.scheme import Scheme
from grader.syntax import jsonio
from grader.syntax.parser import parse
from grader.syntax.printing import as_latex, as_text
from grader.syntax.shapes import Cell, Path, fill, flatten, paths
from grader.syntax.tokens import UnreadableError


def preview(
    response: Any, params: Mapping[str, Any] | None = None, *, limits: Limits = DEFAULT_LIMITS
) -> dict[str, Any]:
    """Each cell as LaTeX and as strict plain text. Raises ResponseError at an unreadable one."""
    jsonio.checked_dumps([response, params], limits)
    scheme = compiler_for(limits).scheme({} if params is None else params)
    cells, shape = flatten(response, limits, "response", ResponseError)
    shown = (_shown(*pair, scheme) for pair in zip(cells, paths(shape), strict=True))
    with deep_recursion:
        return {"preview": fill(shape, shown)}


def _shown(text: Cell, path: Path, scheme: Scheme) -> dict[str, str]:
    language = scheme.language
    try:
        if text is None:
            raise UnreadableError("not_text")
        node = parse(text, language.vocabulary, language.limits, scheme.params.is_latex).tree
    except UnreadableError as error:
        if error.code == "blank":
            return {"latex": "", "sympy": ""}
        raise ResponseError(error.code, error.remark().words(path), path) from None
    return {"latex": as_latex(node, language.vocabulary.latex), "sympy": as_text(node)}
