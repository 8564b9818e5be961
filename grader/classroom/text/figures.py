"""A quiz's pictures. A page has each inside itself, so that nothing is fetched."""

import base64
import binascii
import html
import re
from collections.abc import Mapping
from urllib.parse import quote, unquote
from xml.etree import ElementTree

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import fromstring

from grader.errors import FileError

# Of all a quiz's figures. They travel inside its file, which a request must hold.
MOST_BYTES = 1_000_000
_IMAGE = re.compile(r"!\[[^\]]*\]\(\s*(?:<([^<>]+)>|([^\s()]+))[^()]*\)")
_PLACE = re.compile(r'<img data-figure="([^"]*)" alt="([^"]*)">')
_SVG = "{http://www.w3.org/2000/svg}"
_ACTIVE = ("script", "foreignObject", "set", "animate")


def are_too_large(figures: Mapping[str, str]) -> bool:
    """Each is in base64, which takes four characters for three bytes."""
    return sum(map(len, figures.values())) * 3 // 4 > MOST_BYTES


def is_a_file(address: str) -> bool:
    return not re.match(r"[A-Za-z][A-Za-z0-9+.-]*:|//", address)


def name_of(address: str) -> str:
    return unquote(address).removeprefix("./")


def figures_in(markdown: str) -> list[str]:
    addresses = (bracketed or bare for bracketed, bare in _IMAGE.findall(markdown))
    return [name_of(address) for address in addresses if is_a_file(address)]


def with_other_names(markdown: str, names: Mapping[str, str]) -> str:
    """`names` gives the new name of each figure."""

    def renamed(image: re.Match[str]) -> str:
        group = 1 if image[1] else 2
        start, end = (position - image.start() for position in image.span(group))
        old = name_of(image[group])
        new = image[group] if names.get(old, old) == old else quote(names[old])
        return image[0][:start] + new + image[0][end:]

    return _IMAGE.sub(renamed, markdown)


def as_address(name: str, encoded: str) -> str:
    """From base64 to a `data:` address. Raises FileError."""
    try:
        data = base64.b64decode(encoded)
    except (binascii.Error, ValueError):
        raise FileError(f"The figure `{name}` is damaged.") from None
    if data.startswith(b"\x89PNG"):
        kind = "png"
    elif data.startswith(b"\xff\xd8\xff"):
        kind = "jpeg"
    else:
        kind = "svg+xml"
        data = _without_scripts(name, data)
    return f"data:image/{kind};base64,{base64.b64encode(data).decode()}"


def _without_scripts(name: str, data: bytes) -> bytes:
    """An `img` runs none anyway, but a student may open the picture by itself."""
    try:
        root = fromstring(data)
    except (ElementTree.ParseError, DefusedXmlException, ValueError, LookupError):
        root = None
    if root is None or root.tag != f"{_SVG}svg":
        raise FileError(f"The figure `{name}` is not a PNG, a JPEG or a plain SVG.")
    for element in root.iter():
        element[:] = [child for child in element if child.tag.rpartition("}")[2] not in _ACTIVE]
        for key, value in list(element.attrib.items()):
            is_link = key.endswith("href") and not value.startswith(("#", "data:image/"))
            if is_link or key.lower().startswith("on"):
                del element.attrib[key]
    return bytes(ElementTree.tostring(root))


def with_figures(page: str, figures: Mapping[str, str]) -> str:
    """Each stored paper has only the figures' names. One that is missing shows its words."""

    def picture(place: re.Match[str]) -> str:
        address = figures.get(html.unescape(place[1]))
        return f'<img src="{address}" alt="{place[2]}">' if address else f"[{place[2]}]"

    return _PLACE.sub(picture, page)
