"""Words and sentences for a language that has no tools."""

from itertools import pairwise

import regex

from ubiu_proj.base.errors import UbiuError
from ubiu_proj.parsing.paragraphs import pieces
from ubiu_proj.text.document import Document

# Scripts without spaces get a word a character.
_TOKEN = regex.compile(r"[\p{Han}\p{Hiragana}]|\d+(?:[.,:]\d+)+|\w+(?:-\w+)*(?:['’](?=\w))?|\.{2,}|(?!\s)\X")
_SENTENCE = regex.compile(r"""(?s)\S.*?(?:[。！？]+|(?<!\b\p{Lu}\p{Ll}?)[.!?…।؟]+["”»')]*(?=\s+[^\s\p{Ll}])|\Z)""")


def tokens(text: str) -> list[str]:
    return _TOKEN.findall(text)


def tokenised(text: str, name: str, source: str, by_line: bool) -> Document:
    """With `by_line` each line is a sentence, as it must be to pair with a given translation."""
    document = Document(name, source, "text", has_heads=False)
    if by_line:
        sentences = text.splitlines()
    else:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
        sentences = [one for piece in pieces(text) for one in _SENTENCE.findall(text[piece.start : piece.end])]
    for sentence in sentences:
        if found := list(_TOKEN.finditer(sentence)):
            start = document.add_sentence([token[0] for token in found], line=1).start
            for node, (token, following) in enumerate(pairwise(found), start):
                if token.end() == following.start():
                    document.add_misc(node, "SpaceAfter=No")
    if not len(document):
        raise UbiuError(f"{source}: there are no words to project onto")
    return document
