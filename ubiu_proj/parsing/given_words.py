"""Documents whose words are given, before and after a parser sees them."""

from collections.abc import Sequence
from dataclasses import replace

from ubiu_proj.text.document import Document, Entity
from ubiu_proj.text.passage import EMPTY


def from_tokens(sentences: Sequence[Sequence[str]], speakers: Sequence[str | None]) -> Document:
    """`speakers` has one name, or None, for each sentence."""
    document = Document("text", "text", "text")
    for words, speaker in zip(sentences, speakers, strict=True):
        if words:
            comments = [f"# speaker = {' '.join(speaker.split())}"] if speaker else []
            document.add_sentence([" ".join(word.split()) or EMPTY for word in words], comments, 1)
    return document


def ready_to_parse(given: Document) -> Document:
    """A copy whose parse can be overwritten."""
    columns = {name: list(getattr(given, name)) for name in ("lemma", "upos", "xpos", "feats", "parent", "deprel")}
    misc = ["|".join(a for a in m.split("|") if not a.startswith("NER=")) or EMPTY for m in given.misc]
    deps = [deps if given.is_zero(node) else EMPTY for node, deps in enumerate(given.deps)]
    return replace(given, misc=misc, deps=deps, **columns)  # type: ignore[arg-type]


def with_heads(document: Document) -> Document:
    """Mentions that came without heads get those of the new tree."""

    def headed(entity: Entity) -> Entity:
        return replace(entity, mentions=[replace(m, head=document.head_of(m.words)) for m in entity.mentions])

    return document if document.has_heads else replace(document.with_each_entity(headed), has_heads=True)
