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


@dataclass(frozen=True)
class Rules:
    # 0 for any number.
    attempts: int = 0
    counts: Counts = Counts.BEST
    new_numbers: bool = False
    closes: datetime | None = None
    results: Results = Results.AT_ONCE
    submits_at_close: bool = True


LABELS = {name: str(field.title) for name, field in RuleKeys.model_fields.items()}
LABELS["submits_at_close"] = "Submit what is typed at the close"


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


def has_attempt(rules: Rules, number: int) -> bool:
    """Whether a student may make their attempt with this number."""
    return not rules.attempts or number <= rules.attempts


def held_until(rules: Rules, now: datetime) -> datetime | None:
    """When marks, feedback and scores are released, if they are held now."""
    is_held = rules.results is Results.AFTER_CLOSE and not is_closed(rules, now)
    return rules.closes if is_held else None


def shows_solution(rules: Rules, may_answer_again: bool, has_own_numbers: bool) -> bool:
    """With a marked attempt's results: only if no later attempt could be copied from it."""
    return not may_answer_again or (rules.new_numbers and has_own_numbers)


def submits_itself(rules: Rules, number: int, has_typing: bool, now: datetime) -> bool:
    """Whether an attempt that is still open is submitted for its student."""
    is_due = rules.submits_at_close and is_closed(rules, now)
    return is_due and has_typing and has_attempt(rules, number)
