"""A figure's clean name and aliases, from the way in which the text writes them."""

from collections import Counter
from collections.abc import Container, Sequence
from typing import NamedTuple

from ubiu_proj.text.story import Figure, Reference, spelling
from ubiu_proj.text.surface import Surface
from ubiu_proj.text.words import UNKNOWN

NARRATOR = "Narrator"
#: A title is part of the name if it stands with this share of its uses, and a full name if it has the second.
_USUAL_TITLE, _USUAL_FULL_NAME = 0.25, 0.05
#: The most words in a description, and the most descriptions that count as aliases.
_DESCRIPTION_WORDS, _DESCRIPTIONS = 4, 3


class Written(NamedTuple):
    """A name as one mention has it."""

    article: str
    title: str
    name: str

    def __str__(self) -> str:
        return " ".join(filter(None, self))


def tallied(written: Sequence[Written]) -> Counter[Written]:
    """Spellings that differ only in case, stops or article count as their commonest."""
    groups: dict[str, Counter[Written]] = {}
    for form in written:
        groups.setdefault(spelling(form.title + form.name), Counter())[form] += 1
    return Counter(
        {max(group, key=lambda w: (not w.name.isupper(), group[w])): group.total() for group in groups.values()}
    )


def best_name(counts: Counter[Written], doubtful: Container[str] = ()) -> str:
    """The commonest, made fuller where the text does that often enough, but by no doubtful name."""
    # A title in lower case, as in "her brother Tom", stays only where it is the usual form.
    plain = max(counts, key=lambda form: (counts[form], not form.title.islower()))
    if plain.title or " " in plain.name:
        return str(plain)
    fuller = Counter[Written]()
    for form, count in counts.items():
        is_fuller = plain.name in form.name.split() and form.name != plain.name
        if is_fuller and form.name.isupper() == plain.name.isupper() and form.name not in doubtful:
            fuller[form._replace(title="")] += count
    if fuller and (full := fuller.most_common(1)[0])[1] >= min(2, _USUAL_FULL_NAME * counts[plain]):
        return str(full[0])
    titled = (form for form, count in counts.most_common() if count >= _USUAL_TITLE * counts[plain])
    return str(next((form for form in titled if form.title[:1].isupper() and form.name == plain.name), plain))


def names_of(figure: Figure, surface: Surface) -> list[str]:
    """What it is called, the best first. A crowd that has nothing but pronouns is no character."""

    def text(first: int, last: int) -> str:
        start, end = surface.range(first, last)
        return " ".join(surface.text[start:end].replace("_", " ").split()) if first <= last else ""

    def written(name: Reference) -> Written:
        article = text(name.first - 1, name.first - 1).lower() if surface.flag("article")[name.first - 1] else ""
        title = "" if surface.tag("honorific")[name.core - 1] == "epithet" else text(name.first, name.core - 1)
        return Written(article, title, text(name.core, name.last))

    def described(noun: Reference) -> str:
        marks = [node for node in range(noun.first, noun.last + 1) if surface.flag("punctuation")[node]]
        last = noun.last if noun.last - noun.first < _DESCRIPTION_WORDS and not marks else noun.head
        words = text(max(noun.first, noun.head - _DESCRIPTION_WORDS), last).lstrip("-,")
        return words[:1].lower() + words[1:] if noun.first < noun.head or noun.kind == "pronoun" else words

    def in_base_form(references: list[Reference]) -> list[Reference]:
        return [each for each in references if not surface.flag("oblique")[each.head]] or references

    names, nouns, pronouns = ([r for r in figure.references if r.kind == kind] for kind in ("name", "noun", "pronoun"))
    tags = Counter(described(noun) for noun in nouns if noun.is_tag)
    if names:
        counts = tallied([written(name) for name in names])
        usual = [words for words, count in tags.most_common(_DESCRIPTIONS) if count > 1]
        # "Massa Stubb" is only said, and begins with no first name.
        told = {written(name).name for name in names if not name.is_quoted or surface.tag("sex")[name.core] != UNKNOWN}
        in_base = tallied([written(name) for name in in_base_form(names)])
        best = best_name(in_base, doubtful={form.name for form in counts} - told)
        return [best, *(str(form) for form, _ in counts.most_common()), *usual]
    narrated = [pronoun for pronoun in pronouns if not pronoun.is_quoted]
    if figure.narrates:
        return [NARRATOR, *(text(pronoun.head, pronoun.head) for pronoun in narrated[:1] if pronoun.is_tag)]
    if nouns:
        return [words for words, _ in (tags or Counter(map(described, in_base_form(nouns)))).most_common(_DESCRIPTIONS)]
    single = [r for r in narrated if surface.tag("number")[r.head] != "Pl" and not surface.document.is_zero(r.head)]
    if any(surface.flag("speaker_word")[pronoun.head] for pronoun in single):
        return [NARRATOR]
    return [described(pronoun) for pronoun in sorted(single, key=lambda pronoun: not pronoun.is_tag)[:1]]
