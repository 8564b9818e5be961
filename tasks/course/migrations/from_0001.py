"""Moves the rows of revision 0001 into the tables of 0002, changing no mark.

In 0001 an attempt was made when it was submitted, held its replies by question name, and had them
overwritten by a regrade, whose rows kept what to put back.
"""

import hashlib
import secrets
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache
from itertools import count
from typing import Any, NamedTuple

import sqlalchemy as sa

from grader.classroom.quizzes.documents import Document
from grader.classroom.quizzes.identities import Known, give_ids, known_in
from grader.classroom.quizzes.marks import Mark
from grader.classroom.quizzes.quiz import Quiz
from grader.classroom.quizzes.wording import Asked, asked
from grader.classroom.regrade.edits import wording_digest
from grader.language.values import cells_of, each_cell
from grader.marking.json_types import ReplyJson
from grader.marking.markings import CellMarking, Marking
from grader.messages import Remark
from grader.syntax import jsonio
from grader.syntax.jsonio import Json
from tasks.course.columns import storable
from tasks.course.versions import parsed
from tasks.settings import load_settings

Row = sa.Row[Any]

_NEW_TABLES = ("attempt", "response", "marking", "decision", "score")
# For a comment that was written for one student, and no longer says which.
_NOBODY_KNOWN = "unknown"


class _Tables:
    def __init__(self, connection: sa.Connection) -> None:
        self.connection, self.metadata = connection, sa.MetaData()
        self.metadata.reflect(connection)
        self._ids = {name: count(1) for name in _NEW_TABLES}
        self._waiting: dict[str, list[Json]] = {name: [] for name in _NEW_TABLES}

    def rows(self, name: str, **equal: object) -> list[Row]:
        table = self.metadata.tables[name]
        query = sa.select(table).filter_by(**equal).order_by(*table.primary_key)
        return list(self.connection.execute(query))

    def change(self, name: str, values: Json, **equal: object) -> None:
        self.connection.execute(sa.update(self.metadata.tables[name]).filter_by(**equal), values)

    def add(self, table: str, /, **values: Any) -> int:
        identifier = next(self._ids[table])
        self._waiting[table].append(values if table == "score" else values | {"id": identifier})
        return identifier

    def flush(self) -> None:
        for name, rows in self._waiting.items():
            if rows:
                self.connection.execute(sa.insert(self.metadata.tables[name]), rows)
            rows.clear()

    def continue_ids(self) -> None:
        for name in _NEW_TABLES[:-1] if self.connection.dialect.name == "postgresql" else ():
            sequence = sa.func.pg_get_serial_sequence(name, "id")
            self.connection.execute(sa.select(sa.func.setval(sequence, next(self._ids[name]))))


def move_everything(connection: sa.Connection) -> None:
    tables = _Tables(connection)
    for activity in tables.rows("activity"):
        _Activity(tables, activity).move()
        tables.flush()
    tables.continue_ids()


class _Stage(NamedTuple):
    """An attempt's replies, as first marked or as one regrade left them."""

    regrade: Row | None
    version: int
    replies: Json


class _Decidable(NamedTuple):
    response: int
    work: int
    # The decisions for this response alone, and for all that equalled it.
    own: Row | None
    shared: Row | None


