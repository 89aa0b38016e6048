"""CorefUD's `Entity=` attribute.

`(e1-person-2` opens a mention of entity e1 whose head is its second word, and `e1)` closes it. The comment
`# global.Entity` names the fields. The parts of a discontinuous mention are labelled `e1[1/2]`, `e1[2/2]`.
"""

import re
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from urllib.parse import quote

from ubiu_proj.base.errors import UbiuError
from ubiu_proj.formats.brackets import CROSSING, BracketMatcher, bracket_cells, crossing_spans
from ubiu_proj.formats.losses import report_mentions
from ubiu_proj.text.document import ENTITY_FIELDS, Document, Entity, Mention, mention_order, sort_entities

#: The fields that UBIU has a place of its own for. `GRP` is an id that holds in one document.
_MODELLED = ("eid", "etype", "head")
_SPLITS = ("SplitAnte=", "Split=")
LINK_ATTRIBUTES = ("Bridge=", *_SPLITS)
_BRACKET = re.compile(r"\(([^()]+)(\)?)|([^()]+)\)|(.)")
_PART = re.compile(r"(.+)\[(\d{1,6})/(\d{1,6})\]")
_STANZA = re.compile(r"(unit|start|middle|end)-(?:repr-)?id(\d+)")
_SPLIT_PAIR = re.compile(r"([^=,<]+)<([^,:]+)")


class EntityReader:
    """Collects one document's entities, cell by cell. `error` places a problem at a node.

    Unless it `keeps_fields`, those that CorefUD's standard lacks move into `other`, each under its name.
    """

    def __init__(self, document: Document, error: Callable[[int, str], UbiuError], keeps_fields: bool) -> None:
        self._document, self._error, self._keeps_fields = document, error, keeps_fields
        self._matcher = BracketMatcher(error)
        self._entities: dict[str, Entity] = {}
        self._unfinished: dict[tuple[str, int, int], list[tuple[int, ...]]] = {}
        self._guessed_heads = False
        self.declare(ENTITY_FIELDS)

    def declare(self, fields: str) -> None:
        self._fields, self._is_standard = _names(fields), fields == ENTITY_FIELDS
        if self._keeps_fields:
            self._document.entity_fields = fields

    def read(self, cell: str, node: int) -> None:
        for opener, closed, closer, stray in _BRACKET.findall(cell):
            if closed:
                self._add(opener, (node,))
            elif opener:
                self._matcher.open(self._label(opener), node, opener)
            elif stray:
                raise self._error(node, f"cannot read 'Entity={cell}'; write brackets such as (e1-person-1)")
            else:
                first, opener = self._matcher.close(self._label(closer) if "-" in closer else closer, node)
                self._add(opener, tuple(range(first, node + 1)))

    def read_stanza(self, cell: str, node: int) -> None:
        """Stanza's `coref_chains=start-repr-id0,unit-id2`. No mention both ends and starts on a word but a `unit`."""
        found = list(map(_STANZA.fullmatch, cell.split(",")))
        if not all(found):
            raise self._error(node, f"cannot read 'coref_chains={cell}'; write values such as start-id0 or unit-id1")
        for place, bracket in (("end", "{})"), ("start", "({}"), ("unit", "({})")):
            for match in (match for match in found if match and match[1] == place):
                self.read(bracket.format(f"e{match[2]}"), node)

    def end_sentence(self) -> None:
        self._matcher.require_closed("sentence")
        for (label, _, _), pending in self._unfinished.items():
            for words in pending:
                raise self._error(words[-1], f"a discontinuous mention of {label} lacks its next part; add it")
        self._unfinished.clear()

    def finish(self) -> None:
        for part, group in _split_pairs(self._document):
            if part in self._entities and group in self._entities:
                self._entities[group].parts.append(self._entities[part])
        self._document.entities = sort_entities(self._entities.values())
        self._document.has_heads = not self._guessed_heads or self._document.is_parsed

    def _label(self, opener: str) -> str:
        return opener.partition("-")[0] if self._fields[0] == "eid" else self._standard_fields(opener)[0]

    def _standard_fields(self, opener: str) -> list[str]:
        values = dict(zip(self._fields, opener.split("-", len(self._fields) - 1), strict=False))
        label, type_, head = (values.pop(name, "") for name in _MODELLED)
        if self._keeps_fields:
            return [label or opener, type_, head, "-".join(values.values())]
        other = values.pop("other", "")
        extras = (f"{name}:{value.replace('-', '%2D').replace(',', '%2C')}" for name, value in values.items() if value)
        return [label or opener, type_, head, ",".join(filter(None, [other, *extras]))]

    def _add(self, opener: str, words: tuple[int, ...]) -> None:
        fields = opener.split("-", 3) if self._is_standard else self._standard_fields(opener)
        while len(fields) < 4:
            fields.append("")
        label, type_, position, other = fields
        if label[-1:] == "]" and (part := _PART.fullmatch(label)):
            label, number, total = part[1], int(part[2]), int(part[3])
            if number > 1:
                if not self._unfinished.get((label, number - 1, total)):
                    raise self._error(words[-1], f"part {number} of a mention of {label} has no part before it")
                words = tuple(sorted({*self._unfinished[label, number - 1, total].pop(), *words}))
            if number < total:
                self._unfinished.setdefault((label, number, total), []).append(words)
                return
        mention = Mention(words, words[0] if position == "1" else self._head(position, words), other)
        if label in self._entities:
            self._entities[label].mentions.append(mention)
        else:
            self._entities[label] = Entity([mention], label, type_)

    def _head(self, position: str, words: tuple[int, ...]) -> int:
        if not position:
            self._guessed_heads = True
            return self._document.head_of(words)
        if not (position.isdecimal() and len(position) < 7 and 1 <= (place := int(position)) <= len(words)):
            raise self._error(
                words[-1],
                f"the mention that ends here has the head '{position}'; give a number from 1 to {len(words)}",
            )
        return words[place - 1]


