"""Finds what is wrong with a question before students meet it."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from grader import messages
from grader.classroom.quizzes.files import Question
from grader.classroom.quizzes.notation import as_response
from grader.compare.numeric.domains import COMPLEX
from grader.errors import GraderError, QuestionError
from grader.limits import Limits
from grader.marking.evaluation import evaluate, evaluation_function
from grader.marking.plans import plan_request
from grader.question import values as p
from grader.question.compiler import case_params, compiler_for
from grader.question.language import Language
from grader.question.params import KNOWN, NO_TOLERANCE, overlaid
from grader.syntax import jsonio, plain, tree
from grader.syntax.jsonio import Json
from grader.syntax.printing import as_text
from grader.syntax.shapes import flatten, paths
from grader.syntax.tree import Node

_CASE_KEYS = ("answer", "feedback", "mark", "params")
_EXPECTATIONS = ("is_correct", "matched_case", "score", "hint", "feedback", "error")
_BRANCHED = {"sqrt": "root", "cbrt": "root", "log": "logarithm", "Abs": "modulus"}


class Finding(NamedTuple):
    # An "error" fails the check. A "warning" may be what the teacher meant.
    severity: str
    message: str


def readings(question: Question, limits: Limits) -> list[tuple[str, str, str]]:
    """Each answer cell's place, its text, and how it was read."""
    language = compiler_for(limits).scheme(question.params).language
    cells, shape = flatten(question.answer, limits, "answer", QuestionError)
    return [
        (messages.place(path) or "Answer", text or "", as_text(node) if node else "(unreadable)")
        for text, path in zip(cells, paths(shape), strict=True)
        for node in [language.answer_reader.read(text).tree]
    ]


def answer_error(question: Question, limits: Limits) -> GraderError | None:
    """Why no response could be marked against this question, if that is so."""
    try:
        plan_request(question.request(question.answer), compiler_for(limits))
        marked_against(question.answer, question.answer, question.params, limits)
    except GraderError as error:
        return error
    return None


def misspellings(params: Any, where: str = "") -> Iterator[Finding]:
    for name in params if isinstance(params, dict) else ():
        if name not in KNOWN:
            advice = p.did_you_mean(name, KNOWN)
            message = f"{where}`{name}` is not a parameter, and is ignored.{advice}"
            yield Finding("error" if advice else "warning", message)


def check(question: Question, limits: Limits) -> list[Finding]:
    findings = list(misspellings(question.params))
    if error := answer_error(question, limits):
        return [*findings, Finding("error", error.message)]
    if not marked_against(question.answer, question.answer, question.params, limits)["is_correct"]:
        findings.append(Finding("error", "The answer cannot be checked even against itself."))
    language = compiler_for(limits).scheme(question.params).language
    findings += _surprises(question.answer, language, "")
    cells, _ = flatten(question.answer, limits, "answer", QuestionError)
    used = tree.symbols(
        tree.add(*(language.answer_reader.read(cell).tree or tree.ZERO for cell in cells))
    )
    for name in sorted(set(language.variables) - used):
        findings.append(Finding("warning", f"`up_to_constant` names `{name}`, not in the answer."))
    findings += _cases(question, limits)
    for number, test in enumerate(question.tests, 1):
        findings += (
            Finding("error", f"Test {number}: {f}") for f in _failures(test, question, limits)
        )
    return list(dict.fromkeys(findings))


def marked_against(response: Any, answer: Any, params: Json, limits: Limits) -> Json:
    """One of the teacher's arrays, which is never LaTeX, marked against another."""
    plain_params = params | {"is_latex": False, "hints": False, "explain": False}
    return evaluation_function(response, answer, plain_params, limits=limits)


def _surprises(answer: Any, language: Language, where: str) -> Iterator[Finding]:
    cells, _ = flatten(answer, language.limits, "answer", QuestionError)
    declared = language.vocabulary.declared
    for text in dict.fromkeys(filter(None, cells)):
        for run, tokens in plain.runs(text, language.vocabulary):
            pieces = [t for t in tokens if t[0] != "function" and t[3] not in declared]
            if len(tokens) > 1 and pieces and tokens[1][0] != "base":
                parts = " ".join(token[3] for token in tokens)
                message = f"`{run}` is split into {parts}. If it is one name, add it to `symbols`."
                yield Finding("warning", where + message)
            if any(token[1] == tree.EULER and token[3] == "E" for token in tokens):
                message = "`E` is read as Euler's number. If it is a symbol, add it to `symbols`."
                yield Finding("warning", where + message)
        for node in tree.walk(language.answer_reader.read(text).tree or tree.ZERO):
            if kind := _branched(node):
                for name in sorted(tree.symbols(node[2])):
                    if language.assumptions.of(name) == COMPLEX:
                        message = (
                            f"`{name}` is inside a {kind} and has no assumption, so it ranges over "
                            "the complex numbers. Make it real or positive in `symbol_assumptions`."
                        )
                        yield Finding("warning", where + message)


