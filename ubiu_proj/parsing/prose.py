"""A piece of text as the parser reads it, and the way back to the original's offsets."""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any

import regex

from ubiu_proj.language.module import Language
from ubiu_proj.parsing.annotating import Parse
from ubiu_proj.parsing.fillers import CODE, GONE, TAIL
from ubiu_proj.parsing.paragraphs import Piece
from ubiu_proj.text.passage import EMPTY

_GAP = re.compile(rf"[\s{GONE}{TAIL}]{{2,}}|[{GONE}{TAIL}]")
# spaCy's tokeniser takes quadratic time in a word's length.
_LONGEST_WORD = 100
_OVERLONG = re.compile(rf"\S{{{_LONGEST_WORD}}}(?=\S)")
# spaCy leaves these in one token: "else”--but", "no.—Come".
_DASH = re.compile(r"(?<=[^\w\s-])(?:--+|—+)|(?<!-)(?:--+|—+)(?=[^\w\s-])")
_APOSTROPHE = re.compile(r"’(?=[^\W\d_])")
# A word that is broken at a line end loses its hyphen, unless a new name begins there, as in "Anglo-Saxon".
_BROKEN_WORD = regex.compile(r"(?<=\p{Ll})[-‐] *\n *(?=\p{Ll})|(?<=\p{Lu})[-‐] *\n *(?=\p{Ll}|\p{Lu}{2})")
_BROKEN_COMPOUND = regex.compile(r"(?<=\w[-‐]) *\n *(?=\w)")
_WORD = regex.compile(r"(?<=(?<stop>[.!?]\W{0,3} |^\W{0,3}))?(?<![\p{L}'])\p{L}[\p{L}']*")
_FEWEST_WORDS_IN_CAPITALS = 4
_ABBREVIATION = regex.compile(r"(?<![\w.])(?<short>(?:\p{L}{1,4}\.){1,3})(?:$| (?=(?<next>\p{Lu}\p{Ll}*)[ ,']))")


class Prose:
    """White space and markup never reach the parser, so that they cannot change the result."""

    def __init__(self, masked: str, piece: Piece, language: Language) -> None:
        self.masked, self.piece = masked, piece
        #: For each character of `text`, its place in the original.
        self.text, self.places = _visible(_unbroken(masked[piece.start : piece.end]), piece.start)
        #: Where a space was put in to part two words.
        self.parted: set[int] = set()
        self.sentence_starts: list[int] = []
        if "’" in self.text:
            self.text = _APOSTROPHE.sub("'", self.text)
        self.is_recased = is_in_capitals(self.text)
        if self.is_recased:
            self.text = _recased(self.text, language)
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
                if is_letter and before.islower():
                    yield start + 1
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
        has_tail = TAIL in self.masked[self.piece.start : self.piece.end]
        if "’" in written or CODE in self.text or has_tail or self.is_recased:
            for word, (start, end) in enumerate(offsets):
                while self.masked[end : end + 1] == TAIL:
                    end += 1
                offsets[word], form = (start, end), original[start:end]
                if CODE in parse.form[word] and form != parse.form[word]:
                    parse.set_name(word, " ".join(form.split()))
                elif form.replace("’", "'").lower() == parse.form[word].lower():
                    parse.form[word] = form
        return offsets


def _unbroken(masked: str) -> str:
    if "\n" in masked and ("-" in masked or "‐" in masked):
        for pattern in (_BROKEN_WORD, _BROKEN_COMPOUND):
            masked = pattern.sub(lambda found: GONE * len(found[0]), masked)
    return masked


def is_in_capitals(text: str) -> bool:
    """Whether these are sentences in capitals, which parsers take for names. A title has no full stop."""
    if not text.isupper() or not any(stop in text for stop in ".!?") or len(text.split()) < _FEWEST_WORDS_IN_CAPITALS:
        return False
    return 2 * sum(map(str.isupper, text)) > sum(map(str.isalpha, text))  # not an acronym in a script without case


def _recased(text: str, language: Language) -> str:
    """In lower case, but for the first letter of a sentence, a first name or a title."""
    is_name, is_title = map(language.lists.union, ("@first_name", "@short_title"))

    def recased(found: "regex.Match[str]") -> str:
        word = found[0].lower()
        if found[0] == CODE or len(word) != len(found[0]):
            return found[0]
        is_capitalised = found["stop"] is not None or is_name(word.partition("'")[0]) or is_title(f"{word}.")
        return found[0][0] + word[1:] if is_capitalised else word

    return _WORD.sub(recased, text)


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
