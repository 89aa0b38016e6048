"""Which of the schemes that a reader knows a new one starts from."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ubiu_proj.configuration.settings import Config
from ubiu_proj.language.module import Language
from ubiu_proj.linking.linker import Linker, untuned
from ubiu_proj.memory.interface import verdicts_from
from ubiu_proj.mentions.gold import gold_mentions
from ubiu_proj.mentions.labelling import heading
from ubiu_proj.reader.reading import Reader
from ubiu_proj.reader.stored import GENERIC_ROW, StoredReader
from ubiu_proj.resolve.pipeline import analyse
from ubiu_proj.scorers.reading.scorer import ReaderScorer
from ubiu_proj.text.batch import Batch, batches
from ubiu_proj.text.document import Document
from ubiu_proj.text.passage import Passage
from ubiu_proj.training.sparing import Corpus
from ubiu_proj.training.tuning import HeadScorer

_TRIAL_WORDS = 6000
#: The generic row has learned from all corpora, and carries over best. Another must win by so many points.
_MARGIN = 2.0


def scheme_name(document: Passage, language: Language) -> str:
    return heading(document, "scheme") or language.code


def starting_rows(
    corpora: Sequence[Corpus], reader: StoredReader, config: Config, device: str | None
) -> dict[str, int]:
    """By the name of each scheme of the corpora, the row that resolves some of its documents best."""
    by_name = defaultdict[str, list[tuple[Document, Language]]](list)
    for documents, language in corpora:
        for document in documents:
            by_name[scheme_name(document, language)].append((document, language))
    rows = [row for row, vector in enumerate(reader.weights["scheme"]) if row == GENERIC_ROW or vector.any()]
    best = dict.fromkeys(by_name, GENERIC_ROW)
    for name, members in by_name.items():
        language = members[0][1]
        labelled = [document for document, its_language in members if document.entities and its_language is language]
        if labelled and len(rows) > 1:
            trial = _trial_documents(labelled, Reader(reader, language, device))
            readers = (Reader(replace(reader, schemes={name: row}, second=None), language, device) for row in rows)
            scores = [
                _score(trial, own, config) + _MARGIN * (row == GENERIC_ROW)
                for row, own in zip(rows, readers, strict=True)
            ]
            best[name] = rows[np.argmax(scores)]
    return best


def _trial_documents(documents: Sequence[Document], reader: Reader) -> list[Document]:
    """With their vectors. Those that the reader has seen would flatter the row that it saw them in."""
    documents = [document for document in documents if document.fingerprint() not in reader.stored.seen] or documents
    documents = next(batches(documents, most=_TRIAL_WORDS))
    readings = reader.readings(documents)
    return [replace(document, reading=reading) for document, reading in zip(documents, readings, strict=True)]


def _score(documents: Sequence[Document], reader: Reader, config: Config) -> float:
    batch = Batch(documents, [reader.language] * len(documents))
    pairs = analyse(batch, ReaderScorer(reader, config, {})).pairs
    links = Linker(pairs, verdicts_from(np.asarray(pairs.probability)), config.linking).link(untuned())
    return HeadScorer(gold_mentions(batch, documents), pairs).conll(links)
