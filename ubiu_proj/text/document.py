"""A document: a passage with its entities. A mention is a list of nodes plus a head."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import filterfalse

from ubiu_proj.text.passage import Passage
from ubiu_proj.text.story import Story

MAX_NESTING = 500
ENTITY_FIELDS = "eid-etype-head-other"
#: The comments in which the editor says what a user has decided about a document's chains.
EDITORS_COMMENT = re.compile(r"#\s*(checked|entity_name|confirmed|unedited)\s*=")
_ID_START = re.compile(r"(?<=[=,<])(?=[^=,<])")


@dataclass(slots=True)
class Mention:
    words: tuple[int, ...]
    head: int
    #: The mention's further attributes, as CorefUD's `other` field holds them.
    other: str = ""
    #: The link that the resolver made from this mention: how likely it is right, and to which mention it goes.
    confidence: float | None = None
    antecedent: "Mention | None" = field(default=None, repr=False, compare=False)

    @property
    def has_gap(self) -> bool:
        return self.words[-1] - self.words[0] + 1 != len(self.words)


@dataclass(slots=True)
class Entity:
    mentions: list[Mention]
    id: str = ""
    type: str = ""
    #: For a group such as *they*, the entities that were named apart: its split antecedents.
    parts: "list[Entity]" = field(default_factory=list, repr=False, compare=False)


@dataclass
class Document(Passage):
    entities: list[Entity] = field(default_factory=list)
    #: By node, the bridging and split-antecedent attributes of MISC as they were read. They name entities by id.
    links: dict[int, list[str]] = field(default_factory=dict)
    #: CorefUD's `global.Entity`. A mention's `other` holds those that are not its id, type or head, joined by hyphens.
    entity_fields: str = ENTITY_FIELDS
    #: False where the file gave neither heads nor a tree, so that each mention's last word stands in.
    has_heads: bool = True
    #: True for the cut-down CoNLL-2012 files that scorers take, whose word column may be filler.
    has_dummy_words: bool = False
    #: What a format needs to write back the columns that this model does not hold.
    original: object = None
    #: True once the chains are no longer those of `original`, so that what it says about them is stale.
    has_new_chains: bool = field(default=False, compare=False)
    #: Who is in it and who says what, if the discourse step made these chains.
    story: Story | None = field(default=None, repr=False, compare=False)

    def mentions(self) -> Iterator[Mention]:
        return (mention for entity in self.entities for mention in entity.mentions)

    def words_of(self, mention: Mention) -> str:
        return " ".join(self.form[node] for node in mention.words if not self.is_zero(node)) or "∅"

    def with_entities(self, entities: list[Entity]) -> "Document":
        """A copy with other chains, and without what was said of the old ones.

        Entities that have ids are taken to come from the file, and so may still be those that its user checked.
        """
        copy = replace(self, entities=entities, links={}, has_heads=True, has_new_chains=True, story=None)
        comments = self.sentences[0].comments if self.sentences else []
        if any(map(EDITORS_COMMENT.match, comments)) and not any(entity.id for entity in entities):
            comments = [*filterfalse(EDITORS_COMMENT.match, comments), "# checked = no"]
            copy.sentences = [replace(self.sentences[0], comments=comments), *self.sentences[1:]]
        return copy

    def with_each_entity(self, change: Callable[[Entity], Entity]) -> "Document":
        """A copy in which each entity is the new one that `change` makes of it, among the parts of groups too."""
        changed = {id(entity): change(entity) for entity in self.entities}
        for entity in changed.values():
            entity.parts = [changed[id(part)] for part in entity.parts if id(part) in changed]
        return replace(self, entities=list(changed.values()))

    def with_prefixed_ids(self, prefix: str) -> "Document":
        """A copy whose entity ids, in bridging and split-antecedent links too, start with `prefix`."""
        renamed = self.with_each_entity(lambda entity: replace(entity, id=entity.id and prefix + entity.id))
        links = {node: [_ID_START.sub(prefix, link) for link in cells] for node, cells in self.links.items()}
        return replace(renamed, links=links)


def spans_only(document: Document) -> Document:
    """Each mention alone and in text order, which tells nothing of the entities."""
    heads = {mention.words: mention.head for mention in document.mentions()}
    return document.with_entities([Entity([Mention(words, heads[words])]) for words in sorted(heads)])


def mention_order(mention: Mention) -> tuple[int, int]:
    """Text order, the longer of two mentions with one start first."""
    return mention.words[0], -mention.words[-1]


def cross(one: Sequence[int], other: Sequence[int]) -> bool:
    """Whether two runs of nodes overlap, with neither inside the other."""
    (start, end), (later_start, later_end) = sorted((words[0], words[-1]) for words in (one, other))
    return start < later_start <= end < later_end


def sort_entities(entities: Iterable[Entity]) -> list[Entity]:
    """Entities by first mention, each with its mentions in text order. A span that one lists twice counts once."""
    entities = [entity for entity in entities if entity.mentions]
    for entity in entities:
        if len(entity.mentions) > 1:
            entity.mentions = sorted({m.words: m for m in entity.mentions}.values(), key=mention_order)
    return sorted(entities, key=lambda entity: (mention_order(entity.mentions[0]), entity.id))