def _branched(node: Node) -> str | None:
    if node[0] == "pow" and not tree.symbols(node[3]):
        parts = tree.walk(node[3])
        fractional = any(n[0] == "inv" or (n[0] == "num" and n[1] % n[2]) for n in parts)
        return "root" if fractional else None
    return _BRANCHED.get(node[1]) if node[0] == "call" else None


def _cases(question: Question, limits: Limits) -> Iterator[Finding]:
    earlier: list[tuple[int, Any, object]] = []
    own = compiler_for(limits).scheme(case_params({"answer": "", "feedback": ""}, question.params))
    for index, case in enumerate(question.params.get("cases") or ()):
        where = f"Case {index}: "
        try:
            params = case_params(case, question.params)
            yield from misspellings(case.get("params"), where)
            for key in case:
                if key not in _CASE_KEYS and (advice := p.did_you_mean(key, _CASE_KEYS)):
                    yield Finding("error", f"{where}`{key}` is not a key of a case.{advice}")
            if case.get("mark") is not None and p.truth(case["mark"]) is None:
                yield Finding("error", f"{where}`mark` must be 0 or 1.")
            marked_against(case["answer"], case["answer"], params, limits)
            options = compiler_for(limits).scheme(params)
            yield from _surprises(case["answer"], options.language, where)
            # With parameters of its own, a case can match more than its answer suggests.
            if options == own and _covers(question.answer, case["answer"], params, limits):
                yield Finding("error", f"{where}it can never match, as it equals the answer.")
            marked_against(question.answer, case["answer"], params, limits)
        except GraderError as error:
            never = "it can never match, as its shape is not the answer's."
            yield Finding(
                "error", where + (never if error.code == "shape_mismatch" else str(error))
            )
            continue
        for other, answer, key in earlier:
            if key == options and _covers(answer, case["answer"], params, limits):
                yield Finding("error", f"{where}it duplicates case {other}, which comes first.")
        earlier.append((index, case["answer"], options))


def _covers(first: Any, second: Any, params: Json, limits: Limits) -> bool:
    # Two answers within a tolerance of each other still accept different responses.
    return bool(marked_against(second, first, overlaid(params, NO_TOLERANCE), limits)["is_correct"])


def _failures(test: Json, question: Question, limits: Limits) -> Iterator[str]:
    expected = {key: value for key, value in test.items() if key != "response"}
    for alias in ("correct", "expect"):
        if alias in expected:
            expected["is_correct"] = expected.pop(alias)
    for key in expected.keys() - {*_EXPECTATIONS, "note"}:
        yield f"`{key}` is not a key of a test.{p.did_you_mean(key, _EXPECTATIONS)}"
    if expected.keys().isdisjoint(_EXPECTATIONS):
        yield "it expects nothing. Add `is_correct`."
    try:
        request = question.request(*as_response(test["response"], question, limits))
        found = evaluate(**request, limits=limits)
    except GraderError as error:
        if expected.get("error") not in (error.code, True):
            yield error.message
        return
    if found.get("needs_review"):
        yield "the response is undecided."
    for key in (key for key in _EXPECTATIONS if key in expected):
        if not _meets(key, found.get(key), expected[key]):
            yield f"`{key}` is {_shown(found.get(key))}, but should be {_shown(expected[key])}."


def _meets(key: str, found: Any, expected: Any) -> bool:
    if key == "score":
        number = p.number(expected)
        return None not in (found, number) and abs(found - number) < 0.005
    if key == "feedback":
        return str(expected) in (found or "")
    if key == "is_correct":
        return bool(found == p.truth(expected))
    # TOML has no null, so false says that there is none.
    return found is None if expected is False else bool(found == expected)


def _shown(value: Any) -> str:
    return "absent" if value is None else jsonio.dumps(value).decode()
