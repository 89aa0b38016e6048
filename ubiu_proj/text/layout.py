"""A document as its source had it, cut into the pieces that a reader can point at."""

import re
from dataclasses import dataclass, replace
from itertools import groupby, pairwise

from ubiu_proj.text.document import Document
from ubiu_proj.text.passage import EMPTY, attribute
from ubiu_proj.text.surface import running_text

#: Universal Dependencies' escapes in SpacesAfter and SpacesBefore.
_ESCAPES = {" ": r"\s", "\t": r"\t", "\r": r"\r", "\n": r"\n", "|": r"\p", "\\": "\\\\"}
_UNESCAPES = {escape: character for character, escape in _ESCAPES.items()}


@dataclass
class Piece:
    """A word, a zero, or a contraction such as *del* whose words cannot be told apart."""

    start: int
    end: int
    nodes: list[int]


class Layout:
    def __init__(self, document: Document) -> None:
        self.document = document
        text, offsets = running_text(document)
        self.text, self.pieces = text, _pieces(document, offsets)
        self.piece_of = [number for number, piece in enumerate(self.pieces) for _ in piece.nodes]
        if document.text is None:
            self._restore_spacing()

    def _restore_spacing(self) -> None:
        """Sentences run on within marked paragraphs, and recorded white space comes back."""
        document, gaps = self.document, self.gaps()
        recorded = any("SpacesAfter=" in misc for misc in document.misc)
        run_on = recorded or any(sentence.comment("newpar") is not None for sentence in document.sentences)
        gaps = [gap.replace("\n", " ") for gap in gaps] if run_on else gaps
        for before, sentence in pairwise(document.sentences):
            if sentence.comment("newpar") is not None:
                gaps[self.piece_of[sentence.start]] = "\n\n"
            elif sentence.comment("speaker") != before.comment("speaker"):
                gaps[self.piece_of[sentence.start]] = "\n"
        for node, misc in enumerate(document.misc):
            for side, name in enumerate(("SpacesBefore", "SpacesAfter")):
                if name in misc:
                    gaps[self.piece_of[node] + side] = _unescaped(attribute(misc, name))
        parts, length = [], 0
        for gap, piece in zip(gaps, self.pieces, strict=False):
            parts += [gap, word := self.text[piece.start : piece.end]]
            piece.start = length + len(gap)
            length = piece.end = piece.start + len(word)
        self.text = "".join([*parts, gaps[-1]])

    def gaps(self) -> list[str]:
        """What stands before each piece, and after the last."""
        ends, starts = [0, *(p.end for p in self.pieces)], [*(p.start for p in self.pieces), len(self.text)]
        return [self.text[end:start] for end, start in zip(ends, starts, strict=True)]

    def span(self, nodes: tuple[int, ...]) -> tuple[int, int]:
        return self.piece_of[nodes[0]], self.piece_of[nodes[-1]]

    def runs(self, nodes: tuple[int, ...]) -> list[tuple[int, int]]:
        """The first and last piece of each part of a discontinuous mention."""
        parts = groupby(enumerate(nodes), lambda numbered: numbered[1] - numbered[0])
        return [self.span(tuple(node for _, node in part)) for _, part in parts]

    def nodes(self, first: int, last: int) -> tuple[int, ...]:
        """A phrase that opens with a contraction begins at its last word: *del rey* is *el rey*."""
        return tuple(range(self.pieces[first].nodes[0 if first == last else -1], self.pieces[last].nodes[-1] + 1))

    def words(self, first: int, last: int) -> str:
        """From node to node, as written but on one line."""
        start, end = self.pieces[self.piece_of[first]].start, self.pieces[self.piece_of[last]].end
        return " ".join(self.text[start:end].split()) or "∅"


def _pieces(document: Document, offsets: list[tuple[int, int]]) -> list[Piece]:
    joined: list[Piece] = []
    for node, (start, end) in enumerate(offsets):
        if joined and start < joined[-1].end:
            joined[-1].end = max(end, joined[-1].end)
            joined[-1].nodes.append(node)
        else:
            joined.append(Piece(start, end, [node]))
    pieces = []
    for piece in joined:
        lengths = [0 if document.is_zero(node) else len(document.form[node]) for node in piece.nodes]
        if len(lengths) == 1 or sum(lengths) != piece.end - piece.start:
            pieces.append(piece)
            continue
        for node, length in zip(piece.nodes, lengths, strict=True):  # *dándole* differs from its words by an accent
            pieces.append(Piece(piece.start, piece.start + length, [node]))
            piece.start += length
    return pieces


def with_spacing(document: Document) -> Document:
    """A copy of a plain text's document that keeps its line breaks when it is written as CoNLL-U."""
    layout, copy = Layout(document), replace(document, misc=list(document.misc))
    for number, gap in enumerate(layout.gaps()):
        node = layout.pieces[number - 1].nodes[-1] if number else 0
        name = "SpacesAfter" if number else "SpacesBefore"
        if gap not in ("", " ") and name not in copy.misc[node]:
            kept = [item for item in copy.misc[node].split("|") if item != EMPTY]
            copy.misc[node] = "|".join([*kept, f"{name}={_escaped(gap)}"])
    return copy


def _escaped(gap: str) -> str:
    return re.sub(r"[\s|\\\x00-\x1f]", lambda found: _ESCAPES.get(found[0], f"\\u{ord(found[0]):04X}"), gap)


def _unescaped(value: str) -> str:
    escape = r"\\[strnp\\]|\\u(?![dD][89a-fA-F])([0-9a-fA-F]{4})"
    return re.sub(escape, lambda found: chr(int(found[1], 16)) if found[1] else _UNESCAPES[found[0]], value)
