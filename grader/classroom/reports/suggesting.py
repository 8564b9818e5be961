"""A quiz file with a case for each mistake that was found."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any

from grader.classroom.mistakes.search import Found
from grader.classroom.quizzes.documents import Document
from grader.classroom.quizzes.quiz import Quiz
from grader.classroom.reports.tally import Findings, Tally

_FEEDBACK = "Others have made this mistake too. Check each step of your working."
_CHECK_THE_KEY = "Check the answer key: more students agree on this than on your answer."
# With shared numbers, a few slips agree by chance.
_FEWEST_AGREEING = 4
_SMALLEST_SHARE = 0.03


@dataclass(frozen=True)
class SuggestedCase:
    """Its fields are the keys of a case in a quiz file."""

    answer: Any
    feedback: str
    note: str


def suggested_cases(tally: Tally, findings: Findings) -> list[SuggestedCase]:
    """The commonest first."""
    cases = [SuggestedCase(each.answer, _FEEDBACK, each.note) for each in _shared(tally, findings)]
    if cases and findings.agreed > tally.correct:
        cases[0] = replace(cases[0], note=f"{_CHECK_THE_KEY} {cases[0].note}")
    return cases


def _shared(tally: Tally, findings: Findings) -> Iterator[Found]:
    """The mistakes that enough students made, and that no case covers."""
    yield from findings.formulas

    fewest = max(_FEWEST_AGREEING, _SMALLEST_SHARE * tally.marked)
    for mistake, _, found in findings.mistakes:
        if mistake.matched_case is not None or mistake.count < fewest:
            continue
        if found:
            yield found._replace(students=mistake.count)
        elif not mistake.has_stray_symbols:
            yield Found(mistake.answer, "", mistake.count)


def with_cases(source: str, quiz: Quiz, cases: Mapping[str, list[SuggestedCase]], most: int) -> str:
    """`cases` are by question name. They go after its own, up to `most` in all."""
    document = Document(source)
    for question, table in zip(quiz.questions, document.questions, strict=True):
        room = max(most - len(question.params.get("cases") or ()), 0)
        if added := cases.get(question.name, [])[:room]:
            document.cases(table).extend(map(asdict, added))
    return document.text()
