"""Beyond the paper: links from all the evidence at once.

- The English chains count by the confidence of their alignments, and little for pronouns, which translators guess.
- A model that was trained on other languages judges the language's own side.
- The language module says what its corpora leave out.
- Syntax ties a relative pronoun to its noun, and agreement rules out pronoun links.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ubiu_proj.base.columns import Array, Probabilities
from ubiu_proj.configuration.settings import Projection
from ubiu_proj.features.mention import numbers
from ubiu_proj.features.pair import agreement
from ubiu_proj.features.placing import syntax
from ubiu_proj.features.word import neighbour
from ubiu_proj.language.module import load_language
from ubiu_proj.linking.linker import untuned
from ubiu_proj.memory.instances import Verdicts
from ubiu_proj.memory.interface import COREFERENT, verdicts_from
from ubiu_proj.mentions.tables import Mentions, Pairs
from ubiu_proj.projection.mapping import Bitext, map_mentions
from ubiu_proj.resolve.pipeline import Analysis
from ubiu_proj.resolve.resolver import Resolver
from ubiu_proj.text.batch import Batch
from ubiu_proj.text.document import Document, Mention

#: How far the tree moves the log-odds of a relative pronoun's link to its clause's noun.
_SYNTAX_WEIGHT = 5.0
#: The chance that a partner is right which the paper's rules chose, and no alignment of heads.
_MAPPED_BY_SPAN = 0.4


class Unannotated:
    """Leaves out what the language module says that its corpora would not mark."""

    def markables(self, heads: Mentions, markable: Probabilities, chained: Probabilities) -> None:
        unwanted = heads.batch.flag("unannotated")[heads.head]
        markable[unwanted] = chained[unwanted] = 0

    def spared(self, pairs: Pairs) -> Array:
        return np.zeros(len(pairs), bool)


class _Overrides(Unannotated):
    """Has the model weigh the mentions that the language module finds, and the links that others propose."""

    def __init__(self, bitexts: Sequence[Bitext], report: Counter[str]) -> None:
        self._bitexts, self._report = bitexts, report
        self.entity, self.trust = np.zeros(0, int), np.zeros(0)

    def markables(self, heads: Mentions, markable: Probabilities, chained: Probabilities) -> None:
        batch = heads.batch
        wanted = ~batch.flag("unannotated")[heads.head]
        relative = batch.flag("head") & batch.flag("relative")
        bound = (numbers(heads, "is_zero") | relative[heads.head]) & wanted
        super().markables(heads, markable, chained)
        markable[bound] = chained[bound] = 1
        taken_up = batch.step("parent", neighbour(batch, "predicate")[relative & ~batch.flag("unannotated")])
        chained[np.isin(heads.head, taken_up) & batch.flag("head")[heads.head] & wanted & ~heads.coordinated] = 1

    def spared(self, pairs: Pairs) -> Array:
        self.entity, self.trust = english_entities(pairs.mentions, self._bitexts, self._report)
        agreeing_zero = numbers(pairs.mentions, "is_zero")[pairs.anaphor] & _agree(pairs)
        return self.same_in_english(pairs) | _tied_by_syntax(pairs) | agreeing_zero

    def same_in_english(self, pairs: Pairs) -> Array:
        return (self.entity[pairs.antecedent] == self.entity[pairs.anaphor]) & (self.entity[pairs.anaphor] >= 0)


def english_entities(mentions: Mentions, bitexts: Sequence[Bitext], report: Counter[str]) -> tuple[Array, Array]:
    """For each mention, the English entity of its partner or -1, and how far that can be trusted.

    A mention whose head is aligned to an English head takes that partner, and a dropped subject its verb's subject. The
    paper's rules map the rest.
    """
    entity, trust = np.full(len(mentions), -1), np.zeros(len(mentions))
    is_zero_subject = numbers(mentions, "is_zero") & numbers(mentions, "is_subject")
    english_module = load_language("en")
    starts = np.searchsorted(mentions.document, np.arange(len(bitexts) + 1))
    for number, bitext in enumerate(bitexts):
        if not bitext.english:
            continue
        rows = np.arange(starts[number], starts[number + 1])
        local = np.array([*mentions.span[:, rows], mentions.head[rows]]) - mentions.batch.document_start[number]
        spanned = [Mention(tuple(range(first, last + 1)), head) for first, last, head in local.T.tolist()]
        entity_of = {id(m): n for n, english in enumerate(bitext.english.entities) for m in english.mentions}
        by_head = {m.head: m for m in sorted(bitext.english.mentions(), key=lambda m: -len(m.words))}
        subject = neighbour(Batch([bitext.english], [english_module]), "clause_subject")
        for row, mention, partner in zip(rows.tolist(), spanned, map_mentions(bitext, spanned, report), strict=True):
            aligned = bitext.to_english.get(mention.head, [])
            if is_zero_subject[row]:
                verb = bitext.source.parent[mention.head]
                aligned = [(subject[n], chance) for n, chance in bitext.to_english.get(verb, ())]
            direct = [(chance, by_head[n]) for n, chance in aligned if n in by_head]
            chance = _MAPPED_BY_SPAN
            if direct and not mentions.coordinated[row]:
                chance, partner = max(direct, key=lambda option: option[0])
            if partner is not None and id(partner) in entity_of:
                entity[row], trust[row] = entity_of[id(partner)], chance * (0.5 + (partner.confidence or 1) / 2)
    return entity, trust


def _tied_by_syntax(pairs: Pairs) -> Array:
    relation, mentions = syntax(pairs), pairs.mentions
    relative = numbers(mentions, "is_relative")[pairs.anaphor] & relation.equals("its clause's noun")
    return relative & ~mentions.coordinated[pairs.antecedent]


def _agree(pairs: Pairs) -> Array:
    return ~(agreement(pairs, "number")[1] | agreement(pairs, "person")[1])


def combined_shares(analysis: Analysis, verdicts: Verdicts, overrides: _Overrides, settings: Projection) -> Array:
    pairs, mentions = analysis.pairs, analysis.pairs.mentions
    same, trust, pronoun = overrides.same_in_english(pairs), overrides.trust, numbers(mentions, "is_pronoun")
    guessed = pronoun[pairs.antecedent] | pronoun[pairs.anaphor]
    weight = np.where(guessed, settings.pronoun_weight, settings.english_weight)
    weight = weight * np.sqrt(trust[pairs.antecedent] * trust[pairs.anaphor])
    share = np.clip(verdicts.share(COREFERENT), 0.01, 0.99)
    odds = share / (1 - share) * np.exp(np.where(same, weight, -weight) + _SYNTAX_WEIGHT * _tied_by_syntax(pairs))
    share = odds / (1 + odds)
    bound = numbers(mentions, "is_personal")[pairs.anaphor] & ~numbers(mentions, "is_possessive")[pairs.anaphor]
    share[bound & ~_agree(pairs)] = 0
    return share


def combine(
    bitexts: Sequence[Bitext], resolver: Resolver, settings: Projection, gold_mentions: bool, report: Counter[str]
) -> list[Document]:
    overrides = _Overrides(bitexts, report)
    documents = [bitext.source for bitext in bitexts]
    analysis = resolver.analyse(documents, gold_mentions, overrides)
    share = combined_shares(analysis, resolver.memory.vote(analysis.pairs), overrides, settings)
    tuning = replace(untuned(), thresholds=list(settings.thresholds))
    tuned = resolver.with_model(replace(resolver.model, tuning=tuning))
    return tuned.link(documents, analysis, verdicts_from(share)).chains.documents
