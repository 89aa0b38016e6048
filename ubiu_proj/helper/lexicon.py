"""What the training chains tell about words: which pronouns take them up, and what type of entity they name."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..columns import Array, Symbols
from ..features.mention import numbers, symbols
from ..markables.heads import Annotation
from ..mentions import Mentions
from .encoding import Lookup, rates

_TYPES = 6
_KEYS = ("lemma", "ending")


@dataclass
class Lexicon:
    #: For each trait, a percentage by lemma, and one by ending for the lemmas that training did not see.
    traits: dict[str, list[Lookup]]

    def describe(self, mentions: Mentions) -> None:
        keys = [symbols(mentions, key) for key in _KEYS]
        _set_traits(mentions, {name: [f(key) for f, key in zip(fs, keys, strict=True)] for name, fs in self.traits.items()})


def _set_traits(mentions: Mentions, traits: dict[str, list[Array]]) -> None:
    for name, (by_lemma, by_ending) in traits.items():
        mentions.learned[name], mentions.learned[f"{name}_by_ending"] = by_lemma, by_ending
    types = np.array([traits[f"type{n}"] for n in range(_TYPES)], np.int64)
    blended = 2 * types[:, 0] + types[:, 1]
    mentions.learned["likely_type"] = Symbols(blended.argmax(0).astype(np.int32), [f"type{n}" for n in range(_TYPES)])


def _targets(annotation: Annotation) -> Iterator[tuple[str, Array, Array]]:
    """Each trait with its value by entity, and the entities that are evidence for it."""
    mentions, entities = annotation.mentions, len(annotation.entity_type)
    personal = numbers(mentions, "is_personal")

    def holds(condition: Array) -> Array:
        return np.bincount(annotation.entity[condition], minlength=entities) > 0

    gender, number = symbols(mentions, "gender"), symbols(mentions, "number")
    masculine, feminine = (holds(personal & gender.equals(value)) for value in "MF")
    human = masculine | feminine | holds(numbers(mentions, "is_participant") | numbers(mentions, "is_speaker"))
    chained = np.bincount(annotation.entity, minlength=entities) > 1
    yield "animacy", human, chained
    yield "femininity", feminine, masculine != feminine
    yield "plurality", holds(personal & number.equals("Pl")), holds(personal)
    yield "pronominality", holds(personal), np.ones(entities, bool)
    types = np.array(annotation.entity_type)
    common = [name for name, _ in Counter(filter(None, annotation.entity_type)).most_common(_TYPES)]
    for n in range(_TYPES):
        yield f"type{n}", (types == common[n] if n < len(common) else np.zeros(entities, bool)), types != ""


def fit_lexicon(mentions: Mentions, annotation: Annotation, part: Array, words: bool) -> Lexicon:
    """Also describes `mentions`, each by what the other documents tell."""
    row = annotation.rows_for(mentions)
    keys = [symbols(mentions, key) for key in _KEYS]
    lookups: dict[str, list[Lookup]] = {}
    held_out: dict[str, list[Array]] = {}

    def percent(rate: Array | float) -> Array:
        return (np.round(np.asarray(rate) * 25) * 4).astype(np.uint8)

    for name, target, evidence in _targets(annotation):
        counted = (row >= 0) & evidence[annotation.entity[row]] & words
        for key in keys:
            by_word, by_row, prior = rates(key, target[annotation.entity[row]], counted, part, 0.7)
            lookups.setdefault(name, []).append(Lookup.of(key, percent(by_word), int(percent(prior))))
            held_out.setdefault(name, []).append(percent(by_row))
    _set_traits(mentions, held_out)
    return Lexicon(lookups)
