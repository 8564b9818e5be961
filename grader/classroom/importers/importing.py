"""A source of questions as a quiz file, with a report of what did not come along."""

import io
import posixpath
import re
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from grader.classroom.decoding import decode
from grader.classroom.importers import lambda_feedback, moodle
from grader.classroom.importers.checking import must_pass
from grader.classroom.importers.drafts import Draft, LeftOutError, Pending, as_quiz_file, name_from
from grader.classroom.quizzes.schema import MOST_QUESTIONS
from grader.classroom.text.figures import MOST_BYTES as MOST_FIGURE_BYTES
from grader.classroom.text.figures import are_too_large
from grader.errors import FileError, GraderError
from grader.limits import Limits, deep_recursion
from grader.syntax import jsonio
from grader.syntax.jsonio import Json

# Of a file, and of all that a zip holds.
MOST_BYTES = 50_000_000
_MOST_MEMBERS = 5000
_SNIFFED = 100_000
_EXPORTED = re.compile(r'"(?:masterContent|responseAreas|isSurvey)"\s*:')


class Outcome(NamedTuple):
    title: str
    # Why it is left out, or else nothing.
    reason: str = ""
    notes: tuple[str, ...] = ()
    lacks_a_part: bool = False


class Imported(NamedTuple):
    # None if nothing came.
    quiz_file: str | None
    outcomes: list[Outcome]

    def summary(self) -> str:
        came = sum(not outcome.reason for outcome in self.outcomes)
        return f"{came} of {len(self.outcomes)} questions imported."

    def report(self) -> Iterator[str]:
        for title, reason, notes, _ in self.outcomes:
            if reason:
                yield f"Left out: {title}, as {reason}."
            yield from (f"{title}: {note}" for note in dict.fromkeys(notes))


def files_in(name: str, data: bytes) -> dict[str, bytes]:
    """Those of a zip, or else itself. Raises FileError."""
    too_large = FileError(f"it is over the limit of {MOST_BYTES:,} bytes.")
    if len(data) > MOST_BYTES:
        raise too_large
    if not data.startswith(b"PK\x03\x04"):
        return {name: data}
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            members = [each for each in archive.infolist() if not each.is_dir()]
            # Reading stops at the size that a member claims.
            if sum(each.file_size for each in members) > MOST_BYTES or members[_MOST_MEMBERS:]:
                raise too_large
            shown = (
                each for each in members if not posixpath.basename(each.filename).startswith(".")
            )
            return {each.filename: archive.read(each) for each in shown}
    except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError) as error:
        raise FileError(f"the zip cannot be opened: {error}.") from None


def are_questions(files: Mapping[str, bytes]) -> bool:
    """Whether they are another system's, and no quiz file of ours."""
    if any(name.lower().endswith(".toml") for name in files):
        return False
    texts = (
        decode(data[:_SNIFFED]).text.lstrip()
        for name, data in files.items()
        if not _is_a_picture(name)
    )
    return any(
        text.startswith("<") or (text.startswith("{") and _EXPORTED.search(text)) for text in texts
    )


def _is_a_picture(name: str) -> bool:
    return name.lower().endswith((".svg", ".png", ".jpg", ".jpeg"))


def import_files(title: str, files: Mapping[str, bytes], limits: Limits) -> Imported:
    """Raises FileError if they hold no questions, or cannot be read."""
    source = _Source(title, files, limits)
    drafts: list[Draft] = []
    outcomes = []
    # It waits for the next question.
    description: Draft | None = None

    for pending in source.pending:
        shown_title = " ".join(pending.title.split()) or "A question with no name"
        try:
            with deep_recursion:
                draft = pending.make(name_from(shown_title, {each.name for each in drafts}))
                if description:
                    _put_above(description, draft)
                if draft.questions:
                    _check(draft, drafts, limits)
                    drafts.append(draft)
                    description = None
                else:
                    description = draft
            outcomes.append(Outcome(shown_title, "", tuple(draft.notes), draft.lacks_a_part))
        except LeftOutError as error:
            outcomes.append(Outcome(shown_title, str(error)))

    if not drafts:
        return Imported(None, outcomes)
    if description:
        drafts[-1].text += f"\n\n{description.text}"
        drafts[-1].figures |= description.figures
    return Imported(as_quiz_file(source.title, drafts, source.text), outcomes)


def _put_above(description: Draft, draft: Draft) -> None:
    draft.text = "\n\n".join(filter(None, (description.text, draft.text)))
    draft.figures |= description.figures
    draft.is_checked = False


def _check(draft: Draft, before: list[Draft], limits: Limits) -> None:
    """Raises LeftOutError if it cannot join those before it."""
    every = [*before, draft]
    if sum(len(each.questions) for each in every) > MOST_QUESTIONS:
        raise LeftOutError(
            f"a quiz has at most {MOST_QUESTIONS} inputs. Export fewer questions at once"
        )

    figures = {name: data for each in every for name, data in each.figures.items()}
    if are_too_large(figures):
        raise LeftOutError(f"a quiz has at most {MOST_FIGURE_BYTES:,} bytes of pictures")

    if not draft.is_checked:
        must_pass(draft, limits)


class _Source:
    """The questions that some files hold, with the title and text of a quiz of them."""

    def __init__(self, title: str, files: Mapping[str, bytes], limits: Limits) -> None:
        self.title = title
        self.text = ""
        self.pending: list[Pending] = []

        # Each of Lambda Feedback's sets is a folder of files.
        sets: dict[str, list[Json]] = {}
        is_alone = len(files) == 1
        for name, data in sorted(files.items()):
            start = decode(data[:400]).text.lstrip()[:1]
            suffix = posixpath.splitext(name)[1].lower()
            try:
                if suffix == ".xml" or (is_alone and start == "<"):
                    self.pending += moodle.questions_in(data, limits)
                elif suffix == ".json" or (is_alone and start == "{"):
                    content = jsonio.loads(decode(data).text.encode())
                    if isinstance(content, dict):
                        sets.setdefault(posixpath.dirname(name), []).append(content)
            except (FileError, GraderError) as error:
                raise FileError(str(error) if is_alone else f"{name}: {error}") from None

        media = {posixpath.basename(name): data for name, data in files.items()}
        for exported in sets.values():
            self.pending += lambda_feedback.questions_in(exported, media.get, limits)
            for table in exported:
                if len(sets) == 1 and "name" in table and "isSurvey" in table:
                    self.title = str(table["name"]).strip()
                    self.text = str(table.get("description") or "")

        if not self.pending:
            raise FileError("it has no questions in Moodle's XML or Lambda Feedback's JSON.")
