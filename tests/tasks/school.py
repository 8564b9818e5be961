"""A stand-in LMS with registration, launches and deep linking, and a grader that it can use."""

import json
import re
import secrets
import time
from html import escape
from urllib.parse import parse_qsl, urlencode, urlsplit

import jwt
import requests
from bs4 import BeautifulSoup
from cryptography.hazmat.primitives.asymmetric import rsa

from tasks.lti.keys import SigningKey
from tasks.lti.launches import CLAIM, DEEP_CLAIM
from tests.rig import Rig, until
from tests.tasks.lms import Platform

ROLE = "http://purl.imsglobal.org/vocab/lis/v2/membership#"
# Every name has markup in it, which must stay text.
MARKUP = "<img src=x onerror=alert(1)>"
HTML = {"content-type": "text/html"}


def form_page(address, fields, target="_self"):
    inputs = "".join(f'<input type=hidden name={k} value="{escape(v)}">' for k, v in fields.items())
    form = (
        f'<form method=post action="{address}" target={target}>{inputs}<button>Go</button></form>'
    )
    return f"{form}<script>document.forms[0].submit()</script>"


class School(Platform):
    def __init__(self):
        super().__init__("moodle")
        # Another site than the grader's 127.0.0.1, so that its frame is a third party's.
        self.url = self.url.replace("127.0.0.1", "localhost")
        self.key = SigningKey(rsa.generate_private_key(65537, 2048))
        self.tool, self.linked, self.columns, self.is_down = None, None, [], False

    def respond(self, path, headers, body):
        parts = urlsplit(path)
        given = dict(parse_qsl(parts.query))
        if self.is_down and parts.path.startswith("/items"):
            return 503, {}, b""
        if handler := getattr(self, f"at_{parts.path.strip('/')}", None):
            reply = handler(given, body)
            return (200, HTML, (reply if isinstance(reply, str) else json.dumps(reply)).encode())
        return (404, {}, b"") if path == "/favicon.ico" else super().respond(path, headers, body)

    def at_config(self, given, body):
        ends = {"authorization_endpoint": "auth", "token_endpoint": "token", "jwks_uri": "keys"}
        ends["registration_endpoint"] = "register"
        return {"issuer": self.url, **{k: f"{self.url}/{v}" for k, v in ends.items()}, **given}

    def at_register(self, given, body):
        self.tool = json.loads(body)
        self.jwks_url = self.tool["jwks_uri"]
        return {"client_id": "tool"}

    def at_keys(self, given, body):
        return {"keys": [self.key.public]}

    def at_open(self, given, body):
        login = {"iss": self.url, "client_id": "tool", "login_hint": json.dumps(given)}
        frame = '<body style="margin:0"><iframe name=tool style="width:100%;height:99vh;border:0">'
        return f"{frame}</iframe>" + form_page(self.tool["initiate_login_uri"], login, "tool")

    def at_auth(self, given, body):
        token = self.key.sign(self.claims(given["nonce"], **json.loads(given["login_hint"])))
        return form_page(given["redirect_uri"], {"id_token": token, "state": given["state"]})

    def at_linked(self, given, body):
        token = dict(parse_qsl(body.decode()))["JWT"]
        key = jwt.PyJWKClient(self.jwks_url).get_signing_key_from_jwt(token)
        claims = jwt.decode(token, key, ["RS256"], audience=self.url, issuer="tool")
        assert claims[f"{DEEP_CLAIM}data"] == "echo"
        [self.linked] = claims[f"{DEEP_CLAIM}content_items"]
        return "<h1>Added</h1>"

    def at_items(self, given, body):
        if not body:
            return self.columns
        self.columns.append(json.loads(body) | {"id": f"{self.url}/items/9/lineitem?type_id=3"})
        return self.columns[-1]

    def claims(self, nonce, user, role="Learner", course="c1", link="", bare="", **custom):
        claims = {"iss": self.url, "aud": "tool", "sub": user, "nonce": nonce}
        claims |= {"name": f"{user} {MARKUP}", "email": f"{user}@example.org"}
        lti = {"version": "1.3.0", "deployment_id": "1", "roles": [ROLE + role], "custom": custom}
        lti |= {"context": {"id": course, "title": MARKUP}, "message_type": "LtiDeepLinkingRequest"}
        columns = {"lineitems": f"{self.url}/items?type_id=3"}
        if not bare:
            columns["lineitem"] = f"{self.url}/items/7/lineitem?type_id=3"
        if link:
            lti |= {"message_type": "LtiResourceLinkRequest", "resource_link": {"id": link}}
            claims["https://purl.imsglobal.org/spec/lti-ags/claim/endpoint"] = columns
        else:
            settings = {"deep_link_return_url": f"{self.url}/linked", "data": "echo"}
            claims[f"{DEEP_CLAIM}deep_linking_settings"] = settings
        return claims | {CLAIM + name: value for name, value in lti.items()}

    def grade(self, user):
        return self.grades.get(user, {}).get("scoreGiven")


def fields_in(html, selector="input[name]:not([type=radio])"):
    inputs = BeautifulSoup(html, "html.parser").select(selector)
    return {each["name"]: each.get("value", "") for each in inputs}


