"""Carrying a draft over to a revised text, such as one in which a typo was fixed."""

from collections.abc import Iterator
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import chain

from ubiu_proj.text.document import Document
from ubiu_proj.text.zeros import COLUMNS, Zero, with_zeros
from ubiu_proj.web.draft import Draft, Mark

#: A change of so many words in a row, or fewer, is a respelling: its mentions stay, and the document stays checked.
_RESPELT = 3


class Revision:
    """How the words of a document correspond to those of a later one."""

    def __init__(self, old: Document, new: Document) -> None:
        self._old, self._new = old, new
        #: By node of the old document, the nodes that stand for it.
        self._counterparts: dict[int, list[int]] = {}
        self._is_slight, unchanged = True, 0
        for kind, before, after in _differences(old, new):
            is_slight = kind == "equal" or max(len(before), len(after)) <= _RESPELT
            self._is_slight &= is_slight
            unchanged += len(before) * (kind == "equal")
            if is_slight and len(before) == len(after):
                self._counterparts |= {node: [twin] for node, twin in zip(before, after, strict=True)}
            elif is_slight and after:
                self._counterparts |= dict.fromkeys(before, after)
        #: The share of the shorter one's words that the other has too, in the same order.
        self.likeness = unchanged / min(len(old.overt_nodes()), len(new.overt_nodes()))

    def carry(self, draft: Draft) -> Draft:
        """Mentions whose heads are gone are left out. Words that stayed keep the zeros that they had."""
        old, counterparts = self._old, self._counterparts
        zeros = {node: zero for node in range(len(old)) if old.is_zero(node) and (zero := self._zero(node))}
        stayed = set(chain.from_iterable(counterparts.values()))
        doubles = {node for node, parent in enumerate(self._new.parent) if self._new.is_zero(node) and parent in stayed}
        base, moved, added = with_zeros(self._new, list(zeros.values()), doubles)
        nodes = {node: [moved[twin] for twin in twins] for node, twins in counterparts.items()}
        nodes |= {node: [place] for node, place in zip(zeros, added, strict=True)}
        sentence_of = base.sentence_numbers()

        def carried(mark: Mark) -> Mark:
            head = nodes[mark.head][-1]
            twins = {twin for word in mark.words for twin in nodes.get(word, ())}
            words = sorted(twin for twin in twins if sentence_of[twin] == sentence_of[head])
            has_gap = mark.words[-1] - mark.words[0] >= len(mark.words)
            return mark._replace(words=tuple(words if has_gap else range(words[0], words[-1] + 1)), head=head)

        kept = draft.without([number for number, mark in enumerate(draft.marks) if mark.head not in nodes])
        marks = {(mark.words, mark.entity): mark for mark in map(carried, kept.marks)}
        confirmed = frozenset(nodes[node][-1] for node in draft.confirmed if node in nodes)
        base = replace(base, entity_fields=old.entity_fields, has_heads=old.has_heads)
        revised = replace(draft, base=base, confirmed=confirmed, checked=draft.checked and self._is_slight)
        return revised.with_marks(marks.values())

    def _zero(self, node: int) -> Zero | None:
        old, counterparts = self._old, self._counterparts
        word, _, _ = old.id[node].partition(".")
        step = 1 if word == "0" else -1
        beside = next(n for n in range(node, len(old) if step > 0 else -1, step) if not old.is_zero(n))
        if old.parent[node] not in counterparts:
            return None
        parent, cells = counterparts[old.parent[node]][-1], {name: getattr(old, name)[node] for name in COLUMNS}
        relation = old.deps[node].split("|")[0].partition(":")[2]
        anchor = counterparts.get(beside, [parent])[0 if step > 0 else -1]
        if self._new.sentence_at(anchor) != self._new.sentence_at(parent):
            return Zero(parent, False, parent, relation, cells)
        return Zero(anchor, step < 0 and beside in counterparts, parent, relation, cells)


def _differences(old: Document, new: Document) -> Iterator[tuple[str, list[int], list[int]]]:
    """difflib's opcodes, with their nodes. Words are compared only where sentences differ, which keeps a book quick."""
    olds, news = ([document.overt_nodes(sentence) for sentence in document.sentences] for document in (old, new))
    before_texts, after_texts = ([" ".join(d.overt_forms(sentence)) for sentence in d.sentences] for d in (old, new))
    for kind, start, end, new_start, new_end in SequenceMatcher(None, before_texts, after_texts).get_opcodes():
        before, after = list(chain(*olds[start:end])), list(chain(*news[new_start:new_end]))
        if kind == "equal" and len(before) == len(after):
            yield kind, before, after
            continue
        words = SequenceMatcher(None, [old.form[node] for node in before], [new.form[node] for node in after])
        for change, first, last, new_first, new_last in words.get_opcodes():
            yield change, before[first:last], after[new_first:new_last]
