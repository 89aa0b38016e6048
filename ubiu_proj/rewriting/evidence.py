"""The evidence that a meaning is right, and the probability that a logistic model makes of it."""

import math
import tomllib
from collections.abc import Mapping, Sequence
from functools import cache, cached_property
from pathlib import Path

from ubiu_proj.rewriting.agreement import differ
from ubiu_proj.rewriting.meanings import Kind, Meaning
from ubiu_proj.rewriting.paths import bounded
from ubiu_proj.rewriting.support import Choice, support
from ubiu_proj.store.model import Model
from ubiu_proj.text.surface import Surface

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
    def __init__(self, surface: Surface, choices: Sequence[Choice]) -> None:
        self._surface, self._choices = surface, choices

    def of(self, meaning: Meaning) -> dict[str, float]:
        surface, flag, path, chain = self._surface, self._surface.flag, meaning.path, meaning.chain
        node, source, number = meaning.mention.head, path.source.head, self._surface.tag("number")
        evidence = {
            "bias": 1,
            "support": (chance := self._chance(meaning)),
            "support squared": chance**2,
            "last link": _log_odds(meaning.mention.confidence),
            "weakest link": _log_odds(path.weakest),
            "all links": path.log_product,
            "links": math.log1p(path.links),
            "sentences between": math.log1p(abs(surface.sentence[node] - surface.sentence[source])),
            "pronouns nearby": math.log1p(sum(flag("pronoun")[max(0, node - _NEARBY_WORDS) : node + _NEARBY_WORDS])),
            "name is a subject": flag("subject")[source],
            "name is a predicate": flag("last_resort")[source],
            "other number": len(meaning.sources) == 1 and differ(number[node], number[source]),
        }
        if table_for(meaning.kind) == PHRASES:
            return evidence | {"no noun": flag("points_alone")[node], "name is a modifier": flag("no_article")[source]}
        is_dropped = surface.document.is_zero(node)
        return evidence | {
            "proper name": any(name.is_proper for name in meaning.names()),
            "uses of the name": math.log(min(chain.uses[surface.field("word")[source]], _MANY_MENTIONS)),
            "person": chain.type == "person",
            "dropped in a relative clause": is_dropped and flag("relative_clause")[surface.parent[node]],
        }

    def _chance(self, meaning: Meaning) -> float:
        """That of a walk to the name. Groups and the chains of a file were never among the candidates."""
        if len(meaning.sources) > 1 or not self._choices:
            return math.exp(meaning.path.log_product)
        word = self._surface.document.form[meaning.path.source.head].lower()
        return self._support.get(meaning.mention.head, {}).get(word, 0)

    @cached_property
    def _support(self) -> dict[int, dict[str, float]]:
        return support(self._surface, self._choices)