def _names(fields: str) -> list[str]:
    return ["eid" if name == "GRP" else name for name in fields.split("-")]


def unmodelled_fields(fields: str, other: str) -> dict[str, str]:
    """The values that a mention's `other` holds, by the names of their fields."""
    names = [name for name in _names(fields) if name not in _MODELLED]
    return dict(zip(names, other.split("-", len(names) - 1), strict=False))


def declared_fields(document: Document) -> str:
    """A file that has no field for a type or a head gets one when it needs it."""
    fields = document.entity_fields
    if "etype" not in _names(fields) and any(entity.type for entity in document.entities):
        fields += "-etype"
    if "head" not in _names(fields) and any(m.head != document.head_of(m.words) for m in document.mentions()):
        fields += "-head"
    return fields


def _split_pairs(document: Document) -> list[tuple[str, str]]:
    """The ids of each part and its group, as they were read."""
    splits = (link for links in document.links.values() for link in links if link.startswith(_SPLITS))
    return list(dict.fromkeys(pair for link in splits for pair in _SPLIT_PAIR.findall(link)))


@lru_cache(256)
def _escaped(value: str) -> str:
    return re.sub(r"[-()|\[\]<,=\s]", lambda match: quote(match[0]).replace("-", "%2D"), value)


def entity_labels(document: Document, number: int) -> list[str]:
    """Ids are unique in a file, so new ones, and those of a format that restarts them, hold the document's `number`."""
    ids = [entity.id for entity in document.entities]
    if document.format in ("semeval", "conll2012", "webanno", "sacr"):
        ids = [id_ and f"d{number}.{'e' * id_.isdecimal()}{_escaped(id_)}" for id_ in ids]
    used = set(ids)
    fresh = (label for index in range(1, 2 * len(ids) + 1) if (label := f"d{number}.e{index}") not in used)
    return [id_ or next(fresh) for id_ in ids]


