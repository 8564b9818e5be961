"""A stand-in LMS for a whole term: courses with rosters, groups, dates and gradebooks.

It behaves as Moodle 4.3 was seen to, or as Canvas's source says that it does.
"""

import json
import re
import secrets
from dataclasses import dataclass, field
from urllib.parse import parse_qsl, urlencode, urlsplit

import requests

from tasks.lti.launches import CLAIM
from tests.tasks.school import ROLE, School, Session

AGS = "https://purl.imsglobal.org/spec/lti-ags/"
NRPS = "https://purl.imsglobal.org/spec/lti-nrps/"
SUBMISSION = "https://canvas.instructure.com/lti/submission"
CANVAS_ROLES = {
    "student": [ROLE + "Learner"],
    "test": [ROLE + "Learner", "http://purl.imsglobal.org/vocab/lti/system/person#TestUser"],
    "assistant": [ROLE + "Instructor", ROLE[:-1] + "/Instructor#TeachingAssistant"],
    "teacher": [ROLE + "Instructor"],
    "administrator": ["http://purl.imsglobal.org/vocab/lis/v2/institution/person#Administrator"],
}


@dataclass
class Person:
    role: str = "student"
    # Sections, in Canvas.
    groups: str = ""
    is_restricted: bool = False
    # Their own, by Canvas's names for them.
    dates: dict = field(default_factory=dict)


@dataclass
class Column:
    # Percentages, by user.
    grades: dict = field(default_factory=dict)
    overridden: set = field(default_factory=set)
    is_locked: bool = False
    allowed_attempts: int = 99
    # Canvas's: each is a user with a time, or with a text.
    submissions: list = field(default_factory=list)
    comments: list = field(default_factory=list)
    posts: int = 0


@dataclass
class Course:
    college: "College"
    id: str
    people: dict
    history: tuple = ()
    start: str = "2026-09-01T00:00:00+00:00"
    # For each link: its title and its custom parameters.
    links: dict = field(default_factory=dict)

    def add_quiz(self, source, title="Quiz", teacher="tess"):
        """Through deep linking. Gives the link, and the teacher at it."""
        author = self.enter(teacher, "")
        assert "Published as version 1" in (said := author.publish(source, shown="")), said
        self.college.at_linked({}, f"JWT={author.fields('link')['JWT']}".encode())
        link = self.add_link(title, self.college.linked["custom"])
        return link, self.enter(teacher, link)

    def add_link(self, title, custom):
        self.links[link := secrets.token_hex(4)] = title, custom
        self.college.gradebook[link] = Column()
        return link

    def copy(self, **people):
        copy = self.college.course(**people)
        copy.history = (self.id, *self.history)
        for title, custom in self.links.values():
            copy.add_link(title, custom)
        return copy

    def launch(self, user, link, **hint):
        campus = self.college.campus
        login = campus.login(user, self.college, course=self.id, link=link, **hint)
        return campus.launch(*login, lms=self.college)

    def enter(self, user, link, **hint):
        reply = self.launch(user, link, **hint)
        assert reply.status_code == 303, reply.text
        return Session(reply)

    def address(self, user, link):
        return f"{self.college.url}/open?" + urlencode(
            {"user": user, "course": self.id, "link": link}
        )


