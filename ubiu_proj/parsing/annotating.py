"""A parser's findings for a piece of text, and how they enter a document."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import pairwise

from ubiu_proj.language.written import WRITTEN
from ubiu_proj.text.document import Document
from ubiu_proj.text.passage import EMPTY, ROOT, Sentence

NO_SPACE = "SpaceAfter=No"
_NAME = WRITTEN["name"]


def in_order(attributes: Iterable[str]) -> str:
    """In UD's order, which unlike spaCy's ignores case."""
    return "|".join(sorted(filter(None, attributes), key=str.lower)) or EMPTY


def with_attribute(cell: str, name: str, value: str) -> str:
    """A FEATS or MISC cell with this value, or without the attribute if it is empty."""
    others = (item for item in cell.split("|") if item != EMPTY and not item.startswith(f"{name}="))
    return in_order([*others, value and f"{name}={value}"])


@dataclass
class Parse:
    """Lists with one entry a word. A root is its own head."""

    form: list[str]
    lemma: list[str]
    upos: list[str]
    xpos: list[str]
    feats: list[str]
    deprel: list[str]
    misc: list[str]
    head: list[int]
    #: The parser's relation for a root.
    root: str
    #: Each word's characters in the text that was parsed.
    starts: list[int] = field(default_factory=list)
    lengths: list[int] = field(default_factory=list)
    #: The first word of each sentence, and then the number of words.
    bounds: list[int] = field(default_factory=list)

    def drop(self, is_space: Sequence[object]) -> None:
        """Take out the tokens that are no words."""
        place = {old: new for new, old in enumerate(old for old, space in enumerate(is_space) if not space)}
        heads = []
        for word in place:
            head = self.head[word]
            while head not in place and self.head[head] != head:
                head = self.head[head]
            heads.append(place.get(head, place[word]))
        for name in ("form", "lemma", "upos", "xpos", "feats", "deprel", "misc", "starts", "lengths"):
            column = getattr(self, name)
            setattr(self, name, [column[word] for word in place])
        firsts = (next((place[w] for w in range(*span) if w in place), None) for span in pairwise(self.bounds))
        self.head, self.bounds = heads, [first for first in firsts if first is not None] + [len(place)]

    def set_name(self, word: int, form: str, entity: str = "") -> None:
        """Overrule the tagger: this word is a name."""
        self.form[word], self.lemma[word], self.upos[word], self.xpos[word] = form, form, _NAME["upos"], EMPTY
        self.feats[word], self.misc[word] = _NAME["feats"], with_attribute(self.misc[word], "NER", entity)

    def set_speaker(self) -> None:
        """All the words are one person's name."""
        for word, form in enumerate(self.form):
            self.set_name(word, form, ("I-" if word else "B-") + _NAME["person"])
        size = len(self.form)
        self.head, self.deprel, self.bounds = [0] * size, [_NAME["later_word"]] * size, [0, size]

    def tree(self, start: int, end: int, nodes: Sequence[int]) -> tuple[list[int], list[str]]:
        """The parents and relations of words that are to be one sentence, whose nodes are `nodes`."""
        parents, relations, root = [], self.deprel[start:end], ROOT
        for word, head in enumerate(self.head[start:end], start):
            if head != word and start <= head < end:
                parents.append(nodes[head - start])
                continue
            parents.append(root)
            relations[word - start] = self.root if root == ROOT else WRITTEN["tree"]["loose"]
            root = nodes[word - start] if root == ROOT else root
        return parents, relations

    def append_to(self, document: Document, comments: Callable[[int], list[str]]) -> None:
        """`comments` gives a sentence's comments from the number of its first word."""
        base = len(document)
        for start, end in pairwise(self.bounds):
            parents, relations = self.tree(start, end, range(base + start, base + end))
            document.sentences.append(Sentence(base + start, base + end, comments(start), 1))
            document.id += map(_word_id, range(1, end - start + 1))
            document.parent += parents
            document.deprel += relations
        for name in ("form", "lemma", "upos", "xpos", "feats", "misc"):
            getattr(document, name).extend(getattr(self, name))
        document.deps += [EMPTY] * len(self.form)

    def annotate(self, document: Document, nodes: Sequence[int]) -> None:
        """Fill in a sentence that the document has already."""
        parents, relations = self.tree(0, len(nodes), nodes)
        for word, node in enumerate(nodes):
            document.parent[node], document.deprel[node] = parents[word], relations[word]
            document.lemma[node], document.upos[node] = self.lemma[word], self.upos[word]
            document.xpos[node], document.feats[node] = self.xpos[word], self.feats[word]
            if self.misc[word].startswith("NER="):
                document.add_misc(node, self.misc[word].partition("|")[0])


_word_id = cache(str)
