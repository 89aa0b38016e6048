"""Which documents a reader is not trained on, so that its memory and thresholds come from text that is new to it."""

import hashlib
import json
from collections.abc import Collection, Sequence

from ubiu_proj.mentions.labelling import PROJECTED, heading
from ubiu_proj.text.document import Document
from ubiu_proj.training.answers import Corpus

_SHARE, _MOST_WORDS = 0.1, 30_000


def chains_digest(document: Document) -> str:
    """It depends neither on the parse nor on the zeros."""
    place = {node: number for number, node in enumerate(document.overt_nodes())}
    chains = ([[place[word] for word in m.words if word in place] for m in e.mentions] for e in document.entities)
    overt = sorted(filter(None, (sorted(filter(None, chain)) for chain in chains)))
    return hashlib.sha256(json.dumps(overt).encode()).hexdigest()[:8]


def spare(corpora: Sequence[Corpus], seen: Collection[str]) -> tuple[list[Corpus], list[Corpus]]:
    """The corpora to train on, and those to spare. `seen` has the fingerprints of what the reader knows already.

    A document's place in the order depends on its words alone, so it stays spared when training goes on later.
    """
    documents = [document for documents, _ in corpora for document in documents]
    key = {id(d): heading(d, "part_of") or d.fingerprint() for d in documents}
    known, labelled = set(seen), [document for document in documents if document.entities]

    def rank(document: Document) -> tuple[bool, bool, bool, str]:
        is_partial = heading(document, "labelled") not in ("", "all", "chains")
        return key[id(document)] in known, is_partial, heading(document, "scheme") == PROJECTED, key[id(document)]

    room, spared = min(_MOST_WORDS, _SHARE * sum(map(len, labelled))), set[str]()
    for document in sorted(labelled, key=rank)[:-1]:
        if spared and (len(document) > room or key[id(document)] in known):
            break
        room -= len(document)
        spared.add(key[id(document)])
    used: list[Corpus] = [
        ([d for d in documents if key[id(d)] not in spared], language) for documents, language in corpora
    ]
    held_out: list[Corpus] = [
        ([d for d in documents if key[id(d)] in spared], language) for documents, language in corpora
    ]
    # One document alone has to serve for both.
    return used, held_out if spared else used