def link_attributes(document: Document, labels: list[str]) -> dict[int, list[str]]:
    """`Bridge=` and `SplitAnte=` by node. They stay as they were read, unless the entities' parts have changed."""
    label = dict(zip(map(id, document.entities), labels, strict=True))
    groups = [
        (group, [label[id(p)] for p in group.parts if id(p) in label]) for group in document.entities if group.parts
    ]
    pairs = {(part, label[id(group)]) for group, parts in groups for part in parts}
    if pairs == set(_split_pairs(document)):
        return document.links
    splits: dict[int, list[str]] = defaultdict(list)
    for group, parts in groups:
        if len(parts) > 1 and group.mentions:
            splits[group.mentions[0].words[0]] += [f"{part}<{label[id(group)]}" for part in parts]
    links = {node: [link for link in given if not link.startswith(_SPLITS)] for node, given in document.links.items()}
    for node, given in splits.items():
        links.setdefault(node, []).append("SplitAnte=" + ",".join(given))
    return links


def entity_cells(document: Document, labels: list[str]) -> dict[int, str]:
    """The value of `Entity=` by node."""
    spans, lost = [], 0
    are_as_read = document.format == "conllu" and not document.has_new_chains
    declared = declared_fields(document)
    gives_heads = document.has_heads and "head" in _names(document.entity_fields)

    def opener(label: str, type_: str, mention: Mention) -> str:
        has_head = gives_heads or mention.head != document.head_of(mention.words)
        head = mention.words.index(mention.head) + 1 if has_head else ""
        if declared == ENTITY_FIELDS:
            return f"{label}-{type_}-{head}-{mention.other}".rstrip("-")
        values = unmodelled_fields(declared, mention.other) | {"eid": label, "etype": type_, "head": str(head)}
        return "-".join(values.get(name, "") for name in _names(declared)).rstrip("-")

    for entity, label in zip(document.entities, labels, strict=True):
        mentions, type_ = _without_crossing(entity.mentions, are_as_read), _escaped(entity.type)
        lost += len(entity.mentions) - len(mentions)
        for mention in mentions:
            words = mention.words
            if len(words) == 1 or not mention.has_gap:
                spans.append((words[0], words[-1], opener(label, type_, mention), label))
                continue
            pieces = _pieces(words)
            for part, (first, last) in enumerate(pieces, 1):
                part_label = f"{label}[{part}/{len(pieces)}]"
                spans.append((first, last, opener(part_label, type_, mention), part_label))
    report_mentions(document, "left out", {CROSSING: lost})
    return bracket_cells(spans, "")


def _pieces(words: tuple[int, ...]) -> list[tuple[int, int]]:
    inside = set(words)
    firsts = [word for word in words if word - 1 not in inside]
    return list(zip(firsts, [word for word in words if word + 1 not in inside], strict=True))


def _without_crossing(mentions: list[Mention], are_as_read: bool) -> list[Mention]:
    reached = -1
    for mention in mentions:
        if mention.words[0] <= reached:
            break
        reached = mention.words[-1]
    else:
        return mentions
    crossing = crossing_spans((m.words[0], m.words[-1]) for m in mentions if not m.has_gap)
    kept = []
    # Mentions with as many parts share their labels, so a reader could mix the parts of two that overlap.
    ends: dict[int, int] = {}
    for mention in sorted(mentions, key=mention_order):
        first, last, parts = mention.words[0], mention.words[-1], len(_pieces(mention.words))
        if (first, last) not in crossing if parts == 1 else are_as_read or first > ends.get(parts, -1):
            kept.append(mention)
            ends[parts] = last
    return kept


def within_sentences(document: Document) -> Document:
    """CorefUD forbids mentions across sentences, which other formats allow."""
    sentence_of = document.sentence_numbers()
    long = [m for m in document.mentions() if sentence_of[m.words[0]] != sentence_of[m.words[-1]]]
    if not long:
        return document
    taken = {mention.words for mention in document.mentions()}
    cut = {}
    for mention in long:
        words = tuple(word for word in mention.words if sentence_of[word] == sentence_of[mention.head])
        cut[id(mention)] = [] if words in taken else [replace(mention, words=words)]
        taken.add(words)
    kept = sum(map(len, cut.values()))
    report_mentions(document, "cut to their head's sentence", {"mentions that cross sentences": kept})
    report_mentions(document, "left out", {"mentions that cross sentences and, if cut, equal another": len(cut) - kept})
    return document.with_each_entity(
        lambda entity: replace(entity, mentions=[new for m in entity.mentions for new in cut.get(id(m), [m])])
    )
