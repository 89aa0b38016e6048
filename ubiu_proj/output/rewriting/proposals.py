"""Every replacement that could be made, in its final words. They are plain data, from which any rewrite is chosen."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

import regex

from ubiu_proj.output.rewriting.confidence import confidence
from ubiu_proj.output.rewriting.meanings import Meaning, Meanings
from ubiu_proj.output.rewriting.naming import Name, Namer, joined
from ubiu_proj.output.rewriting.settings import MIN_CONFIDENCE, Range
from ubiu_proj.output.rewriting.support import Choice
from ubiu_proj.text.surface import Surface
from ubiu_proj.text.words import UNKNOWN

_LONGEST_TEXT, _LONGEST_WORD = 80, 40
_REST_OF_WORD = regex.compile(r"(?:[\p{L}\p{M}]|['’‐-](?=\p{L}))*")
#: What shows that a pronoun is a piece of an address, a path or a name in code.
_GLUED_BEFORE = regex.compile(r"(?<=[/\\@#=$<`]|\w[_.]|://\S{0,200})")
_GLUED_AFTER = regex.compile(r"[/\\@=>`]|[_.(\[]\w|\(\)")


@dataclass(frozen=True)
class Edit:
    """`text` replaces the characters from `start` to `end`."""

    start: int
    end: int
    text: str
    #: How likely it is that the pronoun means this.
    confidence: float
    #: The ranges of the mentions that the text was taken from.
    sources: tuple[Range, ...]

    @property
    def growth(self) -> int:
        return len(self.text) - (self.end - self.start)


class Kind(Enum):
    #: A pronoun gets the nearest name or noun, or else a fuller form of that name.
    PRONOUN = auto()
    PRONOUN_IN_FULL = auto()
    #: A noun phrase gets a proper name.
    DESCRIPTION = auto()
    #: A name or a noun phrase gets a fuller one.
    SHORT_FORM = auto()


class Proposal(NamedTuple):
    edit: Edit
    kind: Kind
    node: int
    entity: int
    sentence: Range
    #: The words whose presence makes the edit needless, for each of its sources.
    names: tuple[str, ...]


def propose(surface: Surface, choices: Sequence[Choice] = ()) -> list[Proposal]:
    """In text order. Of one pronoun's proposals, the first that is sure enough is the one to take."""
    return sorted((proposal for proposal, _ in Proposer(surface, choices)), key=lambda p: (p.edit.start, p.edit.end))


class Proposer:
    def __init__(self, surface: Surface, choices: Sequence[Choice]) -> None:
        self._surface, self._namer, self._forms = surface, Namer(surface), surface.language.text
        self._choices = choices
        #: By node, the replacements that are likely right, for use inside other names.
        self._settled: dict[int, Edit] = {}

    def __iter__(self) -> Iterator[tuple[Proposal, Meaning]]:
        surface = self._surface
        for meaning in sorted(Meanings(surface, self._namer, self._choices), key=lambda meaning: meaning.pronoun.head):
            node = meaning.pronoun.head
            start, end = surface.range(node, node)
            if _GLUED_BEFORE.match(surface.text, start) or _GLUED_AFTER.match(surface.text, end):
                continue
            sources = tuple(map(surface.span, meaning.sources))
            blank = Edit(start, end, "", confidence(meaning.evidence), sources)
            if edit := self._substitution(meaning, blank) or self._annotation(meaning, blank):
                sentence = surface.document.sentences[surface.sentence[node]]
                names = tuple(surface.document.form[source.head] for source in meaning.sources)
                extent = surface.range(sentence.start, sentence.end - 1)
                yield Proposal(edit, Kind.PRONOUN, node, meaning.entity, extent, names), meaning

    def _name(self, meaning: Meaning, definite: bool) -> Name | None:
        surface, node = self._surface, meaning.pronoun.head
        person = surface.tag("wants")[node] == "person"
        names = [
            self._namer.name(source, person or surface.being[source.head] == "person", definite)
            for source in meaning.sources
        ]
        for name, source in zip(names, meaning.sources, strict=True):
            if name is None or (name.is_personal and surface.voice[source.head] != surface.voice[node]):
                return None
        return names[0] if len(names) == 1 else joined([name for name in names if name], self._forms)

    def _substitution(self, meaning: Meaning, edit: Edit) -> Edit | None:
        surface, node = self._surface, meaning.pronoun.head
        slot, case = surface.tag("slot")[node], surface.tag("case")
        if edit.start == edit.end or slot not in self._forms or not (name := self._name(meaning, True)):
            return None
        same_case = slot == "plain" and case[node] != UNKNOWN
        fits = (
            surface.flag("uninflected")[s.head] or (same_case and case[s.head] == case[node]) for s in meaning.sources
        )
        if not name.is_definite or not all(fits):
            return None
        text = name.text
        if name.possessor is not None and (inner := self._settled.get(name.possessor)):
            text = inner.text + text[inner.end - inner.start :]
            edit = replace(edit, confidence=min(edit.confidence, inner.confidence))
        text = self._forms.get(f"{name.ending}_{slot}", self._forms[slot]).replace("{name}", text)
        if not 0 < len(text) <= _LONGEST_TEXT:
            return None
        text = text.replace("'", "’") if self._has_curly_apostrophes else text
        if edit.confidence >= MIN_CONFIDENCE and name.possessor is None:
            self._settled.setdefault(node, replace(edit, text=text))
        # A name with capitals of its own, such as eBay, keeps them.
        capital = surface.text[edit.start].isupper() and text.split()[0].islower()
        return self._spelled_out(node, replace(edit, text=text[0].upper() + text[1:] if capital else text))

    def _spelled_out(self, node: int, edit: Edit) -> Edit:
        """*They're* becomes *the dogs are*."""
        surface = self._surface
        if node + 1 == len(surface.document) or (word := surface.tag("full_form")[node + 1]) == UNKNOWN:
            return edit
        start, end = surface.range(node + 1, node + 1)
        return replace(edit, end=end, text=f"{edit.text} {word}") if start == edit.end else edit

    def _annotation(self, meaning: Meaning, edit: Edit) -> Edit | None:
        """The name in brackets, outside the written word that holds the pronoun."""
        surface, node = self._surface, meaning.pronoun.head
        if edit.start < edit.end and surface.tag("slot")[node] in self._forms and "brackets" not in self._forms:
            return None
        if not (name := self._name(meaning, False)):
            return None
        brackets = self._forms.get("brackets", "[{name}]").replace("{name}", name.text)
        if edit.start == edit.end:
            while node and surface.flag("proclitic")[node - 1] and surface.sentence[node - 1] == surface.sentence[node]:
                node -= 1
            start = surface.range(node, node)[0]
            return replace(edit, start=start, end=start, text=f"{brackets} ")
        rest = _REST_OF_WORD.match(surface.text, edit.end, edit.end + _LONGEST_WORD)
        end = rest.end() if rest else edit.end
        return replace(edit, end=end, text=f"{surface.text[edit.start : end]} {brackets}")

    @cached_property
    def _has_curly_apostrophes(self) -> bool:
        return self._surface.text.count("’") > self._surface.text.count("'")
