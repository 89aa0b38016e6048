"""spaCy's labels as Universal Dependencies, by the language module's tag sets."""

import numpy as np

from ubiu_proj.language.module import Language
from ubiu_proj.language.rules import is_feats_entry
from ubiu_proj.language.written import WRITTEN
from ubiu_proj.parsing.annotating import with_attribute
from ubiu_proj.text.document import Document
from ubiu_proj.text.passage import EMPTY, ROOT
from ubiu_proj.text.words import UNKNOWN, Words


def make_universal(documents: list[Document], language: Language) -> None:
    """Write into the documents what the pipeline would see of them. Their zeros stay as they are."""
    if not any(documents):
        return
    words = Words(documents, [language] * len(documents))
    relation = words.column("ud_relation")
    relations = relation.where(~relation.equals(UNKNOWN), words.column("deprel"))
    relations = relations.where(words.parent >= 0, WRITTEN["tree"]["root"])
    parents = np.where(words.parent >= 0, words.parent - words.document_start[words.document], ROOT).tolist()
    deprel, upos, starts = relations.strings(), words.column("upos").strings(), words.document_start.tolist()
    for document, start, end in zip(documents, starts, starts[1:], strict=False):
        zeros = [(n, document.parent[n]) for n in np.flatnonzero(words.is_zero[start:end]).tolist()]
        document.parent, document.deprel, document.upos = parents[start:end], deprel[start:end], upos[start:end]
        for zero, parent in zeros:
            document.parent[zero], document.deprel[zero] = parent, EMPTY
    for name, nodes in words.rewritten:
        if name not in ("upos", "deprel"):
            for node in nodes.tolist():
                number, value = words.document[node], words.column(name).at(node)
                _set(documents[number], node - starts[number], name, value)


def _set(document: Document, node: int, name: str, value: str) -> None:
    if is_feats_entry(name):
        document.feats[node] = with_attribute(document.feats[node], name, value)
    elif name == "ne":
        document.misc[node] = with_attribute(document.misc[node], "NER", value and f"B-{value}")
    else:
        document.lemma[node] = value or EMPTY
