"""A passage: words with their parse, and nothing about what they refer to. It is all that the pipeline sees.

It is a table with one row a node, in CoNLL-U's columns. A node is a word or an empty node (a zero), and is known by
its row number.
"""

import hashlib
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, fields
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from ubiu_proj.base.errors import UbiuError

if TYPE_CHECKING:
    from ubiu_proj.base.columns import Array

ROOT = -1
UNPARSED = -2
EMPTY = "_"
MAX_SENTENCE_WORDS = 20_000


@dataclass(slots=True)
class Sentence:
    start: int
    end: int
    comments: list[str] = field(default_factory=list)
    line: int = 0

    def comment(self, key: str) -> str | None:
        """The value of `# key = value`, an empty string for a bare `# key`, or None."""
        for comment in self.comments:
            if key in comment:
                name, _, value = comment[1:].partition("=")
                if name.strip() in (key, f"{key} id"):
                    return value.strip()
        return None


class Token(NamedTuple):
    form: str
    space_after: bool
    nodes: list[int]


@dataclass
class Reading:
    """What a reader has made of a passage, for each word that is no zero."""

    #: Equal for readers that give the same vectors.
    reader: str
    #: (words, size) and (words,)
    vectors: "Array"
    first_subword: "Array"


@dataclass
class Passage:
    name: str
    source: str = ""
    format: str = ""
    sentences: list[Sentence] = field(default_factory=list)
    id: list[str] = field(default_factory=list)
    form: list[str] = field(default_factory=list)
    lemma: list[str] = field(default_factory=list)
    upos: list[str] = field(default_factory=list)
    xpos: list[str] = field(default_factory=list)
    feats: list[str] = field(default_factory=list)
    #: The parent's row number, ROOT or UNPARSED. An empty node's comes from its first entry in DEPS.
    parent: list[int] = field(default_factory=list)
    deprel: list[str] = field(default_factory=list)
    deps: list[str] = field(default_factory=list)
    #: MISC without the attributes that name entities. It holds `NER=B-PER` and `Role=arg0`.
    misc: list[str] = field(default_factory=list)
    #: Multiword token lines, by the node that they precede.
    multiword: dict[int, str] = field(default_factory=dict)
    #: For plain text: the text, and each node's character range in it.
    text: str | None = None
    offsets: list[tuple[int, int]] | None = None
    #: From the reader that parsed it, until it is resolved.
    reading: Reading | None = field(default=None, repr=False, compare=False)

    def passage(self) -> "Passage":
        """These fields alone, whatever else a subclass holds."""
        return Passage(**{column.name: getattr(self, column.name) for column in fields(Passage)})

    def __len__(self) -> int:
        return len(self.form)

    @property
    def is_parsed(self) -> bool:
        return any(parent != UNPARSED and "." not in id_ for parent, id_ in zip(self.parent, self.id, strict=True))

    @property
    def has_lemmas(self) -> bool:
        """The reader finds none. A speaker's name or a piece of code is its own lemma with any parser."""
        return 2 * self.lemma.count(EMPTY) < len(self)

    @property
    def has_zeros(self) -> bool:
        return "." in "".join(self.id)

    def is_zero(self, node: int) -> bool:
        return "." in self.id[node]

    def overt_nodes(self, sentence: Sentence | None = None) -> list[int]:
        nodes = range(sentence.start, sentence.end) if sentence else range(len(self))
        return [node for node in nodes if "." not in self.id[node]]

    def tokens(self, sentence: Sentence) -> Iterator[Token]:
        """The sentence as it is written, with a multiword token in place of its words."""
        nodes = iter(self.overt_nodes(sentence))
        for node in nodes:
            form, misc, words = self.form[node], self.misc[node], [node]
            if node in self.multiword:
                span, form, *_, misc = self.multiword[node].split("\t")
                words += islice(nodes, max(0, int(span.partition("-")[2]) - int(self.id[node])))
            yield Token(form, "SpaceAfter=No" not in misc, words)

    def sentence_numbers(self) -> list[int]:
        """For each node, the index of its sentence."""
        return [n for n, sentence in enumerate(self.sentences) for _ in range(sentence.start, sentence.end)]

    def sentence_at(self, node: int) -> int:
        """The index of the node's sentence."""
        return bisect_right(self.sentences, node, key=lambda sentence: sentence.end)

    def sentence_id(self, number: int) -> str:
        return self.sentences[number].comment("sent_id") or f"{self.name}-{number + 1}"

    def overt_forms(self, sentence: Sentence | None = None) -> list[str]:
        return [self.form[node] for node in self.overt_nodes(sentence)]

    def fingerprint(self) -> str:
        """Equal for documents with the same words."""
        return hashlib.sha256("\n".join(self.overt_forms()).encode()).hexdigest()[:16]

    def add_sentence(self, forms: Sequence[str], comments: Iterable[str] = (), line: int = 0) -> Sentence:
        """Append a sentence of bare words, whose other columns the caller may then fill."""
        sentence = Sentence(len(self), len(self) + len(forms), list(comments), line)
        self.sentences.append(sentence)
        self.id += map(str, range(1, len(forms) + 1))
        self.form += forms
        self.parent += [UNPARSED] * len(forms)
        for column in (self.lemma, self.upos, self.xpos, self.feats, self.deprel, self.deps, self.misc):
            column += [EMPTY] * len(forms)
        return sentence

    def add_misc(self, node: int, attribute: str) -> None:
        self.misc[node] = attribute if self.misc[node] == EMPTY else f"{self.misc[node]}|{attribute}"

    def head_of(self, words: Sequence[int]) -> int:
        """The word whose parent lies outside the span. Among several, the highest in the tree."""
        if len(words) == 1:
            return words[0]
        inside = set(words)
        tops = [node for node in words if self.parent[node] not in inside] or list(words)
        tops = [node for node in tops if not self.is_zero(node)] or tops
        tops = [node for node in tops if any(map(str.isalnum, self.form[node]))] or tops
        if len(tops) == 1 or self.parent[tops[0]] == UNPARSED:
            return tops[-1]
        return min(tops, key=self._depth)

    def _depth(self, node: int) -> int:
        seen = set()
        while node >= 0 and node not in seen:
            seen.add(node)
            node = self.parent[node]
        return len(seen)


def attribute(column_value: str, name: str) -> str:
    """The value of `name` in a FEATS or MISC cell, or an empty string."""
    prefix = name + "="
    return next((item[len(prefix) :] for item in column_value.split("|") if item.startswith(prefix)), "")


def require_parse(documents: Iterable[Passage], purpose: str) -> None:
    for document in documents:
        if len(document) and not document.is_parsed:
            raise UbiuError(
                f"{document.source}:{document.sentences[0].line}: '{document.name}' has no dependency parse "
                f"(HEAD and DEPREL), which {purpose} needs; parse it first, or add --parser reader"
            )
