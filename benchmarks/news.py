"""Short news texts in German and French, written and labelled by a language model.

In `news/`, a line is a document, and `[3 words]` is a mention of entity 3.
"""

import re

from common import HERE

from ubiu_proj.language.module import Language
from ubiu_proj.parsing.spacy_parser import parse_text
from ubiu_proj.text.document import Document, Entity, Mention, sort_entities


def read_news(language: Language) -> list[Document]:
    lines = (HERE / "news" / f"{language.code}.txt").read_text("utf-8").splitlines()
    return [_document(line, f"news{number}", language) for number, line in enumerate(lines, 1)]


def _document(marked: str, name: str, language: Language) -> Document:
    text, opened, spans = "", [], []
    for part in re.split(r"(\[\d+ |\])", marked):
        if part.startswith("["):
            opened.append((part, len(text)))
        elif part == "]":
            spans.append((*opened.pop(), len(text)))
        else:
            text += part
    document, chains = parse_text(text, name, language), {}
    for label, start, end in spans:
        words = tuple(node for node, (first, last) in enumerate(document.offsets) if first < end and start < last)
        chains.setdefault(label, []).append(Mention(words, document.head_of(words)))
    return document.with_entities(sort_entities(map(Entity, chains.values())))
