"""Unicode as phones and word processors type it, reduced to the few forms that the lexers know."""

import re
import unicodedata
from collections.abc import Sequence

_NAMES = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho sigma "
    "tau upsilon phi chi psi omega"
)
_SMALL = dict(zip("αβγδεζηθικλμνξοπρστυφχψω", _NAMES.split(), strict=True))
GREEK_NAMES = _SMALL | {letter.upper(): name.capitalize() for letter, name in _SMALL.items()}
# Not Greek, but named and typed in the same way.
GREEK_NAMES["ħ"] = "hbar"
GREEK_LETTERS = {name: letter for letter, name in GREEK_NAMES.items()}
_SPELL = str.maketrans(GREEK_NAMES)

_REPLACEMENTS = {
    **dict.fromkeys("−‐‑‒–—―⁃﹘➖", "-"),
    # The space keeps two signs from becoming a power.
    **dict.fromkeys("×·⋅∙•∗✕✖⨯・\u2062", "* "),
    **dict.fromkeys("÷⁄∕➗", "/"),
    **dict.fromkeys("∣│ǀ", "|"),
    **dict.fromkeys("’′", "'"),
    "➕": "+",
    "⩽": "≤",
    "⩾": "≥",
    "≦": "≤",
    "≧": "≥",
    "\u0305": "\u0304",
    "ˆ": "^",
    "∆": "Δ",
    "ς": "σ",
    "∜": "√√",
    "‼": "!!",
    # These two are the lexers' own marks for modulus bars.
    "‹": "<",
    "›": ">",
}
# The marks that make a letter another name, with their commands in LaTeX.
ACCENTS = {
    "\u0307": "dot",
    "\u0308": "ddot",
    "\u0302": "hat",
    "\u0304": "bar",
    "\u0303": "tilde",
    "\u20d7": "vec",
}
MARKS = "".join(ACCENTS)
# Normalising would make these a letter or a space.
_BEFORE = str.maketrans("º˚´", "°°'")
_PIECE = re.compile(
    r"(?P<whole>(?<![0-9.])[0-9]+ ?)?(?P<fraction>[¼-¾⅐-⅞]|[⁰¹²³⁴-⁹]+[⁄/][₀-₉]+)"
    r"|(?P<raised>[⁰¹²³⁴-⁾ⁿⁱᵃᵇᶜᵈᵉᶠᵍʰʲᵏˡᵐᵒᵖʳˢᵗᵘᵛʷˣʸᶻ]+)|(?P<lowered>[₀-₉ₐ-ₜᵢ-ᵥⱼ]+)"
    r"|[^\u0300-\u036f][\u0300-\u036f]+|.",
    re.DOTALL,
)


def spelt(text: str) -> str:
    """Greek letters written as their names."""
    return text.translate(_SPELL)


def normalise(text: str) -> tuple[str, Sequence[int]]:
    """The plain text, and where each of its characters stood in the text as typed."""
    if text.isascii():
        return text, range(len(text) + 1)
    pieces = []
    offsets = []
    for match in _PIECE.finditer(text):
        piece = _plain(match[0])
        if match["raised"]:
            piece = f"**({piece})"
        elif match["lowered"]:
            piece = f"_{{{piece}}}"
        elif match["fraction"]:
            whole = f"{match['whole']}+" if match["whole"] else ""
            piece = f"({whole}{_plain(match['fraction'])})"
        pieces.append(piece)
        offsets += [match.start()] * len(piece)
    return "".join(pieces), [*offsets, len(text)]


def _plain(text: str) -> str:
    return "".join(map(_plain_character, unicodedata.normalize("NFKC", text.translate(_BEFORE))))


def _plain_character(character: str) -> str:
    if character in _REPLACEMENTS:
        return _REPLACEMENTS[character]
    parts = unicodedata.normalize("NFD", character)
    if len(parts) == 2 and parts[1] in ACCENTS:
        return parts
    category = unicodedata.category(character)
    if category == "Nd":
        return str(unicodedata.decimal(character))
    invisible = category == "Cf" or "\ufe00" <= character <= "\ufe0f"
    return "" if invisible else character
