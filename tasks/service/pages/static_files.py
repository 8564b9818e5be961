"""The pages' styles, scripts and font."""

import hashlib
from importlib.resources import files

from grader.classroom.text.html import FONT

_SOURCES = [
    *files("tasks.service.pages").joinpath("static").iterdir(),
    files("grader.classroom.reports").joinpath("parts.css"),
    files(FONT[0]).joinpath(FONT[1]),
]
CONTENTS = {source.name: source.read_bytes() for source in _SOURCES}
# It is in their addresses, so that a browser can keep them until any one changes.
EDITION = hashlib.blake2b(b"".join(sorted(CONTENTS.values())), digest_size=4).hexdigest()
