"""A quiz file with a case for each mistake that was found."""

from collections.abc import Iterator, Mapping
from typing import Any

from grader.classroom.mistakes.search import Found
from grader.classroom.quizzes.documents import Document
from grader.classroom.quizzes.quiz import Quiz
from grader.classroom.reports.tally import Findings, Tally
from grader.syntax.jsonio import Json

_FEEDBACK = "Others have made this mistake too. Check each step of your working."
_CHECK_THE_KEY = "Check the answer key: more students agree on this than on your answer."
# With shared numbers, a few slips agree by chance.
_FEWEST_AGREEING, _SMALLEST_SHARE = 4, 0.03


def suggested_cases(tally: Tally, findings: Findings) -> list[Json]:
    """The commonest first."""
    cases = [
        {"answer": answer, "feedback": _FEEDBACK, "note": note}
        for answer, note in _mistakes(tally, findings)
    ]
    if cases and findings.agreed > tally.correct:
        cases[0]["note"] = f"{_CHECK_THE_KEY} {cases[0]['note']}"
    return cases


def _mistakes(tally: Tally, findings: Findings) -> Iterator[tuple[Any, str]]:
    yield from ((each.answer, each.note) for each in findings.formulas)
    fewest = max(_FEWEST_AGREEING, _SMALLEST_SHARE * tally.marked)
    for mistake, _, found in findings.mistakes:
        if mistake.matched_case is None and mistake.count >= fewest:
            own = found or Found(mistake.answer, "")
            if found or not mistake.has_stray_symbols:
                yield own.answer, own._replace(students=mistake.count).note


def with_cases(source: str, quiz: Quiz, cases: Mapping[str, list[Json]], most: int) -> str:
    """`cases` are by question name. They go after its own, up to `most` in all."""
    document = Document(source)
    for question, table in zip(quiz.questions, document.questions, strict=True):
        room = max(most - len(question.params.get("cases") or ()), 0)
        if added := cases.get(question.name, [])[:room]:
            document.cases(table).extend(added)
    return document.text()
