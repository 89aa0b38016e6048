"""A document as running text, and the mention that best names an entity."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from ubiu_proj.language.module import Language
from ubiu_proj.text.batch import Batch
from ubiu_proj.text.document import Document, Entity, Mention


def running_text(document: Document) -> tuple[str, list[tuple[int, int]]]:
    """The user's own text if there is one, and else the words with a sentence a line; and each node's range."""
    if document.text is not None and document.offsets is not None:
        return document.text, document.offsets
    lines, length = [], 0
    ranges: dict[int, tuple[int, int]] = {}
    for sentence in document.sentences:
        line = ""
        for token in document.tokens(sentence):
            for node in token.nodes:
                # A word of a multiword token gets its own letters where the token spells it out, else all of them.
                word = document.form[node]
                inside = token.form.rfind(word) if node == token.nodes[-1] else token.form.find(word)
                start = length + len(line) + max(inside, 0)
                ranges[node] = start, start + len(word if inside >= 0 else token.form)
            line += token.form + " " * token.space_after
        lines.append(line.removesuffix(" ") + "\n")
        length += len(lines[-1])
    offsets = []
    for node in reversed(range(len(document))):
        offsets.append(ranges.get(node, (length, length)))
        length = offsets[-1][0]
    return "".join(lines), offsets[::-1]


@dataclass
class Surface:
    document: Document
    language: Language

    @cached_property
    def words(self) -> Batch:
        return Batch([self.document], [self.language])

    @cached_property
    def _running(self) -> tuple[str, list[tuple[int, int]]]:
        return running_text(self.document)

    @property
    def text(self) -> str:
        return self._running[0]

    def range(self, first: int, last: int) -> tuple[int, int]:
        return self._running[1][first][0], self._running[1][last][1]

    def is_pronoun(self, mention: Mention) -> bool:
        return bool(self.words.flag("pronoun")[mention.head] or self.words.is_zero[mention.head])

    def representative(self, entity: Entity) -> Mention:
        """The first full form of its commonest name, else its first noun phrase that is no predicate."""
        flag, form = self.words.flag, self.document.form
        names = Counter(form[mention.head] for mention in entity.mentions if flag("name")[mention.head])
        commonest = max(names, key=names.__getitem__, default="")

        def rank(mention: Mention) -> tuple[int, ...]:
            if self.is_pronoun(mention):
                return 3, int(self.words.is_zero[mention.head])
            if flag("name")[mention.head]:
                first, last = self.short_span(mention)
                parts = int(flag("name")[first : last + 1].sum())
                cluttered = int(flag("content")[first : last + 1].sum()) > parts
                return 0, commonest not in form[first : last + 1], cluttered, -min(3, parts)
            return (1, int(self._copula[mention.head] >= 0)) if flag("noun")[mention.head] else (2, 0)

        return min(entity.mentions, key=rank)

    @cached_property
    def _copula(self) -> list[int]:
        return self.words.first_child(self.words.flag("copula")).tolist()

    @cached_property
    def _conjunct(self) -> list[int]:
        return self.words.first_child(self.words.flag("conjunct")).tolist()

    def short_span(self, mention: Mention) -> tuple[int, int]:
        """The mention without its relative clauses, appositions and possessive marker."""
        phrases, head = self.words.phrases, mention.head
        extent = phrases.dependency_yield if self._conjunct[head] in mention.words else phrases.core
        first, last = max(mention.words[0], int(extent[0, head])), min(mention.words[-1], int(extent[1, head]))
        return first, last - int(last > head and self.words.flag("possessive_marker")[last])
