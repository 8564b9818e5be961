"""The types of the tables' columns."""

import re
import secrets
from datetime import UTC, datetime
from enum import StrEnum
from typing import Annotated, Any, ClassVar

from sqlalchemy import JSON, Double, ForeignKey, Text, TypeDecorator
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column

from grader.syntax.jsonio import Json

_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def storable(text: str) -> str:
    """UTF-8 cannot hold a lone surrogate, nor PostgreSQL a NUL."""
    return _UNSTORABLE.sub("\ufffd", text)


def right_now() -> datetime:
    return datetime.now(UTC)


class AnyText(TypeDecorator[str]):
    impl = Text
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: Any) -> str | None:
        return None if value is None else storable(value)


class Moment(TypeDecorator[datetime]):
    """As seconds since 1970, since SQLite has no time zones."""

    impl = Double
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Any) -> float | None:
        return value.timestamp() if value else None

    def process_result_value(self, value: float | None, dialect: Any) -> datetime | None:
        return None if value is None else datetime.fromtimestamp(value, UTC)


class Word(TypeDecorator[StrEnum]):
    """An enum as plain text, so that a new member needs no migration."""

    impl = Text
    cache_ok = True

    def __init__(self, kind: type[StrEnum]) -> None:
        super().__init__()
        self.kind = kind

    def process_bind_param(self, value: StrEnum | None, dialect: Any) -> str | None:
        return None if value is None else str(value)

    def process_result_value(self, value: str | None, dialect: Any) -> StrEnum | None:
        return None if value is None else self.kind(value)


class Table(DeclarativeBase):
    type_annotation_map: ClassVar[dict[Any, Any]] = {
        Json: JSON(none_as_null=True),
        list[Any]: JSON(none_as_null=True),
        str: AnyText,
        float: Double,
        datetime: Moment,
    }


Id = Annotated[int, mapped_column(primary_key=True)]
Now = Annotated[datetime, mapped_column(insert_default=right_now)]
Blank = Annotated[str, mapped_column(insert_default="")]
Zero = Annotated[int, mapped_column(insert_default=0)]
Off = Annotated[bool, mapped_column(insert_default=False)]
Empty = Annotated[list[Any], mapped_column(JSON, insert_default=list, nullable=False)]
Unguessable = Annotated[
    str, mapped_column(insert_default=lambda: secrets.token_hex(16), unique=True)
]


def owner(table: str, index: bool = True) -> Mapped[Any]:
    """The row goes when its owner does."""
    return mapped_column(ForeignKey(f"{table}.id", ondelete="CASCADE"), index=index)
