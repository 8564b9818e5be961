"""Who may do what, and when."""

from datetime import datetime
from enum import Enum, StrEnum, auto

from tasks.course.policy.people import Role
from tasks.course.policy.rules import Rules, has_attempt, is_closed
from tasks.course.policy.timing import NO_CLOCK, Clock, has_run_out

# How long a launch lets its person in for.
SESSION_SECONDS = 12 * 3600


class Action(Enum):
    VISIT = auto()
    SEE_OWN_WORK = auto()
    # Whether the attempt takes it is asked later, so that what is refused can be kept.
    SEND_TYPING = auto()
    # See the quiz, and see and decide students' work.
    ASSIST = auto()
    TEACH = auto()


class Refusal(StrEnum):
    """Those that turn typing away are stored with it."""

    FOR_TEACHERS = auto()
    FOR_STUDENTS = auto()
    NOT_FOR_ASSISTANTS = auto()
    NOT_ENROLLED = auto()
    NOT_OPEN = auto()
    NOT_STARTED = auto()
    TIME_UP = auto()
    VOID = auto()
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
    Refusal.NOT_FOR_ASSISTANTS: (
        "You are an assistant in this course, and that is for its teachers. Any of them can change "
        "your role, under Course and then People."
    ),
    Refusal.NOT_ENROLLED: (
        "The course no longer lists you. If that is wrong, open this activity from it again."
    ),
    Refusal.NOT_OPEN: "This quiz is not open yet.",
    Refusal.NOT_STARTED: "This attempt has not been started.",
    Refusal.TIME_UP: "The time for this attempt ran out.",
    Refusal.VOID: "This attempt was voided by a teacher. It does not count, and is given back.",
    Refusal.CLOSED: "This quiz has closed.",
    Refusal.NO_ATTEMPTS_LEFT: "You have used all your attempts.",
    Refusal.QUIZ_CHANGED: "The quiz changed after this was opened. No attempt was spent.",
    Refusal.ALREADY_SUBMITTED: "This attempt was already submitted, perhaps in another window.",
    Refusal.NEWER_TYPING: "Another window has newer typing for this attempt.",
    Refusal.REPLACED: "It was replaced by typing from another window.",
}


def refusal(role: Role, action: Action, has_left: bool = False) -> Refusal | None:
    """None if it is allowed."""
    if has_left and action is not Action.SEND_TYPING:
        return Refusal.NOT_ENROLLED
    if action in (Action.SEE_OWN_WORK, Action.SEND_TYPING):
        return None if role is Role.STUDENT else Refusal.FOR_STUDENTS
    if action is Action.VISIT or role is Role.TEACHER:
        return None
    if role is Role.STUDENT:
        return Refusal.FOR_TEACHERS
    return None if action is Action.ASSIST else Refusal.NOT_FOR_ASSISTANTS


def refusal_to_answer(
    rules: Rules, now: datetime, attempt: int, clock: Clock = NO_CLOCK
) -> Refusal | None:
    """`attempt` is the number of the one that would be answered, and `rules` are its student's."""
    if has_run_out(rules, clock, now):
        return Refusal.TIME_UP
    if clock.until:
        return None
    if rules.opens and now < rules.opens:
        return Refusal.NOT_OPEN
    if is_closed(rules, now):
        return Refusal.CLOSED
    return None if has_attempt(rules, attempt) else Refusal.NO_ATTEMPTS_LEFT
