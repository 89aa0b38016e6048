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
_MANY_MENTIONS = 30
#: The weights are fitted on a reader's links. Between nouns, those of trees are right less often, by these log-odds.
_WITHOUT_READER = 1.2


@cache
def shipped_tables() -> Tables:
    return tomllib.loads(WEIGHTS.read_text("utf-8"))


def tables_of(model: Model) -> Tables:
    """The model's own, or else the shipped ones."""
    tables = {**shipped_tables(), **model.tables}
    if not model.reader:
        tables[PHRASES] = {**tables[PHRASES], "bias": tables[PHRASES]["bias"] - _WITHOUT_READER}
    return tables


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
        surface, path, chain = self._surface, meaning.path, meaning.chain
        node, source, number = meaning.mention.head, path.source.head, self._surface.tag("number")
        name, phrase = chain.name(path.source), chain.name(meaning.mention)
        evidence = {
            "bias": 1,
            "support": self._chance(meaning),
            "last link": _log_odds(meaning.mention.confidence),
            "weakest link": _log_odds(path.weakest),
            "links": math.log1p(path.links),
            "mentions": math.log(min(len(chain.entity.mentions), _MANY_MENTIONS)),
            "proper name": bool(name and name.is_proper),
            "name comes later": node < source,
            "name is a subject": surface.flag("subject")[source],
            "other number": len(meaning.sources) == 1 and differ(number[node], number[source]),
            "other voice": surface.voice[node] != surface.voice[source],
        }
        if name and phrase:
            evidence |= {"same words": name.has_words_of(phrase), "name for a name": phrase.is_proper}
            evidence["person"] = chain.type == "person"
        return evidence

    def _chance(self, meaning: Meaning) -> float:
        """That of a walk to the name. Groups and the chains of a file were never among the candidates."""
        if len(meaning.sources) > 1 or not self._choices:
            return math.exp(meaning.path.log_product)
        word = self._surface.document.form[meaning.path.source.head].lower()
        return self._support.get(meaning.mention.head, {}).get(word, 0)

    @cached_property
    def _support(self) -> dict[int, dict[str, float]]:
        return support(self._surface, self._choices)
