"""A passage as the encoder reads it: running text with a paragraph a line, and where each word stands in that."""

import re
from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from ubiu_proj.base.columns import Array
from ubiu_proj.language.module import Language
from ubiu_proj.parsing.markup import mask
from ubiu_proj.parsing.paragraphs import Piece, pieces
from ubiu_proj.parsing.prose import Prose
from ubiu_proj.text.passage import Passage, Sentence

_AFTER_LABEL = ":"


@dataclass
class Script:
    text: str
    #: (words, 2): the characters of each word that is no zero.
    words: Array


@dataclass
class Draft:
    """The script of a text whose words are yet to be found."""

    text: str
    parts: list[Prose]
    #: Where each part begins in `text`.
    starts: list[int]


def draft_of(text: str, language: Language) -> Draft:
    masked = mask(text)
    return _draft([Prose(masked, piece, language) for piece in pieces(masked, language)])


def draft_of_lines(text: str, language: Language) -> Draft:
    """Each line is a part, whatever it holds."""
    spans = (line.span() for line in re.finditer(".+", text))
    return _draft([Prose(text, Piece(start, end, begins_paragraph=not start), language) for start, end in spans])


def _draft(parts: list[Prose]) -> Draft:
    gaps = ["\n" if part.piece.begins_paragraph else " " for part in parts]
    written = [gap + part.text + _AFTER_LABEL * part.piece.is_label for gap, part in zip(gaps, parts, strict=True)]
    return Draft("".join(written)[1:], parts, list(accumulate(map(len, written), initial=0))[:-1])


def script_of(passage: Passage, language: Language) -> Script:
    """A passage that came from plain text is read from that text again, and so gets the vectors that it had."""
    if passage.text is None or passage.offsets is None:
        return _from_words(passage)
    draft = draft_of(passage.text, language)
    places = np.full(len(draft.text), -1)
    for part, start in zip(draft.parts, draft.starts, strict=True):
        places[start : start + len(part.text)] = part.places[: len(part.text)]
    known = np.flatnonzero(places >= 0)
    if not len(known):
        return _from_words(passage)
    offsets = np.array([passage.offsets[node] for node in passage.overt_nodes()], np.int64).reshape(-1, 2)
    first = np.searchsorted(places[known], offsets[:, 0]).clip(max=len(known) - 1)
    last = np.maximum(first, np.searchsorted(places[known], offsets[:, 1]) - 1)
    return Script(draft.text, np.stack([known[first], known[last] + 1], 1))


def _from_words(passage: Passage) -> Script:
    parts: list[str] = []
    ranges: list[tuple[int, int]] = []
    length, speaker, gap = 0, None, ""
    for sentence in passage.sentences:
        if parts and (sentence.comment("newpar") is not None or sentence.comment("speaker") != speaker):
            gap = "\n"
        speaker = sentence.comment("speaker")
        for token in passage.tokens(sentence):
            written = " ".join(token.form.split())
            start = length + len(gap)
            ranges += _within(written, [passage.form[node] for node in token.nodes], start)
            parts.append(gap + written)
            length, gap = start + len(written), " " * token.space_after
        if speaker and _is_label(passage, sentence, speaker):
            gap = f"{_AFTER_LABEL} "
    return Script("".join(parts), np.array(ranges, np.int64).reshape(-1, 2))


def _is_label(passage: Passage, sentence: Sentence, speaker: str) -> bool:
    return "".join(passage.form[sentence.start : sentence.end]) == "".join(speaker.split())


def _within(token: str, forms: list[str], start: int) -> list[tuple[int, int]]:
    """The words of a token. One that is not written out, as in *au* for *à le*, gets the first or the last letter."""
    if len(forms) == 1:
        return [(start, start + len(token))]
    ranges, done = [], 0
    for number, form in enumerate(forms):
        if (found := token.lower().find(form.lower(), done)) >= 0:
            done = min(len(token), found + len(form))
            ranges.append((start + min(found, done - 1), start + done))
        else:
            letter = start + (len(token) - 1 if number else 0)
            ranges.append((letter, letter + 1))
    return ranges
