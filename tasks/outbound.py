"""Requests that leave the grader: where they may go, and what their replies mean."""

import json
import os
import re
import socket
import threading
import time
from collections.abc import Iterable, Mapping
from contextlib import ExitStack, suppress
from email.utils import parsedate_to_datetime
from typing import Any, NamedTuple
from urllib.parse import urlencode

import requests
from requests.adapters import HTTPAdapter
from urllib3.exceptions import HTTPError, LocationParseError
from urllib3.util import parse_url

from tasks.settings import is_loopback

NETWORK_ERRORS = (requests.RequestException, HTTPError)
_CONNECT_SECONDS = 4
# From connecting to the reply's last byte. A token and a score fit in a delivery's lease.
_TOTAL_SECONDS = 15
_LONGEST_REPLY = 1 << 18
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
    reason: str
    # The address of a list's next page, if it has one.
    next_page: str = ""

    def json(self) -> Any:
        """None if it is not JSON. Moodle labels some of its JSON as HTML."""
        with suppress(ValueError, RecursionError):
            return json.loads(self.body)
        return None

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

    port = _usual_port(parts.scheme) if parts.port is None else parts.port
    listed = {host.strip().lower() for host in hosts}
    return not listed.isdisjoint({parts.host.lower(), f"{parts.host.lower()}:{port}"})


def _usual_port(scheme: str | None) -> int:
    return 443 if scheme == "https" else 80


def origin(url: str) -> str:
    """As a browser names it."""
    parts = parse_url(url)
    is_usual = parts.port in (None, _usual_port(parts.scheme))
    return f"{parts.scheme}://{parts.host}" + ("" if is_usual else f":{parts.port}")


def with_query(url: str, query: Mapping[str, str]) -> str:
    """An LMS's address may have a query of its own already."""
    return url + ("&" if "?" in url else "?") + urlencode(query)


def is_secure(url: str) -> bool:
    """Whether it is a plain URL with HTTPS, or with HTTP that stays on this machine."""
    try:
        parts = parse_url(url)
    except LocationParseError:
        return False
    host = parts.host or ""
    return is_allowed(url, [host]) and (parts.scheme == "https" or is_loopback(host.strip("[]")))


def request(
    url: str,
    headers: Mapping[str, str],
    data: bytes | dict[str, str] | None = None,
    most_bytes: int = _LONGEST_REPLY,
) -> Reply:
    """A POST, or with no data a GET. Raises NETWORK_ERRORS. A redirect is not followed."""
    method = "POST" if data else "GET"
    # A bundle's path, or True for the usual certificates.
    verify = os.environ.get("REQUESTS_CA_BUNDLE") or True
    headers = {"User-Agent": "grader", **headers}
    prepared = requests.Request(method, url, headers, data=data).prepare()

    with ExitStack() as stack:
        # Not a session, which uses proxies and ~/.netrc, and reads the whole body of a redirect.
        adapter = HTTPAdapter()
        stack.callback(adapter.close)
        _hang_up_in_time(adapter.get_connection_with_tls_context(prepared, verify), stack)

        timeout = (_CONNECT_SECONDS, _TOTAL_SECONDS)
        started = time.monotonic()
        with adapter.send(prepared, stream=True, timeout=timeout, verify=verify) as reply:
            body = _read_at_most(reply, most_bytes)
        if time.monotonic() - started > _TOTAL_SECONDS:
            raise requests.Timeout

        retry_after = _seconds(reply.headers.get("Retry-After", ""))
        next_page = reply.links.get("next", {}).get("url", "")
        return Reply(reply.status_code, body, retry_after, reply.reason or "", next_page)


def _hang_up_in_time(pool: Any, stack: ExitStack) -> None:
    """A timeout is for each read, so it never ends a reply that comes a byte at a time."""

    def hang_up(connected: socket.socket) -> None:
        with suppress(OSError):
            connected.shutdown(socket.SHUT_RDWR)

    class Connection(pool.ConnectionCls):  # type: ignore[misc]
        def _new_conn(self) -> Any:
            connected = super()._new_conn()
            # A copy, since TLS takes the original over.
            timer = threading.Timer(_TOTAL_SECONDS, hang_up, [stack.enter_context(connected.dup())])
            timer.daemon = True
            stack.callback(timer.cancel)
            timer.start()
            return connected

    pool.ConnectionCls = Connection


def _read_at_most(reply: requests.Response, most_bytes: int) -> bytes:
    """It stops at the chunk that reaches the limit."""
    body = b""
    for chunk in reply.iter_content(_LONGEST_REPLY):
        body += chunk
        if len(body) >= most_bytes:
            break
    return body


def _seconds(retry_after: str) -> float:
    if re.fullmatch(r"[0-9]{1,9}", retry_after):
        return float(retry_after)
    with suppress(ValueError, OverflowError):
        return parsedate_to_datetime(retry_after).timestamp() - time.time()
    return 0
