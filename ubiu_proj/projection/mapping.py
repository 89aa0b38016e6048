"""Carrying mentions across an alignment, as Rahman and Ng (2012) do in their Settings 1 and 2."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from ubiu_proj.projection.alignment import Links
from ubiu_proj.text.document import Document, Entity, Mention, cross, mention_order, sort_entities

RULES = ("same right edge", "covering", "overlapping", "added")
#: What is counted, by setting.
REPORT = {
    1: ("English mentions", "aligned", "projected", "lost: not aligned", "lost: span taken"),
    2: ("mentions", "aligned", *RULES, "lost: not aligned", "lost: span taken"),
}
Targets = Mapping[int, list[tuple[int, float]]]
#: Only so many of a chain's latest mentions are checked for crossing.
_RECENT = 9


@dataclass
class Bitext:
    """A document, its English translation, and for each side's nodes the other side's, with the link's chance."""

    source: Document
    english: Document
    to_english: dict[int, list[tuple[int, float]]] = field(default_factory=lambda: defaultdict(list))
    to_source: dict[int, list[tuple[int, float]]] = field(default_factory=lambda: defaultdict(list))

    @classmethod
    def of(cls, source: Document, english: Document, links: Sequence[Links]) -> "Bitext":
        bitext = cls(source, english)
        for ours, theirs, of_sentence in zip(source.sentences, english.sentences, links, strict=True):
            words, translated = source.overt_nodes(ours), english.overt_nodes(theirs)
            for word, other, chance in of_sentence:
                bitext.to_english[words[word]].append((translated[other], chance))
                bitext.to_source[translated[other]].append((words[word], chance))
        return bitext


def covering_span(words: Iterable[int], targets: Targets) -> tuple[int, ...]:
    """The smallest span that covers all the words aligned to these; empty if there are none."""
    aligned = [node for word in words for node, _ in targets.get(word, ())]
    return tuple(range(min(aligned), max(aligned) + 1)) if aligned else ()


def project_chains(bitext: Bitext, report: Counter[str]) -> Document:
    """Setting 1: each English mention goes to its covering span, left to right, and never two to one span."""
    source = bitext.source
    entity_of = {id(mention): n for n, entity in enumerate(bitext.english.entities) for mention in entity.mentions}
    chains: dict[int, list[Mention]] = defaultdict(list)
    taken = set()
    for mention in sorted(bitext.english.mentions(), key=mention_order):
        span = covering_span(mention.words, bitext.to_source)
        chain = chains[entity_of[id(mention)]]
        # CorefUD forbids two mentions of one entity to cross.
        crosses = span and any(cross(span, other.words) for other in chain[-_RECENT:])
        lost = "lost: not aligned" if not span else "lost: span taken" if span in taken or crosses else ""
        report.update(["English mentions", *(["aligned"] if span else []), lost or "projected"])
        if not lost:
            taken.add(span)
            chain.append(Mention(span, source.head_of(span)))
    return source.with_entities(sort_entities(map(Entity, chains.values())))


def map_mentions(bitext: Bitext, mentions: Sequence[Mention], report: Counter[str]) -> list[Mention | None]:
    """Setting 2: for each source mention, its own English mention, by the paper's four rules in order."""
    english, sentence_of = bitext.english, bitext.english.sentence_numbers()
    free: dict[int, list[Mention]] = defaultdict(list)
    for mention in sorted(english.mentions(), key=mention_order):
        free[sentence_of[mention.head]].append(mention)
    mapped: list[Mention | None] = [None] * len(mentions)
    taken = set()
    # Left to right by last word. An outer mention that went first would take its inner one's partner.
    for index in sorted(range(len(mentions)), key=lambda n: (mentions[n].words[-1], -mentions[n].words[0])):
        span = covering_span(mentions[index].words, bitext.to_english)
        report.update(["mentions", "aligned" if span else "lost: not aligned"])
        if span:
            rule, partner = _first_rule(span, [m for m in free[sentence_of[span[0]]] if m.words not in taken])
            partner = partner or Mention(span, english.head_of(span))
            report["lost: span taken" if partner.words in taken else rule] += 1
            mapped[index] = None if partner.words in taken else partner
            taken.add(partner.words)
    return mapped


def _first_rule(span: tuple[int, ...], free: list[Mention]) -> tuple[str, Mention | None]:
    first, last = span[0], span[-1]
    options = (
        [m for m in free if m.words[-1] == last],
        [m for m in free if m.words[0] <= first and last <= m.words[-1]],
        [m for m in free if m.words[0] <= last and first <= m.words[-1]],
    )
    for rule, found in zip(RULES, options, strict=False):
        if found:  # the paper does not say which of several; this takes the most alike
            return rule, min(found, key=lambda m: abs(m.words[0] - first) + abs(m.words[-1] - last))
    return RULES[-1], None


def carry_back(
    source: Document, mentions: Sequence[Mention], mapped: Sequence[Mention | None], resolved: Document
) -> Document:
    """Source mentions corefer where their English partners do. The others stand alone."""
    entity_of = {mention.words: n for n, entity in enumerate(resolved.entities) for mention in entity.mentions}
    chains: dict[int, list[Mention]] = defaultdict(list)
    for index, (mention, partner) in enumerate(zip(mentions, mapped, strict=True)):
        chains[entity_of.get(partner.words if partner else (), -1 - index)].append(Mention(mention.words, mention.head))
    return source.with_entities(sort_entities(map(Entity, chains.values())))
