"""A statement as words and brackets, each with the spacing, comments and line break that come before it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from pacdsl.dsl.parsing.lines import CHAIN_OPERATORS, COMPARISONS
from pacdsl.dsl.parsing.tokens import CLOSERS, OPERAND_ENDS, Token

_LOOSER_THAN_RANGE = COMPARISONS | {"and", "or", "not", "if", "else", "for", "in", "within", ",", "=", ":"}
_ARITHMETIC = CHAIN_OPERATORS | {"*", "/", "//", "%"}


class Gap(NamedTuple):
    """What lies between two tokens. `above` holds the comments with a line to themselves, and "" for a blank line."""

    beside: str = ""
    above: tuple[str, ...] = ()
    breaks: bool = False

    @staticmethod
    def of(text: str) -> Gap:
        rows = [row[row.index("#") :].rstrip() if "#" in row else "" for row in text.split("\n")]
        return Gap(rows[0], tuple(rows[1:-1]), len(rows) > 1)

    @property
    def has_comment(self) -> bool:
        return bool(self.beside) or any(self.above)

    def then(self, later: Gap) -> Gap:
        """Both gaps as one, for when the token between them moves."""
        if not self.has_comment:
            return later._replace(breaks=self.breaks or later.breaks, above=later.above or self.above)
        return Gap(self.beside, (*self.above, *filter(None, [later.beside]), *later.above), True)


class Piece:
    """One token. A sign has the kind `sign`, a parameter's label `label`, and a function's brace `block`."""

    def __init__(self, kind: str, text: str, gap: Gap) -> None:
        self.kind = kind
        self.text = text
        self.gap = gap
        self.space = ""
        self.starts_line = False
        self.is_open = False


class Bracket(Piece):
    """`text` is all of it on one line. It `is_open` if its author began a line after it, or it holds such a break."""

    def __init__(self, opener: Piece, items: list[list[Piece]], closer: Piece, follows: str, comma: bool) -> None:
        kinds = {piece.kind for item in items for piece in item}
        self.opener, self.closer, self.items, self.end_gap = opener.text, closer.text, items, closer.gap
        self.is_loop = "for" in kinds
        self.is_call = follows == "NAME" and opener.kind == "("
        self.is_list = follows not in OPERAND_ENDS and opener.kind == "["
        is_tuple = opener.kind == "(" and not self.is_call and (comma or len(items) > 1) and follows != "for"
        self.takes_comma = (
            self.is_call or is_tuple or opener.kind == "{" or (self.is_list and not self.is_loop and len(items) > 1)
        )
        inside = ", ".join(map(flat, items)) + "," * (is_tuple and len(items) == 1)
        super().__init__(opener.kind, opener.text + inside + closer.text, opener.gap)
        self.is_open = (
            closer.gap.has_comment
            or any(item[0].gap.breaks for item in items[:1])
            or any(item[0].gap.has_comment or is_tall(item) for item in items)
        )


def flat(pieces: Sequence[Piece]) -> str:
    return "".join(piece.space + piece.text for piece in pieces)[len(pieces[0].space) :]


def is_tall(pieces: Sequence[Piece]) -> bool:
    """Whether they take several lines however short they are."""
    return pieces[0].is_open or any(piece.is_open or piece.starts_line for piece in pieces[1:])


def statement_pieces(text: str, tokens: list[Token]) -> tuple[list[Piece], Gap]:
    """With the gap before a comma that ends the statement, which is dropped."""
    starts = [tokens[0].start, *(token.end for token in tokens)]
    words = [
        Piece(token.kind, token.text, Gap.of(text[start : token.start]))
        for start, token in zip(starts, tokens, strict=False)
    ]
    left_over = words.pop().gap if words[-1].kind == "," else Gap()
    if words[0].kind == "param" and words[-1].kind == "TEXT" and words[-2].kind in OPERAND_ENDS:
        words[-1].kind = "label"
    if words[-1].kind == "{" or len(words) == 1:
        words[-1].kind = "block"
    pieces, _ = _nest(iter(words), in_header=words[0].kind == "fn")
    _space(pieces, tight=())
    return pieces, left_over


def _nest(words: Iterator[Piece], in_header: bool = False) -> tuple[list[Piece], Piece]:
    """The pieces up to a closing bracket, and that bracket."""
    pieces: list[Piece] = []
    for word in words:
        if word.kind in CLOSERS.values():
            break
        follows = _last_kind(pieces)
        if word.kind in CLOSERS:
            inside, closer = _nest(words)
            word = _bracket(word, inside, closer, follows, in_header)
        elif word.kind in ("+", "-") and follows not in OPERAND_ENDS:
            word.kind = "sign"
        pieces.append(word)
    return pieces, word


def _bracket(opener: Piece, inside: list[Piece], closer: Piece, follows: str, in_header: bool) -> Bracket:
    is_loop = any(piece.kind == "for" for piece in inside)
    items: list[list[Piece]] = [[]]
    for piece, following in zip(inside, [*inside[1:], closer], strict=False):
        if piece.kind == "," and not is_loop:
            following.gap = piece.gap.then(following.gap)
            items.append([])
        else:
            items[-1].append(piece)
    comma = not items[-1]
    items = list(filter(None, items))
    for item in items:
        _space(item, tight=() if in_header or opener.kind == "{" else ("=", ":"))
    return Bracket(opener, items, closer, follows, comma)


def _last_kind(pieces: list[Piece]) -> str:
    if not pieces:
        return ""
    return pieces[-1].closer if isinstance(pieces[-1], Bracket) else pieces[-1].kind


def _space(pieces: list[Piece], tight: tuple[str, ...]) -> None:
    """Sets each piece's `space` and `starts_line`. The `tight` symbols have no space on either side."""
    airy = _airy_ranges(pieces)
    after_sum = False
    for index in range(1, len(pieces)):
        before, piece = pieces[index - 1], pieces[index]
        piece.space = _between(before, piece, tight, airy)
        if piece.kind in CHAIN_OPERATORS:
            # An operator that ends a line moves to the start of the next.
            operand = pieces[index + 1]
            piece.gap, operand.gap = piece.gap.then(operand.gap), Gap()
            # On the line of a `+`, `-` or `&`, a `|>` would be ambiguous.
            piece.starts_line = piece.gap.breaks or (after_sum and piece.kind == "|>")
            after_sum = piece.kind != "|>"
        else:
            piece.starts_line = piece.gap.has_comment
            after_sum = after_sum and piece.kind not in _LOOSER_THAN_RANGE and piece.kind != ".."


def _between(before: Piece, piece: Piece, tight: tuple[str, ...], airy: set[Piece]) -> str:
    if piece.kind == "label":
        return "  "
    if piece in airy or before in airy or (piece.kind == "." and before.kind == "NUMBER"):
        return " "
    if isinstance(piece, Bracket) and _last_kind([before]) in OPERAND_ENDS:
        return ""
    joined = (".", "..", "**", *tight)
    return "" if piece.kind in (",", ":", *joined) or before.kind in ("sign", *joined) else " "


def _airy_ranges(pieces: list[Piece]) -> set[Piece]:
    """The `..` that need spaces: `0..h + 2` would read as `(0..h) + 2`, and `0...5` not at all."""
    airy: set[Piece] = set()
    dots, arithmetic = None, False
    for index, piece in enumerate(pieces):
        if piece.kind in _LOOSER_THAN_RANGE:
            dots, arithmetic = None, False
        elif piece.kind == "..":
            dots = piece
            arithmetic = arithmetic or pieces[index - 1].text.endswith(".") or pieces[index + 1].text.startswith(".")
        arithmetic = arithmetic or piece.kind in _ARITHMETIC
        if dots and arithmetic:
            airy.add(dots)
    return airy
