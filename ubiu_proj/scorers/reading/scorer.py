"""The reader finds the mentions, their spans and types, and their candidates, and gives each pair its key."""

from collections.abc import Iterator, Mapping
from itertools import pairwise

import numpy as np

from ubiu_proj.base.columns import Array, Mask, Nodes, Probabilities, Scores, Symbols, run_starts
from ubiu_proj.configuration.settings import Config
from ubiu_proj.features.likeness import repeats_name
from ubiu_proj.features.meaning import unit, word_vectors
from ubiu_proj.features.mention import content_hashes, numbers
from ubiu_proj.features.pair import rank_among
from ubiu_proj.mentions.spans import with_clean_edges
from ubiu_proj.mentions.tables import Mentions, Pairs
from ubiu_proj.pairing.candidates import make_pairs
from ubiu_proj.reader.network import START_REACH, Slot
from ubiu_proj.reader.reading import Reader, sentence_runs
from ubiu_proj.scorers.boosting import stages
from ubiu_proj.scorers.boosting.draft import entity_totals
from ubiu_proj.scorers.interface import MentionScores, PairScores, Scorer
from ubiu_proj.scorers.keys import fit_key_space, keys_of
from ubiu_proj.scorers.reading.adjustment import AS_MENTION, SURE, Adjustment, MentionTraits
from ubiu_proj.scorers.reading.adviser import Adviser, advised
from ubiu_proj.scorers.reading.anchors import DocumentWords, anchors_of, heads_of, places_at
from ubiu_proj.scorers.reading.antecedents import draft_entities, likely_pairs, pair_scores
from ubiu_proj.scorers.reading.excluding import excluded, in_languages
from ubiu_proj.text.batch import Batch

_OVERT_SLOTS = Slot.COORDINATION + 1
#: In a pair's score, where there is a second reader. Two encoders make different errors.
_SECONDS_SHARE = 0.4
#: Log-odds. The network misses up to a seventh of such links, most of them in languages that it has no labels of.
_REPEATED_NAME = 3.0


