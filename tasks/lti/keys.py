"""The keys that sign for the grader. They are made on first use, and kept in the database."""

import base64
import hashlib
import secrets
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache

import jwt
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa
from jwt.algorithms import RSAAlgorithm
from sqlalchemy import delete, select

from grader.syntax import jsonio
from grader.syntax.jsonio import Json
from tasks.course.database import Database
from tasks.course.tables import Secret


@dataclass(frozen=True)
class SigningKey:
    private: rsa.RSAPrivateKey

    @cached_property
    def public(self) -> Json:
        """As a JSON Web Key, named by its RFC 7638 thumbprint."""
        full = RSAAlgorithm.to_jwk(self.private.public_key(), as_dict=True)
        core = {name: full[name] for name in ("e", "kty", "n")}
        name = base64.urlsafe_b64encode(hashlib.sha256(jsonio.dumps(core)).digest()).rstrip(b"=")
        return {**core, "kid": name.decode(), "alg": "RS256", "use": "sig"}

    def sign(self, claims: Json) -> str:
        # Backdated, since Moodle refuses a token from even a few seconds ahead of its clock.
        now = int(time.time())
        times = {"iat": now - 30, "exp": now + 300}
        return jwt.encode(claims | times, self.private, "RS256", {"kid": self.public["kid"]})


def signing_keys(database: Database) -> list[SigningKey]:
    """The one in use, and then the one that it replaced."""
    return [_loaded(pem) for pem in _secrets(database, "signing", _new_key)]


def session_secret(database: Database) -> str:
    return _secrets(database, "session", secrets.token_hex)[0]


def rotate(database: Database) -> None:
    """The last key stays published, for messages on their way. Any before it is deleted."""
    last = _secrets(database, "signing", _new_key)[0]
    with database.writing_alone() as db:
        db.execute(delete(Secret).where(Secret.purpose == "signing", Secret.value != last))
        db.add(Secret(purpose="signing", value=_new_key()))


def _secrets(database: Database, purpose: str, make: Callable[[], str]) -> list[str]:
    query = select(Secret.value).filter_by(purpose=purpose).order_by(Secret.id.desc())
    with database.reading() as db:
        if found := list(db.scalars(query)):
            return found
    with database.writing_alone() as db:
        if db.scalar(query) is None:
            db.add(Secret(purpose=purpose, value=make()))
        return list(db.scalars(query))


def _new_key() -> str:
    form = (serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8)
    key = rsa.generate_private_key(65537, 2048)
    return key.private_bytes(*form, serialization.NoEncryption()).decode()


@lru_cache(maxsize=4)
def _loaded(pem: str) -> SigningKey:
    key = serialization.load_pem_private_key(pem.encode(), None)
    assert isinstance(key, rsa.RSAPrivateKey)
    return SigningKey(key)
