"""Which words of a phrase belong to its name. The module's flags say so. No words mean that it has no whole name."""

from collections import defaultdict
from functools import cached_property
from itertools import dropwhile

from ubiu_proj.text.document import Mention
from ubiu_proj.text.surface import Surface
from ubiu_proj.text.words import UNKNOWN

_REACH, _NAMESAKES_WITHIN = 8, 100
_LONGEST_COMPLEMENT, LONGEST_PHRASE = 4, 20


class Phrasing:
    def __init__(self, surface: Surface) -> None:
        self._surface, self._flag, self._form = surface, surface.flag, surface.document.form

    def is_bare_capital(self, node: int) -> bool:
        """A name that is also a common word, such as *Ginger*, is often tagged as that word."""
        surface = self._surface
        if not self._form[node].istitle() or self._flag("keeps_capital")[node] or surface.tag("number")[node] == "Pl":
            return False
        return self._flag("bare_name")[node]

    def given_name(self, head: int, person: bool) -> int | None:
        """The head of the name that a noun introduces: *the baker Tom Reed*, *a method called QuickPrune*."""
        surface, flag = self._surface, self._flag
        if flag("name")[head]:
            return None
        for child in surface.children[head]:
            for node in [child, *surface.children[child]] if flag("relative_clause")[child] else [child]:
                if flag("given_name")[node] and (node == child) != flag("relative_clause")[surface.parent[node]]:
                    return node
        return self.close_name(head) if person or flag("name_title")[head] else None

    def close_name(self, head: int) -> int | None:
        """One that follows its noun with nothing between: *the river Thames*."""
        return next((node for node in self._surface.dependents(head, "close_name") if node > head), None)

    def proper(self, head: int, person: bool, within: tuple[int, ...] = ()) -> list[int]:
        """A run of words around a proper name's head."""
        surface, flag = self._surface, self._flag
        top = surface.parent[head] if flag("name_part")[head] else head
        first, last = (self._edge(head, top, step, person) for step in (-1, 1))
        if within:
            # Where the tree and the mention disagree about a name's extent, the tree is the likelier to be wrong.
            while first > within[0] and flag("name")[first - 1] and not self._is_below(first - 1, top):
                first -= 1
            while last < within[-1] and flag("name")[last + 1] and not self._is_below(last + 1, top):
                last += 1
            first, last = max(first, within[0]), min(last, within[-1])
        nodes = [n for n in range(first, last + 1) if n == head or (self._is_written(n) and not flag("aside")[n])]
        while person and nodes[0] != head and self._is_before_name(nodes[0], head):
            nodes = nodes[1:]
        titles = [node for node in range(max(0, nodes[0] - 1), nodes[-1]) if flag("name_title")[node]]
        if person and titles:
            # "Mrs. Bennet" needs her title, and "President Barack Obama" does not.
            names, title = [node for node in nodes if node > titles[-1]], titles[-1]
            return names if len(names) > 1 else [*range(title - flag("punctuation")[title], title + 1), *names]
        if len(nodes) > 1 and self._form[head].islower():  # without capitals, nothing shows where a name begins
            return []
        articles = [node for node in surface.dependents(head, "determiner") if flag("name_article")[node]]
        if not articles or articles[0] >= nodes[0]:
            return nodes
        # "The young Tom Reed" is "Tom Reed", but "the moderate Republican" is "the Republican".
        is_kept = articles[0] == nodes[0] - 1 or not person or (len(nodes) == 1 and flag("keeps_article")[head])
        return [articles[0], *nodes] if is_kept else nodes

    def _is_before_name(self, node: int, head: int) -> bool:
        """As an epithet is, or the team in *the striker of Leeds Tom Reed*."""
        kind = self._surface.tag("entity_class")
        return self._flag("epithet")[node] or (kind[head] == "PER" and kind[node] in ("ORG", "LOC"))

    def _edge(self, head: int, top: int, step: int, person: bool) -> int:
        """The name's last word in one direction. Small words such as *of* may stand inside it."""
        flag, edge = self._flag, head
        for node in range(head + step, max(-1, min(len(self._form), head + step * _REACH)), step):
            if self._surface.document.is_zero(node):
                continue
            is_joined = abs(node - edge) == 2 and self._hyphenated(edge, step) != edge
            if node == top or not (self._is_below(node, top) or is_joined):
                break
            if is_joined or flag("in_person_name" if person else "in_proper_name")[node]:
                edge = node
            elif not (flag("joiner")[node] or flag("in_person_link" if person else "in_proper_link")[node]):
                break
        return edge

    def whole(self, mention: Mention, with_clauses: bool) -> list[int]:
        """Its words without digressions. It ends before a dependent that holds a pronoun, or would make it too long."""
        flag, parent, head, within = self._flag, self._surface.parent, mention.head, set(mention.words)
        branches = defaultdict[int, list[int]](list)
        for node in filter(self._is_written, mention.words):
            way = [node]  # up to the head's dependent
            while len(way) < LONGEST_PHRASE and head != parent[way[-1]] in within:
                way.append(parent[way[-1]])
            is_out = (flag("digression")[n] or (flag("relative_clause")[n] and not with_clauses) for n in way)
            if node == head or not any(is_out):
                branches[way[-1] if node > head else head].append(node)
        # A preposition that is one word with the article, as the Portuguese "da" is, may stand in the mention.
        nodes = list(dropwhile(lambda node: node != head and flag("preposition")[node], branches.pop(head)))
        for branch in branches.values():
            if len(nodes + branch) > LONGEST_PHRASE or any(flag("pronoun")[node] for node in branch):
                break
            nodes = sorted(nodes + branch)
        while nodes[-1] != head and not flag("content")[nodes[-1]]:
            nodes.pop()
        return nodes

    def common(self, head: int, telling: bool = False) -> list[int]:
        """A noun with the dependents that say which it is. With `telling`, or where they tell two apart, more stay."""
        surface, flag = self._surface, self._flag
        # Without an article the adjectives define the kind: "small dogs" are not "dogs".
        generic = not surface.dependents(head, "determiner") and surface.tag("article")[head] == UNKNOWN
        telling = telling or generic or self._has_namesake(head)
        kept = {head}
        for child in surface.children[head]:
            is_wanted = flag("in_name")[child] or (telling and flag("distinguishing")[child])
            if not is_wanted or flag("marker")[child] or flag("possessive_marker")[child]:
                continue
            nodes = self._below(child, _REACH)
            if flag("adjective")[child] and self._is_cut_short(child, nodes):
                continue
            if flag("complement")[child] and not (flag("possessive")[child] and child < head):
                if self._may_follow(child, nodes, head, kept):
                    kept |= nodes
            elif self._has_gap(nodes):
                return []
            else:
                kept |= nodes
        for node in list(kept):
            kept.update(range(self._hyphenated(node, -1), self._hyphenated(node, 1) + 1))
        first = min(node for node in kept if flag("content")[node] or node == head)
        if any(node not in kept and flag("indispensable")[node] for node in range(first, max(kept))):
            return []  # a piece of a compound would be missing
        written = [node for node in sorted(kept) if self._is_written(node)]
        return written[:-1] if len(written) > 1 and flag("possessive_marker")[written[-1]] else written

    def _may_follow(self, complement: int, nodes: set[int], head: int, kept: set[int]) -> bool:
        """A complement stays only if it is short, complete, free of pronouns, and next to the words that are kept."""
        if len(nodes) > _LONGEST_COMPLEMENT or self._has_gap(nodes) or any(self._flag("pronoun")[n] for n in nodes):
            return False
        is_next = max(nodes) + 1 >= min(kept) - 1 if complement < head else min(nodes) - 1 <= max(kept)
        left_out = (node for node in self._surface.children[complement] if node not in nodes)
        return is_next and not any(self._completes(node, max(nodes)) for node in left_out)

    def _has_gap(self, nodes: set[int]) -> bool:
        return any(map(self._is_written, set(range(min(nodes), max(nodes))) - nodes))

    def _is_cut_short(self, adjective: int, kept: set[int]) -> bool:
        """As *lasting* would be, out of *a seven years lasting war*."""
        return any(self._flag("content")[child] and child not in kept for child in self._surface.children[adjective])

    def _completes(self, dependent: int, last: int) -> bool:
        """As *Germany* does *of Turkey and*, and *1851* does *of the year*."""
        is_next = dependent == last + 1 and self._flag("content")[dependent] and not self._flag("verb")[dependent]
        return is_next or self._flag("conjunct")[dependent]

    def _is_written(self, node: int) -> bool:
        return not self._surface.document.is_zero(node)

    def _below(self, node: int, depth: int) -> set[int]:
        flag, found = self._flag, set(range(self._hyphenated(node, -1), self._hyphenated(node, 1) + 1))
        for child in self._surface.children[node] if depth else ():
            is_small = flag("marker")[child] or flag("possessive_marker")[child] or flag("in_complement")[child]
            if is_small or flag("in_name")[child] or flag("distinguishing")[child] or flag("name_part")[child]:
                found |= self._below(child, depth - 1)
        return found

    def _is_below(self, node: int, top: int) -> bool:
        for _ in range(_REACH):
            if (node := self._surface.parent[node]) in (top, -1):
                break
        return node == top

    def _hyphenated(self, node: int, step: int) -> int:
        """The last word, in one direction, that hyphens join with this one."""
        surface, end = self._surface, node
        while 0 <= end + 2 * step < len(self._form) and abs(end - node) <= _REACH and self._flag("joiner")[end + step]:
            if any(map(str.isspace, surface.text[slice(*surface.range(*sorted((end, end + 2 * step))))])):
                break
            end += 2 * step
        return end

    def _has_namesake(self, head: int) -> bool:
        """Whether another entity nearby is called by the same noun."""
        entities = self._entity_at
        lemma, near = self._surface.field("lemma"), range(head - _NAMESAKES_WITHIN, head + _NAMESAKES_WITHIN)
        return any(n in entities and lemma[n] == lemma[head] and entities[n] != entities.get(head) for n in near)

    @cached_property
    def _entity_at(self) -> dict[int, int]:
        entities = enumerate(self._surface.document.entities)
        return {mention.head: number for number, entity in entities for mention in entity.mentions}
