"""A stand-in for the token and score endpoints of Moodle 4.3 and Canvas."""

import json
import re
import time
from datetime import datetime
from urllib.parse import parse_qs

import jwt

from tests.rig import Receiver

SCOPES = tuple(f"https://purl.imsglobal.org/spec/lti-{name}/scope/" for name in ("ags", "nrps"))


class Platform(Receiver):
    def __init__(self, kind):
        super().__init__(self.respond)
        self.kind = kind
        self.jwks_url = None
        self.tokens, self.seen = [], set()
        self.grades, self.arrived = {}, {}
        # Replies to give before the usual ones.
        self.interruptions = []

    def respond(self, path, headers, body):
        if path == "/token":
            return self.token({name: value for name, (value,) in parse_qs(body.decode()).items()})
        if self.interruptions:
            return self.interruptions.pop(0)
        if headers["authorization"] not in [f"Bearer {token}" for token in self.tokens]:
            return 401, {}, b""
        assert re.fullmatch(r"/items/\w+/lineitem/scores\?type_id=3", path)
        assert headers["content-type"] == "application/vnd.ims.lis.v1.score+json"
        return self.score(json.loads(body))

    def token(self, form):
        assertion = form["client_assertion"]
        key = jwt.PyJWKClient(self.jwks_url).get_signing_key_from_jwt(assertion)
        required = {"require": ["iat", "exp", "jti"]}
        claims = jwt.decode(
            assertion,
            key,
            ["RS256"],
            required,
            audience=f"{self.url}/token",
            issuer="tool",
            subject="tool",
        )
        assert form["grant_type"] == "client_credentials" and form["scope"].startswith(SCOPES)
        assert claims["jti"] not in self.seen
        self.seen.add(claims["jti"])
        self.tokens.append(claims["jti"])
        return 200, {}, json.dumps({"access_token": claims["jti"], "expires_in": 3600}).encode()

    def score(self, score):
        moodle = self.kind == "moodle"
        if score["userId"] == "stranger":
            return ((400, "Incorrect score received"), {}, b"") if moodle else (422, {}, b"No user")
        if earlier := self.grades.get(score["userId"]):
            now, then = (
                datetime.fromisoformat(s["timestamp"]).timestamp() for s in (score, earlier)
            )
            # Moodle 4.3 compares with when the last score arrived, not with its timestamp.
            if moodle and int(now) <= int(self.arrived[score["userId"]]):
                return (409, "Refusing score with an earlier timestamp"), {}, b""
            if now < then:
                return 400, {}, b'{"errors": {"message": "before last updated timestamp"}}'
        self.grades[score["userId"]], self.arrived[score["userId"]] = score, time.time()
        return 200, {}, b"" if moodle else b'{"resultUrl": "x"}'
