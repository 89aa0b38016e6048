"""From spaCy's arrays to a document's columns, with no Python object made for a token."""

from collections.abc import Callable, Iterable, Sequence
from functools import cache
from itertools import pairwise
from typing import Any

from ubiu_proj.text.document import Document
from ubiu_proj.text.passage import EMPTY, ROOT, Sentence

_ATTRIBUTES = ("ORTH", "LEMMA", "POS", "TAG", "MORPH", "DEP", "ENT_TYPE", "ENT_IOB", "SPACY", "IS_SPACE")
#: A module's tag sets know spaCy's parses by this label.
SPACY_ROOT = "ROOT"
_NUMBERS = ("HEAD", "SENT_START", "IDX", "LENGTH")


class _Cells(dict[Any, str]):
    """Each distinct value becomes a string once, which all of its words then share."""

    def __init__(self, make: Callable[[Any], str]) -> None:
        self.make = make

    def __missing__(self, key: Any) -> str:
        self[key] = self.make(key)
        return self[key]


class Columns:
    """Reads the parses that share one vocabulary."""

    def __init__(self, vocab: Any) -> None:
        from spacy.attrs import IDS

        strings = vocab.strings
        self.attributes = [IDS[name] for name in _ATTRIBUTES + _NUMBERS]
        self.cell = _Cells(lambda key: " ".join(strings[key].split()) or EMPTY)
        self.feats = _Cells(lambda key: _sorted(strings[key].split("|")))
        self.upos = _Cells(lambda key: strings[key] if strings[key] not in ("", "SPACE") else "X")
        self.misc = _Cells(lambda key: _misc(strings[key[0]], *key[1:]))


def _sorted(attributes: Iterable[str]) -> str:
    """In UD's order, which unlike spaCy's ignores case."""
    return "|".join(sorted(filter(None, attributes), key=str.lower)) or EMPTY


def with_attribute(cell: str, name: str, value: str) -> str:
    """A FEATS or MISC cell with this value, or without the attribute if it is empty."""
    others = (own for own in cell.split("|") if own != EMPTY and not own.startswith(f"{name}="))
    return _sorted([*others, value and f"{name}={value}"])


def _misc(entity: str, iob: int, has_space: int) -> str:
    attributes = [f"NER={'B' if iob == 3 else 'I'}-{entity}"] * bool(entity) + ["SpaceAfter=No"] * (not has_space)
    return "|".join(attributes) or EMPTY


class Parse:
    """A spaCy document as lists with one entry a word. White space is no word."""

    def __init__(self, doc: Any, columns: Columns) -> None:
        table = doc.to_array(columns.attributes).reshape(len(doc), len(columns.attributes)).T
        orth, lemma, pos, tag, morph, dep, entity, iob, has_space, is_space = table[: len(_ATTRIBUTES)].tolist()
        head, begins, self.starts, self.lengths = table[len(_ATTRIBUTES) :].view("int64").tolist()
        cell = columns.cell.__getitem__
        self.form, self.lemma, self.feats = (
            list(map(cell, orth)),
            list(map(cell, lemma)),
            [columns.feats[m] for m in morph],
        )
        self.upos, self.deprel = list(map(columns.upos.__getitem__, pos)), list(map(cell, dep))
        self.xpos = [EMPTY if own == upos else own for own, upos in zip(map(cell, tag), self.upos, strict=True)]
        spaced = map(max, has_space, [*is_space[1:], 1])
        self.misc = list(map(columns.misc.__getitem__, zip(entity, iob, spaced, strict=False)))
        self.head = [word + distance for word, distance in enumerate(head)]
        self.bounds = [word for word, begin in enumerate(begins) if begin == 1 or word == 0] + [len(doc)]
        if any(is_space):
            self._drop(is_space)

    def _drop(self, is_space: list[int]) -> None:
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
        self.form[word], self.lemma[word], self.upos[word], self.xpos[word] = form, form, "PROPN", EMPTY
        self.feats[word], self.misc[word] = "Number=Sing", with_attribute(self.misc[word], "NER", entity)

    def set_speaker(self) -> None:
        """All the words are one person's name."""
        for word, form in enumerate(self.form):
            self.set_name(word, form, "I-PERSON" if word else "B-PERSON")
        self.head, self.deprel, self.bounds = [0] * len(self.form), ["flat"] * len(self.form), [0, len(self.form)]

    def tree(self, start: int, end: int, nodes: Sequence[int]) -> tuple[list[int], list[str]]:
        """The parents and relations of words that are to be one sentence, whose nodes are `nodes`."""
        parents, relations, root = [], self.deprel[start:end], ROOT
        for word, head in enumerate(self.head[start:end], start):
            if head != word and start <= head < end:
                parents.append(nodes[head - start])
                continue
            parents.append(root)
            relations[word - start] = SPACY_ROOT if root == ROOT else "dep"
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
