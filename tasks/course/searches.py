"""Which questions' mistakes are to be looked for, and what was found. *Class* asks for them."""

from collections.abc import Mapping

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from tasks.course.activities import locked
from tasks.course.database import Database
from tasks.course.tables import MistakeSearch


def searches_of(db: Session, activity: int) -> dict[str, MistakeSearch]:
    """By question id."""
    found = db.scalars(select(MistakeSearch).filter_by(activity_id=activity))
    return {each.question: each for each in found}


def ask_for(database: Database, activity: int, digests: Mapping[str, str]) -> None:
    """`digests` stand for each question's wrong responses, by its id."""
    with database.writing() as db:
        locked(db, activity)
        known = searches_of(db, activity)
        for question, digest in digests.items():
            search = known.get(question) or MistakeSearch(activity_id=activity, question=question)
            search.wanted = digest
            db.add(search)


def next_wanted(database: Database, after: int) -> MistakeSearch | None:
    """They take turns, so that one busy question keeps no other waiting."""
    wanted = select(MistakeSearch).where(MistakeSearch.wanted != MistakeSearch.searched)
    with database.reading() as db:
        return db.scalar(wanted.order_by(MistakeSearch.id <= after, MistakeSearch.id).limit(1))


def keep(database: Database, search: MistakeSearch, version: int, result: bytes) -> None:
    """Nothing is kept if a student was erased meanwhile, which removes the row."""
    change = update(MistakeSearch).filter_by(
        id=search.id, activity_id=search.activity_id, question=search.question
    )
    with database.writing() as db:
        db.execute(change.values(searched=search.wanted, version=version, result=result.decode()))
