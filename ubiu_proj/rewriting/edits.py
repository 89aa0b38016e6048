"""The words of an edit: a name in the place of a mention where the grammar allows it, and else beside it."""

from dataclasses import dataclass, replace
from functools import cached_property

import regex

from ubiu_proj.rewriting.agreement import number_of
from ubiu_proj.rewriting.meanings import Kind, Meaning
from ubiu_proj.rewriting.naming import Name, is_plain, joined
from ubiu_proj.rewriting.settings import MIN_CONFIDENCE, Range
from ubiu_proj.text.document import Mention
from ubiu_proj.text.surface import Surface
from ubiu_proj.text.words import UNKNOWN

_LONGEST_TEXT, _LONGEST_WORD, _LONGEST_DESCRIPTION = 160, 40, 8
_NO_SPACES = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}ー"
_UNSPACED = regex.compile(f"[{_NO_SPACES}]")
_REST_OF_WORD = regex.compile(rf"(?:(?![{_NO_SPACES}])(?:[\p{{L}}\p{{M}}]|['’‐-](?=\p{{L}})))*")
_START_OF_WORD = regex.compile(rf"(?r)(?:(?![{_NO_SPACES}])[\p{{L}}\p{{M}}])+")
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
        sources = tuple(surface.span(source) for source in meaning.sources)
        blank = Edit(*surface.offsets[node], "", confidence, sources)
        name = meaning.names[0] if len(sources) == 1 else joined(meaning.names, self._forms)
        if not name or any(n.is_personal and surface.voice[n.head] != surface.voice[node] for n in meaning.names):
            return None
        if blank.start == blank.end:
            return self._for_zero(meaning, name, blank)
        if meaning.kind is Kind.POINTER and self._flag("points_alone")[node]:
            return self._beside(meaning, name, blank)
        if not (present := meaning.chain.name(meaning.mention)):
            return self._for_pronoun(meaning, name, blank)
        if meaning.kind is Kind.SHORT_NAME:
            edit = self._over(blank, present.nodes[0], present.nodes[-1])
            grows = self._can_grow(present, name, meaning) and is_plain(surface.text[edit.start : edit.end])
            return replace(edit, text=name.core) if grows else self._beside(meaning, name, edit)
        return self._for_description(meaning, name, blank)

    def _over(self, edit: Edit, first: int, last: int) -> Edit:
        start, end = self._surface.range(first, last)
        return replace(edit, start=start, end=end)

    def _for_zero(self, meaning: Meaning, name: Name, edit: Edit) -> Edit | None:
        """The brackets go before the verb and its clitics, and never inside a written word or just after the name."""
        surface, node = self._surface, meaning.mention.head
        while node and self._flag("proclitic")[node - 1] and surface.sentence[node - 1] == surface.sentence[node]:
            node -= 1
        place, brackets = surface.offsets[node][0], self._brackets(meaning, name)
        if begun := _START_OF_WORD.match(surface.text, max(0, place - _LONGEST_WORD), place):
            place = begun.start()
        if not brackets or node - 1 in name.nodes:
            return None
        return replace(edit, start=place, end=place, text=brackets + self._space_at(place))

    def _for_pronoun(self, meaning: Meaning, name: Name, edit: Edit) -> Edit | None:
        surface, node = self._surface, meaning.mention.head
        slot = self._tag("slot")[node]
        is_one = [number_of(surface, source) for source in meaning.sources] == ["Sg"]
        if is_one and self._tag("wants")[node] == "plural" and self._flag("shows_number")[node]:
            return self._beside(meaning, name, edit)  # the verb would have to change
        if slot == "possessive" and self._ends_in_complement(name):
            return self._beside(meaning, name, edit)
        if substitution := self._in_place(meaning, name, edit, slot):
            if substitution.confidence >= MIN_CONFIDENCE and meaning.kind is Kind.PRONOUN:
                self._settled.setdefault(node, substitution)
            return self._with_capital(self._spelled_out(node, substitution), meaning)
        if slot in self._forms and "brackets" not in self._forms:
            return None
        known = self._forms.get("joined_pronouns", "").split()
        pronoun = max((word for word in known if surface.document.form[node].startswith(word)), key=len, default="")
        return self._beside(meaning, name, replace(edit, end=edit.start + len(pronoun)) if pronoun else edit)

    def _for_description(self, meaning: Meaning, name: Name, edit: Edit) -> Edit | None:
        first, last = self._extent(meaning.mention)
        in_place = self._for_whole_description(meaning, name, edit, first, last)
        return in_place or self._beside(meaning, name, self._over(edit, first, last))

    def _extent(self, mention: Mention) -> Range:
        """The first and last node of a description, short of any pronoun in it, which may get an edit of its own."""
        surface, head, is_pronoun = self._surface, mention.head, self._flag("pronoun")
        first, last = surface.short_span(mention)
        last = max([last, *surface.dependents(head, "word_part")])
        has_parentheses = "(" in surface.document.form[head:last]
        if last - first >= _LONGEST_DESCRIPTION or any(is_pronoun[head : last + 1]) or has_parentheses:
            last = head
        return max((node + 1 for node in range(first, head) if is_pronoun[node]), default=first), last

    def _for_whole_description(self, meaning: Meaning, name: Name, edit: Edit, first: int, last: int) -> Edit | None:
        """An edit without brackets, if these nodes are all of the description."""
        mention = meaning.mention
        is_owner = last < mention.words[-1] and self._flag("possessive_marker")[last + 1]
        end = last + 1 if is_owner else last
        edit = self._over(edit, first, end)
        # All that can follow a noun which points back is a digression.
        is_all = first == mention.words[0] and (end == mention.words[-1] or not name.is_proper)
        if not is_all or not is_plain(self._surface.text[edit.start : edit.end]):
            return None
        if not name.is_proper and not is_owner and (longer := self._with_complement(edit, mention.head, name)):
            return longer
        if is_owner and self._ends_in_complement(name):
            return None
        stand_in = self._stand_in(first, last, name, meaning)
        replaced = stand_in and self._in_place(meaning, stand_in, edit, "possessive" if is_owner else "plain")
        return self._with_capital(replaced, meaning) if replaced else None

    def _ends_in_complement(self, name: Name) -> bool:
        """Such a name makes a poor owner: *the man from Leeds's hat*."""
        complements = self._surface.dependents(name.head, "complement")
        return not name.is_proper and any(name.head < node <= name.nodes[-1] for node in complements)

    def _with_complement(self, edit: Edit, head: int, name: Name) -> Edit | None:
        """With what followed the same noun before, as *with Acme* did *merger*. It suits any article and case."""
        text, form = self._surface.text[edit.start : edit.end], self._surface.document.form
        before, _, after = f" {name.core}".partition(f" {form[head]} ")
        in_name, in_front, behind = (set(part.lower().split()) for part in (text, before, after))
        repeats = (in_name - {text.split()[0].lower()}) & behind  # "this energy source of energy"
        is_all = behind and text.endswith(form[head]) and in_front <= in_name and not repeats
        return replace(edit, text=f"{text} {after}") if is_all and not name.is_personal else None

    def _stand_in(self, first: int, last: int, name: Name, meaning: Meaning) -> Name | None:
        """The name, if the description says nothing that is lost with it, and the name suits its verb."""
        flag, head, word = self._flag, meaning.mention.head, self._surface.field("word")
        others = (word[node] for node in range(first, last + 1) if node != head and not flag("pointing")[node])
        kept = name.text if name.is_proper else name.core
        if not flag("gives_way")[head] or not set(others) <= set(kept.lower().split()):
            return None
        if not name.is_proper:
            if word[head] != word[name.head] or not flag("takes_modifiers")[head]:
                return None
            is_owned = any(node < name.head for node in self._surface.dependents(name.head, "possessive"))
            return name if is_owned else replace(name, text=f"{word[first]} {name.core}", is_definite=True)
        numbers = self._tag("number")[head], self._tag("number")[name.head]
        # "Norvik Labs" is one firm, but "the Panthers" are many.
        clashes = numbers == ("Pl", "Sg") or (numbers == ("Sg", "Pl") and name.has_article)
        return None if meaning.chain.type in ("person", "animal") or (clashes and flag("subject")[head]) else name

    def _can_grow(self, short: Name, full: Name, meaning: Meaning) -> bool:
        """Whether a short name can become the full one where it stands, with the same article and ending."""
        surface, first, word = self._surface, short.nodes[0], self._surface.field("word")
        if f" {short.core.lower()} " not in f" {full.core.lower()} " or surface.conjuncts(meaning.path.source):
            return False
        if self._flag("case_suffix")[short.nodes[-1]]:
            return False
        if full.possessor is not None or _AFTER_ELISION.match(surface.text, surface.offsets[first][0]):
            return False
        has_modifier = first > 0 and self._flag("content")[first - 1] and surface.document.form[first - 1].istitle()
        is_alike = "plain" in self._forms and word[short.head] == word[full.head] and not has_modifier
        return (is_alike or meaning.chain.type == "person") and self._fits_case(full.head, short.head)

    def _fits_case(self, source: int, node: int) -> bool:
        case = self._tag("case")
        return self._flag("uninflected")[source] or case[source] == case[node] != UNKNOWN

    def _in_place(self, meaning: Meaning, name: Name, edit: Edit, slot: str) -> Edit | None:
        if slot not in self._forms or not name.is_definite:
            return None
        node, heads = meaning.mention.head, [each.head for each in meaning.names]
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
        first_word, source = edit.text.split()[0], meaning.sources[0].head
        is_name = self._flag("name")[source] and first_word.startswith(self._surface.document.form[source])
        is_wanted = self._surface.text[edit.start].isupper() and first_word.islower() and not is_name
        return replace(edit, text=edit.text[0].upper() + edit.text[1:]) if is_wanted else edit

    def _spelled_out(self, node: int, edit: Edit) -> Edit:
        """*They're* becomes *the dogs are*."""
        if node + 1 == len(self._surface.document) or (word := self._tag("full_form")[node + 1]) == UNKNOWN:
            return edit
        start, end = self._surface.offsets[node + 1]
        return replace(edit, end=end, text=f"{edit.text} {word}") if start == edit.end else edit

    def _beside(self, meaning: Meaning, name: Name, edit: Edit) -> Edit | None:
        """The brackets follow the written word in which the mention ends."""
        text, brackets = self._surface.text, self._brackets(meaning, name)
        rest = _REST_OF_WORD.match(text, edit.end, edit.end + _LONGEST_WORD)
        end = rest.end() if rest else edit.end
        if not brackets or text[edit.start : end].startswith(name.written):
            return None
        return replace(edit, end=end, text=text[edit.start : end] + self._space_at(end - 1) + brackets)

    def _brackets(self, meaning: Meaning, name: Name) -> str:
        name = meaning.chain.in_base_form(name)
        if name.possessor is not None:
            return ""
        is_declined = name.is_proper and not meaning.chain.is_base_form(name)  # and so is its article
        return self._forms.get("brackets", "[{name}]").replace("{name}", name.core if is_declined else name.written)

    def _space_at(self, place: int) -> str:
        return "" if _UNSPACED.match(self._surface.text, place) else " "

    @cached_property
    def _has_curly_apostrophes(self) -> bool:
        return self._surface.text.count("’") > self._surface.text.count("'")
