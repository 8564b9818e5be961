"""The lexer for LaTeX. It gives the tokens of plain text, and a few for commands with arguments."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from grader.syntax import leibniz, tree
from grader.syntax.characters import ACCENTS, MARKS, spelt
from grader.syntax.functions import INVERSES, OTHER_SPELLINGS, SPELLINGS
from grader.syntax.plain import NUMBER, derivative_token
from grader.syntax.tex import FONTS, GAP, GROUP, Item, appearance, read_items
from grader.syntax.tokens import END, RECURS, Locator, Token, UnreadableError, numeral, operator
from grader.syntax.vocabulary import HAS_EULER, Vocabulary, symbol_name

_FUNCTIONS = {
    **SPELLINGS,
    **{f"ar{name}": inverse for name, inverse in INVERSES.items()},
    **{"Re": "re", "Im": "im", "lg": "log10"},
}
_UPRIGHT = {r"\exponentialE": "e", r"\imaginaryI": "i", r"\imaginaryJ": "j"}
_NUMBER = re.compile(NUMBER)
_THOUSANDS = re.compile(rf"[0-9]{GAP}[0-9]{{3}}(?![0-9/])")
_OPERATOR = re.compile(r"[d∂] \{[d∂](\w+)\}")
_DERIVATIVE = re.compile(leibniz.DERIVATIVE)
_MARK_OF = {f"\\{command}": mark for mark, command in ACCENTS.items()}
# Signs that are set above the line, but are not powers.
_RAISED = re.compile(r"\{?(°|['″]+)\}?")

# The appearance of each declared symbol, item by item, with its code. Longest first.
_Shapes = list[tuple[list[str], str]]


def lex(source: str, vocabulary: Vocabulary, deepest: int) -> tuple[list[Token], Locator]:
    lexer = _Lexer(*_declarations(vocabulary))
    lexer.sequence(read_items(source, deepest))
    lexer.emit(END, len(source))
    return lexer.tokens, lexer.offsets.__getitem__


@lru_cache(maxsize=64)
def _declarations(vocabulary: Vocabulary) -> tuple[Vocabulary, _Shapes]:
    """LaTeX that is only letters acts as an alias; the rest is matched by how it looks."""
    aliases = dict(vocabulary.declared)
    shapes = []
    odd = [(code, text) for text, code in aliases.items() if not re.fullmatch(r"\w+", text)]
    for code, source in [*vocabulary.latex.items(), *odd]:
        try:
            items = read_items(source, deepest=20)
        except UnreadableError:
            continue
        shown = list(filter(appearance, items))
        while len(shown) == 1 and shown[0].inner:
            shown = list(filter(appearance, shown[0].inner))
        looks = [appearance(item) for item in shown]
        if "".join(looks).isalpha() and "".join(looks).isascii():
            aliases.setdefault("".join(looks), code)
        elif looks:
            shapes.append((looks, code))
    for code in dict.fromkeys(vocabulary.declared.values()):
        # A maths editor shows Vm0 with a subscript.
        aliases.setdefault(re.sub(r"^([^\W\d_]+)(\d+)$", r"\1_\2", code), code)
    shapes.sort(key=lambda shape: -len(shape[0]))
    return replace(vocabulary, strict=False, declared=aliases), shapes


class _Lexer:
    def __init__(self, vocabulary: Vocabulary, shapes: _Shapes) -> None:
        self.vocabulary = vocabulary
        self.shapes = shapes
        self.tokens: list[Token] = []
        self.offsets: list[int] = []
        self.gap = False

    def emit(self, token: Token, offset: int) -> None:
        self.tokens.append((token[0], token[1], int(self.gap), token[3]))
        self.offsets.append(offset)
        self.gap = False

    def sequence(self, given: Sequence[Item]) -> None:
        items = _tidied(_without_fonts(given) if self.vocabulary.unit_sets else given)
        at = 0
        while at < len(items):
            at = self.declared(items, at) or self.derivative(items, at) or self.step(items, at)

    def derivative(self, items: list[Item], at: int) -> int:
        """Read dy/dx, as a fraction or with a slash, and return where it ends."""
        is_fraction = items[at].text == r"\frac"
        first = items[min(at + (items[at].text in FONTS), len(items) - 1)]
        if not is_fraction and appearance(first) not in ("d", "∂"):
            return 0
        if not self.vocabulary.reads_derivatives:
            return 0
        looks = [appearance(item) for item in items[at : at + 16]]
        if is_fraction:
            spellings = {at + 3: "/".join(look[1:-1] for look in looks[1:3])}
        else:
            spellings = {at + n: "".join(looks[:n]) for n in range(len(looks), 4, -1)}
        for end, text in spellings.items():
            if _DERIVATIVE.fullmatch(text):
                self.emit(derivative_token(text, self.vocabulary), items[at].offset)
                return end
        return 0

    def declared(self, items: list[Item], start: int) -> int:
        """Read a declared symbol, if one starts here, and return where it ends."""
        if items[start].text == GAP:
            return 0

        for looks, code in self.shapes:
            at = start
            for look in looks:
                while at < len(items) and not appearance(items[at]):
                    at += 1
                if at == len(items) or appearance(items[at]) != look:
                    break
                at += 1
            else:
                if _text(items, at) != "_":
                    self.emit(self.vocabulary.token(code), items[start].offset)
                    return at
        return 0

    def step(self, items: list[Item], at: int) -> int:
        item = items[at]
        text = item.text
        if text == GAP:
            self.gap = True
        elif text in "0123456789.":
            return self.number(items, at)
        elif text == "°" and self.vocabulary.unit_sets:
            scale = _text(items, at + 1) if _text(items, at + 1) in ("C", "F") else ""
            self.emit(self.vocabulary.read(text + scale, "")[0], item.offset)
            return at + 1 + len(scale)
        elif text in ("<", ">") and _text(items, at + 1) == "=":
            self.emit(operator(f"{text}="), item.offset)
            return at + 2
        elif text[0].isalpha():
            return self.run(items, at)
        elif text == GROUP:
            self.braces(items, at)
        elif text == "^":
            self.emit(operator("^"), item.offset)
            if _text(items, at + 1).isdigit() and _text(items, at + 2) == "0":
                raise UnreadableError("ambiguous_exponent", item.offset)
            return self.argument(items, at + 1, item)
        elif text == "!" and _text(items, at + 1) == "!":
            self.emit(operator("!!"), item.offset)
            return at + 2
        elif text == "_" and self.tokens and self.tokens[-1][:2] == ("function", "log"):
            self.emit(("base", None, 0, text), item.offset)
            return self.argument(items, at + 1, item)
        elif text.startswith("\\"):
            return self.command(items, at)
        else:
            self.emit(operator(text), item.offset)
        return at + 1

    def braces(self, items: list[Item], at: int) -> None:
        item = items[at]
        look = appearance(item)
        if look.isalpha() and _text(items, at + 1) == "_":
            items[at + 1 : at + 1] = [Item(look, item.offset)]
        elif look == "," and at and items[at - 1].text.isdigit() and _text(items, at + 1).isdigit():
            self.emit(("decimal_comma", None, 0, look), item.offset)
        elif look in ("", ",", "-", "+", "*"):
            self.sequence(item.inner)
        else:
            self.bracket(item.inner, item)

    def bracket(self, inner: Sequence[Item], owner: Item) -> None:
        if not inner:
            raise UnreadableError("missing_operand", owner.offset, owner.text)
        if _is_bracketed(inner):
            inner = inner[1:-1] or inner  # As in \max{\left(x, y\right)}.
        self.emit(("(", "⟨", 0, "{"), owner.offset)
        self.sequence(inner)
        self.emit((")", "⟩", 0, "}"), inner[-1].offset)

    def argument(self, items: list[Item], at: int, owner: Item) -> int:
        """One argument of `owner`, as a bracket: a group, or the next item."""
        end = _argument_end(items, at)
        if end > len(items):
            raise UnreadableError("missing_operand", owner.offset, owner.text)
        self.bracket(items[at].inner if items[at].text == GROUP else items[at:end], owner)
        return end

    def number(self, items: list[Item], start: int) -> int:
        end = start
        while _text(items, end) in (*"0123456789.", RECURS):
            end += 1
        for at in range(start + 1, end):
            if items[at].apart and _text(items, end) == "/":
                raise UnreadableError("mixed_number", items[start].offset)
        # An editor leaves no spaces to tell 2e - 1 from 2e-1, so the answer's having an e decides.
        if _text(items, end) != "e" or self.vocabulary.context.names.isdisjoint(("e", HAS_EULER)):
            for allowed in ("eE", "+-0123456789"):
                end += _text(items, end) in tuple(allowed) and not items[end].apart
            while _text(items, end).isdigit() and not items[end].apart:
                end += 1
        match = _NUMBER.match("".join(item.text for item in items[start:end]))
        self.emit(numeral(match[0]) if match else operator("."), items[start].offset)
        return start + (len(match[0]) if match else 1)

    def run(self, items: list[Item], start: int) -> int:
        end = start + 1
        while (
            _is_in_name(_text(items, end)) and not items[end].apart and not self.opens(items, end)
        ):
            end += 1
            if _text(items, end) == "." and _text(items, end - 1).isdigit():
                end += _text(items, end + 1).isdigit()
        text = "".join(item.text for item in items[start:end])
        if _text(items, end) == "_" and not text.endswith(("log", "ln")):
            last = _argument_end(items, end + 1)
            subscript = re.sub(r"[{},]", "", "".join(map(appearance, items[end + 1 : last])))
            subscript = re.sub(r"\\(?=max|min)", "", subscript)
            if not re.fullmatch(r"\w+", subscript):
                raise UnreadableError("missing_operand", items[end].offset, "_")
            text = f"{text}_{{{subscript}}}"
            end = last
        following = "".join(item.text for item in items[end : end + 8]).replace(GAP, " ")
        offset = items[start].offset
        for token in self.vocabulary.read(text, following):
            self.emit(token, offset)
            offset += len(token[3])
        return end

    def opens(self, items: list[Item], at: int) -> bool:
        """Whether a declared symbol may start here, in the middle of a run."""
        look = [appearance(item) for item in items[at : at + 2]]
        if look[0] == "d" and _text(items, at + 2) == "/":
            return True  # Or a derivative.
        return any(looks[:2] == look[: len(looks)] for looks, _ in self.shapes)

    def command(self, items: list[Item], at: int) -> int:
        item = items[at]
        name = item.text[1:]
        if item.text in FONTS:
            return self.font(items, at)
        if item.text in _UPRIGHT:
            self.upright(_UPRIGHT[item.text], item)
        elif name == "frac" and (variable := _derivative(items, at)):
            self.emit(("diff", self.vocabulary.token(variable)[1][1], 0, item.text), item.offset)
            return at + 3
        elif name == "int":
            return self.integral(items, at)
        elif name in ("frac", "binom"):
            function = "Rational" if name == "frac" else "binomial"
            self.emit(("pair", function, 0, item.text), item.offset)
            second = self.argument(items, at + 1, item)
            return self.argument(items, second, item)
        elif name == "sqrt":
            return self.root(items, at)
        elif name == "sum":
            return self.summation(items, at)
        elif item.text in _MARK_OF:
            return self.accent(items, at)
        elif name in _FUNCTIONS:
            self.emit(("function", _FUNCTIONS[name], 0, item.text), item.offset)
        else:
            raise UnreadableError("unknown_command", item.offset, item.text)
        return at + 1

    def accent(self, items: list[Item], at: int) -> int:
        item = items[at]
        end = _argument_end(items, at + 1)
        under = [piece for piece in _without_fonts(items[at + 1 : end]) if appearance(piece)]
        while len(under) == 1 and under[0].inner:
            under = [piece for piece in _without_fonts(under[0].inner) if appearance(piece)]
        is_name = bool(under) and under[0].text.isalpha() and _text(under, 1) in ("", "_")
        letter = _text(under, 0) + _MARK_OF[item.text]
        known = {*self.vocabulary.context.names, *self.vocabulary.declared}
        is_known = any(name.startswith(spelt(letter)) for name in known)
        if item.text == r"\bar" and self.vocabulary.complex_numbers and not is_known:
            self.emit(("function", "conjugate", 0, item.text), item.offset)
            return self.argument(items, at + 1, item)
        if not is_name:
            raise UnreadableError("unknown_command", item.offset, item.text)
        items[end:end] = [Item(letter, item.offset), *under[1:]]
        return end

    def integral(self, items: list[Item], at: int) -> int:
        """Emitted as `integrate(f, x, a, b)`."""
        item = items[at]
        limits = {}
        at += 1
        while (side := _text(items, at)) in ("_", "^"):
            end = _argument_end(items, at + 1)
            limits[side] = items[at + 1 : end]
            at = end

        inner = sum(piece.text == r"\int" for piece in items[at : at + 1])
        ends = [k for k in range(at, len(items) - 1) if appearance(items[k]) == "d"]
        ends = [k for k in ends if items[k + 1].text.isalpha()][inner:]
        if not ends:
            usage = "an expression and then its variable, as in `dx`"
            raise UnreadableError("function_arguments", item.offset, item.text, usage=usage)
        body = [piece for piece in items[at : ends[0]] if appearance(piece) or piece.inner]
        parts = [items[at : ends[0]] if body else [Item("1", item.offset)], [items[ends[0] + 1]]]
        self.emit(("function", "integrate", 0, item.text), item.offset)
        for index, part in enumerate(parts + [limits[side] for side in "_^" if side in limits]):
            self.emit(operator("," if index else "("), item.offset)
            self.bracket(part, item)
        self.emit(operator(")"), item.offset)
        return ends[0] + 2

    def font(self, items: list[Item], at: int) -> int:
        if _text(items, at + 1) != GROUP:
            return at + 1
        group = items[at + 1]
        word = appearance(group).strip("{}")
        subscripted = _text(items, at + 2) == "_"
        named = OTHER_SPELLINGS.get(word) if _text(items, at + 2) in ("(", "[") else None
        if (function := _FUNCTIONS.get(word, named)) and word not in self.vocabulary.declared:
            self.emit(("function", function, 0, word), group.offset)
        elif word in ("e", "i") and items[at].text != r"\mathit" and not subscripted:
            self.upright(word, group)
        elif word.isalnum() and subscripted:
            items[at + 2 : at + 2] = [Item(letter, group.offset) for letter in word]
        else:
            self.sequence(group.inner)
        return at + 2

    def upright(self, letter: str, item: Item) -> None:
        """An upright e or i is the constant, unless the answer has that letter as a symbol."""
        vocabulary = self.vocabulary
        is_symbol = letter in vocabulary.context.names
        token = vocabulary.token(letter)
        if letter == "e" and (not is_symbol or letter in vocabulary.declared):
            token = ("name", tree.EULER, 0, letter)
        elif letter != "e" and vocabulary.complex_numbers and not is_symbol:
            token = ("name", tree.IMAGINARY, 0, letter)
        self.emit(token, item.offset)

    def root(self, items: list[Item], at: int) -> int:
        item = items[at]
        if _text(items, at + 1) != "[":
            self.emit(("radical", "sqrt", 0, item.text), item.offset)
            return self.argument(items, at + 1, item)
        end = next((k for k in range(at, len(items)) if items[k].text == "]"), None)
        if end is None:
            raise UnreadableError("unclosed_bracket", items[at + 1].offset, "[")
        self.emit(("pair", "root", 0, item.text), item.offset)
        self.bracket(items[at + 2 : end] or [Item("2", item.offset)], item)
        return self.argument(items, end + 1, item)

    def summation(self, items: list[Item], at: int) -> int:
        item = items[at]
        below = items[at + 2].inner if _text(items, at + 1) == "_" and at + 2 < len(items) else ()
        index = self.vocabulary.token(below[0].text) if below else END
        if _text(below, 1) != "=" or _text(items, at + 3) != "^" or index[1][0] != "sym":
            usage = "a range, as in k=1 below it and n above it"
            raise UnreadableError("function_arguments", item.offset, item.text, usage=usage)
        self.emit(("sum", index[1][1], 0, item.text), item.offset)
        self.bracket(below[2:], item)
        return self.argument(items, at + 4, item)


def _text(items: Sequence[Item], at: int) -> str:
    return items[at].text if at < len(items) else ""


def _is_in_name(text: str) -> bool:
    return text.isalnum() or (text != "" and text[-1] in MARKS)


def _without_fonts(given: Sequence[Item]) -> list[Item]:
    """A font's letters joined to their neighbours, as those of a unit are."""
    items: list[Item] = []
    for before, item in zip([None, *given], given, strict=False):
        if before and before.text in FONTS and item.inner:
            first, *rest = _without_fonts(item.inner) or [Item(GAP, item.offset)]
            items += [first._replace(apart=first.apart or before.apart), *rest]
        elif item.text not in FONTS:
            items.append(item)
    return items


