"""A corpus's scheme: which of those that a reader knows it starts from, and which words it leaves out."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from ubiu_proj.base.columns import Mask
from ubiu_proj.configuration.settings import Config
from ubiu_proj.language.module import Language
from ubiu_proj.linking.linker import Linker, untuned
from ubiu_proj.memory.interface import verdicts_from
from ubiu_proj.mentions.gold import GoldMentions, gold_mentions
from ubiu_proj.mentions.labelling import Labelled, heading
from ubiu_proj.mentions.spans import with_clean_edges
from ubiu_proj.reader.reading import Reader
from ubiu_proj.reader.stored import GENERIC_ROW, StoredReader
from ubiu_proj.resolve.pipeline import analyse
from ubiu_proj.scorers.reading.excluding import in_headline, in_languages
from ubiu_proj.scorers.reading.scorer import ReaderScorer
from ubiu_proj.text.batch import Batch, batches
from ubiu_proj.text.document import Document
from ubiu_proj.text.passage import Passage
from ubiu_proj.training.answers import Corpus
from ubiu_proj.training.tuning import HeadScorer

_TRIAL_WORDS = 6000
#: The generic row has learned from all corpora, and carries over best. Another must win by so many points.
_MARGIN = 2.0
#: From this share of them on, a corpus links the words that the module leaves out.
_LINKED_SHARE = 0.15
#: A corpus skips headlines if they have so many nouns and pronouns, of which it links less than this share.
_ENOUGH_HEADLINE_WORDS, _STRAY_SHARE = 50, 0.02
#: Loose edges on fewer of a corpus's mentions are slips.
_LOOSE_SHARE = 0.03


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
                _score(trial, in_row, config) + _MARGIN * (row == GENERIC_ROW)
                for row, in_row in zip(rows, readers, strict=True)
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
    """The CoNLL score plus, where all mentions are marked, the F1 of finding them, which is steadier in few words."""
    batch = Batch(documents, [reader.language] * len(documents))
    analysis, gold = analyse(batch, ReaderScorer(reader, config, {})), gold_mentions(batch, documents)
    pairs, found = analysis.pairs, analysis.heads[np.flatnonzero(analysis.stands_alone)]
    links = Linker(pairs, verdicts_from(np.asarray(pairs.probability)), config.linking).link(untuned())
    mention_f1 = 2 * np.count_nonzero(gold.rows_for(found) >= 0) / (len(found) + len(gold.mentions))
    return HeadScorer(gold, pairs).conll(links) + (100 * mention_f1 if gold.has_singletons else 0)


def linking_more(gold: GoldMentions) -> list[str]:
    """The languages whose documents link words that their module calls `unlinked`."""
    counts = _linked_counts(gold, gold.mentions.batch.flag("unlinked"))
    return [code for code, linked, words in counts if linked > _LINKED_SHARE * words]


def skipping_headlines(gold: GoldMentions) -> list[str]:
    """The languages whose annotators began below the headline. The network cannot learn that, as it knows no places."""
    batch = gold.mentions.batch
    is_whole = (gold.labelled <= Labelled.CHAINS) & np.isin(range(len(batch.documents)), gold.mentions.document)
    counts = _linked_counts(gold, in_headline(batch) & batch.flag("head") & is_whole[batch.document])
    return [code for code, linked, words in counts if words >= _ENOUGH_HEADLINE_WORDS and linked < _STRAY_SHARE * words]


def having_loose_edges(gold: GoldMentions) -> list[str]:
    """The languages whose spans often begin or end with a word that their module would take off."""
    batch, head = gold.mentions.batch, gold.mentions.head
    is_loose = (with_clean_edges(batch, gold.span, np.array([head, head])) != gold.span).any(0)
    codes = {language.code for language in batch.languages}
    by_code = {code: is_loose[in_languages(batch, [code])[head]] for code in codes}
    return [code for code, loose in by_code.items() if loose.sum() > _LOOSE_SHARE * len(loose)]


def _linked_counts(gold: GoldMentions, is_counted: Mask) -> Iterator[tuple[str, int, int]]:
    """For each language: its code, how many of its counted words head a mention in a chain, and how many there are."""
    batch = gold.mentions.batch
    for code in {language.code for language in batch.languages}:
        words = np.flatnonzero(is_counted & in_languages(batch, [code]))
        yield code, np.isin(words, gold.mentions.head[gold.chained]).sum(), len(words)
