"""The LTI platforms that an operator has registered, and the key that signs for the grader."""

import base64
import hashlib
import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal

from cryptography.hazmat.primitives.asymmetric.rsa import RSAPrivateKey
from cryptography.hazmat.primitives.serialization import load_pem_private_key
from jwt.algorithms import RSAAlgorithm
from pydantic import BaseModel, ConfigDict, HttpUrl, ValidationError

from grader.syntax import jsonio
from grader.syntax.jsonio import Json
from tasks.errors import CannotRunError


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
    key: RSAPrivateKey

    @property
    def public_key(self) -> Json:
        """As a JSON Web Key, named by its RFC 7638 thumbprint."""
        full = RSAAlgorithm.to_jwk(self.key.public_key(), as_dict=True)
        core = {name: full[name] for name in ("e", "kty", "n")}
        name = base64.urlsafe_b64encode(hashlib.sha256(jsonio.dumps(core)).digest()).rstrip(b"=")
        return {**core, "kid": name.decode(), "alg": "RS256", "use": "sig"}


@cache
def load_registry(path: Path | None) -> Registry | None:
    if path is None:
        return None
    try:
        config = _File.model_validate(tomllib.loads(path.read_text(encoding="utf-8-sig")))
        key = load_pem_private_key((path.parent / config.private_key).read_bytes(), None)
    except ValidationError as error:
        faults = "; ".join(f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors())
        raise CannotRunError(f"GRADER_LTI_CONFIG is invalid: {faults}.") from None
    except (OSError, ValueError, TypeError) as error:
        raise CannotRunError(f"GRADER_LTI_CONFIG or its key cannot be read: {error}") from None
    if not isinstance(key, RSAPrivateKey) or key.key_size < 2048:
        raise CannotRunError("The LTI `private_key` must be an RSA key of at least 2048 bits.")
    return Registry(config.platforms, key)
