"""The parts of Moodle's XML that every type of question has."""

import math
from xml.etree.ElementTree import Element

from grader.classroom.importers.drafts import LeftOutError


def text_of(element: Element, path: str) -> str:
    """Moodle wraps some values in a `text` element, and not others."""
    return (element.findtext(f"{path}/text") or element.findtext(path) or "").strip()


def number_of(element: Element, path: str, default: float) -> float:
    return as_number(text_of(element, path) or str(default), f"its `{path}`")


def as_number(text: str, what: str) -> float:
    try:
        if math.isfinite(number := float(text)):
            return number
    except ValueError:
        pass
    raise LeftOutError(f"{what} is `{text[:40]}`, and not a number")


def files_in(element: Element | None) -> dict[str, str]:
    """By name, in base64."""
    files = () if element is None else element.findall("file")
    return {f"{each.get('path', '/')}{each.get('name')}"[1:]: each.text or "" for each in files}


def format_of(element: Element | None) -> str:
    return "html" if element is None else element.get("format", "html")
