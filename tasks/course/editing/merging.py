"""Bringing one teacher's changes into a draft that another may have changed meanwhile."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from grader.classroom.quizzes.lines import KeyPath
from grader.classroom.quizzes.pairing import are_tables, paired
from grader.syntax import jsonio
from grader.syntax.jsonio import Json

# These are merged entry by entry. Any other key is one field, with one value.
_TABLES = ("params", "variables", "figures")
_LISTS = ("problems", "questions", "cases", "properties", "tests")


class Clash(NamedTuple):
    """A field that two teachers changed. The draft has the later value, and this the earlier."""

    # With a problem's or a question's id in place of its position.
    path: KeyPath
    value: Any
    author: str = ""

    def position_in(self, data: Json) -> KeyPath | None:
        """None if its table has gone."""
        path: list[str | int] = []
        here: Any = data
        for step in self.path[:-1]:
            if isinstance(here, list):
                tables = here if are_tables(here) else []
                steps = [_step(table, k) for k, table in enumerate(tables)]
                if step not in steps:
                    return None
                path.append(steps.index(step))
                here = here[steps.index(step)]
            elif isinstance(here, dict):
                path.append(step)
                here = here.get(step, {})
        is_whole = isinstance(here, dict) and len(path) == len(self.path) - 1
        return (*path, self.path[-1]) if is_whole else None


def _step(table: Json, position: int) -> str | int:
    return str(table.get("id") or table.get("name") or "") or position


def are_same(first: Any, second: Any) -> bool:
    """A page has its quiz as JSON, in which a date is text."""
    return bool(first == second) or jsonio.dumps(first) == jsonio.dumps(second)


@dataclass
class Merge:
    clashes: list[Clash] = field(default_factory=list)
    # Whether something that one of them removed is kept, because the other changed it.
    has_kept: bool = False

    def table(self, base: Json, mine: Json, theirs: Json, path: KeyPath = ()) -> Json:
        merged = {}
        for key in _in_order(list(base), list(mine), list(theirs)):
            value = self._value(base.get(key), mine.get(key), theirs.get(key), (*path, key))
            if value is not None or (key in mine and key in theirs):
                merged[key] = value
        return merged

    def _value(self, base: Any, mine: Any, theirs: Any, path: KeyPath) -> Any:
        if are_same(base, mine) or are_same(mine, theirs):
            return theirs
        if are_same(base, theirs):
            return mine
        given = [each for each in (base, mine, theirs) if each]
        are_dicts = all(type(each) is dict for each in given)
        is_a_variable = path[-2:-1] == ("variables",)
        if path[-1] in _TABLES and not is_a_variable and are_dicts:
            return self.table(base or {}, mine or {}, theirs or {}, path) or None
        if path[-1] in _LISTS and not is_a_variable and all(map(are_tables, given)):
            return self._list(base or [], mine or [], theirs or [], path) or None
        self.clashes.append(Clash(path, theirs))
        return mine

    def _list(
        self, base: list[Json], mine: list[Json], theirs: list[Json], path: KeyPath
    ) -> list[Json]:
        old = {("old", k): table for k, table in enumerate(base)}
        ours = _labelled(base, mine, "mine")
        others = _labelled(base, theirs, "theirs")
        for label in [each for each in ours if each not in old]:
            # Both have added it: a form was sent twice, or both brought back what was removed.
            twins = (
                each for each in others if each not in old and _are_twins(others[each], ours[label])
            )
            if twin := next(twins, None):
                ours[label] = others[twin]
                others = {label if each == twin else each: others[each] for each in others}

        merged: list[Json] = []
        for label in _in_order(list(old), list(ours), list(others)):
            table = ours[label] if label in ours else others.get(label)
            if label in ours and label in others:
                own_path = (*path, _step(ours[label], len(merged)))
                merged.append(self.table(old.get(label, {}), ours[label], others[label], own_path))
            elif table is not None and not are_same(table, old.get(label)):
                self.has_kept |= label in old
                merged.append(table)
        return merged


def _are_twins(first: Json, second: Json) -> bool:
    return first == second or bool(first.get("id") and first.get("id") == second.get("id"))


def _labelled(base: list[Json], tables: list[Json], side: str) -> dict[tuple[str, int], Json]:
    was = paired(base, tables)
    return {("old", was[k]) if k in was else (side, k): table for k, table in enumerate(tables)}


def _in_order(base: Sequence[Any], mine: Sequence[Any], theirs: Sequence[Any]) -> list[Any]:
    """All that either has, in the order of whoever moved something."""
    in_my_order = [each for each in mine if each in base]
    in_old_order = [each for each in base if each in mine]
    have_i_moved = in_my_order != in_old_order
    order = list(mine if have_i_moved else theirs)
    other = theirs if have_i_moved else mine

    position = 0
    for each in other:
        if each not in order:
            order.insert(position, each)
        position = order.index(each) + 1
    return order
