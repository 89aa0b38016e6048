"""SACR's format: running text in which `{Ann:head="0" her}` is a mention of the chain Ann.

A blank line ends a paragraph, `\\n` is a line break, and a line that starts with `#` is a comment. Nothing can be
escaped. `head` counts, from 0, the pieces that SACR makes clickable, which `#TOKENIZATION-TYPE` chooses. The file
marks neither words nor sentences, so they are split here by rules that know no language.
"""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from ubiu_proj.base.files import document_name
from ubiu_proj.formats.losses import report_mentions
from ubiu_proj.formats.raw import RawDocument
from ubiu_proj.formats.running import AsRead, Range, add_sentence, require_first, running_words
from ubiu_proj.formats.spans import word_ranges
from ubiu_proj.text.document import MAX_NESTING, Document, Entity, Mention, sort_entities

_PROPERTY = re.compile(r'([-\w]+)=(?:"([^"]*)"|([-\w]+))')
_MARK = re.compile(rf"\{{(?P<chain>[-\w]+)(?P<properties>:(?:{_PROPERTY.pattern}(?:,|(?=\s)))*)?\s|[{{}}]|\\n")
_LETTERS = "[a-zß-öø-ÿœα-ω]"
_WORDS = rf"°[CF]?|[%‰]|{_LETTERS}+'?|[-+±]?[.,]?[0-9]+"
_PIECES = {"1": _WORDS, "2": rf"{_WORDS}|[.,;:!?()\[\]]|-+", "3": "."}
_TYPE = re.compile(r"^#TOKENIZATION-TYPE\s*:\s*([123])", re.MULTILINE)
#: How comments that stand in the text are kept, and those that say nothing about it.
_COMMENT, _SETTINGS = "# sacr = ", ("#COLOR", "#DEFAULTCOLOR", "#TOKENIZATION-TYPE")
#: Over `_shape`: a word, which takes the apostrophe before a vowel (*l'eau*) and else leaves it to the next (*Ann's*).
_WORD = re.compile(r"(?:(?<=[av])')?[av0]+(?:(?:-|(?<=0)[.,](?=0))[av0]+)*(?:'(?=v|\Z))?|\.+|-+|\S")
_SENTENCE_END = re.compile(r"[.!?…。！？।؟]+")
_RESERVED = re.compile(r"[{}]|\\(?=n)|^[#*]", re.MULTILINE)
_TO_WIDE = ord("＃") - ord("#")


class _Marked(NamedTuple):
    start: int
    end: int
    chain: str
    properties: dict[str, str]


def is_sacr(text: str) -> bool:
    """SACR saves under the name of the plain text. It adds a last line, which a file made by hand may lack."""
    return bool(_TYPE.search(text) or re.search(r'(?<!\S)\{[-\w]+:head="\d*"[, ]', text[:5000]))


def parse(raw: RawDocument) -> Document:
    document, chains = Document(document_name(raw.source), raw.source, "sacr"), dict[str, Entity]()
    pieces = re.compile(_PIECES[type_[1] if (type_ := _TYPE.search(raw.text)) else "1"], re.IGNORECASE)
    comments, names, heads = list[str](), set[str](), 0
    for line, paragraph in _paragraphs(raw.text):
        if re.match(r"#|\*+$", paragraph):
            if not paragraph.startswith(_SETTINGS):
                comments.append(_COMMENT + paragraph)
            if given := re.match(r"#text_?id\s*:\s*(.+)", paragraph):
                document.name = given[1]
            continue
        (text, marks), first = _unmarked(raw, line, paragraph), len(document)
        words = _words(text, {place for mark in marks for place in mark[:2]})
        starts = [start for start, _ in words]
        spans = [range(bisect_left(starts, mark.start), bisect_left(starts, mark.end)) for mark in marks]
        for start, end in pairwise(_sentence_starts(text, words, spans)):
            raw.check_length(end - start, line)
            add_sentence(document, text, words[start:end], ["# newpar", *comments] if not start else [], line)
            comments = []
        for mark, span in (pair for pair in zip(marks, spans, strict=True) if pair[1]):
            nodes = tuple(first + word for word in span)
            clickable = {str(n): piece.start() for n, piece in enumerate(pieces.finditer(text, mark.start, mark.end))}
            place = clickable.get(mark.properties.get("head", ""))
            head = document.head_of(nodes) if place is None else max(nodes[0], first + bisect_right(starts, place) - 1)
            heads += place is not None
            entity = chains.setdefault(mark.chain, Entity([], mark.chain, mark.properties.get("etype", "")))
            entity.mentions.append(Mention(nodes, head))
            names.update(mark.properties)
    if not document.sentences:
        raise raw.error(1, "there is no text; give a file that SACR has saved")
    document.entities, document.has_heads = sort_entities(chains.values()), heads > 0
    document.original = AsRead(raw.text, [f"the property {name}" for name in sorted(names - {"head", "etype"})])
    return document


def _paragraphs(text: str) -> Iterator[tuple[int, str]]:
    """Each on one line, with the number of its first. A comment is a paragraph."""
    held: list[str] = []
    lines = [*map(str.strip, text.split("\n")), ""]
    for number, line in enumerate(lines, 1):
        if held and (not line or line.startswith("#") or held[0].startswith("#")):
            yield number - len(held), " ".join(held)
            held = []
        held += filter(None, [line])


