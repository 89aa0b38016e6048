"""A batch of documents as columns over all their nodes, seen through their language modules.

The documents stay as they are. Repaired trees and rewritten tags exist only here.
"""

import logging
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cached_property, reduce
from itertools import chain, compress
from typing import Any

import numpy as np

from ubiu_proj.base.columns import Alphabet, Array, Mask, Nodes, Rows, Symbols, run_starts
from ubiu_proj.language.module import Language
from ubiu_proj.language.rules import FLAG, Condition, Rewrite, Rule, is_feats_entry
from ubiu_proj.language.word_lists import WordList
from ubiu_proj.text import trees
from ubiu_proj.text.passage import EMPTY, Passage, attribute

log = logging.getLogger(__name__)
NOWHERE = -1
UNKNOWN = "U"
#: The value that leaves a tag at UNKNOWN whatever later rules say.
STAYS_UNKNOWN = "unknown"
_FEW_VALUES, _UNTRIED = 100, -1


class Words:
    def __init__(self, documents: Sequence[Passage], languages: Sequence[Language]) -> None:
        """`languages` has one entry a document."""
        self.documents, self.languages = [document.passage() for document in documents], languages
        sizes = [len(document) for document in documents]
        self.document_start = np.cumsum([0, *sizes])
        self.document = np.repeat(np.arange(len(documents)), sizes)
        self.sentences = [sentence for document in documents for sentence in document.sentences]
        self.sentence_start = np.cumsum([0, *(sentence.end - sentence.start for sentence in self.sentences)])
        self.sentence = np.repeat(np.arange(len(self.sentences)), np.diff(self.sentence_start))
        self.is_zero = self._read("id").test(lambda id_: "." in id_)
        given = np.fromiter(chain.from_iterable(document.parent for document in documents), np.int64, len(self))
        given = np.where(given >= 0, given + self.document_start[self.document], given)
        self.parent, self.repaired_arcs = trees.repair(given, self.sentence_start, self.is_zero)
        self._columns: dict[str, Symbols] = {}
        self._flags: dict[str, Array] = {}
        #: The fields that tag sets have set, and on which words.
        self.rewritten: list[tuple[str, Array]] = []
        #: By field and test, the outcome for each of the column's names.
        self._tables: dict[str, dict[object, Array]] = defaultdict(dict)
        #: By field, the words that meet each condition with which a rule begins.
        self._starts: dict[str, dict[Condition, Array]] = defaultdict(dict)
        for language, member in self._members:
            for tagset in language.tagsets:
                affected = member
                if tagset.when:
                    signs = np.concatenate([self._matching(rule, member) for rule in tagset.when])
                    affected = np.bincount(self.document[signs], minlength=len(documents))[self.document] > 0
                for rewrite in tagset.rewrites if affected.any() else ():
                    self._rewrite(rewrite, affected)

    def __len__(self) -> int:
        return len(self.document)

    def report_repairs(self) -> None:
        if self.repaired_arcs:
            source = self.documents[0].source
            log.warning(
                "%s: repaired cycles and roots, for internal use only; arcs changed: %d", source, self.repaired_arcs
            )

    def column(self, name: str) -> Symbols:
        """A field of the rule language, or a tag of the language module."""
        if name not in self._columns:
            self._columns[name] = self._tag(name) if name in self.languages[0].tags else self._field(name)
        return self._columns[name]

    def flag(self, name: str) -> Mask:
        if name not in self._flags:
            flag = np.zeros(len(self), bool)
            for language, member in self._members:
                for rule in language.flags.get(name, []):
                    flag[self._matching(rule, member)] = True
            self._flags[name] = flag
        return self._flags[name]

    def step(self, direction: str, nodes: Nodes) -> Array:
        """The parent, the sentence's previous or next overt word, or the document's first word of the same form.

        NOWHERE stays NOWHERE.
        """
        if direction == "parent":
            table = self.parent
        else:
            table = self._namesake if direction == "namesake" else self._adjacent[direction]
        return np.where(nodes >= 0, table.take(nodes), NOWHERE)

    def first_child(self, wanted: Mask) -> Array:
        """For each node, its first child among the wanted nodes."""
        children = np.flatnonzero(wanted & (self.parent >= 0))[::-1]
        first = np.full(len(self), NOWHERE)
        first[self.parent[children]] = children
        return first

    def by_sentence(self, key: str) -> Symbols:
        """For each node, the value of its sentence's comment."""
        return Symbols.of(sentence.comment(key) or "" for sentence in self.sentences)[self.sentence]

    @cached_property
    def depth(self) -> Array:
        return trees.depths(self.parent)[0]

    @cached_property
    def _adjacent(self) -> dict[str, Array]:
        overt = np.concatenate([[NOWHERE], np.flatnonzero(~self.is_zero), [NOWHERE]])
        passed = np.cumsum(~self.is_zero)
        found = {"prev": overt[passed - ~self.is_zero], "next": overt[passed + 1]}
        return {name: np.where(self.sentence[nodes] == self.sentence, nodes, NOWHERE) for name, nodes in found.items()}

    @cached_property
    def _namesake(self) -> Array:
        form = self.column("form")
        keys = self.document * len(form.names) + form.codes
        _, first, key = np.unique(keys, return_index=True, return_inverse=True)
        return first[key]

    @cached_property
    def _members(self) -> list[tuple[Language, Array]]:
        """Each language, and which words are in it."""
        languages = {id(language): language for language in self.languages}.values()
        return [(one, np.array([other is one for other in self.languages])[self.document]) for one in languages]

    def _read(self, name: str) -> Symbols:
        return Symbols.of(chain.from_iterable(getattr(document, name) for document in self.documents))

    def _field(self, name: str) -> Symbols:
        derived: dict[str, tuple[str, Callable[[str], str]]] = {
            "word": ("form", str.lower),
            "ne": ("misc", _named_entity),
            "role": ("misc", lambda misc: attribute(misc, "Role")),
        }
        if name in derived:
            return self.column(derived[name][0]).map(derived[name][1])
        if is_feats_entry(name):
            return self.column("feats").map(lambda feats: attribute(feats, name))
        column = self._read(name)
        if name == "lemma":
            return column.map(str.lower).where(~column.equals(EMPTY), self.column("word"))
        if name == "deprel" and self.is_zero.any():
            deps = compress(chain.from_iterable(document.deps for document in self.documents), self.is_zero.tolist())
            enhanced = Symbols.of(arcs.partition("|")[0].partition(":")[2] or EMPTY for arcs in deps)
            return column.where(~self.is_zero, enhanced[np.cumsum(self.is_zero) - 1])
        return column

    def _tag(self, name: str) -> Symbols:
        names, codes = {UNKNOWN: 0}, np.zeros(len(self), np.int32)
        for language, member in self._members:
            open_ = member.copy()
            for value, rules in language.tags.get(name, []):
                code = names.setdefault(UNKNOWN if value == STAYS_UNKNOWN else value, len(names))
                for rule in rules:
                    if len(nodes := self._matching(rule, open_)):
                        codes[nodes], open_[nodes] = code, value == UNKNOWN
        return Symbols(codes, list(names))

    def _matching(self, rule: Rule, among: Mask) -> Array:
        """The words that match, of those for which `among` is true."""
        on_word = rule.on_word
        if on_word and not on_word[0].steps:
            rows, on_word = self._meeting(on_word[0]), on_word[1:]
            rows = self._passing(on_word, rows[among[rows]]) if len(rows) else rows
        else:
            rows = self._passing(on_word, among.nonzero()[0])
        for quantifier, conditions in rule.on_child.items() if len(rows) else ():
            marked = np.zeros(len(self) + 1, bool)
            marked[rows] = True
            children = self._passing(conditions, marked[self.parent].nonzero()[0])
            marked[self.parent[children]] = False
            rows = rows[marked[rows] if quantifier == "nochild" else ~marked[rows]]
        return rows

    def _passing(self, conditions: list[Condition], rows: Rows) -> Array:
        for condition in conditions:
            if len(rows):
                rows = rows[self._holds(condition, rows)]
        return rows

    def _meeting(self, condition: Condition) -> Array:
        known = self._starts[condition.field]
        if condition not in known:
            known[condition] = self._holds(condition, slice(None)).nonzero()[0]
        return known[condition]

    def _holds(self, condition: Condition, rows: Any) -> Mask:
        """A neighbour that does not exist has the empty value, and no flag."""
        steps, field, negated, matches = condition
        for direction in steps:
            rows = self.step(direction, rows)
        if field == FLAG and isinstance(matches, frozenset):
            holds = reduce(np.logical_or, [self.flag(flag)[rows] for flag in matches])
        else:
            holds = self._outcomes(field, matches, rows)
        if steps:
            holds[rows < 0] = "" in matches if isinstance(matches, frozenset) else bool(matches(""))
        return ~holds if negated else holds

    def _outcomes(self, field: str, matches: Any, rows: Any) -> Mask:
        """Whether each row's value matches. A test runs at most once for a value, and only for values that it meets."""
        column, tables = self.column(field), self._tables[field]
        if matches not in tables:
            tables[matches] = _table(column.names, matches.members if isinstance(matches, WordList) else matches)
        codes, table = column.codes[rows], tables[matches]
        if table.dtype != bool and len(untried := codes[table.take(codes) == _UNTRIED]):
            untried = np.bincount(untried).nonzero()[0]
            table[untried] = np.fromiter(map(matches, map(column.names.__getitem__, untried.tolist())), bool)
        return table.take(codes).view(bool)

    def _rewrite(self, rewrite: Rewrite, among: Mask) -> None:
        nodes = self._matching(rewrite.rule, among)
        for action, value in rewrite.actions:
            if not len(nodes):
                return
            if action == "swap":
                nodes = self._swap(nodes, value)
            elif action == "lift":
                self._lift(nodes)
            else:
                self._set(action, nodes, value)

    def _set(self, name: str, nodes: Nodes, value: str) -> None:
        untouched = np.ones(len(self), bool)
        untouched[nodes] = False
        self._columns[name] = self.column(name).where(untouched, value)
        self._starts.pop(name, None)
        self._tables.pop(name, None)
        self.rewritten.append((name, nodes))

    def _lift(self, nodes: Nodes) -> None:
        """Attach each node to its grandparent, and a chain of such nodes to the one place above them all."""
        nodes = nodes[self.step("parent", self.parent[nodes]) >= 0]
        lifted = np.zeros(len(self) + 1, bool)
        lifted[nodes] = True
        target = np.arange(len(self))
        target[nodes] = self.parent[nodes]
        while lifted[target[nodes]].any():
            target[nodes] = target[target[nodes]]
        self.parent[nodes] = self.parent[target[nodes]]

    def _swap(self, nodes: Nodes, relation: str) -> Array:
        """Each node takes its parent's place, relation and dependents; the parent becomes its `relation`."""
        nodes = nodes[(self.parent[nodes] >= 0) & ~np.isin(self.parent[nodes], nodes)]
        nodes = nodes[np.argsort(self.parent[nodes], kind="stable")]
        nodes = nodes[run_starts(self.parent[nodes])]
        demoted = self.parent[nodes]
        successor = np.append(np.arange(len(self)), NOWHERE)
        successor[demoted] = nodes
        self.parent[nodes] = self.parent[demoted]
        self.parent = successor[self.parent]
        self.parent[demoted] = nodes
        self.column("deprel").codes[nodes] = self.column("deprel").codes[demoted]
        self._set("deprel", demoted, relation)
        return nodes


def _table(names: Alphabet, matches: Any) -> Array:
    if isinstance(matches, frozenset):
        return names.among(matches)
    return (
        np.fromiter(map(matches, names), bool) if len(names) <= _FEW_VALUES else np.full(len(names), _UNTRIED, np.int8)
    )


def _named_entity(misc: str) -> str:
    tag = attribute(misc, "NER")
    if tag[1:2] == "-":  # B-PER, I-PER
        return tag[2:]
    return "" if tag == "O" else tag
