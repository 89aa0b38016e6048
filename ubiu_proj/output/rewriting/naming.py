"""The plain, short name that a mention gives its entity. The module's flags say which words belong to it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import regex

from ubiu_proj.text.document import Mention
from ubiu_proj.text.surface import Surface
from ubiu_proj.text.words import UNKNOWN

_LONGEST_NAME, _LONGEST_COMPLEMENT, _MOST_MEMBERS = 8, 4, 4
_NAMESAKES_WITHIN = 100
_CLEAN = regex.compile(r"[\p{L}\p{N}](?:[\w\p{M} &+'’‐‑·-]|\.|(?<=\d)[,/:](?=\d))*")


@dataclass(frozen=True)
class Name:
    text: str
    #: The module's `ending` of its last word.
    ending: str = UNKNOWN
    #: Whether it can stand in a sentence, and not only in brackets.
    is_definite: bool = True
    #: A possessive pronoun with which it begins.
    possessor: int | None = None
    #: Whether it has words such as *my*, which mean someone else in another's mouth.
    is_personal: bool = False


def joined(names: Sequence[Name], forms: Mapping[str, str]) -> Name | None:
    """Several as one: *Ann, Bob and Cy*."""
    if len(names) > _MOST_MEMBERS or len({name.text for name in names}) < len(names):
        return None
    texts = [name.text for name in names]
    text = f"{', '.join(texts[:-1])} {forms.get('and', '+')} {texts[-1]}"
    is_definite = "and" in forms and all(name.is_definite for name in names)
    return Name(text, names[-1].ending, is_definite, None, any(name.is_personal for name in names))


class Namer:
    def __init__(self, surface: Surface) -> None:
        self._surface, self._flag, self._form = surface, surface.flag, surface.document.form
        self._known: dict[tuple[int, int, bool, bool], Name | None] = {}

    def can_name(self, mention: Mention) -> bool:
        head, flag = mention.head, self._flag
        nominal = flag("noun")[head] or flag("name")[head] or self.is_bare_capital(head)
        return nominal and not (self._surface.is_pronoun(mention) or flag("no_name")[head] or flag("quantified")[head])

    def is_bare_capital(self, node: int) -> bool:
        """A name that is also a common word, such as *Ginger*, is often tagged as that word."""
        bare = not self._surface.dependents(node, "determiner") and self._surface.tag("number")[node] != "Pl"
        return bare and self._form[node].istitle() and self._surface.tag("function")[node] in ("subject", "possessor")

    def name(self, mention: Mention, person: bool = False, definite: bool = True) -> Name | None:
        """With `person`, it is known to be someone's. None where no short name would be true."""
        key = mention.head, mention.words[-1], person, definite
        if key not in self._known:
            self._known[key] = self._name(mention, person, definite)
        return self._known[key]

    def _name(self, mention: Mention, person: bool, definite: bool) -> Name | None:
        surface, head = self._surface, mention.head
        # A file's head may be another word of the name than the one from which the module hangs it.
        if self._flag("name_part")[head] and mention.words[0] <= surface.parent[head] <= mention.words[-1]:
            head = surface.parent[head]
        whole = self._named_entity(head)
        members = [node for node in surface.conjuncts(Mention(mention.words, head)) if node not in whole]
        if not members:
            return self._phrase(head, person, definite)
        conjunctions = {self._form[node].lower() for node in surface.children[head] + surface.children[members[-1]]}
        names = [self._phrase(node, False, definite) for node in (head, *members)]
        plain = all(self.can_name(Mention((node,), node)) for node in members)
        if not plain or None in names or conjunctions.isdisjoint([surface.language.text.get("and"), "&"]):
            return None
        return joined([name for name in names if name], surface.language.text)

    def _phrase(self, head: int, person: bool, definite: bool) -> Name | None:
        surface, flag = self._surface, self._flag
        nodes = self._words(head, definite)
        while person and len(nodes) > 1 and flag("epithet")[nodes[0]]:
            nodes = nodes[1:]
        if not nodes or len(nodes) > _LONGEST_NAME:
            return None
        articles = self._articles(nodes) if definite else {}
        dropped = {node for node in nodes if definite and flag("indefinite")[node]}
        is_definite = all(surface.tag("article")[surface.parent[node]] != UNKNOWN for node in dropped)
        text = ""
        for previous, node in zip([None, *nodes], nodes, strict=False):
            word = surface.text[slice(*surface.range(node, node))]
            if previous is None and not (person and node == head) and self._has_capital_by_place(node):
                word = word[0].lower() + word[1:]
            if previous is not None and previous not in dropped and self._stand_apart(previous, node):
                text += " "
            article = articles.get(node, "")
            text += article + " " * article[-1:].isalpha() + word * (node not in dropped)
        if not _CLEAN.fullmatch(text := " ".join(text.split())):
            return None
        pronouns = [node for node in nodes if flag("pronoun")[node]]
        is_personal = any(surface.tag("person")[node] in ("1", "2") for node in pronouns)
        possessor = nodes[0] if nodes[0] in pronouns and not is_personal else None
        return Name(text, surface.tag("ending")[nodes[-1]], is_definite, possessor, is_personal)

    def _stand_apart(self, first: int, second: int) -> bool:
        surface = self._surface
        between = surface.text[surface.range(first, first)[1] : surface.range(second, second)[0]]
        return any(map(str.isspace, between))

    def _articles(self, nodes: list[int]) -> dict[int, str]:
        """By the first word of each indefinite noun's phrase, its definite article."""
        surface, found = self._surface, {}
        for node in nodes:
            if (article := surface.tag("article")[node]) != UNKNOWN:
                own = [n for n in nodes if n < node and self._is_below(n, node) and not self._flag("marker")[n]]
                found[min(own, default=node)] = article
        return found

    def _is_below(self, node: int, top: int) -> bool:
        for _ in range(_LONGEST_NAME):
            if (node := self._surface.parent[node]) in (top, -1):
                break
        return node == top

    def _words(self, head: int, definite: bool) -> list[int]:
        surface, flag = self._surface, self._flag
        # Without an article the adjectives define the kind: "small dogs" are not "dogs".
        generic = not surface.dependents(head, "determiner") and surface.tag("article")[head] == UNKNOWN
        telling = not definite or generic or self._has_namesake(head)
        kept = {head, *self._named_entity(head)}
        for child in surface.children[head]:
            if flag("in_name")[child] or (telling and flag("distinguishing")[child]):
                if flag("marker")[child] or flag("possessive_marker")[child]:
                    continue
                own = self._below(child, _LONGEST_NAME)
                loose = child > head and flag("complement")[child] and not flag("name")[head]
                if not loose or (len(own) <= _LONGEST_COMPLEMENT and not any(flag("pronoun")[n] for n in own)):
                    kept.update(own)
        for node in list(kept):
            kept.update(self._hyphenated(node, -1), self._hyphenated(node, 1))
        nodes = [node for node in sorted(kept) if not surface.document.is_zero(node)]
        return nodes[:-1] if len(nodes) > 1 and flag("possessive_marker")[nodes[-1]] else nodes

    def _below(self, node: int, depth: int) -> list[int]:
        flag, found = self._flag, [node]
        for child in self._surface.children[node] if depth else ():
            if flag("in_name")[child] or flag("possessive_marker")[child] or flag("distinguishing")[child]:
                found += self._below(child, depth - 1)
        return [*found, *(n for n in self._named_entity(node) if n not in found)]

    def _hyphenated(self, node: int, step: int) -> range:
        end, size = node, len(self._form)
        while 0 <= end + 2 * step < size and abs(end - node) <= _LONGEST_NAME and self._flag("joiner")[end + step]:
            first, last = sorted((end, end + 2 * step))
            if self._stand_apart(first, last):
                break
            end += 2 * step
        return range(node, end + step, step)

    def _named_entity(self, node: int) -> range:
        """The words that a recogniser joined with a name, such as *Bank of the West*."""
        surface = self._surface
        kind, misc, first, last = surface.field("ne"), surface.document.misc, node, node
        if self._flag("name")[node] and kind[node]:
            while first > max(0, node - _LONGEST_NAME) and "NER=I-" in misc[first] and kind[first - 1] == kind[node]:
                first -= 1
            while last + 1 < min(len(kind), node + _LONGEST_NAME) and "NER=I-" in misc[last + 1]:
                last += 1
        inside = (n == node or self._is_below(n, node) for n in range(first, last + 1))
        return range(first, last + 1) if all(inside) else range(node, node + 1)

    def _has_namesake(self, head: int) -> bool:
        """Whether another entity nearby is called by the same noun."""
        entities = self._entity_at
        lemma, near = self._surface.field("lemma"), range(head - _NAMESAKES_WITHIN, head + _NAMESAKES_WITHIN)
        return any(n in entities and lemma[n] == lemma[head] and entities[n] != entities.get(head) for n in near)

    @cached_property
    def _entity_at(self) -> dict[int, int]:
        entities = enumerate(self._surface.document.entities)
        return {mention.head: number for number, entity in entities for mention in entity.mentions}

    def _has_capital_by_place(self, node: int) -> bool:
        """Whether a word has its capital only because it begins a sentence or a quotation."""
        surface, form = self._surface, self._form[node]
        if form.lower() in surface.language.text.get("lower_first", "").split():
            return True
        if not form.istitle() or self._flag("name")[node] or not self._opens(node):
            return False
        function_word = self._flag("determiner")[node]
        proper = form in self._inner_words or (surface.field("ne")[node] != "" and not self._flag("numeral")[node])
        return function_word or not (proper or surface.document.lemma[node][:1].isupper())

    def _opens(self, node: int) -> bool:
        sentence = self._surface.sentence
        return node == 0 or sentence[node - 1] != sentence[node] or self._flag("punctuation")[node - 1]

    @cached_property
    def _inner_words(self) -> set[str]:
        return {form for node, form in enumerate(self._form) if form[:1].isupper() and not self._opens(node)}
