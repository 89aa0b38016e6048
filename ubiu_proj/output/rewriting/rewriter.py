"""Text with each pronoun replaced by its entity's best name, or annotated with it."""

from bisect import bisect_left
from dataclasses import dataclass

from ubiu_proj.text.document import Mention
from ubiu_proj.text.surface import Surface

_LONGEST_NAME = 12


@dataclass
class _Pronoun:
    start: int
    end: int
    mention: Mention
    name: Mention


def rewrite(surface: Surface) -> str:
    """The language module's `[text]` section says how names inflect. Without it, pronouns are annotated."""
    if not surface.document.entities:
        return surface.text
    return _Rewriter(surface).span(0, len(surface.text), top=True)


class _Rewriter:
    def __init__(self, surface: Surface) -> None:
        self._surface, self._flag, self._forms = surface, surface.words.flag, surface.language.text
        found: dict[tuple[int, int], _Pronoun] = {}
        for entity in surface.document.entities:
            name = surface.representative(entity)
            first, last = surface.short_span(name)
            if surface.is_pronoun(name) or self._flag("verb")[name.head] or last - first >= _LONGEST_NAME:
                continue
            for mention in filter(self._is_replaceable, entity.mentions):
                if not first <= mention.head <= last:
                    start, end = surface.range(mention.head, mention.head)
                    found[start, end] = _Pronoun(start, end, mention, name)
        self._pronouns = [found[span] for span in sorted(found)]
        self._starts = [pronoun.start for pronoun in self._pronouns]

    def _is_replaceable(self, mention: Mention) -> bool:
        alone = len(mention.words) == 1 and self._surface.is_pronoun(mention)
        return alone and not self._flag("keeps_form")[mention.head] and not self._flag("demonstrative")[mention.head]

    def span(self, start: int, end: int, top: bool = False) -> str:
        """Pronouns inside a name are replaced too, but only one level deep."""
        text, parts = self._surface.text, []
        for pronoun in self._pronouns[bisect_left(self._starts, start) : bisect_left(self._starts, end)]:
            if pronoun.start >= start:
                parts += [text[start : pronoun.start], self._replacement(pronoun, top)]
                start = pronoun.end
        return "".join([*parts, text[start:end]])

    def _replacement(self, pronoun: _Pronoun, top: bool) -> str:
        surface, head = self._surface, pronoun.mention.head
        first, last = surface.short_span(pronoun.name)
        start, end = surface.range(first, last)
        inflects = "plain" in self._forms and pronoun.end > pronoun.start
        name = " ".join((self.span(start, end) if top and inflects else surface.text[start:end]).split())
        word = surface.text[pronoun.start : pronoun.end]
        if not inflects:
            return f"{word} [{name}]" if word else f"[{name}] "
        lead = name.split()[0]
        if lead.lower() in self._forms.get("lower_first", "").split() or self._opens_with_common_word(first):
            name = name[0].lower() + name[1:]
        form = "plain"
        if self._flag("possessive")[head]:
            plural = name.endswith("s") and surface.words.column("number").at(last) == "Pl"
            form = "plural_possessive" if plural and "plural_possessive" in self._forms else "possessive"
        if form not in self._forms:
            return f"{word} [{name}]"
        phrase = self._forms[form].replace("{name}", name)
        return phrase[0].upper() + phrase[1:] if word[0].isupper() else phrase

    def _opens_with_common_word(self, node: int) -> bool:
        """Whether a word has its capital only because it begins a sentence."""
        words, document = self._surface.words, self._surface.document
        form = document.form[node]
        is_first = words.sentence_start[words.sentence[node]] == node
        proper = self._flag("name")[node] or self._flag("pronoun")[node] or document.lemma[node][:1].isupper()
        return bool(is_first and form.istitle() and not proper)
