"""CorefUD's `Entity=` attribute.

`(e1-person-2` opens a mention of entity e1 whose head is its second word, and `e1)` closes it. The comment
`# global.Entity` names the fields. The parts of a discontinuous mention are labelled `e1[1/2]`, `e1[2/2]`.
"""

import re
from collections.abc import Iterator

from ubiu_proj.formats.brackets import BracketMatcher, bracket_cells
from ubiu_proj.formats.raw import RawDocument
from ubiu_proj.text.document import Document, Entity, Mention, sort_entities

FIELDS = "eid-etype-head-other"
LINK_ATTRIBUTES = ("Bridge=", "SplitAnte=", "Split=")
_BRACKET = re.compile(r"\(([^()]+)(\)?)|([^()]+)\)|(.)")
_PART = re.compile(r"(.+)\[(\d{1,6})/(\d{1,6})\]")


class EntityReader:
    """Collects one document's entities, cell by cell."""

    def __init__(self, raw: RawDocument, document: Document) -> None:
        self._raw, self._document = raw, document
        self._matcher = BracketMatcher(raw)
        self._entities: dict[str, Entity] = {}
        self._parts: dict[tuple[str, int], list[tuple[int, list[int]]]] = {}
        self._fields = FIELDS.split("-")
        self._guessed_heads = False

    def declare(self, fields: str) -> None:
        self._fields = ["eid" if name == "GRP" else name for name in fields.split("-")]

    def read(self, cell: str, node: int, line: int) -> None:
        for opener, closed, closer, stray in _BRACKET.findall(cell):
            if stray:
                raise self._raw.error(line, f"cannot read 'Entity={cell}'; write brackets such as (e1-person-1)")
            if opener:
                closer = self._label(opener)
                if closed:
                    self._add(closer, opener, [node], line)
                else:
                    self._matcher.open(closer, node, line, opener)
            else:
                closer = self._label(closer) if "-" in closer else closer
                first, opener = self._matcher.close(closer, line)
                self._add(closer, opener, list(range(first, node + 1)), line)

    def end_sentence(self) -> None:
        self._matcher.require_closed("sentence")
        for (label, _), pending in self._parts.items():
            for line, _words in pending:
                raise self._raw.error(line, f"a discontinuous mention of {label} lacks its next part; add it")
        self._parts.clear()

    def finish(self) -> None:
        self._document.entities = sort_entities(self._entities.values())
        self._document.has_heads = not self._guessed_heads or self._document.is_parsed

    def _label(self, opener: str) -> str:
        if self._fields[0] == "eid":
            return opener.partition("-")[0]
        return dict(zip(self._fields, opener.split("-"), strict=False)).get("eid", opener)

    def _add(self, label: str, opener: str, words: list[int], line: int) -> None:
        if label[-1:] == "]" and (part := _PART.fullmatch(label)):
            label, number, total = part[1], int(part[2]), int(part[3])
            if number > 1:
                if not self._parts.get((label, number - 1)):
                    raise self._raw.error(line, f"part {number} of a mention of {label} has no part before it")
                words = sorted({*self._parts[label, number - 1].pop()[1], *words})
            if number < total:
                self._parts.setdefault((label, number), []).append((line, words))
                return
        values = dict(zip(self._fields, opener.split("-", len(self._fields) - 1), strict=False))
        values.pop("eid", None)
        entity = self._entities.get(label)
        if entity is None:
            entity = self._entities[label] = Entity([], label, values.get("etype", ""))
        values.pop("etype", None)
        head = self._head(values.pop("head", ""), words, line)
        other = values.pop("other", "")
        if values:
            extras = (f"{name}:{_escape(value)}" for name, value in values.items() if value)
            other = ",".join(filter(None, [other, *extras]))
        entity.mentions.append(Mention(tuple(words), head, other))

    def _head(self, position: str, words: list[int], line: int) -> int:
        if not position:
            self._guessed_heads = True
            return self._document.head_of(words)
        if not (position.isdecimal() and len(position) < 7 and 1 <= int(position) <= len(words)):
            raise self._raw.error(
                line, f"the mention that ends here has the head '{position}'; give a number from 1 to {len(words)}"
            )
        return words[int(position) - 1]


def _escape(value: str) -> str:
    return value.replace("-", "%2D").replace(",", "%2C")


def entity_cells(document: Document, number: int) -> dict[int, str]:
    """The value of `Entity=` by node. New ids hold the document's `number`, since ids are unique in a file."""
    return bracket_cells(_spans(document, number), "")


def _labels(document: Document, number: int) -> list[str]:
    return [entity.id or f"d{number}.e{index}" for index, entity in enumerate(document.entities, 1)]


def split_antecedents(document: Document, number: int) -> dict[int, list[str]]:
    """The `SplitAnte=` attribute by node. It stands on the first word of a group's first mention."""
    label = dict(zip(map(id, document.entities), _labels(document, number), strict=True))
    links: dict[int, list[str]] = {}
    for group in document.entities:
        parts = [f"{label[id(part)]}<{label[id(group)]}" for part in group.parts if id(part) in label]
        if len(parts) > 1:
            links.setdefault(group.mentions[0].words[0], []).extend(parts)
    return {node: ["SplitAnte=" + ",".join(parts)] for node, parts in links.items()}


def _spans(document: Document, number: int) -> Iterator[tuple[int, int, str, str]]:
    for entity, label in zip(document.entities, _labels(document, number), strict=True):
        for mention in entity.mentions:
            words = mention.words
            head = words.index(mention.head) + 1 if document.has_heads else ""
            fields = f"-{entity.type}-{head}-{mention.other}".rstrip("-")
            if words[-1] - words[0] + 1 == len(words):
                yield words[0], words[-1], label + fields, label
                continue
            inside = set(words)
            firsts = [word for word in words if word - 1 not in inside]
            lasts = [word for word in words if word + 1 not in inside]
            for part, (first, last) in enumerate(zip(firsts, lasts, strict=True), 1):
                part_label = f"{label}[{part}/{len(firsts)}]"
                yield first, last, part_label + fields, part_label
