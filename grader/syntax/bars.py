"""Decides which modulus bars open and which close."""

from grader.syntax.tokens import Token, UnreadableError

_ENDS_OPERAND = frozenset({"num", "name", ")", "!", "!!", "prime", "degree", "percent"})
_STARTS_OPERAND = frozenset({"num", "name", "(", "function", "radical", "pair", "sum", "diff", "|"})


def pair_bars(tokens: list[Token]) -> bool:
    """Turn bars into brackets, in place. Returns whether another pairing was possible."""
    levels: list[list[int]] = [[]]
    finished = []
    for index, token in enumerate(tokens):
        if token[0] == "(":
            levels.append([])
        elif token[0] == ")" and len(levels) > 1:
            finished.append(levels.pop())
        elif token[0] == "|":
            levels[-1].append(index)
    ambiguous = False
    for bars in filter(None, finished + levels):
        # In |2|x|-1| nobody means the third bar to open, as it must in a|-x|. So a bar between an
        # operand and a sign opens at no depth if possible, then at the top, and at last anywhere.
        pairing = next(filter(None, (_pair(tokens, bars, depths) for depths in (0, 1, -1))), None)
        if pairing is None:
            raise UnreadableError("unpaired_bars")
        ambiguous |= pairing[1]
        for index, opens in zip(bars, pairing[0], strict=True):
            kind, mark = ("(", "‹") if opens else (")", "›")
            tokens[index] = (kind, mark, *tokens[index][2:])
    return ambiguous


def _pair(tokens: list[Token], bars: list[int], signed: int) -> tuple[list[bool], bool] | None:
    # Bit d of opening[k] is set if bar k can open at depth d and the rest still pair up.
    opening, closing = [0] * len(bars), [0] * len(bars)
    for k in reversed(range(len(bars))):
        before = tokens[bars[k] - 1][0] if bars[k] else "start"
        after = tokens[bars[k] + 1][0]
        once_closed = opening[k + 1] | closing[k + 1] if k + 1 < len(bars) else 1
        once_opened = opening[k + 1] if after == "|" else once_closed
        follows_operand = before in _ENDS_OPERAND or before == "|"
        if after in _STARTS_OPERAND or (after == "sign" and not follows_operand):
            opening[k] = once_opened >> 1
        elif after == "sign":
            opening[k] = (once_opened >> 1) & signed
        if follows_operand:
            closing[k] = once_closed << 1
    opens: list[bool] = []
    depth = 0
    ambiguous = False
    for k, index in enumerate(bars):
        just_opened = k > 0 and opens[-1] and bars[k - 1] == index - 1
        can_open = bool(opening[k] >> depth & 1)
        can_close = bool(closing[k] >> depth & 1) and not just_opened
        if not (can_open or can_close):
            return None
        ambiguous |= can_open and can_close
        opens.append(not can_close)
        depth += -1 if can_close else 1
    return opens, ambiguous
