"""A document as running text, and the mention that best names an entity."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from ubiu_proj.language.module import Language
from ubiu_proj.text.batch import Batch
from ubiu_proj.text.document import Document, Entity, Mention
from ubiu_proj.text.words import NOWHERE, UNKNOWN

#: For a module that has entity classes only.
_BEINGS = {"PER": "person", "ORG": "group", "LOC": "place", "TIME": "time"}
#: The types that a corpus or the reader gives, where they have another name here.
_TYPES = {"organization": "group", "object": "thing", "plant": "thing", "substance": "thing", "event": "abstract"}
#: What each word of an entity's mentions tells of its type.
_GUESS_VOTES, _PRONOUN_VOTES, _NOUN_VOTES = 1, 2, 5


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


class _Lists:
    """A batch's columns as lists, which are quicker to read word by word than arrays."""

    def __init__(self, batch: Batch) -> None:
        self.batch = batch
        self._made: dict[tuple[str, str], list[Any]] = {}

    def get(self, kind: str, name: str) -> list[Any]:
        if (kind, name) not in self._made:
            self._made[kind, name] = self._make(kind, name)
        return self._made[kind, name]

    def _make(self, kind: str, name: str) -> list[Any]:
        batch = self.batch
        if kind == "flag":
            return batch.flag(name).tolist()
        if kind == "tag":
            return batch.column(name).strings() if name in batch.languages[0].tags else [UNKNOWN] * len(batch)
        if kind == "field":
            return batch.column(name).strings()
        if kind == "voice":
            return list(zip(batch.speech.quotation.tolist(), batch.speech.speaker.codes.tolist(), strict=True))
        nodes = batch.parent if kind == "parent" else getattr(batch.phrases, kind)[int(name)]
        return np.where(nodes >= 0, nodes - batch.document_start[batch.document], NOWHERE).tolist()


class Surface:
    def __init__(self, document: Document, language: Language, among: tuple[_Lists, int] | None = None) -> None:
        self.document, self.language, self._among = document, language, among
        self._columns: dict[tuple[str, str], list[Any]] = {}

    @classmethod
    def of_batch(cls, documents: Sequence[Document], batch: Batch) -> Iterator["Surface"]:
        """The module's rules run once for all the documents, which matters when they are many and short."""
        lists = _Lists(batch)
        for document, language, start in zip(documents, batch.languages, batch.document_start.tolist(), strict=False):
            yield cls(document, language, (lists, start))

    @cached_property
    def words(self) -> Batch:
        return Batch([self.document], [self.language])

    def _column(self, kind: str, name: str = "") -> list[Any]:
        if (kind, name) not in self._columns:
            lists, start = self._among = self._among or (_Lists(self.words), 0)
            self._columns[kind, name] = lists.get(kind, name)[start : start + len(self.document)]
        return self._columns[kind, name]

    def flag(self, name: str) -> list[bool]:
        return self._column("flag", name)

    def tag(self, name: str) -> list[str]:
        """All unknown for a tag that the module lacks."""
        return self._column("tag", name)

    def field(self, name: str) -> list[str]:
        return self._column("field", name)

    @property
    def parent(self) -> list[int]:
        return self._column("parent")

    @property
    def voice(self) -> list[tuple[int, int]]:
        """Equal for two words of one quotation and speaker."""
        return self._column("voice")

    @cached_property
    def children(self) -> list[list[int]]:
        children: list[list[int]] = [[] for _ in self.parent]
        for node, parent in enumerate(self.parent):
            if parent >= 0:
                children[parent].append(node)
        return children

    @cached_property
    def sentence(self) -> list[int]:
        return self.document.sentence_numbers()

    @cached_property
    def _running(self) -> tuple[str, list[tuple[int, int]]]:
        return running_text(self.document)

    @property
    def text(self) -> str:
        return self._running[0]

    @property
    def offsets(self) -> list[tuple[int, int]]:
        return self._running[1]

    def range(self, first: int, last: int) -> tuple[int, int]:
        return self._running[1][first][0], self._running[1][last][1]

    def span(self, mention: Mention) -> tuple[int, int]:
        """The range of its written words, or the place of a zero."""
        words, is_zero = mention.words, self.document.is_zero
        if is_zero(words[0]) or is_zero(words[-1]):
            words = tuple(node for node in words if not is_zero(node)) or words
        return self.range(words[0], words[-1])

    def is_pronoun(self, mention: Mention) -> bool:
        return self.flag("pronoun")[mention.head] or self.document.is_zero(mention.head)

    def dependents(self, node: int, flag: str) -> list[int]:
        wanted = self.flag(flag)
        return [child for child in self.children[node] if wanted[child]]

    def conjuncts(self, mention: Mention) -> list[int]:
        """The heads of a coordination's later members."""
        return [node for node in self.dependents(mention.head, "conjunct") if mention.head < node <= mention.words[-1]]

    def representative(self, entity: Entity) -> Mention:
        """The first full form of its commonest name, else its first noun phrase that is no predicate."""
        if len(entity.mentions) == 1:
            return entity.mentions[0]
        flag, form = self.flag, self.document.form
        names = Counter(form[m.head] for m in entity.mentions if flag("name")[m.head] and not flag("epithet")[m.head])
        commonest = max(names, key=names.__getitem__, default="")

        def rank(mention: Mention) -> tuple[int, ...]:
            if self.is_pronoun(mention):
                return 3, int(self.document.is_zero(mention.head))
            if flag("name")[mention.head]:
                first, last = self.short_span(mention)
                parts = sum(flag("name")[first : last + 1])
                cluttered = sum(flag("content")[first : last + 1]) > parts or flag("epithet")[first]
                cluttered |= flag("name")[first] and form[first].islower()  # a parser's slip, as in *round Alice*
                return 0, commonest not in form[first : last + 1], cluttered, -min(3, parts)
            return (1, bool(self.dependents(mention.head, "copula"))) if flag("noun")[mention.head] else (2, 0)

        return min(entity.mentions, key=rank)

    def short_span(self, mention: Mention) -> tuple[int, int]:
        """The mention without its relative clauses, appositions and possessive marker."""
        head, extent = mention.head, "dependency_yield" if self.conjuncts(mention) else "core"
        first = max(mention.words[0], self._column(extent, "0")[head])
        last = min(mention.words[-1], self._column(extent, "1")[head])
        return first, last - int(last > head and self.flag("possessive_marker")[last])

    @cached_property
    def being(self) -> list[str]:
        both = zip(self.tag("being"), self.tag("entity_class"), strict=True)
        return [_BEINGS.get(entity_class, UNKNOWN) if being == UNKNOWN else being for being, entity_class in both]

    def type(self, entity: Entity) -> str | None:
        """Person, animal, group, place, time or thing. A name says least, since a recogniser only guesses at it."""
        if entity.type:
            return _TYPES.get(entity.type, entity.type)
        votes: Counter[str] = Counter()
        for head in {self.document.form[mention.head].lower(): mention.head for mention in entity.mentions}.values():
            if self.flag("name")[head] or self.tag("person")[head] in ("1", "2"):
                votes[self.being[head]] += _GUESS_VOTES
            else:
                votes[self.being[head]] += _PRONOUN_VOTES if self.flag("pronoun")[head] else _NOUN_VOTES
        del votes[UNKNOWN]
        return max(votes, key=votes.__getitem__, default=None)
