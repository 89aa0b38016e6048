"""Nodes that text does not have: dropped subjects, and pronouns that are attached to a verb."""

import re
from dataclasses import dataclass, replace

import numpy as np

from ubiu_proj.language.module import Language
from ubiu_proj.text.batch import batches
from ubiu_proj.text.document import Document, Entity, Mention, sort_entities
from ubiu_proj.text.passage import EMPTY, UNPARSED, Sentence, attribute
from ubiu_proj.text.words import Words

_STEM = "_stem"
_COLUMNS = ("form", "lemma", "upos", "xpos", "feats", "deprel", "deps", "misc")


@dataclass
class Zero:
    parent: int
    relation: str
    feats: str = "PronType=Prs"


def dropped_subject(document: Document, parent: int, verb: int) -> Zero:
    """It agrees with the finite `verb`."""
    feats = document.feats[verb]
    agreement = [f"{name}={value}" for name in ("Number", "Person") if (value := attribute(feats, name))]
    return Zero(parent, "nsubj", "|".join([*agreement, "PronType=Prs"]))


def with_zeros(document: Document, zeros: dict[int, list[Zero]]) -> Document:
    """A copy with these zeros, by the word that they precede."""
    return _rebuild(document, zeros, {})


@dataclass
class _Clitic:
    size: int
    feats: str

    @property
    def relation(self) -> str:
        if attribute(self.feats, "Reflex"):
            return "expl:pv"
        return "iobj" if "Dat" in attribute(self.feats, "Case") else "obj"


def fill_deps(document: Document, of_zeros: dict[int, str]) -> Document:
    """A zero hangs in DEPS, and CoNLL-U wants that column filled for all nodes of a file or for none."""
    for node, (parent, relation) in enumerate(zip(document.parent, document.deprel, strict=True)):
        if node in of_zeros or not document.is_zero(node):
            document.deps[node] = f"{document.id[parent] if parent >= 0 else 0}:{of_zeros.get(node, relation)}"
    return document


def _clitics(word: str, language: Language) -> list[_Clitic]:
    """The last pronoun, and before it another if that leaves a verb's stem."""
    found: list[_Clitic] = []
    for stem in (".+", language.clitics.get(_STEM, "")):
        endings = (own for own in language.clitics if word.endswith(own) and re.fullmatch(stem, word[: -len(own)]))
        if not stem or not (ending := max(endings, key=len, default="")):
            break
        found.insert(0, _Clitic(len(ending), language.clitics[ending]))
        word = word[: -len(ending)]
    return found


def restore(documents: list[Document], language: Language, clitics: bool) -> list[Document]:
    """Where the module knows dropped subjects, they replace a document's own zeros and take over their chains."""
    if not (language.flags["dropped_subject"] or (clitics and language.flags["clitic_host"])):
        return documents
    return [restored for batch in batches(documents) for restored in _restored(batch, language, clitics)]


def _restored(documents: list[Document], language: Language, clitics: bool) -> list[Document]:
    if not any(documents):
        return documents
    overt = [_rebuild(own, {}, {}) if "." in "".join(own.id) else own for own in documents]
    words = Words(overt, [language] * len(overt))
    old = [node for document in documents for node in document.overt_nodes()]
    finite = words.first_child(words.flag("auxiliary") & ~words.column("Person").equals(""))
    zeros: list[dict[int, list[Zero]]] = [{} for _ in documents]
    for node in np.flatnonzero(words.flag("dropped_subject")).tolist():
        verb, number = old[finite[node] if finite[node] >= 0 else node], words.document[node]
        zeros[number][min(verb, old[node])] = [dropped_subject(documents[number], old[node], verb)]
    attached: list[dict[int, list[_Clitic]]] = [{} for _ in documents]
    for node in np.flatnonzero(words.flag("clitic_host") & clitics).tolist():
        if found := _clitics(words.column("word").at(node), language):
            attached[words.document[node]][old[node]] = found
    return list(map(_rebuild, documents, zeros, attached))


