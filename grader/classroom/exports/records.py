"""JSON Lines and JSON arrays, read one record at a time."""

import json
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from grader.classroom.decoding import read_lines
from grader.errors import FileError, GraderError
from grader.syntax import jsonio

_VALUE_START = re.compile(r"[^\s,]")


def read_records(path: Path) -> Iterator[tuple[int, Any, bytes]]:
    """Each record after its line or position, and its text if that is one line.

    A bad line comes as its error.
    """
    head = [line.strip() for line in islice(filter(str.strip, read_lines(path)), 2)]
    if not head:
        return
    is_array = head[0] in ("[", "[]") or bool(re.match(r"\[\s*\{", head[0]))
    if is_array and len(head) > 1 and _is_json(head[0]):
        is_array = False  # A bad first line of JSON Lines.
    is_indented = head[0] == "{" and len(head) > 1 and head[1].startswith('"')
    if is_array or is_indented:
        yield from ((number, value, b"") for number, value in enumerate(_values(path, is_array), 1))
        return
    for number, line in enumerate(read_lines(path), 1):
        if text := line.encode(errors="replace").strip(b" \t\r\n\x1a"):
            try:
                yield number, jsonio.loads(text), text
            except GraderError as error:
                yield number, error, text


def _is_json(text: str) -> bool:
    try:
        jsonio.loads(text.encode())
    except GraderError:
        return False
    return True


def _values(path: Path, in_array: bool) -> Iterator[Any]:
    """Values that follow one another, without holding the file in memory unless it is one line."""
    decoder = json.JSONDecoder(parse_int=str)
    lines = read_lines(path)
    text = ""
    at = 0

    def read_more() -> bool:
        nonlocal text, at
        kept = text[at:]
        added = []
        size = 0
        for line in lines:
            added.append(line)
            size += len(line)
            if size > max(65536, len(kept)):
                break

        text = kept + "".join(added)
        at = 0
        return size > 0

    read_more()
    at = text.index("[") + 1 if in_array else 0
    is_open = in_array
    count = 0
    while True:
        start = _VALUE_START.search(text, at)
        at = start.start() if start else len(text)
        if start is None:
            if read_more():
                continue
            if is_open:
                raise FileError(f"{path} ends before its JSON array does. It may be cut short.")
            return
        if is_open and text[at] == "]":
            at += 1
            is_open = False
            continue

        try:
            end = decoder.raw_decode(text, at)[1]
        except (json.JSONDecodeError, RecursionError) as error:
            if read_more():
                continue
            cause = getattr(error, "msg", "it is nested too deeply")
            raise FileError(f"{path}: record {count + 1} is not valid JSON: {cause}.") from None

        try:
            yield jsonio.loads(text[at:end].encode())
        except GraderError as error:
            yield error
        at = end
        count += 1
