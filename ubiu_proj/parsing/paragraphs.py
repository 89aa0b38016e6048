"""A text's paragraphs and turns, in pieces that are short enough to parse."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise

from ubiu_proj.language.module import Language
from ubiu_proj.parsing.fillers import BREAK, GONE, TAIL
from ubiu_proj.parsing.speakers import Label, find_labels, with_colons, without_times

_LONGEST_PIECE = 5_000
_BLANK = f" \t\xa0\f{GONE}{TAIL}{BREAK}"
_FINISHED = re.compile(r"""[.!?…:。！？]["”“’'»«)\]]{0,3}$|["”»]$""")
_UNBROKEN = re.compile(f"[^{BREAK}]+")
_VISIBLE = re.compile(f"[^\\s{GONE}{TAIL}{BREAK}]")
#: Turns run on in a text where this share of the paragraphs begin one.
_TURN_SHARE = 1 / 4
#: A text is wrapped if this share of its lines stop in mid-sentence. It has blank lines if this share precede one.
_WRAPPED_SHARE, _BLANK_SHARE = 1 / 4, 1 / 40
#: A wrapped line ends a paragraph if, with the next word, it would fill less than this share of the width.
_FULL_LINE = 0.9
#: In characters: a word such as "of" or "with", after which no title ends; and a stop with its closing marks.
_SHORT_WORD, _LONGEST_ENDING = 4, 5


@dataclass(slots=True)
class Piece:
    start: int
    end: int
    begins_paragraph: bool = True
    speaker: str = ""
    #: True for the speaker's name at the head of a turn.
    is_label: bool = False

    def comments(self, first_word: int) -> list[str]:
        paragraph = ["# newpar"] if self.begins_paragraph and not first_word else []
        return [*paragraph, f"# speaker = {self.speaker}"] if self.speaker else paragraph


def pieces(masked: str, language: Language | None = None) -> Iterator[Piece]:
    """`masked` comes from `markup.mask`. Without a language, nobody is taken for a speaker."""
    if len(masked) <= _LONGEST_PIECE and not re.search(f"[\n:{BREAK}]", masked):
        return iter([Piece(0, len(masked))] if _VISIBLE.search(masked) else [])
    masked = with_colons(masked) if language else masked
    if ":" in masked:
        masked = without_times(masked, BREAK)
    starts = accumulate((len(line) + 1 for line in masked.split("\n")), initial=0)
    lines = [(start, following - 1) for start, following in pairwise(starts)]
    labels = find_labels(masked, lines, language) if language and ":" in masked else {}
    return (short for piece in _turns(masked, lines, labels) for short in _cut(masked, piece))


def _turns(masked: str, lines: list[tuple[int, int]], labels: dict[int, Label]) -> Iterator[Piece]:
    """A turn runs on over blank lines only in a text that consists of turns, and only up to a later one."""
    paragraphs = list(_paragraphs([masked[start:end].rstrip(_BLANK) for start, end in lines], labels))
    turns = [number for number, label in labels.items() if label.speaker]
    last_turn = max(turns) if turns and len(turns) >= _TURN_SHARE * len(paragraphs) else -1
    speaker, has_spoken, previous = "", True, -1
    for first, last in paragraphs:
        start, end, label = lines[first][0], lines[last][1], labels.get(first)
        if label and label.speaker:
            speaker, start, has_spoken = label.speaker, label.end, False
            yield Piece(*label.name, True, speaker, is_label=True)
        elif label or (has_spoken and first > previous + 1 and first > last_turn):
            speaker = ""
        for part in _UNBROKEN.finditer(masked, start, end):
            if _VISIBLE.search(part[0]):
                yield Piece(*part.span(), has_spoken, speaker)
                has_spoken = True
        previous = last


def _paragraphs(lines: list[str], labels: dict[int, Label]) -> Iterator[tuple[int, int]]:
    """The first and last line of each. A line end that merely wraps the text ends no paragraph."""
    inner = [(line, below.lstrip(_BLANK)) for line, below in pairwise(lines) if line and below]
    wrapped = [len(line) for line, below in inner if not _is_finished(line) and not below[0].isupper()]
    is_wrapped = len(wrapped) > _WRAPPED_SHARE * len(inner)
    width = sorted(wrapped)[len(wrapped) // 2] if is_wrapped else 0
    before_blanks = sum(bool(line) and not below for line, below in pairwise(lines[:-1]))
    has_blank_lines = before_blanks / len(lines) >= _BLANK_SHARE

    def ends_paragraph(line: str, below: str, is_first: bool) -> bool:
        following = below.lstrip(_BLANK)
        if following[0].islower():
            return False
        if not _is_finished(line):  # a title, or a line of a note
            last_word = line.rpartition(" ")[2]
            is_open = line[-1] in ",;-" or (last_word.islower() and len(last_word) <= _SHORT_WORD)
            return is_first and not is_wrapped and not is_open and 2 * len(line) < len(following)
        if not is_wrapped:
            return True
        is_indented = len(below) - len(following) > len(line) - len(line.lstrip(_BLANK))
        is_short = len(line) + len(following.partition(" ")[0]) < _FULL_LINE * width
        return not has_blank_lines and (is_indented or is_short)

    first = 0
    for number, (line, below) in enumerate(pairwise([*lines, ""])):
        if not line:
            first = number + 1
        elif not below or number + 1 in labels or ends_paragraph(line, below, number == first):
            yield first, number
            first = number + 1


def _is_finished(line: str) -> bool:
    return bool(_FINISHED.search(line[-_LONGEST_ENDING:]))


def _cut(masked: str, piece: Piece) -> Iterator[Piece]:
    """After a sentence, if possible."""
    while piece.end - piece.start > _LONGEST_PIECE:
        window = masked[piece.start : piece.start + _LONGEST_PIECE]
        stop = re.match(r"(?s).*[^\W\d_]{4}[.!?]\s", window) or re.match(r"(?s).*\s", window)
        cut = piece.start + (stop.end() if stop else _LONGEST_PIECE)
        is_blank = not _VISIBLE.search(masked, piece.start, cut)
        if not is_blank:
            yield replace(piece, end=cut)
        piece = replace(piece, start=cut, begins_paragraph=piece.begins_paragraph and is_blank)
    if _VISIBLE.search(masked, piece.start, piece.end):
        yield piece
