"""What an LMS's roles say of a person."""

from collections.abc import Sequence
from typing import NamedTuple

from tasks.course.policy.people import Role

_VOCABULARY = "http://purl.imsglobal.org/vocab/lis/v2/"
_ADMINISTRATORS = ("institution/person#", "system/person#", "person#", "membership#")


class Roles(NamedTuple):
    given: Sequence[str]

    def _has(self, *names: str) -> bool:
        """In this course. Moodle's roster writes them short."""
        in_full = (f"{_VOCABULARY}membership#{name}" for name in names)
        return any(name in self.given for name in (*names, *in_full))

    @property
    def is_administrator(self) -> bool:
        return any(f"{_VOCABULARY}{kind}Administrator" in self.given for kind in _ADMINISTRATORS)

    @property
    def is_staff(self) -> bool:
        """An administrator who is enrolled has only the role that they are enrolled in."""
        is_enrolled = any(role.startswith(f"{_VOCABULARY}membership") for role in self.given)
        is_visiting = self.is_administrator and not is_enrolled
        return is_visiting or self._has("Instructor", "Administrator", "ContentDeveloper")

    @property
    def is_learner(self) -> bool:
        return self._has("Learner")

    @property
    def is_test(self) -> bool:
        return any(role.endswith("#TestUser") for role in self.given)

    @property
    def role(self) -> Role | None:
        """None for an observer. Moodle's launches say Instructor of assistants too."""
        if not self.is_staff:
            return Role.STUDENT if self.is_learner else None
        is_assistant = f"{_VOCABULARY}membership/Instructor#TeachingAssistant" in self.given
        return Role.ASSISTANT if is_assistant and not self.is_administrator else Role.TEACHER
