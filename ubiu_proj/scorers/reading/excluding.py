"""Words that are no mention whatever the network thinks, because the language's corpora leave them out."""

from collections.abc import Collection

import numpy as np

from ubiu_proj.base.columns import Mask
from ubiu_proj.reader.stored import StoredReader
from ubiu_proj.text.batch import Batch


def excluded(batch: Batch, reader: StoredReader) -> Mask:
    """By node. The module speaks for a language until a corpus has taught the reader otherwise."""
    return (
        batch.flag("cut_off")
        | (batch.flag("unlinked") & ~in_languages(batch, reader.taught))
        | (batch.flag("unlinked_clause") & ~in_languages(batch, reader.schemes))
        | (in_headline(batch) & in_languages(batch, reader.without_headlines))
    )


def in_languages(batch: Batch, codes: Collection[str]) -> Mask:
    return np.array([language.code in codes for language in batch.languages], bool)[batch.document]


def in_headline(batch: Batch) -> Mask:
    """A headline is a document's first sentence, if it does not end in punctuation and others follow."""
    first, end = batch.document_start[batch.document], batch.document_start[batch.document + 1]
    after_opening = batch.sentence_start[batch.sentence[first] + 1]
    is_headline = (after_opening < end) & ~batch.flag("punctuation")[after_opening - 1]
    return is_headline & (np.arange(len(batch)) < after_opening)