@dataclass
class _Activity:
    tables: _Tables
    row: Row
    quizzes: dict[int, Quiz] = field(default_factory=dict)
    by_likeness: dict[str, list[_Decidable]] = field(default_factory=lambda: defaultdict(list))
    rulings: dict[int, set[tuple[str, str, str]]] = field(default_factory=lambda: defaultdict(set))

    def __post_init__(self) -> None:
        self.limits = load_settings().limits
        self.decisions = {(row.question, row.subject): row for row in self._rows("old_decision")}
        self.wording = cache(lambda name, n: wording_digest(name, self.quizzes[n], self.limits))

    def _rows(self, table: str) -> list[Row]:
        return self.tables.rows(table, activity_id=self.row.id)

    def move(self) -> None:
        self._move_versions()
        regraded = defaultdict(list)
        for regrade in self._rows("regrade"):
            if regrade.status in ("running", "ready"):
                self.tables.change("regrade", {"status": "dropped"}, id=regrade.id)
            elif regrade.status == "applied":
                for row in self.tables.rows("regraded", regrade_id=regrade.id):
                    regraded[row.attempt_id].append((regrade, row.earlier))
        attempts = defaultdict(list)
        for attempt in self._rows("old_attempt"):
            attempts[attempt.work_id].append(attempt)
        for work in self._rows("work"):
            [member] = self.tables.rows("member", id=work.member_id)
            seed = f"{self.row.key} {member.key} 0"
            for attempt in attempts[work.id]:
                self._move_attempt(attempt, seed, _stages(attempt, regraded[attempt.id]))
            self._move_draft(work, seed, attempts[work.id])
            self._move_score(work)
        self._move_decisions()
        for regrade_id, rulings in self.rulings.items():
            self.tables.change("regrade", {"rulings": sorted(rulings)}, id=regrade_id)

    def _move_versions(self) -> None:
        """A version's file is rewritten only if its names had moved, and so cannot be its ids."""
        history: list[list[Known]] = []
        for version in self._rows("version"):
            quiz, document = parsed(version.source), Document(version.source)
            give_ids(document, quiz, history)
            ids = [table.get("id") for table in document.questions]
            values: Json = {"title": storable(quiz.title), "points": quiz.out_of}
            if not quiz.is_single and ids != list(quiz.points):
                values["source"] = document.text()
                quiz = parsed(values["source"])
            self.tables.change("version", values, activity_id=self.row.id, number=version.number)
            self.quizzes[version.number] = quiz
            history.insert(0, known_in(quiz))
        if self.row.version:
            rules = self.quizzes[self.row.version].rules
            closes = rules.closes and rules.closes.timestamp()
            self.tables.change("activity", rules.model_dump() | {"closes": closes}, id=self.row.id)

    def _add_attempt(self, work: int, numbers: Json, responses: Json, **values: Any) -> int:
        return self.tables.add(
            "attempt",
            activity_id=self.row.id,
            work_id=work,
            numbers={"": numbers},
            revision=int(bool(responses)),
            page="",
            sequence=0,
            is_automatic=False,
            has_typing=any(cell.strip() for each in responses.values() for cell in cells_of(each)),
            **values,
        )

    def _add_responses(
        self, attempt: int, version: int, numbers: Json, responses: Json, is_submitted: bool
    ) -> Iterator[tuple[str, int, str]]:
        """Each one's old name, its id and its likeness."""
        quiz = self.quizzes[version]
        questions = {question.name: question for question in quiz.questions}
        # The version that marked it may have lacked a question that the student was given.
        ids = {n: questions[n].id if n in questions else f"{n} (removed)" for n in responses}
        typed = {ids[name]: each_cell(storable, responses[name]) for name in responses}
        for name, identity in ids.items():
            question = questions.get(name)
            found = asked(quiz, question, numbers, self.limits) if question else Asked(name, ())
            likeness = found.likeness(identity, typed)
            response = self.tables.add(
                "response",
                attempt_id=attempt,
                question=identity,
                name=name,
                revision=1,
                asked=found.digest,
                follows=list(found.follows),
                typed=typed[identity],
                points=question.points if question else 0,
                likeness=likeness if is_submitted else None,
            )
            yield name, response, likeness

    def _move_attempt(self, old: Row, seed: str, stages: list[_Stage]) -> None:
        seen = stages[0].version if stages else old.version
        attempt = self._add_attempt(
            old.work_id,
            old.numbers,
            old.responses,
            key=old.key,
            number=old.number,
            version=seen,
            seed=seed,
            began=old.created,
            submitted=old.created,
            state="marked" if stages else "submitted",
        )
        added = self._add_responses(attempt, seen, old.numbers, old.responses, is_submitted=True)
        for name, response, likeness in added:
            shared = [self._shared_decision(old, name, stage.version) for stage in stages]
            standing = self._shared_decision(old, name, old.version)
            if standing is None and _waits(old, name):
                # A regrade dropped it, and so put the response back under review.
                standing = next(filter(None, reversed(shared)), None)
            own = self.decisions.get((name, old.key))
            self.by_likeness[likeness].append(_Decidable(response, old.work_id, own, standing))
            for position, stage in enumerate(stages):
                # Undoing the regrade that dropped it must still bring its mark back.
                decided = None if standing else shared[position]
                self._add_marking(response, name, stage, stages[position + 1 :], decided)
                self._note_ruling(name, seen, stage)

    def _shared_decision(self, attempt: Row, name: str, version: int) -> Row | None:
        quiz = self.quizzes[version]
        if not self.decisions or name not in quiz.points:
            return None
        question = quiz.question(name)
        numbers = [attempt.numbers.get(variable) for variable in question.uses]
        responses = [attempt.responses.get(each) for each in (name, *question.follows)]
        key = jsonio.dumps([[n for n in numbers if n is not None], responses])
        return self.decisions.get((name, hashlib.blake2b(key, digest_size=16).hexdigest()))

    def _add_marking(
        self, response: int, name: str, stage: _Stage, later: list[_Stage], decided: Row | None
    ) -> None:
        reply = stage.replies.get(name)
        marking = _marking(reply) if reply else Marking(0)
        if decided:
            words = Mark(None).with_decision(decided.share, decided.comment).words
            marking = Marking(decided.share, decided.share == 1, feedback=words)
        is_whole_kept = stage.regrade is not None and stage.version != stage.regrade.version
        was_kept = bool(reply and marking.share and (is_whole_kept or "regraded" in reply))
        shares = (Mark.of(each.replies[name]).share for each in later if name in each.replies)
        self.tables.add(
            "marking",
            **marking.as_data(),
            response_id=response,
            regrade_id=stage.regrade and stage.regrade.id,
            version=stage.version,
            points=self.quizzes[stage.version].points[name] if reply else 0,
            is_left_out=reply is None,
            is_protected=was_kept and all((share or 0) >= (marking.share or 0) for share in shares),
        )

    def _note_ruling(self, name: str, seen: int, stage: _Stage) -> None:
        """To apply a regrade was to say that its questions were the same."""
        if stage.regrade and name in self.quizzes[seen].points:
            identity = self.quizzes[seen].question(name).id
            before, after = self.wording(identity, seen), self.wording(identity, stage.version)
            if before != after:
                self.rulings[stage.regrade.id].add((identity, before, after))

    def _move_draft(self, work: Row, seed: str, attempts: list[Row]) -> None:
        """An open attempt is needed for a draft, or for numbers that no attempt holds."""
        has_own_numbers = not attempts or work.numbers != attempts[-1].numbers
        if work.numbers is None or not (work.draft or has_own_numbers):
            return
        version, draft = work.seen_version, work.draft or {}
        order = [name for name in self.quizzes[version].points if name in draft]
        responses = {name: draft[name] for name in (*order, *draft)}
        [stored] = self.tables.rows("version", activity_id=self.row.id, number=version)
        attempt = self._add_attempt(
            work.id,
            work.numbers,
            responses,
            key=secrets.token_hex(16),
            number=work.attempts + 1,
            version=version,
            seed=seed,
            state="open",
            began=stored.created,
            submitted=None,
        )
        list(self._add_responses(attempt, version, work.numbers, responses, is_submitted=False))

    def _move_score(self, work: Row) -> None:
        is_there, is_owed = work.delivery == "delivered", work.delivery in ("pending", "failed")
        self.tables.add(
            "score",
            work_id=work.id,
            share=work.score if is_there else None,
            comment=work.comment if is_there else "",
            must_send=is_owed,
            due=work.delivery_due if work.delivery == "pending" else None,
            failure=work.delivery_detail if is_owed else "",
            tries=work.delivery_tries if is_owed else 0,
            first_try=work.delivery_started if is_owed else None,
            is_doubted=False,
            is_live=False,
            revision=0,
            lease=None,
        )

    def _move_decisions(self) -> None:
        subjects: dict[int, tuple[str, int | None]] = {}
        for likeness, responses in self.by_likeness.items():
            shared = responses[0].shared
            is_shared = all(each.shared is shared for each in responses)
            works = {each.work for each in responses}
            alone = works.pop() if len(works) == 1 else None
            if shared and is_shared:
                self._add_decision(shared, None, likeness, alone)
            for each in responses:
                if each.shared:
                    subjects[each.shared.id] = (likeness, alone)
                if own := each.own or (None if is_shared else each.shared):
                    self._add_decision(own, each.response, None, each.work)
        self._link_comments(self.decisions.values(), subjects)

    def _add_decision(
        self, old: Row, response: int | None, likeness: str | None, work: int | None
    ) -> None:
        self.tables.add(
            "decision",
            activity_id=self.row.id,
            response_id=response,
            likeness=likeness,
            share=old.share,
            comment=old.comment,
            written_for=work,
        )

    def _link_comments(
        self, decisions: Iterable[Row], subjects: Mapping[int, tuple[str, int | None]]
    ) -> None:
        """The history quotes comments, which must be erased with those whom they were for."""
        known = {d.comment.strip(): subjects[d.id] for d in decisions if d.id in subjects}
        for event in self._rows("event"):
            start, _, comment = event.text.partition(" equal responses. ")
            is_for_one = start.endswith(", 1")
            if comment and (comment in known or is_for_one):
                likeness, work = known.get(comment, (_NOBODY_KNOWN, None))
                self.tables.change("event", {"likeness": likeness, "work_id": work}, id=event.id)


def _stages(attempt: Row, regraded: list[tuple[Row, Json]]) -> list[_Stage]:
    """Each regrade's row holds what the one before it left."""
    if not attempt.is_marked:
        return []
    states = [(earlier["version"], earlier["replies"]) for _, earlier in regraded]
    states.append((attempt.version, attempt.replies))
    regrades = [None, *(regrade for regrade, _ in regraded)]
    return [_Stage(regrade, *state) for regrade, state in zip(regrades, states, strict=True)]


def _waits(attempt: Row, name: str) -> bool:
    reply = (attempt.replies or {}).get(name)
    return reply is not None and Mark.of(reply).share is None


def _marking(reply: ReplyJson) -> Marking:
    """A reply has only the words of its remarks, so those stand as its feedback."""
    mark = Mark.of(reply)
    cells = tuple(
        CellMarking(cell.path, cell.is_correct, Remark(cell.code) if cell.code else None, cell.path)
        for cell in mark.cells
    )
    words, error = storable(mark.words), mark.error or None
    return Marking(mark.share, mark.is_correct, cells, words, mark.matched_case, None, error)
