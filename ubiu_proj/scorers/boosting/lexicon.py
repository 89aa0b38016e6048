"""What the training chains tell about words: which pronouns take them up, and what type of entity they name."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from operator import call

import numpy as np

from ubiu_proj.base.columns import Array, Mask, Symbols, as_symbols, row_keys
from ubiu_proj.features.mention import numbers, symbols
from ubiu_proj.features.word import word_feature
from ubiu_proj.mentions.gold import GoldMentions
from ubiu_proj.mentions.labelling import Labelled
from ubiu_proj.scorers.boosting.binning import Lookup, Rates
from ubiu_proj.text.batch import Batch

_TYPES = 6
_SMOOTHING = 0.7
#: A trait is looked up by a word's lemma; by its ending, for lemmas that training did not see; and by its place under
#: its parent, which tells something even about a pronoun or a zero.
_KEYS = {"": "lemma", "_by_ending": "ending", "_by_context": "context"}
#: Rates are kept in steps of so many percent. No type is less likely than the second.
_PERCENT_STEP, _LEAST_PERCENT = 4, 2


@dataclass
class Lexicon:
    #: For each trait, one table of percentages for each key.
    traits: dict[str, list[Lookup]]

    def describe(self, batch: Batch) -> None:
        keys = [as_symbols(word_feature(batch, key)) for key in _KEYS.values()]
        _set_traits(batch, {name: list(map(call, tables, keys)) for name, tables in self.traits.items()})


def _set_traits(batch: Batch, traits: dict[str, list[Array]]) -> None:
    for name, columns in traits.items():
        batch.features |= {name + suffix: column for suffix, column in zip(_KEYS, columns, strict=True)}
    percentages = np.array([traits[f"type{n}"] for n in range(_TYPES)], np.float32) + _LEAST_PERCENT
    by_lemma, by_ending, by_context = percentages.swapaxes(0, 1)
    blended = np.where(batch.flag("pronoun"), by_context, by_lemma * np.sqrt(by_ending * by_context))
    batch.features["type_shares"] = (blended / blended.sum(0)).T
    batch.features["likely_type"] = Symbols(blended.argmax(0).astype(np.int32), [f"type{n}" for n in range(_TYPES)])


def _targets(gold: GoldMentions) -> Iterator[tuple[str, Array, Array]]:
    """Each trait with its value by entity, and the entities that are evidence for it."""
    mentions, entities = gold.mentions, len(gold.entity_type)
    personal = numbers(mentions, "is_personal")

    def holds(condition: Mask) -> Mask:
        return np.bincount(gold.entity[condition], minlength=entities) > 0

    gender, number = symbols(mentions, "gender"), symbols(mentions, "number")
    masculine, feminine = (holds(personal & gender.equals(value)) for value in "MF")
    human = masculine | feminine | holds(numbers(mentions, "is_participant") | numbers(mentions, "is_speaker"))
    chained = np.bincount(gold.entity, minlength=entities) > 1
    yield "animacy", human, chained
    yield "femininity", feminine, masculine != feminine
    yield "plurality", holds(personal & number.equals("Pl")), holds(personal)
    yield "pronominality", holds(personal), np.ones(entities, bool)
    types = np.array(gold.entity_type)
    common = [name for name, _ in Counter(filter(None, gold.entity_type)).most_common(_TYPES)]
    for n in range(_TYPES):
        yield f"type{n}", (types == common[n] if n < len(common) else np.zeros(entities, bool)), types != ""


def _repeated_lemmas(batch: Batch, entity: Array) -> tuple[Array, Array]:
    """For each word, whether it corefers with the last word of its lemma in the document, and whether there is one."""
    keys = row_keys([batch.document, batch.column("lemma").codes], len(batch))
    order = np.argsort(keys, kind="stable")
    same, repeated = np.zeros(len(batch), bool), np.zeros(len(batch), bool)
    repeated[order[1:]] = np.diff(keys[order]) == 0
    same[order[1:]] = np.diff(entity[order]) == 0
    return same & (entity >= 0), repeated


def fit_lexicon(gold: GoldMentions, part: Array, words: bool) -> Lexicon:
    """Also describes the training words, each by what the other documents tell."""
    batch = gold.mentions.batch
    entity = np.full(len(batch), -1)
    entity[gold.mentions.head] = gold.entity
    is_head = entity >= 0
    targets = [(name, target[entity], is_head & evidence[entity]) for name, target, evidence in _targets(gold)]
    level = gold.labelled[batch.document]
    constant, repeated = _repeated_lemmas(batch, entity)
    targets.append(("mentionhood", is_head, level == Labelled.ALL))
    targets.append(("constancy", constant, repeated & (level <= Labelled.CHAINS)))
    keys = [Rates(as_symbols(word_feature(batch, key)), part) for key in _KEYS.values()]
    lookups: dict[str, list[Lookup]] = {}
    held_out: dict[str, list[Array]] = {}

    def percent(rate: Array | float) -> Array:
        return (np.round(np.asarray(rate) * (100 // _PERCENT_STEP)) * _PERCENT_STEP).astype(np.uint8)

    for name, target, counted in targets:
        for key in keys:
            by_word, by_row, prior = key.of(target, counted & words, _SMOOTHING)
            lookups.setdefault(name, []).append(Lookup.of(key.hashes, percent(by_word), int(percent(prior))))
            held_out.setdefault(name, []).append(percent(by_row))
    _set_traits(batch, held_out)
    return Lexicon(lookups)
