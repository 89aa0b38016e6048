"""Adding and removing zeros, which moves the row numbers of all later nodes."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import NamedTuple

from ubiu_proj.language.written import WRITTEN
from ubiu_proj.text.document import Document
from ubiu_proj.text.passage import EMPTY, UNPARSED, attribute

COLUMNS = ("form", "lemma", "upos", "xpos", "feats", "deprel", "misc")
_ZERO_IN_DEPS = re.compile(r"(?<![^|])\d+\.\d+(?=:)")


class Zero(NamedTuple):
    """Nodes are those of the document before the change."""

    #: It stands before this node or, if it `follows`, after it.
    beside: int
    follows: bool
    parent: int
    relation: str
    #: By the names in COLUMNS. The others are empty.
    cells: dict[str, str]
    #: A pronoun that is split off a verb is placed as a zero is, but gets the id of a word.
    is_overt: bool = False


def pronoun_feats(document: Document, word: int, relation: str) -> str:
    """The FEATS of a zero with this relation, from what the word that agrees with it shows."""
    shown = {name: attribute(document.feats[word], entry) for name, entry in WRITTEN["agreement"][relation].items()}
    return "|".join([*(f"{name}={value}" for name, value in shown.items() if value), WRITTEN["pronoun"]["feats"]])


class Rearranged(NamedTuple):
    #: Without entities.
    document: Document
    #: The new row of each node that stayed, and that of each added zero.
    moved: dict[int, int]
    added: list[int]


def with_zeros(old: Document, added: Sequence[Zero] = (), removed: Collection[int] = ()) -> Rearranged:
    # The added zeros count as rows after the last, until all are put in order.
    before: dict[int, list[int]] = {}
    after: dict[int, list[int]] = {}
    for row, zero in enumerate(added, len(old)):
        (after if zero.follows else before).setdefault(zero.beside, []).append(row)
    parents = [*old.parent, *(zero.parent for zero in added)]
    old_deps = [*old.deps, *(f"{old.id[zero.parent]}:{zero.relation}" for zero in added)]
    new = replace(old, sentences=[], id=[], deps=[], entities=[], links={})
    order: list[int] = []
    for sentence in old.sentences:
        nodes = range(sentence.start, sentence.end)
        rows = [row for node in nodes for row in (*before.get(node, ()), node, *after.get(node, ()))]
        rows = [row for row in rows if row not in removed]
        ids = _ids([old.is_zero(row) if row < len(old) else not added[row - len(old)].is_overt for row in rows])
        renamed = {old.id[row]: id_ for row, id_ in zip(rows, ids, strict=True) if row < len(old)}
        new.sentences.append(replace(sentence, start=len(order), end=len(order) + len(rows)))
        new.deps += (_renamed(old_deps[row], renamed) for row in rows)
        new.id += ids
        order += rows
    moved = {row: place for place, row in enumerate(order)}
    for name in COLUMNS:
        column = [*getattr(old, name), *(zero.cells.get(name, EMPTY) for zero in added)]
        setattr(new, name, [column[row] for row in order])
    new.parent = [moved.get(parents[row], UNPARSED) if parents[row] >= 0 else parents[row] for row in order]
    new.multiword = {moved[node]: line for node, line in old.multiword.items()}
    places = [moved.pop(row) for row in range(len(old), len(parents))]
    return Rearranged(new, moved, places)


def _ids(are_zeros: list[bool]) -> list[str]:
    ids, word, zero = [], 0, 0
    for is_zero in are_zeros:
        word, zero = (word, zero + 1) if is_zero else (word + 1, 0)
        ids.append(f"{word}.{zero}" if is_zero else str(word))
    return ids


def _renamed(deps: str, ids: dict[str, str]) -> str:
    return _ZERO_IN_DEPS.sub(lambda found: ids.get(found[0], found[0]), deps) if "." in deps else deps


def has_dependents(document: Document, zero: int) -> bool:
    """As the stand-in for an elided verb has."""
    sentence = document.sentences[document.sentence_at(zero)]
    cells = document.deps[sentence.start : sentence.end]
    return any(document.id[zero] in _ZERO_IN_DEPS.findall(deps) for deps in cells)
