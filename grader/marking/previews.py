"""How a response is read, shown without working anything out."""

from collections.abc import Mapping
from typing import Any

from grader import messages
from grader.errors import ResponseError
from grader.limits import DEFAULT_LIMITS, Limits
from grader.marking.plans import check_request
from grader.question.language import Language
from grader.question.params import options_from
from grader.syntax.parser import parse
from grader.syntax.printing import as_latex, as_text
from grader.syntax.shapes import Cell, Path, fill, flatten, paths
from grader.syntax.tokens import UnreadableError


def preview(
    response: Any, params: Mapping[str, Any] | None = None, *, limits: Limits = DEFAULT_LIMITS
) -> dict[str, Any]:
    """Each cell as LaTeX and as strict plain text. Raises ResponseError at an unreadable one."""
    params = check_request({"response": response, "params": params}, limits)
    language = options_from(params, limits).language
    cells, shape = flatten(response, limits, "response", ResponseError)
    shown = (_shown(*pair, language) for pair in zip(cells, paths(shape), strict=True))
    return {"preview": fill(shape, shown)}


def _shown(text: Cell, path: Path, language: Language) -> dict[str, str]:
    try:
        if text is None:
            raise UnreadableError("not_text")
        node = parse(text, language.vocabulary, language.limits, language.is_latex).tree
    except UnreadableError as error:
        if error.code == "blank":
            return {"latex": "", "sympy": ""}
        raise ResponseError(error.code, messages.placed(path, error.remark()), path) from None
    return {"latex": as_latex(node, language.vocabulary.latex), "sympy": as_text(node)}
