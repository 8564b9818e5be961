"""Finds what is wrong with a quiz before students meet it."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

from grader.cells.forbidden import first_used
from grader.classroom.quizzes import surprises
from grader.classroom.quizzes.draws import trial_draws
from grader.classroom.quizzes.names import Mentions
from grader.classroom.quizzes.quiz import RIGHT_ANSWER, Draw, Quiz, QuizQuestion
from grader.classroom.quizzes.testing import failures
from grader.classroom.quizzes.text import as_markdown
from grader.errors import FileError, GraderError
from grader.limits import PLAIN_GUARD, Limits
from grader.match import modes
from grader.match.arrays import Matcher, Response
from grader.messages import place
from grader.question.answers import Answer
from grader.question.compiler import Case, Question, compiler_for
from grader.question.params import KNOWN, NO_TOLERANCE, overlaid
from grader.question.values import did_you_mean
from grader.question.variables import NotGivenError
from grader.syntax.jsonio import Json
from grader.syntax.printing import as_latex, as_text
from grader.syntax.shapes import fill, fitted, paths

MOST_DRAWS = 200
_CASE_KEYS = ("answer", "feedback", "mark", "params")
# These are about how a response is written, which the teacher's arrays need not follow.
_VALUE_ONLY = dict.fromkeys(
    ("form", "forbidden", "significant_figures", "decimal_places", "explain")
)


class Finding(NamedTuple):
    # An "error" fails the check. A "warning" may be what the teacher meant.
    severity: str
    message: str
    # The question and the key that it concerns, if any.
    question: str = ""
    key: str = ""
    # Whether no response could be marked against the question.
    is_fatal: bool = False


def readings(
    quiz: Quiz, question: QuizQuestion, draw: Draw, limits: Limits
) -> list[tuple[str, str, str]]:
    """Each answer cell's place, its text, and how it was read."""
    answer = answer_to(quiz, question, draw, limits)
    return [
        (
            place(path) or "Answer",
            reading.text or "",
            as_text(reading.tree) if reading.tree else "?",
        )
        for (reading, *_), path in zip(answer.cells, paths(answer.shape), strict=True)
    ]


def compiled(request: Json, limits: Limits) -> Question:
    return compiler_for(limits).question(request["answer"], request.get("params"))


def answer_to(quiz: Quiz, question: QuizQuestion, draw: Draw, limits: Limits) -> Answer:
    return compiled(quiz.request(question, draw, {}), limits).answer()


def check(quiz: Quiz, limits: Limits, most_draws: int = MOST_DRAWS) -> list[Finding]:
    """One finding of each kind, with the first draw that shows it."""
    if missing := [v.name for v in quiz.variables.values() if v.varies and not v.choices]:
        given = [test["variables"] for test in quiz.all_tests if "variables" in test]
        fixed = next((each for each in given if each.keys() >= set(missing)), None)
        if fixed is None:
            words = (
                f"`{missing[0]}` comes from an export, so only a test with `variables` can try it."
            )
            return [*_misspelt(quiz), Finding("warning", words, key="variables")]
    try:
        draws = list(trial_draws(quiz, most_draws, limits, fixed if missing else None))
    except FileError as error:
        return [Finding("error", str(error), key="require")]
    findings = list(_misspelt(quiz))
    for question in quiz.questions:
        if RIGHT_ANSWER not in question.uses:
            findings += _in_draws(quiz, question, draws, limits)
    for owner in (*quiz.questions, None):
        findings += _tests(quiz, owner, most_draws, limits)
    try:
        as_markdown(quiz.text, quiz, draws[0], limits)
    except FileError as error:
        findings.append(Finding("error", f"`text`: {error}", key="text"))
    return list(dict.fromkeys(findings))


def _named(draw: Draw) -> str:
    values = ", ".join(f"{name} = {value}" for name, value in draw.items())
    return f" (With {values}.)" if values else ""


