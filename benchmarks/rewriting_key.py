"""Annotated documents as plain text, with the means to judge an edit of that text."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict

from typed import typed_out

from ubiu_proj.rewriting.meanings import Kind
from ubiu_proj.text.document import Entity, Mention

POINTING = ("the", "this", "that", "these", "those")
#: Most partial corpora leave these unlabelled.
MODIFIERS = ("compound", "nmod:poss")


def typed(gold):
    """The text, and each node's range in it. A zero stands where the word before it ends."""
    (text, ranges), offsets = typed_out(gold), []
    for node in range(len(gold)):
        place = offsets[-1][1] if offsets else 0
        offsets.append(ranges.get(node, (place, place)))
    return text, offsets


def nodes_within(offsets, start, end):
    first = bisect_right(offsets, start, key=lambda extent: extent[1])
    return range(first, max(first + 1, bisect_left(offsets, end, key=lambda extent: extent[0])))


def with_chains(document, chains):
    """For a corpus that has only character spans: its chains, on the words that the model found."""
    spans = [[tuple(nodes_within(document.offsets, *span)) for span in chain] for chain in chains]
    chains = [
        [Mention(words, document.head_of(words)) for words in chain if words[-1] < len(document)] for chain in spans
    ]
    return document.with_entities([Entity(mentions) for mentions in chains])


class Key:
    def __init__(self, gold, offsets, is_partial=False):
        """A partial corpus labels only some mentions, so an edit of another is not judged."""
        self.gold, self.offsets, self.is_partial = gold, offsets, is_partial
        self.has_zeros = any(map(gold.is_zero, range(len(gold))))
        self.entity_at = {}
        for entity in gold.entities:
            for mention in entity.mentions:
                place = ("zero", gold.parent[mention.head]) if gold.is_zero(mention.head) else mention.head
                self.entity_at.setdefault(place, []).append(entity)
        splits = ",".join(link for links in gold.links.values() for link in links if "Split" in link)
        by_id, self.parts = {entity.id: entity for entity in gold.entities}, defaultdict(list)
        for part, whole in re.findall(r"([^=,<]+)<([^,]+)", splits):
            self.parts[whole] += [by_id[part]] if part in by_id else []
        self._spelled = {}

    def pronouns(self):
        """Third-person personal and possessive pronouns whose entity has a noun or a name."""
        gold = self.gold
        return [
            head
            for head in self._heads_beside("NOUN", "PROPN")
            if gold.upos[head] in ("PRON", "DET") and not gold.is_zero(head)
            if "Person=3" in gold.feats[head]
            and "PronType=Prs" in gold.feats[head]
            and "Reflex" not in gold.feats[head]
        ]

    def descriptions(self):
        """English definite noun phrases whose entity has a name, apart from appositions and predicates."""
        gold, definite, predicates = self.gold, set(), set()
        for node, parent in enumerate(gold.parent):
            if gold.deprel[node] == "det" and gold.form[node].lower() in POINTING:
                definite.add(parent)
            elif gold.deprel[node] in ("cop", "appos"):
                predicates |= {parent} if gold.deprel[node] == "cop" else {node, parent}
        return [
            head for head in self._heads_beside("PROPN") if gold.upos[head] == "NOUN" and head in definite - predicates
        ]

    def _heads_beside(self, *tags):
        for entity in self.gold.entities:
            if any(self.gold.upos[mention.head] in tags for mention in entity.mentions):
                yield from (mention.head for mention in entity.mentions)

    def node(self, found, proposal):
        """Where the key has the edited mention, or None."""
        document, edit = found.document, proposal.edit
        if document.is_zero(proposal.node):
            verb = nodes_within(self.offsets, *found.surface.offsets[found.surface.parent[proposal.node]])[-1]
            return next(
                (("zero", n) for n in (verb, verb - 1, self.gold.parent[verb]) if ("zero", n) in self.entity_at), None
            )
        nodes = [*nodes_within(self.offsets, *found.surface.offsets[proposal.node])]
        if proposal.kind in (Kind.DESCRIPTION, Kind.SHORT_NAME, Kind.POINTER):
            nodes.append(self.gold.head_of(nodes_within(self.offsets, edit.start, edit.end)))
            nodes += [self.gold.parent[nodes[0]]] * self.gold.deprel[nodes[0]].startswith("flat")
        return next((node for node in nodes if node in self.entity_at), None)

    def is_right(self, found, proposal):
        """None where the key cannot tell."""
        node, sources = self.node(found, proposal), proposal.edit.sources
        if node is None:
            return None if self.is_partial or (found.document.is_zero(proposal.node) and not self.has_zeros) else False
        heads = [self.gold.head_of(nodes_within(self.offsets, *source)) for source in sources]
        if self.is_partial and heads[0] not in self.entity_at and self.gold.deprel[heads[0]] in MODIFIERS:
            return None
        for entity in self.entity_at[node]:
            spellings = self._spellings(entity, is_group=len(sources) > 1)
            phrases = [spellings.get(self.gold.form[head].lower(), "") for head in heads]
            if proposal.kind is Kind.PRONOUN and all(phrases):
                return True
            # A fuller form has the same head as the short one, so all of it must be there.
            is_same = any(entity is other for other in self.entity_at.get(heads[0], ()))
            if is_same or "".join(proposal.names[0].lower().split()) in phrases[0]:
                return True
        return False

    def _spellings(self, entity, is_group):
        """For the heads and names of an entity's mentions, and of a group's members: those mentions' letters."""
        if (id(entity), is_group) not in self._spelled:
            gold, found = self.gold, defaultdict(str)
            wholes = [entity, *entity.parts, *self.parts[entity.id]] if is_group else [entity]
            for mention in (mention for whole in wholes for mention in whole.mentions):
                letters = "".join(gold.form[node] for node in mention.words).lower()
                for node in mention.words:
                    is_name = gold.deprel[node].startswith("flat") and gold.upos[node] == "PROPN"
                    is_part = is_name or (is_group and gold.deprel[node] == "conj")
                    if node == mention.head or (gold.parent[node] == mention.head and is_part):
                        found[gold.form[node].lower()] += f" {letters}"
            self._spelled[id(entity), is_group] = found
        return self._spelled[id(entity), is_group]
