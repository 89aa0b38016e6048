"""A document's annotation as a value that never changes, so that undoing is going back to an earlier one."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from ubiu_proj.page.content import NAME_COMMENT, given_names
from ubiu_proj.text.document import EDITORS_COMMENT, Document, Entity, Mention
from ubiu_proj.text.zeros import Zero, with_zeros

_BRIDGE = "Bridge"


class Link(NamedTuple):
    """A bridge or a split antecedent, from the entity `source` to that of the mark which holds it."""

    attribute: str
    source: str
    relation: str


class Mark(NamedTuple):
    words: tuple[int, ...]
    head: int
    entity: str
    other: str = ""
    links: tuple[Link, ...] = ()

    @property
    def bridges(self) -> tuple[Link, ...]:
        return tuple(link for link in self.links if link.attribute == _BRIDGE)

    @property
    def parts(self) -> tuple[Link, ...]:
        """They belong to the mark's whole entity."""
        return tuple(link for link in self.links if link.attribute != _BRIDGE)


@dataclass(frozen=True)
class Draft:
    #: The words and zeros, without entities.
    base: Document
    #: In text order.
    marks: tuple[Mark, ...]
    #: By entity.
    types: Mapping[str, str] = field(default_factory=dict)
    names: Mapping[str, str] = field(default_factory=dict)
    #: The heads whose link the user has set or confirmed, and which are therefore not in doubt.
    confirmed: frozenset[int] = frozenset()
    checked: bool = False
    #: The digest that the draft had when a model made it. Any edit, by another program too, changes `digest()`.
    unedited: str = ""

    def with_marks(self, marks: Iterable[Mark]) -> "Draft":
        return replace(self, marks=tuple(sorted(marks, key=lambda m: (m.words[0], -m.words[-1], m.words))))

    def members(self, entity: str) -> list[int]:
        return [index for index, mark in enumerate(self.marks) if mark.entity == entity]

    def digest(self) -> str:
        numbers: dict[str, int] = {}
        marks = [(m.words, m.head, m.other, numbers.setdefault(m.entity, len(numbers))) for m in self.marks]
        labels = [(self.types.get(entity, ""), self.names.get(entity, "")) for entity in numbers]
        links = [(numbers[m.entity], numbers.get(link.source)) for m in self.marks for link in m.links]
        return hashlib.sha256(repr((marks, labels, sorted(self.confirmed), *links)).encode()).hexdigest()[:12]

    @property
    def is_the_models(self) -> bool:
        """Whether resolving again would lose nothing of the user's."""
        return not self.checked and self.unedited == self.digest()

    def renamed(self, ids: Mapping[str, str]) -> "Draft":
        """Entities that get one id become one, and the one that had it keeps its type and name."""

        def labels(old: Mapping[str, str]) -> dict[str, str]:
            return {ids[e]: v for e, v in old.items() if e in ids} | {e: v for e, v in old.items() if e not in ids}

        def renamed(mark: Mark) -> Mark:
            links = tuple(link._replace(source=ids.get(link.source, link.source)) for link in mark.links)
            return mark._replace(entity=ids.get(mark.entity, mark.entity), links=links)

        return replace(self, marks=tuple(map(renamed, self.marks)), types=labels(self.types), names=labels(self.names))

    def leaving_parts_behind(self, leaving: Collection[int]) -> list[Mark]:
        """The marks, with a group's members handed from those that leave it to its first one that stays."""
        marks = list(self.marks)
        for number in (number for number in leaving if marks[number].parts):
            if staying := [other for other in self.members(marks[number].entity) if other not in leaving]:
                heir = marks[staying[0]]
                marks[staying[0]] = heir._replace(links=heir.links + marks[number].parts)
                marks[number] = marks[number]._replace(links=marks[number].bridges)
        return marks

    def without(self, gone: Collection[int]) -> "Draft":
        return self.with_marks(
            mark for number, mark in enumerate(self.leaving_parts_behind(gone)) if number not in gone
        )

    def with_zeros(self, added: Sequence[Zero] = (), removed: Collection[int] = ()) -> tuple["Draft", list[int]]:
        """Also the nodes of the added zeros. A mention takes in those that fall between two of its words."""
        base, moved, nodes = with_zeros(self.base, added, removed)
        kept = self.without([number for number, mark in enumerate(self.marks) if mark.head in removed])

        def shifted(mark: Mark) -> Mark:
            words = {moved[word] for word in mark.words if word in moved}
            words |= {node for node in nodes if node - 1 in words and node + 1 in words}
            return mark._replace(words=tuple(sorted(words)), head=moved[mark.head])

        marks = {(mark.words, mark.entity): mark for mark in map(shifted, kept.marks)}
        confirmed = frozenset(moved[node] for node in self.confirmed if node in moved)
        return replace(self, base=base, confirmed=confirmed).with_marks(marks.values()), nodes


