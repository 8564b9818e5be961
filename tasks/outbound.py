"""Requests that leave the grader: where they may go, and what their replies mean."""

import os
import re
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import NamedTuple

import requests
from urllib3.exceptions import LocationParseError
from urllib3.util import parse_url

# To connect and to read. Two requests, for a token and a score, fit in a delivery's lease.
_TIMEOUT = (4, 15)
_LONGEST_REPLY = 65536
_PLAIN_URL = re.compile(r"https?://[!-\[\]-~]{1,2000}", re.IGNORECASE)


class Outcome(NamedTuple):
    # "delivered", "skipped", "failed", or "pending" to try again.
    status: str
    detail: str = ""
    retry_after: float = 0


class Reply(NamedTuple):
    status: int
    body: bytes
    retry_after: float

    @property
    def ok(self) -> bool:
        return 200 <= self.status < 300

    def unsuccessful(self, retry: bool, what: str = "") -> Outcome:
        return Outcome(
            "pending" if retry else "failed", f"{what}HTTP {self.status}", self.retry_after
        )


def is_allowed(url: str, hosts: Iterable[str]) -> bool:
    """Whether a URL is on a listed `host` or `host:port`, as the HTTP client will read it."""
    try:
        parts = parse_url(url)
    except LocationParseError:
        return False
    if not _PLAIN_URL.fullmatch(url) or parts.auth is not None or not parts.host:
        return False
    port = parts.port if parts.port is not None else 443 if parts.scheme == "https" else 80
    listed = {host.strip().lower() for host in hosts}
    return not listed.isdisjoint({parts.host.lower(), f"{parts.host.lower()}:{port}"})


def post(url: str, headers: Mapping[str, str], data: bytes | dict[str, str]) -> Reply:
    """Raises requests.RequestException. A redirect is a reply like any other, and not followed."""
    with requests.Session() as session:
        # No proxy, and no credentials from ~/.netrc.
        session.trust_env = False
        session.verify = os.environ.get("REQUESTS_CA_BUNDLE") or True
        request = session.prepare_request(requests.Request("POST", url, dict(headers), data=data))
        # The adapter itself, since a session reads the whole body of a redirect.
        adapter = session.get_adapter(url)
        with adapter.send(request, stream=True, timeout=_TIMEOUT, verify=session.verify) as reply:
            retry_after = _seconds(reply.headers.get("Retry-After", ""))
            return Reply(reply.status_code, _start(reply), retry_after)


def _start(reply: requests.Response) -> bytes:
    body, deadline = b"", time.monotonic() + _TIMEOUT[1]
    for chunk in reply.iter_content(_LONGEST_REPLY):
        body += chunk
        if len(body) >= _LONGEST_REPLY or time.monotonic() > deadline:
            break
    return body


def _seconds(retry_after: str) -> float:
    if re.fullmatch(r"[0-9]{1,9}", retry_after):
        return float(retry_after)
    with suppress(ValueError, OverflowError):
        return parsedate_to_datetime(retry_after).timestamp() - time.time()
    return 0
