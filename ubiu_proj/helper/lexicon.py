"""What the training chains tell about words: which pronouns take them up, and what type of entity they name."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..columns import Array, Symbols, as_symbols, row_keys
from ..features.mention import numbers, symbols
from ..features.word import word_feature
from ..markables.heads import Annotation
from ..mentions import Text
from .encoding import Lookup, Rates

_TYPES = 6
#: A trait is looked up by a word's lemma; by its ending, for lemmas that training did not see; and by its place under
#: its parent, which tells something even about a pronoun or a zero.
_KEYS = {"": "lemma", "_by_ending": "ending", "_by_context": "context"}


@dataclass
class Lexicon:
    #: For each trait, one table of percentages for each key.
    traits: dict[str, list[Lookup]]

    def describe(self, text: Text) -> None:
        keys = [as_symbols(word_feature(text, key)) for key in _KEYS.values()]
        hashes = [key.name_hashes() for key in keys]
        found = {
            name: [table.find(own)[key.codes] for table, key, own in zip(tables, keys, hashes, strict=True)]
            for name, tables in self.traits.items()
        }
        _set_traits(text, found)


def _set_traits(text: Text, traits: dict[str, list[Array]]) -> None:
    for name, columns in traits.items():
        text.features |= {name + suffix: column for suffix, column in zip(_KEYS, columns, strict=True)}
    types = np.array([traits[f"type{n}"] for n in range(_TYPES)], np.float32) + 2
    blended = np.where(text.flag("pronoun"), types[:, 2], types[:, 0] * np.sqrt(types[:, 1] * types[:, 2]))
    text.features["type_shares"] = (blended / blended.sum(0)).T
    text.features["likely_type"] = Symbols(blended.argmax(0).astype(np.int32), [f"type{n}" for n in range(_TYPES)])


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


def _repeated_lemmas(text: Text, entity: Array) -> tuple[Array, Array]:
    """For each word, whether it corefers with the last word of its lemma in the document, and whether there is one."""
    keys = row_keys([text.document, text.column("lemma").codes], len(text))
    order = np.argsort(keys, kind="stable")
    same, repeated = np.zeros(len(text), bool), np.zeros(len(text), bool)
    repeated[order[1:]] = np.diff(keys[order]) == 0
    same[order[1:]] = np.diff(entity[order]) == 0
    return same & (entity >= 0), repeated


def fit_lexicon(annotation: Annotation, part: Array, words: bool) -> Lexicon:
    """Also describes the training words, each by what the other documents tell."""
    text = annotation.mentions.text
    entity = np.full(len(text), -1)
    entity[annotation.mentions.head] = annotation.entity
    is_head = entity >= 0
    targets = [(name, target[entity], is_head & evidence[entity]) for name, target, evidence in _targets(annotation)]
    targets.append(("mentionhood", is_head, np.ones(len(text), bool)))
    targets.append(("constancy", *_repeated_lemmas(text, entity)))
    keys = [Rates(as_symbols(word_feature(text, key)), part) for key in _KEYS.values()]
    lookups: dict[str, list[Lookup]] = {}
    held_out: dict[str, list[Array]] = {}

    def percent(rate: Array | float) -> Array:
        return (np.round(np.asarray(rate) * 25) * 4).astype(np.uint8)

    for name, target, counted in targets:
        for key in keys:
            by_word, by_row, prior = key.of(target, counted & words, 0.7)
            lookups.setdefault(name, []).append(Lookup.of(key.hashes, percent(by_word), int(percent(prior))))
            held_out.setdefault(name, []).append(percent(by_row))
    _set_traits(text, held_out)
    return Lexicon(lookups)
