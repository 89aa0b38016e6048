"""Saying what a format cannot hold."""

import logging
from collections.abc import Callable, Mapping

from ubiu_proj.text.document import Document
from ubiu_proj.text.passage import EMPTY

log = logging.getLogger(__name__)
#: What any format gives back of a jsonlines record.
_MODELLED_KEYS = {"doc_key", "sentences", "tokens", "speakers", "clusters", "types"}
_STRUCTURAL_COMMENTS = ("sent_id", "text", "newdoc", "global.Entity", "speaker")


def report_mentions(document: Document, action: str, counts: Mapping[str, int]) -> None:
    for kind, count in counts.items():
        if count:
            log.warning("%s: %s %d %s", document.name, action, count, kind)


def _filled(column: list[str]) -> bool:
    return column.count(EMPTY) < len(column)


def _misc_names(document: Document) -> set[str]:
    return {item.partition("=")[0] for cell in set(document.misc) - {EMPTY} for item in cell.split("|")}


def _has_comments(document: Document) -> bool:
    comments = (comment for sentence in document.sentences for comment in sentence.comments)
    return any(not comment.lstrip("# ").startswith(_STRUCTURAL_COMMENTS) for comment in comments)


#: Each layer: whether a document has it, and which formats hold it beside CoNLL-U, which holds them all.
_LAYERS: dict[str, tuple[Callable[[Document], object], tuple[str, ...]]] = {
    "lemmas": (lambda d: _filled(d.lemma), ("semeval", "conll2012")),
    "tags": (lambda d: _filled(d.upos) or _filled(d.xpos), ("semeval", "conll2012")),
    "one of the two tag sets": (lambda d: _filled(d.upos) and _filled(d.xpos), ("jsonl", "webanno", "sacr")),
    "features": (lambda d: _filled(d.feats), ("semeval",)),
    "dependencies": (lambda d: d.is_parsed, ("semeval",)),
    "enhanced dependencies": (lambda d: _filled(d.deps), ()),
    "empty nodes": (lambda d: d.has_zeros, ()),
    "multiword tokens": (lambda d: d.multiword, ()),
    "named entities": (lambda d: "NER" in _misc_names(d), ("semeval", "conll2012")),
    "spacing": (lambda d: "SpaceAfter" in _misc_names(d), ("webanno", "sacr")),
    "other attributes of MISC": (lambda d: _misc_names(d) - {"NER", "Speaker", "SpaceAfter"}, ()),
    "speakers": (
        lambda d: any(s.comment("speaker") for s in d.sentences) or "Speaker" in _misc_names(d),
        ("conll2012", "jsonl"),
    ),
    "comments": (_has_comments, ()),
    "mention heads": (lambda d: d.entities and d.has_heads and d.format in ("conllu", "sacr"), ("sacr",)),
    "mention attributes": (lambda d: any(mention.other for mention in d.mentions()), ()),
    "entity types": (lambda d: any(entity.type for entity in d.entities), ("jsonl", "webanno", "sacr")),
    "bridging and split antecedents": (lambda d: d.links or any(entity.parts for entity in d.entities), ()),
}


def dropped_layers(document: Document, format: str) -> list[str]:
    """What the document has, mentions apart, and a file in this format would not."""
    if format == document.format:
        return []
    layers = _LAYERS.items() if format != "conllu" else ()
    dropped = [name for name, (has, formats) in layers if format not in formats and has(document)]
    if isinstance(document.original, dict) and format != "jsonl":
        dropped += (f'the key "{key}"' for key in document.original if key not in _MODELLED_KEYS)
    return dropped + getattr(document.original, "unread", [])
