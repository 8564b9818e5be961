"""Who is who in a course, and whose work a page covers."""

from collections.abc import Collection
from enum import StrEnum, auto
from typing import NamedTuple


class Role(StrEnum):
    STUDENT = auto()
    ASSISTANT = auto()
    TEACHER = auto()


class Enrolment(StrEnum):
    # The LMS has launched them, and no roster has had them since.
    LAUNCHED = auto()
    LISTED = auto()
    # Or they are suspended, which a roster does not tell apart.
    LEFT = auto()


def role_in_course(chosen: Role | None, told: Role | None, assumed: Role | None) -> Role:
    """`chosen` is by a teacher, and `told` by the LMS. Only an Instructor has one `assumed`."""
    if chosen:
        return chosen
    if told is Role.STUDENT and assumed:
        # Moodle's roster calls a non-editing teacher a Learner.
        return Role.ASSISTANT
    return told or assumed or Role.STUDENT


# In place of a group, for those whom a class's figures leave out. No group has this id.
LEFT_OUT = "left-out"


class Audience(NamedTuple):
    # An assistant's groups. With none, they see everyone.
    within: frozenset[str] = frozenset()
    # The group that was chosen on the page.
    group: str = ""

    def covers(self, groups: Collection[str], is_in_class: bool = True) -> bool:
        if self.within and self.within.isdisjoint(groups):
            return False
        if self.group == LEFT_OUT:
            return not is_in_class
        return not self.group or self.group in groups


EVERYONE = Audience()
