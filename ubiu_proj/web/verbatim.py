"""Giving a user's file its own lines back wherever no edit has reached them.

The writer has one way to order MISC, brackets and their fields, and a file may have another.
"""

import re
from dataclasses import replace

from ubiu_proj.formats import conllu
from ubiu_proj.formats.raw import RawDocument

_BRACKETS = re.compile(r"[()\[]")


def _word_lines(lines: list[str]) -> dict[int, int]:
    """The places of the lines that are no comments, each with the number of its sentence."""
    places, sentence = {}, 0
    for place, line in enumerate(lines):
        if line.strip() and not line.startswith("#"):
            sentence += place - 1 not in places
            places[place] = sentence
    return places


class Verbatim:
    def __init__(self, raw: RawDocument) -> None:
        #: By a sentence's number and a line as the writer gives it: the line as it was read.
        self._as_read: dict[tuple[int, str], str] = {}
        if raw.format != "conllu" or "coref_chains=" in raw.text:  # Stanza's notation cannot be mixed with CorefUD's
            return
        read, written = raw.text.split("\n"), conllu.write(conllu.parse(replace(raw, use="editing")), 1).split("\n")
        for place, (twin, sentence) in zip(_word_lines(read), _word_lines(written).items(), strict=True):
            # Where the writer drops a bracket, as of a mention that is listed twice, both of its ends must go.
            theirs, ours = read[place], written[twin]
            if theirs != ours and sorted(_BRACKETS.findall(theirs)) == sorted(_BRACKETS.findall(ours)):
                self._as_read[sentence, ours] = theirs

    def restored(self, written: str) -> str:
        if not self._as_read:
            return written
        lines = written.split("\n")
        for place, sentence in _word_lines(lines).items():
            lines[place] = self._as_read.get((sentence, lines[place]), lines[place])
        return "\n".join(lines)
