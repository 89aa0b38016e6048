"""The last stage: linked heads get their spans and become the documents' entities."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import zip_longest

import numpy as np

from ubiu_proj.base.columns import Array, Symbols, commonest
from ubiu_proj.discourse.steps import revise
from ubiu_proj.discourse.walks import Options
from ubiu_proj.discourse.weights import Tables, Weights, shipped_tables
from ubiu_proj.linking.entities import Entities
from ubiu_proj.linking.linker import Links
from ubiu_proj.mentions.spans import spanned_mentions
from ubiu_proj.mentions.tables import Mentions
from ubiu_proj.resolve.pipeline import Analysis
from ubiu_proj.scorers.boosting.stages import probabilities
from ubiu_proj.store.model import Model
from ubiu_proj.text.document import Document, Entity, Mention, sort_entities


@dataclass
class Chains:
    documents: list[Document]
    entities: Entities
    #: By row of the heads, the mention that was written.
    written: dict[int, Mention]


def shipped_for(model: Model) -> Tables:
    """The discourse step's tables for the model's tier. They serve a model that stores none, as older ones do not."""
    return shipped_tables("reader" if model.reader else "fast")


def options_of(analysis: Analysis, links: Links) -> Options:
    """The memory votes on an entity, and the scorer divides that vote among the entity's mentions."""
    pairs, rows = analysis.pairs, analysis.paired_rows
    if pairs.score is None or pairs.probability is None:
        return Options()
    scored = probabilities(pairs, pairs.score)
    chance = links.share * scored / np.maximum(scored, pairs.probability).clip(np.finfo(np.float32).tiny)
    chance /= np.maximum(1, np.bincount(pairs.anaphor, chance)[pairs.anaphor])
    return Options(rows[pairs.anaphor], rows[pairs.antecedent], chance)


def build_chains(
    documents: Sequence[Document],
    entities: Entities,
    model: Model,
    spans_of: Callable[[Mentions], Array],
    analysis: Analysis,
    links: Links,
) -> Chains:
    weights, given = Weights({**shipped_for(model), **model.tables}), analysis.given
    stories = revise(entities, model.config.linking, weights, options_of(analysis, links))
    heads, entity, setting = entities.heads, entities.entity, model.config.linking.singletons
    singletons = given is not None or setting == "always" or (setting == "learned" and model.profile.has_singletons)
    wanted = (np.bincount(entity)[entity] > 1) | (entities.stands_alone & singletons)
    wanted[[row for group, parts in entities.parts.items() for row in (group, *parts)]] = True
    rows = np.flatnonzero(wanted)
    if given:
        written = {row: Mention(given.originals[row].words, given.originals[row].head) for row in rows.tolist()}
    else:
        chosen = heads[rows]
        written = {int(rows[row]): mention for row, mention in spanned_mentions(chosen, spans_of(chosen)).items()}
    antecedents, confidences, labels = entities.antecedent.tolist(), entities.confidence.tolist(), entity.tolist()
    members: list[dict[int, Entity]] = [defaultdict(lambda: Entity([])) for _ in documents]
    for (row, mention), document in zip(written.items(), heads.document[list(written)].tolist(), strict=True):
        members[document][labels[row]].mentions.append(mention)
        if antecedents[row] >= 0 or row in entities.parts:
            mention.antecedent, mention.confidence = written.get(antecedents[row]), confidences[row]
    if isinstance(types := heads.learned.get("type"), Symbols):
        for label, name in commonest(entity[rows].tolist(), types[rows].strings()).items():
            if found := members[heads.document[label]].get(label):
                found.type = name
    for group, parts in entities.parts.items():
        by_label = members[heads.document[group]]
        if written.keys() >= {group, *parts}:
            by_label[labels[group]].parts = [by_label[label] for label in dict.fromkeys(labels[row] for row in parts)]
    entities_of = (sort_entities(by_label.values()) for by_label in members)
    resolved = list(map(Document.with_entities, documents, entities_of))
    for document, story in zip_longest(resolved, stories):
        document.reading, document.story = None, story
    return Chains(resolved, entities, written)
