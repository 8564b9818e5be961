"""A source of questions as a quiz file, with a report of what did not come along."""

import io
import posixpath
import re
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from functools import partial
from typing import NamedTuple

from grader.classroom.decoding import decode
from grader.classroom.importers import lambda_feedback, moodle
from grader.classroom.importers.checking import errors_in, failed
from grader.classroom.importers.drafts import Draft, LeftOutError, as_quiz_file, name_from
from grader.classroom.importers.moodle import Pending
from grader.classroom.quizzes.schema import MOST_QUESTIONS
from grader.classroom.text.figures import MOST_BYTES as MOST_FIGURE_BYTES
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
    outcomes, description = [], Draft({})
    for name, make in source.pending:
        name = " ".join(name.split()) or "A question with no name"
        try:
            with deep_recursion:
                draft = make(name_from(name, (each.problem["name"] for each in drafts)))
                if "questions" in draft.problem:
                    drafts.append(_checked(_after(description, draft), drafts, limits))
                    description = Draft({})
                else:
                    description = _after(description, draft)
            outcomes.append(Outcome(name, "", tuple(draft.notes), draft.lacks_a_part))
        except LeftOutError as error:
            outcomes.append(Outcome(name, str(error)))
    if description.problem and drafts:
        drafts[-1].problem["text"] += f"\n\n{description.problem['text']}"
        drafts[-1].figures |= description.figures
    return Imported(as_quiz_file(source.title, drafts, source.text) if drafts else None, outcomes)


def _after(description: Draft, draft: Draft) -> Draft:
    """A description stands above the text of the next question."""
    draft.is_checked &= not description.problem
    texts = (each.problem.get("text") for each in (description, draft))
    draft.problem["text"] = "\n\n".join(filter(None, texts))
    draft.figures |= description.figures
    return draft


def _checked(draft: Draft, before: list[Draft], limits: Limits) -> Draft:
    every = [*before, draft]
    if sum(len(each.problem["questions"]) for each in every) > MOST_QUESTIONS:
        raise LeftOutError(
            f"a quiz has at most {MOST_QUESTIONS} inputs. Export fewer questions at once"
        )
    figures = {name: data for each in every for name, data in each.figures.items()}
    if sum(map(len, figures.values())) * 3 // 4 > MOST_FIGURE_BYTES:
        raise LeftOutError(f"a quiz has at most {MOST_FIGURE_BYTES:,} bytes of pictures")
    for error in [] if draft.is_checked else errors_in(draft, limits):
        raise failed(error)
    return draft


class _Source:
    def __init__(self, title: str, files: Mapping[str, bytes], limits: Limits) -> None:
        self.title, self.text = title, ""
        self.pending: list[Pending] = []
        media = {posixpath.basename(name): data for name, data in files.items()}
        sets: dict[str, list[Json]] = {}
        for name, data in sorted(files.items()):
            start = decode(data[:400]).text.lstrip()[:1]
            is_alone, suffix = len(files) == 1, posixpath.splitext(name)[1].lower()
            try:
                if suffix == ".xml" or (is_alone and start == "<"):
                    self.pending += moodle.questions_in(data, limits)
                elif suffix == ".json" or (is_alone and start == "{"):
                    content = jsonio.loads(decode(data).text.encode())
                    if isinstance(content, dict):
                        sets.setdefault(posixpath.dirname(name), []).append(content)
            except (FileError, GraderError) as error:
                raise FileError(str(error) if is_alone else f"{name}: {error}") from None
        for tables in sets.values():
            for each in (each for each in tables if "name" in each and "isSurvey" in each):
                if len(sets) == 1:
                    self.title = str(each["name"]).strip()
                    self.text = str(each.get("description") or "")
            questions = [each for each in tables if "parts" in each]
            for each in sorted(questions, key=lambda each: str(each.get("orderNumber")).zfill(9)):
                make = partial(lambda_feedback.import_question, each, media.get, limits)
                self.pending.append((str(each.get("title") or ""), make))
        if not self.pending:
            raise FileError("it has no questions in Moodle's XML or Lambda Feedback's JSON.")
