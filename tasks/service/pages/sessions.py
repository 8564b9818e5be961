"""Sessions, which are cookies.

Each role at each activity has its own place, an address under which its cookie is sent. So one
browser can have several open.
"""

import hashlib
from typing import NamedTuple
from urllib.parse import urlsplit

from fastapi import Request, Response
from itsdangerous import BadData, URLSafeTimedSerializer

from tasks.course.policy.access import SESSION_SECONDS
from tasks.outbound import origin

# How long each kind of token lasts, by its salt.
COOKIE, HANDOVER, TRIAL_LINK = "cookie", "handover", "trial link"
_LIFETIMES = {COOKIE: SESSION_SECONDS, HANDOVER: 3600, TRIAL_LINK: None}
_NAME = "session"


class Identity(NamedTuple):
    # Their keys.
    member: str
    activity: str
    # Or else a student, whatever their role in the course.
    is_staff: bool

    @property
    def place(self) -> str:
        named = f"{self.activity} {self.is_staff}"
        return hashlib.blake2b(named.encode(), digest_size=6).hexdigest()


class Sessions(NamedTuple):
    signer: URLSafeTimedSerializer
    public_url: str

    def home(self, identity: Identity) -> str:
        return f"{self.public_url}/course/{identity.place}/"

    def token(self, identity: Identity, kind: str) -> str:
        return self.signer.dumps(identity, salt=kind)

    def read(self, token: str, kind: str, place: str) -> Identity | None:
        try:
            identity = Identity(*self.signer.loads(token, _LIFETIMES[kind], salt=kind))
        except BadData:
            return None
        return identity if identity.place == place else None

    def begin(self, response: Response, identity: Identity) -> Response:
        path = urlsplit(self.home(identity)).path
        self.set_cookie(response, _NAME, self.token(identity, COOKIE), path, SESSION_SECONDS)
        return response

    def of(self, request: Request) -> Identity | None:
        return self.read(cookie(request, _NAME), COOKIE, request.path_params["place"])

    def set_cookie(
        self, response: Response, name: str, value: str, path: str, seconds: int
    ) -> None:
        common = f"Path={path}; Max-Age={seconds}; HttpOnly"
        # Only a partitioned cookie gets through to an LMS's frame.
        framed = "SameSite=None; Secure; Partitioned"
        response.headers.append("Set-Cookie", f"{name}={value}; {common}; {framed}")
        if self.public_url.startswith("http:"):
            # Not every client counts loopback as secure.
            response.headers.append("Set-Cookie", f"{name}-plain={value}; {common}; SameSite=Lax")

    def is_from_our_page(self, request: Request) -> bool:
        """The cookie goes with any site's forms, so the browser must vouch for whose this is."""
        if sender := request.headers.get("sec-fetch-site"):
            return sender in ("same-origin", "none")
        return request.headers.get("origin") in (None, origin(self.public_url))


def cookie(request: Request, name: str) -> str:
    return request.cookies.get(name) or request.cookies.get(f"{name}-plain", "")
