"""Choosing each mention's candidate antecedents. Their number is bounded, so time is linear in a document's length."""

from collections.abc import Iterable, Iterator

import numpy as np

from ubiu_proj.base.columns import Array, Mask, Rows, as_symbols, distinct, ranges, row_keys, run_starts
from ubiu_proj.base.errors import UsageError
from ubiu_proj.configuration.settings import Pairing, Source
from ubiu_proj.features.meaning import unit, word_vectors
from ubiu_proj.features.mention import mention_feature, name_words, numbers, symbols
from ubiu_proj.features.pair import known_values
from ubiu_proj.features.word import names_person, neighbour, word_feature
from ubiu_proj.mentions.tables import Mentions, Pairs

_NAME_MATCHES = 4
_ALIKE_AMONG, _ASKING_AT_ONCE = 800, 200
#: Rows of anaphors, and those of their antecedents.
Candidates = tuple[Array, Array]
_NONE: Candidates = (np.zeros(0, int), np.zeros(0, int))


def make_pairs(mentions: Mentions, settings: Pairing, proposed: Iterable[Candidates] = ()) -> Pairs:
    """`proposed` has further anaphors with their antecedents."""
    sources = [*settings.sources, *([Source(sentences=settings.window)] if settings.window >= 0 else [])]
    parts = [*proposed, *(_from_source(mentions, source) for source in sources)]
    if settings.related:
        parts += _related(mentions)
    size = max(1, len(mentions))
    later, earlier = (np.concatenate(side) for side in zip(_NONE, *parts, strict=True))
    # One number a pair sorts by anaphor and then by distance, several times as fast as two would.
    keys = np.sort(later * size + (later - earlier))
    anaphor, distance = np.divmod(keys[run_starts(keys)], size)
    return Pairs(mentions, anaphor - distance, anaphor)


def soon_pairs(pairs: Pairs, coreferent: Mask) -> Array:
    """The rows that Soon et al. train on: an anaphor's closest true antecedent, and the mentions after it."""
    closest = np.full(len(pairs.mentions), len(pairs.mentions))
    closest[pairs.anaphor[coreferent][::-1]] = pairs.antecedent[coreferent][::-1]
    return np.flatnonzero(pairs.antecedent >= closest[pairs.anaphor])


def _passing(mentions: Mentions, condition: str) -> Mask:
    passing = np.ones(len(mentions), bool)
    for term in filter(None, condition.replace(" ", "").split("&")):
        column = numbers(mentions, term.lstrip("!"))
        if column.dtype != bool:
            raise UsageError(f"'{term}' cannot choose candidates; give a yes-or-no feature, such as is_pronoun")
        passing &= column != term.startswith("!")
    return passing


def _from_source(mentions: Mentions, source: Source) -> Candidates:
    values = known_values(mention_feature(mentions, source.same)) if source.same else np.ones(len(mentions), int)
    anaphors = np.flatnonzero(_passing(mentions, source.anaphor) & (values != 0))
    offered = np.flatnonzero(_passing(mentions, source.antecedent) & (values != 0))
    if source.similar:
        return _most_alike(mentions, anaphors, offered, source.count)
    earliest = None
    if source.sentences >= 0:
        earliest = np.searchsorted(mentions.sentence, mentions.sentence[anaphors] - source.sentences)
    return _nearest(mentions, (anaphors, values[anaphors]), (offered, values[offered]), source.count, earliest)


def _nearest(
    mentions: Mentions, asking: Candidates, offered: Candidates, count: int, earliest: Array | None = None
) -> Candidates:
    """For each asking (mention, key), the nearest earlier offered mentions of its document with that key."""
    (askers, wanted), (offers, had) = asking, offered
    rows = np.concatenate([askers, offers])
    keys = distinct(np.concatenate([wanted, had]))[1]
    # All stand on one line, in which each document and key has a stretch with a place for every mention.
    stretch = row_keys([mentions.document[rows], keys], len(rows)) * len(mentions)
    asked, stock = stretch[: len(askers)], np.sort(stretch[len(askers) :] + offers)
    end = np.searchsorted(stock, asked + askers)
    start = np.searchsorted(stock, asked if earliest is None else asked + earliest)
    owner, place = ranges(np.maximum(start, end - count), end)
    return askers[owner], stock[place] - asked[owner]


