"""Text files in the encodings that people save them in."""

import io
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from grader.errors import FileError

_BLOCK_BYTES = 1 << 20


class Decoded(NamedTuple):
    text: str
    # False if a character that the encoding lacks may have been saved as a question mark.
    is_unicode: bool


def decode(data: bytes) -> Decoded:
    from bs4.dammit import UnicodeDammit

    found = UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"])
    text = found.unicode_markup or ""
    # A file of ASCII alone may be one whose only other characters were lost.
    return Decoded(text, "utf" in (found.original_encoding or "") and not data.isascii())


def read_file(path: Path, most_bytes: int | None = None) -> Decoded:
    if most_bytes and path.stat().st_size > most_bytes:
        raise FileError(f"{path} is over the limit of {most_bytes:,} bytes.")
    return decode(path.read_bytes())


def read_lines(path: Path) -> Iterator[str]:
    """Each line of a file that may be too large to hold, ending in \\n whatever it ended in."""
    with path.open("rb") as file:
        while block := file.read(_BLOCK_BYTES):
            # UTF-16, which has zero bytes, cannot be cut at a line's end.
            block += file.read() if b"\0" in block else file.readline()
            yield from io.StringIO(decode(block).text, newline=None)
