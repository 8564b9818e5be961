"""An activity's rules, and what it means to change them."""

from dataclasses import dataclass, fields, replace
from datetime import UTC, datetime
from enum import StrEnum
from typing import NamedTuple

from grader.classroom.quizzes.schema import RuleKeys

# For a time that has not been set, where None would mean "at once".
NEVER = datetime(9999, 1, 1, tzinfo=UTC)


class Counts(StrEnum):
    BEST = "best"
    FIRST = "first"
    LAST = "last"


class Results(StrEnum):
    AT_ONCE = "at_once"
    AFTER_CLOSE = "after_close"
    # Until a teacher changes this rule.
    WITHHELD = "withheld"


class Feedback(StrEnum):
    """When a result shows more than its total."""

    WITH_RESULTS = "with_results"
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
    shows_feedback: Feedback = Feedback.WITH_RESULTS
    opens: datetime | None = None
    # In minutes. 0 for none.
    time_limit: float = 0.0
    late_until: datetime | None = None
    # A percentage of the mark.
    late_penalty: float = 0.0

    @property
    def ends(self) -> datetime | None:
        """When even late work is no longer taken."""
        if self.closes is None:
            return None
        return self.late_until or self.closes

    @property
    def is_timed(self) -> bool:
        return bool(self.time_limit) and not self.practice

    @property
    def counting(self) -> Counts:
        return Counts.BEST if self.practice else self.counts

    @property
    def is_graded(self) -> bool:
        """Whether the gradebook is sent its scores."""
        return not self.practice or self.sends_practice


LABELS = {name: str(field.title) for name, field in RuleKeys.model_fields.items()}
LABELS["submits_at_close"] = "Submit what is typed at the close, or when the time ends"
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
    if value == NEVER:
        return "not set yet"
    if isinstance(value, datetime):
        return f"{value.astimezone(UTC):%d %b %Y, %H:%M} UTC"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, float):
        return f"{value:g}" if value else "none"
    if value is None:
        return "none"
    return "any number" if value == 0 else str(value).replace("_", " ")


def changes(before: Rules, after: Rules) -> list[RuleChange]:
    names = (field.name for field in fields(Rules))
    found = (RuleChange(name, getattr(before, name), getattr(after, name)) for name in names)
    return [change for change in found if change.before != change.after]


def is_closed(rules: Rules, now: datetime) -> bool:
    return rules.ends is not None and now > rules.ends


def without_dates(rules: Rules) -> Rules:
    """For another term. One that had an opening time stays shut until it is given a new one."""
    opens = NEVER if rules.opens else None
    return replace(rules, opens=opens, closes=None, late_until=None)


def fault_in(rules: Rules) -> str | None:
    """Why these rules cannot stand together."""
    if rules.closes is None:
        if rules.results is Results.AFTER_CLOSE:
            return "Results can be held until the close only if there is a closing time."
        if rules.shows_feedback is Feedback.AFTER_CLOSE:
            return "Feedback can be held until the close only if there is a closing time."
        if rules.late_until:
            return "A late period begins at the closing time, so it needs one."
    elif rules.opens and rules.opens != NEVER and rules.closes <= rules.opens:
        return "The closing time must be later than the opening time."
    elif rules.late_until and rules.late_until <= rules.closes:
        return "The late period must end later than the closing time."
    return None


def closes_at_once(before: Rules, after: Rules, now: datetime) -> bool:
    """Whether a change of rules would close the quiz, which is more often a slip than meant."""
    return is_closed(after, now) and not is_closed(before, now)


def consequences(before: Rules, after: Rules, students: int, now: datetime) -> list[str]:
    """What a teacher must agree to before this change. So many `students` have opened the quiz."""
    said = []
    if closes_at_once(before, after, now):
        also = ", and attempts under way would be submitted" if after.submits_at_close else ""
        said.append(f"That closing time is in the past. The quiz would close at once{also}.")
    if not students:
        return said

    if is_closed(before, now) and not is_closed(after, now):
        seen = "solutions" if before.shows_solutions is not Reveal.NEVER else "results"
        said.append(
            f"The quiz would be open again, and students may have seen its {seen}. Anyone whose "
            "attempt was submitted for them at the close could go on with it."
        )
    if after.is_timed and before.is_timed and after.time_limit < before.time_limit:
        said.append("The shorter time limit would also apply to attempts under way.")

    whom = "1 student has" if students == 1 else f"{students:,} students have"
    if before.practice and not after.practice:
        said.append(
            f"{whom} opened this quiz, and practice shows the answers. Their attempts would count "
            "and go to the gradebook. A new activity would start everyone afresh."
        )
    elif after.practice and not before.practice:
        also = "" if after.is_graded else ", and their scores would leave the gradebook"
        said.append(f"{whom} opened this quiz. Practice would show them the answers{also}.")
    return said


def has_attempt(rules: Rules, number: int) -> bool:
    """Whether a student may make their attempt with this number."""
    return rules.practice or not rules.attempts or number <= rules.attempts


def shows_clues(rules: Rules) -> bool:
    return rules.practice or rules.shows_clues