class ReaderScorer(Scorer):
    """Its mentions' `learned` features are anchor, slot, vector, type, mention_score, first_word and last_word."""

    def __init__(
        self, reader: Reader, config: Config, advisers: Mapping[str, Adviser], adjustment: Adjustment | None = None
    ) -> None:
        super().__init__(config)
        self.reader, self._advisers, self._adjustment = reader, advisers, adjustment
        self._second = reader.stored.second and Reader(reader.stored.second, reader.language, reader.device)

    def encode(self, batch: Batch) -> tuple[Array, Array]:
        """A zero gets its parent's."""
        vectors, subwords = np.zeros((len(batch), self.reader.network.size), np.float16), np.zeros(len(batch), np.int64)
        for number, reading in enumerate(self.reader.readings(batch.documents)):
            nodes = DocumentWords(batch, number).nodes
            vectors[nodes], subwords[nodes] = reading.vectors, reading.first_subword
        zeros = np.flatnonzero(batch.is_zero & (batch.parent >= 0))
        vectors[zeros], subwords[zeros] = vectors[batch.parent[zeros]], subwords[batch.parent[zeros]]
        return vectors, subwords

    def heads(self, batch: Batch) -> Mentions:
        """Every zero is a mention, since a parse has them for that purpose."""
        scores = np.full((len(batch), _OVERT_SLOTS), -np.inf, np.float32)
        for nodes, words in self._runs(batch):
            scores[nodes] = self.reader.network.mention_scores(words)[:, :_OVERT_SLOTS]
        scores[excluded(batch, self.reader.stored)] = -np.inf
        anchor, slot = np.nonzero(_chance(scores) > self.config.markables.min_chance)
        zeros = np.flatnonzero(batch.is_zero & (batch.parent >= 0))
        zeros = zeros[~batch.is_zero[batch.parent[zeros]]]
        _, zero_slot = anchors_of(Mentions(batch, zeros, np.zeros(len(zeros), bool)), zeros)
        found = Mentions(batch, np.append(anchor, zeros), np.append(slot, zero_slot) == Slot.COORDINATION)
        self._describe(found, np.append(anchor, batch.parent[zeros]), np.append(slot, zero_slot))
        overt = slice(len(anchor))
        found.learned["mention_score"] = np.append(scores[anchor, slot], np.full(len(zeros), np.inf, np.float32))
        found.head[overt] = heads_of(batch, anchor, slot, self.spans(found)[:, overt], scores[anchor, slot])
        order = np.lexsort((~found.coordinated, found.head))
        return found[order[found.head[order] >= 0]]

    def mentions(self, heads: Mentions) -> MentionScores:
        if "vector" not in heads.learned:  # they were given
            self._describe(heads, *anchors_of(heads, heads.span[1]))
            return super().mentions(heads)
        scores = np.asarray(heads.learned["mention_score"])
        added = self._adjustment.of_mentions(self._traits(heads))[:, AS_MENTION] if self._adjustment else 0
        return MentionScores(_chance(scores + added), _chance(scores))

    def candidates(self, mentions: Mentions) -> Pairs:
        """The network's, and those of the configuration's sources, which reach further back."""
        vectors, places = np.asarray(mentions.learned["vector"]), places_at(mentions.batch, _anchors(mentions))
        rows = (range(*edges) for edges in _by_document(mentions.document))
        likely = [likely_pairs(self.reader.network, vectors, places, document) for document in rows]
        return make_pairs(mentions, self.config.pairing, likely)

    def pairs(self, candidates: Pairs, spared: Mask) -> PairScores:
        mentions, scores = candidates.mentions, self.pair_scores(candidates)
        candidates.score, probability = scores, stages.probabilities(candidates, scores)
        entity = draft_entities(candidates, probability)
        spared = spared | repeats_name(candidates) | self._stands_for_entity(candidates, entity, probability)
        shortlist = stages.Shortlist(candidates[:], probability, entity, np.ones(len(candidates), bool), spared)
        scored, stored = stages.rate_pairs(shortlist, scores, self.config.helper), self.reader.stored
        vectors = np.asarray(mentions.learned["vector"])
        stored.key_space = stored.key_space or fit_key_space(unit(vectors))  # a reader that is being trained has none
        scored.pairs.key = keys_of(scored.pairs, lambda rows: unit(vectors[rows]), stored.key_space)
        return scored

    def pair_scores(self, pairs: Pairs) -> Array:
        mentions, scores = pairs.mentions, np.zeros(len(pairs), np.float32)
        places = places_at(mentions.batch, _anchors(mentions))
        for share, reader, vectors in self.readers(mentions):
            scale, shift = reader.stored.calibration
            for start, end in _by_document(mentions.document[pairs.anaphor]):
                later, earlier = pairs.anaphor[start:end], pairs.antecedent[start:end]
                scores[start:end] += share * (
                    scale * pair_scores(reader.network, vectors, places, later, earlier) + shift
                )
        benefit = self.benefit_of_doubt(mentions)
        scores = advised(pairs, scores, self._advisers) + benefit[pairs.anaphor] + benefit[pairs.antecedent]
        scores += for_repeated_names(pairs)
        return scores + self._adjustment.of_pairs(pairs, self._traits(mentions)) if self._adjustment else scores

    def readers(self, mentions: Mentions) -> list[tuple[float, Reader, Array]]:
        """Each that scores pairs: its share in a score, itself, and its vectors for the mentions."""
        vectors = np.asarray(mentions.learned["vector"])
        if not self._second:
            return [(1.0, self.reader, vectors)]
        if "second_vector" not in mentions.learned:
            mentions.learned["second_vector"] = _vectors_by(self._second, mentions)
        seconds = np.asarray(mentions.learned["second_vector"])
        return [(1 - _SECONDS_SHARE, self.reader, vectors), (_SECONDS_SHARE, self._second, seconds)]

    def spans(self, mentions: Mentions) -> Array:
        return np.array([mentions.learned["first_word"], mentions.learned["last_word"]])

    def benefit_of_doubt(self, mentions: Mentions) -> Array:
        """A mention that was given is not in doubt."""
        shares = [self.reader.stored.benefit_of_doubt.get(language.code, 0) for language in mentions.batch.languages]
        doubt = np.maximum(SURE - np.asarray(mentions.learned.get("mention_score", SURE), np.float32), 0)
        return np.array(shares, np.float32)[mentions.document] * doubt

    def _traits(self, mentions: Mentions) -> MentionTraits:
        assert self.reader.stored.key_space
        return MentionTraits.of(mentions, self.reader.stored.key_space)

    def _stands_for_entity(self, pairs: Pairs, entity: Array, probability: Probabilities) -> Mask:
        """An entity's best pair gets a vote if the entity is likely enough, however thinly that is spread."""
        order = np.lexsort((-probability, entity[pairs.antecedent], pairs.anaphor))
        is_best = np.zeros(len(pairs), bool)
        is_best[order[run_starts((pairs.anaphor * len(entity) + entity[pairs.antecedent])[order])]] = True
        return is_best & (entity_totals(pairs, entity, probability) >= self.config.helper.vote_above)

    def _runs(self, batch: Batch) -> Iterator[tuple[Array, Array]]:
        """Runs of one document's sentences: their words' nodes, and their vectors in the document's scheme."""
        for number, language in enumerate(batch.languages):
            document = DocumentWords(batch, number)
            scheme = self.reader.scheme_of(document.passage, language)
            for run in sentence_runs(document.sentence):
                nodes = document.nodes[run]
                yield nodes, self.reader.network.in_scheme(word_vectors(batch)[nodes], scheme)

    def _describe(self, mentions: Mentions, anchor: Nodes, slot: Array) -> None:
        batch, network = mentions.batch, self.reader.network
        vectors, types = np.zeros((len(anchor), network.size), np.float16), np.zeros(len(anchor), np.int32)
        span, order = np.array([mentions.head] * 2), np.argsort(anchor, kind="stable")
        for nodes, words in self._runs(batch):
            rows = order[slice(*np.searchsorted(anchor, [nodes[0], nodes[-1] + 1], sorter=order))]
            if not len(rows):
                continue
            at = np.searchsorted(nodes, anchor[rows])
            vectors[rows] = described = network.mentions(words, at, slot[rows])
            types[rows] = network.types(described).argmax(1)
            first, last = (scores.argmax(1) for scores in network.edges(described, words, batch.sentence[nodes], at))
            overt = slot[rows] < _OVERT_SLOTS
            span[:, rows[overt]] = nodes[np.array([at + first - START_REACH, at + last])[:, overt]]
        is_loose = in_languages(batch, self.reader.stored.with_loose_edges)[anchor]
        span = np.where(is_loose, span, with_clean_edges(batch, span, np.sort([anchor, mentions.head], 0)))
        mentions.learned |= {
            "anchor": anchor,
            "slot": slot,
            "vector": vectors,
            "type": Symbols(types, self.reader.labels.types),
            "first_word": span[0],
            "last_word": span[1],
        }


