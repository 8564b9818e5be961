"""Which version of a quiz marks a question that a student saw in an earlier one."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from typing import NamedTuple

from grader.classroom.quizzes.quiz import Quiz
from grader.classroom.regrade.edits import Edit, edit_of, key_digest, wording_digest
from grader.limits import Limits


class Ruling(NamedTuple):
    """A teacher's word that two wordings are one question, or that a removed one is left out."""

    question: str
    old_wording: str
    # Empty for a question that was removed.
    new_wording: str


@dataclass(frozen=True)
class Lineage:
    quiz_at: Callable[[int], Quiz]
    newest: int
    rulings: Collection[Ruling]
    limits: Limits
    _markers: dict[tuple[str, int], int] = field(default_factory=dict)

    def marker(self, question: str, seen: int) -> int:
        """The newest version that asks it as it was seen. If that lacks it, it is left out."""
        if (question, seen) not in self._markers:
            later = range(self.newest, seen, -1)
            fitting = (version for version in later if self._may_mark(question, seen, version))
            self._markers[question, seen] = next(fitting, seen)
        return self._markers[question, seen]

    def is_outdated(self, question: str, seen: int, marked_by: int) -> bool:
        marker = self.marker(question, seen)
        return marker > marked_by and self._keys_differ(question, marker, marked_by)

    def obstacle(self, question: str, seen: int) -> Edit | None:
        """Why the newest version's key does not apply, if that could matter to a mark."""
        if not self._keys_differ(question, self.marker(question, seen), self.newest):
            return None
        return edit_of(question, self.quiz_at(seen), self.quiz_at(self.newest), self.limits)

    def ruling_for(self, question: str, seen: int, version: int) -> Ruling:
        return Ruling(
            question,
            old_wording=wording_digest(question, self.quiz_at(seen), self.limits),
            new_wording=wording_digest(question, self.quiz_at(version), self.limits),
        )

    def _may_mark(self, question: str, seen: int, version: int) -> bool:
        edit = edit_of(question, self.quiz_at(seen), self.quiz_at(version), self.limits)
        if edit in (Edit.REWORDED, Edit.REMOVED):
            return self.ruling_for(question, seen, version) in self.rulings
        return edit is Edit.SAME

    def _keys_differ(self, question: str, first: int, second: int) -> bool:
        first_key = key_digest(question, self.quiz_at(first))
        second_key = key_digest(question, self.quiz_at(second))
        return first_key != second_key
