"""Who may do what, and when."""

from datetime import datetime
from enum import Enum, StrEnum, auto

from tasks.course.policy.rules import Rules, has_attempt, is_closed


class Role(Enum):
    STUDENT = auto()
    TEACHER = auto()


class Action(Enum):
    VISIT = auto()
    SEE_OWN_WORK = auto()
    ANSWER = auto()
    TEACH = auto()


class Refusal(StrEnum):
    """Those that turn typing away are stored with it."""

    FOR_TEACHERS = auto()
    FOR_STUDENTS = auto()
    CLOSED = auto()
    NO_ATTEMPTS_LEFT = auto()
    QUIZ_CHANGED = auto()
    ALREADY_SUBMITTED = auto()
    NEWER_TYPING = auto()
    REPLACED = auto()

    @property
    def words(self) -> str:
        return _WORDS[self]


_WORDS = {
    Refusal.FOR_TEACHERS: "This page is for teachers.",
    Refusal.FOR_STUDENTS: "Teachers make no attempts. Use “Try as a student”.",
    Refusal.CLOSED: "This quiz has closed.",
    Refusal.NO_ATTEMPTS_LEFT: "You have used all your attempts.",
    Refusal.QUIZ_CHANGED: "The quiz changed after this was opened. No attempt was spent.",
    Refusal.ALREADY_SUBMITTED: "This attempt was already submitted, perhaps in another window.",
    Refusal.NEWER_TYPING: "Another window has newer typing for this attempt.",
    Refusal.REPLACED: "It was replaced by typing from another window.",
}


def refusal(
    role: Role, action: Action, rules: Rules, now: datetime, attempt: int = 1
) -> Refusal | None:
    """None if it is allowed. `attempt` is the number of the one that would be answered."""
    if action is Action.VISIT:
        return None
    if action is Action.TEACH:
        return None if role is Role.TEACHER else Refusal.FOR_TEACHERS
    if role is not Role.STUDENT:
        return Refusal.FOR_STUDENTS
    if action is Action.ANSWER and is_closed(rules, now):
        return Refusal.CLOSED
    if action is Action.ANSWER and not has_attempt(rules, attempt):
        return Refusal.NO_ATTEMPTS_LEFT
    return None
