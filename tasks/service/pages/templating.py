"""Writing a template out. Helper processes do so too, so this needs no web framework."""

from datetime import UTC, datetime

from jinja2 import ChoiceLoader, Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from grader.classroom.reports import report
from tasks.course.columns import storable
from tasks.course.policy.rules import NEVER, in_words
from tasks.service.pages.static_files import EDITION


def _moment(value: object) -> str:
    """A time, which the page's script puts into the viewer's zone, or any other rule's value."""
    if not isinstance(value, datetime) or value == NEVER:
        return in_words(value)
    element = Markup('<time datetime="{0:%Y-%m-%dT%H:%M:%SZ}">{1}</time>')
    return element.format(value.astimezone(UTC), in_words(value))


def _counted(count: float, noun: str) -> str:
    number = f"{count:,.2f}".rstrip("0").rstrip(".")
    return f"{number} {noun}" + ("" if number == "1" else "s")


_PAGES = Environment(
    loader=ChoiceLoader([PackageLoader("tasks.service.pages"), report.LOADER]),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_PAGES.filters |= report.FILTERS | {"moment": _moment, "counted": _counted}
_PAGES.globals |= {"static": f"../static/{EDITION}", "never": NEVER, "is_assistant": False}


def render(template: str, **values: object) -> bytes:
    return storable(_PAGES.get_template(f"{template}.html").render(values)).encode()


def compile_templates(*templates: str) -> None:
    for template in templates:
        _PAGES.get_template(f"{template}.html")
