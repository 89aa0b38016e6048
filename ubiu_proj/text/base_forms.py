"""Telling that two words are forms of one, as *Trumpa* and *Trumpowi* are, where the parse has no lemmas to say so."""

from collections.abc import Iterable, Iterator
from os.path import commonprefix
from typing import NamedTuple

import numpy as np
import regex

from ubiu_proj.base.columns import Nodes, Symbols, commonest
from ubiu_proj.text.words import UNKNOWN, Words

#: In letters. With a shorter stem or longer endings, Iran would be a form of Iraq, and Slovenia of Slovakia.
_SHORTEST_STEM, _LONGEST_ENDING = 4, 3
#: An ending that is added to a whole word is less of a risk.
_SHORTEST_WHOLE, _LONGEST_ADDITION = 3, 5
#: A form is compared with so many on each side of it in the alphabet, which keeps time linear.
_NEIGHBOURS = 12


class _Form(NamedTuple):
    word: str
    is_oblique: bool
    gender: str


def base_forms(words: Words) -> Symbols:
    """Equal within a document for the case forms of one noun or name. Any other word stands for itself."""
    word, lemma = words.column("word"), words.column("lemma")
    is_nominal, bases = words.flag("noun") | words.flag("name"), np.array(word.strings(), object)
    for number, (document, language) in enumerate(zip(words.documents, words.languages, strict=True)):
        nodes = np.arange(*words.document_start[number : number + 2])
        nominals = nodes[is_nominal[nodes]]
        if words.flag("oblique")[nominals].any():
            stems = lemma[nominals].strings() if document.has_lemmas else _guessed(words, nominals)
            bases[nominals] = list(map(_with_inflection, stems, words.column("inflection")[nominals].strings()))
        for node in nodes[words.flag("has_particle")[nodes]].tolist():
            bases[node] = regex.sub(language.text["particle"], "", word.at(node))
    return Symbols.of(bases)


def _with_inflection(stem: str, inflection: str) -> str:
    return stem if inflection == UNKNOWN else f"{stem}+{inflection}"


def _guessed(words: Words, nodes: Nodes) -> list[str]:
    """An oblique form takes after the likest nominative of the document, or else after another oblique form."""
    spellings = words.column("word")[nodes].strings()
    tags = words.flag("oblique")[nodes].tolist(), words.column("gender")[nodes].strings()
    forms = sorted(commonest(spellings, map(_Form, spellings, *tags)).values())
    base: dict[str, str] = {}
    for place, form in enumerate(forms):
        near = forms[max(0, place - _NEIGHBOURS) : place + _NEIGHBOURS + 1] if form.is_oblique else []
        known = [other for other in _fitting(form, near) if not other.is_oblique or other.word in base]
        likest = max(known, key=lambda other: (not other.is_oblique, _stem_length(form, other)), default=form)
        base[form.word] = base.get(likest.word, likest.word)
    return [base[spelling] for spelling in spellings]


def _fitting(form: _Form, others: Iterable[_Form]) -> Iterator[_Form]:
    for other in others:
        stem = _stem_length(form, other)
        ending = max(len(form.word), len(other.word)) - stem
        is_added = stem == len(other.word) >= _SHORTEST_WHOLE and ending <= _LONGEST_ADDITION
        is_changed = stem >= _SHORTEST_STEM and ending <= _LONGEST_ENDING
        if (is_added or is_changed) and len({form.gender, other.gender} - {UNKNOWN}) < 2:
            yield other


def _stem_length(one: _Form, other: _Form) -> int:
    return len(commonprefix([one.word, other.word]))  # noqa: RUF071 (these are no paths)
