"""A batch of documents as columns over all their nodes, seen through their language modules.

The documents stay as they are. Repaired trees and rewritten tags exist only here.
"""

import logging
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cached_property, reduce
from itertools import chain, count

import numpy as np

from ubiu_proj.base.columns import Array, Symbols, run_starts
from ubiu_proj.language.module import Language
from ubiu_proj.language.rules import FLAG, QUANTIFIERS, Condition, Rewrite, Rule, is_feats_entry
from ubiu_proj.language.word_lists import WordList
from ubiu_proj.text import trees
from ubiu_proj.text.passage import EMPTY, Passage, attribute

log = logging.getLogger(__name__)
NOWHERE = -1
UNKNOWN = "U"
#: The value that leaves a tag at UNKNOWN whatever later rules say.
STAYS_UNKNOWN = "unknown"
_NO_ROWS = np.zeros(0, np.int64)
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
        #: For a field and a test: the column's names when it was tried, and its outcome for each.
        self._outcomes: dict[tuple[str, object], tuple[list[str], Array]] = {}
        #: By field, the words that meet each condition with which a rule begins.
        self._starts: dict[str, dict[Condition, Array]] = defaultdict(dict)
        self._code_of: dict[str, dict[str, int]] = {}
        for language, member in self._members:
            for tagset in language.tagsets:
                affected = member
                if tagset.when:
                    affected = np.isin(self.document, self.document[self._any(tagset.when, member)])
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

    def flag(self, name: str) -> Array:
        if name not in self._flags:
            flag = np.zeros(len(self), bool)
            for language, member in self._members:
                flag[self._any(language.flags.get(name, []), member)] = True
            self._flags[name] = flag
        return self._flags[name]

    def step(self, direction: str, nodes: Array) -> Array:
        """The parent, the sentence's previous or next overt word, or the document's first word of the same form.

        NOWHERE stays NOWHERE.
        """
        if direction == "parent":
            table = self.parent
        else:
            table = self._namesake if direction == "namesake" else self._adjacent[direction]
        return np.where(nodes >= 0, table.take(nodes), NOWHERE)

    def first_child(self, wanted: Array) -> Array:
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
            enhanced = self._read("deps").map(lambda deps: deps.partition("|")[0].partition(":")[2] or EMPTY)
            return column.where(~self.is_zero, enhanced)
        return column

    def _tag(self, name: str) -> Symbols:
        names, codes = {UNKNOWN: 0}, np.zeros(len(self), np.int32)
        for language, member in self._members:
            open_ = member.copy()
            for value, rules in language.tags.get(name, []):
                nodes = self._any(rules, open_)
                codes[nodes] = names.setdefault(UNKNOWN if value == STAYS_UNKNOWN else value, len(names))
                open_[nodes] = value == UNKNOWN
        return Symbols(codes, list(names))

    def _any(self, rules: list[Rule], among: Array) -> Array:
        return np.concatenate([_NO_ROWS, *(self._matching(rule, among) for rule in rules)])

    def _matching(self, rule: Rule, among: Array) -> Array:
        """The words that match, of those for which `among` is true."""
        on_word = [condition for condition in rule if not condition.quantifier]
        if on_word and not on_word[0].steps:
            rows = self._meeting(on_word.pop(0))
            rows = rows[among[rows]]
        else:
            rows = np.flatnonzero(among)
        for condition in on_word:
            if not len(rows):
                return rows
            rows = rows[self._holds(condition, rows)]
        for quantifier in QUANTIFIERS:
            on_child = [condition for condition in rule if condition.quantifier == quantifier]
            if len(rows) and on_child:
                marked = np.zeros(len(self) + 1, bool)
                marked[rows] = True
                children = marked[self.parent].nonzero()[0]
                for condition in on_child:
                    children = children[self._holds(condition, children)]
                marked[self.parent[children]] = False
                rows = rows[marked[rows] == (quantifier == "nochild")]
        return rows

    def _meeting(self, condition: Condition) -> Array:
        known = self._starts[condition.field]
        if condition not in known:
            known[condition] = self._holds(condition, np.arange(len(self))).nonzero()[0]
        return known[condition]

    def _holds(self, condition: Condition, rows: Array) -> Array:
        """A neighbour that does not exist has the empty value, and no flag."""
        for direction in condition.steps:
            rows = self.step(direction, rows)
        matches = condition.matches
        if condition.field == FLAG and isinstance(matches, frozenset):
            holds, missing = reduce(np.logical_or, (self.flag(flag).take(rows) for flag in matches)), False
        else:
            holds = self._outcome(condition, self.column(condition.field).codes.take(rows))
            missing = bool(condition.steps) and bool("" in matches if isinstance(matches, frozenset) else matches(""))
        if condition.steps:
            holds = holds | (rows < 0) if missing else holds & (rows >= 0)
        return ~holds if condition.negated else holds

    def _outcome(self, condition: Condition, codes: Array) -> Array:
        """Whether each value matches. A test runs at most once for a value, and only for values that it meets."""
        names, matches = self.column(condition.field).names, condition.matches
        key = condition.field, matches
        members = matches.members if isinstance(matches, WordList) else matches
        test = members.__contains__ if isinstance(members, frozenset) else members
        if key not in self._outcomes or self._outcomes[key][0] is not names:
            if len(names) <= _FEW_VALUES:
                table = np.fromiter(map(test, names), bool, len(names))
            elif isinstance(members, frozenset) and len(members) < len(names):
                code_of, table = self._codes(condition.field), np.zeros(len(names), bool)
                table[[code_of[name] for name in code_of.keys() & members]] = True
            else:
                table = np.full(len(names), _UNTRIED, np.int8)
            self._outcomes[key] = names, table
        table = self._outcomes[key][1]
        if table.dtype == bool:
            return table.take(codes)
        outcomes = table.take(codes)
        if outcomes.min(initial=0) == _UNTRIED:
            is_met = np.zeros(len(names), bool)
            is_met[codes] = True
            untried = (is_met & (table == _UNTRIED)).nonzero()[0]
            tested = names if len(untried) == len(names) else map(names.__getitem__, untried.tolist())
            table[untried] = np.fromiter(map(test, tested), bool)
            outcomes = table.take(codes)
        return outcomes.view(bool)

    def _codes(self, field: str) -> dict[str, int]:
        if field not in self._code_of:
            self._code_of[field] = dict(zip(self.column(field).names, count(), strict=False))
        return self._code_of[field]

    def _rewrite(self, rewrite: Rewrite, among: Array) -> None:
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

    def _set(self, name: str, nodes: Array, value: str) -> None:
        untouched = np.ones(len(self), bool)
        untouched[nodes] = False
        self._columns[name] = self.column(name).where(untouched, value)
        self._starts.pop(name, None)
        self._code_of.pop(name, None)
        self.rewritten.append((name, nodes))

    def _lift(self, nodes: Array) -> None:
        """Attach each node to its grandparent, and a chain of such nodes to the one place above them all."""
        nodes = nodes[self.step("parent", self.parent[nodes]) >= 0]
        lifted = np.zeros(len(self) + 1, bool)
        lifted[nodes] = True
        target = np.arange(len(self))
        target[nodes] = self.parent[nodes]
        while lifted[target[nodes]].any():
            target[nodes] = target[target[nodes]]
        self.parent[nodes] = self.parent[target[nodes]]

    def _swap(self, nodes: Array, relation: str) -> Array:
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


def _named_entity(misc: str) -> str:
    tag = attribute(misc, "NER")
    if tag[1:2] == "-":  # B-PER, I-PER
        return tag[2:]
    return "" if tag == "O" else tag
