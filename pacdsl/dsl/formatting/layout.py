"""Lays pieces out in lines."""

from itertools import pairwise

from pacdsl.dsl.formatting.pieces import Bracket, Gap, Piece, flat, is_tall
from pacdsl.dsl.parsing.lines import CHAIN_OPERATORS

WIDTH = 120
INDENT = 2


class Page:
    """The lines written so far. `indent` is that of a statement's or an item's first line."""

    def __init__(self) -> None:
        self.lines = [""]

    def new_line(self, gap: Gap, indent: int, *, first: bool = False, closing: bool = False) -> None:
        """No blank line is kept `first` in a block, or before its `closing` bracket, which comments are inside."""
        if gap.beside:
            self.lines[-1] += "  " + gap.beside
        rows = [row for before, row in pairwise(("" if first else "#", *gap.above)) if row or before]
        if closing and rows and not rows[-1]:
            rows.pop()
        self.lines += [row and " " * (indent + INDENT * closing) + row for row in rows]
        self.lines.append(" " * indent)

    def statement(self, pieces: list[Piece], indent: int) -> None:
        """Outside brackets, a line may break only after most operators, and before those of a chain."""
        levels = [_after(pieces, kind) for kind in (",", "else", "or", "and")]
        self._split(pieces, levels, indent, indent + INDENT, 0)

    def _item(self, pieces: list[Piece], indent: int, tail: int) -> None:
        levels = [{piece for piece in pieces if piece.kind in kinds} for kinds in (("if", "else"), ("or",), ("and",))]
        self._split(pieces, levels, indent, indent + INDENT, tail)

    def _split(self, pieces: list[Piece], levels: list[set[Piece]], indent: int, hanging: int, tail: int) -> None:
        """Breaks at the loosest of `levels` if need be. `tail` is the width of what follows on the last line."""
        if not levels:
            self._chain(pieces, indent, hanging, tail)
            return
        in_lines = any(piece.starts_line and piece.kind in CHAIN_OPERATORS for piece in pieces[1:])
        runs = _runs(pieces, levels[0]) if in_lines or not self._fits(pieces, tail) else [pieces]
        for run in runs:
            if run is not runs[0]:
                self.new_line(run[0].gap, indent := hanging)
            deeper = indent + INDENT if len(runs) > 1 else hanging
            self._split(run, levels[1:], indent, deeper, tail if run is runs[-1] else 0)

    def _chain(self, pieces: list[Piece], indent: int, hanging: int, tail: int) -> None:
        """The author's lines stay. One that is too long gets a line for each of its operators."""
        for line in _runs(pieces, {piece for piece in pieces if piece.starts_line}):
            if line[0] is not pieces[0]:
                self.new_line(line[0].gap, indent := hanging)
            fits = self._fits(line, tail if line[-1] is pieces[-1] else 0)
            for run in [line] if fits else _runs(line, {piece for piece in line if piece.kind in CHAIN_OPERATORS}):
                if run[0] is not line[0]:
                    self.new_line(Gap(), indent := hanging)
                self._words(run, indent, tail if run[-1] is pieces[-1] else 0)

    def _words(self, pieces: list[Piece], indent: int, tail: int) -> None:
        # The width from each piece's end to the next place where a line could break.
        widths = [tail]
        for piece in reversed(pieces[1:]):
            if isinstance(piece, Bracket) and piece.items:
                widths.append(len(piece.space) + 1)
            else:
                widths.append(widths[-1] + (piece.kind != "label") * len(piece.space + piece.text))
        for piece, rest in zip(pieces, reversed(widths), strict=True):
            if piece is not pieces[0]:
                self.lines[-1] += piece.space
            if isinstance(piece, Bracket) and (piece.is_open or (piece.items and not self._fits([piece], rest))):
                if not self._hug(piece, indent):
                    self._open(piece, indent)
            else:
                self.lines[-1] += piece.text

    def _open(self, bracket: Bracket, indent: int) -> None:
        inner = indent + INDENT
        self.lines[-1] += bracket.opener
        rows = [row for item in bracket.items for row in _clauses(item)] if bracket.is_loop else bracket.items
        for index, row in enumerate(rows):
            comma = "," * (bracket.takes_comma or (not bracket.is_loop and row is not rows[-1]))
            shares = bracket.is_list and not bracket.is_loop and index > 0 and not row[0].gap.breaks
            if shares and _is_plain(rows[index - 1]) and _is_plain(row) and self._fits(row, 2):
                self.lines[-1] += " " + flat(row) + comma
                continue
            self.new_line(row[0].gap, inner, first=index == 0)
            self._item(row, inner, len(comma))
            self.lines[-1] += comma
        self.new_line(bracket.end_gap, indent, first=not rows, closing=True)
        self.lines[-1] += bracket.closer

    def _hug(self, call: Bracket, indent: int) -> bool:
        """Keeps a call's other arguments on the lines of its one long list: `polygon([` ... `], round=2)`."""
        if not call.is_call or call.end_gap.has_comment or call.items[0][0].gap.breaks:
            return False
        long = [item for item in call.items if is_tall(item) or indent + INDENT + len(flat(item)) >= WIDTH]
        if len(long) != 1 or any(piece.gap.has_comment for item in call.items for piece in item):
            return False
        *label, listing = long[0]
        if not (isinstance(listing, Bracket) and listing.is_list and [p.kind for p in label] in ([], ["NAME", "="])):
            return False
        index = call.items.index(long[0])
        before = "(" + "".join(flat(item) + ", " for item in call.items[:index]) + "".join(p.text for p in label)
        after = "".join(", " + flat(item) for item in call.items[index + 1 :]) + ")"
        if len(self.lines[-1] + before) >= WIDTH or indent + len(after) > WIDTH // 2:
            return False
        self.lines[-1] += before
        self._open(listing, indent)
        self.lines[-1] += after
        return True

    def _fits(self, pieces: list[Piece], tail: int) -> bool:
        """A label can't move to another line, so nothing is broken for its sake."""
        width = sum(len(piece.space) + len(piece.text) for piece in pieces if piece.kind != "label")
        return len(self.lines[-1]) + width - len(pieces[0].space) + tail <= WIDTH


def _runs(pieces: list[Piece], starts: set[Piece]) -> list[list[Piece]]:
    cuts = [index for index, piece in enumerate(pieces) if index and piece in starts]
    return [pieces[start:end] for start, end in pairwise([0, *cuts, len(pieces)])]


def _after(pieces: list[Piece], kind: str) -> set[Piece]:
    return {piece for before, piece in pairwise(pieces) if before.kind == kind}


def _clauses(loop: list[Piece]) -> list[list[Piece]]:
    first = next(index for index, piece in enumerate(loop) if piece.kind == "for")
    return _runs(loop, {piece for piece in loop[first:] if piece.kind in ("for", "if")})


def _is_plain(item: list[Piece]) -> bool:
    """A short number, name or point, of which several may share a line."""
    calls = any(isinstance(piece, Bracket) and piece.is_call for piece in item)
    return not calls and not is_tall(item) and len(flat(item)) <= WIDTH // 3