def for_repeated_names(pairs: Pairs) -> Scores:
    """What is added where the antecedent is the last with the anaphor's name, and both are likely to be mentions."""
    mentions = pairs.mentions
    is_name = numbers(mentions, "is_name") & (np.asarray(mentions.learned.get("mention_score", SURE)) > 0)
    name = content_hashes(mentions, "base_form")
    is_same = is_name[pairs.anaphor] & is_name[pairs.antecedent] & (name[pairs.anaphor] == name[pairs.antecedent])
    return np.float32(_REPEATED_NAME) * (is_same & (rank_among(pairs, is_same) == 0))


def _vectors_by(reader: Reader, mentions: Mentions) -> Array:
    """For mentions that another reader has found."""
    batch, network, slot = mentions.batch, reader.network, np.asarray(mentions.learned["slot"])
    vectors, readings = np.zeros((len(mentions), network.size), np.float16), reader.readings(batch.documents)
    for start, end in _by_document(mentions.document):
        number = mentions.document[start]
        document = DocumentWords(batch, number)
        anchors = readings[number].vectors[document.word_at(_anchors(mentions)[start:end])]
        words = network.in_scheme(anchors, reader.scheme_of(document.passage, batch.languages[number]))
        vectors[start:end] = network.mentions(words, np.arange(end - start), slot[start:end])
    return vectors


def _anchors(mentions: Mentions) -> Array:
    return np.asarray(mentions.learned["anchor"])


def _by_document(document: Array) -> Iterator[tuple[int, int]]:
    return pairwise([*run_starts(document).tolist(), len(document)])


def _chance(log_odds: Scores) -> Probabilities:
    return 0.5 + 0.5 * np.tanh(log_odds / 2)
