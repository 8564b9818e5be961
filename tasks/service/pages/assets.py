"""The route for the pages' static files."""

from fastapi import APIRouter, Response

from tasks.service.pages.static_files import CONTENTS, EDITION

router = APIRouter(include_in_schema=False)

_KINDS = {"css": "text/css", "js": "text/javascript", "woff2": "font/woff2"}


@router.get("/course/static/{edition}/{name}")
async def asset(edition: str, name: str) -> Response:
    if name not in CONTENTS:
        return Response(status_code=404)
    caching = "max-age=31536000, immutable" if edition == EDITION else "no-store"
    headers = {"Cache-Control": caching, "X-Content-Type-Options": "nosniff"}
    return Response(CONTENTS[name], headers=headers, media_type=_KINDS[name.rpartition(".")[2]])
