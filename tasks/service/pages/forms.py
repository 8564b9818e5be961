"""What a form sent."""

from typing import NamedTuple
from urllib.parse import parse_qsl

from fastapi import Request
from starlette.datastructures import UploadFile
from starlette.formparsers import MultiPartException, MultiPartParser

from tasks.course.columns import storable
from tasks.course.database import CourseError
from tasks.service.wire import chunks

_MOST_FIELDS = 20_000

Form = dict[str, str]


class Sent(NamedTuple):
    form: Form
    # None if no file was chosen.
    upload: bytes | None = None
    upload_name: str = ""


async def read_form(request: Request, most_bytes: int) -> Sent:
    try:
        if request.headers.get("content-type", "").startswith("multipart/form-data"):
            return await _with_a_file(request, most_bytes)
        body = b"".join([chunk async for chunk in chunks(request, most_bytes)])
        text = body.decode(errors="replace")
        pairs = parse_qsl(text, keep_blank_values=True, max_num_fields=_MOST_FIELDS)
    except (MultiPartException, ValueError):
        raise CourseError("The form did not arrive whole. Try again.", 400) from None
    return Sent({name: _cleaned(value) for name, value in pairs})


async def _with_a_file(request: Request, most_bytes: int) -> Sent:
    stream = (chunk async for chunk in chunks(request, most_bytes))
    limits = {"max_files": 1, "max_fields": _MOST_FIELDS, "max_part_size": most_bytes}
    parts = await MultiPartParser(request.headers, stream, **limits).parse()
    file = parts.get("upload")
    upload = await file.read() if isinstance(file, UploadFile) and file.filename else None
    await parts.close()
    texts = {name: _cleaned(value) for name, value in parts.items() if isinstance(value, str)}
    return Sent(texts, upload, _cleaned(getattr(file, "filename", None) or ""))


def _cleaned(value: str) -> str:
    return storable(value.replace("\r\n", "\n"))
