"""Text files in the encodings that people save them in."""

import codecs
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from grader.classroom.exports.rows import FileError

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_UNDECODED = re.compile("[\udc80-\udcff]")
_DOUBLY_ENCODED = re.compile("[ÂÃÎÏâï][^\x00-\x7f]")


def _encoding(path: Path) -> str:
    with path.open("rb") as file:
        head = file.read(4096)
    for mark, encoding in _MARKS:
        if head.startswith(mark):
            return encoding
    for offset, encoding in ((1, "utf-16-le"), (0, "utf-16-be")):
        if head and head[offset::2].count(0) > len(head) // 3:
            return encoding
    return "utf-8"


def read_lines(path: Path) -> Iterator[str]:
    """Each line, ending in \\n whatever it ended in."""
    encoding = _encoding(path)
    errors = "surrogateescape" if encoding == "utf-8" else "replace"
    with path.open(encoding=encoding, errors=errors) as file:
        for line in file:
            # Ctrl-Z ends some files from Windows.
            yield (line if line.isascii() else _repaired(line)).rstrip("\x1a")


def _repaired(line: str) -> str:
    # Line by line, so that one stray byte does not garble the rest of a UTF-8 file.
    line = line.lstrip("\ufeff")
    if _UNDECODED.search(line):
        return line.encode(errors="surrogateescape").decode("cp1252", errors="replace")
    if _DOUBLY_ENCODED.search(line):
        with suppress(UnicodeError):
            return line.encode("cp1252").decode().lstrip("\ufeff")
    return line


def survey(path: Path) -> tuple[int, bool]:
    """About how many lines a file has, and whether its encoding is known to hold any character."""
    lines, decodes, is_ascii = 0, True, True
    decoder = codecs.getincrementaldecoder(_encoding(path))()
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            lines += block.count(b"\n") or block.count(b"\r")
            is_ascii &= block.isascii() and b"\0" not in block
            try:
                decoder.decode(block)
            except UnicodeError:
                decodes = False
    # A file of ASCII alone may be one whose only other characters were lost.
    return lines, decodes and not is_ascii


def read_text(path: Path, most_bytes: int) -> str:
    if path.stat().st_size > most_bytes:
        raise FileError(f"{path} is over the limit of {most_bytes:,} bytes.")
    return "".join(read_lines(path))
