"""How much of a document is labelled, and how far its labels are trusted. Comments on its first sentence say so."""

from collections.abc import Sequence
from dataclasses import replace
from enum import IntEnum

import numpy as np

from ubiu_proj.base.columns import Array
from ubiu_proj.base.errors import UbiuError, error_at
from ubiu_proj.text.document import Document
from ubiu_proj.text.passage import Passage

#: The `# scheme` of the documents that projection has labelled.
PROJECTED = "projected"


class Labelled(IntEnum):
    """The values of `# labelled = ...`. Training learns nothing from what a document leaves open."""

    #: Every mention and link of the corpus's scheme.
    ALL = 0
    #: Every chain, but no single mentions, and perhaps no relatives, reflexives, predicates or appositions.
    CHAINS = 1
    #: The whole chains of some entities, such as people.
    ENTITIES = 2
    #: Some pronouns, each with a name that is its antecedent, if it has one. Other names are not.
    PRONOUNS = 3


def heading(document: Passage, key: str) -> str:
    return (document.sentences[0].comment(key) or "") if document.sentences else ""


def with_heading(document: Document, *comments: str) -> Document:
    """A copy with these comments, in place of any with the same keys."""
    keys, first = tuple(comment.partition("=")[0] for comment in comments), document.sentences[0]
    first = replace(first, comments=[*(old for old in first.comments if not old.startswith(keys)), *comments])
    return replace(document, sentences=[first, *document.sentences[1:]])


def labelled(documents: Sequence[Passage]) -> Array:
    names = {level.name.lower(): level for level in Labelled}
    levels = []
    for document in documents:
        name = heading(document, "labelled") or "all"
        if name not in names:
            raise _error(document, f"'# labelled' must be one of {', '.join(names)}")
        levels.append(names[name])
    return np.array(levels, np.int8)


def weights(documents: Sequence[Passage]) -> Array:
    """From `# label_weight = 0.3`. The default is 1."""
    given = [heading(document, "label_weight") or "1" for document in documents]
    for document, weight in zip(documents, given, strict=True):
        if not weight.replace(".", "", 1).isdecimal():
            raise _error(document, "'# label_weight' must be a number, such as 0.5")
    return np.array(list(map(float, given)), np.float32)


def _error(document: Passage, problem: str) -> UbiuError:
    return error_at(document.source, document.sentences[0].line, problem)
