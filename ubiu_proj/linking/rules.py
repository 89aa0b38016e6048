"""Links that no pair of an anaphor and an earlier mention can express. They serve pronouns that have no other."""

import numpy as np

from ubiu_proj.base.columns import Array, Mask, Rows
from ubiu_proj.features.grammar import agrees, opposite
from ubiu_proj.features.mention import numbers, symbols
from ubiu_proj.features.word import neighbour
from ubiu_proj.linking.entities import Entities
from ubiu_proj.mentions.tables import Mentions, Pairs
from ubiu_proj.text.words import NOWHERE

#: Estimates, not calibrated. benchmarks/rules.py measures the first rule, without its condition of a person.
_FORWARD_CONFIDENCE, _GROUP_CONFIDENCE = 0.85, 0.8
_MOST_MEMBERS, _SENTENCES_BACK, _MENTIONS_BACK = 3, 2, 30


def _unlinked_pronouns(entities: Entities, paired_rows: Rows) -> Array:
    rows = paired_rows[entities.antecedent[paired_rows] < 0]
    heads = entities.heads[rows]
    return rows[numbers(heads, "is_third_person") & ~numbers(heads, "is_dummy")]


def link_forward(entities: Entities, paired_rows: Rows) -> None:
    """As in "When she arrived, Marla waved"."""
    heads, rows = entities.heads, _unlinked_pronouns(entities, paired_rows)
    if not len(rows):
        return
    named = heads.at(neighbour(heads.batch, "later_subject")[heads.head[rows]])
    rows, named = rows[named >= 0], named[named >= 0]
    mentions = heads[np.concatenate([rows, named])]
    ones, others = np.arange(len(rows)), len(rows) + np.arange(len(rows))
    traits = numbers(mentions, "traits")
    fits = ~numbers(mentions, "is_pronoun")[others] & ((traits[ones] & opposite(traits[others])) == 0)
    # A thing is seldom taken up before it is named, so only the memory's own vote links one.
    sure = agrees(Pairs(mentions, ones, others)).equals("C") & symbols(mentions, "being").equals("person")[others]
    for row, name, is_sure in zip(rows[fits].tolist(), named[fits].tolist(), sure[fits].tolist(), strict=True):
        confidence = _FORWARD_CONFIDENCE
        if entities.antecedent[name] == row:
            confidence, entities.antecedent[name] = entities.confidence[name], NOWHERE
        elif not is_sure or entities.entity[row] == entities.entity[name]:
            continue
        else:
            entities.join(row, name)
        entities.antecedent[row], entities.confidence[row] = name, confidence
        entities.reason[row] = (
            "It stands in an opening clause, and agrees with the subject of the main clause that follows."
        )


def link_groups(entities: Entities, paired_rows: Rows) -> None:
    """As in "Osric met Tilda. They ate": the last sentence that speaks of people has two or three, and no plural."""
    heads, rows = entities.heads, _unlinked_pronouns(entities, paired_rows)
    rows = rows[symbols(heads[rows], "number").equals("Pl")]
    if not len(rows):
        return
    people = _people(heads, entities.stands_alone | (np.bincount(entities.entity)[entities.entity] > 1))
    plural = symbols(heads[people], "number").equals("Pl") | numbers(heads[people], "is_participant")
    for row in rows.tolist():
        end = int(np.searchsorted(people, row))
        near = np.arange(max(0, end - _MENTIONS_BACK), end)
        near = near[heads.document[people[near]] == heads.document[row]]
        distance = heads.sentence[row] - heads.sentence[people[near]]
        for reach in range(_SENTENCES_BACK + 1):
            members = {entities.entity[person]: person for person in people[near[distance <= reach]].tolist()}
            if len(members) > _MOST_MEMBERS or plural[near[distance <= reach]].any():
                break
            if len(members) > 1:
                entities.parts[row] = sorted(members.values())
                entities.confidence[row] = _GROUP_CONFIDENCE / (len(members) - 1) / max(1, reach) ** 0.5
                entities.reason[row] = "It is plural and has no plural antecedent, and these people were just named."
                break


def _people(heads: Mentions, is_mention: Mask) -> Array:
    rows = np.flatnonzero(is_mention & heads.batch.column("being").equals("person")[heads.head])
    people = heads[rows]
    is_description = [numbers(people, name) for name in ("is_apposition", "has_copula", "is_name_part", "is_relative")]
    return rows[~np.any(is_description, 0)]