def read_draft(document: Document) -> Draft:
    """The document's entities must have ids."""
    links: dict[tuple[int, str], list[Link]] = defaultdict(list)
    starts = {entity.id: [mention.words[0] for mention in entity.mentions] for entity in document.entities}
    for node, cells in document.links.items():
        for attribute, _, value in (cell.partition("=") for cell in cells):
            for source, target, relation in re.findall(r"([^,<]+)<([^,:]+)([^,]*)", value):
                if target in starts:
                    start = node if node in starts[target] else starts[target][0]
                    links[start, target].append(Link(attribute, source, relation))
    marks = [
        Mark(m.words, m.head, entity.id, m.other, tuple(links.pop((m.words[0], entity.id), ())))
        for entity in document.entities
        for m in entity.mentions
    ]
    first = document.sentences[0]
    return Draft(
        replace(document, entities=[], links={}),
        (),
        {entity.id: entity.type for entity in document.entities if entity.type},
        given_names(document),
        frozenset(int(node) - 1 for node in re.findall(r"\d{1,9}", first.comment("confirmed") or "")),
        first.comment("checked") == "yes",
        first.comment("unedited") or "",
    ).with_marks(marks)


def annotated(draft: Draft) -> tuple[Document, list[Mention]]:
    """The document as it is saved, and the mention of each mark."""
    base, entities = draft.base, dict[str, Entity]()
    mentions = [Mention(mark.words, mark.head, mark.other) for mark in draft.marks]
    for mark, mention in zip(draft.marks, mentions, strict=True):
        entities.setdefault(mark.entity, Entity([], mark.entity, draft.types.get(mark.entity, "")))
        entities[mark.entity].mentions.append(mention)
    decided = [f"# checked = {'yes' if draft.checked else 'no'}"]
    decided += [f"{NAME_COMMENT}{entity} {name}" for entity, name in draft.names.items() if entity in entities]
    if confirmed := sorted(draft.confirmed.intersection(mark.head for mark in draft.marks)):
        decided.append(f"# confirmed = {' '.join(str(node + 1) for node in confirmed)}")
    if draft.unedited and draft.unedited == draft.digest():
        decided.append(f"# unedited = {draft.unedited}")
    first = base.sentences[0]
    comments = [comment for comment in first.comments if not EDITORS_COMMENT.match(comment)]
    place = next((n + 1 for n, comment in enumerate(comments) if "newdoc" in comment), 0)
    sentences = [replace(first, comments=[*comments[:place], *decided, *comments[place:]]), *base.sentences[1:]]
    links = _link_cells(draft, entities)
    return replace(base, sentences=sentences, entities=list(entities.values()), links=links), mentions


def _link_cells(draft: Draft, entities: dict[str, Entity]) -> dict[int, list[str]]:
    """Links to entities that are gone fall away, and so does a group with one part left. Fills in `Entity.parts`."""
    holders = [mark for mark in draft.marks if mark.links]

    def living(mark: Mark, links: Iterable[Link]) -> list[Link]:
        return [link for link in dict.fromkeys(links) if link.source in entities and link.source != mark.entity]

    parts: dict[str, dict[str, Link]] = defaultdict(dict)
    for mark in holders:
        parts[mark.entity] |= {link.source: link for link in living(mark, mark.parts)}
    cells: dict[int, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for mark in holders:
        links = living(mark, mark.bridges)
        if mark.parts and len(parts[mark.entity]) > 1:
            links += parts[mark.entity].values()
            entities[mark.entity].parts = [entities[part] for part in parts[mark.entity]]
        for link in links:
            cells[mark.words[0]][link.attribute].append(f"{link.source}<{mark.entity}{link.relation}")
    return {node: [f"{name}={','.join(values)}" for name, values in held.items()] for node, held in cells.items()}
