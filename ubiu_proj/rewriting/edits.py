"""The words of an edit: a name in the place of a mention where the grammar allows it, and else beside it."""

from dataclasses import dataclass, replace
from functools import cached_property

import regex

from ubiu_proj.rewriting.meanings import Kind, Meaning
from ubiu_proj.rewriting.naming import Name, is_plain, joined
from ubiu_proj.rewriting.settings import MIN_CONFIDENCE, Range
from ubiu_proj.text.surface import Surface
from ubiu_proj.text.words import UNKNOWN

_LONGEST_TEXT, _LONGEST_WORD, _LONGEST_DESCRIPTION = 80, 40, 8
_NO_SPACES = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}ー"
_UNSPACED = regex.compile(f"[{_NO_SPACES}]")
_REST_OF_WORD = regex.compile(rf"(?:(?![{_NO_SPACES}])(?:[\p{{L}}\p{{M}}]|['’‐-](?=\p{{L}})))*")
#: After "d'" only a vowel may follow.
_AFTER_ELISION = regex.compile(r"(?<=\p{L}['’]?)")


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


class Editor:
    """It must be given a document's meanings in text order, as a name may hold an earlier edit."""

    def __init__(self, surface: Surface) -> None:
        self._surface, self._flag, self._tag, self._forms = surface, surface.flag, surface.tag, surface.language.text
        #: By node, the replacements that are likely right: *her brother* is of use as *Ann's brother*.
        self._settled: dict[int, Edit] = {}

    def edit(self, meaning: Meaning, confidence: float) -> Edit | None:
        surface, node = self._surface, meaning.mention.head
        sources = tuple(surface.span(source) for source, _ in meaning.sources)
        blank = Edit(*surface.offsets[node], "", confidence, sources)
        if blank.start == blank.end:
            return self._for_zero(meaning, blank)
        if self._flag("points_alone")[node] and meaning.kind is Kind.POINTER:
            return self._beside(meaning, blank)
        if surface.is_pronoun(meaning.mention):
            return self._for_pronoun(meaning, blank)
        phrase, name = meaning.chain.name(meaning.mention), self._name(meaning, definite=True)
        if not phrase or not name:
            return None
        if phrase.is_proper:
            edit = self._over(blank, phrase.nodes[0], phrase.nodes[-1])
            grows = self._can_grow(phrase, name, meaning) and is_plain(surface.text[edit.start : edit.end])
            return replace(edit, text=name.core) if grows else self._beside(meaning, edit)
        return self._for_description(meaning, name, blank)

    def _over(self, edit: Edit, first: int, last: int) -> Edit:
        start, end = self._surface.range(first, last)
        return replace(edit, start=start, end=end)

    def _name(self, meaning: Meaning, definite: bool) -> Name | None:
        voice, names = self._surface.voice, []
        for source, chain in meaning.sources:
            name = chain.name(source, definite)
            if name is None or (name.is_personal and voice[source.head] != voice[meaning.mention.head]):
                return None
            names.append(name)
        return names[0] if len(names) == 1 else joined(names, self._forms)

    def _for_zero(self, meaning: Meaning, edit: Edit) -> Edit | None:
        surface, node = self._surface, meaning.mention.head
        while node and self._flag("proclitic")[node - 1] and surface.sentence[node - 1] == surface.sentence[node]:
            node -= 1
        place, brackets = surface.offsets[node][0], self._brackets(meaning)
        return replace(edit, start=place, end=place, text=brackets + self._space_at(place)) if brackets else None

    def _for_pronoun(self, meaning: Meaning, edit: Edit) -> Edit | None:
        surface, node = self._surface, meaning.mention.head
        slot = self._tag("slot")[node]
        if substitution := self._in_place(meaning, edit, slot):
            if substitution.confidence >= MIN_CONFIDENCE and meaning.kind is Kind.PRONOUN:
                self._settled.setdefault(node, substitution)
            return self._with_capital(self._spelled_out(node, substitution), meaning)
        if slot in self._forms and "brackets" not in self._forms:
            return None
        known = self._forms.get("joined_pronouns", "").split()
        pronoun = max((word for word in known if surface.document.form[node].startswith(word)), key=len, default="")
        return self._beside(meaning, replace(edit, end=edit.start + len(pronoun)) if pronoun else edit)

    def _for_description(self, meaning: Meaning, name: Name, edit: Edit) -> Edit | None:
        """It covers the description, short of any pronoun in it, which may get an edit of its own."""
        surface, mention, is_pronoun = self._surface, meaning.mention, self._flag("pronoun")
        first, last = surface.short_span(mention)
        last = max([last, *surface.dependents(mention.head, "word_part")])
        if last - first >= _LONGEST_DESCRIPTION or any(is_pronoun[mention.head : last + 1]):
            last = mention.head
        first = max((node + 1 for node in range(first, mention.head) if is_pronoun[node]), default=first)
        is_owner = last < mention.words[-1] and self._flag("possessive_marker")[last + 1]
        whole = self._over(edit, first, last + is_owner)
        is_all = (first, last + is_owner) == (mention.words[0], mention.words[-1])
        if is_all and is_plain(surface.text[whole.start : whole.end]) and self._gives_way(first, last, name, meaning):
            substitution = self._in_place(meaning, whole, "possessive" if is_owner else "plain")
            if substitution:
                return self._with_capital(substitution, meaning)
        if is_all and last == mention.head and not is_owner and (complement := self._complement(meaning)):
            return replace(whole, text=f"{surface.text[whole.start : whole.end]} {complement}")
        return self._beside(meaning, self._over(edit, first, last))

    def _complement(self, meaning: Meaning) -> str:
        """What followed the same noun before, as *with Acme* did *merger*. It suits any article and case."""
        name, form = meaning.names()[0], self._surface.document.form
        is_same_noun = form[meaning.mention.head] == form[name.head] and not name.is_proper
        return name.text.partition(f"{form[name.head]} ")[2] if is_same_noun and not name.is_personal else ""

    def _gives_way(self, first: int, last: int, name: Name, meaning: Meaning) -> bool:
        """Whether a description says nothing that is lost with it, and the name suits its verb."""
        flag, head, word = self._flag, meaning.mention.head, self._surface.field("word")
        others = (word[node] for node in range(first, last + 1) if node != head and not flag("pointing")[node])
        if not flag("gives_way")[head] or not set(others) <= set(name.text.lower().split()):
            return False
        if not name.is_proper:
            is_whole = name.has_words_of(meaning.names()[0]) and not self._surface.dependents(
                name.head, "demonstrative"
            )
            return name.has_article and word[head] == word[name.head] and is_whole
        numbers = self._tag("number")[head], self._tag("number")[name.head]
        # "Norvik Labs" is one firm, but "the Panthers" are many.
        clashes = numbers == ("Pl", "Sg") or (numbers == ("Sg", "Pl") and name.has_article)
        return meaning.chain.type not in ("person", "animal") and not (clashes and flag("subject")[head])

    def _can_grow(self, short: Name, full: Name, meaning: Meaning) -> bool:
        """Whether a short name can become the full one where it stands, with the same article and ending."""
        surface, first, word = self._surface, short.nodes[0], self._surface.field("word")
        if f" {short.core.lower()} " not in f" {full.core.lower()} " or surface.conjuncts(meaning.path.source):
            return False
        if full.possessor is not None or _AFTER_ELISION.match(surface.text, surface.offsets[first][0]):
            return False
        has_modifier = first > 0 and self._flag("content")[first - 1] and surface.document.form[first - 1].istitle()
        is_alike = "plain" in self._forms and word[short.head] == word[full.head] and not has_modifier
        return (is_alike or meaning.chain.type == "person") and self._fits_case(full.head, short.head)

    def _fits_case(self, source: int, node: int) -> bool:
        case = self._tag("case")
        return self._flag("uninflected")[source] or case[source] == case[node] != UNKNOWN

    def _in_place(self, meaning: Meaning, edit: Edit, slot: str) -> Edit | None:
        if slot not in self._forms or not (name := self._name(meaning, definite=True)) or not name.is_definite:
            return None
        node, heads = meaning.mention.head, [name.head, *(source.head for source, _ in meaning.sources[1:])]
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
        if node + 1 == len(self._surface.document) or (word := self._tag("full_form")[node + 1]) == UNKNOWN:
            return edit
        start, end = self._surface.offsets[node + 1]
        return replace(edit, end=end, text=f"{edit.text} {word}") if start == edit.end else edit

    def _beside(self, meaning: Meaning, edit: Edit) -> Edit | None:
        """The brackets follow the written word in which the mention ends."""
        text, brackets = self._surface.text, self._brackets(meaning)
        rest = _REST_OF_WORD.match(text, edit.end, edit.end + _LONGEST_WORD)
        end = rest.end() if rest else edit.end
        return (
            replace(edit, end=end, text=text[edit.start : end] + self._space_at(end - 1) + brackets)
            if brackets
            else None
        )

    def _brackets(self, meaning: Meaning) -> str:
        name = self._name(meaning, definite=False)
        if not name or name.possessor is not None:
            return ""
        is_declined = name.is_proper and not self._flag("uninflected")[name.head]  # and so is its article
        return self._forms.get("brackets", "[{name}]").replace("{name}", name.core if is_declined else name.text)

    def _space_at(self, place: int) -> str:
        return "" if _UNSPACED.match(self._surface.text, place) else " "

    @cached_property
    def _has_curly_apostrophes(self) -> bool:
        return self._surface.text.count("’") > self._surface.text.count("'")
