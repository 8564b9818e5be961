"""The statements of `criteria`, read with the answer's syntax."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from grader.messages import Remark
from grader.question.reading import Reader
from grader.question.values import invalid
from grader.question.variables import Variables
from grader.syntax import brackets, tree
from grader.syntax.tree import Node

RESPONSE, ANSWER = ("sym", "response"), ("sym", "answer")
SIDES = frozenset({"response", "answer"})
_KEYWORDS = {*SIDES, "where", "contains", "written as", "proportional to"}
_RELATION = re.compile(r"\b(?:contains|written\s+as|proportional\s+to)\b|[<>]=|[=<>≤≥]")
_MOST_STATEMENTS = 50


class Statement(NamedTuple):
    text: str
    relation: str
    left: Node
    right: Node
    where: tuple[tuple[str, Node], ...] = ()


SAME_SHAPE = Statement("response written as answer", "written as", RESPONSE, ANSWER)
EQUAL = Statement("response=answer", "=", RESPONSE, ANSWER)


def read_criteria(source: str, reader: Reader, variables: Variables) -> tuple[Statement, ...]:
    """The reader must know `response` and `answer`. Raises QuestionError."""
    texts = [text.strip() for text in brackets.split(source, ",") if text.strip()]
    if len(texts) > _MOST_STATEMENTS:
        raise invalid("criteria", f"is over the limit of {_MOST_STATEMENTS} statements")
    return tuple(
        _statement(text, number, reader, variables) for number, text in enumerate(texts, 1)
    )


def _statement(text: str, number: int, reader: Reader, variables: Variables) -> Statement:
    def side(written: str) -> Node:
        parsed = reader.parsed(written)
        if isinstance(parsed, Remark):
            raise invalid("criteria", f"has an unreadable statement {number}", f" {parsed.words()}")
        if parsed.tree[0] in tree.STATEMENTS or parsed.names & variables.arrays:
            raise invalid("criteria", f"needs one comparison of two values in statement {number}")
        return tree.substitute(parsed.tree, variables.values)

    claim, *after_where = re.split(r"\bwhere\b", text, maxsplit=1)
    sign = _RELATION.search(brackets.masked(claim))
    if sign is None:
        raise invalid("criteria", f"has no comparison in statement {number}")
    relation = " ".join(sign[0].split()).replace("≤", "<=").replace("≥", ">=")

    settings = after_where[0].split(";") if after_where else []
    where = []
    for setting in filter(str.strip, settings):
        written_name, _, written_value = setting.partition("=")
        name = side(written_name)
        value = side(written_value)
        if name[0] != "sym" or relation[0].isalpha():
            raise invalid("criteria", f"has a `where` that cannot be used in statement {number}")
        where.append((name[1], value))

    left = side(claim[: sign.start()])
    right = side(claim[sign.end() :])
    return Statement(text, relation, left, right, tuple(where))


def check_keywords(declared: Iterable[str]) -> None:
    if taken := _KEYWORDS.intersection(declared):
        raise invalid("symbols", f"declares `{min(taken)}`, which is a keyword of `criteria`")
