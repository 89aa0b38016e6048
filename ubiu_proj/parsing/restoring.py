"""Nodes that text does not have: dropped subjects, and pronouns that are attached to a verb."""

import re
from dataclasses import dataclass, replace

import numpy as np

from ubiu_proj.language.module import Language
from ubiu_proj.language.written import WRITTEN
from ubiu_proj.parsing.annotating import NO_SPACE
from ubiu_proj.text import zeros as rearranging
from ubiu_proj.text.batch import batches
from ubiu_proj.text.document import Document, Entity, Mention, sort_entities
from ubiu_proj.text.passage import EMPTY
from ubiu_proj.text.words import Words

_STEM = "_stem"
_PRONOUN, _CLITIC = WRITTEN["pronoun"], WRITTEN["clitic"]


@dataclass
class Zero:
    parent: int
    relation: str
    feats: str = _PRONOUN["feats"]


def dropped_subject(document: Document, parent: int, verb: int) -> Zero:
    """It agrees with the finite `verb`."""
    return Zero(parent, _PRONOUN["subject"], rearranging.pronoun_feats(document, verb, _PRONOUN["subject"]))


def with_zeros(document: Document, zeros: dict[int, list[Zero]]) -> Document:
    """A copy with these zeros, by the word that they precede."""
    return _rebuild(document, zeros, {})


@dataclass
class _Clitic:
    size: int
    feats: str

    @property
    def relation(self) -> str:
        return next(name for name, pattern in _CLITIC["relations"].items() if re.search(pattern, self.feats))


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
        endings = (end for end in language.clitics if word.endswith(end) and re.fullmatch(stem, word[: -len(end)]))
        ending = max(endings, key=len, default="") if stem else ""
        if not ending:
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
    overt = [with_zeros(document, {}) if document.has_zeros else document for document in documents]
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
    added = [
        rearranging.Zero(node, False, zero.parent, zero.relation, {"upos": _PRONOUN["upos"], "feats": zero.feats})
        for node, before in sorted(zeros.items())
        for zero in before
    ]
    added += [
        rearranging.Zero(node, True, node, clitic.relation, {}, is_overt=True)
        for node, clitics in attached.items()
        for clitic in clitics
    ]
    old_zeros = {node for node in range(len(old)) if old.is_zero(node)}
    multiword = {node: line for node, line in old.multiword.items() if node not in old_zeros}
    new, moved, places = rearranging.with_zeros(replace(old, multiword=multiword), added, old_zeros)
    if old.offsets:
        spans = {place: old.offsets[node] for node, place in moved.items()}
        spans |= {place: (old.offsets[zero.beside][0],) * 2 for zero, place in zip(added, places, strict=True)}
        new.offsets = [spans[node] for node in range(len(new))]
    for node, clitics in attached.items():
        _split_off(new, moved[node], clitics)
    placed = [(zero, place) for zero, place in zip(added, places, strict=True) if not zero.is_overt]
    fill_deps(new, {place: zero.relation for zero, place in placed})
    zero_under = {zero.parent: place for zero, place in placed}
    moved |= {node: zero_under[old.parent[node]] for node in old_zeros if old.parent[node] in zero_under}
    new = replace(new, entities=old.entities).with_each_entity(lambda entity: _moved_entity(entity, old, new, moved))
    new.entities, new.links = sort_entities(new.entities), {moved[n]: old.links[n] for n in old.links if n in moved}
    return new


def _split_off(document: Document, host: int, clitics: list[_Clitic]) -> None:
    """Make a word a multiword token, and fill in the nodes that wait after it for its clitics."""
    form, number = document.form[host], int(document.id[host])
    spacing = NO_SPACE if NO_SPACE in document.misc[host] else EMPTY
    document.multiword[host] = "\t".join([f"{number}-{number + len(clitics)}", form, *[EMPTY] * 7, spacing])
    for node, clitic in reversed(list(enumerate(clitics, host + 1))):
        form, pronoun = form[: -clitic.size], form[-clitic.size :]
        document.form[node], document.lemma[node], document.upos[node] = pronoun, pronoun.lower(), _PRONOUN["upos"]
        document.feats[node], document.deprel[node] = clitic.feats, clitic.relation
        if document.offsets:
            start, end = document.offsets[host]
            document.offsets[host], document.offsets[node] = (start, end - clitic.size), (end - clitic.size, end)
    document.form[host], document.lemma[host], document.misc[host] = form, document.lemma[host].split()[0], EMPTY
    if document.upos[host] not in _CLITIC["hosts"]:  # an imperative is often taken for a noun or a name
        document.upos[host], document.xpos[host], document.feats[host] = _CLITIC["hosts"][0], EMPTY, EMPTY


def _moved_entity(entity: Entity, old: Document, new: Document, moved: dict[int, int]) -> Entity:
    mentions = []
    for mention in entity.mentions:
        if mention.head in moved:
            head = moved[mention.head]
            words = {moved[word] for word in mention.words if not old.is_zero(word)} or {head}
            inner_zeros = {word - 1 for word in words - {min(words)} if new.is_zero(word - 1)}
            mentions.append(Mention(tuple(sorted(words | inner_zeros | {head})), head, mention.other))
    return replace(entity, mentions=mentions)
