"""One response cell against one answer cell.

A cell's verdict is the JSON of `detailed_feedback`, except that its remark does not yet name the
place. Verdicts are shared through caches, so nothing may change one.
"""

import re
from collections.abc import Sequence

from grader import messages
from grader.cells.explain import explanation
from grader.compare.equality import Prover
from grader.compare.leeway import EXACT, accepts
from grader.compare.numeric import balls
from grader.compare.numeric.balls import Precision
from grader.compare.numeric.evaluation import SAMPLE_PRECISION
from grader.compare.verdict import BY_EXPANSION, DIFFERENT, UNDECIDED, Verdict, either, every
from grader.errors import QuestionError
from grader.question.memory import Memo
from grader.question.params import Options
from grader.question.reading import Reading, read
from grader.syntax import tree
from grader.syntax.jsonio import Json
from grader.syntax.shapes import Cell, Path


def remarked(code: str, **details: object) -> Json:
    return {"is_correct": False, "code": code, "feedback": messages.remark(code, **details)}


INCORRECT: Json = {"is_correct": False}
NOT_DECIDED: Json = {"is_correct": False, "undecided": True} | remarked("undecided")
_CORRECT = {level: {"is_correct": True, "level": level} for level in "01234"}
_ANSWER_ERRORS = {
    "blank": "blank_answer",
    "undefined": "undefined_answer",
    "too_long": "limit_exceeded",
    "too_deep": "limit_exceeded",
}
# As a phone writes the first word.
_CAPITALISED = re.compile(r"\b(?:Sin|Cos|Tan|Sec|Cot|Sinh|Cosh|Tanh|Ln|Log|Sqrt|Arc[a-z]+)\b")
_verdicts: Memo[Json] = Memo(600_000)


def as_cell(verdict: Verdict) -> Json:
    if verdict.level:
        return _CORRECT[verdict.level]
    return NOT_DECIDED if verdict.undecided else INCORRECT


def is_wrong(cell: Json) -> bool:
    return not cell["is_correct"] and "undecided" not in cell


def mark_cell(response: Cell, answer: Cell, options: Options, letters: str) -> Json:
    """The cell's verdict, or `{"fault": ...}` if the answer is at fault."""
    key = (response, answer, options, letters)
    if (known := _verdicts.get(key)) is not None:
        return known
    language = options.language
    expected = read(answer, language)
    if fault := answer_fault(expected):
        return fault
    given = read(response, language, language.is_latex, letters)
    verdict = compare(given, expected, options)
    cell = described(as_cell(verdict), given, expected)
    if cell is INCORRECT and (capitalised := _CAPITALISED.search(response or "")):
        cell = remarked("function_case", text=messages.quote(capitalised[0]))
    if options.explain:
        cell = cell | explanation(given, options, expected, verdict)
    return _verdicts.keep(key, cell, len(response or "") + len(answer or ""))


def answer_fault(answer: Reading) -> Json | None:
    if answer.code in (None, "undecided"):
        return None
    if answer.code == "ambiguous_bars":
        return {"fault": "unreadable_answer", "remark": messages.remark("ambiguous_answer")}
    return {"fault": _ANSWER_ERRORS.get(answer.code, "unreadable_answer"), "remark": answer.remark}


def answer_error(fault: Json, path: Path) -> QuestionError:
    message = f"The answer cannot be used. {messages.placed(path, fault['remark'])}"
    return QuestionError(fault["fault"], message, path)


def compare(response: Reading, answer: Reading, options: Options) -> Verdict:
    if response.sample is not None and answer.sample is not None and options.leeway is EXACT:
        if response.branches == answer.branches:
            return BY_EXPANSION
        with Precision(SAMPLE_PRECISION):
            if balls.differ(response.sample, answer.sample):
                return DIFFERENT
            return prover_for(options).unrefuted(response.branches[0], answer.branches[0])
    if not response.branches and response.code != "undecided":
        return DIFFERENT
    if not response.branches or not answer.branches:
        return BY_EXPANSION if response.tree == answer.tree else UNDECIDED
    prover = prover_for(options)
    with Precision(SAMPLE_PRECISION):
        table = [
            [accepts(given, expected, options.leeway, prover) for expected in answer.branches]
            for given in response.branches
        ]
    needed: list[Sequence[Verdict]] = [] if options.branches == "all_answers" else list(table)
    if options.branches != "all_responses":
        needed += zip(*table, strict=True)
    return every(map(either, needed))


def prover_for(options: Options) -> Prover:
    return Prover(options.language.assumptions, options.language.limits.steps)


def described(cell: Json, response: Reading, answer: Reading) -> Json:
    """The verdict, with whatever remark would help the student."""
    if response.code not in (None, "undecided") and "undecided" not in cell:
        return cell | {"code": response.code, "feedback": response.remark}
    if cell is not INCORRECT or response.tree is None or answer.tree is None:
        return cell
    if (response.tree[0] == "eq") != (answer.tree[0] == "eq"):
        return remarked("expected_equation" if answer.tree[0] == "eq" else "expected_expression")
    if response.applied:
        # In strict syntax x(x+1) is a function, which is seldom what was meant.
        for name in sorted(tree.symbols(answer.tree) & response.applied - answer.applied):
            return remarked("read_as_function", text=messages.quote(f"{name}(...)"))
    return cell
