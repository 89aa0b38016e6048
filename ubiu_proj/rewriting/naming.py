"""The name that a mention gives its entity, where it gives a clean and complete one."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import dropwhile

import regex

from ubiu_proj.rewriting.phrasing import LONGEST_PHRASE, Phrasing
from ubiu_proj.text.document import Mention
from ubiu_proj.text.surface import Surface
from ubiu_proj.text.words import UNKNOWN

_LONGEST_NAME, _MOST_MEMBERS = 10, 4
_SHORTEST_HEADLINE, _LONGEST_HEADLINE = 4, 30
#: A word's stem is taken to be all but its last letters, in any language.
_ENDING, _SHORTEST_STEM = 2, 3
_CLEAN = regex.compile(r"[\p{L}\p{N}](?:[\w\p{M} &+’‐‑–·•・\u200c-]|\.|(?<! )'|(?<=\d)[,/:](?=\d))*")
#: A phrase may hold a list, or words between quotation marks.
_SEPARATORS = regex.compile(r',(?= )|["“„«](?=[^"“”«»]*["”“»])|(?<=["“„«][^"“”«»]*)["”“»]')
#: What shows that a word is a piece of an address, a path or a name in code.
_GLUED_BEFORE = regex.compile(r"(?<=[/\\@#=$<`]|\w[_.]|://\S{0,200})")
_GLUED_AFTER = regex.compile(r"[/\\@=>`]|[_.(\[][A-Za-z]|\(\)")


@dataclass(frozen=True)
class Name:
    #: As it stood, and as it comes back: *a lamp* and *the lamp*.
    written: str
    text: str
    #: The text without its article and title, and the nodes of that.
    core: str
    nodes: tuple[int, ...]
    head: int
    is_proper: bool
    #: Whether it can stand in a sentence, and not only in brackets.
    is_definite: bool = True
    #: A third-person possessive with which it begins. The name is of use only once that is replaced.
    possessor: int | None = None
    #: Whether it has words such as *my*, which mean someone else in another's mouth.
    is_personal: bool = False

    @property
    def has_article(self) -> bool:
        return self.text != self.core

    @property
    def is_acronym(self) -> bool:
        return self.core.isupper() and " " not in self.core

    def has_word(self, word: str) -> bool:
        return _stem(word) in self.core.lower()

    def says(self, word: str) -> bool:
        """Unlike `has_word`, this counts what stands before the core: *the river Elbe* says *river*."""
        return _stem(word) in self.text.lower()

    def has_words_of(self, other: "Name") -> bool:
        return all(map(self.has_word, other.core.lower().split()))

    def spells_out(self, other: "Name") -> bool:
        """As *Tom Reed* does *Reed*, and *United Nations* does *UN*."""
        is_longer = len(self.nodes) > len(other.nodes) and len(self.core.replace(".", "")) > len(other.core) + _ENDING
        if not (is_longer and other.is_acronym):
            return is_longer and self.has_words_of(other)
        letters = iter(self.core.upper())
        has_letters = all(c in letters for c in filter(str.isalpha, other.core))
        return other.core in self.core or (has_letters and other.core[0] == self.core[0].upper())


def _stem(word: str) -> str:
    return word[: max(_SHORTEST_STEM, len(word) - _ENDING)]


def joined(names: Sequence[Name], forms: Mapping[str, str]) -> Name | None:
    """Several as one: *Ann, Bob and Cy*."""
    texts = [name.text for name in names]
    if len(names) > _MOST_MEMBERS or len(set(texts)) < len(names) or any(n.possessor is not None for n in names):
        return None
    text = f"{', '.join(texts[:-1])} {forms['and']} {texts[-1]}" if "and" in forms else ", ".join(texts)
    return Name(
        text,
        text,
        text,
        tuple(node for name in names for node in name.nodes),
        names[0].head,
        all(name.is_proper for name in names),
        "and" in forms and all(name.is_definite for name in names),
        is_personal=any(name.is_personal for name in names),
    )


def is_plain(text: str) -> bool:
    """Whether it is words alone, with no markup, brackets or other marks between them."""
    return bool(_CLEAN.fullmatch(" ".join(text.split())))


def is_glued(text: str, start: int, end: int) -> bool:
    return bool(_GLUED_BEFORE.match(text, start) or _GLUED_AFTER.match(text, end))


class Namer:
    def __init__(self, surface: Surface) -> None:
        self._surface, self._flag, self._form = surface, surface.flag, surface.document.form
        self._phrasing = Phrasing(surface)
        self._known: dict[tuple[tuple[int, ...], int, bool], Name | None] = {}

    def name(self, mention: Mention, person: bool = False) -> Name | None:
        """With `person`, it is known to be someone's."""
        if self._surface.is_pronoun(mention) or self._is_in_headline(mention.head):
            return None
        if (key := (mention.words, mention.head, person)) not in self._known:
            self._known[key] = self._name(*key)
        return self._known[key]

    def whole(self, mention: Mention, with_clauses: bool) -> Name | None:
        """A noun with all that says which is meant."""
        head, flag, name = mention.head, self._flag, self.name(mention)
        is_noun = flag("nominal")[head] and not flag("name")[head] and not self._surface.is_pronoun(mention)
        if not is_noun or (name and name.is_proper) or self.is_in_heading(head):
            return None
        return self._spelled(self._phrasing.whole(mention, with_clauses), head, False, False, LONGEST_PHRASE)

    def is_in_heading(self, node: int) -> bool:
        sentence = self._surface.document.sentences[self._surface.sentence[node]]
        return sentence.end - sentence.start <= _LONGEST_HEADLINE and not self._flag("punctuation")[sentence.end - 1]

    def is_in_parentheses(self, node: int) -> bool:
        before = self._form[self._surface.document.sentences[self._surface.sentence[node]].start : node]
        return before.count("(") > before.count(")")

    def _is_in_headline(self, node: int) -> bool:
        """That is a heading in title case, whose capitals make every word look like a name."""
        if not self.is_in_heading(node):
            return False
        if self._form[node].istitle() and self._is_common_word(node):
            return True
        sentence = self._surface.document.sentences[self._surface.sentence[node]]
        words = [self._form[n] for n in range(sentence.start, sentence.end) if self._flag("content")[n]]
        return len(words) >= _SHORTEST_HEADLINE and all(word[0].isupper() or word[0].isdigit() for word in words)

    def _name(self, words: tuple[int, ...], head: int, person: bool) -> Name | None:
        surface = self._surface
        # A file's head may be another word of the name than the one from which the module hangs it.
        if self._flag("name_part")[head] and words[0] <= surface.parent[head] <= words[-1]:
            head = surface.parent[head]
        first = self._single(head, words, person)
        members = [node for node in surface.conjuncts(Mention(words, head)) if not first or node not in first.nodes]
        if not members:
            return first
        names = [first, *(self._single(node, words, False) for node in members)]
        links = {self._form[node].lower() for node in surface.children[head] + surface.children[members[-1]]}
        forms = surface.language.text
        if None in names or ("and" in forms and links.isdisjoint([forms["and"], "&"])):
            return None
        return joined([name for name in names if name], forms)

    def _single(self, head: int, within: tuple[int, ...], person: bool) -> Name | None:
        flag, phrasing = self._flag, self._phrasing
        if (given := phrasing.given_name(head, person)) is not None:
            nodes = phrasing.proper(given, person) if flag("name")[given] else phrasing.common(given, telling=True)
            return self._spelled(nodes, given, True, person)
        for counted in self._surface.dependents(head, "counted"):
            return self._single(counted, within, person)
        if flag("no_name")[head] or flag("quantified")[head]:
            return None
        is_bare_name = phrasing.is_bare_capital(head) and not self._is_common_word(head)
        if is_bare_name or (flag("name")[head] and not flag("used_as_noun")[head]):
            name = self._spelled(phrasing.proper(head, person, within), head, True, person)
            return replace(name, is_definite=False) if name and not person and self._may_lack_article(name) else name
        if not flag("nominal")[head]:
            return None
        nodes = phrasing.common(head)
        is_proper = flag("noun_in_name")[head] or phrasing.close_name(head) in nodes
        return self._spelled(nodes, head, is_proper, person)

    def _may_lack_article(self, name: Name) -> bool:
        """A headline drops articles, and so does a name that modifies a noun. A name of one word seldom has one."""
        sentence = self._surface.document.sentences[self._surface.sentence[name.head]]
        is_above_prose = sentence.end < len(self._form) and not self.is_in_heading(sentence.end)
        is_in_headline = (
            is_above_prose and self.is_in_heading(name.head) and sentence.end - sentence.start > len(name.nodes)
        )
        is_clipped = self._flag("no_article")[name.head] or (is_in_headline and not name.has_article)
        is_plural = self._surface.tag("number")[name.head] == "Pl"
        return is_clipped and (len(name.nodes) > 1 or is_plural or name.is_acronym)

    def _spelled(
        self, nodes: list[int], head: int, is_proper: bool, person: bool, longest: int = _LONGEST_NAME
    ) -> Name | None:
        surface, flag = self._surface, self._flag
        nodes = list(dropwhile(lambda node: node != head and flag("leading")[node], nodes))
        if not 0 < len(nodes) <= longest or is_glued(surface.text, *surface.range(nodes[0], nodes[-1])):
            return None
        pronouns = [node for node in nodes if flag("pronoun")[node] and node != head]
        is_personal = any(surface.tag("person")[node] in ("1", "2") for node in pronouns)
        if not is_personal and pronouns not in ([], nodes[:1]):
            return None
        core = self._core(nodes, head, is_proper, person)
        text = self._text(nodes, is_proper)
        if not is_plain(text if is_proper else _SEPARATORS.sub("", text)):
            return None
        name = Name(text, text, self._text(core, is_proper), tuple(core), head, is_proper)
        if pronouns:
            return replace(name, possessor=None if is_personal else nodes[0], is_personal=is_personal)
        return self._made_definite(name, nodes)

    def _core(self, nodes: list[int], head: int, is_proper: bool, person: bool) -> list[int]:
        flag, parent = self._flag, self._surface.parent
        if is_proper and not flag("name")[head] and not flag("noun_in_name")[head]:
            # "The river Thames" is no fuller than "Thames".
            nodes = list(dropwhile(lambda node: node <= head or not flag("name")[node], nodes)) or nodes
        if not is_proper and not any(flag("possessive")[node] for node in nodes):  # "more than 500 officials"
            idle = self._surface.dependents(head, "idle")
            last = max((node for node in nodes if node < head and (node in idle or parent[node] in idle)), default=-1)
            nodes = [node for node in nodes if node > last]
        if is_proper and len(nodes) > 1 and flag("verb")[nodes[0]] and self._has_capital_by_place(nodes[0]):
            nodes = nodes[1:]  # nor is "Promoted Leeds" fuller than "Leeds"
        while len(nodes) > 1 and (self._is_article(nodes[0], head) or (person and flag("name_title")[nodes[0]])):
            nodes = nodes[1:]
        return nodes

    def _is_article(self, node: int, head: int) -> bool:
        flag = self._flag
        return node != head and flag("determiner")[node] and not flag("content")[node] and not flag("joiner")[node + 1]

    def _made_definite(self, name: Name, nodes: list[int]) -> Name:
        """The article is the head's, or its possessor's: *a dog's tail* gives *the dog's tail*."""
        surface, flag = self._surface, self._flag
        owners = (node for node in surface.dependents(name.head, "possessive") if node in nodes and node < name.head)
        article = surface.tag("article")[next(owners, name.head)]
        if article == UNKNOWN:
            return replace(name, is_definite=not flag("indefinite")[nodes[0]])
        while len(nodes) > 1 and flag("indefinite")[nodes[0]]:
            nodes = nodes[1:]
        if flag("determiner")[nodes[0]] and not flag("content")[nodes[0]]:
            return name
        return replace(name, text=article + " " * article[-1].isalpha() + self._text(nodes, name.is_proper))

    def _text(self, nodes: list[int], is_proper: bool) -> str:
        """The words as they are written, without any markup between them."""
        surface, text, end = self._surface, "", self._surface.offsets[nodes[0]][0]
        for node in nodes:
            start, stop = surface.range(node, node)
            is_apart = any(map(str.isspace, surface.text[end:start])) and self._form[node] != ","
            text += " " * is_apart + surface.text[max(start, end) : stop]
            end = stop
        if self._flag("case_suffix")[nodes[-1]]:
            text = regex.sub(surface.language.text["case_ending"], "", text)
        is_function_word = self._flag("determiner")[nodes[0]] and not self._flag("content")[nodes[0]]
        if self._has_capital_by_place(nodes[0]) and (is_function_word or not is_proper):
            text = text[:1].lower() + text[1:]
        return " ".join(text.split())

    def _has_capital_by_place(self, node: int) -> bool:
        """Whether a word has its capital only because it begins a sentence or a quotation."""
        surface, form = self._surface, self._form[node]
        if form.lower() in surface.language.text.get("lower_first", "").split():
            return True
        if form != form.capitalize() or self._flag("keeps_capital")[node] or not self._opens(node):
            return False
        proper = form in self._inner_words or (surface.field("ne")[node] != "" and not self._flag("numeral")[node])
        is_proper = (proper or surface.document.lemma[node][:1].isupper()) and not self._is_common_word(node)
        return self._flag("determiner")[node] or not is_proper

    def _opens(self, node: int) -> bool:
        sentence = self._surface.sentence
        return node == 0 or sentence[node - 1] != sentence[node] or self._flag("punctuation")[node - 1]

    def _is_common_word(self, node: int) -> bool:
        """Whether the text also has it as a noun in lower case."""
        return self._form[node].lower() in self._common_words

    @cached_property
    def _common_words(self) -> set[str]:
        return {
            form for form, is_noun in zip(self._form, self._flag("noun"), strict=True) if is_noun and form.islower()
        }

    @cached_property
    def _inner_words(self) -> set[str]:
        return {form for node, form in enumerate(self._form) if form[:1].isupper() and not self._opens(node)}
