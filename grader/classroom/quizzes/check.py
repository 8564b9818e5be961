"""Finds what is wrong with a quiz before students meet it."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from enum import Enum, auto
from typing import NamedTuple

from grader.cells.forbidden import first_used
from grader.classroom.quizzes import slips, suggestions, surprises
from grader.classroom.quizzes.answers import compiled, covers, usable_answer, written_answer
from grader.classroom.quizzes.conditions_check import faults_with_responses
from grader.classroom.quizzes.draws import in_words, trial_draws
from grader.classroom.quizzes.findings import Finding, Severity, with_place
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
from grader.classroom.quizzes.texts_check import in_texts, missing_figures
from grader.errors import FileError, GraderError
from grader.language.neighbours import SHOWN
from grader.language.values import NotGivenError
from grader.limits import Limits
from grader.marking.evaluation import compiler_for
from grader.question.compiler import Case, Question
from grader.question.params import KNOWN
from grader.question.values import did_you_mean

MOST_DRAWS = 200
_DRAWS_WITH_SYMPY = 40
_NOT_THE_ANSWER = "With the right earlier answers, `follow_through` does not give this answer."
_WITH_UNITS = " An earlier question's name brings its unit with it, so the rest needs units too."


class _Weight(Enum):
    # It is chance in some draws. In all of them, it is what the teacher meant.
    ADVICE = auto()
    WARNING = auto()
    WARNING_IF_ALWAYS = auto()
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
    findings = [*_misspelt(quiz), *missing_figures(quiz), *slips.in_pools(quiz)]
    findings += in_texts(quiz, Problem(text=quiz.text), [{}], limits)

    can_draw = True
    most_for_tests = most_draws
    for problem in quiz.problems:
        most = min(most_draws, _DRAWS_WITH_SYMPY) if _may_use_sympy(problem, limits) else most_draws
        most_for_tests = min(most_for_tests, most)
        draws = _draws(quiz, problem, most, limits)
        if isinstance(draws, Finding):
            findings.append(draws._replace(problem=problem.name))
            can_draw = False
        else:
            findings += _in_problem(quiz, problem, draws, limits)
    if can_draw:
        findings += failed_tests(quiz, most_for_tests, limits)

    for problem in quiz.problems:
        findings = _once_for_shared_params(findings, problem, limits)
    return [with_place(finding, quiz) for finding in dict.fromkeys(findings)]


def _in_problem(
    quiz: Quiz, problem: Problem, draws: Sequence[Draw], limits: Limits
) -> Iterator[Finding]:
    given = {each.name: draws[0][each.name] for each in problem.drawn if not each.can_be_drawn}
    yield from slips.in_variables(problem, given, limits)
    yield from in_texts(quiz, problem, draws, limits)
    for question in problem.questions:
        if RIGHT_ANSWER not in question.uses:
            yield from _in_draws(quiz, question, draws, limits)
            yield from slips.ways_round(quiz, question, draws, limits)


def _once_for_shared_params(
    findings: list[Finding], problem: Problem, limits: Limits
) -> list[Finding]:
    """Its conditions, texts and questions are all read with them, and each reports their fault."""
    try:
        compiler_for(limits).scheme(problem.params)
    except GraderError as error:
        fault = error.message.rstrip(".")
        names = {each.name for each in problem.questions}
        own = [each for each in findings if each.question in names or each.problem == problem.name]
        echoes = [each for each in own if fault in each.message]
        if len(echoes) > 1 or any(not each.question for each in echoes):
            words = problem.where + error.message
            once = Finding(Severity.ERROR, words, key="params", is_fatal=True, problem=problem.name)
            return [once if each in echoes else each for each in findings]
    return findings


def _may_use_sympy(problem: Problem, limits: Limits) -> bool:
    texts = [each.value or each.formula for each in problem.variables.values()]
    texts += [each.answer for each in problem.questions]
    texts += re.findall(SHOWN, problem.text + problem.solution)
    calls = Mentions(problem.variables, problem.params, limits).calls(texts)
    return any(function.may_use_sympy for function in calls)


def _draws(quiz: Quiz, problem: Problem, most: int, limits: Limits) -> list[Draw] | Finding:
    fixed: Draw | None = {}
    if missing := [variable.name for variable in problem.drawn if not variable.can_be_drawn]:
        given = (test.get("variables") or {} for test in quiz.all_tests)
        named = (by_full_name(each, problem.variables) for each in given)
        fixed = next((each for each in named if each.keys() >= set(missing)), None)
    if fixed is None:
        words = f"`{missing[0]}` comes from an export, so only a test with `variables` can try it."
        return Finding(Severity.WARNING, words, key="variables")
    try:
        return list(trial_draws(problem, most, limits, fixed))
    except FileError as error:
        return Finding(Severity.ERROR, f"{problem.where}{error}", key="require")


def _misspelt(quiz: Quiz) -> Iterator[Finding]:
    case_keys = CaseTable.key_names()
    for question in quiz.questions:
        listed = question.params.get("cases")
        cases = listed if isinstance(listed, list) else []
        tables = {index: case for index, case in enumerate(cases) if isinstance(case, dict)}

        yield from _unknown_params(question.params, question, "params")
        for index, case in tables.items():
            if isinstance(case.get("params"), dict):
                yield from _unknown_params(case["params"], question, "cases", f"Case {index}: ")
        for index, case in tables.items():
            for key in case:
                if key not in case_keys and (advice := did_you_mean(key, case_keys)):
                    message = f"Case {index}: `{key}` is not a key of a case.{advice}"
                    yield Finding(Severity.ERROR, message, question.name, "cases")


def _unknown_params(
    names: Iterable[str], question: QuizQuestion, key: str, where: str = ""
) -> Iterator[Finding]:
    for name in names:
        if name not in KNOWN:
            advice = did_you_mean(name, KNOWN)
            message = f"{where}`{name}` is not a parameter, and is ignored.{advice}"
            yield Finding(
                Severity.ERROR if advice else Severity.WARNING, message, question.name, key
            )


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
        is_always = times_seen[kind] == len(tried)
        if weight is _Weight.ADVICE:
            if not is_always or key != "answer":
                findings.append(
                    Finding(Severity.ADVICE, message + in_words(numbers), question.name, key)
                )
        elif weight in (_Weight.WARNING, _Weight.WARNING_IF_ALWAYS):
            if weight is _Weight.WARNING or is_always:
                findings.append(Finding(Severity.WARNING, message, question.name, key))
        elif weight is not _Weight.ERROR_IF_ALWAYS or is_always:
            is_fatal = weight is _Weight.FATAL and not numbers
            message += in_words(numbers)
            findings.append(Finding(Severity.ERROR, message, question.name, key, is_fatal))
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
        yield _Fault(_Weight.FATAL, _key_at_fault(error), error.message)
        return

    for reading, scheme, reader, *_ in answer.cells:
        # What the teacher has us work out, such as diff(...), is not what a student would write.
        typed = reading.parsed if reading.parsed and reading.parsed.tokens else None
        if typed and (word := first_used(typed, scheme.params.forbidden, reader.vocabulary)):
            message = f"The answer uses `{word}`, which `forbidden` rules out."
            yield _Fault(_Weight.ERROR, "answer", message)
    for words in slips.degenerate(answer):
        yield _Fault(_Weight.ADVICE, "choices" if answer.choices else "answer", words)
    for words in slips.in_numbers(answer):
        yield _Fault(_Weight.ADVICE, "params", words)

    response = written_answer(quiz, question, draw, limits)
    for words in faults_with_responses(own, response):
        yield _Fault(_Weight.ERROR, "cases", words)

    if not answer.cells[0].is_words:
        for words in suggestions.for_question(own):
            yield _Fault(_Weight.WARNING, "params", words)
        if is_first:
            yield from _in_any_draw(quiz.problem_of(question), question, own)

    for index, weight, words in _case_faults(own, is_first):
        if question.follow_through and index == own.case_count - 1:
            yield _Fault(weight, "follow_through", words)
        else:
            yield _Fault(weight, "cases", f"Case {index}: {words}")


def _key_at_fault(error: GraderError) -> str:
    if "`choices`" in error.message:
        return "choices"
    return "params" if error.code == "invalid_parameter" else "answer"


def _in_any_draw(problem: Problem, question: QuizQuestion, own: Question) -> Iterator[_Fault]:
    """The faults that one draw is enough to show."""
    for words in slips.in_forbidden(own):
        yield _Fault(_Weight.WARNING, "params", words)
    for words in slips.for_zeros(own):
        yield _Fault(_Weight.ADVICE, "params", words)
    if question.follow_through and not _gives_the_answer(own):
        words = _NOT_THE_ANSWER + (_WITH_UNITS if own.scheme.params.physical_quantity else "")
        yield _Fault(_Weight.WARNING, "follow_through", words)

    before = problem.questions[: problem.questions.index(question)]
    names = [problem.short(each.name) for each in before]
    for words in (*surprises.in_question(own), *surprises.in_names(own, names)):
        yield _Fault(_Weight.WARNING, "answer", words)


def _gives_the_answer(own: Question) -> bool:
    """Whether its follow-through does, from the right earlier answers."""
    with suppress(GraderError, NotGivenError):
        *_, case = own.cases()
        if isinstance(case, Case):
            return covers(case.question, own) or covers(own, case.question)
    return True  # Any other fault is reported as its case's.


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
            if not case.has_answer:
                continue
            if not case.when:
                covers(case.question, question)
            if is_first and not question.answer().cells[0].is_words:
                for words in (
                    *surprises.in_question(case.question),
                    *slips.in_case(case, question),
                ):
                    yield index, _Weight.WARNING, words
            if case.when or _follows_through(case.question):
                continue
            # With parameters of its own, a case can match more than its answer suggests.
            if not written[index].get("params") and covers(question, case.question, exactly=True):
                yield index, _Weight.ERROR_IF_ALWAYS, "it can never match, as it equals the answer."
            for number, other in earlier:
                is_alike = other.scheme is case.question.scheme
                if is_alike and covers(other, case.question, exactly=True):
                    # In some draws that is only chance.
                    weight = _Weight.WARNING_IF_ALWAYS if question.has_variables else _Weight.ERROR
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
