"""Which pronouns a language module misses in text that has no labels, and rules that would find them.

A resolver's chains stand in for the labels: a short word that keeps referring back is a pronoun, whatever its tags say.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import regex

from ubiu_proj.base.columns import Array, Nodes, commonest
from ubiu_proj.evaluation.module_check import in_context
from ubiu_proj.features.mention import symbols
from ubiu_proj.language.module import Language
from ubiu_proj.mentions.gold import GoldMentions, gold_mentions
from ubiu_proj.text.batch import Batch
from ubiu_proj.text.document import Document
from ubiu_proj.text.words import UNKNOWN

#: A word counts from so many times of referring back, which must be this share of all its uses.
_FEWEST_USES, _ANAPHORIC_SHARE = 3, 0.4
#: A module misses what it finds in less than this share of the uses. A value is proposed if this share shows it.
_FOUND_SHARE = 0.8
_TAGS = ("number", "gender", "person")


@dataclass
class Gap:
    word: str
    count: int
    #: The flags that it should have, and for each tag that is unknown the value that it seems to have.
    flags: list[str]
    tags: dict[str, str]
    example: str

    @property
    def lacks(self) -> str:
        return ", ".join([*self.flags, *(f"{tag} {value}" for tag, value in self.tags.items())])


def pronoun_gaps(language: Language, resolved: Sequence[Document]) -> list[Gap]:
    """The commonest first."""
    batch = Batch(resolved, [language] * len(resolved))
    found = gold_mentions(batch, resolved)
    head, word = found.mentions.head, batch.column("word")
    is_open_class = batch.flag("noun") | batch.flag("name") | batch.flag("verb") | batch.is_zero
    uses, occurrences = defaultdict(list), np.bincount(word.codes)
    for row in np.flatnonzero(found.anaphoric & (found.span[0] == found.span[1]) & ~is_open_class[head]).tolist():
        uses[word.codes[head[row]]].append(row)
    partners, gaps = {tag: _entity_values(found, tag) for tag in _TAGS}, []
    for code, rows in sorted(uses.items(), key=lambda item: -len(item[1])):
        nodes, name = head[rows], word.names[code]
        if len(rows) < max(_FEWEST_USES, _ANAPHORIC_SHARE * occurrences[code]) or _is_derived(batch, nodes):
            continue
        flags = _missing_flags(batch, nodes)
        is_personal = "personal" in flags or batch.flag("personal")[nodes].any()
        values = {tag: _missing_value(batch, nodes, tag, partners[tag][rows]) for tag in _TAGS if is_personal}
        if flags or any(values.values()):
            tags = {tag: value for tag, value in values.items() if value}
            gaps.append(Gap(name, len(rows), flags, tags, in_context(batch, int(nodes[0]))))
    return gaps


def _is_derived(batch: Batch, nodes: Nodes) -> bool:
    """An adjective or a number that refers back, such as *Polish* to Poland, is no pronoun."""
    return bool((batch.flag("content") & ~batch.flag("possessive"))[nodes].mean() > _FOUND_SHARE)


def _missing_flags(batch: Batch, nodes: Nodes) -> list[str]:
    def share(*flags: str) -> float:
        return float(np.logical_or.reduce([batch.flag(flag)[nodes] for flag in flags]).mean())

    if share("relative", "demonstrative", "reflexive") > 1 - _FOUND_SHARE:
        return []
    modifies_noun = batch.flag("noun")[batch.parent[nodes]] & ~batch.flag("outside")[nodes]
    wanted = ["pronoun", "personal", *["possessive"] * bool(modifies_noun.mean() > _FOUND_SHARE)]
    return [flag for flag in wanted if share(flag) < _FOUND_SHARE]


def _missing_value(batch: Batch, nodes: Nodes, tag: str, of_partners: Array) -> str:
    """What the word's other uses show or, where none does, its entities' other mentions."""
    values = np.array(batch.column(tag)[nodes].strings())
    if (values != UNKNOWN).mean() >= _FOUND_SHARE:
        return ""
    shown = values if (values != UNKNOWN).sum() >= _FEWEST_USES else of_partners
    counts = Counter(shown[shown != UNKNOWN].tolist())
    value, count = counts.most_common(1)[0] if counts else ("", 0)
    return value if count >= max(_FEWEST_USES, _FOUND_SHARE * counts.total(), len(nodes) / 2) else ""


def _entity_values(found: GoldMentions, tag: str) -> Array:
    """By mention, the commonest known value in its entity."""
    values = symbols(found.mentions, tag)
    known = ~values.equals(UNKNOWN)
    by_entity = commonest(found.entity[known].tolist(), values[known].strings())
    return np.array([by_entity.get(entity, UNKNOWN) for entity in found.entity.tolist()])


def drafted_rules(gaps: Sequence[Gap]) -> dict[str, dict[str, str | list[str]]]:
    """The sections of a module that would close these gaps."""
    words: dict[tuple[str, str], list[str]] = defaultdict(list)
    for gap in gaps:
        for place in (*(("flags", flag) for flag in gap.flags), *gap.tags.items()):
            words[place].append(regex.escape(gap.word).replace("\\ ", r"\s"))
    sections: dict[str, dict[str, str | list[str]]] = defaultdict(dict)
    for (section, key), members in sorted(words.items()):
        rule = f"word={'|'.join(members)} is!=noun|name|verb"
        sections[section][key] = ["...", rule] if section == "flags" else rule
    return dict(sections)