def _misspelt(quiz: Quiz) -> Iterator[Finding]:
    for question in quiz.questions:
        cases = question.params.get("cases")
        cases = [
            c if isinstance(c, dict) else {} for c in (cases if isinstance(cases, list) else ())
        ]
        tables = [("", "params", question.params)]
        tables += [(f"Case {k}: ", "cases", case.get("params")) for k, case in enumerate(cases)]
        for where, key, params in tables:
            for name in (
                (name for name in params if name not in KNOWN) if isinstance(params, dict) else ()
            ):
                advice = did_you_mean(name, KNOWN)
                message = f"{where}`{name}` is not a parameter, and is ignored.{advice}"
                yield Finding("error" if advice else "warning", message, question.name, key)
        for index, case in enumerate(cases):
            for key in case:
                if key not in _CASE_KEYS and (advice := did_you_mean(key, _CASE_KEYS)):
                    message = f"Case {index}: `{key}` is not a key of a case.{advice}"
                    yield Finding("error", message, question.name, "cases")


def _in_draws(
    quiz: Quiz, question: QuizQuestion, draws: Sequence[Draw], limits: Limits
) -> list[Finding]:
    found: dict[tuple[str, str], Finding] = {}
    tried: set[str] = set()
    for draw in draws:
        own = {name: draw[name] for name in question.uses if name in draw}
        if repr(own) in tried:
            continue
        for severity, key, message in _faults(quiz, question, draw, limits, is_first=not tried):
            words = message + (_named(own) if severity != "warning" else "")
            is_fatal = severity == "fatal"
            finding = Finding(
                "error" if is_fatal else severity, words, question.name, key, is_fatal and not own
            )
            found.setdefault((key, message[:40]), finding)
        tried.add(repr(own))
    return list(found.values())


def _faults(
    quiz: Quiz, question: QuizQuestion, draw: Draw, limits: Limits, is_first: bool
) -> Iterator[tuple[str, str, str]]:
    try:
        as_markdown(question.text, quiz, draw, limits)
    except FileError as error:
        yield "error", "text", f"`text`: {error}"
    try:
        # Follow-through is tried with the teacher's own earlier answers.
        earlier = {
            name: written_answer(quiz, quiz.question(name), draw, limits)
            for name in question.follows
        }
        own = compiled(quiz.request(question, draw, earlier), limits)
        modes.check_answer_shape(own.answer().shape, own.scheme.params)
        if not covers(own, own):
            yield _not_its_own(own)
    except GraderError as error:
        yield "fatal", "params" if error.code == "invalid_parameter" else "answer", error.message
        return
    for reading, scheme, reader, _ in own.answer().cells:
        # What the teacher has us work out, such as diff(...), is not what a student would write.
        typed = reading.parsed if reading.parsed and reading.parsed.tokens else None
        if typed and (word := first_used(typed, scheme.params.forbidden, reader.vocabulary)):
            yield "error", "answer", f"The answer uses `{word}`, which `forbidden` rules out."
    if is_first:
        before = list(quiz.points)[: quiz.questions.index(question)]
        for words in (*surprises.in_question(own), *surprises.in_names(own, before)):
            yield "warning", "answer", words
    yield from _case_faults(own, is_first)


def _not_its_own(question: Question) -> tuple[str, str, str]:
    params = question.scheme.params
    if params.criteria:
        return "warning", "answer", "The answer does not meet its own `criteria`."
    if params.properties:
        return "error", "answer", "The answer lacks one of its `properties`."
    return "error", "answer", "The answer cannot be checked even against itself."


def written_answer(quiz: Quiz, question: QuizQuestion, draw: Draw, limits: Limits) -> Any:
    answer = answer_to(quiz, question, draw, limits)
    trees = (cell.reading.tree for cell in answer.cells)
    show = partial(as_latex, declared={}) if question.params.get("is_latex") else as_text
    return fill(answer.shape, (show(node) if node else "" for node in trees))


