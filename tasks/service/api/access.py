"""The API key. A router that depends on it refuses a request before any of its body is read."""

import secrets
from typing import Annotated

from fastapi import Request, Security
from fastapi.security import APIKeyHeader, HTTPAuthorizationCredentials, HTTPBearer

from tasks.service.backend import backend_of
from tasks.service.wire import RefusalError

_HEADER = APIKeyHeader(name="api-key", scheme_name="apiKey", auto_error=False)
_BEARER = HTTPBearer(scheme_name="bearer", auto_error=False)


async def require_key(
    request: Request,
    header: Annotated[str | None, Security(_HEADER)],
    bearer: Annotated[HTTPAuthorizationCredentials | None, Security(_BEARER)],
) -> None:
    secret = backend_of(request).settings.api_key
    key = secret.get_secret_value().encode() if secret else b""
    token = bearer.credentials.strip() if bearer else None
    given = [text.encode("latin-1") for text in (header, token) if text]
    if not any(secrets.compare_digest(each, key) for each in given):
        message = "unauthorized: send the key in `api-key`, or as a bearer token."
        raise RefusalError(401, "unauthorized", message)