def _unmarked(raw: RawDocument, line: int, paragraph: str) -> tuple[str, list[_Marked]]:
    parts, marks, unclosed = list[str](), list[_Marked](), list[_Marked]()
    length = reached = 0
    for found in _MARK.finditer(paragraph):
        parts.append(paragraph[reached : found.start()] + " " * (found[0] == "\\n"))
        length, reached = length + len(parts[-1]), found.end()
        if found["chain"]:
            properties = {name: quoted or bare for name, quoted, bare in _PROPERTY.findall(found["properties"] or "")}
            unclosed.append(_Marked(length, length, found["chain"], properties))
        elif found[0] == "}" and unclosed:
            marks.append(unclosed.pop()._replace(end=length))
        elif found[0] != "\\n":
            excerpt = paragraph[found.start() :][:30]
            raise raw.error(
                line, f"the brace in '{excerpt}' belongs to no mention; write {{chain words}}, or remove it"
            )
        if len(unclosed) > MAX_NESTING:
            raise raw.error(line, f"more than {MAX_NESTING} mentions are open here; close the earlier ones")
    if unclosed:
        raise raw.error(line, f"a mention of {unclosed[-1].chain} is not closed in this paragraph; add }}")
    return "".join([*parts, paragraph[reached:]]), marks


def _shape(character: str) -> str:
    """`v` for a vowel or h, `a` for another letter or an accent, and `0` for a digit. An ideograph is a word."""
    if unicodedata.category(character)[0] in "LM" and unicodedata.east_asian_width(character) != "W":
        return "v" if unicodedata.normalize("NFD", character.lower())[0] in "aeiouyhœ" else "a"
    if "HANGUL" in unicodedata.name(character, ""):
        return "a"
    return "0" if character.isdigit() else character.replace("’", "'")


def _words(text: str, cuts: set[int]) -> list[Range]:
    shape = text.translate({ord(character): _shape(character) for character in set(text)})
    stretches = pairwise(sorted({0, *cuts, len(text)}))
    return [word.span() for start, end in stretches for word in _WORD.finditer(shape, start, end)]


def _sentence_starts(text: str, words: list[Range], mentions: list[range]) -> list[int]:
    """With the number of words last. No sentence ends inside a mention, or after an initial or a title such as *Mr*."""
    forms, inside = [text[start:end] for start, end in words], {word for span in mentions for word in span[1:]}
    starts, has_ended = [0], False
    for number, (before, form) in enumerate(pairwise(["", *forms])):
        closes = number and words[number - 1][1] == words[number][0] and not form[0].isalnum()
        if has_ended and not closes and form not in "»)":
            if number not in inside and not form[0].islower():
                starts.append(number)
            has_ended = False
        is_abbreviated = before.istitle() and before.isascii() and not re.search("[aeiouy]", before) and form == "."
        has_ended |= bool(_SENTENCE_END.fullmatch(form)) and not is_abbreviated
    return [*starts, len(words)] if words else []


def write(document: Document, number: int) -> str:
    require_first(number, "sacr")
    if document.format == "sacr" and isinstance(document.original, AsRead) and not document.has_new_chains:
        return document.original.text
    text, ranges = running_words(document)
    # Its wide twin stands in for each character that SACR would take for a mark.
    text, count = _RESERVED.subn(lambda found: chr(ord(found[0]) + _TO_WIDE), text)
    report_mentions(document, "wrote the wide form of", {"characters that SACR reserves": count})
    marks = _nested(document, text, ranges)
    # SACR can mark the words of other alphabets only character by character.
    texts = [text[mark.start : mark.end] for mark in marks]
    foreign = (re.search(rf"(?!{_LETTERS})[^\W\d]", t, re.I) or not re.search(_WORDS, t, re.I) for t in texts)
    type_ = "3" if any(foreign) else "1"
    pieces, inserted = re.compile(_PIECES[type_], re.IGNORECASE), defaultdict[int, str](str)
    for sentence in document.sentences:
        if comments := [c.removeprefix(_COMMENT) for c in sentence.comments if c.startswith(_COMMENT)]:
            inserted[ranges[document.overt_nodes(sentence)[0]][0]] = "\n\n".join([*comments, ""])
    for mark in marks:
        properties = dict(mark.properties)
        if "head" in properties:
            ends = [piece.end() for piece in pieces.finditer(text, mark.start, mark.end)]
            properties["head"] = str(min(bisect_right(ends, int(properties["head"])), len(ends) - 1))
        listed = ",".join(f'{name}="{value}"' for name, value in properties.items())
        inserted[mark.start] += f"{{{mark.chain}{':' * bool(listed)}{listed} "
        inserted[mark.end] = "}" + inserted[mark.end]
    body = "".join(inserted[start] + text[start:end] for start, end in pairwise([*sorted({0, *inserted}), len(text)]))
    name = "" if "#textid" in body else f"#textid:{' '.join(document.name.split())}\n\n"
    return f"{name}{body}\n\n#TOKENIZATION-TYPE:{type_}\n"


def _nested(document: Document, text: str, ranges: dict[int, Range]) -> list[_Marked]:
    """The mentions that braces can show, outer ones first. Each head is given by its place in the text."""
    marks = []
    for number, (entity, spans) in enumerate(word_ranges(document), 1):
        heads = {(m.words[0], m.words[-1]): m.head for m in entity.mentions if document.has_heads}
        type_ = {"etype": re.sub(r'["\s]', "_", entity.type)} if entity.type else {}
        for span in spans:
            head = {"head": str(ranges[heads[span]][0])} if span in heads else {}
            marks.append(_Marked(ranges[span[0]][0], ranges[span[1]][1], f"M{number}", type_ | head))
    kept, ends = [], list[int]()
    for mark in sorted(marks, key=lambda mark: (mark.start, -mark.end)):
        while ends and ends[-1] <= mark.start:
            ends.pop()
        if (not ends or mark.end <= ends[-1]) and "\n" not in text[mark.start : mark.end]:
            kept.append(mark)
            ends.append(mark.end)
    report_mentions(document, "left out", {"mentions that cross another, or a paragraph": len(marks) - len(kept)})
    return kept
