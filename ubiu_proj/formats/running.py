"""Between a document's words and running text, for the annotation tools, which hold one text a file."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from ubiu_proj.base.errors import UsageError
from ubiu_proj.text.document import Document

#: A start and an exclusive end, in code points.
Range = tuple[int, int]


@dataclass
class AsRead:
    """A file's text, which is written back while its chains stay, and what UBIU has not read of it."""

    text: str
    unread: list[str]


def add_sentence(document: Document, text: str, words: Sequence[Range], comments: list[str], line: int) -> None:
    sentence = document.add_sentence([" ".join(text[start:end].split()) or "_" for start, end in words], comments, line)
    for node, ((_, end), (start, _)) in enumerate(pairwise(words), sentence.start):
        if start == end:
            document.add_misc(node, "SpaceAfter=No")


def running_words(document: Document) -> tuple[str, dict[int, Range]]:
    """The text, with a blank line between paragraphs, and the range of each overt node.

    A contraction such as *del*, whose words are not parts of it, is spelt out: a mention may hold only one of them.
    """
    parts, ranges, length = list[str](), dict[int, Range](), 0
    for sentence in document.sentences:
        gap = "" if not ranges else " " if sentence.comment("newpar") is None else "\n\n"
        for token in document.tokens(sentence):
            forms = [" ".join(document.form[node].split()) or "_" for node in token.nodes]
            for node, form in zip(token.nodes, forms, strict=True):
                start, length = length + len(gap), length + len(gap) + len(form)
                ranges[node] = start, length
                parts += (gap, form)
                gap = " " * ("".join(forms) != token.form)
            gap = " " * token.space_after
    return "".join(parts), ranges


def require_first(number: int, format: str) -> None:
    if number > 1:
        raise UsageError(
            f"a {format} file holds one document; write CoNLL-U, and then run: "
            f"ubiu convert FILE --to {format} -o FOLDER/"
        )
