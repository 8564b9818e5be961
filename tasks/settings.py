"""What an operator can change, read from GRADER_* environment variables."""

import ipaddress
import os
import re
from dataclasses import fields
from functools import cache
from pathlib import Path
from typing import Literal
from urllib.parse import parse_qs, quote, urlsplit

from pydantic import PositiveFloat, PositiveInt, SecretStr, ValidationError, field_validator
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

    @property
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


@cache
def load_settings() -> Settings:
    # Celery lets these override its configuration, which would send work to some other broker.
    for name in [name for name in os.environ if name.startswith("CELERY_")]:
        del os.environ[name]
    try:
        return Settings()
    except ValidationError as error:
        faults = (
            f"GRADER_{str(e['loc'][0]).upper()} is invalid: {e['msg']}." for e in error.errors()
        )
        raise CannotRunError(" ".join(faults).replace("Value error, ", "")) from None


def celery_url(url: str) -> str:
    """A Redis URL as Celery spells it."""
    parts = urlsplit(url)
    query = parse_qs(parts.query)
    if parts.scheme == "unix":
        login = f":{quote(query['password'][0])}@" if "password" in query else parts.netloc
        return f"redis+socket://{login}{parts.path}?virtual_host={query.get('db', ['0'])[0]}"
    if parts.scheme == "rediss" and "ssl_cert_reqs" not in query:
        return f"{url}{'&' if query else '?'}ssl_cert_reqs=required"
    return url


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def without_login(url: str) -> str:
    # Not urlsplit, which takes part of a password with a slash in it for the path.
    return re.sub(r"(?<=//).*@|\?.*", "", url)
