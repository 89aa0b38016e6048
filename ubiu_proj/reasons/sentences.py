"""The sentences that stored examples came from."""

from collections.abc import Sequence
from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np

from ubiu_proj.base.columns import Mask, Symbols
from ubiu_proj.resolve.resolver import Resolver
from ubiu_proj.text.document import Document
from ubiu_proj.text.passage import EMPTY

ROLES = ("antecedent", "anaphor")


def bracketed(passage: list[str]) -> str:
    return "".join(f"[{part}]" if number % 2 else part for number, part in enumerate(passage))


class _Words(NamedTuple):
    """Of one sentence. A word that heads no mention, or is not known to, has no entity."""

    forms: list[str]
    ids: list[str]
    entities: list[int | None]

    def places(self, origin: dict[str, str], role: str) -> list[int]:
        """An example has its heads' ids or their forms. One of format 1 has both."""
        by_form = [n for n, form in enumerate(self.forms) if form == origin[f"{role}_word"]]
        by_id = [n for n, id_ in enumerate(self.ids) if id_ == origin[f"{role}_id"]]
        return [n for n in by_id if n in by_form] or by_form or by_id


class Sentences:
    """Of the stored examples: from the training corpus if it was given, and else from the model if it kept them.

    A learned document is known by its fingerprint, and any other by its name.
    """

    def __init__(self, resolver: Resolver, corpus: Sequence[Document]) -> None:
        self._kept, self._corpus = resolver.model.sentences, {document.name: document for document in corpus}
        if resolver.model.learned:
            self._corpus |= {document.fingerprint(): document for document in corpus}
        self._numbers = cache(lambda key: _sentence_numbers(self._corpus[key]))
        self._entities = cache(lambda key: _entities_by_head(self._corpus[key]))

    def at_hand(self, origin: dict[str, Symbols]) -> Mask:
        """By example, whether it may have both of its sentences."""
        key = origin["document"].where(origin["learned"].equals(""), origin["learned"])
        kept = {sentence for sentences in self._kept.values() for sentence in sentences}
        has_both = np.logical_and(*(origin[f"{role}_sentence"].test(kept.__contains__) for role in ROLES))
        return key.test(self._corpus.__contains__) | (key.test(self._kept.__contains__) & has_both)

    def _words(self, origin: dict[str, str], role: str) -> _Words:
        key, sentence_id = origin["learned"] or origin["document"], origin[f"{role}_sentence"]
        if key in self._corpus and (number := self._numbers(key).get(sentence_id)) is not None:
            document = self._corpus[key]
            rows = slice(document.sentences[number].start, document.sentences[number].end)
            return _Words(document.form[rows], document.id[rows], self._entities(key)[rows])
        forms = self._kept.get(key, {}).get(sentence_id, [])
        return _Words(forms, [str(number) for number in range(1, len(forms) + 1)], [None] * len(forms))

    def _heads(self, origin: dict[str, str], coreferent: bool) -> list[tuple[list[str], set[int]]]:
        """Each sentence's forms, and the places of the heads in it.

        A form may stand there twice. Then two are taken that the corpus annotates as the example has it, or none.
        """
        earlier, later = (self._words(origin, role) for role in ROLES)
        together = origin["antecedent_sentence"] == origin["anaphor_sentence"]
        places = product(earlier.places(origin, "antecedent"), later.places(origin, "anaphor"))
        pairs = [(one, other) for one, other in places if not together or one < other]
        if len(pairs) > 1:
            entities = {(one, other): (earlier.entities[one], later.entities[other]) for one, other in pairs}
            pairs = [pair for pair, (a, b) in entities.items() if None not in (a, b) and (a == b) == coreferent]
        if not (best := min(pairs, key=lambda pair: pair[1] - pair[0], default=None)):
            return []
        return [(later.forms, set(best))] if together else [(earlier.forms, {best[0]}), (later.forms, {best[1]})]

    def passage(self, origin: dict[str, str], coreferent: bool, reach: int | None = None) -> list[str] | None:
        """Up to `reach` words around each head, or their whole sentences."""
        if not (heads := self._heads(origin, coreferent)):
            return None
        parts = [""]
        for forms, found in heads:
            near = [n for n in range(len(forms)) if reach is None or any(abs(n - head) <= reach for head in found)]
            for before, number in zip([-1, *near], [*near, len(forms)], strict=True):
                if (number > before + 1 or (before < 0 and len(parts) > 1)) and not parts[-1].endswith("… "):
                    parts[-1] += "… "
                if number in found:
                    parts += [shown_form(forms[number]), " "]
                elif number < len(forms):
                    parts[-1] += shown_form(forms[number]) + " "
        return [*parts[:-1], parts[-1].rstrip()]


def shown_form(form: str) -> str:
    return "∅" if form == EMPTY else form


def _sentence_numbers(document: Document) -> dict[str, int]:
    return {document.sentence_id(number): number for number in range(len(document.sentences))}


def _entities_by_head(document: Document) -> list[int | None]:
    known = {mention.head: n for n, entity in enumerate(document.entities) for mention in entity.mentions}
    return list(map(known.get, range(len(document))))
