"""The evidence that a meaning is right, and the probability that a logistic model makes of it."""

import math
import tomllib
from collections.abc import Mapping
from functools import cache, cached_property
from pathlib import Path

import numpy as np

from ubiu_proj.base.columns import Array, Symbols
from ubiu_proj.discourse.walks import Options, Walker, Walks
from ubiu_proj.rewriting.agreement import differ
from ubiu_proj.rewriting.meanings import Kind, Meaning
from ubiu_proj.rewriting.paths import bounded
from ubiu_proj.store.model import Model
from ubiu_proj.text.surface import Surface
from ubiu_proj.text.words import NOWHERE

WEIGHTS = Path(__file__).with_name("weights.toml")
#: The names of the two weight tables, for pronouns and for longer phrases.
PRONOUNS, PHRASES = "rewriting pronouns", "rewriting phrases"
Tables = Mapping[str, Mapping[str, float]]
#: Between nouns, a tree model's links are right less often than a reader's.
PHRASES_BY_TREES = "rewriting phrases by trees"
_MANY_MENTIONS, _NEARBY_WORDS = 30, 40


@cache
def shipped_tables() -> Tables:
    return tomllib.loads(WEIGHTS.read_text("utf-8"))


def tables_of(model: Model) -> Tables:
    """The model's own, or else the shipped ones."""
    tables = {**shipped_tables(), **model.tables}
    return tables if model.reader else tables | {PHRASES: tables[PHRASES_BY_TREES]}


def table_for(kind: Kind) -> str:
    return PRONOUNS if kind in (Kind.PRONOUN, Kind.PRONOUN_IN_FULL) else PHRASES


def confidence(evidence: Mapping[str, float], weights: Mapping[str, float]) -> float:
    score = sum(weights.get(name, 0) * value for name, value in evidence.items())
    return round(1 / (1 + math.exp(-score)), 3)


def _log_odds(link: float | None) -> float:
    return math.log(bounded(link) / (1 - bounded(link)))


class Evidence:
    def __init__(self, surface: Surface, options: Options) -> None:
        """`options` are by the nodes of the mentions' heads."""
        self._surface, self._options = surface, options

    def of(self, meaning: Meaning) -> dict[str, float]:
        surface, flag, path, chain = self._surface, self._surface.flag, meaning.path, meaning.chain
        node, source, number = meaning.mention.head, path.source.head, self._surface.tag("number")
        evidence = {
            "bias": 1,
            "support": self._chance(meaning),
            "weakest link": _log_odds(path.weakest),
            "all links": path.log_product,
        }
        if table_for(meaning.kind) == PHRASES:
            own, word = chain.name(meaning.mention), surface.field("word")
            return evidence | {
                "same words": word[node] == word[source] or bool(own and meaning.names[0].spells_out(own)),
                "description": meaning.kind is Kind.DESCRIPTION,
                "plural description": meaning.kind is Kind.DESCRIPTION and number[node] == "Pl",
                "demonstrative": bool(surface.dependents(node, "demonstrative")),
            }
        is_dropped = surface.document.is_zero(node)
        return evidence | {
            "last link": _log_odds(meaning.mention.confidence),
            "sentences between": math.log1p(abs(surface.sentence[node] - surface.sentence[source])),
            "pronouns nearby": math.log1p(sum(flag("pronoun")[max(0, node - _NEARBY_WORDS) : node + _NEARBY_WORDS])),
            "name is a subject": flag("subject")[source],
            "name is a predicate": flag("last_resort")[source],
            "other number": len(meaning.sources) == 1 and differ(number[node], number[source]),
            "proper name": any(name.is_proper for name in meaning.names),
            "uses of the name": math.log(min(chain.uses[surface.field("word")[source]], _MANY_MENTIONS)),
            "person": chain.type == "person",
            "dropped in a relative clause": is_dropped and flag("relative_clause")[surface.parent[node]],
        }

    def _chance(self, meaning: Meaning) -> float:
        """That of a walk to the name. Groups and the chains of a file were never among the candidates."""
        if len(meaning.sources) > 1 or not len(self._options.chance):
            return math.exp(meaning.path.log_product)
        return float(self._walks.to(np.array(meaning.mention.head), self._nouns[meaning.path.source.head]))

    @cached_property
    def _nouns(self) -> Array:
        """A code for each node's word, unless it is a pronoun."""
        return np.where(self._surface.flag("pronoun"), NOWHERE, Symbols.of(self._surface.field("word")).codes)

    @cached_property
    def _walks(self) -> Walks:
        chosen = np.full(len(self._nouns), NOWHERE)
        for mention in (mention for entity in self._surface.document.entities for mention in entity.mentions):
            chosen[mention.head] = mention.antecedent.head if mention.antecedent else NOWHERE
        return Walker(chosen, self._options, sex=np.zeros_like(chosen)).walk(self._nouns, to_the_end=True)
