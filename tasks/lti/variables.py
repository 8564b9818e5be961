"""The custom parameters that a registration asks for, and what their values say."""

import json
from contextlib import suppress
from datetime import datetime
from typing import Any, NamedTuple

from grader.classroom.quizzes.keys import read_moment
from tasks.course.columns import storable
from tasks.course.policy.extensions import Grant, Grantor

ASKED_FOR = {
    "moodle": {
        "context_history": "$Context.id.history",
        "groups": "$Moodle.Person.userGroupIds",
        "course_start": "$CourseSection.timeFrame.begin",
    },
    "canvas": {
        "context_history": "$Context.id.history",
        "link_history": "$Activity.id.history",
        "groups": "$Canvas.group.contextIds",
        "sections": "$Canvas.course.sectionIds",
        "section_names": "$com.instructure.User.sectionNames",
        "section_restricted": "$Canvas.course.sectionRestricted",
        "unlock_at": "$Canvas.assignment.unlockAt.iso8601",
        "due_at": "$Canvas.assignment.dueAt.iso8601",
        "lock_at": "$Canvas.assignment.lockAt.iso8601",
    },
}


class Custom(NamedTuple):
    # PHP writes an empty table as a list.
    custom: Any

    def _given(self, name: str) -> str | None:
        """None if the LMS left it out, or did not know the variable."""
        value = self.custom.get(name) if isinstance(self.custom, dict) else None
        if value is None:
            return None
        text = storable(str(value)).strip()
        return None if text.startswith("$") else text

    def text(self, name: str) -> str:
        return self._given(name) or ""

    def ids(self, name: str) -> list[str]:
        return [each.strip() for each in self.text(name).split(",") if each.strip()]

    def moment(self, name: str) -> datetime | None:
        with suppress(ValueError):
            return read_moment(self.text(name))
        return None

    @property
    def dates(self) -> Grant:
        """The launching person's own."""
        opens, due, locks = map(self.moment, ("unlock_at", "due_at", "lock_at"))
        return Grant(Grantor.LMS, opens, due, locks)

    @property
    def has_groups(self) -> bool:
        return any(self._given(name) is not None for name in ("groups", "sections"))

    def groups(self, is_student: bool) -> list[str]:
        """Everybody in Canvas is in a section, but only some of its staff are confined to it."""
        found = {f"group {each}" for each in self.ids("groups")}
        if is_student or self.text("section_restricted").lower() == "true":
            found |= {f"section {each}" for each in self.ids("sections")}
        return sorted(found)

    @property
    def group_names(self) -> dict[str, str]:
        """The names are not in the ids' order, so they tell only of somebody who has one."""
        with suppress(ValueError, TypeError, RecursionError):
            [section] = self.ids("sections")
            [name] = json.loads(self.text("section_names"))
            return {f"section {section}": str(name)}
        return {}
