"""Every edit that could be made, in its final words. They are plain data, from which any rewrite is chosen."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import regex

from ubiu_proj.output.rewriting.chains import NamedChain
from ubiu_proj.output.rewriting.chunking import is_label
from ubiu_proj.output.rewriting.evidence import PRONOUNS, Evidence, Tables, confidence, table_for
from ubiu_proj.output.rewriting.meanings import Kind, Meaning, Meanings, differ
from ubiu_proj.output.rewriting.naming import Name, is_glued, joined
from ubiu_proj.output.rewriting.settings import MIN_CONFIDENCE, Range
from ubiu_proj.output.rewriting.support import Choice
from ubiu_proj.text.surface import Surface
from ubiu_proj.text.words import UNKNOWN

_LONGEST_TEXT, _LONGEST_WORD, _LONGEST_DESCRIPTION = 80, 40, 8
_NO_SPACES = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}ー"
_UNSPACED = regex.compile(f"[{_NO_SPACES}]")
#: After "d'" only a vowel may follow.
_ELIDED = regex.compile(r"(?<=\p{L}['’]?)")
_REST_OF_WORD = regex.compile(rf"(?:(?![{_NO_SPACES}])(?:[\p{{L}}\p{{M}}]|['’‐-](?=\p{{L}})))*")


@dataclass(frozen=True)
class Edit:
    """`text` replaces the characters from `start` to `end`."""

    start: int
    end: int
    text: str
    #: How likely it is that the mention means this.
    confidence: float
    #: The ranges of the mentions that the text was taken from.
    sources: tuple[Range, ...]

    @property
    def growth(self) -> int:
        return len(self.text) - (self.end - self.start)


class Proposal(NamedTuple):
    edit: Edit
    kind: Kind
    node: int
    entity: int
    sentence: Range
    #: The words whose presence makes the edit needless, for each of its sources.
    names: tuple[str, ...]


class Proposer:
    def __init__(
        self, surface: Surface, chains: Sequence[NamedChain], choices: Sequence[Choice], tables: Tables
    ) -> None:
        self._surface, self._flag, self._tag, self._forms = surface, surface.flag, surface.tag, surface.language.text
        self._chains, self._evidence, self._tables = chains, Evidence(surface, choices), tables
        #: By node, the replacements that are likely right, for use inside other names.
        self._settled: dict[int, Edit] = {}

    def __iter__(self) -> Iterator[tuple[Proposal, dict[str, float]]]:
        """Each with its evidence. Of one mention's proposals, the first that is sure enough is the one to take."""
        surface = self._surface
        for meaning in sorted(Meanings(surface, self._chains), key=lambda meaning: meaning.mention.head):
            node, table = meaning.mention.head, table_for(meaning.kind)
            sentence, extent = surface.document.sentences[surface.sentence[node]], surface.range(node, node)
            if is_glued(surface.text, *extent) or is_label(surface, sentence):
                continue
            evidence, sources = self._evidence.of(meaning), tuple(surface.span(m) for m, _ in meaning.sources)
            blank = Edit(*extent, "", confidence(evidence, self._tables[table]), sources)
            edit = self._of_pronoun(meaning, blank) if table == PRONOUNS else self._of_phrase(meaning, blank)
            if edit and edit.text != surface.text[edit.start : edit.end]:
                cores = tuple(name.core for source, chain in meaning.sources if (name := chain.name(source)))
                whole = surface.range(sentence.start, sentence.end - 1)
                yield Proposal(edit, meaning.kind, node, meaning.entity, whole, cores), evidence

    def _name(self, meaning: Meaning, definite: bool) -> Name | None:
        voice, names = self._surface.voice, []
        for source, chain in meaning.sources:
            name = chain.name(source, definite)
            if name is None or (name.is_personal and voice[source.head] != voice[meaning.mention.head]):
                return None
            names.append(name)
        return names[0] if len(names) == 1 else joined(names, self._forms)

    def _of_pronoun(self, meaning: Meaning, edit: Edit) -> Edit | None:
        surface, node = self._surface, meaning.mention.head
        slot = self._tag("slot")[node]
        if edit.start == edit.end:
            while node and self._flag("proclitic")[node - 1] and surface.sentence[node - 1] == surface.sentence[node]:
                node -= 1
            start = surface.range(node, node)[0]
            return self._beside(meaning, replace(edit, start=start, end=start))
        if substitution := self._substitution(meaning, edit, slot):
            if substitution.confidence >= MIN_CONFIDENCE and meaning.kind is Kind.PRONOUN:
                self._settled.setdefault(node, substitution)
            return self._with_capital(self._spelled_out(node, substitution), meaning)
        return self._beside(meaning, edit) if slot not in self._forms or "brackets" in self._forms else None

    def _of_phrase(self, meaning: Meaning, edit: Edit) -> Edit | None:
        surface, chain = self._surface, meaning.sources[0][1]
        phrase, name = chain.name(meaning.mention), self._name(meaning, True)
        if not phrase or not name:
            return None
        if phrase.is_proper:
            start, end = surface.range(phrase.nodes[0], phrase.nodes[-1])
            edit = replace(edit, start=start, end=end)
            return replace(edit, text=name.core) if self._grows(phrase, name, meaning) else self._beside(meaning, edit)
        first, last = self._description(meaning)
        start, end = surface.range(first, last)
        edit = replace(edit, start=start, end=end)
        if self._gives_way(first, last, name, meaning):
            is_owner = last < meaning.mention.words[-1] and self._flag("possessive_marker")[last + 1]
            covering = replace(edit, end=surface.range(last + is_owner, last + is_owner)[1])
            if substitution := self._substitution(meaning, covering, "possessive" if is_owner else "plain"):
                return self._with_capital(substitution, meaning)
        return self._beside(meaning, edit)

    def _grows(self, short: Name, full: Name, meaning: Meaning) -> bool:
        """Whether a short name can become the full one where it stands, with the same article and ending."""
        surface, (source, chain) = self._surface, meaning.sources[0]
        start, word = surface.offsets[short.nodes[0]][0], surface.field("word")
        is_part = f" {short.core.lower()} " in f" {full.core.lower()} " and not surface.conjuncts(source)
        is_free = not _ELIDED.match(surface.text, start) and full.possessor is None
        has_same_head = word[short.head] == word[full.head]
        before = short.nodes[0] - 1
        has_modifier = before >= 0 and self._flag("content")[before] and surface.document.form[before].istitle()
        is_alike = chain.type == "person" or (has_same_head and not has_modifier and "plain" in self._forms)
        return is_part and is_free and is_alike and self._fits_case(full.head, short.head)

    def _description(self, meaning: Meaning) -> tuple[int, int]:
        """Its first and last word, short of any pronoun in it, which may get an edit of its own."""
        head, is_pronoun = meaning.mention.head, self._flag("pronoun")
        first, last = self._surface.short_span(meaning.mention)
        last = max([last, *self._surface.dependents(head, "word_part")])
        if last - first >= _LONGEST_DESCRIPTION or any(is_pronoun[head : last + 1]):
            last = head
        return max((node + 1 for node in range(first, head) if is_pronoun[node]), default=first), last

    def _gives_way(self, first: int, last: int, name: Name, meaning: Meaning) -> bool:
        """Whether a description says nothing that is lost with it, and the name suits its verb."""
        flag, head, chain = self._flag, meaning.mention.head, meaning.sources[0][1]
        words = [node for node in range(first, last + 1) if not flag("pointing")[node]]
        says_more = any(self._surface.field("word")[n] not in name.text.lower().split() for n in words if n != head)
        is_whole = all(first <= node <= last or flag("possessive_marker")[node] for node in meaning.mention.words)
        if not flag("gives_way")[head] or says_more or not is_whole:
            return False
        number = self._tag("number")
        if flag("subject")[head] and differ(number[head], number[name.head]):
            # "Norvik Labs" is one firm, and "the Panthers" are many.
            return number[head] == "Sg" and name.is_proper and name.text == name.core and chain.type != "person"
        if name.is_proper:
            return chain.type not in ("person", "animal")
        return name.text != name.core and self._surface.field("word")[head] == self._surface.field("word")[name.head]

    def _fits_case(self, source: int, node: int) -> bool:
        case = self._tag("case")
        return self._flag("uninflected")[source] or case[source] == case[node] != UNKNOWN

    def _substitution(self, meaning: Meaning, edit: Edit, slot: str) -> Edit | None:
        if slot not in self._forms or not (name := self._name(meaning, True)) or not name.is_definite:
            return None
        heads = [name.head, *(source.head for source, _ in meaning.sources[1:])]
        node = meaning.mention.head
        if not all(self._fits_case(h, node) if slot == "plain" else self._flag("uninflected")[h] for h in heads):
            return None
        text = name.text
        if name.possessor is not None:
            if not (inner := self._settled.get(name.possessor)):
                return None
            text = inner.text + text[inner.end - inner.start :]
            edit = replace(edit, confidence=min(edit.confidence, inner.confidence))
        pattern = self._forms.get(f"{self._tag('ending')[name.nodes[-1]]}_{slot}", self._forms[slot])
        text = pattern.replace("{name}", text)
        if not 0 < len(text) <= _LONGEST_TEXT:
            return None
        return replace(edit, text=text.replace("'", "’") if self._has_curly_apostrophes else text)

    def _with_capital(self, edit: Edit, meaning: Meaning) -> Edit:
        """A name with a spelling of its own, such as eBay or systemd, keeps it."""
        first_word, source = edit.text.split()[0], meaning.sources[0][0].head
        is_name = self._flag("name")[source] and first_word.startswith(self._surface.document.form[source])
        is_wanted = self._surface.text[edit.start].isupper() and first_word.islower() and not is_name
        return replace(edit, text=edit.text[0].upper() + edit.text[1:]) if is_wanted else edit

    def _spelled_out(self, node: int, edit: Edit) -> Edit:
        """*They're* becomes *the dogs are*."""
        surface = self._surface
        if node + 1 == len(surface.document) or (word := self._tag("full_form")[node + 1]) == UNKNOWN:
            return edit
        start, end = surface.range(node + 1, node + 1)
        return replace(edit, end=end, text=f"{edit.text} {word}") if start == edit.end else edit

    def _beside(self, meaning: Meaning, edit: Edit) -> Edit | None:
        """The name in brackets: after the written word in which the mention ends, or in the place of a zero."""
        text, name = self._surface.text, self._name(meaning, False)
        if not name or name.possessor is not None:
            return None
        is_declined = name.is_proper and not self._flag("uninflected")[name.head]  # and so is its article
        brackets = self._forms.get("brackets", "[{name}]").replace("{name}", name.core if is_declined else name.text)
        if edit.start == edit.end:
            return replace(edit, text=brackets + " " * (not _UNSPACED.match(text, edit.start)))
        if pronoun := regex.match(self._forms.get("joined_pronoun", "(?!)"), text[edit.start : edit.end]):
            edit = replace(edit, end=edit.start + pronoun.end()) if table_for(meaning.kind) == PRONOUNS else edit
        rest = _REST_OF_WORD.match(text, edit.end, edit.end + _LONGEST_WORD)
        end = rest.end() if rest else edit.end
        return replace(
            edit, end=end, text=text[edit.start : end] + " " * (not _UNSPACED.match(text, end - 1)) + brackets
        )

    @cached_property
    def _has_curly_apostrophes(self) -> bool:
        return self._surface.text.count("’") > self._surface.text.count("'")