def _most_alike(mentions: Mentions, anaphors: Rows, offered: Array, count: int) -> Candidates:
    """Among the latest offered mentions of its document, those whose heads mean most nearly what the anaphor's does."""
    vectors, found = word_vectors(mentions.batch), [_NONE]
    for of_document in np.split(anaphors, run_starts(mentions.document[anaphors])[1:]) if len(anaphors) else ():
        first = np.searchsorted(mentions.document[offered], mentions.document[of_document[0]])
        for asking in np.split(of_document, range(_ASKING_AT_ONCE, len(of_document), _ASKING_AT_ONCE)):
            end = np.searchsorted(offered, asking[-1])
            earlier = offered[max(first, end - _ALIKE_AMONG) : end]
            if len(earlier) > count:
                cosine = unit(vectors[mentions.head[asking]]) @ unit(vectors[mentions.head[earlier]]).T
                cosine[earlier >= asking[:, None]] = -np.inf
                best = earlier[np.argpartition(-cosine, count, 1)[:, :count]]
                is_earlier = best < asking[:, None]
                found.append((np.repeat(asking, count)[is_earlier.ravel()], best[is_earlier]))
    return np.concatenate([later for later, _ in found]), np.concatenate([earlier for _, earlier in found])


def _related(mentions: Mentions) -> Iterator[Candidates]:
    batch, rows = mentions.batch, np.arange(len(mentions))
    clause_parent = batch.parent[neighbour(batch, "predicate")[mentions.head]]
    subject = neighbour(batch, "clause_subject")
    above = np.where(clause_parent >= 0, subject[clause_parent], -1)
    for nodes in (batch.parent[mentions.head], subject[mentions.head], clause_parent, above):
        yield _ordered(rows, mentions.at(nodes))
    participants = np.flatnonzero(numbers(mentions, "is_participant"))
    yield _ordered(participants, mentions.at(neighbour(batch, "speaker")[mentions.head[participants]]))

    owner, node = name_words(mentions)
    names = (owner, as_symbols(word_feature(batch, "stem")).codes[node])
    yield _nearest(mentions, names, names, _NAME_MATCHES)

    speaker = batch.speech.speaker[mentions.head]
    named = np.flatnonzero(names_person(batch, mentions.head, speaker))
    speakers = np.concatenate([named, participants[symbols(mentions, "person").equals("1")[participants]]])
    for people in (batch.speech.speaker, batch.speech.addressee, batch.speech.next_speaker):
        asking = (participants, people.codes[mentions.head[participants]])
        yield _nearest(mentions, asking, (named, speaker.codes[named]), 1)
        yield _nearest(mentions, asking, (speakers, speaker.codes[speakers]), 1)

    # A noun may repeat an earlier apposition or title, which is often no mention of its own.
    nouns, lemma = np.flatnonzero(numbers(mentions, "is_noun")), batch.column("lemma").codes
    titles = np.flatnonzero(batch.flag("noun") & (batch.flag("apposition") | batch.flag("name_part")))
    titles = titles[mentions.at(batch.parent[titles]) >= 0]
    bearers = mentions.at(batch.parent[titles])
    yield _nearest(mentions, (nouns, lemma[mentions.head[nouns]]), (bearers, lemma[titles]), 1)


def _ordered(rows: Rows, others: Array) -> Candidates:
    found = (others >= 0) & (others != rows)
    return np.maximum(rows, others)[found], np.minimum(rows, others)[found]
