"""GRADER_LTI_CONFIG: the platforms that a job's `lti` can name, and the key that signs for it."""

import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal

from cryptography.hazmat.primitives.asymmetric.rsa import RSAPrivateKey
from cryptography.hazmat.primitives.serialization import load_pem_private_key
from pydantic import BaseModel, ConfigDict, HttpUrl, ValidationError

from tasks.errors import CannotRunError
from tasks.lti.keys import SigningKey


class Platform(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)

    kind: Literal["moodle", "canvas"]
    client_id: str
    token_url: HttpUrl
    audience: str | None = None
    # Where its line items are, if that is not where its tokens come from.
    host: str | None = None

    @property
    def line_item_host(self) -> str:
        return self.host or f"{self.token_url.host}:{self.token_url.port}"


class _File(BaseModel):
    model_config = ConfigDict(extra="forbid")

    private_key: Path
    platforms: dict[str, Platform] = {}


@dataclass(frozen=True)
class Registry:
    platforms: dict[str, Platform]
    key: SigningKey


@cache
def load_registry(path: Path | None) -> Registry | None:
    if path is None:
        return None
    try:
        config = _File.model_validate(tomllib.loads(path.read_text(encoding="utf-8-sig")))
        key = load_pem_private_key((path.parent / config.private_key).read_bytes(), None)
    except ValidationError as error:
        raise CannotRunError(f"GRADER_LTI_CONFIG is invalid: {_in_words(error)}.") from None
    except (OSError, ValueError, TypeError) as error:
        raise CannotRunError(f"GRADER_LTI_CONFIG or its key cannot be read: {error}") from None
    if not isinstance(key, RSAPrivateKey) or key.key_size < 2048:
        raise CannotRunError("The LTI `private_key` must be an RSA key of at least 2048 bits.")
    return Registry(config.platforms, SigningKey(key))


def _in_words(error: ValidationError) -> str:
    faults = []
    for fault in error.errors():
        place = ".".join(map(str, fault["loc"]))
        faults.append(f"{place}: {fault['msg']}")
    return "; ".join(faults)