def _rebuild(old: Document, zeros: dict[int, list[Zero]], attached: dict[int, list[_Clitic]]) -> Document:
    """A copy of the overt words, with a zero before some and clitics split off others."""
    new = replace(old, sentences=[], id=[], parent=[], multiword={}, offsets=None if old.offsets is None else [])
    for name in _COLUMNS:
        setattr(new, name, [])
    moved: dict[int, int] = {}
    zero_of: dict[int, int] = {}
    relations: dict[int, str] = {}

    def add(id_: str, parent: int, cells: list[str], span: tuple[int, int]) -> None:
        new.id.append(id_)
        new.parent.append(parent)
        for name, cell in zip(_COLUMNS, cells, strict=True):
            getattr(new, name).append(cell)
        if new.offsets is not None:
            new.offsets.append(span)

    for sentence in old.sentences:
        start, count = len(new), 0
        for node in old.overt_nodes(sentence):
            first, last = old.offsets[node] if old.offsets else (0, 0)
            cells = [getattr(old, name)[node] for name in _COLUMNS]
            for number, zero in enumerate(zeros.get(node, ()), 1):
                zero_of[zero.parent], relations[len(new)] = len(new), zero.relation
                zero_cells = [EMPTY, EMPTY, "PRON", EMPTY, zero.feats, EMPTY, EMPTY, EMPTY]
                add(f"{count}.{number}", zero.parent, zero_cells, (first, first))
            moved[node], count = len(new), count + 1
            if node in old.multiword:
                new.multiword[len(new)] = old.multiword[node]
            if node not in attached:
                add(str(count), old.parent[node], cells, (first, last))
                continue
            form, size = old.form[node], sum(clitic.size for clitic in attached[node])
            spacing = "SpaceAfter=No" if "SpaceAfter=No" in old.misc[node] else EMPTY
            new.multiword[len(new)] = "\t".join([f"{count}-{count + len(attached[node])}", form, *[EMPTY] * 7, spacing])
            # An imperative is often taken for a noun or a name.
            tags = cells[2:5] if cells[2] in ("VERB", "AUX") else ["VERB", EMPTY, EMPTY]
            add(
                str(count),
                old.parent[node],
                [form[:-size], cells[1].split()[0], *tags, *cells[5:7], EMPTY],
                (first, last - size),
            )
            for clitic in attached[node]:
                count, own = count + 1, form[-size:][: clitic.size]
                cells = [own, own.lower(), "PRON", EMPTY, clitic.feats, clitic.relation, EMPTY, EMPTY]
                add(str(count), node, cells, (last - size, last - size + clitic.size))
                size -= clitic.size
        if len(new) > start:
            new.sentences.append(Sentence(start, len(new), sentence.comments, sentence.line))
    new.parent = [moved.get(parent, UNPARSED) if parent >= 0 else parent for parent in new.parent]
    fill_deps(new, relations)
    moved |= {n: zero_of[p] for n, p in enumerate(old.parent) if old.is_zero(n) and p in zero_of}
    new = new.with_each_entity(lambda entity: _moved_entity(entity, old, new, moved))
    new.entities, new.links = sort_entities(new.entities), {moved[n]: old.links[n] for n in old.links if n in moved}
    return new


def _moved_entity(entity: Entity, old: Document, new: Document, moved: dict[int, int]) -> Entity:
    mentions = []
    for mention in entity.mentions:
        if mention.head in moved:
            own = {moved[word] for word in mention.words if not old.is_zero(word)} or {moved[mention.head]}
            inner = {word - 1 for word in own if word > min(own) and new.is_zero(word - 1)}
            mentions.append(
                Mention(tuple(sorted(own | inner | {moved[mention.head]})), moved[mention.head], mention.other)
            )
    return replace(entity, mentions=mentions)
