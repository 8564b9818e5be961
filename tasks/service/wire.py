"""Bodies in, and replies and refusals out."""

from collections.abc import AsyncIterator, Mapping
from typing import Any, TypeVar

from fastapi import Request, Response
from pydantic import BaseModel, ValidationError

from grader.errors import GraderError
from grader.limits import Limits
from grader.syntax import jsonio
from grader.syntax.jsonio import Json
from tasks.store.jobs import new_id

Model = TypeVar("Model", bound=BaseModel)

MUED_VERSION = "0.1.0"
_MUED_CODES = {
    400: "VALIDATION_ERROR",
    403: "PERMISSION_DENIED",
    406: "VERSION_NOT_SUPPORTED",
    413: "VALIDATION_ERROR",
    500: "INTERNAL_ERROR",
    503: "SERVICE_UNAVAILABLE",
}
# Room for the objects around an array, as in params.cases[0].answer.
_WRAPPING = 8


class RefusalError(Exception):
    def __init__(self, status: int, code: str, message: str, **details: Any) -> None:
        super().__init__(code)
        self.status = status
        self.error = {"message": message, "code": code, **details}


def is_mued(request: Request) -> bool:
    return request.scope["path"] in ("/evaluate", "/evaluate/health")


def reply(body: Any, status: int = 200, headers: Mapping[str, str] | None = None) -> Response:
    return Response(jsonio.dumps(body), status, headers, "application/json")


def mued_headers(request: Request) -> dict[str, str]:
    given = request.headers.get("x-request-id", "")
    echoed = given if given.isascii() and given.isprintable() and len(given) <= 200 else ""
    return {"X-Api-Version": MUED_VERSION, "X-Request-Id": echoed.strip() or new_id()}


def refuse(request: Request, refusal: RefusalError) -> Response:
    headers = {}
    if refusal.status in (429, 503):
        headers["Retry-After"] = "5"

    if not is_mued(request):
        if refusal.status == 401:
            headers["WWW-Authenticate"] = "Bearer"
        return reply({"error": refusal.error}, refusal.status, headers)

    status = {401: 403, 422: 400}.get(refusal.status, refusal.status)
    code = _MUED_CODES.get(status, refusal.error["code"].upper())
    body = {
        "title": code.replace("_", " ").capitalize(),
        "message": refusal.error["message"],
        "code": code,
        "details": {key: value for key, value in refusal.error.items() if key != "message"},
    }
    return reply(body, status, headers | mued_headers(request))


async def chunks(request: Request, most_bytes: int) -> AsyncIterator[bytes]:
    """The body, refused as soon as it is known to be too large."""
    too_large = RefusalError(
        413, "limit_exceeded", f"The body is over the limit of {most_bytes:,} bytes."
    )
    if int(request.headers.get("content-length", 0)) > most_bytes:
        raise too_large

    received = 0
    async for chunk in request.stream():
        received += len(chunk)
        if received > most_bytes:
            raise too_large
        yield chunk


async def read_json(request: Request, limits: Limits) -> Json:
    body = b"".join([chunk async for chunk in chunks(request, limits.request_bytes)])
    try:
        data = jsonio.loads(body)
    except GraderError as error:
        raise RefusalError(400, error.code, error.message) from None
    if not isinstance(data, dict):
        raise RefusalError(422, "invalid_request", "The body must be a JSON object.")
    if _deeper_than(data, limits.nesting + _WRAPPING):
        message = f"The body nests deeper than the limit of {limits.nesting} levels."
        raise RefusalError(422, "limit_exceeded", message)
    return data


def _deeper_than(value: Any, most: int) -> bool:
    level = [value]
    for _ in range(most):
        inside = (entry.values() if isinstance(entry, dict) else entry for entry in level)
        level = [item for items in inside for item in items if isinstance(item, dict | list)]
        if not level:
            return False
    return True


def validated(model: type[Model], data: Json) -> Model:
    try:
        return model.model_validate(data)
    except ValidationError as error:
        fields: dict[str, list[str]] = {}
        for fault in error.errors()[:20]:
            name = ".".join(map(str, fault["loc"]))[:100]
            fields.setdefault(name, []).append(fault["msg"])
        faults = "; ".join(f"`{name}`: {messages[0]}" for name, messages in fields.items())
        raise RefusalError(422, "invalid_request", f"{faults}.", fields=fields) from None
