"""A piece of text as the parser reads it, and the way back to the original's offsets."""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any

import regex

from ubiu_proj.language.module import Language
from ubiu_proj.parsing.annotating import Parse
from ubiu_proj.parsing.markup import CODE, GONE, TAIL
from ubiu_proj.parsing.paragraphs import Piece
from ubiu_proj.text.passage import EMPTY

_GAP = re.compile(rf"[\s{GONE}{TAIL}]{{2,}}|[{GONE}{TAIL}]")
# spaCy's tokeniser takes quadratic time in a word's length.
_LONGEST_WORD = 100
_OVERLONG = re.compile(rf"\S{{{_LONGEST_WORD}}}(?=\S)")
# spaCy leaves these in one token: "else”--but", "no.—Come".
_DASH = re.compile(r"(?<=[^\w\s-])(?:--+|—+)|(?<!-)(?:--+|—+)(?=[^\w\s-])")
_APOSTROPHE = re.compile(r"’(?=[^\W\d_])")
_ABBREVIATION = regex.compile(r"(?<![\w.])(?<short>(?:\p{L}{1,4}\.){1,3})(?:$| (?=(?<next>\p{Lu}\p{Ll}*)[ ,']))")


class Prose:
    """White space and markup never reach the parser, so that they cannot change the result."""

    def __init__(self, masked: str, piece: Piece, language: Language) -> None:
        self.masked, self.piece = masked, piece
        #: For each character of `text`, its place in the original.
        self.text, self.places = _visible(masked[piece.start : piece.end], piece.start)
        #: Where a space was put in to part two words.
        self.parted: set[int] = set()
        self.sentence_starts: list[int] = []
        if "’" in self.text:
            self.text = _APOSTROPHE.sub("'", self.text)
        cuts = [*self._stops(language), *(edge for found in _DASH.finditer(self.text) for edge in found.span())]
        if max(map(len, self.text.split())) > _LONGEST_WORD:
            cuts += (found.end() for found in _OVERLONG.finditer(self.text))
        if cuts:
            self._part(cuts)

    def _stops(self, language: Language) -> Iterable[int]:
        """Note the sentences that end in an abbreviation, and give the full stops that are no part of an initial."""
        is_opener, is_title, is_lettered = map(language.lists.union, ("@opener", "@short_title", "@lettered"))
        for found in _ABBREVIATION.finditer(self.text):
            short, start = found["short"], found.start()
            before = self.text[max(0, start - 20) : start].rstrip().rpartition(" ")[2]
            is_letter = len(short) == 2 and short.isupper()
            if not found["next"]:
                yield from [start + 1] * (is_letter and before.islower())
            elif (is_opener(found["next"].lower()) and not is_title(short.lower())) or (
                is_letter and is_lettered(before.lower())
            ):
                self.sentence_starts.append(self.places[found.end()])
                if is_letter and not before.endswith("."):
                    yield start + 1

    def _part(self, cuts: list[int]) -> None:
        cuts = sorted({cut for cut in cuts if 0 < cut < len(self.text) and " " not in self.text[cut - 1 : cut + 1]})
        spans = list(pairwise([0, *cuts, len(self.text)]))
        self.parted = {cut + number for number, cut in enumerate(cuts)}
        self.places = [place for start, end in spans for place in (*self.places[start:end], -1)]
        self.text = " ".join(self.text[start:end] for start, end in spans)

    def tokens(self, nlp: Any) -> Any:
        doc = nlp.make_doc(self.text)
        if starts := set(self.sentence_starts):
            for token in doc:
                if self.places[token.idx] in starts:
                    token.is_sent_start = True
        return doc

    def offsets(self, parse: Parse, original: str) -> list[tuple[int, int]]:
        """Each word's span in the original. This also undoes in `parse` what was done for the parser's sake."""
        places, ends = self.places, [start + size for start, size in zip(parse.starts, parse.lengths, strict=True)]
        offsets = [(places[start], places[end - 1] + 1) for start, end in zip(parse.starts, ends, strict=True)]
        for word, end in enumerate(ends if self.parted else ()):
            if end in self.parted:
                parse.misc[word] = f"{parse.misc[word]}|SpaceAfter=No".removeprefix(f"{EMPTY}|")
        if self.piece.is_label:
            parse.set_speaker()
        written = original[self.piece.start : self.piece.end]
        if "’" in written or CODE in self.text or TAIL in self.masked[self.piece.start : self.piece.end]:
            for word, (start, end) in enumerate(offsets):
                while self.masked[end : end + 1] == TAIL:
                    end += 1
                offsets[word], form = (start, end), original[start:end]
                if CODE in parse.form[word] and form != parse.form[word]:
                    parse.set_name(word, " ".join(form.split()))
                elif form.replace("’", "'") == parse.form[word]:
                    parse.form[word] = form
        return offsets


def _visible(masked: str, offset: int) -> tuple[str, Sequence[int]]:
    """The text with one space between words, and the place of each of its characters."""
    text = " ".join(masked.replace(GONE, "").replace(TAIL, "").split())
    if len(text) == len(masked.rstrip()):
        return text, range(offset, offset + len(text))
    places: list[int] = []
    done = len(masked) - len(masked.lstrip())
    for gap in _GAP.finditer(masked, done):
        has_space = bool(gap.start() > done or places) and bool(gap[0].strip(GONE + TAIL))
        places += range(offset + done, offset + gap.start() + has_space)
        done = gap.end()
    places += range(offset + done, offset + len(masked))
    return text, places
