"""The pages' styles, scripts and font."""

import hashlib
from importlib.resources import files

from fastapi import APIRouter, Response

from grader.classroom.text.html import FONT

router = APIRouter(include_in_schema=False)

_KINDS = {"css": "text/css", "js": "text/javascript", "woff2": "font/woff2"}
_SOURCES = [
    *files("tasks.service.pages").joinpath("static").iterdir(),
    files("grader.classroom.reports").joinpath("parts.css"),
    files(FONT[0]).joinpath(FONT[1]),
]
_CONTENTS = {source.name: source.read_bytes() for source in _SOURCES}
# It is in their addresses, so that a browser can keep them until any one changes.
EDITION = hashlib.blake2b(b"".join(sorted(_CONTENTS.values())), digest_size=4).hexdigest()


@router.get("/course/static/{edition}/{name}")
async def asset(edition: str, name: str) -> Response:
    if name not in _CONTENTS:
        return Response(status_code=404)
    caching = "max-age=31536000, immutable" if edition == EDITION else "no-store"
    headers = {"Cache-Control": caching, "X-Content-Type-Options": "nosniff"}
    return Response(_CONTENTS[name], headers=headers, media_type=_KINDS[name.rpartition(".")[2]])