class College(School):
    def __init__(self, campus, kind):
        super().__init__()
        self.campus, self.kind, self.courses, self.gradebook = campus, kind, {}, {}
        # A reply to give in place of the next score's, once it has been stored.
        self.lost_reply = None
        address = campus.command("lti", "invite", self.url).stdout.strip()
        query = urlencode({"openid_configuration": f"{self.url}/config"})
        requests.get(f"{address}&{query}").raise_for_status()

    def course(self, **people):
        """Each is a `Person`, or a role. Unless it names a teacher, it has Tess."""
        people = {user: Person(p) if isinstance(p, str) else p for user, p in people.items()}
        if not any(each.role == "teacher" for each in people.values()):
            people["tess"] = Person("teacher")
        course = Course(self, secrets.token_hex(4), people)
        self.courses[course.id] = course
        return course

    def at_config(self, given, body):
        platform = "https://purl.imsglobal.org/spec/lti-platform-configuration"
        return super().at_config(given, body) | {platform: {"product_family_code": self.kind}}

    def custom(self, course, person, has_dates=True):
        """The registration's parameters. A variable that it does not know stays as it is."""
        values = {"$Context.id.history": ",".join(course.history)}
        if self.kind == "moodle":
            values["$Moodle.Person.userGroupIds"] = person.groups
            values["$CourseSection.timeFrame.begin"] = course.start
        else:
            sections = person.groups or "0"
            values["$Canvas.group.contextIds"] = ""
            values["$Canvas.course.sectionIds"] = sections
            values["$Canvas.course.sectionRestricted"] = person.is_restricted
            values["$com.instructure.User.sectionNames"] = json.dumps([f"Tutorial {sections}"])
            for name, when in person.dates.items() if has_dates else ():
                values[f"$Canvas.assignment.{name}.iso8601"] = when
        asked = self.tool["https://purl.imsglobal.org/spec/lti-tool-configuration"]
        return {name: values.get(v, v) for name, v in asked["custom_parameters"].items()}

    def claims(self, nonce, user, course, link="", role="", **custom):
        """`role` is one that they have switched to."""
        here = self.courses[course]
        person = here.people[user]
        title, own = here.links.get(link, ("", {}))
        claims = super().claims(nonce, user, course=course, link=link)
        moodle_role = "Learner" if (role or person.role) == "student" else "Instructor"
        is_canvas = self.kind == "canvas"
        claims[f"{CLAIM}roles"] = CANVAS_ROLES[person.role] if is_canvas else [ROLE + moodle_role]
        claims[f"{CLAIM}custom"] = self.custom(here, person) | own | custom
        scopes = self.tool["scope"].split()
        if link:
            claims[f"{CLAIM}resource_link"]["title"] = title
            claims[f"{AGS}claim/endpoint"] |= {
                "scope": [each for each in scopes if each.startswith(AGS)],
                "lineitem": f"{self.url}/items/{link}/lineitem?type_id=3",
            }
        if any(each.startswith(NRPS) for each in scopes):
            roster = {"context_memberships_url": f"{self.url}/roster/{course}"}
            claims[f"{NRPS}claim/namesroleservice"] = roster
        return claims

    def token(self, form):
        if form["scope"] not in self.tool["scope"].split():
            return 400, {}, b'{"error": "invalid_scope"}'
        return super().token(form)

    def respond(self, path, headers, body):
        parts = urlsplit(path)
        found = re.fullmatch(r"/(?:roster|items)/(\w+)(?:/lineitem/(\w+))?", parts.path)
        if not found:
            return super().respond(path, headers, body)
        if self.is_down:
            return 500, {}, b""
        if headers["authorization"] not in [f"Bearer {token}" for token in self.tokens]:
            return 401, {}, b""
        owner, service = found.groups()
        given = dict(parse_qsl(parts.query))
        if service == "scores":
            return self.store(self.gradebook[owner], json.loads(body))
        if service == "results":
            assert headers["accept"] == "application/vnd.ims.lis.v2.resultcontainer+json"
            return self.page(parts.path, given, self.results(self.gradebook[owner], given))
        assert headers["accept"] == "application/vnd.ims.lti-nrps.v2.membershipcontainer+json"
        return self.page(parts.path, given, self.roster(self.courses[owner], given), "members")

    def page(self, path, given, rows, name=None):
        size = 50 if self.kind == "canvas" else int(given.get("limit", 10**6))
        start, headers = int(given.get("from", 0)), {}
        if start + size < len(rows):
            following = f"{self.url}{path}?" + urlencode(given | {"from": start + size})
            headers["Link"] = f'<{self.url}{path}>; rel="first",<{following}>; rel="next"'
        shown = rows[start : start + size]
        return 200, headers, json.dumps({name: shown} if name else shown).encode()

    def roster(self, course, given):
        members = []
        for user, person in list(course.people.items()):
            roles = ["Instructor" if person.role == "teacher" else "Learner"]
            member = {"status": "Active", "user_id": user, "name": f"{user} Listed", "roles": roles}
            # As long as Moodle's, so that a page of them is a long reply.
            member |= {"email": f"{user}@example.org", "lis_person_sourcedid": "0" * 600}
            if self.kind == "canvas":
                member["roles"] = CANVAS_ROLES[person.role]
            if self.kind == "canvas" and "rlid" in given:
                member["message"] = [{f"{CLAIM}custom": self.custom(course, person, False)}]
            if person.role != "administrator":
                members.append(member)
        return members

    def results(self, column, given):
        return [
            {"userId": user, "resultScore": round(grade, 2), "resultMaximum": 100}
            for user, grade in list(column.grades.items())
            if given.get("user_id", user) == user
        ]

    def store(self, column, score):
        user, is_canvas = score["userId"], self.kind == "canvas"
        column.posts += 1
        if column.is_locked:
            return 500, {}, b'{"status": 500, "reason": "Internal Server Error"}'
        if is_canvas and (said := score.get(SUBMISSION, {})).get("new_submission", True):
            if sum(whose == user for whose, _ in column.submissions) >= column.allowed_attempts:
                words = (
                    "The maximum number of allowed attempts has been reached for this submission"
                )
                return 422, {}, json.dumps({"errors": {"message": words}}).encode()
            column.submissions.append((user, said.get("submitted_at")))
        if is_canvas and "comment" in score:
            column.comments.append((user, score["comment"]))
        if is_canvas or user not in column.overridden:
            column.grades.pop(user, None)
            if "scoreGiven" in score:
                column.grades[user] = 100 * score["scoreGiven"] / score["scoreMaximum"]
        reply, self.lost_reply = self.lost_reply or (200, {}, b""), None
        return reply
