import pytest
import requests
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from tests.rig import SECRET, Receiver, Rig
from tests.tasks.lms import Platform

KEY = "the-api-key"


class Client(requests.Session):
    def __init__(self, base):
        super().__init__()
        self.base = base
        self.headers["api-key"] = KEY

    def request(self, method, path, **options):
        return super().request(method, self.base + path, timeout=120, **options)


@pytest.fixture(scope="session")
def served(tmp_path_factory):
    """A service with its workers, a receiver of webhooks and two LTI platforms."""
    folder = tmp_path_factory.mktemp("lti")
    formats = (
        serialization.Encoding.PEM,
        serialization.PrivateFormat.PKCS8,
        serialization.NoEncryption(),
    )
    (folder / "key.pem").write_bytes(rsa.generate_private_key(65537, 2048).private_bytes(*formats))
    with Receiver() as receiver, Platform("moodle") as moodle, Platform("canvas") as canvas:
        config = 'private_key = "key.pem"\n'
        for platform in (moodle, canvas):
            config += f'[platforms.{platform.kind}]\nkind = "{platform.kind}"\nclient_id = "tool"\n'
            config += f'token_url = "{platform.url}/token"\n'
        (folder / "lti.toml").write_text(config)
        settings = {"api_key": KEY, "webhook_secret": SECRET, "callback_hosts": receiver.host}
        settings |= {
            "lti_config": folder / "lti.toml",
            "delivery_hours": 5 / 3600,
            "log_format": "json",
        }
        with Rig(**settings) as rig:
            rig.start_worker()
            rig.start_service()
            rig.receiver, rig.platforms = receiver, {"moodle": moodle, "canvas": canvas}
            moodle.jwks_url = canvas.jwks_url = f"{rig.http}/.well-known/jwks.json"
            yield rig


@pytest.fixture
def api(served):
    with Client(served.http) as client:
        yield client