def _argument_end(items: Sequence[Item], at: int) -> int:
    """Where the argument at `at` ends. A command takes its own arguments along."""
    text = _text(items, at)
    if text == r"\frac":
        return at + 3
    return at + 2 if text in FONTS or text in (r"\sqrt", "-") else at + 1


def _is_bracketed(items: Sequence[Item]) -> bool:
    if items[0].text != "(":
        return False
    depth = 0
    for at, item in enumerate(items):
        depth += {"(": 1, ")": -1}.get(item.text, 0)
        if depth == 0:
            return at == len(items) - 1
    return False


def _tidied(given: Sequence[Item]) -> list[Item]:
    """The items with TeX's other spellings made into the usual ones."""
    texts = [item.text for item in given]
    if texts.count(r"\over") == 1:
        at = texts.index(r"\over")
        over = given[at]
        parts = (Item(GROUP, over.offset, tuple(part)) for part in (given[:at], given[at + 1 :]))
        return [over._replace(text=r"\frac"), *parts]
    items = [
        item.inner[0] if len(item.inner) == 1 and item.inner[0].text == "." else item
        for at, item in enumerate(given)
        # A gap between thousands, as in 1\,000.
        if not (item.text == GAP and at and _THOUSANDS.match("".join(texts[at - 1 : at + 5])))
    ]
    for at in reversed(range(len(items) - 1)):
        if items[at].text == "^" and (raised := _RAISED.fullmatch(appearance(items[at + 1]))):
            signs = raised[1].replace("″", "''")
            items[at : at + 2] = [Item(sign, items[at].offset) for sign in signs]
    for at in range(len(items) - 3):
        if items[at].text == "^" and items[at + 2].text == "_":  # x^2_1 is x_1^2.
            items[at : at + 4] = items[at + 2 : at + 4] + items[at : at + 2]
    return items


def _derivative(items: Sequence[Item], at: int) -> str | None:
    """The variable of a d/dx that has something to act on."""
    if _text(items, at + 3) in ("", "+", "-", "*", "/", "=", ")", "^"):
        return None
    match = _OPERATOR.fullmatch(" ".join(map(appearance, items[at + 1 : at + 3])))
    return symbol_name(match[1]) if match else None