def covers(key: Question, given: Question, exactly: bool = False) -> bool:
    """Whether one of the teacher's arrays is right against another. Raises GraderError."""
    params = overlaid(key.params(), _VALUE_ONLY | (NO_TOLERANCE if exactly else {}))
    if isinstance(params.get("cell_params"), list):
        params["cell_params"] = _value_only(params["cell_params"])
    plain = key.compiler.question(key.texts.nested(), params, key.is_case)
    answer, other = plain.answer(), given.answer()
    response = Response([cell.reading for cell in other.cells], fitted(other.shape, answer.shape))
    if not modes.shapes_agree(response.shape, answer.shape, plain.scheme.params):
        raise GraderError("shape_mismatch", "it can never match, as its shape is not the answer's.")
    matched = modes.match(Matcher(plain, answer, plain.scheme, PLAIN_GUARD), response)
    return all(result.level for result in matched.results)


def _value_only(own: Any) -> Any:
    return list(map(_value_only, own)) if isinstance(own, list) else own and own | _VALUE_ONLY


def _case_faults(question: Question, is_first: bool) -> Iterator[tuple[str, str, str]]:
    earlier: list[tuple[int, Question]] = []
    written = question.params().get("cases") or ()
    for index, case in enumerate(question.cases()):
        where = f"Case {index}: "
        try:
            if not isinstance(case, Case):
                raise case
            if case.warning:
                yield "error", "cases", f"{where}`mark` must be from 0 to 1."
            covers(case.question, question)
            if is_first:
                yield from (
                    ("warning", "cases", where + words)
                    for words in surprises.in_question(case.question)
                )
            if _follows_through(case.question):
                continue
            # With parameters of its own, a case can match more than its answer suggests.
            if not written[index].get("params") and covers(question, case.question, exactly=True):
                yield "error", "cases", f"{where}it can never match, as it equals the answer."
            for number, other in earlier:
                if other.scheme is case.question.scheme and covers(
                    other, case.question, exactly=True
                ):
                    # In some draws that is only chance.
                    severity = "warning" if question.has_variables else "error"
                    yield (
                        severity,
                        "cases",
                        f"{where}it duplicates case {number}, which comes first.",
                    )
            earlier.append((index, case.question))
        except NotGivenError:
            continue
        except GraderError as error:
            yield "error", "cases", where + error.message


def _follows_through(case: Question) -> bool:
    names = list(case.params().get("earlier_responses") or ())
    mentions = Mentions(names, case.params(), case.compiler.limits)
    return bool(mentions.within(case.texts.cells, case.params().get("properties")))


def _tests(
    quiz: Quiz, owner: QuizQuestion | None, most_draws: int, limits: Limits
) -> Iterator[Finding]:
    for number, test in enumerate((owner or quiz).tests, 1):
        faults: list[str] = []
        try:
            fixed = test.get("variables") or {}
            for name in sorted(fixed.keys() - {RIGHT_ANSWER, *quiz.variables}):
                raise FileError(f"`{name}` is not a variable.")
            if RIGHT_ANSWER not in fixed and any(
                RIGHT_ANSWER in q.uses for q in ([owner] if owner else quiz.questions)
            ):
                raise FileError(f"it needs `{RIGHT_ANSWER}` among its `variables`.")
            for draw in trial_draws(quiz, most_draws, limits, fixed):
                faults = [
                    fault + _named(draw) for fault in failures(test, owner, quiz, draw, limits)
                ]
                if faults or (
                    owner
                    and fixed.keys() >= set(owner.uses)
                    and not owner.follows
                    and "{@" not in str(test)
                ):
                    break
        except FileError as error:
            faults = [str(error)]
        name = owner.name if owner else ""
        yield from (Finding("error", f"Test {number}: {fault}", name, "tests") for fault in faults)