class Session:
    """One launch, used as the page's script uses it."""

    def __init__(self, launched):
        self.base, self.cookies = launched.headers["location"], launched.cookies

    def ask(self, path, **form):
        body = {name: str(value).encode(errors="surrogatepass") for name, value in form.items()}
        headers = {"X-Requested-With": "fetch"} if form else {}
        with requests.Session() as browser:
            browser.cookies.update(self.cookies)
            method = "POST" if form else "GET"
            return browser.request(method, self.base + path, data=body, headers=headers, timeout=90)

    def fields(self, path):
        reply = self.ask(path)
        assert reply.status_code == 200, reply.text
        return fields_in(reply.text)

    def edit(self, source, shown=None):
        """Gives the draft's new revision."""
        saved = self.ask("edit-file", source=source, shown=self.draft() if shown is None else shown)
        assert saved.ok, saved.text
        return fields_in(saved.text)["based_on"]

    def draft(self):
        return fields_in(self.ask("edit-file").text)["shown"]

    def publish(self, source, shown=None):
        """Agrees to whatever is asked."""
        return self.followed(self.ask("publish", based_on=self.edit(source, shown)))

    def moved(self, reply):
        """To the activity whose session this reply begins."""
        address = reply.headers.get("Go-To") or reply.url
        self.base = address.rpartition("/")[0] + "/"
        for each in (*reply.history, reply):
            self.cookies.update(each.cookies)
        return self.ask(address.removeprefix(self.base)).text

    def followed(self, reply):
        return (self.ask(reply.headers["Go-To"]) if "Go-To" in reply.headers else reply).text

    def set_rules(self, **rules):
        usual = {"counts": "best", "results": "at_once", "submits_at_close": "on"}
        form = usual | {"based_on": self.fields("rules")["based_on"], "action": "confirm"} | rules
        assert (reply := self.ask("rules", **form)).status_code == 204, reply.text

    def preview(self, **rulings):
        """Of a new regrade."""
        self.ask("regrade", action="start", **rulings).raise_for_status()
        return until(lambda: "would change" in (text := self.ask("regrade").text) and text)

    def apply(self, preview, **more):
        form = fields_in(preview, "form:has([name=previewed]) input[type=hidden]")
        return self.ask("regrade", action="apply", **form | more)

    def page_of(self, user):
        """The address of a student's page."""
        return re.search(rf'"(student-\d+)">{user} ', self.ask("class").text)[1]

    def decide(self, user, position=0, **form):
        """On a student's page, which has the latest attempt's questions first."""
        soup = BeautifulSoup(self.ask(self.page_of(user)).text, "html.parser")
        fields = fields_in(str(soup.select("form[action=decide]")[position]))
        return self.ask("decide", **fields | form)

    def filled(self, *cells):
        form = self.fields("quiz") | {"has_no_slips": "yes"}
        return form | dict(zip((n for n in form if n.startswith("cell.")), cells, strict=True))

    def submit(self, *cells):
        reply = self.ask("submit", **self.filled(*cells))
        assert reply.status_code == 204, reply.text
        return reply.headers["Go-To"]

    def result(self, attempt):
        while "Marking…" in (text := self.ask(attempt).text):
            self.ask(f"marked?attempt={attempt.removeprefix('attempt-')}")
        return text


class Campus(Rig):
    def __init__(self, **settings):
        super().__init__(**settings)
        self.settings["public_url"] = self.http
        self.school = School()

    def command(self, *arguments):
        return self.run(*arguments, "--data-dir", self.folder / "data")

    def invitation(self):
        address = self.command("lti", "invite", self.school.url).stdout.strip()
        return f"{address}&" + urlencode({"openid_configuration": f"{self.school.url}/config"})

    def address(self, user, **hint):
        return f"{self.school.url}/open?" + urlencode({"user": user, **hint})

    def login(self, user, lms=None, **hint):
        """A browser that has logged in, its state, and the claims that the LMS would sign."""
        lms = lms or self.school
        browser, login = requests.Session(), {"iss": lms.url, "login_hint": user}
        reply = browser.post(f"{self.http}/lti/login", login, allow_redirects=False)
        given = dict(parse_qsl(urlsplit(reply.headers["location"]).query))
        times = {"iat": int(time.time()), "exp": int(time.time()) + 60}
        return browser, given["state"], lms.claims(given["nonce"], user, **hint) | times

    def launch(self, browser, state, claims, key=None, lms=None):
        lms = lms or self.school
        header = {"kid": lms.key.public["kid"]}
        token = jwt.encode(claims, key or lms.key.private, "RS256", header)
        form = {"state": state, "id_token": token}
        return browser.post(f"{self.http}/lti/launch", form, allow_redirects=False)

    def enter(self, user, **hint):
        reply = self.launch(*self.login(user, **hint))
        assert reply.status_code == 303, reply.text
        return Session(reply)

    def activity(self, source, **hint):
        """A new one, and its teacher."""
        link = secrets.token_hex(4)
        teacher = self.enter("teacher", role="Instructor", link=link, **hint)
        assert "Published as version 1" in (said := teacher.publish(source, shown="")), said
        return link, teacher

    def __exit__(self, *_):
        self.school.__exit__()
        super().__exit__()
