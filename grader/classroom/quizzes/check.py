"""Finds what is wrong with a quiz before students meet it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from typing import NamedTuple

from grader.cells.forbidden import first_used
from grader.classroom.quizzes import suggestions, surprises
from grader.classroom.quizzes.answers import compiled, covers, usable_answer, written_answer
from grader.classroom.quizzes.draws import in_words, trial_draws
from grader.classroom.quizzes.names import Mentions
from grader.classroom.quizzes.quiz import (
    RIGHT_ANSWER,
    Draw,
    Problem,
    Quiz,
    QuizQuestion,
    by_full_name,
)
from grader.classroom.quizzes.schema import CaseTable
from grader.classroom.quizzes.testing import failed_tests
from grader.classroom.quizzes.text import as_markdown
from grader.errors import FileError, GraderError
from grader.language.values import NotGivenError
from grader.limits import Limits
from grader.question.compiler import Case, Question
from grader.question.params import KNOWN
from grader.question.values import did_you_mean

MOST_DRAWS = 200


class Finding(NamedTuple):
    # An "error" fails the check. A "warning" may be what the teacher meant.
    severity: str
    message: str
    # The question and the key that it concerns, if any.
    question: str = ""
    key: str = ""
    # Whether no response could be marked against the question.
    is_fatal: bool = False


class _Weight(Enum):
    WARNING = auto()
    # In some draws it is only chance, and the case is then passed over.
    ERROR_IF_ALWAYS = auto()
    ERROR = auto()
    FATAL = auto()


class _Fault(NamedTuple):
    """What is wrong with a question in one draw."""

    weight: _Weight
    key: str
    message: str


def check(quiz: Quiz, limits: Limits, most_draws: int = MOST_DRAWS) -> list[Finding]:
    """One finding of each kind, with the first draw that shows it."""
    findings = list(_misspelt(quiz))
    if fault := _text_fault(quiz.text, Problem(), [{}], limits):
        findings.append(Finding("error", fault, key="text"))
    can_draw = True
    for problem in quiz.problems:
        draws = _draws(quiz, problem, most_draws, limits)
        if isinstance(draws, Finding):
            findings.append(draws)
            can_draw = False
            continue
        if fault := _text_fault(problem.text, problem, draws, limits):
            findings.append(Finding("error", problem.where + fault, key="text"))
        for question in problem.questions:
            if RIGHT_ANSWER in question.uses:
                continue
            if fault := _text_fault(question.text, problem, draws, limits):
                findings.append(Finding("error", fault, question.name, "text"))
            findings += _in_draws(quiz, question, draws, limits)
    if can_draw:
        for name, message in failed_tests(quiz, most_draws, limits):
            findings.append(Finding("error", message, name, "tests"))
    return list(dict.fromkeys(findings))


def _draws(quiz: Quiz, problem: Problem, most: int, limits: Limits) -> list[Draw] | Finding:
    fixed: Draw | None = {}
    if missing := [variable.name for variable in problem.drawn if not variable.choices]:
        given = (test.get("variables") or {} for test in quiz.all_tests)
        named = (by_full_name(each, problem.variables) for each in given)
        fixed = next((each for each in named if each.keys() >= set(missing)), None)
    if fixed is None:
        words = f"`{missing[0]}` comes from an export, so only a test with `variables` can try it."
        return Finding("warning", words, key="variables")
    try:
        return list(trial_draws(problem, most, limits, fixed))
    except FileError as error:
        return Finding("error", f"{problem.where}{error}", key="require")


def _text_fault(text: str, problem: Problem, draws: Sequence[Draw], limits: Limits) -> str:
    for draw in draws:
        try:
            as_markdown(text, problem, draw, limits)
        except FileError as error:
            return f"`text`: {error}{in_words(draw)}"
    return ""


def _misspelt(quiz: Quiz) -> Iterator[Finding]:
    case_keys = CaseTable.key_names()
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
                if key not in case_keys and (advice := did_you_mean(key, case_keys)):
                    message = f"Case {index}: `{key}` is not a key of a case.{advice}"
                    yield Finding("error", message, question.name, "cases")


def _in_draws(
    quiz: Quiz, question: QuizQuestion, draws: Sequence[Draw], limits: Limits
) -> list[Finding]:
    first_seen: dict[tuple[str, str], tuple[_Fault, Draw]] = {}
    times_seen: Counter[tuple[str, str]] = Counter()
    tried: set[str] = set()
    for draw in draws:
        own = {name: draw[name] for name in question.uses if name in draw}
        if repr(own) in tried:
            continue
        for fault in _faults(quiz, question, draw, limits, is_first=not tried):
            kind = (fault.key, fault.message[:40])
            first_seen.setdefault(kind, (fault, own))
            times_seen[kind] += 1
        tried.add(repr(own))

    findings = []
    for kind, ((weight, key, message), numbers) in first_seen.items():
        if weight is _Weight.WARNING:
            findings.append(Finding("warning", message, question.name, key))
        elif weight is not _Weight.ERROR_IF_ALWAYS or times_seen[kind] == len(tried):
            is_fatal = weight is _Weight.FATAL and not numbers
            message += in_words(numbers)
            findings.append(Finding("error", message, question.name, key, is_fatal))
    return findings


def _faults(
    quiz: Quiz, question: QuizQuestion, draw: Draw, limits: Limits, is_first: bool
) -> Iterator[_Fault]:
    try:
        # Follow-through is tried with the teacher's own earlier answers.
        earlier = {
            name: written_answer(quiz, quiz.question(name), draw, limits)
            for name in question.follows
        }
        own = compiled(quiz.request(question, draw, earlier), limits)
        answer = usable_answer(own)
        if not covers(own, own):
            yield _not_its_own(own)
    except GraderError as error:
        key = "params" if error.code == "invalid_parameter" else "answer"
        yield _Fault(_Weight.FATAL, key, error.message)
        return
    for reading, scheme, reader, *_ in answer.cells:
        # What the teacher has us work out, such as diff(...), is not what a student would write.
        typed = reading.parsed if reading.parsed and reading.parsed.tokens else None
        if typed and (word := first_used(typed, scheme.params.forbidden, reader.vocabulary)):
            message = f"The answer uses `{word}`, which `forbidden` rules out."
            yield _Fault(_Weight.ERROR, "answer", message)
    for words in suggestions.for_question(own):
        yield _Fault(_Weight.WARNING, "params", words)
    if is_first:
        problem = quiz.problem_of(question)
        before = problem.questions[: problem.questions.index(question)]
        names = [problem.short(each.name) for each in before]
        for words in (*surprises.in_question(own), *surprises.in_names(own, names)):
            yield _Fault(_Weight.WARNING, "answer", words)
    for index, weight, words in _case_faults(own, is_first):
        yield _Fault(weight, "cases", f"Case {index}: {words}")


def _not_its_own(question: Question) -> _Fault:
    params = question.scheme.params
    if params.criteria:
        return _Fault(_Weight.WARNING, "answer", "The answer does not meet its own `criteria`.")
    if params.properties:
        return _Fault(_Weight.ERROR, "answer", "The answer lacks one of its `properties`.")
    return _Fault(_Weight.ERROR, "answer", "The answer cannot be checked even against itself.")


def _case_faults(question: Question, is_first: bool) -> Iterator[tuple[int, _Weight, str]]:
    earlier: list[tuple[int, Question]] = []
    written = question.params().get("cases") or ()
    for index, case in enumerate(question.cases()):
        try:
            if not isinstance(case, Case):
                raise case
            if case.warning:
                yield index, _Weight.ERROR, "`mark` must be from 0 to 1."
            covers(case.question, question)
            for words in surprises.in_question(case.question) if is_first else ():
                yield index, _Weight.WARNING, words
            if _follows_through(case.question):
                continue
            # With parameters of its own, a case can match more than its answer suggests.
            if not written[index].get("params") and covers(question, case.question, exactly=True):
                yield index, _Weight.ERROR_IF_ALWAYS, "it can never match, as it equals the answer."
            for number, other in earlier:
                is_alike = other.scheme is case.question.scheme
                if is_alike and covers(other, case.question, exactly=True):
                    # In some draws that is only chance.
                    weight = _Weight.WARNING if question.has_variables else _Weight.ERROR
                    yield index, weight, f"it duplicates case {number}, which comes first."
            earlier.append((index, case.question))
        except NotGivenError:
            continue
        except GraderError as error:
            is_chance = error.code == "undefined_answer"
            yield index, _Weight.ERROR_IF_ALWAYS if is_chance else _Weight.ERROR, error.message


def _follows_through(case: Question) -> bool:
    names = list(case.params().get("earlier_responses") or ())
    mentions = Mentions(names, case.params(), case.compiler.limits)
    return bool(mentions.within(case.texts.cells, case.params().get("properties")))
