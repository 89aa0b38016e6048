"""Texts that are resolved once and kept, so that their rewrites can be measured again and again."""

from dataclasses import replace
from itertools import repeat

import numpy as np
from common import cached_parses

from ubiu_proj.formats.raw import RawDocument
from ubiu_proj.language.module import load_language
from ubiu_proj.memory.examples import select
from ubiu_proj.output.findings import Findings
from ubiu_proj.resolve.loading import Resolvers
from ubiu_proj.rewriting.evidence import tables_of
from ubiu_proj.text.batch import Batch, batches
from ubiu_proj.text.surface import Surface

FOLDS = 5


def resolve(resolver, texts):
    for batch in batches(resolver.parsed(RawDocument("text", "", 1, text) for text in texts)):
        yield from ((found.document, found.support) for found in Findings.of(resolver.run(batch)))


def resolve_held_out(resolver, texts, names):
    """The memory may hold examples from these very documents, so each fold of them is resolved without its own."""
    memory = resolver.model.memory
    for fold in filter(len, np.array_split(np.arange(len(texts)), FOLDS)):
        others = np.flatnonzero(~memory.origin["document"].test({names[n] for n in fold}.__contains__))
        model = replace(resolver.model, memory=select(memory, others))
        yield from resolve(resolver.with_model(model), [texts[n] for n in fold])


def findings_of(title, texts, model, lang, names=None):
    """With the documents' `names`, nothing that the memory has from them is used."""
    resolver = Resolvers(model, lang, force=True).for_input(None)

    def resolved():
        return resolve_held_out(resolver, texts, names) if names else resolve(resolver, texts)

    documents, support = zip(*cached_parses(f"{title}.{model}", resolved), strict=True)
    tables = tables_of(replace(resolver.model, tables={}))  # the weights that were last fitted
    surfaces = Surface.of_batch(documents, Batch(documents, [load_language(lang, quietly=True)] * len(documents)))
    return list(map(Findings, surfaces, support, repeat(tables)))
