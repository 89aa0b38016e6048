"""Every edit that could be made, in its final words. They are plain data, from which any rewrite is chosen."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from ubiu_proj.rewriting.chains import NamedChain
from ubiu_proj.rewriting.chunking import is_label
from ubiu_proj.rewriting.edits import Edit, Editor
from ubiu_proj.rewriting.evidence import Support, Tables, confidence, evidence_of, table_for
from ubiu_proj.rewriting.meanings import Kind, Meanings
from ubiu_proj.rewriting.naming import is_glued
from ubiu_proj.rewriting.settings import Range
from ubiu_proj.text.surface import Surface


class Proposal(NamedTuple):
    edit: Edit
    kind: Kind
    node: int
    entity: int
    sentence: Range
    #: The words whose presence makes the edit needless, for each of its sources.
    names: tuple[str, ...]


def propose(
    surface: Surface, in_capitals: set[int], chains: Sequence[NamedChain], support: Support, tables: Tables
) -> Iterator[tuple[Proposal, dict[str, float]]]:
    """Each with its evidence. Of one mention's proposals, the first that is sure enough is the one to take."""
    editor = Editor(surface)
    for meaning in sorted(Meanings(surface, chains), key=lambda meaning: meaning.mention.head):
        node = meaning.mention.head
        sentence = surface.document.sentences[surface.sentence[node]]
        if is_glued(surface.text, *surface.offsets[node]) or is_label(surface, sentence):
            continue
        facts = evidence_of(surface, meaning, support)
        edit = editor.edit(meaning, confidence(facts, tables[table_for(meaning.kind)]))
        if edit and edit.text != surface.text[edit.start : edit.end]:
            edit = replace(edit, text=edit.text.upper()) if node in in_capitals else edit
            cores = tuple(name.core for name in meaning.names)
            extent = surface.range(sentence.start, sentence.end - 1)
            yield Proposal(edit, meaning.kind, node, meaning.entity, extent, cores), facts
