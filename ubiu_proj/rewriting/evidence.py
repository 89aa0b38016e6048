"""The evidence that a meaning is right, and the probability that a logistic model makes of it."""

import math
import tomllib
from collections.abc import Mapping
from functools import cache
from pathlib import Path

import numpy as np

from ubiu_proj.discourse.walks import Walker
from ubiu_proj.resolve.chains import options_of
from ubiu_proj.resolve.resolver import Resolution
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
#: By the head of a linked mention.
Support = Mapping[int, float]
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


def support_of(resolution: Resolution) -> list[dict[int, float]]:
    """By document: the chance that a mention leads to a noun of its own entity, over all candidate antecedents."""
    entities, found = resolution.chains.entities, [dict[int, float]() for _ in resolution.chains.documents]
    heads, linked = entities.heads, np.flatnonzero(entities.antecedent >= 0)
    walker = Walker(entities.antecedent, options_of(resolution.analysis, resolution.links), sex=np.zeros(len(heads)))
    walks = walker.walk(np.where(heads.batch.flag("pronoun")[heads.head], NOWHERE, entities.entity))
    documents, chances = heads.document[linked], walks.to(linked, entities.entity[linked])
    nodes = heads.head[linked] - heads.batch.document_start[documents]
    for document, node, chance in zip(documents.tolist(), nodes.tolist(), chances.tolist(), strict=True):
        found[document][node] = chance
    return found


def evidence_of(surface: Surface, meaning: Meaning, support: Support) -> dict[str, float]:
    flag, number, word = surface.flag, surface.tag("number"), surface.field("word")
    path, chain, node, source = meaning.path, meaning.chain, meaning.mention.head, meaning.path.source.head
    by_links = math.exp(path.log_product)  # groups and the chains of a file were never among the candidates
    evidence = {
        "bias": 1,
        "support": support.get(node, by_links) if len(meaning.sources) == 1 else by_links,
        "weakest link": _log_odds(path.weakest),
        "all links": path.log_product,
    }
    if table_for(meaning.kind) == PHRASES:
        present, is_description = chain.name(meaning.mention), meaning.kind is Kind.DESCRIPTION
        return evidence | {
            "same words": word[node] == word[source] or bool(present and meaning.names[0].spells_out(present)),
            "description": is_description,
            "plural description": is_description and number[node] == "Pl",
            "pointer": meaning.kind is Kind.POINTER,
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
        "uses of the name": math.log(min(chain.uses[word[source]], _MANY_MENTIONS)),
        "person": chain.type == "person",
        "dropped in a relative clause": is_dropped and flag("relative_clause")[surface.parent[node]],
    }
