"""What an operator can change, read from GRADER_* environment variables."""

import ipaddress
import os
import re
from dataclasses import fields
from functools import cache, cached_property
from pathlib import Path
from typing import Annotated, Literal
from urllib.parse import parse_qsl, quote, urlencode, urlsplit

from pydantic import Field, PositiveFloat, PositiveInt, SecretStr, ValidationError, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from grader.limits import DEFAULT_LIMITS, Limits
from tasks.errors import CannotRunError


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="GRADER_", env_ignore_empty=True, frozen=True)

    redis_url: str | None = None
    concurrency: PositiveInt | None = None
    retention_days: PositiveFloat = 30
    max_queued: PositiveInt = 10_000
    stall_seconds: PositiveFloat = 30
    comparison_seconds: PositiveFloat = 5
    comparison_megabytes: PositiveInt = 512
    recycle_megabytes: PositiveInt = 250
    log_format: Literal["text", "json"] = "text"

    max_request_bytes: PositiveInt = DEFAULT_LIMITS.request_bytes
    max_cells: PositiveInt = DEFAULT_LIMITS.cells
    max_nesting: PositiveInt = DEFAULT_LIMITS.nesting
    max_cases: PositiveInt = DEFAULT_LIMITS.cases
    max_cell_characters: PositiveInt = DEFAULT_LIMITS.cell_characters
    max_brackets: PositiveInt = DEFAULT_LIMITS.brackets
    max_steps: PositiveInt = DEFAULT_LIMITS.steps
    max_batch_bytes: PositiveInt = 256 * 1024 * 1024

    api_key: SecretStr | None = None
    webhook_secret: SecretStr | None = None
    callback_hosts: str = ""
    delivery_hours: PositiveFloat = 24
    lti_config: Path | None = None
    flower_login: SecretStr | None = None
    public_url: str | None = None
    database_url: SecretStr | None = None
    keep_work_days: Annotated[float, Field(gt=0, le=36_500)] | None = None

    @field_validator("public_url")
    @classmethod
    def _reachable_safely(cls, url: str | None) -> str | None:
        parts = urlsplit(url := (url or "").strip().rstrip("/"))
        is_local = parts.scheme == "http" and is_loopback(parts.hostname or "")
        if url and not (is_local or (parts.scheme == "https" and parts.hostname)):
            raise ValueError("it must start with https://, or be http:// on loopback")
        return url or None

    @field_validator("redis_url")
    @classmethod
    def _known_scheme(cls, url: str | None) -> str | None:
        if url is None:
            return None
        url = url.strip().replace("redis+socket://", "unix://").replace("virtual_host=", "db=")
        parts = urlsplit(url)
        if parts.scheme not in ("redis", "rediss", "unix") or parts.port == 0:
            raise ValueError("it must start with redis://, rediss:// or unix://")
        return url

    @cached_property
    def limits(self) -> Limits:
        return Limits(
            **{field.name: getattr(self, f"max_{field.name}") for field in fields(Limits)}
        )

    @property
    def retention_seconds(self) -> int:
        return max(1, round(self.retention_days * 86_400))

    @property
    def task_seconds(self) -> float:
        return 4 * self.comparison_seconds + 10

    @property
    def processes(self) -> int:
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        return self.concurrency or cores or 1


def ignore_celery_variables() -> None:
    """Celery lets these override its configuration, which would send work to another broker."""
    for name in [name for name in os.environ if name.startswith("CELERY_")]:
        del os.environ[name]


@cache
def load_settings() -> Settings:
    try:
        return Settings()
    except ValidationError as error:
        faults = (
            f"GRADER_{str(e['loc'][0]).upper()} is invalid: {e['msg']}." for e in error.errors()
        )
        raise CannotRunError(" ".join(faults).replace("Value error, ", "")) from None


def celery_url(url: str) -> str:
    """A Redis URL as Celery spells it. Of redis-py's options, it knows only those for TLS."""
    parts = urlsplit(url)
    query = dict(parse_qsl(parts.query))
    login, _, host = parts.netloc.rpartition("@")
    if not login and "password" in query:
        login = ":".join(quote(query.get(key, ""), safe="") for key in ("username", "password"))
    login += "@" if login else ""
    if parts.scheme == "unix":
        return f"redis+socket://{login}{parts.path}?virtual_host={query.get('db', 0)}"
    address = f"{parts.scheme}://{login}{host}/{query.get('db') or parts.path.strip('/') or 0}"
    if parts.scheme == "redis":
        return address
    names = {"ssl_cert_reqs", "ssl_ca_certs", "ssl_certfile", "ssl_keyfile"} & query.keys()
    tls = {"ssl_cert_reqs": "required"} | {name: query[name] for name in sorted(names)}
    return f"{address}?{urlencode(tls)}"


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def without_login(url: str) -> str:
    # Not urlsplit, which takes part of a password with a slash in it for the path.
    return re.sub(r"(?<=//).*@|\?.*", "", url)
