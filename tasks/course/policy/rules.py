"""An activity's rules, and the times that follow from them."""

from dataclasses import dataclass, fields
from datetime import UTC, datetime
from enum import StrEnum
from typing import NamedTuple

from grader.classroom.quizzes.schema import RuleKeys


class Counts(StrEnum):
    BEST = "best"
    FIRST = "first"
    LAST = "last"


class Results(StrEnum):
    AT_ONCE = "at_once"
    AFTER_CLOSE = "after_close"


class Reveal(StrEnum):
    """When worked solutions and answers show."""

    AFTER_CLOSE = "after_close"
    # As soon as no later attempt of the student's own could be copied from them.
    AFTER_ATTEMPT = "after_attempt"
    NEVER = "never"


@dataclass(frozen=True)
class Rules:
    # 0 for any number.
    attempts: int = 0
    counts: Counts = Counts.BEST
    new_numbers: bool = False
    closes: datetime | None = None
    results: Results = Results.AT_ONCE
    submits_at_close: bool = True
    # Practice has any number of attempts, and holds nothing back.
    practice: bool = False
    sends_practice: bool = False
    shows_clues: bool = False
    shows_solutions: Reveal = Reveal.AFTER_CLOSE

    @property
    def counting(self) -> Counts:
        return Counts.BEST if self.practice else self.counts

    @property
    def is_graded(self) -> bool:
        """Whether the gradebook is sent its scores."""
        return not self.practice or self.sends_practice


LABELS = {name: str(field.title) for name, field in RuleKeys.model_fields.items()}
LABELS["submits_at_close"] = "Submit what is typed at the close"
LABELS["sends_practice"] = "Send practice to the gradebook"


class RuleChange(NamedTuple):
    name: str
    before: object
    after: object

    @property
    def label(self) -> str:
        return LABELS[self.name]


def in_words(value: object) -> str:
    """A rule's value."""
    if isinstance(value, datetime):
        return f"{value.astimezone(UTC):%d %b %Y, %H:%M} UTC"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if value is None:
        return "none"
    return "any number" if value == 0 else str(value).replace("_", " ")


def changes(before: Rules, after: Rules) -> list[RuleChange]:
    names = (field.name for field in fields(Rules))
    found = (RuleChange(name, getattr(before, name), getattr(after, name)) for name in names)
    return [change for change in found if change.before != change.after]


def is_closed(rules: Rules, now: datetime) -> bool:
    return rules.closes is not None and now > rules.closes


def closes_at_once(before: Rules, after: Rules, now: datetime) -> bool:
    """Whether a change of rules would close the quiz, which is more often a slip than meant."""
    return is_closed(after, now) and not is_closed(before, now)


def consequences(before: Rules, after: Rules, students: int, now: datetime) -> list[str]:
    """What a teacher must agree to before this change. So many `students` have opened the quiz."""
    said, whom = [], "1 student has" if students == 1 else f"{students:,} students have"
    if closes_at_once(before, after, now):
        also = ", and attempts under way would be submitted" if after.submits_at_close else ""
        said.append(f"That closing time is in the past. The quiz would close at once{also}.")
    if students and before.practice and not after.practice:
        said.append(
            f"{whom} opened this quiz, and practice shows the answers. Their attempts would count "
            "and go to the gradebook. A new activity would start everyone afresh."
        )
    elif students and after.practice and not before.practice:
        also = "" if after.is_graded else ", and their scores would leave the gradebook"
        said.append(f"{whom} opened this quiz. Practice would show them the answers{also}.")
    return said


def has_attempt(rules: Rules, number: int) -> bool:
    """Whether a student may make their attempt with this number."""
    return rules.practice or not rules.attempts or number <= rules.attempts


def held_until(rules: Rules, now: datetime) -> datetime | None:
    """When marks, feedback and scores are released, if they are held now."""
    is_held = rules.results is Results.AFTER_CLOSE and not is_closed(rules, now)
    return rules.closes if is_held and not rules.practice else None


def shows_clues(rules: Rules) -> bool:
    return rules.practice or rules.shows_clues


def shows_solution(rules: Rules, spent: int, has_own_numbers: bool, now: datetime) -> bool:
    """With a marked attempt's results. `spent` is how many attempts its student has made."""
    if rules.practice:
        return True
    if rules.shows_solutions is Reveal.AFTER_ATTEMPT:
        is_finished = is_closed(rules, now) or not has_attempt(rules, spent + 1)
        return is_finished or (rules.new_numbers and has_own_numbers)
    return rules.shows_solutions is Reveal.AFTER_CLOSE and is_closed(rules, now)


def submits_itself(rules: Rules, number: int, has_typing: bool, now: datetime) -> bool:
    """Whether an attempt that is still open is submitted for its student."""
    is_due = rules.submits_at_close and is_closed(rules, now)
    return is_due and has_typing and has_attempt(rules, number)
